//! Who uses a tab: the client that owns it, the calls that act in it, and the user.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::OwnedMutexGuard;

use super::browser::Browser;
use crate::Result;
use crate::base::ids::{ClientId, TabId};
use crate::engine::{Answer, Prompt};

const EFFECT_OF_PRESS: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct Ownership {
    /// The client whose current tab this is.
    owner: Option<ClientId>,
    /// The name of the client that last owned it or acted in it.
    owner_name: String,
    handover: Option<String>,
    user_acted_last: bool,
    last_press: Option<Instant>,
    active_calls: usize,
    last_call_ended: Option<Instant>,
    lock: Arc<tokio::sync::Mutex<()>>,
}

impl Ownership {
    /// A console message takes a longer way than a script's answer, and so can come just after its call has ended.
    pub(super) fn may_log_for_call(&self) -> bool {
        self.has_active_call() || self.last_call_ended.is_some_and(|time| time.elapsed() < Duration::from_secs(1))
    }

    pub fn owner(&self) -> Option<ClientId> {
        self.owner
    }

    /// The name of the client that owns the tab, acts in it or has handed it over.
    pub fn client_name(&self) -> Option<&str> {
        (self.is_driven() || self.handover.is_some()).then_some(&self.owner_name)
    }

    pub fn is_driven(&self) -> bool {
        self.owner.is_some() || self.has_active_call()
    }

    pub fn has_active_call(&self) -> bool {
        self.active_calls > 0
    }

    /// Whether the user has pressed something here since the last tool call.
    pub fn user_acted_last(&self) -> bool {
        self.user_acted_last
    }

    pub fn user_acted(&mut self) {
        self.user_acted_last = true;
        self.last_press = Some(Instant::now());
    }

    /// Whether what the page does now may be the user's doing. Each press counts once.
    pub(super) fn take_recent_press(&mut self) -> bool {
        self.user_acted_last && self.last_press.take().is_some_and(|time| time.elapsed() < EFFECT_OF_PRESS)
    }

    /// What a client that has handed the tab over asks of the user.
    pub fn handover(&self) -> Option<&str> {
        self.handover.as_deref()
    }

    pub fn hand_over(&mut self, client_name: &str, message: String) {
        client_name.clone_into(&mut self.owner_name);
        self.handover = Some(message);
    }

    pub fn end_handover(&mut self) {
        self.handover = None;
    }

    pub(super) fn claim(&mut self, client: ClientId, name: &str) {
        self.owner = Some(client);
        name.clone_into(&mut self.owner_name);
    }

    /// Whether `client` was the owner.
    pub(super) fn release(&mut self, client: ClientId) -> bool {
        self.owner.take_if(|owner| *owner == client).is_some()
    }
}

/// While it is held, no other call acts on the tab, and the tab's prompts are answered for the call.
pub(crate) struct TabLock {
    browser: Arc<Browser>,
    tab: TabId,
    _guard: OwnedMutexGuard<()>,
}

impl TabLock {
    /// Waits for the calls before this one.
    pub async fn acquire(browser: &Arc<Browser>, id: TabId, client_name: &str) -> Result<Self> {
        let lock = browser.tabs.lock().get(id)?.ownership.lock.clone();
        let guard = lock.lock_owned().await;
        browser.tabs.update(|tabs| {
            let tab = tabs.get_mut(id)?;
            tab.ownership.active_calls += 1;
            tab.ownership.user_acted_last = false;
            client_name.clone_into(&mut tab.ownership.owner_name);
            tab.navigation.take_failure();
            if matches!(tab.prompts.open(), Some((_, Prompt::Leave))) {
                tabs.answer(id, Answer::Dismiss);
            }
            tabs.sync_views();
            Ok(Self { browser: browser.clone(), tab: id, _guard: guard })
        })
    }
}

impl Drop for TabLock {
    fn drop(&mut self) {
        self.browser.tabs.update(|tabs| {
            if let Ok(tab) = tabs.get_mut(self.tab) {
                tab.ownership.active_calls -= 1;
                tab.ownership.last_call_ended = Some(Instant::now());
                tab.prompts.withdraw_files();
            }
            tabs.end_watched_action(self.tab);
            tabs.sync_views();
        });
    }
}
