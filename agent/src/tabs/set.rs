//! One instance's tabs, and the changes to them that its engine must be told of.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use url::Url;

use super::browser::Config;
use super::debugging::{Debuggers, TabNotice};
use super::isolation::UpstreamProxy;
use super::navigation::Navigation;
use super::overrides::Overrides;
use super::tab::Tab;
use super::windows::Window;
use crate::base::cookie::Cookie;
use crate::base::ids::{ClientId, TabId, TabIds, WindowId};
use crate::engine::{
    Answer, Command, ContextId, Download, DownloadState, Engine, EngineError, PageScript, Reply, View, Viewport,
    Visibility,
};
use crate::policy::FileScope;
use crate::storage::{SavedTab, SavedTabs, SiteChoices};
use crate::{Code, Error, Result};

const MAX_CLOSED: usize = 25;
const MAX_DOWNLOADS: usize = 200;

pub(crate) struct TabSet {
    pub(super) tabs: Vec<Tab>,
    /// Never empty. The one that has the focus is first.
    pub(super) windows: Vec<Window>,
    /// The tabs closed most recently, each with the place it had.
    closed: VecDeque<(usize, SavedTab)>,
    /// Newest last.
    downloads: VecDeque<Download>,
    pub(super) has_dark_theme: bool,
    pub sites: SiteChoices,
    /// A size set by a tool, which replaces the window's.
    emulated: Option<Viewport>,
    /// Whether the front tab is shown in a floating view.
    is_previewed: bool,
    tab_ids: TabIds,
    /// Whether there is a window now.
    pub(super) headed: bool,
    pub(super) overrides: Overrides,
    pub debuggers: Debuggers,
    pub(super) upstream: UpstreamProxy,
    /// The cookies as the engine last reported them, until they are written.
    pub(super) unsaved_cookies: Option<Vec<Cookie>>,
    pub(super) engine: Arc<Engine>,
    pub(super) page_script: PageScript,
}

impl TabSet {
    pub(super) fn new(engine: Arc<Engine>, config: &Config) -> Self {
        Self {
            tabs: Vec::new(),
            windows: vec![Window::default()],
            closed: VecDeque::new(),
            downloads: VecDeque::new(),
            has_dark_theme: false,
            sites: SiteChoices::default(),
            emulated: None,
            is_previewed: false,
            tab_ids: config.tab_ids.clone(),
            headed: config.headed,
            overrides: Overrides::default(),
            debuggers: Debuggers::default(),
            upstream: UpstreamProxy::Trusted,
            unsaved_cookies: None,
            engine,
            page_script: config.page_script.clone(),
        }
    }

    pub fn all(&self) -> &[Tab] {
        &self.tabs
    }

    pub(super) fn all_mut(&mut self) -> &mut [Tab] {
        &mut self.tabs
    }

    pub fn get(&self, id: TabId) -> Result<&Tab> {
        self.tabs.iter().find(|tab| tab.id() == id).ok_or_else(|| no_such_tab(id))
    }

    pub fn get_mut(&mut self, id: TabId) -> Result<&mut Tab> {
        self.tabs.iter_mut().find(|tab| tab.id() == id).ok_or_else(|| no_such_tab(id))
    }

    pub fn contains(&self, id: TabId) -> bool {
        self.position(id).is_some()
    }

    pub(super) fn position(&self, id: TabId) -> Option<usize> {
        self.tabs.iter().position(|tab| tab.id() == id)
    }

    /// The tab that a client's first call would take.
    pub fn unowned_active(&self) -> Option<TabId> {
        self.active().filter(|id| self.get(*id).is_ok_and(|tab| tab.ownership.owner().is_none()))
    }

    /// Adds an empty tab at the end. It costs the engine nothing until it is used.
    pub fn open(&mut self) -> TabId {
        self.insert(self.tabs.len(), Tab::new(self.tab_ids.next(), None, self.focused_window()), false)
    }

    /// Opens a tab for a debugging client.
    pub fn open_in(&mut self, context: Option<ContextId>, client: ClientId, name: &str) -> TabId {
        let mut tab = Tab::new(self.tab_ids.next(), None, self.focused_window());
        (tab.debugging.context, tab.debugging.opened_by) = (context, Some(client));
        tab.ownership.claim(client, name);
        self.insert(self.tabs.len(), tab, false)
    }

    /// Adds a tab after `opener` and the others that it has opened. The engine gives the id of one that it made.
    pub fn open_beside(&mut self, opener: TabId) -> TabId {
        self.open_popup(opener, self.tab_ids.next(), false)
    }

    pub(super) fn open_popup(&mut self, opener: TabId, id: TabId, is_paused: bool) -> TabId {
        let last_sibling = self.tabs.iter().rposition(|tab| tab.id() == opener || tab.opener() == Some(opener));
        let window = self.get(opener).map_or(self.focused_window(), |opener| opener.window);
        let mut tab = Tab::new(id, Some(opener), window);
        if let Ok(Tab { debugging, .. }) = self.get(opener) {
            (tab.debugging.context, tab.debugging.opened_by) = (debugging.context, debugging.opened_by);
        }
        self.insert(last_sibling.map_or(self.tabs.len(), |position| position + 1), tab, is_paused)
    }

