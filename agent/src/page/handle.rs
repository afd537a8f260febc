//! One call's use of one tab: its lock, its deadline and its view of the tab's state.

use std::time::Duration;

use tokio::time::Instant;

use super::env::PageEnv;
use super::{MIN_REPLY_TIMEOUT, Result};
use crate::base::error::fail;
use crate::base::geometry::ViewportPoint;
use crate::base::ids::TabId;
use crate::base::text::quote;
use crate::tabs::{Pointer, Tab, TabLock, TabSet};

/// How long a call with no timeout of its own waits for those before it, which may be waiting for an approval.
const LOCK_TIMEOUT: Duration = Duration::from_secs(120);

pub(crate) struct Page<'e> {
    pub(super) env: &'e PageEnv,
    pub tab: TabId,
    timeout: Duration,
    /// By the clock of `env`.
    deadline: Instant,
    _lock: Option<TabLock>,
}

impl<'e> Page<'e> {
    /// Locks the tab, and gives whatever is loading in it some time to finish.
    pub async fn lock_ready(env: &'e PageEnv, tab: TabId, default_timeout: Duration) -> Result<Self> {
        let mut page = Self::lock(env, tab, default_timeout).await?;
        page.check_usable()?;
        page.wait_for_pending_load().await?;
        page.check_usable()?;
        env.check_approved_document(tab)?;
        page.renew(default_timeout);
        Ok(page)
    }

    /// Locks the tab, in whatever state it is.
    #[tracing::instrument(name = "lock_tab", level = "debug", skip(env, default_timeout))]
    pub async fn lock(env: &'e PageEnv, tab: TabId, default_timeout: Duration) -> Result<Self> {
        let timeout = env.timeout_or(LOCK_TIMEOUT).max(MIN_REPLY_TIMEOUT);
        let Ok(lock) = tokio::time::timeout(timeout, TabLock::acquire(&env.browser, tab, &env.client_name)).await
        else {
            fail!(
                Timeout,
                "Another call is still using tab {tab}, so nothing was done. Try again, or use another tab."
            );
        };
        Ok(Self { _lock: Some(lock?), ..Self::observe(env, tab, default_timeout) })
    }

    /// Takes no lock, so other calls may act on the page meanwhile.
    pub fn observe(env: &'e PageEnv, tab: TabId, default_timeout: Duration) -> Self {
        let timeout = env.timeout_or(default_timeout);
        Self { env, tab, timeout, deadline: env.now() + timeout, _lock: None }
    }

    /// Gives the next step of a call the whole timeout again.
    pub fn renew(&mut self, default_timeout: Duration) {
        self.timeout = self.env.timeout_or(default_timeout);
        self.deadline = self.env.now() + self.timeout;
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(self.env.now())
    }

    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    pub(super) fn reply_timeout(&self) -> Duration {
        self.time_left().max(MIN_REPLY_TIMEOUT)
    }

    pub fn with_tab<T>(&self, read: impl FnOnce(&Tab) -> T) -> Result<T> {
        Ok(read(self.env.browser.tabs.lock().get(self.tab)?))
    }

    /// For a change that nobody waits for.
    pub fn with_tab_mut<T>(&self, change: impl FnOnce(&mut Tab) -> T) -> Result<T> {
        Ok(change(self.env.browser.tabs.lock().get_mut(self.tab)?))
    }

    /// For a change that the window shows. It does nothing if the tab has been closed.
    pub fn update_tab(&self, change: impl FnOnce(&mut Tab)) {
        self.env.browser.tabs.update(|tabs| tabs.get_mut(self.tab).map(change).ok());
    }

    pub fn is_closed(&self) -> bool {
        !self.env.browser.tabs.lock().contains(self.tab)
    }

    /// Shows the user where the client is acting.
    pub fn show_pointer(&self, at: ViewportPoint) {
        let pointer = Pointer { at, when: std::time::Instant::now() };
        self.update_tab(|tab| tab.presentation.surface_mut().pointer = Some(pointer));
    }

    /// Adds a warning to the tab's next result.
    pub fn warn(&self, warning: impl Into<String>) {
        // A closed tab has no next result.
        let _ = self.with_tab_mut(|tab| tab.pending.warn(warning));
    }

    pub fn check_usable(&self) -> Result<()> {
        self.with_tab(check_responsive)??;
        // The user may have opened a file that is outside the client's folders.
        if let Some(url) = self.with_tab(|tab| tab.navigation.url().cloned())? {
            self.env.files.scope().check_url(&url)?;
        }
        Ok(())
    }

    pub fn check_no_dialog(&self) -> Result<()> {
        self.with_tab(check_no_dialog)?
    }

    /// Waits until `check` returns something, or gives `None` after `timeout`. A dialog, a crash or the
    /// tab's closing ends the wait with an error.
    pub async fn until<T>(&self, timeout: Duration, mut check: impl FnMut(&Tab) -> Option<T>) -> Result<Option<T>> {
        // Even a timer of no length waits for the clock's next millisecond.
        if timeout.is_zero() {
            return self.with_tab(|tab| check_responsive(tab).map(|()| check(tab)))?;
        }
        let mut poll = |tabs: &TabSet| {
            let tab = tabs.get(self.tab)?;
            check_responsive(tab).map(|()| check(tab))
        };
        let found = self.env.browser.tabs.until(|tabs| poll(tabs).transpose());
        tokio::time::timeout(timeout, found).await.ok().transpose()
    }
}

/// Fails if a crash or a dialog keeps the page from answering.
pub(super) fn check_responsive(tab: &Tab) -> Result<()> {
    if let Some(reason) = tab.navigation.crash() {
        fail!(
            TabCrashed,
            "Tab {} has crashed: {reason}. Other tabs are unharmed. Reload it with browser_history, or navigate it \
             elsewhere.",
            tab.id()
        );
    }
    check_no_dialog(tab)
}

fn check_no_dialog(tab: &Tab) -> Result<()> {
    if let Some(dialog) = tab.prompts.dialog() {
        fail!(
            DialogOpen,
            "The page waits for an answer to its dialog {}. Answer it with browser_dialog.",
            quote(&dialog.message)
        );
    }
    Ok(())
}
