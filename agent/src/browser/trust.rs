//! Keeps a login and a caller's code from ever meeting in one document.
//!
//! Tabs that opened one another can script one another, and so count as one for as long as they live.

use super::{Conditions, State, Tab};
use crate::Result;
use crate::engine::{Order, TabId};
use crate::error::fail;
use crate::limits::Origin;

/// Whether something is so of the document shown, and of any that the tab has shown.
#[derive(Clone, Copy, Default)]
struct Mark {
    now: bool,
    ever: bool,
}

/// Whose proxy an instance's traffic passes.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum Proxy {
    /// The person's, or none.
    Trusted,
    Callers,
    /// A caller's, with certificates unchecked: it can read https too.
    Reading,
}

const SET: Mark = Mark { now: true, ever: true };

#[derive(Clone, Copy)]
pub(crate) struct Trust {
    /// The tab that the first of its relatives was opened from.
    family: TabId,
    has_relatives: bool,
    tampered: Mark,
    next_is_tampered: bool,
    login: Mark,
}

impl Trust {
    pub fn new(tab: TabId) -> Self {
        Self {
            family: tab,
            has_relatives: false,
            tampered: Mark::default(),
            next_is_tampered: false,
            login: Mark::default(),
        }
    }

    pub fn holds_login(&self) -> bool {
        self.login.now
    }

    pub(super) fn note_fresh_document(&mut self) {
        if !self.has_relatives {
            (self.tampered.now, self.login.now) = (false, false);
        }
        if std::mem::take(&mut self.next_is_tampered) {
            self.tampered = SET;
        }
    }

    /// Which earlier document has come back is not known, so the worst is assumed.
    pub(super) fn note_return(&mut self) {
        (self.tampered.now, self.login.now) = (self.tampered.ever, self.login.ever);
    }
}

impl State {
    pub(super) fn join_family(&mut self, popup: TabId, opener: TabId) {
        let Ok(Tab { trust, .. }) = self.tab_mut(opener) else { return };
        trust.has_relatives = true;
        let trust = *trust;
        if let Ok(popup) = self.tab_mut(popup) {
            popup.trust = trust;
        }
    }

    /// A caller's code or content is in the tab's document.
    pub fn note_tampering(&mut self, id: TabId) {
        self.family_of(id).for_each(|tab| tab.trust.tampered = SET);
    }

    pub fn check_holds_no_login(&self, id: TabId) -> Result<()> {
        if self.tab(id)?.trust.holds_login() {
            fail!(
                Denied,
                "A saved login has been filled into the page in tab {id}, so eval, inject and cdp are refused there in every mode. Go on to the next page, or use a new tab."
            );
        }
        Ok(())
    }

    /// As [`Self::note_tampering`] beforehand, when it is not known which document will get it.
    pub fn permit_tampering(&mut self, id: TabId) -> Result<()> {
        self.check_holds_no_login(id)?;
        self.note_tampering(id);
        let tab = self.tab_mut(id)?;
        tab.trust.next_is_tampered |= tab.is_navigating();
        Ok(())
    }

    /// A rule has answered a request. One that was no known tab's may have been any tab's.
    pub(super) fn note_mock(&mut self, id: TabId, is_document: bool) {
        match self.tab_mut(id) {
            Ok(tab) if is_document => tab.trust.next_is_tampered = true,
            Ok(_) => self.note_tampering(id),
            Err(_) => self.tabs.iter_mut().for_each(|tab| tab.trust.tampered = SET),
        }
    }

    /// Refuses new conditions that would reach a login, and marks the pages that they will reach.
    pub(super) fn permit_conditions(&mut self, wanted: &Conditions) -> Result<()> {
        let now = &self.conditions;
        let adds_code = wanted.injections.iter().any(|script| !now.injections.contains(script))
            || (wanted.css != now.css && !wanted.css.is_empty());
        let opens_proxy = self.proxy == Proxy::Callers && !wanted.policy.unverified.is_empty();
        if let Some(tab) = self.tabs.iter().find(|tab| tab.trust.holds_login()).filter(|_| adds_code || opens_proxy) {
            fail!(
                Denied,
                "A saved login has been filled into the page in tab {}, which this would reach too, so it is refused in every mode. Take that tab to another page, or close it.",
                tab.id
            );
        }
        if opens_proxy {
            self.proxy = Proxy::Reading;
        }
        if adds_code || now.tampers() {
            for tab in &mut self.tabs {
                tab.trust.tampered = SET;
                tab.trust.next_is_tampered |= tab.is_navigating();
            }
        }
        Ok(())
    }

    /// After a tab's history has changed, or the tab has gone.
    pub(super) fn sync_trust(&mut self, id: TabId) {
        if self.conditions.tampers() {
            self.note_tampering(id);
        }
        let guards_login = self.tabs.iter().any(|tab| tab.trust.holds_login());
        if std::mem::replace(&mut self.conditions.policy.guards_login, guards_login) != guards_login {
            drop(self.engine.order(Order::SetPolicy(Box::new(self.conditions.policy.clone()))));
        }
    }

    /// Marks the tab as holding a login for `origin`, if it may be given one.
    pub fn permit_login(&mut self, id: TabId, origin: &Origin) -> Result<()> {
        if self.proxy == Proxy::Reading || (self.proxy == Proxy::Callers && !origin.as_str().starts_with("https:")) {
            fail!(
                Denied,
                "This instance's proxy was chosen by a caller and could read the password, so the page gets no login. Use an instance with no proxy of its own."
            );
        }
        let trust = self.tab(id)?.trust;
        if trust.tampered.now || trust.next_is_tampered {
            let remedy = if trust.has_relatives { "Open it in a new tab" } else { "Load it again" };
            fail!(
                Denied,
                "A caller has scripted, injected into or mocked this page, so it gets no login. {remedy}, with no injected script, CSS or rule in force."
            );
        }
        self.family_of(id).for_each(|tab| tab.trust.login = SET);
        self.sync_trust(id);
        Ok(())
    }

    fn family_of(&mut self, id: TabId) -> impl Iterator<Item = &mut Tab> {
        let family = self.tab(id).ok().map(|tab| tab.trust.family);
        self.tabs.iter_mut().filter(move |tab| Some(tab.trust.family) == family)
    }
}