    fn insert(&mut self, position: usize, tab: Tab, is_paused: bool) -> TabId {
        let id = tab.id();
        self.window_mut(tab.window).map(|window| window.front.get_or_insert(id));
        self.tabs.insert(position, tab);
        self.tell_of_new_tab(id, is_paused);
        self.sort();
        self.sync_views();
        id
    }

    /// Adds a tab that loads its page when it is first looked at or driven.
    fn add_dormant(&mut self, position: usize, window: WindowId, page: SavedTab) -> TabId {
        let id = self.tab_ids.next();
        let mut tab = Tab::new(id, None, window);
        tab.is_pinned = page.pinned;
        tab.navigation = Navigation::dormant(page);
        self.tabs.insert(position.min(self.tabs.len()), tab);
        self.tell_of_new_tab(id, false);
        self.sort();
        id
    }

    /// The tab that shows this page, which is added if there is none.
    pub fn find_or_add(&mut self, page: SavedTab, files: &FileScope) -> TabId {
        if let Some(tab) = self.tabs.iter().find(|tab| tab.navigation.url() == Some(&page.url)) {
            return tab.id();
        }
        // A dormant file would wake with the user's right to read any other.
        let id = if page.url.scheme() == "file" {
            let id = self.open();
            drop(self.load(id, page.url, files.clone()));
            id
        } else {
            self.add_dormant(self.tabs.len(), self.focused_window(), page)
        };
        self.windows[0].front.get_or_insert(id);
        id
    }

    pub fn saved(&self, front: Option<TabId>) -> SavedTabs {
        let tabs: Vec<_> = self.tabs.iter().filter_map(|tab| Some((tab.id(), tab.saved()?))).collect();
        let active = tabs.iter().position(|(id, _)| Some(*id) == front).unwrap_or(tabs.len());
        SavedTabs { tabs: tabs.into_iter().map(|(_, tab)| tab).collect(), active }
    }

    /// Brings back the tabs of the last run, without loading any.
    pub fn restore(&mut self, saved: SavedTabs) {
        let (mut windows, mut front) = (HashMap::new(), None);
        let open: Vec<_> = self.tabs.iter().filter_map(|tab| tab.navigation.url().cloned()).collect();
        // A client's tab has stayed open since it was saved.
        for (place, page) in saved.tabs.into_iter().enumerate().filter(|(_, page)| !open.contains(&page.url)) {
            let is_first = windows.is_empty();
            let window = *windows
                .entry(page.window)
                .or_insert_with(|| if is_first { self.focused_window() } else { self.open_window() });
            let id = self.add_dormant(self.tabs.len(), window, page);
            self.activate(id);
            front = front.or((place == saved.active).then_some((window, id)));
        }
        if let Some((window, id)) = front {
            self.activate(id);
            self.focus_window(window);
        }
    }

    pub fn close(&mut self, id: TabId) {
        let Some(position) = self.position(id) else { return };
        self.leave_front(id);
        let tab = self.tabs.remove(position);
        self.engine.notify(id, Command::Close);
        self.tell_followers(id, |_| Some(TabNotice::Closed));
        self.sync_isolation(id);
        if let Some(saved) = tab.saved() {
            self.closed.push_front((position, saved));
            self.closed.truncate(MAX_CLOSED);
        }
        if self.windows.len() > 1 {
            self.windows.retain(|window| window.id != tab.window || window.front.is_some());
        }
        self.sync_views();
    }

    pub fn can_reopen(&self) -> bool {
        !self.closed.is_empty()
    }

    pub fn reopen(&mut self) {
        if let Some((position, saved)) = self.closed.pop_front() {
            let id = self.add_dormant(position, self.focused_window(), saved);
            self.activate(id);
        }
    }

    /// Makes `id` the one tab that `client` owns. A user who was watching its last one follows.
    pub fn claim(&mut self, client: ClientId, name: &str, id: TabId) {
        let mut is_watched = false;
        for tab in &mut self.tabs {
            let is_in_front = self.windows.iter().any(|window| window.front == Some(tab.id()));
            is_watched |= tab.ownership.release(client) && is_in_front && !tab.ownership.user_acted_last();
            if tab.id() == id {
                tab.ownership.claim(client, name);
            }
        }
        if is_watched {
            self.activate(id);
        }
        self.sync_views();
    }

    pub fn release(&mut self, client: ClientId) {
        for tab in &mut self.tabs {
            tab.ownership.release(client);
        }
        self.sync_views();
    }

