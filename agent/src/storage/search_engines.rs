//! Search engines as data: where each takes a query, and how to read its answer.

use std::sync::LazyLock;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::Result;
use crate::base::error::fail;
use crate::base::text::{nearest, quote};

/// The page script's side of it is `assets/page/read/search-results.js`.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct SearchEngine {
    pub name: String,
    label: Option<String>,
    url: Template,
    page: Option<String>,
    title: Option<String>,
    snippet: Option<String>,
    address: Option<String>,
    ads: Option<String>,
    empty: Option<String>,
    challenge: Option<String>,
    challenge_text: Option<String>,
}

/// A URL with `{query}` after its host.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(try_from = "String")]
struct Template(String);

impl TryFrom<String> for Template {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let [one, other] = ["a", "b"].map(|query| {
            Url::parse(&text.replace("{query}", query)).ok().filter(|url| url.scheme().starts_with("http"))
        });
        match one.zip(other) {
            Some((one, other)) if one != other && one.origin() == other.origin() => Ok(Self(text)),
            _ => Err("an engine's url must be http or https, with {query} in its path or query"),
        }
    }
}

impl SearchEngine {
    pub fn label(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.name)
    }

    pub fn url_for(&self, query: &str) -> Url {
        let query = percent_encoding::utf8_percent_encode(query, percent_encoding::NON_ALPHANUMERIC).to_string();
        Url::parse(&self.url.0.replace("{query}", &query)).expect("the template was checked, and the query is escaped")
    }
}

/// The engines that are built in, and then the user's. One of theirs replaces any of the same name.
pub fn search_engines_with(added: &[SearchEngine]) -> Vec<SearchEngine> {
    #[derive(Deserialize)]
    struct File {
        engines: Vec<SearchEngine>,
    }
    static BUILT_IN: LazyLock<File> =
        LazyLock::new(|| toml::from_str(include_str!("../../../assets/search-engines.toml")).expect("a test reads it"));
    BUILT_IN
        .engines
        .iter()
        .filter(|engine| added.iter().all(|own| own.name != engine.name))
        .chain(added)
        .cloned()
        .collect()
}

pub(crate) fn search_engine_named<'e>(engines: &'e [SearchEngine], name: &str) -> Result<&'e SearchEngine> {
    let names = || engines.iter().map(|engine| engine.name.as_str());
    match engines.iter().find(|engine| engine.name.eq_ignore_ascii_case(name)) {
        Some(engine) => Ok(engine),
        None => fail!(
            InvalidArgs,
            "\"engine\" cannot be {}. Did you mean \"{}\"? It is one of: {}.",
            quote(name),
            nearest(name, names()).unwrap_or_default(),
            names().collect::<Vec<_>>().join(", ")
        ),
    }
}

/// Where a result's link leads, past the engine's click counter. `None` for an ad, or what is no page.
pub(crate) fn unwrap_result_link(link: &str) -> Option<Url> {
    let url = Url::parse(link).ok().filter(|url| url.scheme().starts_with("http"))?;
    let parameter = |names: &[&str]| {
        url.query_pairs().find(|(name, _)| names.contains(&name.as_ref())).map(|(_, value)| value.into_owned())
    };
    let host = url.host_str().unwrap_or_default();
    if ["/y.js", "/aclk", "/aclick", "/pagead/aclk", "/baidu.php"].contains(&url.path())
        || ["adcr.naver.com", "ader.naver.com"].contains(&host)
    {
        return None;
    }
    let inner = match url.path().trim_end_matches('/') {
        "/ck/a" => parameter(&["u"]).and_then(|coded| {
            String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(coded.strip_prefix("a1")?.trim_end_matches('=')).ok()?).ok()
        }),
        "/l" | "/url" | "/link" | "/redirect" | "/out" | "/rd" | "/p/crd/rd" => {
            parameter(&["uddg", "q", "url", "u", "to", "target"]).filter(|inner| inner.starts_with("http"))
        }
        _ => None,
    };
    match inner.and_then(|inner| url.join(&inner).ok()).filter(|inner| inner.as_str().len() < link.len()) {
        Some(inner) => unwrap_result_link(inner.as_str()),
        None => Some(url),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_stays_a_query() {
        let all = search_engines_with(&[]);
        assert_eq!(search_engine_named(&all, "Bing").unwrap().url_for("a&b #c").query(), Some("q=a%26b%20%23c"));
        assert!(search_engine_named(&all, "goggle").unwrap_err().message.contains("\"google\""));
        for template in ["https://a.test/", "https://{query}.test/", "javascript:{query}"] {
            assert!(Template::try_from(template.to_owned()).is_err(), "{template}");
        }
    }

    #[test]
    fn links_are_unwrapped_and_ads_dropped() {
        for link in [
            "https://duckduckgo.com/l/?uddg=https%3A%2F%2Fa.test%2Fx&rut=1",
            "https://www.google.com/url?sa=t&q=https://a.test/x",
            "https://www.bing.com/ck/a?p=1&u=a1aHR0cHM6Ly9hLnRlc3QveA",
            "https://a.test/x",
        ] {
            assert_eq!(unwrap_result_link(link).unwrap().as_str(), "https://a.test/x");
        }
        for link in [
            "https://duckduckgo.com/l/?uddg=https%3A%2F%2Fduckduckgo.com%2Fy.js%3Fad%3D1",
            "https://www.bing.com/aclick?u=1",
            "javascript:0",
        ] {
            assert_eq!(unwrap_result_link(link), None);
        }
    }
}
