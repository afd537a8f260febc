//! Opening and closing windows, and leaving pages that may object.

use std::time::Duration;

use super::controller::UserController;
use crate::base::ids::{TabId, WindowId};
use crate::engine::{Answer, Command, Prompt, Reply, Viewport};
use crate::storage::Geometry;
use crate::tabs::Tab;

/// A page that neither answers nor asks in this time has hung, and does not hold the user up.
const UNLOAD_TIMEOUT: Duration = Duration::from_secs(1);

impl UserController {
    /// The one that has the focus is first.
    pub fn windows(&self) -> Vec<WindowId> {
        self.browser.tabs.lock().windows().collect()
    }

    pub fn open_window(&self) {
        self.change(|tabs| {
            tabs.open_window();
            tabs.open();
        });
    }

    /// New tabs go to this window from now on.
    pub fn focus_window(&self, window: WindowId) {
        self.browser.tabs.lock().focus_window(window);
    }

    pub fn move_to_new_window(&self, id: TabId) {
        self.change(|tabs| tabs.move_to_new_window(id));
    }

    pub fn close_window(&self, window: WindowId) {
        let ids = self.browser.tabs.lock().tabs_in(window).map(Tab::id).collect();
        self.if_pages_allow(ids, move |user| user.change(|tabs| tabs.close_window(window)));
    }

    /// Calls `quit` unless a page objects and the user then stays.
    pub fn confirm_quit(&self, quit: impl FnOnce() + Send + 'static) {
        let ids = self.browser.tabs.lock().all().iter().map(Tab::id).collect();
        self.if_pages_allow(ids, |_| quit());
    }

    /// The size of a window's page area, and whether pages should be dark.
    pub fn set_page_area(&self, window: WindowId, viewport: Viewport, dark: bool) {
        if self.browser.tabs.lock().set_page_area(window, viewport, dark) {
            self.change(|_| {});
        }
    }

    /// The size for the next start. While the window is maximized, it keeps the one from before.
    pub fn set_geometry(&self, mut geometry: Geometry) {
        let before = *self.geometry.lock();
        geometry.size = before.filter(|_| geometry.maximized).map_or(geometry.size, |before| before.size);
        if before != Some(geometry) {
            self.geometry.update(|kept| *kept = Some(geometry));
        }
    }

    pub fn window_opened(&self) {
        self.change(|tabs| tabs.set_has_window(true));
    }

    /// The browser goes on for its clients, with their tabs alone.
    pub fn window_closed(&self) {
        self.change(|tabs| {
            for (id, is_driven) in
                tabs.all().iter().map(|tab| (tab.id(), tab.ownership.is_driven())).collect::<Vec<_>>()
            {
                if is_driven { tabs.answer(id, Answer::Dismiss) } else { tabs.close(id) }
            }
            for window in tabs.windows().collect::<Vec<_>>() {
                tabs.set_page_area(window, Viewport::default(), false);
            }
            tabs.set_has_window(false);
        });
        self.browser.supervision.update(|supervision| supervision.withdraw_all());
    }

    /// Runs `leave` once each page that the user has used has had its `beforeunload`, unless the user chooses to stay.
    pub(super) fn if_pages_allow(&self, mut ids: Vec<TabId>, leave: impl FnOnce(&Self) + Send + 'static) {
        let may_object = |tab: &mut Tab| {
            let is_used = tab.presentation.surface().was_used && tab.navigation.crash().is_none();
            is_used.then(|| tab.ownership.user_acted()).is_some()
        };
        ids.retain(|id| self.change_tab(*id, may_object) == Some(true));
        if ids.is_empty() {
            return leave(self);
        }
        let user = self.clone();
        self.runtime.spawn(async move {
            for id in ids {
                if !user.may_leave(id).await {
                    return;
                }
            }
            leave(&user);
        });
    }

    async fn may_leave(&self, id: TabId) -> bool {
        self.change(|tabs| tabs.answer(id, Answer::Dismiss));
        let mut reply = std::pin::pin!(self.browser.engine.call(id, Command::PromptToUnload));
        let is_asking = || {
            let tabs = self.browser.tabs.lock();
            tabs.get(id).is_ok_and(|tab| matches!(tab.prompts.open(), Some((_, Prompt::Leave))))
        };
        let mut was_asking = false;
        loop {
            match tokio::time::timeout(UNLOAD_TIMEOUT, &mut reply).await {
                Ok(reply) => return !matches!(reply, Ok(Reply::Value(may_leave)) if may_leave == false),
                // An answer that has only just been given gets the whole timeout.
                Err(_) if !std::mem::replace(&mut was_asking, is_asking()) && !was_asking => return true,
                Err(_) => {}
            }
        }
    }
}
