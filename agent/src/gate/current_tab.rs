//! Which tab a call is about.

use std::sync::{Arc, Weak};

use super::session::Session;
use crate::Result;
use crate::base::error::fail;
use crate::base::ids::{ClientId, TabId};
use crate::tabs::{Browser, Tab, TabSet};

/// How many earlier tabs a client can fall back to as it closes its current one.
const MAX_TAB_TRAIL: usize = 32;
/// For tools. The user may open more.
pub(crate) const MAX_TABS: usize = 200;

/// The tabs that a client has made current, each in its instance, the latest last.
#[derive(Default)]
pub(super) struct TabTrail(Vec<(Weak<Browser>, TabId)>);

impl TabTrail {
    pub fn release(self, client: ClientId) {
        for browser in self.0.iter().filter_map(|(browser, _)| browser.upgrade()) {
            browser.tabs.update(|tabs| tabs.release(client));
        }
    }
}

/// Picks a client's tab in one instance, for one call.
pub(crate) struct TabSelector<'c> {
    pub(super) session: &'c Session,
    pub(super) browser: &'c Arc<Browser>,
    pub(super) named: Option<TabId>,
}

impl TabSelector<'_> {
    /// The call's `tabId`.
    pub fn named(&self) -> Option<TabId> {
        self.named
    }

    pub fn current(&self) -> Option<TabId> {
        self.session.tab_trail.lock().0.iter().rfind(|(browser, _)| self.is_this(browser)).map(|(_, id)| *id)
    }

    /// As [`Self::resolve`], without taking or opening a tab.
    pub fn likely(&self) -> Option<TabId> {
        self.named.or_else(|| self.current()).or_else(|| self.browser.tabs.lock().unowned_active())
    }

    /// The tab that the call is about: the one that it names, or else the client's own.
    pub fn resolve(&self) -> Result<TabId> {
        self.browser.tabs.update(|tabs| {
            if let Some(id) = self.named {
                return tabs.get(id).map(Tab::id);
            }
            let Some(id) = self.current() else {
                let id = tabs.unowned_active().unwrap_or_else(|| tabs.open());
                self.select_in(tabs, id);
                return Ok(id);
            };
            if !tabs.contains(id) {
                // Acting on whichever tab is left, unannounced, could do harm.
                self.leave_closed_tabs(tabs);
                fail!(
                    NotFound,
                    "Your current tab ({id}) has been closed. browser_tabs lists the open ones; the next call goes to \
                     the one marked current."
                );
            }
            Ok(id)
        })
    }

    /// As [`Self::resolve`], for a call that replaces the page and so loses nothing in a new tab. Text that the user has
    /// typed would be lost in the old one.
    pub fn resolve_or_open(&self) -> Result<TabId> {
        match self.resolve() {
            Err(_) if self.named.is_none() => self.open(),
            Ok(id) if self.named.is_none() && self.browser.tabs.lock().get(id)?.presentation.surface().was_typed_in => {
                self.open()
            }
            tab => tab,
        }
    }

    /// Opens a tab, and makes it the current one.
    pub fn open(&self) -> Result<TabId> {
        self.browser.tabs.update(|tabs| {
            if tabs.all().len() >= MAX_TABS {
                fail!(TooLarge, "{MAX_TABS} tabs are open already. Close some with browser_tabs, or reuse one.");
            }
            let id = tabs.open();
            self.select_in(tabs, id);
            Ok(id)
        })
    }

    pub fn select(&self, id: TabId) {
        self.browser.tabs.update(|tabs| self.select_in(tabs, id));
    }

    pub fn close(&self, id: TabId) {
        self.browser.tabs.update(|tabs| {
            tabs.close(id);
            self.leave_closed_tabs(tabs);
        });
    }

    fn select_in(&self, tabs: &mut TabSet, id: TabId) {
        let TabTrail(trail) = &mut *self.session.tab_trail.lock();
        trail.retain(|(browser, earlier)| *earlier != id || !self.is_this(browser));
        if trail.len() == MAX_TAB_TRAIL {
            trail.remove(0);
        }
        trail.push((Arc::downgrade(self.browser), id));
        tabs.claim(self.session.id, &self.session.name(), id);
    }

    /// Falls back to the latest tab of this client's that is still open.
    fn leave_closed_tabs(&self, tabs: &mut TabSet) {
        self.session.tab_trail.lock().0.retain(|(browser, id)| !self.is_this(browser) || tabs.contains(*id));
        if let Some(id) = self.current() {
            self.select_in(tabs, id);
        }
    }

    fn is_this(&self, browser: &Weak<Browser>) -> bool {
        browser.as_ptr() == Arc::as_ptr(self.browser)
    }
}
