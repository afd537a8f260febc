//! The providers that are called through the `genai` crate.

use futures_util::StreamExt;
use genai::adapter::AdapterKind;
use genai::chat::{
    CacheControl, ChatMessage, ChatOptions, ChatRequest, ChatStreamEvent, ContentPart, StopReason, StreamEnd, Tool,
    ToolCall, ToolResponse,
};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget};
use serde_json::json;

use super::failure::{ModelError, Recovery};
use super::message::{Answer, Call, Ending, Message, Prompt, Reasoning};
use super::{Model, TextSink};
use crate::base::secret::Secret;
use crate::base::text::shorten;

pub(super) async fn answer(
    model: &Model,
    adapter: AdapterKind,
    prompt: &Prompt,
    on_text: TextSink<'_>,
) -> Result<Answer, ModelError> {
    let server = &model.server;
    let diagnose = |error: genai::Error| diagnose(&server.origin(), &error);
    let target = ServiceTarget {
        endpoint: Endpoint::from_owned(server.url.as_str()),
        auth: AuthData::from_single(server.key.as_ref().map(Secret::expose).unwrap_or_default()),
        model: ModelIden::new(adapter, model.name.clone()),
    };
    let client = genai::Client::builder().with_reqwest(server.http.clone()).build().map_err(diagnose)?;
    let (request, options) = (request(model, adapter, prompt), options(model, adapter, prompt));
    let mut stream = client.exec_chat_stream(target, request, Some(&options)).await.map_err(diagnose)?.stream;
    while let Some(event) = stream.next().await {
        match event.map_err(diagnose)? {
            ChatStreamEvent::Chunk(chunk) => on_text(&chunk.content),
            // genai also ends a stream that merely stops, and then has no reason to give.
            ChatStreamEvent::End(end) if end.captured_stop_reason.is_some() => return Ok(answer_of(end)),
            _ => {}
        }
    }
    Err(ModelError::cut_off())
}

fn options(model: &Model, adapter: AdapterKind, prompt: &Prompt) -> ChatOptions {
    let options = ChatOptions::default()
        .with_capture_content(true)
        .with_capture_tool_calls(true)
        .with_capture_usage(true)
        .with_capture_reasoning_content(model.sends_reasoning());
    // genai takes an ending such as "-max" off the name, and reads it as an effort.
    match adapter {
        // It also asks for a summary of the reasoning, which OpenAI refuses to unverified organisations.
        AdapterKind::OpenAIResp => options
            .with_prompt_cache_key(&prompt.cache_key)
            .with_extra_body(json!({"model": model.name, "reasoning": null})),
        AdapterKind::Anthropic => options.with_extra_body(json!({"model": model.name})),
        _ => options,
    }
}

fn request(model: &Model, adapter: AdapterKind, prompt: &Prompt) -> ChatRequest {
    let mut messages: Vec<_> = prompt.messages.iter().map(|sent| message(sent, model.sends_reasoning())).collect();
    let request = if adapter == AdapterKind::Anthropic {
        // Anthropic caches up to each mark: the tools with the standing prompt, and then the whole chat.
        let last = messages.pop();
        messages.extend(last.map(|last| last.with_options(CacheControl::Ephemeral)));
        messages.insert(0, ChatMessage::system(prompt.system.clone()).with_options(CacheControl::Ephemeral));
        ChatRequest::new(messages)
    } else {
        ChatRequest::new(messages).with_system(&prompt.system)
    };
    request.with_tools(prompt.tools.iter().map(|tool| {
        Tool::new(tool.name.clone()).with_description(&tool.description).with_schema(tool.parameters.clone())
    }))
}

fn message(message: &Message, with_reasoning: bool) -> ChatMessage {
    match message {
        Message::User(text) => ChatMessage::user(text.clone()),
        Message::Screenshot { caption, png_base64 } => ChatMessage::user(vec![
            ContentPart::from_text(*caption),
            ContentPart::from_binary_base64("image/png", png_base64.as_str(), None),
        ]),
        Message::Result { id, tool, text } => {
            ToolResponse::new(id.clone(), text.clone()).with_fn_name(tool.clone()).into()
        }
        Message::Assistant { reasoning: Reasoning { signed: Some(content), .. }, .. } if with_reasoning => {
            ChatMessage::assistant(content.clone())
        }
        Message::Assistant { text, calls, .. } => {
            let said = (!text.is_empty()).then(|| ContentPart::from_text(text.clone()));
            let calls = calls.iter().map(|call| {
                ContentPart::ToolCall(ToolCall {
                    call_id: call.id.clone(),
                    fn_name: call.tool.clone(),
                    fn_arguments: call.arguments.clone(),
                    thought_signatures: None,
                })
            });
            ChatMessage::assistant(said.into_iter().chain(calls).collect::<Vec<_>>())
        }
    }
}

fn answer_of(end: StreamEnd) -> Answer {
    let calls: Vec<_> = (end.captured_tool_calls().unwrap_or_default().into_iter())
        .map(|call| Call { id: call.call_id.clone(), tool: call.fn_name.clone(), arguments: call.fn_arguments.clone() })
        .collect();
    let usage = end.captured_usage.unwrap_or_default();
    let count = |tokens: Option<i32>| u64::from(tokens.unwrap_or_default().unsigned_abs());
    Answer {
        // The content already holds each signed block in its place.
        reasoning: Reasoning { signed: end.captured_content.filter(|_| !calls.is_empty()), ..Reasoning::default() },
        calls,
        ending: match end.captured_stop_reason {
            Some(StopReason::MaxTokens(_)) => Ending::TooLong,
            Some(StopReason::ContentFilter(_)) => Ending::Filtered,
            _ => Ending::Whole,
        },
        tokens_in: count(usage.prompt_tokens),
        tokens_out: count(usage.completion_tokens),
    }
}

fn diagnose(server: &str, error: &genai::Error) -> ModelError {
    match error {
        genai::Error::HttpError { status, body, headers, .. } => {
            ModelError::of_refusal(server, status.as_u16(), headers, body)
        }
        genai::Error::ChatResponse { body, .. } => ModelError::half_way(body),
        genai::Error::WebStream { error, .. } => match (error.downcast_ref(), error.downcast_ref()) {
            (Some(inner), _) => diagnose(server, inner),
            (_, Some(connection)) => ModelError::of_connection(server, connection),
            _ => ModelError::broken_connection(),
        },
        genai::Error::StreamParse { .. } => ModelError::other_format(server),
        other => ModelError {
            message: format!("The model could not be asked: {}", shorten(&other.to_string(), 300)),
            recovery: Recovery::None,
        },
    }
}
