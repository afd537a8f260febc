//! All that the window draws, as it stands at one moment.

use std::sync::Arc;
use std::time::Instant;

use serde::Deserialize;
use url::Url;

use super::VaultView;
use crate::browser::{State, Tab};
use crate::engine::{Anchor, Bitmap, Download, Failure, Point, Prompt, PromptId, TabId, TreeNode, Viewport};
use crate::gate::{ClientId, Question};
use crate::limits::Mode;

pub struct WindowView {
    pub tabs: Vec<TabView>,
    pub active: Option<TabId>,
    pub can_reopen: bool,
    /// The size that a tool has given pages in place of the window's.
    pub emulated: Option<Viewport>,
    /// What clients have made unusual about every page, in a few words each.
    pub conditions: Vec<&'static str>,
    /// The instances that are to be seen, each with its front tab.
    pub instances: Vec<(String, Option<TabView>)>,
    /// Newest last.
    pub downloads: Vec<Download>,
    pub notices: Vec<String>,
    pub mode: Mode,
    pub agents_stopped: bool,
    /// Oldest first, each with its number and its client.
    pub questions: Vec<(u64, ClientId, Question)>,
    pub vault: VaultView,
    pub collection_changes: u64,
}

pub struct TabView {
    pub id: TabId,
    pub title: String,
    /// The page shown, or the one that failed. `None` in a new tab.
    pub url: Option<Url>,
    /// Where the tab is going, while nothing has come from there yet.
    pub destination: Option<Url>,
    pub favicon: Option<Arc<Bitmap>>,
    pub loading: bool,
    pub can_go_back: bool,
    pub can_go_forward: bool,
    pub zoom: f32,
    pub failure: Option<Failure>,
    pub crashed: Option<String>,
    pub prompt: Option<(PromptId, Prompt)>,
    /// The client whose tab this is, or that acts in it.
    pub driver: Option<String>,
    /// What the driver asks the person to do here.
    pub handover: Option<String>,
    pub surface: Surface,
}

/// What matters about a tab only while somebody looks at it.
#[derive(Clone, Default)]
pub struct Surface {
    pub frame: Option<Arc<Bitmap>>,
    /// A CSS cursor's name, without its hyphens.
    pub cursor: String,
    pub hovered_link: Option<String>,
    /// The focused text field, where an input method shows its candidates.
    pub text_field: Option<Anchor>,
    pub is_fullscreen: bool,
    pub(crate) was_typed_in: bool,
    pub found: Option<Found>,
    pub pointer: Option<Pointer>,
    pub tree: Arc<[TreeNode]>,
}

/// How a search in the page stands. `current` counts from 1.
#[derive(Clone, Copy, Deserialize)]
pub struct Found {
    pub current: usize,
    pub total: usize,
}

/// Where a client last acted.
#[derive(Clone, Copy)]
pub struct Pointer {
    pub at: Point,
    pub when: Instant,
}

impl WindowView {
    pub(super) fn of(state: &State) -> Self {
        Self {
            tabs: state.tabs.iter().map(TabView::of).collect(),
            active: state.active,
            can_reopen: !state.closed.is_empty(),
            emulated: state.emulated,
            conditions: state.conditions.summary(),
            instances: Vec::new(),
            downloads: state.downloads.iter().cloned().collect(),
            notices: state.notices.clone(),
            mode: state.mode,
            agents_stopped: state.agents_stopped,
            questions: state.questions.iter().map(|open| (open.number, open.client, open.question.clone())).collect(),
            vault: state.vault.clone(),
            collection_changes: state.collection_changes,
        }
    }

    pub fn active_tab(&self) -> Option<&TabView> {
        self.tabs.iter().find(|tab| Some(tab.id) == self.active)
    }
}

impl TabView {
    pub(super) fn of(tab: &Tab) -> Self {
        // A popup's blank page is its opener's to draw in; any other is a new tab.
        let shown = tab.url().filter(|url| url.scheme() != "about" || tab.opener.is_some());
        Self {
            id: tab.id,
            title: if tab.failure.is_some() { String::new() } else { tab.title.clone() },
            url: tab.failure.as_ref().map(|failure| &failure.url).or(shown).cloned(),
            destination: tab
                .navigation
                .as_ref()
                .filter(|_| tab.is_navigating())
                .map(|navigation| navigation.url.clone()),
            favicon: tab.favicon.clone().filter(|_| tab.failure.is_none()),
            loading: tab.loading,
            can_go_back: tab.crashed.is_none() && (tab.current > 0 || tab.failure.is_some()),
            can_go_forward: tab.crashed.is_none() && tab.current + 1 < tab.history.len(),
            zoom: tab.zoom,
            failure: tab.failure.clone(),
            crashed: tab.crashed.clone(),
            prompt: tab.prompt.clone(),
            driver: Some(tab.driver.clone())
                .filter(|_| tab.holder.is_some() || tab.acting > 0 || tab.handover.is_some()),
            handover: tab.handover.clone(),
            surface: tab.surface.clone(),
        }
    }

    /// What its tab says.
    pub fn label(&self) -> String {
        match (self.title.trim(), self.url.as_ref().or(self.destination.as_ref())) {
            ("", None) => "New tab".to_owned(),
            ("", Some(url)) => url.host_str().map_or_else(|| crate::text::shorten(url.as_str(), 100), str::to_owned),
            (title, _) => title.to_owned(),
        }
    }
}
