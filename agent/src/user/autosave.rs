//! Keeps the open tabs, the history and the window's state on disk as they change, so that even a kill loses none.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use super::controller::UserController;
use crate::base::ids::TabId;
use crate::base::profile::Profile;
use crate::base::stored::StoreError;
use crate::engine::{Download, DownloadState, RequestId};
use crate::storage::{HistoryDb, SavedTab, SavedTabs, WindowState};

/// Changes that come faster than this are written together.
const SAVE_INTERVAL: Duration = Duration::from_millis(250);

impl UserController {
    /// Brings back the tabs of the last run. None loads until it is looked at or driven.
    pub fn restore_tabs(&self, saved: SavedTabs) {
        self.browser.tabs.update(|tabs| tabs.restore(saved));
    }
    /// Brings back the choices for sites, the window's size, and the downloads of earlier runs.
    pub fn restore_state(&self, WindowState { geometry, sites, downloads }: WindowState) {
        *self.geometry.lock() = geometry;
        self.browser.tabs.update(|tabs| {
            tabs.sites = sites;
            // The engine counts its requests from the other end.
            for (mut download, number) in downloads.into_iter().zip((0..=u64::MAX).rev()) {
                download.id = RequestId(number);
                if !tabs.downloads().any(|known| known.path == download.path && known.state == download.state) {
                    tabs.update_download(download);
                }
            }
        });
    }

    /// Saves until it is dropped, and once more then.
    pub async fn autosave(self, profile: Profile, history: Arc<HistoryDb>) {
        let mut changes = self.browser.tabs.changes();
        let mut saver = SessionSaver {
            user: self,
            profile,
            history,
            saved: None,
            state: None,
            visited: HashMap::new(),
            has_warned: false,
        };
        while changes.changed().await.is_ok() {
            tokio::task::block_in_place(|| saver.save());
            tokio::time::sleep(SAVE_INTERVAL).await;
        }
    }
}

struct SessionSaver {
    user: UserController,
    profile: Profile,
    history: Arc<HistoryDb>,
    saved: Option<SavedTabs>,
    state: Option<WindowState>,
    visited: HashMap<TabId, SavedTab>,
    has_warned: bool,
}

impl Drop for SessionSaver {
    fn drop(&mut self) {
        self.save();
    }
}

impl SessionSaver {
    fn window_state(&self) -> WindowState {
        let (geometry, tabs) = (*self.user.geometry.lock(), self.user.browser.tabs.lock());
        let as_kept = |download: &Download| {
            // The rest of an address may be a key to the file.
            let url = download.url.join("/").unwrap_or_else(|_| download.url.clone());
            let mut kept = Download { id: RequestId::default(), url, ..download.clone() };
            if kept.state == DownloadState::Running {
                (kept.bytes, kept.state) = (0, DownloadState::Failed("the browser was closed".to_owned()));
            }
            kept
        };
        WindowState { geometry, sites: tabs.sites.clone(), downloads: tabs.downloads().map(as_kept).collect() }
    }

    fn save(&mut self) {
        if let Err(error) = self.write()
            && !std::mem::replace(&mut self.has_warned, true)
        {
            self.user.announce(format!("Tabs and history are not being saved. {error}"));
        }
    }

    fn write(&mut self) -> Result<(), StoreError> {
        let redactor = self.user.gate.secrets().storage_redactor();
        let (open, shown) = {
            let tabs = self.user.browser.tabs.lock();
            let loaded = tabs.all().iter().filter(|tab| tab.navigation.documents() > 0);
            let shown: HashMap<_, _> =
                loaded.filter_map(|tab| Some((tab.id(), tab.saved()?.redacted(&redactor)))).collect();
            (tabs.saved(tabs.active()).redacted(&redactor), shown)
        };
        if self.saved.as_ref() != Some(&open) {
            open.save(&self.profile)?;
            self.saved = Some(open);
        }
        for (id, page) in &shown {
            match self.visited.get(id) {
                Some(last) if last == page => {}
                last => {
                    self.history.record_visit(&page.url, &page.title, last.is_none_or(|last| last.url != page.url))?
                }
            }
        }
        self.visited = shown;
        let state = self.window_state();
        if self.state.as_ref() != Some(&state) {
            state.save(&self.profile)?;
            self.state = Some(state);
        }
        Ok(())
    }
}
