//! OpenAI's chat completions, as DeepSeek and the many compatible servers speak it.

use serde_json::{Value, json};

use super::failure::ModelError;
use super::message::{Answer, Call, Ending, Message, Prompt};
use super::{Model, TextSink};
use crate::storage::Provider;

pub(super) async fn answer(model: &Model, prompt: &Prompt, on_text: TextSink<'_>) -> Result<Answer, ModelError> {
    let mut lines = model.server.stream("chat/completions", &request(model, prompt)).await?;
    let mut stream = Stream::default();
    while let Some(line) = lines.next_line().await.map_err(|_| ModelError::broken_connection())? {
        match line.strip_prefix("data:").map(str::trim) {
            Some("[DONE]") => return Ok(stream.into_answer()),
            Some(data) if !data.is_empty() => {
                let chunk = serde_json::from_str(data).map_err(|_| ModelError::other_format(&model.server.origin()))?;
                stream.take(&chunk, on_text)?;
            }
            _ => {}
        }
    }
    // Not every server ends with [DONE].
    if stream.has_finished { Ok(stream.into_answer()) } else { Err(ModelError::cut_off()) }
}

fn request(model: &Model, prompt: &Prompt) -> Value {
    // A server that sends reasoning wants the field on every message of its own, and others refuse the field.
    let has_reasoned = prompt
        .messages
        .iter()
        .any(|sent| matches!(sent, Message::Assistant { reasoning, .. } if !reasoning.is_empty()));
    let with_reasoning = model.sends_reasoning() && (has_reasoned || model.server.provider == Provider::DeepSeek);
    let system = json!({"role": "system", "content": prompt.system});
    let messages = prompt.messages.iter().map(|sent| message(sent, with_reasoning));
    json!({
        "model": model.name,
        "stream": true,
        "stream_options": {"include_usage": true},
        "messages": std::iter::once(system).chain(messages).collect::<Value>(),
        "tools": tools(prompt),
    })
}

/// Ollama takes the same.
pub(super) fn tools(prompt: &Prompt) -> Value {
    prompt.tools.iter().map(|tool| json!({"type": "function", "function": tool})).collect()
}

fn message(message: &Message, with_reasoning: bool) -> Value {
    match message {
        Message::User(text) => json!({"role": "user", "content": text}),
        Message::Screenshot { caption, png_base64 } => json!({"role": "user", "content": [
            {"type": "text", "text": caption},
            {"type": "image_url", "image_url": {"url": format!("data:image/png;base64,{png_base64}")}},
        ]}),
        Message::Result { id, text, .. } => json!({"role": "tool", "tool_call_id": id, "content": text}),
        Message::Assistant { text, calls, reasoning } => {
            let mut message = json!({"role": "assistant", "content": text});
            if !calls.is_empty() {
                let calls = calls.iter().enumerate().map(|(at, call)| tool_call(call, reasoning.call_extras.get(at)));
                message["tool_calls"] = calls.collect();
            }
            if with_reasoning {
                message["reasoning_content"] = reasoning.text.as_str().into();
            }
            message
        }
    }
}

fn tool_call(call: &Call, extra: Option<&Value>) -> Value {
    let function = json!({"name": call.tool, "arguments": call.arguments.to_string()});
    let mut sent = json!({"id": call.id, "type": "function", "function": function});
    if let Some(extra) = extra.filter(|extra| !extra.is_null()) {
        sent["extra_content"] = extra.clone();
    }
    sent
}

#[derive(Default)]
struct Stream {
    answer: Answer,
    calls: Vec<PartialCall>,
    has_finished: bool,
}

#[derive(Default)]
struct PartialCall {
    index: Option<u64>,
    id: String,
    tool: String,
    arguments: String,
    extra: Value,
}

impl Stream {
    fn take(&mut self, chunk: &Value, on_text: TextSink<'_>) -> Result<(), ModelError> {
        if !chunk["error"].is_null() {
            return Err(ModelError::half_way(chunk));
        }
        if let Some(tokens) = chunk["usage"]["prompt_tokens"].as_u64() {
            self.answer.tokens_in = tokens;
            self.answer.tokens_out = chunk["usage"]["completion_tokens"].as_u64().unwrap_or_default();
        }
        let (choice, delta) = (&chunk["choices"][0], &chunk["choices"][0]["delta"]);
        on_text(text_of(&delta["content"]));
        self.answer.reasoning.text += text_of(&delta["reasoning_content"]);
        for piece in delta["tool_calls"].as_array().into_iter().flatten() {
            self.take_call(piece);
        }
        if let Some(reason) = choice["finish_reason"].as_str() {
            self.answer.ending = Ending::named(reason);
            self.has_finished = true;
        }
        Ok(())
    }

    /// Gemini sends each call whole, with no index or always the same one, so a second name begins another call.
    fn take_call(&mut self, piece: &Value) {
        let (index, id, name) = (piece["index"].as_u64(), text_of(&piece["id"]), text_of(&piece["function"]["name"]));
        let is_continued = |call: &PartialCall| {
            name.is_empty() || call.tool.is_empty() || (call.tool == name && call.id == id && !call.is_whole())
        };
        let latest = self.calls.iter().rposition(|call| call.index == index);
        let at = latest.filter(|at| is_continued(&self.calls[*at])).unwrap_or_else(|| {
            self.calls.push(PartialCall { index, id: id.to_owned(), ..PartialCall::default() });
            self.calls.len() - 1
        });
        let call = &mut self.calls[at];
        if !name.is_empty() {
            name.clone_into(&mut call.tool);
        }
        match &piece["function"]["arguments"] {
            whole @ Value::Object(_) => call.arguments = whole.to_string(),
            part => call.arguments += text_of(part),
        }
        if !piece["extra_content"].is_null() {
            call.extra = piece["extra_content"].clone();
        }
    }

    fn into_answer(mut self) -> Answer {
        for PartialCall { id, tool, arguments, extra, .. } in self.calls {
            let arguments = serde_json::from_str(&arguments).unwrap_or(Value::String(arguments));
            self.answer.calls.push(Call { id, tool, arguments });
            self.answer.reasoning.call_extras.push(extra);
        }
        self.answer
    }
}

impl PartialCall {
    fn is_whole(&self) -> bool {
        serde_json::from_str::<Value>(&self.arguments).is_ok()
    }
}

pub(super) fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn calls_in(pieces: Value) -> Vec<String> {
        let mut stream = Stream::default();
        pieces.as_array().unwrap().iter().for_each(|piece| stream.take_call(piece));
        stream.into_answer().calls.iter().map(|call| format!("{} {}", call.tool, call.arguments)).collect()
    }

    #[test]
    fn calls_are_put_together_however_a_server_splits_them() {
        let piece = |index: Option<u8>, name: &str, arguments: &str| json!({"index": index, "id": "", "function": {"name": name, "arguments": arguments}});
        let (first, second) = (Some(0), Some(1));
        for pieces in [
            json!([
                piece(first, "a", "{\"n\""),
                piece(second, "a", ""),
                piece(first, "", ":1}"),
                piece(second, "", "{}")
            ]),
            json!([piece(None, "a", "{\"n\":1}"), piece(None, "a", "{}")]),
            json!([piece(first, "a", "{\"n\""), piece(first, "a", ":1}"), piece(first, "a", "{}")]),
        ] {
            assert_eq!(calls_in(pieces), ["a {\"n\":1}", "a {}"]);
        }
    }
}
