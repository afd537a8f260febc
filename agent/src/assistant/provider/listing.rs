//! The models that a server offers.

use reqwest::Method;
use serde_json::Value;

use super::server::Server;
use crate::storage::Provider;

/// OpenAI lists these beside its chat models, and has no field that tells them apart.
const NOT_FOR_CHAT: [&str; 9] =
    ["embed", "whisper", "tts", "dall-e", "moderation", "transcribe", "realtime", "gpt-image", "sora"];

impl Server {
    /// In alphabetical order.
    pub async fn model_names(&self) -> Result<Vec<String>, String> {
        let (path, page_size, list, field) = match self.provider {
            Provider::Ollama => ("api/tags", None, "models", "name"),
            Provider::Gemini => ("models", Some("pageSize"), "models", "name"),
            Provider::Anthropic => ("models", Some("limit"), "data", "id"),
            Provider::OpenAi | Provider::DeepSeek | Provider::Compatible => ("models", None, "data", "id"),
        };
        let mut server = self.clone();
        if let Some(name) = page_size {
            server.url.query_pairs_mut().append_pair(name, "1000");
        }
        let response = server.send(server.request(Method::GET, path)).await;
        let answer: Value =
            response.map_err(|error| self.without_key(&error.message))?.json().await.unwrap_or_default();
        let models = answer[list].as_array().ok_or(format!("{} lists no models. Type the name.", self.origin()))?;
        let mut names: Vec<_> = models
            .iter()
            .filter(|model| can_generate(model))
            .filter_map(|model| Some(model[field].as_str()?.trim_start_matches("models/").to_owned()))
            .filter(|name| !NOT_FOR_CHAT.iter().any(|word| name.contains(word)))
            .collect();
        names.sort();
        Ok(names)
    }
}

/// Only Gemini says.
fn can_generate(model: &Value) -> bool {
    model["supportedGenerationMethods"].as_array().is_none_or(|methods| methods.contains(&"generateContent".into()))
}
