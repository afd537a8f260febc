//! What is known about one tab, in parts that each keep their own rules.

use url::Url;

use super::console::ConsoleLog;
use super::debugging::Debugging;
use super::isolation::LoginIsolation;
use super::memory::PageMemory;
use super::navigation::Navigation;
use super::network::NetworkActivity;
use super::ownership::Ownership;
use super::pending::PendingEvents;
use super::presentation::Presentation;
use super::prompts::Prompts;
use super::request_watch::RequestWatch;
use crate::base::ids::{TabDocument, TabId, WindowId};
use crate::storage::SavedTab;

pub(crate) struct Tab {
    id: TabId,
    opener: Option<TabId>,
    pub window: WindowId,
    pub is_pinned: bool,
    pub navigation: Navigation,
    pub network: NetworkActivity,
    pub requests: RequestWatch,
    pub ownership: Ownership,
    pub presentation: Presentation,
    pub prompts: Prompts,
    pub pending: PendingEvents,
    pub isolation: LoginIsolation,
    pub console: ConsoleLog,
    pub memory: PageMemory,
    pub debugging: Debugging,
}

impl Tab {
    pub(super) fn new(id: TabId, opener: Option<TabId>, window: WindowId) -> Self {
        Self {
            id,
            opener,
            window,
            is_pinned: false,
            navigation: Navigation::default(),
            network: NetworkActivity::default(),
            requests: RequestWatch::default(),
            ownership: Ownership::default(),
            presentation: Presentation::default(),
            prompts: Prompts::default(),
            pending: PendingEvents::default(),
            isolation: LoginIsolation::new(id),
            console: ConsoleLog::default(),
            memory: PageMemory::default(),
            debugging: Debugging::default(),
        }
    }

    pub fn id(&self) -> TabId {
        self.id
    }

    pub fn opener(&self) -> Option<TabId> {
        self.opener
    }

    pub fn document(&self) -> TabDocument {
        TabDocument { tab: self.id, number: self.navigation.documents() }
    }

    /// What is kept of it in the history, or to open it again.
    pub fn saved(&self) -> Option<SavedTab> {
        // A browser context leaves nothing in the profile.
        let is_kept = |url: &&Url| crate::base::address::is_page(url) && self.debugging.context.is_none();
        let url = self.navigation.url().filter(is_kept)?.clone();
        Some(SavedTab { url, title: self.navigation.title().to_owned(), pinned: self.is_pinned, window: self.window })
    }

    pub(super) fn begin_navigation(&mut self, url: Url) {
        self.navigation.begin(url);
        self.network.forget_download();
    }
}
