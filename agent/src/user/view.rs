//! All that the window draws, as it stands at one moment.

use std::sync::Arc;

use url::Url;

use super::controller::UserController;
use super::logins::VaultView;
use crate::base::ids::{TabId, WindowId};
use crate::base::text::shorten;
use crate::engine::{Bitmap, Download, Failure, Prompt, PromptId, Viewport};
use crate::policy::Mode;
use crate::tabs::{OpenQuestion, Surface, Tab, TabSet};

pub struct WindowView {
    pub id: WindowId,
    pub tabs: Vec<TabView>,
    pub active: Option<TabId>,
    pub can_reopen: bool,
    /// The size that a tool has given pages in place of the window's.
    pub emulated: Option<Viewport>,
    /// What clients have made unusual about every page, in a few words each.
    pub overrides: Vec<&'static str>,
    /// The instances that are to be seen, each with its front tab.
    pub instances: Vec<(String, Option<TabView>)>,
    /// Newest last.
    pub downloads: Vec<Download>,
    pub notices: Vec<String>,
    pub mode: Mode,
    pub agents_stopped: bool,
    /// Oldest first.
    pub questions: Vec<OpenQuestion>,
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
    /// The destination, if the user or a client asked for it. A page could name any, and never go there.
    pub requested: Option<Url>,
    pub is_pinned: bool,
    pub is_pdf: bool,
    /// The status of an error response that has no content.
    pub empty_error: Option<u16>,
    pub favicon: Option<Arc<Bitmap>>,
    pub loading: bool,
    pub can_go_back: bool,
    pub can_go_forward: bool,
    pub zoom: f32,
    pub failure: Option<Failure>,
    pub crashed: Option<String>,
    /// The user or a client has had the browser accept any certificate for this site.
    pub is_unverified: bool,
    pub prompt: Option<(PromptId, Prompt)>,
    /// The client whose tab this is, or that acts in it.
    pub owner_name: Option<String>,
    /// What the tab's owner asks the user to do here.
    pub handover: Option<String>,
    pub surface: Surface,
}

impl WindowView {
    pub(super) fn of(user: &UserController, id: WindowId) -> Self {
        let instances = user.gate.services.instances.each(|instance| {
            let tabs = instance.browser.tabs.lock();
            let front = || tabs.active().and_then(|id| tabs.get(id).ok()).map(|tab| TabView::of(tab, &tabs));
            tabs.is_previewed().then(|| (instance.id.clone(), front()))
        });
        let vault = user.vault.lock().clone();
        let (tabs, supervision) = (user.browser.tabs.lock(), user.browser.supervision.lock());
        Self {
            id,
            tabs: tabs.tabs_in(id).map(|tab| TabView::of(tab, &tabs)).collect(),
            active: tabs.front_of(id),
            can_reopen: tabs.can_reopen(),
            emulated: tabs.emulated(),
            overrides: tabs.overrides().summary(),
            instances,
            downloads: tabs.downloads().cloned().collect(),
            notices: supervision.notices().to_vec(),
            mode: supervision.mode(),
            agents_stopped: supervision.agents_stopped(),
            questions: supervision.questions().cloned().collect(),
            vault,
            collection_changes: supervision.collection_changes(),
        }
    }

    pub fn active_tab(&self) -> Option<&TabView> {
        self.tabs.iter().find(|tab| Some(tab.id) == self.active)
    }
}

impl TabView {
    fn of(tab: &Tab, tabs: &TabSet) -> Self {
        let navigation = &tab.navigation;
        let failure = navigation.failure();
        // A popup's blank page is its opener's to draw in. Any other is a new tab.
        let shown = navigation.url().filter(|url| url.scheme() != "about" || tab.opener().is_some());
        let (title, url, favicon) = match failure {
            Some(failure) => ("", Some(&failure.url), None),
            None => (navigation.title(), shown, tab.presentation.favicon()),
        };
        Self {
            id: tab.id(),
            title: title.to_owned(),
            url: url.cloned(),
            destination: navigation.destination().cloned(),
            requested: navigation.requested().cloned(),
            is_pinned: tab.is_pinned,
            is_pdf: navigation.shows_pdf(),
            empty_error: navigation.empty_error(),
            favicon: favicon.cloned(),
            loading: navigation.is_loading(),
            can_go_back: navigation.current() > 0 || failure.is_some(),
            can_go_forward: navigation.current() + 1 < navigation.history().len(),
            zoom: tab.presentation.zoom(),
            failure: failure.cloned(),
            crashed: navigation.crash().map(str::to_owned),
            is_unverified: navigation.url().is_some_and(|url| !tabs.overrides().policy.checks_certificate_of(url)),
            prompt: tab.prompts.open().cloned(),
            owner_name: tab.ownership.client_name().map(str::to_owned),
            handover: tab.ownership.handover().map(str::to_owned),
            surface: tab.presentation.surface().clone(),
        }
    }

    /// What its tab says.
    pub fn label(&self) -> String {
        match (self.title.trim(), self.url.as_ref().or(self.destination.as_ref())) {
            ("", None) => "New tab".to_owned(),
            ("", Some(url)) => url.host_str().map_or_else(|| shorten(url.as_str(), 100), str::to_owned),
            (title, _) => title.to_owned(),
        }
    }
}
