//! A cookie, and the rules for which requests it goes with.

use serde::{Deserialize, Serialize};
use url::Url;

use super::secret::Secret;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Cookie {
    pub name: String,
    pub value: Secret,
    /// With no leading dot.
    pub domain: String,
    /// It is not sent to the domain's subdomains.
    pub host_only: bool,
    pub path: String,
    pub secure: bool,
    pub http_only: bool,
    pub same_site: Option<SameSite>,
    /// Unix time. `None` for a session cookie.
    pub expires: Option<i64>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub enum SameSite {
    Strict,
    Lax,
    None,
}

impl Cookie {
    /// What a later cookie must have in common with this one to replace it.
    pub fn key(&self) -> (String, String, String) {
        (self.domain.clone(), self.path.clone(), self.name.clone())
    }

    pub fn has_expired(&self) -> bool {
        self.expires.is_some_and(|time| time <= chrono::Utc::now().timestamp())
    }

    /// The address from which it can be set and read.
    pub fn url(&self) -> Option<Url> {
        let mut url = Url::parse(&format!("https://{}", self.domain)).ok()?;
        url.set_path(&self.path);
        Some(url)
    }

    /// With a leading dot if subdomains get it too.
    pub(crate) fn written_domain(&self) -> String {
        format!("{}{}", if self.host_only { "" } else { "." }, self.domain)
    }

    pub(crate) fn is_for_host(&self, host: &str) -> bool {
        host.strip_suffix(&self.domain).is_some_and(|rest| rest.is_empty() || (!self.host_only && rest.ends_with('.')))
    }

    pub fn is_sent_to(&self, url: &Url) -> bool {
        let is_under_path = url
            .path()
            .strip_prefix(&self.path)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/') || self.path.ends_with('/'));
        self.is_for_host(url.host_str().unwrap_or_default())
            && is_under_path
            && (!self.secure || url.scheme() == "https")
    }
}
