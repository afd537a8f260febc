//! The requests that each provider is documented or reported to refuse.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use super::Format;

type Verdict = Result<(), &'static str>;

fn require(holds: bool, refusal: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(refusal) }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn messages(request: &Value) -> &[Value] {
    ["messages", "input", "contents"].into_iter().find_map(|name| request[name].as_array()).unwrap()
}

pub(super) fn check(format: Format, request: &Value) -> Verdict {
    require(format == Format::Gemini || request["model"] == format.model_name(), "no such model")?;
    let messages = messages(request);
    let first = messages.iter().find(|message| message["role"] != "system");
    require(first.is_some_and(|first| first["role"] == "user"), "the first message must be the user's")?;
    let mut own = messages.iter().filter(|message| message["role"] == "assistant");
    match format {
        Format::Anthropic => anthropic(request, messages),
        Format::Responses => responses(request, messages),
        Format::Gemini => gemini(messages),
        // Ollama itself cuts the prompt in silence.
        Format::Ollama => require(
            request.to_string().len() as u64 / 4 <= request["options"]["num_ctx"].as_u64().unwrap_or(4096),
            "the prompt was cut",
        ),
        Format::Compatible => {
            require(
                own.all(|sent| sent["reasoning_content"].is_null()),
                "property 'reasoning_content' is unsupported",
            )?;
            completions(messages)
        }
        Format::DeepSeek => {
            let has_all = own.all(|sent| sent["reasoning_content"].is_string());
            require(has_all, "The `reasoning_content` in the thinking mode must be passed back to the API.")?;
            completions(messages)
        }
        Format::GeminiCompatible => {
            let turn = messages.iter().rev().take_while(|message| message["role"] != "user");
            let mut first_calls = turn.filter_map(|message| message["tool_calls"].get(0));
            let is_signed = first_calls.all(|call| call["extra_content"]["google"]["thought_signature"].is_string());
            require(is_signed, "Function call is missing a thought_signature.")?;
            completions(messages)
        }
    }
}

fn completions(messages: &[Value]) -> Verdict {
    let are_answered = messages.iter().enumerate().all(|(at, message)| {
        let results = messages[at + 1..].iter().take_while(|next| next["role"] == "tool");
        message["role"] != "assistant"
            || results
                .map(|result| &result["tool_call_id"])
                .eq(list(&message["tool_calls"]).iter().map(|call| &call["id"]))
    });
    require(are_answered, "An assistant message with 'tool_calls' must be followed by tool messages.")
}

fn anthropic(request: &Value, messages: &[Value]) -> Verdict {
    require(
        request.to_string().matches("\"cache_control\"").count() <= 4,
        "A maximum of 4 blocks with cache_control.",
    )?;
    for (at, message) in messages.iter().enumerate() {
        let after = messages[at + 1..].iter().take_while(|next| next["role"] == "user");
        let results: Vec<_> =
            after.flat_map(|next| list(&next["content"])).map(|block| &block["tool_use_id"]).collect();
        for block in list(&message["content"]) {
            require(block["type"] != "tool_use" || results.contains(&&block["id"]), "`tool_use` lacks its result.")?;
            require(block["text"] != "", "text content blocks must be non-empty")?;
            let is_valid = block["type"] != "thinking" || block["signature"] == signature(&messages[..at]);
            require(is_valid, "Invalid `signature` in `thinking` block")?;
        }
    }
    Ok(())
}

fn responses(request: &Value, items: &[Value]) -> Verdict {
    require(request["reasoning"]["summary"].is_null(), "Your organization must be verified to generate summaries.")?;
    let has_output =
        |call: &Value| items.iter().any(|item| item["call_id"] == call["call_id"] && item["output"].is_string());
    require(items.iter().filter(|item| item["type"] == "function_call").all(has_output), "No tool output found.")
}

fn gemini(contents: &[Value]) -> Verdict {
    let turn =
        contents.iter().rev().take_while(|content| content["role"] != "user" || content["parts"][0]["text"].is_null());
    let mut first_calls =
        turn.filter_map(|content| list(&content["parts"]).iter().find(|part| part["functionCall"].is_object()));
    require(
        first_calls.all(|call| call["thoughtSignature"].is_string()),
        "Function call is missing a thought_signature.",
    )
}

pub(super) fn signature_for(request: &Value) -> String {
    signature(messages(request))
}

/// It holds only while the texts of the messages before it stay as they were.
fn signature(messages: &[Value]) -> String {
    let mut hasher = DefaultHasher::new();
    for content in messages.iter().map(|message| &message["content"]) {
        let in_blocks = list(content).iter().filter_map(|block| block["text"].as_str().or(block["content"].as_str()));
        content.as_str().into_iter().chain(in_blocks).for_each(|text| text.hash(&mut hasher));
    }
    format!("signed{:x}", hasher.finish())
}
