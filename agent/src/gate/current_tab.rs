//! Which tab a call is about.

use std::sync::{Arc, Weak};
use std::time::Duration;

use super::Call;
use crate::Result;
use crate::browser::{Browser, State};
use crate::engine::TabId;
use crate::error::fail;
use crate::page::Page;

/// How many earlier tabs a client can fall back to as it closes its current one.
const MAX_TAB_TRAIL: usize = 32;
/// For tools. The person may open more.
const MAX_TABS: usize = 200;

impl Call {
    pub fn named_tab(&self) -> Option<TabId> {
        self.shared.tab_id
    }

    pub fn current_tab(&self) -> Option<TabId> {
        self.client.identity.tabs.lock().iter().rfind(|(browser, _)| self.is_in(browser)).map(|(_, id)| *id)
    }

    fn is_in(&self, browser: &Weak<Browser>) -> bool {
        browser.as_ptr() == Arc::as_ptr(&self.browser)
    }

    /// As [`Self::tab`], without taking or opening one.
    pub fn likely_tab(&self) -> Option<TabId> {
        self.named_tab().or_else(|| self.current_tab()).or_else(|| self.browser.state().free_active_tab())
    }

    /// The tab that this call is about: the one named, else the client's own.
    pub fn tab(&self) -> Result<TabId> {
        self.browser.update(|state| {
            if let Some(id) = self.shared.tab_id {
                return state.tab(id).map(|tab| tab.id);
            }
            let Some(id) = self.current_tab() else {
                return Ok(self.take_first_tab(state));
            };
            if state.tab(id).is_err() {
                // Acting on whichever tab is left, unannounced, could do harm.
                self.leave_closed_tabs(state);
                fail!(NotFound, "Your current tab ({id}) has been closed. browser_tabs lists the open ones; the next call goes to the one marked current.");
            }
            Ok(id)
        })
    }

    /// As [`Self::tab`], for a call that replaces the page and so loses nothing in a new tab.
    pub fn tab_to_replace(&self) -> Result<TabId> {
        match self.tab() {
            Err(_) if self.shared.tab_id.is_none() => self.open_tab(),
            tab => tab,
        }
    }

    pub fn open_tab(&self) -> Result<TabId> {
        self.browser.update(|state| {
            if state.tabs.len() >= MAX_TABS {
                fail!(TooLarge, "{MAX_TABS} tabs are open already. Close some with browser_tabs, or reuse one.");
            }
            let id = state.open_tab();
            self.make_current(state, id);
            Ok(id)
        })
    }

    /// The page of this call's tab, once no other call is using it.
    pub async fn page(&self, default_timeout: Duration) -> Result<Page<'_>> {
        Page::take(self, self.tab()?, default_timeout).await
    }

    pub fn make_current(&self, state: &mut State, id: TabId) {
        let mut trail = self.client.identity.tabs.lock();
        trail.retain(|(browser, earlier)| *earlier != id || !self.is_in(browser));
        if trail.len() == MAX_TAB_TRAIL {
            trail.remove(0);
        }
        trail.push((Arc::downgrade(&self.browser), id));
        state.hold(self.client.identity.id, &self.client.name(), id);
    }

    /// Falls back to the latest tab of this client's that is still open.
    pub fn leave_closed_tabs(&self, state: &mut State) {
        self.client.identity.tabs.lock().retain(|(browser, id)| !self.is_in(browser) || state.tab(*id).is_ok());
        if let Some(id) = self.current_tab() {
            self.make_current(state, id);
        }
    }

    fn take_first_tab(&self, state: &mut State) -> TabId {
        let id = state.free_active_tab().unwrap_or_else(|| state.open_tab());
        self.make_current(state, id);
        id
    }
}
