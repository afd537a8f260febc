//! The list of tabs, and the changes to it that the engine must hear of.

use std::collections::VecDeque;
use std::sync::Arc;

use url::Url;

use super::{Conditions, Config, Proxy, Tab};
use crate::cookies::Cookie;
use crate::engine::{Answer, Command, Download, Engine, Fault, Presence, Reply, TabId, TabIds, View, Viewport};
use crate::gate::{ClientId, OpenQuestion};
use crate::limits::{FileScope, Mode};
use crate::page::PageScript;
use crate::person::{VaultView, files_for};
use crate::profile::{SavedTab, SavedTabs};
use crate::{Code, Result};

const MAX_CLOSED: usize = 25;

pub(crate) struct State {
    pub tabs: Vec<Tab>,
    /// The tab that the person looks at, or would if there were a window.
    pub active: Option<TabId>,
    /// The size of the window's page area.
    pub window: Viewport,
    /// A size set by a tool, which outranks the window's.
    pub emulated: Option<Viewport>,
    pub dark: bool,
    pub conditions: Conditions,
    pub proxy: Proxy,
    /// Its front tab is shown in a floating view.
    pub is_previewed: bool,
    /// The jar as the engine last reported it, until that is written.
    pub unsaved_cookies: Option<Vec<Cookie>>,
    /// Newest last.
    pub downloads: VecDeque<Download>,
    /// How many refs have been given out. One count for all tabs, so that a ref used in the wrong
    /// tab is an error and never another element.
    pub refs_issued: u32,
    pub headed: bool,
    /// The mode that the person chose, which no client can go above.
    pub mode: Mode,
    /// The person has stopped every client.
    pub agents_stopped: bool,
    /// The deeds that wait for the person's word, oldest first.
    pub questions: Vec<OpenQuestion>,
    pub vault: VaultView,
    /// Counts the changes to skills, workspaces and notes, for the window to read them again.
    pub collection_changes: u64,
    /// The tabs closed most recently, each with the place it had.
    pub closed: VecDeque<(usize, SavedTab)>,
    /// What the person should know, such as that a damaged file was set aside.
    pub notices: Vec<String>,
    pub(super) engine: Arc<Engine>,
    pub(super) page_script: PageScript,
    tab_ids: TabIds,
}

impl State {
    pub fn new(engine: Arc<Engine>, config: &Config) -> Self {
        Self {
            tabs: Vec::new(),
            active: None,
            window: Viewport::default(),
            emulated: None,
            dark: false,
            conditions: Conditions::default(),
            proxy: Proxy::Trusted,
            is_previewed: false,
            unsaved_cookies: None,
            page_script: config.page_script.clone(),
            downloads: VecDeque::new(),
            refs_issued: 0,
            headed: config.headed,
            mode: config.mode,
            agents_stopped: false,
            questions: Vec::new(),
            vault: VaultView::default(),
            collection_changes: 0,
            closed: VecDeque::new(),
            notices: Vec::new(),
            engine,
            tab_ids: config.tab_ids.clone(),
        }
    }

    pub fn tab(&self, id: TabId) -> Result<&Tab> {
        self.tabs.iter().find(|tab| tab.id == id).ok_or_else(|| no_such_tab(id))
    }

    pub fn tab_mut(&mut self, id: TabId) -> Result<&mut Tab> {
        self.tabs.iter_mut().find(|tab| tab.id == id).ok_or_else(|| no_such_tab(id))
    }

    pub fn position(&self, id: TabId) -> Option<usize> {
        self.tabs.iter().position(|tab| tab.id == id)
    }

    /// The tab that a client's first call would take.
    pub fn free_active_tab(&self) -> Option<TabId> {
        self.active.filter(|id| self.tab(*id).is_ok_and(|tab| tab.holder.is_none()))
    }

    pub fn viewport(&self) -> Viewport {
        self.emulated.unwrap_or(self.window)
    }

    /// Adds an empty tab at the end. It costs the engine nothing until it is used.
    pub fn open_tab(&mut self) -> TabId {
        let id = self.tab_ids.next();
        self.insert_tab(self.tabs.len(), Tab::new(id));
        id
    }

    /// Adds a tab after `opener` and the others that it has opened. The engine gives the id of one that it made.
    pub fn open_beside(&mut self, opener: TabId, id: Option<TabId>) -> TabId {
        let id = id.unwrap_or_else(|| self.tab_ids.next());
        let last_sibling = self.tabs.iter().rposition(|tab| tab.id == opener || tab.opener == Some(opener));
        self.insert_tab(
            last_sibling.map_or(self.tabs.len(), |position| position + 1),
            Tab { opener: Some(opener), ..Tab::new(id) },
        );
        id
    }

    /// Adds a tab that loads its page when it first wakes.
    pub fn add_dormant(&mut self, position: usize, SavedTab { url, title }: SavedTab) -> TabId {
        let id = self.tab_ids.next();
        self.tabs
            .insert(position.min(self.tabs.len()), Tab { title, history: vec![url], is_dormant: true, ..Tab::new(id) });
        id
    }

