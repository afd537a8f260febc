//! A scripted model server that streams in OpenAI's format or in Anthropic's.

use serde_json::{Value, json};

use crate::{Answer, Ending, Site, TestEnv};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    OpenAi,
    Anthropic,
}

/// What the model does in one turn.
pub enum Turn {
    Say(&'static str),
    /// Each a tool and the text of its arguments.
    Call(Vec<(&'static str, String)>),
    /// As `Call`, but the stream ends so before its closing event.
    Unfinished(Vec<(&'static str, String)>, Ending),
    Refuse(u16, &'static str),
}

impl Turn {
    pub fn call(tool: &'static str, arguments: Value) -> Self {
        Self::Call(vec![(tool, arguments.to_string())])
    }
}

pub struct ModelServer(pub Site);

impl ModelServer {
    pub const KEY: &str = "sk-scripted-0123456789";

    /// Makes it the test's model. `script` is given the count of earlier turns and the request.
    pub fn start(env: &TestEnv, format: Format, script: impl Fn(usize, &Value) -> Turn + Send + 'static) -> Self {
        let (site, turns) = (Site::start("http://127.0.0.1"), std::cell::Cell::new(0));
        let (path, provider) = if format == Format::OpenAi {
            ("/v1/chat/completions", "compatible")
        } else {
            ("/v1/messages", "anthropic")
        };
        site.handle(path, move |request| {
            let number = turns.replace(turns.get() + 1);
            let (text, calls, ending) = match script(number, &serde_json::from_str(&request.body).unwrap()) {
                Turn::Refuse(status, message) => {
                    return Answer::new(status, json!({"type": "error", "error": {"message": message}}).to_string())
                        .header("retry-after", "0");
                }
                Turn::Say(text) => (text, Vec::new(), None),
                Turn::Call(calls) => ("", calls, None),
                Turn::Unfinished(calls, ending) => ("", calls, Some(ending)),
            };
            let calls: Vec<_> = calls
                .into_iter()
                .enumerate()
                .map(|(at, (tool, arguments))| (format!("call_{number}_{at}"), tool, arguments))
                .collect();
            let mut events = if format == Format::OpenAi { open_ai(text, &calls) } else { anthropic(text, &calls) };
            events.truncate(events.len() - if ending.is_some() { 2 } else { 0 });
            Answer::new(200, events.concat())
                .header("content-type", "text/event-stream")
                .streamed(1, ending.unwrap_or(Ending::Whole))
        });
        std::fs::create_dir_all(&env.profile).unwrap();
        let settings = format!(
            "model = 'scripted'\nmodel_provider = '{provider}'\nmodel_base_url = '{}/v1'\nmodel_sees = \
             true\nmax_steps = 60\n",
            site.origin
        );
        std::fs::write(env.profile.join("settings.toml"), settings).unwrap();
        env.set_variable("HERMES_API_KEY", Self::KEY);
        Self(site)
    }

    pub fn requests(&self) -> Vec<Value> {
        self.0.requests().iter().map(|request| serde_json::from_str(&request.body).unwrap()).collect()
    }
}

/// The last message of a request, as JSON text.
pub fn last_message(request: &Value) -> String {
    request["messages"].as_array().unwrap().last().unwrap().to_string()
}

/// A few characters at a time, as tokens come.
fn pieces(text: &str) -> Vec<String> {
    text.chars().collect::<Vec<_>>().chunks(5).map(String::from_iter).collect()
}

fn open_ai(text: &str, calls: &[(String, &str, String)]) -> Vec<String> {
    let chunk = |delta: Value, finish: Value| {
        json!({
            "id": "c",
            "object": "chat.completion.chunk",
            "choices": [{"index": 0, "delta": delta, "finish_reason": finish}],
        })
    };
    let mut deltas = vec![json!({"role": "assistant", "content": ""})];
    deltas.extend(pieces(text).into_iter().map(|piece| json!({"content": piece})));
    for (index, (id, tool, arguments)) in calls.iter().enumerate() {
        deltas.push(json!({
            "tool_calls": [
                {"index": index, "id": id, "type": "function", "function": {"name": tool, "arguments": ""}},
            ],
        }));
        deltas.extend(
            pieces(arguments)
                .into_iter()
                .map(|piece| json!({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})),
        );
    }
    let ending = [
        chunk(json!({}), json!(if calls.is_empty() { "stop" } else { "tool_calls" })),
        json!({"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}}),
    ];
    let chunks = deltas.into_iter().map(|delta| chunk(delta, Value::Null)).chain(ending);
    chunks.map(|chunk| chunk.to_string()).chain(["[DONE]".to_owned()]).map(|data| format!("data: {data}\n\n")).collect()
}

fn anthropic(text: &str, calls: &[(String, &str, String)]) -> Vec<String> {
    let said = (!text.is_empty()).then(|| (json!({"type": "text", "text": ""}), "text_delta", "text", text));
    let called = calls.iter().map(|(id, tool, arguments)| {
        (
            json!({"type": "tool_use", "id": id, "name": tool, "input": {}}),
            "input_json_delta",
            "partial_json",
            arguments.as_str(),
        )
    });
    let mut events = vec![
        json!({
            "type": "message_start",
            "message": {
                "id": "m",
                "type": "message",
                "role": "assistant",
                "content": [],
                "usage": {"input_tokens": 100, "output_tokens": 1},
            },
        }),
        json!({"type": "ping"}),
    ];
    for (index, (block, kind, field, whole)) in said.into_iter().chain(called).enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        events.extend(pieces(whole).into_iter().map(
            |piece| json!({"type": "content_block_delta", "index": index, "delta": {"type": kind, field: piece}}),
        ));
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    events.push(json!({
        "type": "message_delta",
        "delta": {"stop_reason": if calls.is_empty() { "end_turn" } else { "tool_use" }},
        "usage": {"output_tokens": 10},
    }));
    events.push(json!({"type": "message_stop"}));
    events.iter().map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap())).collect()
}
