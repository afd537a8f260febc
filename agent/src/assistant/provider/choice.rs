//! Which model is meant, where it is, and which key goes there.

use std::collections::BTreeMap;

use url::Url;

use crate::base::address;
use crate::base::secret::Secret;
use crate::storage::{Provider, Settings};

/// What users paste at the end of a server's address.
const ENDPOINTS: [&str; 4] = ["/chat/completions", "/responses", "/messages", "/api/chat"];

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

    /// The folder that the provider's paths are under, with the query that each request carries.
    pub(super) fn url(&self) -> Result<Url, String> {
        let text = Some(self.base_url.trim()).filter(|url| !url.is_empty()).or(self.provider.usual_url());
        let text = text.ok_or("An OpenAI-compatible server needs its address, such as http://localhost:8080/v1.")?;
        let url = if text.contains("://") { Url::parse(text).ok() } else { with_likely_scheme(text) };
        let mut url = url
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or("The model's address is not a URL. Write one such as http://localhost:8080/v1.")?;
        let path = url.path().trim_end_matches('/');
        let folder = ENDPOINTS.iter().find_map(|endpoint| path.strip_suffix(endpoint)).unwrap_or(path);
        // Ollama's own API is at the root, and its OpenAI-compatible one under /v1.
        let folder = if self.provider == Provider::Ollama { folder.trim_end_matches("/v1") } else { folder };
        url.set_path(&format!("{folder}/"));
        Ok(url)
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

    /// Whether it is worth unlocking the vault for. A server on this machine seldom wants a key.
    pub fn may_have_key(&self) -> bool {
        self.provider.needs_key()
            || (self.provider == Provider::Compatible && self.url().is_ok_and(|url| !address::is_loopback(&url)))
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

/// Servers on this machine or on the local network seldom have a certificate.
fn with_likely_scheme(address: &str) -> Option<Url> {
    let plain = Url::parse(&format!("http://{address}")).ok()?;
    let is_local = match plain.host()? {
        url::Host::Ipv4(ip) => ip.is_private(),
        url::Host::Ipv6(ip) => ip.is_unique_local(),
        url::Host::Domain(name) => !name.contains('.') || name.ends_with(".local"),
    };
    if is_local || address::is_loopback(&plain) { Some(plain) } else { Url::parse(&format!("https://{address}")).ok() }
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
    fn an_address_is_taken_as_people_paste_it() {
        for (provider, typed, meant) in [
            (Provider::Compatible, "localhost:8080/v1", "http://localhost:8080/v1/"),
            (Provider::Compatible, "192.168.1.5:1234/v1/chat/completions", "http://192.168.1.5:1234/v1/"),
            (Provider::Compatible, " api.groq.test/openai/v1/ ", "https://api.groq.test/openai/v1/"),
            (
                Provider::Compatible,
                "https://a.test/d/chat/completions?api-version=1",
                "https://a.test/d/?api-version=1",
            ),
            (Provider::Ollama, "gpu:11434/v1", "http://gpu:11434/"),
        ] {
            let choice = ModelChoice { provider, name: String::new(), base_url: typed.to_owned() };
            assert_eq!(choice.url().unwrap().as_str(), meant);
        }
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