    /// Starts a navigation now. The future ends once the tab shows it as begun.
    pub fn load(
        &mut self,
        id: TabId,
        url: Url,
        files: FileScope,
    ) -> impl Future<Output = Result<Reply, EngineError>> + use<> {
        if let Ok(tab) = self.get_mut(id) {
            tab.navigation.request(url.clone());
        }
        self.navigate(id, Command::Load { url, files })
    }

    /// As [`Self::load`], for the page that the tab shows.
    pub fn reload(&mut self, id: TabId) -> impl Future<Output = Result<Reply, EngineError>> + use<> {
        self.navigate(id, Command::Reload)
    }

    pub fn navigate(
        &mut self,
        id: TabId,
        command: Command,
    ) -> impl Future<Output = Result<Reply, EngineError>> + use<> {
        if let Ok(tab) = self.get_mut(id) {
            tab.navigation.clear_crash();
        }
        self.answer(id, Answer::Dismiss);
        self.engine.call(id, command)
    }

    /// Answers the tab's open prompt, if it has one.
    pub fn answer(&mut self, id: TabId, answer: Answer) {
        if let Some(prompt) = self.get_mut(id).ok().and_then(|tab| tab.prompts.close()) {
            self.tell_followers(id, |_| Some(TabNotice::DialogAnswered(answer.clone())));
            self.engine.notify(id, Command::Answer { prompt, answer });
        }
    }

    pub fn downloads(&self) -> impl Iterator<Item = &Download> {
        self.downloads.iter()
    }

    pub fn forget_ended_downloads(&mut self) {
        self.downloads.retain(|download| download.state == DownloadState::Running);
    }

    pub fn update_download(&mut self, download: Download) {
        match self.downloads.iter_mut().find(|known| known.id == download.id) {
            Some(known) => *known = download,
            None => self.downloads.push_back(download),
        }
        if self.downloads.len() > MAX_DOWNLOADS {
            self.downloads.pop_front();
        }
    }

    pub fn has_unsaved_cookies(&self) -> bool {
        self.unsaved_cookies.is_some()
    }

    pub fn take_unsaved_cookies(&mut self) -> Option<Vec<Cookie>> {
        self.unsaved_cookies.take()
    }

    pub fn has_window(&self) -> bool {
        self.headed
    }

    pub fn set_has_window(&mut self, has_window: bool) {
        self.headed = has_window;
    }

    pub fn emulated(&self) -> Option<Viewport> {
        self.emulated
    }

    pub fn emulate(&mut self, viewport: Option<Viewport>) {
        self.emulated = viewport;
    }

    pub fn viewport(&self) -> Viewport {
        self.emulated.unwrap_or(self.page_area())
    }

    pub fn page_area(&self) -> Viewport {
        self.windows[0].viewport
    }

    pub fn is_dark(&self) -> bool {
        self.overrides.dark.unwrap_or(self.has_dark_theme)
    }

    pub fn is_previewed(&self) -> bool {
        self.is_previewed
    }

    pub(super) fn set_previewed(&mut self, is_previewed: bool) {
        self.is_previewed = is_previewed;
    }

    /// Tells the engine about every tab whose size, zoom or visibility is no longer what it was told.
    pub fn sync_views(&mut self) {
        let dark = self.is_dark();
        for tab in &mut self.tabs {
            let window = self.windows.iter().find(|window| window.id == tab.window).unwrap_or(&self.windows[0]);
            let is_active = window.front == Some(tab.id());
            let visibility = if is_active && self.headed {
                Visibility::Shown
            } else if is_active && self.is_previewed {
                Visibility::Previewed
            } else if !self.headed || tab.ownership.is_driven() || tab.debugging.is_attached() {
                Visibility::Offscreen
            } else {
                Visibility::Asleep
            };
            let view = View {
                viewport: tab.debugging.settings().viewport.or(self.emulated).unwrap_or(window.viewport),
                zoom: tab.presentation.emulated_zoom.unwrap_or_else(|| {
                    tab.navigation.url().filter(|_| self.headed).map_or(1.0, |url| self.sites.zoom_of(url))
                }),
                dark: tab.debugging.settings().dark.unwrap_or(dark),
                context: tab.debugging.context,
                visibility,
                downloads_pdfs: !self.headed || tab.ownership.is_driven(),
                allows_popups: tab.debugging.opened_by.is_some()
                    || !self.sites.popups.is_empty()
                        && tab.navigation.origin().is_some_and(|origin| self.sites.popups.contains(&origin)),
            };
            if let Some(view) = tab.presentation.update_view(view) {
                self.engine.notify(tab.id(), Command::Configure(view));
            }
            if visibility != Visibility::Asleep
                && let Some(url) = tab.navigation.wake()
            {
                tab.begin_navigation(url.clone());
                self.engine.notify(tab.id(), Command::Load { files: FileScope::for_user_url(&url), url });
            }
        }
    }
}

fn no_such_tab(id: TabId) -> Error {
    Code::NotFound.because(format!("There is no tab {id}; it may have been closed. browser_tabs lists the open ones."))
}
