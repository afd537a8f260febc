//! Calls to a model. Anthropic, Gemini and OpenAI's Responses go through the `genai` crate. Chat completions and
//! Ollama have clients here, since `genai` drops fields that their servers need.

mod choice;
mod completions;
mod failure;
mod library;
mod listing;
mod message;
mod ollama;
mod server;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use choice::ModelChoice;
pub(super) use failure::{ModelError, Recovery};
use genai::adapter::AdapterKind;
pub use message::Reasoning;
pub(super) use message::{Answer, Call, Ending, Message, Prompt, ToolSpec};
pub use server::{NetworkOptions, Server};

use crate::storage::{Provider, Settings};

const DEFAULT_MAX_STEPS: usize = 100;
const DEFAULT_CONTEXT_TOKENS: usize = 64_000;
/// Ollama sets memory aside for the whole context.
const DEFAULT_OLLAMA_CONTEXT_TOKENS: usize = 32_768;

/// Is given each piece of an answer's text as it arrives.
type TextSink<'s> = &'s mut (dyn FnMut(&str) + Send);

/// A model that can be called.
#[derive(Clone)]
pub struct Model {
    server: Server,
    name: String,
    learned: Arc<Learned>,
    pub(super) sees: bool,
    pub(super) context_tokens: usize,
    pub(super) max_steps: usize,
}

/// What the server's refusals have shown.
#[derive(Default)]
struct Learned {
    refuses_reasoning: AtomicBool,
    /// A gateway that stands in for OpenAI may have chat completions alone.
    lacks_responses: AtomicBool,
}

impl Model {
    pub fn new(server: Server, name: &str, settings: &Settings) -> Result<Self, String> {
        if name.trim().is_empty() {
            return Err("The model has no name. Give the one that its provider lists.".to_owned());
        }
        let provider = server.provider;
        let usual_context = match provider {
            Provider::Ollama => DEFAULT_OLLAMA_CONTEXT_TOKENS,
            _ => DEFAULT_CONTEXT_TOKENS,
        };
        Ok(Self {
            server,
            name: name.trim().to_owned(),
            learned: Arc::default(),
            sees: settings
                .model_sees
                .unwrap_or(matches!(provider, Provider::Anthropic | Provider::OpenAi | Provider::Gemini)),
            context_tokens: settings.model_context_tokens.unwrap_or(usual_context),
            max_steps: settings.max_steps.unwrap_or(DEFAULT_MAX_STEPS),
        })
    }

    /// Tells this model from any other, to which its signed reasoning means nothing.
    pub(super) fn identity(&self) -> String {
        format!("{} {}", self.server.url, self.name)
    }

    pub(super) fn without_key(&self, text: &str) -> String {
        self.server.without_key(text)
    }

    /// One streamed answer. A request that the server wants in another form is sent again in that form.
    pub(super) async fn answer(&self, prompt: &Prompt, on_text: TextSink<'_>) -> Result<Answer, ModelError> {
        loop {
            let mut error = match self.answer_once(prompt, on_text).await {
                Ok(answer) => return Ok(answer),
                Err(error) => error,
            };
            let lesson = match error.recovery {
                Recovery::NeverSendReasoning => Some(&self.learned.refuses_reasoning),
                Recovery::OtherEndpoint if self.is_openai_gateway() => Some(&self.learned.lacks_responses),
                _ => None,
            };
            if lesson.is_none_or(|known| known.swap(true, Ordering::Relaxed)) {
                error.message = self.without_key(&error.message);
                return Err(error);
            }
        }
    }

    async fn answer_once(&self, prompt: &Prompt, on_text: TextSink<'_>) -> Result<Answer, ModelError> {
        let adapter = match self.server.provider {
            Provider::Anthropic => AdapterKind::Anthropic,
            Provider::Gemini => AdapterKind::Gemini,
            Provider::OpenAi if !self.learned.lacks_responses.load(Ordering::Relaxed) => AdapterKind::OpenAIResp,
            Provider::Ollama => return ollama::answer(self, prompt, on_text).await,
            Provider::OpenAi | Provider::DeepSeek | Provider::Compatible => {
                return completions::answer(self, prompt, on_text).await;
            }
        };
        library::answer(self, adapter, prompt, on_text).await
    }

    fn is_openai_gateway(&self) -> bool {
        self.server.provider == Provider::OpenAi && Some(self.server.url.as_str()) != Provider::OpenAi.usual_url()
    }

    fn sends_reasoning(&self) -> bool {
        !self.learned.refuses_reasoning.load(Ordering::Relaxed)
    }
}
