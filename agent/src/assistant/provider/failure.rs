//! What a failed call to a model means, and what can be done about it.

use std::error::Error;
use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::base::text::{collapse_whitespace, shorten};

pub(in crate::assistant) struct ModelError {
    pub message: String,
    pub recovery: Recovery,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::assistant) enum Recovery {
    None,
    /// After this long, if the server has said.
    Retry(Option<Duration>),
    SendLess,
    /// The reasoning so far was signed for messages that have changed since.
    DropSignatures,
    NeverSendReasoning,
    OtherEndpoint,
}

impl ModelError {
    fn passing(message: String) -> Self {
        Self { message, recovery: Recovery::Retry(None) }
    }

    pub(super) fn cut_off() -> Self {
        Self::passing("The model's answer was cut off before its end.".to_owned())
    }

    pub(super) fn broken_connection() -> Self {
        Self::passing("The model's answer was cut off: the connection broke.".to_owned())
    }

    pub(super) fn other_format(server: &str) -> Self {
        Self::passing(format!("{server} sent something that is not its provider's stream format."))
    }

    pub(super) fn half_way(event: &Value) -> Self {
        Self::passing(format!("The model failed half way: {}", message_in(event, &event.to_string())))
    }

    pub(super) fn of_connection(server: &str, error: &reqwest::Error) -> Self {
        if !error.is_connect() {
            return Self::broken_connection();
        }
        let cause = std::iter::successors(error.source(), |cause| (*cause).source()).last();
        let cause = cause.map(|cause| format!(" ({cause})")).unwrap_or_default();
        let advice = if cause.contains("certificate") {
            "If your own authority signed its certificate, give --ca-file."
        } else {
            "Check the model's address, and that its server is running."
        };
        Self { message: format!("{server} cannot be reached{cause}. {advice}"), recovery: Recovery::None }
    }

    pub(super) fn of_refusal(server: &str, status: u16, headers: &HeaderMap, body: &str) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        // Gemini's compatible route puts the error in a list.
        let json = json.get(0).unwrap_or(&json);
        let (said, body) = (message_in(json, body), body.to_lowercase());
        let mentions = |words: &[&str]| words.iter().any(|word| body.contains(word));
        let wait = retry_after(headers).or_else(|| retry_delay(json));
        let (advice, recovery) = match status {
            _ if matches!(status, 401 | 403) || mentions(&["api key not valid"]) => {
                ("refused the API key. Check the key, and that it may use this model", Recovery::None)
            }
            _ if status == 402 || mentions(&["insufficient_quota", "credit balance", "insufficient balance"]) => {
                ("says that the account is out of credit", Recovery::None)
            }
            // Gemini names a short delay also when the quota that ran out is the day's.
            429 if mentions(&["perday"]) => ("says that today's quota is used up", Recovery::None),
            429 => ("is limiting requests", Recovery::Retry(wait)),
            404 => {
                ("knows no such model, or no such path. Check the model's name and address", Recovery::OtherEndpoint)
            }
            _ if mentions(&["not support tools", "enable-auto-tool-choice", "--jinja"]) => {
                ("cannot use tools with this model. Choose another, or switch tools on in the server", Recovery::None)
            }
            408 | 409 | 500.. => ("is busy or failing", Recovery::Retry(wait)),
            _ if mentions(&["signature", "`thinking`", "invalid_encrypted_content"]) => {
                ("refused the model's earlier reasoning", Recovery::DropSignatures)
            }
            _ if mentions(&["reasoning_content", "encrypted content"]) => {
                ("refused the model's earlier reasoning", Recovery::NeverSendReasoning)
            }
            _ if status == 413 || mentions(&["context", "too long", "too many tokens", "token count"]) => (
                "says that the request does not fit the model's context. Give the model more, or lower \
                 model_context_tokens",
                Recovery::SendLess,
            ),
            _ => ("refused the request", Recovery::None),
        };
        Self { message: format!("{server} {advice} (HTTP {status}: {said})."), recovery }
    }
}

fn message_in(json: &Value, whole: &str) -> String {
    let message = [&json["error"]["message"], &json["error"], &json["message"]].into_iter().find_map(Value::as_str);
    shorten(&collapse_whitespace(message.unwrap_or(whole)), 300)
}

/// From Google's `RetryInfo`, such as "12.5s".
fn retry_delay(json: &Value) -> Option<Duration> {
    let delay = json["error"]["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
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
    fn a_limit_is_told_from_an_empty_account() {
        let gemini = |quota: &str| {
            let details = serde_json::json!([{"violations": [{"quotaId": quota}]}, {"retryDelay": "1.5s"}]);
            serde_json::json!({"error": {"message": "Check your plan and billing.", "details": details}}).to_string()
        };
        for (status, body, saying, recovery) in [
            (429, gemini("RequestsPerMinute"), "limiting", Recovery::Retry(Some(Duration::from_millis(1500)))),
            (429, format!("[{}]", gemini("RequestsPerDay")), "today's quota", Recovery::None),
            (429, r#"{"error": {"code": "insufficient_quota"}}"#.to_owned(), "out of credit", Recovery::None),
            (400, "Your credit balance is too low".to_owned(), "out of credit", Recovery::None),
        ] {
            let error = ModelError::of_refusal("server", status, &HeaderMap::new(), &body);
            assert!(error.message.contains(saying) && error.recovery == recovery, "{}", error.message);
        }
    }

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
