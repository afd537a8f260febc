//! What holds for a whole engine rather than for one tab: its network policy, its scripts, its cookies.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use url::Url;

use super::RequestId;
use crate::cookies::Cookie;
use crate::limits::Origin;
use crate::text::glob_matches;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Order {
    SetPolicy(Box<Policy>),
    /// What every new document runs after the page script, and before its own.
    SetScripts(Vec<String>),
    ClearCache,
    /// [`super::Reply::Cookies`].
    Cookies,
    /// One that has expired is removed. Answered like `Cookies`. No page loads before the first of these.
    SetCookies(Vec<Cookie>),
    /// The tab's network log: [`super::Reply::Transfers`].
    Transfers(Bodies),
    CancelDownload(RequestId),
}

/// Which requests are to come with their bodies.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub enum Bodies {
    None,
    Of(RequestId),
    All,
}

pub type Headers = Vec<(String, String)>;

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Policy {
    pub rules: Vec<Rule>,
    pub offline: bool,
    /// Globs.
    pub blocked: Vec<String>,
    pub headers: Headers,
    /// Those whose certificates are not checked.
    pub unverified: BTreeSet<Origin>,
    /// In place of the profile's folder.
    pub downloads: Option<PathBuf>,
    pub user_agent: Option<String>,
    /// A page holds a login, which a mock could read and a redirect could carry off. They block instead.
    pub guards_login: bool,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Rule {
    /// A glob.
    pub url: String,
    #[serde(flatten)]
    pub treatment: Treatment,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Treatment {
    Mock { status: u16, headers: Headers, body: String },
    Redirect { to: Url },
    Block,
    Header { headers: Headers },
}

impl Policy {
    /// The first rule that answers in the server's place.
    pub fn answer_for(&self, url: &Url) -> Option<&Treatment> {
        self.treatments(url).find(|treatment| match treatment {
            Treatment::Redirect { to } => to != url,
            Treatment::Header { .. } => false,
            Treatment::Mock { .. } | Treatment::Block => true,
        })
    }

    /// The headers to set on a request, later ones last.
    pub fn headers_for(&self, url: &Url) -> impl Iterator<Item = &(String, String)> {
        let ruled = self
            .treatments(url)
            .filter_map(|treatment| if let Treatment::Header { headers } = treatment { Some(headers) } else { None });
        self.headers.iter().chain(ruled.flatten())
    }

    /// Why `url` is not to be fetched, if it is not.
    pub fn blocks(&self, url: &Url) -> Option<&'static str> {
        match self.answer_for(url) {
            _ if self.blocked.iter().any(|glob| glob_matches(glob, url.as_str())) => {
                Some("it is on browser_policy's block list")
            }
            Some(Treatment::Block) => Some("a rule of browser_policy blocks it"),
            Some(_) if self.guards_login => {
                Some("a mock or redirect rule matches it, and those block while a page holds a saved login")
            }
            _ => None,
        }
    }

    fn treatments(&self, url: &Url) -> impl Iterator<Item = &Treatment> {
        self.rules.iter().filter(|rule| glob_matches(&rule.url, url.as_str())).map(|rule| &rule.treatment)
    }
}
