//! The names of targets and browser contexts, and how a client chooses among targets.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::Code;
use crate::base::ids::TabId;
use crate::engine::ContextId;
use crate::tabs::TabFacts;

pub(super) const DEFAULT_CONTEXT: &str = "default";
const BROWSER_TARGET: &str = "browser";
/// Before a tab's id, it names the target of type `tab` that holds the page.
const TAB_PREFIX: &str = "tab-";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TargetName {
    Browser,
    Tab(TabId),
    Page(TabId),
}

/// The first entry that fits a type of target says whether it is wanted.
#[derive(Clone, Deserialize)]
pub(super) struct Filter(Vec<FilterEntry>);

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct FilterEntry {
    r#type: Option<String>,
    exclude: bool,
}

impl Default for Filter {
    fn default() -> Self {
        Self(vec![FilterEntry { r#type: Some("page".to_owned()), exclude: false }])
    }
}

impl Filter {
    pub fn allows(&self, target: TargetName) -> bool {
        let fits = |entry: &&FilterEntry| entry.r#type.as_deref().is_none_or(|kind| kind == target.kind());
        self.0.iter().find(fits).is_some_and(|entry| !entry.exclude)
    }
}

impl TargetName {
    pub fn parse(id: &str) -> Option<Self> {
        match id.strip_prefix(TAB_PREFIX) {
            _ if id == BROWSER_TARGET => Some(Self::Browser),
            Some(tab) => tab.parse().ok().map(TabId).map(Self::Tab),
            None => id.parse().ok().map(TabId).map(Self::Page),
        }
    }

    pub fn tab(self) -> Option<TabId> {
        match self {
            Self::Browser => None,
            Self::Tab(tab) | Self::Page(tab) => Some(tab),
        }
    }

    fn kind(self) -> &'static str {
        match self {
            Self::Browser => "browser",
            Self::Tab(_) => "tab",
            Self::Page(_) => "page",
        }
    }

    pub fn id(self) -> String {
        match self {
            Self::Browser => BROWSER_TARGET.to_owned(),
            Self::Tab(tab) => format!("{TAB_PREFIX}{tab}"),
            Self::Page(tab) => tab.to_string(),
        }
    }

    pub fn describe(self, facts: Option<&TabFacts>, is_attached: bool) -> Value {
        let url = facts.map(|facts| facts.frames.top().map_or(facts.address.as_str(), |top| top.url().as_str()));
        let mut info = json!({
            "targetId": self.id(),
            "type": self.kind(),
            "title": facts.map_or("", |facts| &facts.title),
            "url": url.unwrap_or_default(),
            "attached": is_attached,
            "canAccessOpener": false,
        });
        if let Some(facts) = facts {
            info["browserContextId"] = context_name(facts.context).into();
        }
        if let Some(opener) = facts.and_then(|facts| facts.opener) {
            info["openerId"] = opener.to_string().into();
        }
        info
    }
}

pub(super) fn context_name(context: Option<ContextId>) -> String {
    context.map_or(DEFAULT_CONTEXT.to_owned(), |context| format!("context-{}", context.0))
}

pub(super) fn no_such_session() -> crate::Error {
    Code::NotFound.because("Session with given id not found.")
}

pub(super) fn no_such_target() -> crate::Error {
    Code::NotFound.because("No target with given id found. Target.getTargets lists them.")
}
