//! Keeps a saved login and a caller's code out of the same document.
//!
//! A document is tainted once a caller's code or content is in it. Tabs that opened one another can
//! script one another, so they form a group that counts as one document for as long as they live.

use super::overrides::Overrides;
use super::set::TabSet;
use super::tab::Tab;
use crate::Result;
use crate::base::error::fail;
use crate::base::ids::TabId;
use crate::base::origin::Origin;
use crate::engine::GlobalCommand;

/// Whether something is true of the document that is shown, and of any that the tab has shown.
#[derive(Clone, Copy, Default)]
struct Taint {
    now: bool,
    ever: bool,
}

const TAINTED: Taint = Taint { now: true, ever: true };

/// Whose proxy an instance's traffic passes on its way out.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum UpstreamProxy {
    /// The user's, or none.
    Trusted,
    Callers,
    /// A caller's, with certificates unchecked, so that it can read https too.
    Intercepting,
}

#[derive(Clone, Copy)]
pub(crate) struct LoginIsolation {
    /// The first tab of the group.
    opener_group: TabId,
    is_in_group: bool,
    by_caller: Taint,
    next_is_tainted: bool,
    by_login: Taint,
}

impl LoginIsolation {
    pub(super) fn new(tab: TabId) -> Self {
        Self {
            opener_group: tab,
            is_in_group: false,
            by_caller: Taint::default(),
            next_is_tainted: false,
            by_login: Taint::default(),
        }
    }

    pub fn holds_login(&self) -> bool {
        self.by_login.now
    }

    pub(super) fn document_loaded(&mut self) {
        if !self.is_in_group {
            self.by_caller.now = false;
            self.by_login.now = false;
        }
        if std::mem::take(&mut self.next_is_tainted) {
            self.by_caller = TAINTED;
        }
    }

    /// Which earlier document has come back is not known, so the worst is assumed.
    pub(super) fn document_restored(&mut self) {
        self.by_caller.now = self.by_caller.ever;
        self.by_login.now = self.by_login.ever;
    }
}

impl TabSet {
    pub fn has_callers_proxy(&self) -> bool {
        self.upstream != UpstreamProxy::Trusted
    }

    pub(super) fn join_opener_group(&mut self, popup: TabId, opener: TabId) {
        let Ok(opener) = self.get_mut(opener) else { return };
        opener.isolation.is_in_group = true;
        let isolation = opener.isolation;
        if let Ok(popup) = self.get_mut(popup) {
            popup.isolation = isolation;
        }
        self.withhold_tabs_with_logins();
    }

    fn taint(&mut self, id: TabId) {
        self.opener_group(id).for_each(|tab| tab.isolation.by_caller = TAINTED);
    }

    pub fn check_holds_no_login(&self, id: TabId) -> Result<()> {
        if self.get(id)?.isolation.holds_login() {
            fail!(
                Denied,
                "A saved login has been filled into the page in tab {id}, so eval, inject and cdp are refused there \
                 in every mode. Go on to the next page, or use a new tab."
            );
        }
        Ok(())
    }

    /// Taints the tab before a caller's code is sent to it. A document that is on its way may get the code instead.
    pub fn permit_callers_code(&mut self, id: TabId) -> Result<()> {
        self.check_holds_no_login(id)?;
        self.taint(id);
        let tab = self.get_mut(id)?;
        tab.isolation.next_is_tainted |= tab.navigation.is_navigating();
        Ok(())
    }

    /// A rule has answered a request. One from no known tab may have been any tab's.
    pub(super) fn taint_by_mock(&mut self, id: TabId, is_document: bool) {
        match self.get_mut(id) {
            Ok(tab) if is_document => tab.isolation.next_is_tainted = true,
            Ok(_) => self.taint(id),
            Err(_) => self.all_mut().iter_mut().for_each(|tab| tab.isolation.by_caller = TAINTED),
        }
    }

    /// Refuses new overrides that would reach a login, and taints the pages that they will reach.
    pub(super) fn permit_overrides(&mut self, wanted: &Overrides) -> Result<()> {
        let now = &self.overrides;
        let adds_code = wanted.injections.iter().any(|script| !now.injections.contains(script))
            || (wanted.css != now.css && !wanted.css.is_empty());
        let lets_proxy_intercept = self.upstream == UpstreamProxy::Callers && !wanted.policy.unverified.is_empty();
        if (adds_code || lets_proxy_intercept)
            && let Some(tab) = self.all().iter().find(|tab| tab.isolation.holds_login())
        {
            fail!(
                Denied,
                "A saved login has been filled into the page in tab {}, which this would reach too, so it is refused \
                 in every mode. Take that tab to another page, or close it.",
                tab.id()
            );
        }
        if adds_code || now.taints_pages() {
            for tab in self.all_mut() {
                tab.isolation.by_caller = TAINTED;
                tab.isolation.next_is_tainted |= tab.navigation.is_navigating();
            }
        }
        if lets_proxy_intercept {
            self.upstream = UpstreamProxy::Intercepting;
        }
        Ok(())
    }

    /// To be called after a tab's history has changed, or the tab has gone.
    pub(super) fn sync_isolation(&mut self, id: TabId) {
        self.withhold_tabs_with_logins();
        if self.overrides.taints_pages() || self.get(id).is_ok_and(|tab| tab.debugging.is_attached()) {
            self.taint(id);
        }
        let holds_login = self.all().iter().any(|tab| tab.isolation.holds_login());
        if self.overrides.policy.protects_login != holds_login {
            self.overrides.policy.protects_login = holds_login;
            drop(self.engine.global(GlobalCommand::SetPolicy(Box::new(self.overrides.policy.clone()))));
        }
    }

    /// Marks the tab as holding a login for `origin`, if it may be given one.
    pub fn permit_login(&mut self, id: TabId, origin: &Origin) -> Result<()> {
        let proxy_can_read = match self.upstream {
            UpstreamProxy::Trusted => false,
            UpstreamProxy::Callers => !origin.as_str().starts_with("https:"),
            UpstreamProxy::Intercepting => true,
        };
        if proxy_can_read {
            fail!(
                Denied,
                "This instance's proxy was chosen by a caller and could read the password, so the page gets no login. \
                 Use an instance with no proxy of its own."
            );
        }
        let tab = self.get(id)?;
        if tab.debugging.is_attached() || tab.debugging.context.is_some() {
            fail!(
                Denied,
                "A client of the debugging port can read this tab, so it gets no login. Disconnect that client, and \
                 load the page again."
            );
        }
        let isolation = tab.isolation;
        if isolation.by_caller.now || isolation.next_is_tainted {
            let advice = if isolation.is_in_group { "Open it in a new tab" } else { "Load it again" };
            fail!(
                Denied,
                "A caller has scripted, injected into or mocked this page, so it gets no login. {advice}, with no \
                 injected script, CSS or rule in force."
            );
        }
        self.opener_group(id).for_each(|tab| tab.isolation.by_login = TAINTED);
        self.sync_isolation(id);
        Ok(())
    }

    fn opener_group(&mut self, id: TabId) -> impl Iterator<Item = &mut Tab> {
        let group = self.get(id).ok().map(|tab| tab.isolation.opener_group);
        self.all_mut().iter_mut().filter(move |tab| Some(tab.isolation.opener_group) == group)
    }
}
