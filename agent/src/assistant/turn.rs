//! One streamed answer from the model, and what its failure means.

use std::time::Duration;

use futures_util::StreamExt;
use genai::chat::{ChatOptions, ChatRequest, ChatStreamEvent, StreamEnd};
use reqwest::header::HeaderMap;
use serde_json::Value;

use super::model::Model;
use crate::base::text::shorten;
use crate::redact::Redactor;

pub(super) const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// A model on a laptop can take minutes to read its prompt.
pub(super) const READ_TIMEOUT: Duration = Duration::from_secs(600);

pub(super) struct ModelError {
    pub message: String,
    pub retry: RetryPolicy,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum RetryPolicy {
    None,
    /// After this long, if the server has said.
    Retry(Option<Duration>),
    SendLess,
}

impl Model {
    pub(super) async fn answer(
        &self,
        request: ChatRequest,
        mut on_text: impl FnMut(&str) + Send,
    ) -> Result<StreamEnd, ModelError> {
        let options = ChatOptions::default()
            .with_capture_content(true)
            .with_capture_tool_calls(true)
            .with_capture_usage(true)
            .with_capture_reasoning_content(true);
        let mut stream = self
            .client
            .exec_chat_stream(self.target.clone(), request, Some(&options))
            .await
            .map_err(|error| self.diagnose(&error))?
            .stream;
        while let Some(event) = stream.next().await {
            match event.map_err(|error| self.diagnose(&error))? {
                ChatStreamEvent::Chunk(chunk) => on_text(&chunk.content),
                ChatStreamEvent::End(end) => return Ok(end),
                _ => {}
            }
        }
        Err(ModelError {
            message: "The model's answer was cut off before its end.".to_owned(),
            retry: RetryPolicy::Retry(None),
        })
    }

    /// Checks the address, the key and the name with one short exchange.
    pub async fn test(&self) -> Result<(), String> {
        self.answer(ChatRequest::from_user("Reply with the word ok."), |_| {})
            .await
            .map(drop)
            .map_err(|error| error.message)
    }

    pub(super) fn without_key(&self, text: &str) -> String {
        Redactor::new(self.key.as_ref().map(|key| key.expose())).text(text).into_owned()
    }

    fn diagnose(&self, error: &genai::Error) -> ModelError {
        let inner = match error {
            genai::Error::WebStream { error, .. } => error.downcast_ref::<genai::Error>(),
            _ => None,
        };
        let server = self.url.origin().ascii_serialization();
        let (message, retry) = match inner.unwrap_or(error) {
            genai::Error::HttpError { status, body, headers, .. } => {
                refusal(&server, status.as_u16(), &message_in(body), headers)
            }
            genai::Error::ChatResponse { body, .. } => {
                (format!("The model failed half way: {}", message_in(&body.to_string())), RetryPolicy::Retry(None))
            }
            genai::Error::WebStream { error, .. }
                if error.downcast_ref::<reqwest::Error>().is_some_and(reqwest::Error::is_connect) =>
            {
                (
                    format!("{server} cannot be reached. Check the model's address, and that its server is running."),
                    RetryPolicy::None,
                )
            }
            genai::Error::WebStream { .. } => {
                ("The model's answer was cut off: the connection broke.".to_owned(), RetryPolicy::Retry(None))
            }
            genai::Error::StreamParse { .. } => {
                (format!("{server} sent something that is not its provider's stream format."), RetryPolicy::Retry(None))
            }
            other => (format!("The model could not be asked: {}", shorten(&other.to_string(), 300)), RetryPolicy::None),
        };
        ModelError { message: self.without_key(&message), retry }
    }
}

fn refusal(server: &str, status: u16, said: &str, headers: &HeaderMap) -> (String, RetryPolicy) {
    let mentions = |words: &[&str]| words.iter().any(|word| said.to_lowercase().contains(word));
    let (advice, retry) = match status {
        _ if matches!(status, 401 | 403) || mentions(&["api key not valid"]) => {
            ("refused the API key. Check the key, and that it may use this model", RetryPolicy::None)
        }
        402 | 429 if status == 402 || mentions(&["billing", "balance"]) => {
            ("says that the account is out of credit", RetryPolicy::None)
        }
        404 => ("knows no such model, or no such path. Check the model's name and address", RetryPolicy::None),
        429 => ("is limiting requests", RetryPolicy::Retry(retry_after(headers))),
        408 | 409 | 500.. => ("is busy or failing", RetryPolicy::Retry(retry_after(headers))),
        _ if status == 413 || mentions(&["context", "too long", "too many tokens"]) => (
            "says that the request does not fit the model's context. Give the model more, or lower \
             model_context_tokens",
            RetryPolicy::SendLess,
        ),
        _ => ("refused the request", RetryPolicy::None),
    };
    (format!("{server} {advice} (HTTP {status}: {said})."), retry)
}

/// The message in an error's body.
fn message_in(body: &str) -> String {
    let json = serde_json::from_str::<Value>(body).unwrap_or_default();
    let message = [&json["error"]["message"], &json["error"], &json["message"], &json[0]["error"]["message"]]
        .into_iter()
        .find_map(Value::as_str);
    shorten(&message.unwrap_or(body).split_whitespace().collect::<Vec<_>>().join(" "), 300)
}

/// In seconds, or as a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let given = headers.get("retry-after")?.to_str().ok()?.trim();
    let until = || {
        Some(
            (chrono::DateTime::parse_from_rfc2822(given).ok()?.to_utc() - chrono::Utc::now())
                .to_std()
                .unwrap_or_default(),
        )
    };
    given.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).or_else(until)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_read_in_both_forms() {
        let read =
            |given: &str| retry_after(&HeaderMap::from_iter([(reqwest::header::RETRY_AFTER, given.parse().unwrap())]));
        assert_eq!(
            ["7", "Sun, 06 Nov 1994 08:49:37 GMT", "-1", "soon"].map(read),
            [Some(Duration::from_secs(7)), Some(Duration::ZERO), None, None]
        );
        assert!(read("Fri, 01 Jan 2100 00:00:00 GMT") > Some(Duration::from_secs(3600)));
    }
}
