//! Ollama's own chat API, the only one of its two that takes the size of the context.

use serde_json::{Value, json};

use super::completions::{text_of, tools};
use super::failure::ModelError;
use super::message::{Answer, Call, Ending, Message, Prompt};
use super::{Model, TextSink};

pub(super) async fn answer(model: &Model, prompt: &Prompt, on_text: TextSink<'_>) -> Result<Answer, ModelError> {
    let system = json!({"role": "system", "content": prompt.system});
    let request = json!({
        "model": model.name,
        "stream": true,
        // Without it Ollama cuts the prompt to its default size, and says nothing.
        "options": {"num_ctx": model.context_tokens},
        "messages": std::iter::once(system).chain(prompt.messages.iter().map(message)).collect::<Value>(),
        "tools": tools(prompt),
    });
    let (mut lines, mut answer) = (model.server.stream("api/chat", &request).await?, Answer::default());
    while let Some(line) = lines.next_line().await.map_err(|_| ModelError::broken_connection())? {
        let chunk: Value = serde_json::from_str(&line).map_err(|_| ModelError::other_format(&model.server.origin()))?;
        if !chunk["error"].is_null() {
            return Err(ModelError::half_way(&chunk));
        }
        on_text(text_of(&chunk["message"]["content"]));
        answer.reasoning.text += text_of(&chunk["message"]["thinking"]);
        answer.calls.extend(chunk["message"]["tool_calls"].as_array().into_iter().flatten().map(|call| Call {
            id: text_of(&call["id"]).to_owned(),
            tool: text_of(&call["function"]["name"]).to_owned(),
            arguments: call["function"]["arguments"].clone(),
        }));
        if chunk["done"] == true {
            answer.ending = Ending::named(text_of(&chunk["done_reason"]));
            answer.tokens_in = chunk["prompt_eval_count"].as_u64().unwrap_or_default();
            answer.tokens_out = chunk["eval_count"].as_u64().unwrap_or_default();
            return Ok(answer);
        }
    }
    Err(ModelError::cut_off())
}

fn message(message: &Message) -> Value {
    match message {
        Message::User(text) => json!({"role": "user", "content": text}),
        Message::Screenshot { caption, png_base64 } => {
            json!({"role": "user", "content": caption, "images": [png_base64]})
        }
        Message::Result { tool, text, .. } => json!({"role": "tool", "tool_name": tool, "content": text}),
        Message::Assistant { text, calls, reasoning } => {
            let calls = calls.iter().map(|call| json!({"function": {"name": call.tool, "arguments": call.arguments}}));
            let calls: Value = calls.collect();
            json!({"role": "assistant", "content": text, "thinking": reasoning.text, "tool_calls": calls})
        }
    }
}
