//! A site, as the scheme, host and port that a URL contacts.

use serde::{Deserialize, Serialize};
use url::Url;

use super::address;

/// A scheme, host and port, written in the one way that makes equal origins equal text.
#[derive(Clone, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(try_from = "String")]
pub struct Origin(String);

impl Origin {
    /// The origin that `url` contacts. A WebSocket counts as the HTTP origin that it starts from.
    pub fn of(url: &Url) -> Option<Self> {
        let scheme = match url.scheme() {
            "http" | "ws" => "http",
            "https" | "wss" => "https",
            _ => return None,
        };
        let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
        Some(Self(format!("{scheme}://{}{port}", url.host_str()?)))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl std::str::FromStr for Origin {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        address::parse(text)
            .filter(|url| !text.contains('*') && url.path() == "/" && url.query().is_none())
            .and_then(|url| Self::of(&url))
            .ok_or_else(|| {
                format!("{text:?} is not an origin. Write one such as https://example.com, with no path or wildcard")
            })
    }
}

impl TryFrom<String> for Origin {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl std::fmt::Display for Origin {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}
