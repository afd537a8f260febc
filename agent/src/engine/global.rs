//! What holds for a whole engine rather than for one tab: its network policy, its scripts, its cookies.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use url::Url;

use super::event::RequestId;
use super::inspection::{ContextCommand, ContextId};
use crate::base::cookie::Cookie;
use crate::base::local_storage::LocalStorage;
use crate::base::origin::Origin;
use crate::base::text::glob_matches;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum GlobalCommand {
    SetPolicy(Box<Policy>),
    /// What every new document runs after the page script, and before its own.
    SetScripts(Vec<String>),
    ClearCache,
    /// [`super::Reply::Cookies`].
    Cookies,
    /// One that has expired is removed. Answered like `Cookies`. No page loads before the first of these.
    SetCookies(Vec<Cookie>),
    /// [`super::Reply::LocalStorage`], for one host or for all.
    LocalStorage(Option<String>),
    /// Answered with [`super::Reply::LocalStorage`]: the origins that were stored whole.
    SetLocalStorage(LocalStorage),
    /// The tab's network log: [`super::Reply::NetworkLog`].
    NetworkLog(Bodies),
    CancelDownload(RequestId),
    /// Sends a request that is held, or fails it unsent.
    DecideRequest {
        id: RequestId,
        sends: bool,
    },
    /// Answered with [`super::Reply::Info`].
    Describe,
    Context(ContextId, ContextCommand),
}

/// What the running engine can do on this machine.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct EngineInfo {
    /// The name of the OpenGL renderer that draws pages.
    pub renderer: String,
    pub user_agent: String,
    pub is_multiprocess: bool,
    /// What confines content processes, or why nothing does.
    pub sandbox: Result<String, String>,
    pub has_service_workers: bool,
    pub has_webrtc: bool,
    pub plays_media: bool,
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
    /// Those whose bad certificates the user has accepted. No client can change it.
    pub accepted_by_user: BTreeSet<Origin>,
    /// In place of the profile's folder.
    pub downloads: Option<PathBuf>,
    pub user_agent: Option<String>,
    /// A page holds a login, which a mock could read and a redirect could carry off. They block instead.
    pub protects_login: bool,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Rule {
    /// A glob.
    pub url: String,
    #[serde(flatten)]
    pub action: RuleAction,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum RuleAction {
    Mock { status: u16, headers: Headers, body: String },
    Redirect { to: Url },
    Block,
    Header { headers: Headers },
}

impl Policy {
    pub fn checks_certificate_of(&self, url: &Url) -> bool {
        Origin::of(url)
            .is_none_or(|origin| !self.unverified.contains(&origin) && !self.accepted_by_user.contains(&origin))
    }

    /// The first rule that answers in the server's place.
    pub fn answer_for(&self, url: &Url) -> Option<&RuleAction> {
        self.actions_for(url).find(|action| match action {
            RuleAction::Redirect { to } => to != url,
            RuleAction::Header { .. } => false,
            RuleAction::Mock { .. } | RuleAction::Block => true,
        })
    }

    /// The headers to set on a request, later ones last.
    pub fn headers_for(&self, url: &Url) -> impl Iterator<Item = &(String, String)> {
        let ruled = self
            .actions_for(url)
            .filter_map(|action| if let RuleAction::Header { headers } = action { Some(headers) } else { None });
        self.headers.iter().chain(ruled.flatten())
    }

    /// Why `url` is not to be fetched, if it is not.
    pub fn blocks(&self, url: &Url) -> Option<&'static str> {
        match self.answer_for(url) {
            _ if self.blocked.iter().any(|glob| glob_matches(glob, url.as_str())) => {
                Some("it is on browser_policy's block list")
            }
            Some(RuleAction::Block) => Some("a rule of browser_policy blocks it"),
            Some(_) if self.protects_login => {
                Some("a mock or redirect rule matches it, and those block while a page holds a saved login")
            }
            _ => None,
        }
    }

    fn actions_for(&self, url: &Url) -> impl Iterator<Item = &RuleAction> {
        self.rules.iter().filter(|rule| glob_matches(&rule.url, url.as_str())).map(|rule| &rule.action)
    }
}
