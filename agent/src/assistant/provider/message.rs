//! A request to a model and its answer, in no provider's format.

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone)]
pub(in crate::assistant) struct Prompt {
    pub system: String,
    pub tools: Vec<ToolSpec>,
    pub messages: Vec<Message>,
    /// The same for requests that begin alike, so that they reach the same cache.
    pub cache_key: String,
}

#[derive(Clone, Serialize)]
pub(in crate::assistant) struct ToolSpec {
    pub name: String,
    pub description: String,
    pub parameters: Value,
}

#[derive(Clone)]
pub(in crate::assistant) enum Message {
    User(String),
    /// Sent as the user's, since few providers take a picture inside a tool's result.
    Screenshot {
        caption: &'static str,
        png_base64: String,
    },
    Assistant {
        text: String,
        calls: Vec<Call>,
        reasoning: Reasoning,
    },
    Result {
        id: String,
        tool: String,
        text: String,
    },
}

#[derive(Clone)]
pub(in crate::assistant) struct Call {
    pub id: String,
    pub tool: String,
    /// The text as it came, if it is not JSON.
    pub arguments: Value,
}

/// What a model thought before it answered, which its provider wants back.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Reasoning {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(super) text: String,
    /// Signed parts are not stored: masking a secret in one would break its signature.
    #[serde(skip)]
    pub(super) signed: Option<genai::chat::MessageContent>,
    /// Each call's `extra_content`, in which Gemini's compatible route puts its signatures.
    #[serde(skip)]
    pub(super) call_extras: Vec<Value>,
}

#[derive(Default)]
pub(in crate::assistant) struct Answer {
    pub calls: Vec<Call>,
    pub reasoning: Reasoning,
    pub ending: Ending,
    pub tokens_in: u64,
    pub tokens_out: u64,
}

#[derive(Clone, Copy, Default)]
pub(in crate::assistant) enum Ending {
    #[default]
    Whole,
    TooLong,
    Filtered,
}

impl Ending {
    /// From a `finish_reason` or a `done_reason`.
    pub(super) fn named(reason: &str) -> Self {
        match reason {
            "length" => Self::TooLong,
            "content_filter" => Self::Filtered,
            _ => Self::Whole,
        }
    }
}

impl Reasoning {
    pub(in crate::assistant) fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// A signature holds for one model, and only while the calls and messages that it covers stay as they were.
    pub(in crate::assistant) fn drop_signatures(&mut self) {
        self.signed = None;
        self.call_extras.clear();
    }

    /// For a reply whose calls had to be mended. The signatures beside them still hold.
    pub(in crate::assistant) fn drop_signed_calls(&mut self) {
        self.signed = None;
    }
}

impl Message {
    /// About how much of the context it takes, in characters.
    pub fn size(&self) -> usize {
        /// Providers count some 1,500 tokens for a picture of a window.
        const SCREENSHOT_CHARS: usize = 4500;
        match self {
            Self::User(text) | Self::Result { text, .. } => text.len(),
            Self::Screenshot { .. } => SCREENSHOT_CHARS,
            Self::Assistant { text, calls, reasoning } => {
                let calls: usize = calls.iter().map(|call| call.tool.len() + call.arguments.to_string().len()).sum();
                text.len() + calls + reasoning.text.len()
            }
        }
    }
}
