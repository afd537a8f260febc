//! Keeps a login and a caller's code from ever meeting in one document.
//!
//! Tabs that opened one another can script one another, and so count as one for as long as they live.

use super::{State, Tab};
use crate::Result;
use crate::engine::TabId;
use crate::error::fail;

/// Whether something is so of the document shown, and of any that the tab has shown.
#[derive(Clone, Copy, Default)]
struct Mark {
    now: bool,
    ever: bool,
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

    /// As [`Self::note_tampering`] beforehand, when it is not known which document will get it.
    pub fn permit_tampering(&mut self, id: TabId, tool: &str) -> Result<()> {
        if self.tab(id)?.trust.holds_login() {
            fail!(
                Denied,
                "A saved login has been filled into the page in tab {id}, so {tool} is refused there in every mode. Go on to the next page, or use a new tab."
            );
        }
        self.note_tampering(id);
        let tab = self.tab_mut(id)?;
        tab.trust.next_is_tampered |= tab.is_navigating();
        Ok(())
    }

    /// Marks the tab as holding a login, if it may be given one.
    pub fn permit_login(&mut self, id: TabId) -> Result<()> {
        let trust = self.tab(id)?.trust;
        if trust.tampered.now || trust.next_is_tampered {
            let remedy = if trust.has_relatives { "Open it in a new tab" } else { "Load it again" };
            fail!(
                Denied,
                "A caller has scripted, injected into or mocked this page, so it gets no login. {remedy}, with no injected script, CSS or rule in force."
            );
        }
        self.family_of(id).for_each(|tab| tab.trust.login = SET);
        Ok(())
    }

    fn family_of(&mut self, id: TabId) -> impl Iterator<Item = &mut Tab> {
        let family = self.tab(id).ok().map(|tab| tab.trust.family);
        self.tabs.iter_mut().filter(move |tab| Some(tab.trust.family) == family)
    }
}
