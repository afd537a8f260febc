//! A reply in each provider's stream format. Each one reasons first, as current models do.

use serde_json::{Value, json};

use super::Format;

const THOUGHT: &str = "Let me see.";

pub(super) struct Reply {
    pub text: &'static str,
    /// Each an id, a tool and the text of its arguments.
    pub calls: Vec<(String, &'static str, String)>,
    pub signature: String,
}

/// A few characters at a time, as tokens come.
fn pieces(text: &str) -> Vec<String> {
    text.chars().collect::<Vec<_>>().chunks(5).map(String::from_iter).collect()
}

fn object(arguments: &str) -> Value {
    serde_json::from_str(arguments).unwrap()
}

impl Reply {
    /// The events, and then those that close the stream.
    pub fn stream(&self, format: Format) -> (Vec<String>, Vec<String>) {
        let (events, closing) = match format {
            Format::Anthropic => self.anthropic(),
            Format::Responses => self.responses(),
            Format::Gemini => self.gemini(),
            Format::Ollama => self.ollama(),
            Format::Compatible | Format::GeminiCompatible | Format::DeepSeek => self.completions(format),
        };
        let frame = |event: Value| match (event["type"].as_str(), event.as_str()) {
            _ if format == Format::Ollama => format!("{event}\n"),
            (Some(name), _) => format!("event: {name}\ndata: {event}\n\n"),
            (_, Some(text)) => format!("data: {text}\n\n"),
            _ => format!("data: {event}\n\n"),
        };
        (events.into_iter().map(frame).collect(), closing.into_iter().map(frame).collect())
    }

    fn completions(&self, format: Format) -> (Vec<Value>, Vec<Value>) {
        let chunk =
            |delta: Value, finish: Value| json!({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]});
        let field = if format == Format::DeepSeek { "reasoning_content" } else { "reasoning" };
        let mut deltas = vec![json!({"role": "assistant", "content": null, field: THOUGHT})];
        deltas.extend(pieces(self.text).into_iter().map(|piece| json!({"content": piece})));
        for (index, (id, tool, arguments)) in self.calls.iter().enumerate() {
            let mut call = json!({"id": id, "type": "function", "function": {"name": tool, "arguments": ""}});
            if format == Format::GeminiCompatible {
                call["function"]["arguments"] = arguments.as_str().into();
                call["extra_content"] = json!({"google": {"thought_signature": self.signature}});
                deltas.push(json!({"tool_calls": [call]}));
                continue;
            }
            call["index"] = index.into();
            let rest =
                pieces(arguments).into_iter().map(|piece| json!({"index": index, "function": {"arguments": piece}}));
            deltas.extend(std::iter::once(call).chain(rest).map(|call| json!({"tool_calls": [call]})));
        }
        let closing = vec![
            chunk(json!({}), json!(if self.calls.is_empty() { "stop" } else { "tool_calls" })),
            json!({"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}}),
            json!("[DONE]"),
        ];
        (deltas.into_iter().map(|delta| chunk(delta, Value::Null)).collect(), closing)
    }

    fn anthropic(&self) -> (Vec<Value>, Vec<Value>) {
        let deltas = |kind: &str, field: &str, whole: &str| -> Vec<Value> {
            pieces(whole).into_iter().map(|piece| json!({"type": kind, field: piece})).collect()
        };
        let mut thinking = deltas("thinking_delta", "thinking", THOUGHT);
        thinking.push(json!({"type": "signature_delta", "signature": self.signature}));
        let mut blocks = vec![(json!({"type": "thinking", "thinking": ""}), thinking)];
        if !self.text.is_empty() {
            blocks.push((json!({"type": "text", "text": ""}), deltas("text_delta", "text", self.text)));
        }
        for (id, tool, arguments) in &self.calls {
            let block = json!({"type": "tool_use", "id": id, "name": tool, "input": {}});
            blocks.push((block, deltas("input_json_delta", "partial_json", arguments)));
        }
        let message = json!({"id": "m", "role": "assistant", "usage": {"input_tokens": 100, "output_tokens": 1}});
        let mut events = vec![json!({"type": "message_start", "message": message}), json!({"type": "ping"})];
        for (index, (block, deltas)) in blocks.into_iter().enumerate() {
            events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
            events.extend(
                deltas.iter().map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})),
            );
            events.push(json!({"type": "content_block_stop", "index": index}));
        }
        let delta = json!({"stop_reason": if self.calls.is_empty() { "end_turn" } else { "tool_use" }});
        let end = json!({"type": "message_delta", "delta": delta, "usage": {"output_tokens": 10}});
        (events, vec![end, json!({"type": "message_stop"})])
    }

    fn responses(&self) -> (Vec<Value>, Vec<Value>) {
        let mut output = vec![json!({"type": "reasoning", "summary": [], "encrypted_content": self.signature})];
        output.extend(self.calls.iter().map(|(id, tool, arguments)| {
            json!({"type": "function_call", "call_id": id, "name": tool, "arguments": arguments})
        }));
        let items = output.iter().enumerate();
        let items =
            items.map(|(at, item)| json!({"type": "response.output_item.done", "output_index": at, "item": item}));
        let text =
            pieces(self.text).into_iter().map(|piece| json!({"type": "response.output_text.delta", "delta": piece}));
        let events = items.chain(text).collect();
        let response = json!({"id": "r", "status": "completed", "model": "m", "output": output});
        (events, vec![json!({"type": "response.completed", "response": response})])
    }

    fn gemini(&self) -> (Vec<Value>, Vec<Value>) {
        let chunk = |parts: Value| json!({"candidates": [{"content": {"role": "model", "parts": parts}}]});
        let mut events: Vec<_> = pieces(self.text).into_iter().map(|piece| chunk(json!([{"text": piece}]))).collect();
        for (at, (_, tool, arguments)) in self.calls.iter().enumerate() {
            let mut part = json!({"functionCall": {"name": tool, "args": object(arguments)}});
            if at == 0 {
                part["thoughtSignature"] = self.signature.as_str().into();
            }
            events.push(chunk(json!([part])));
        }
        let mut end = chunk(json!([{"text": ""}]));
        end["candidates"][0]["finishReason"] = "STOP".into();
        (events, vec![end])
    }

    fn ollama(&self) -> (Vec<Value>, Vec<Value>) {
        let calls = self.calls.iter().map(|(_, tool, arguments)| {
            json!({"tool_calls": [{"function": {"name": tool, "arguments": object(arguments)}}]})
        });
        let text = pieces(self.text).into_iter().map(|piece| json!({"content": piece}));
        let messages = [json!({"thinking": THOUGHT})].into_iter().chain(text).chain(calls);
        let events = messages.map(|message| json!({"message": message, "done": false})).collect();
        (events, vec![json!({"message": {"content": ""}, "done": true, "done_reason": "stop"})])
    }
}