    /// The tab that shows this page, which is added if there is none.
    pub fn find_or_add(&mut self, page: SavedTab, files: &FileScope) -> TabId {
        if let Some(tab) = self.tabs.iter().find(|tab| tab.url() == Some(&page.url)) {
            return tab.id;
        }
        // A dormant file would wake with the person's right to read any other.
        let id = if page.url.scheme() == "file" {
            let id = self.open_tab();
            drop(self.load(id, page.url, files.clone()));
            id
        } else {
            self.add_dormant(self.tabs.len(), page)
        };
        self.active.get_or_insert(id);
        id
    }

    pub fn saved_tabs(&self, front: Option<TabId>) -> SavedTabs {
        let tabs: Vec<_> = self.tabs.iter().filter_map(|tab| Some((tab.id, tab.saved()?))).collect();
        let active = tabs.iter().position(|(id, _)| Some(*id) == front).unwrap_or(tabs.len());
        SavedTabs { tabs: tabs.into_iter().map(|(_, tab)| tab).collect(), active }
    }

    pub fn reopen_tab(&mut self) {
        if let Some((position, saved)) = self.closed.pop_front() {
            self.active = Some(self.add_dormant(position, saved));
        }
    }

    fn insert_tab(&mut self, position: usize, tab: Tab) {
        self.active.get_or_insert(tab.id);
        self.tabs.insert(position, tab);
        self.sync_views();
    }

    pub fn close_tab(&mut self, id: TabId) {
        let Some(position) = self.position(id) else { return };
        let tab = self.tabs.remove(position);
        self.engine.tell(id, Command::Close);
        self.sync_trust(id);
        if let Some(saved) = tab.saved() {
            self.closed.push_front((position, saved));
            self.closed.truncate(MAX_CLOSED);
        }
        if self.active == Some(id) {
            let opener = tab.opener.filter(|opener| self.tab(*opener).is_ok());
            self.active = opener.or(self.tabs.get(position).or(self.tabs.last()).map(|tab| tab.id));
        }
        self.sync_views();
    }

    /// Makes `id` the one tab that `client` holds. A person who was watching its last one follows.
    pub fn hold(&mut self, client: ClientId, name: &str, id: TabId) {
        for tab in &mut self.tabs {
            if tab.holder == Some(client) {
                tab.holder = None;
                if self.active == Some(tab.id) && !tab.person_acted_last {
                    self.active = Some(id);
                }
            }
            if tab.id == id {
                tab.holder = Some(client);
                name.clone_into(&mut tab.driver);
            }
        }
        self.sync_views();
    }

    pub fn release(&mut self, client: ClientId) {
        for tab in self.tabs.iter_mut().filter(|tab| tab.holder == Some(client)) {
            tab.holder = None;
        }
        self.sync_views();
    }

    /// Starts a navigation now. The future ends once the tab shows it as begun.
    pub fn load(
        &mut self,
        id: TabId,
        url: Url,
        files: FileScope,
    ) -> impl Future<Output = Result<Reply, Fault>> + use<> {
        self.navigate(id, Command::Load { url, files })
    }

    /// As [`Self::load`], for the page that the tab shows.
    pub fn reload(&mut self, id: TabId) -> impl Future<Output = Result<Reply, Fault>> + use<> {
        self.navigate(id, Command::Reload)
    }

    fn navigate(&mut self, id: TabId, command: Command) -> impl Future<Output = Result<Reply, Fault>> + use<> {
        if let Ok(tab) = self.tab_mut(id) {
            tab.crashed = None;
        }
        self.answer(id, Answer::Dismiss);
        self.engine.ask(id, command)
    }

    /// Answers the tab's open prompt, if it has one.
    pub fn answer(&mut self, id: TabId, answer: Answer) {
        if let Some((prompt, _)) = self.tab_mut(id).ok().and_then(|tab| tab.prompt.take()) {
            self.engine.tell(id, Command::Answer { prompt, answer });
        }
    }

    /// Tells the engine about every tab whose size, zoom or presence is no longer what it was told.
    pub fn sync_views(&mut self) {
        let viewport = self.viewport();
        for tab in &mut self.tabs {
            let presence = if self.headed && self.active == Some(tab.id) {
                Presence::Shown
            } else if self.is_previewed && self.active == Some(tab.id) {
                Presence::Previewed
            } else if !self.headed || tab.holder.is_some() || tab.acting > 0 {
                Presence::Offscreen
            } else {
                Presence::Asleep
            };
            // Resizing the window would otherwise lay out every sleeping tab again.
            let viewport = tab.view.filter(|_| presence == Presence::Asleep).map_or(viewport, |view| view.viewport);
            let view = View { viewport, zoom: tab.zoom, dark: self.conditions.dark.unwrap_or(self.dark), presence };
            if tab.view.replace(view) != Some(view) {
                self.engine.tell(tab.id, Command::Configure(view));
            }
            if !matches!(presence, Presence::Shown | Presence::Previewed) {
                tab.surface.frame = None;
            }
            if let Some(url) = tab.url().filter(|_| tab.is_dormant && presence != Presence::Asleep).cloned() {
                tab.is_dormant = false;
                tab.begin_navigation(url.clone());
                self.engine.tell(tab.id, Command::Load { files: files_for(&url), url });
            }
        }
    }
}

fn no_such_tab(id: TabId) -> crate::Error {
    Code::NotFound.because(format!("There is no tab {id}; it may have been closed. browser_tabs lists the open ones."))
}
