//! Which model is meant, where it is, and which key goes there.

use std::collections::BTreeMap;

use genai::adapter::AdapterKind;
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget};
use url::Url;

use crate::base::address;
use crate::base::secret::Secret;
use crate::storage::{Provider, Settings};

const DEFAULT_MAX_STEPS: usize = 100;
const DEFAULT_CONTEXT_TOKENS: usize = 64_000;

/// A model as the user names it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelChoice {
    pub provider: Provider,
    pub name: String,
    /// Empty for the provider's own.
    pub base_url: String,
}

impl ModelChoice {
    /// From the variables, and else the settings. `None` if neither names a model.
    pub fn of(settings: &Settings, variable: &dyn Fn(&str) -> Option<String>) -> Option<Self> {
        let given = |name| variable(name).filter(|value| !value.trim().is_empty());
        let name = given("HERMES_MODEL").or(settings.model.clone()).filter(|name| !name.is_empty())?;
        if let Some(base_url) = given("HERMES_BASE_URL") {
            return Some(Self { provider: Provider::Compatible, name, base_url });
        }
        let (guessed, base_url) = (Provider::of_model(&name), settings.model_base_url.clone().unwrap_or_default());
        let provider = match settings.model_provider {
            _ if !base_url.is_empty() => settings.model_provider.unwrap_or(Provider::Compatible),
            Some(set) if given("HERMES_MODEL").is_none() => set,
            set => guessed.or(set).unwrap_or(Provider::Ollama),
        };
        Some(Self { provider, name, base_url })
    }

    fn url(&self) -> Result<Url, String> {
        let text = Some(self.base_url.trim()).filter(|url| !url.is_empty()).or(self.provider.usual_url());
        let text = text.ok_or("An OpenAI-compatible server needs its address, such as http://localhost:8080/v1.")?;
        let url = Url::parse(&format!("{}/", text.trim_end_matches('/').trim_end_matches("/chat/completions"))).ok();
        url.filter(|url| url.scheme().starts_with("http"))
            .ok_or_else(|| "The model's address is not a URL. Write one such as http://localhost:8080/v1.".to_owned())
    }

    /// What its key is kept under: the provider, or another server's origin. So no key goes where it was not meant to.
    pub fn key_name(&self) -> Result<String, String> {
        let url = self.url()?;
        Ok(if Some(url.as_str()) == self.provider.usual_url() {
            self.provider.name()
        } else {
            url.origin().ascii_serialization()
        })
    }

    pub fn key_in_variables(&self, variable: &dyn Fn(&str) -> Option<String>) -> Option<Secret> {
        let usual = self
            .key_name()
            .ok()
            .filter(|name| *name == self.provider.name())
            .map(|name| format!("{}_API_KEY", name.to_uppercase()));
        ["HERMES_API_KEY".to_owned()]
            .into_iter()
            .chain(usual)
            .find_map(|name| variable(&name).filter(|key| !key.trim().is_empty()))
            .map(|key| key.trim().into())
    }

    pub fn key_in(&self, keys: &BTreeMap<String, Secret>) -> Option<Secret> {
        keys.get(&self.key_name().ok()?).cloned()
    }
}

/// A model that can be called.
#[derive(Clone)]
pub struct Model {
    pub(super) client: genai::Client,
    pub(super) target: ServiceTarget,
    pub(super) url: Url,
    pub(super) key: Option<Secret>,
    pub(super) sees: bool,
    pub(super) context_tokens: usize,
    pub(super) max_steps: usize,
}

impl Model {
    pub fn new(choice: &ModelChoice, key: Option<Secret>, settings: &Settings) -> Result<Self, String> {
        let (url, provider) = (choice.url()?, choice.provider);
        if choice.name.trim().is_empty() {
            return Err("The model has no name. Give the one that its provider lists.".to_owned());
        }
        if key.is_none() && provider.needs_key() {
            return Err(format!(
                "There is no API key for {}. Enter it in the sidebar's set-up, run `hermes-browser vault key {}`, or \
                 set HERMES_API_KEY.",
                provider.label(),
                choice.key_name()?
            ));
        }
        let adapter = match provider {
            Provider::Anthropic => AdapterKind::Anthropic,
            Provider::OpenAi | Provider::Compatible => AdapterKind::OpenAI,
            Provider::Gemini => AdapterKind::Gemini,
            Provider::DeepSeek => AdapterKind::DeepSeek,
            Provider::Ollama => AdapterKind::Ollama,
        };
        // A redirect would take the key along, in a header that nothing knows to strip.
        let mut http = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(super::turn::CONNECT_TIMEOUT)
            .read_timeout(super::turn::READ_TIMEOUT);
        if address::is_loopback(&url) {
            http = http.no_proxy();
        }
        let client = http
            .build()
            .map_err(|error| error.to_string())
            .and_then(|http| genai::Client::builder().with_reqwest(http).build().map_err(|error| error.to_string()));
        let auth = AuthData::from_single(key.as_ref().map_or("none", Secret::expose));
        Ok(Self {
            client: client.map_err(|cause| format!("No connection to a model can be made: {cause}."))?,
            target: ServiceTarget {
                endpoint: Endpoint::from_owned(url.as_str()),
                auth,
                model: ModelIden::new(adapter, choice.name.trim().to_owned()),
            },
            url,
            key,
            sees: settings
                .model_sees
                .unwrap_or(matches!(provider, Provider::Anthropic | Provider::OpenAi | Provider::Gemini)),
            context_tokens: settings.model_context_tokens.unwrap_or(DEFAULT_CONTEXT_TOKENS),
            max_steps: settings.max_steps.unwrap_or(DEFAULT_MAX_STEPS),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(variables: &[(&str, &str)]) -> (Provider, Option<Secret>) {
        let variable =
            |name: &str| variables.iter().find(|(given, _)| *given == name).map(|(_, value)| (*value).to_owned());
        let choice = ModelChoice::of(&Settings::default(), &variable).unwrap();
        (choice.provider, choice.key_in_variables(&variable))
    }

    #[test]
    fn a_providers_key_goes_to_that_provider_alone() {
        let key = ("OPENAI_API_KEY", "mine");
        assert_eq!(chosen(&[("HERMES_MODEL", "gpt-x"), key]), (Provider::OpenAi, Some("mine".into())));
        assert_eq!(
            chosen(&[("HERMES_MODEL", "gpt-x"), ("HERMES_BASE_URL", "https://other.test/v1"), key]),
            (Provider::Compatible, None)
        );
        assert_eq!(chosen(&[("HERMES_MODEL", "deepseek-r1:8b"), key]), (Provider::Ollama, None));
        assert_eq!(ModelChoice::of(&Settings::default(), &|_| None), None);
    }
}
