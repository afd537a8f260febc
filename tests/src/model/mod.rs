//! A scripted model server. It streams in a provider's format, and refuses what that provider refuses.

mod rules;
mod streams;

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use streams::Reply;

use crate::{Answer, Ending, Site, TestEnv};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    /// Chat completions, as strict as Groq's.
    Compatible,
    Anthropic,
    Responses,
    Gemini,
    /// Gemini's OpenAI-compatible route.
    GeminiCompatible,
    DeepSeek,
    Ollama,
}

impl Format {
    pub const ALL: [Self; 7] = [
        Self::Compatible,
        Self::Anthropic,
        Self::Responses,
        Self::Gemini,
        Self::GeminiCompatible,
        Self::DeepSeek,
        Self::Ollama,
    ];

    /// Other providers have names with an ending that a library may mistake for an option.
    fn model_name(self) -> &'static str {
        if self == Self::Gemini { "scripted" } else { "scripted-max" }
    }

    /// The provider's name in the settings, and the path that it is called at.
    fn route(self) -> (&'static str, &'static str) {
        match self {
            Self::Compatible | Self::GeminiCompatible => ("compatible", "/v1/chat/completions"),
            Self::Anthropic => ("anthropic", "/v1/messages"),
            Self::Responses => ("openai", "/v1/responses"),
            Self::Gemini => ("gemini", "/v1/models/scripted:streamGenerateContent"),
            Self::DeepSeek => ("deepseek", "/v1/chat/completions"),
            Self::Ollama => ("ollama", "/api/chat"),
        }
    }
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

pub struct ModelServer {
    pub site: Site,
    refusals: Arc<Mutex<Vec<String>>>,
}

impl ModelServer {
    pub const KEY: &str = "sk-scripted-0123456789";

    /// Makes it the test's model. `script` is given the count of earlier turns and the request.
    pub fn start(env: &TestEnv, format: Format, script: impl Fn(usize, &Value) -> Turn + Send + 'static) -> Self {
        Self::start_on(Site::start("http://127.0.0.1"), env, format, script)
    }

    pub fn start_on(
        site: Site,
        env: &TestEnv,
        format: Format,
        script: impl Fn(usize, &Value) -> Turn + Send + 'static,
    ) -> Self {
        let ((provider, path), turns) = (format.route(), std::cell::Cell::new(0));
        let refusals = Arc::<Mutex<Vec<String>>>::default();
        let noted = refusals.clone();
        site.handle(path, move |request| {
            let request = serde_json::from_str(&request.body).unwrap();
            if let Err(rule) = rules::check(format, &request) {
                noted.lock().unwrap().push(rule.to_owned());
                return refusal(400, rule);
            }
            let number = turns.replace(turns.get() + 1);
            let (text, calls, ending) = match script(number, &request) {
                Turn::Refuse(status, message) => return refusal(status, message),
                Turn::Say(text) => (text, Vec::new(), None),
                Turn::Call(calls) => ("", calls, None),
                Turn::Unfinished(calls, ending) => ("", calls, Some(ending)),
            };
            let calls = calls.into_iter().enumerate();
            let calls = calls.map(|(at, (tool, arguments))| (format!("call_{number}_{at}"), tool, arguments)).collect();
            let (mut events, closing) = Reply { text, calls, signature: rules::signature_for(&request) }.stream(format);
            events.extend(closing.into_iter().filter(|_| ending.is_none()));
            let content_type = if format == Format::Ollama { "application/x-ndjson" } else { "text/event-stream" };
            Answer::new(200, events.concat())
                .header("content-type", content_type)
                .streamed(1, ending.unwrap_or(Ending::Whole))
        });
        std::fs::create_dir_all(&env.profile).unwrap();
        let settings = format!(
            "model = '{}'\nmodel_provider = '{provider}'\nmodel_base_url = '{}/v1'\nmodel_sees = true\nmax_steps = 60\n",
            format.model_name(),
            site.origin
        );
        std::fs::write(env.profile.join("settings.toml"), settings).unwrap();
        env.set_variable("HERMES_API_KEY", Self::KEY);
        Self { site, refusals }
    }

    pub fn requests(&self) -> Vec<Value> {
        self.site.requests().iter().map(|request| serde_json::from_str(&request.body).unwrap()).collect()
    }

    /// The provider's rule that each refused request broke.
    pub fn refusals(&self) -> Vec<String> {
        self.refusals.lock().unwrap().clone()
    }
}

fn refusal(status: u16, message: &str) -> Answer {
    Answer::new(status, json!({"type": "error", "error": {"message": message}}).to_string()).header("retry-after", "0")
}

/// The last message of a request, as JSON text.
pub fn last_message(request: &Value) -> String {
    rules::messages(request).last().unwrap().to_string()
}
