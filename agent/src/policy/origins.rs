//! `--allow-origin`: the only sites that the browser may contact.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::base::origin::Origin;

/// An empty set puts no limit.
#[derive(Clone, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
pub struct AllowedOrigins(BTreeSet<Origin>);

impl AllowedOrigins {
    /// URLs that contact nobody, such as `data:` and `blob:`, are always allowed.
    pub fn allows(&self, url: &Url) -> bool {
        self.0.is_empty() || Origin::of(url).is_none_or(|origin| self.0.contains(&origin))
    }

    pub fn is_unlimited(&self) -> bool {
        self.0.is_empty()
    }

    /// Why `url` is refused, for an error message.
    pub fn refusal(&self, url: &Url) -> String {
        format!("{} is not among the origins given with --allow-origin ({self})", url.origin().ascii_serialization())
    }
}

impl FromIterator<Origin> for AllowedOrigins {
    fn from_iter<T: IntoIterator<Item = Origin>>(origins: T) -> Self {
        Self(origins.into_iter().collect())
    }
}

impl std::fmt::Display for AllowedOrigins {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.0.iter().map(Origin::as_str).collect::<Vec<_>>().as_slice() {
            [] => formatter.write_str("any origin"),
            origins => formatter.write_str(&origins.join(", ")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(origin: &str, url: &str) -> bool {
        AllowedOrigins::from_iter([origin.parse().unwrap()]).allows(&url.parse().unwrap())
    }

    #[test]
    fn spellings_of_one_origin_agree() {
        assert!(allows("Example.com", "https://EXAMPLE.com:443/a?b"));
        assert!(allows("https://example.com/", "wss://example.com/socket"));
        assert!(allows("localhost:3000", "http://localhost:3000/"));
    }

    #[test]
    fn lookalikes_are_other_origins() {
        for url in [
            "http://example.com",
            "https://example.com:8443",
            "https://example.com.evil.test",
            "https://example.com@evil.test",
            "https://www.example.com",
        ] {
            assert!(!allows("https://example.com", url), "{url}");
        }
    }

    #[test]
    fn what_would_not_be_enforced_is_refused() {
        for text in ["https://example.com/app", "*.example.com", "file:///tmp", ""] {
            assert!(text.parse::<Origin>().is_err(), "{text}");
        }
    }
}
