//! The model providers that the settings can name.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    #[default]
    Anthropic,
    OpenAi,
    Gemini,
    DeepSeek,
    Ollama,
    /// Any server that speaks OpenAI's chat completions.
    Compatible,
}

impl Provider {
    pub const ALL: [Self; 6] =
        [Self::Anthropic, Self::OpenAi, Self::Gemini, Self::DeepSeek, Self::Ollama, Self::Compatible];

    pub fn label(self) -> &'static str {
        ["Anthropic", "OpenAI", "Gemini", "DeepSeek", "Ollama", "OpenAI-compatible"][self as usize]
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn usual_url(self) -> Option<&'static str> {
        Some(match self {
            Self::Anthropic => "https://api.anthropic.com/v1/",
            Self::OpenAi => "https://api.openai.com/v1/",
            Self::Gemini => "https://generativelanguage.googleapis.com/v1beta/",
            Self::DeepSeek => "https://api.deepseek.com/v1/",
            Self::Ollama => "http://localhost:11434/",
            Self::Compatible => return None,
        })
    }

    pub fn needs_key(self) -> bool {
        !matches!(self, Self::Ollama | Self::Compatible)
    }

    pub(crate) fn of_model(name: &str) -> Option<Self> {
        let starts = [
            ("claude", Self::Anthropic),
            ("gpt-", Self::OpenAi),
            ("o1", Self::OpenAi),
            ("o3", Self::OpenAi),
            ("o4", Self::OpenAi),
            ("gemini", Self::Gemini),
            ("deepseek", Self::DeepSeek),
        ];
        // Ollama's names have a tag, as in "deepseek-r1:8b".
        starts
            .into_iter()
            .find(|(start, _)| name.starts_with(start) && !name.contains(':'))
            .map(|(_, provider)| provider)
    }
}
