//! Asks the user about an action: before it if its control says what it does, and else when its request is held.

use super::action::Action;
use crate::page::error::PageError;
use crate::page::{MIN_REPLY_TIMEOUT, Result};
use crate::policy::{Activation, ApprovalRequest, Effect, is_plainly_consequential};
use crate::tabs::{Element, Frame, Tab};

const KIND: &str = "paying, ordering, deleting and sending";

impl Action<'_> {
    /// Whether the client's mode asks about a consequential action.
    pub(super) fn is_judged(&self) -> bool {
        self.page.env.authorizer.would_ask(Effect::HighRisk, KIND).unwrap_or(true)
    }

    /// The requests from now on count as effects of `activation`, which needs no question of its own.
    pub fn watch(&self, activation: Activation) {
        self.watch_as(activation, false);
    }

    fn watch_as(&self, activation: Activation, is_approved: bool) {
        let (is_judged, mut tabs) = (self.is_judged(), self.page.env.browser.tabs.lock());
        if is_judged {
            tabs.watch_requests(self.page.tab, activation, is_approved);
        } else if let Ok(tab) = tabs.get_mut(self.page.tab) {
            tab.requests.forget_cause();
        }
    }

    /// Asks for approval if what is about to be activated plainly pays, orders, deletes or sends.
    /// `true` means that the user was asked. The caller must then look at the page anew, and call this again.
    pub async fn authorize(&mut self, element: Option<&Element>, activation: Option<&Activation>) -> Result<bool> {
        let Some(activation) = activation else { return Ok(false) };
        let control = Some((element.map(|element| (element.document, element.id)), activation.words.clone()));
        let is_covered =
            self.approved == control || self.unconfirmed.take().is_some_and(|first| activation.confirms(&first));
        let needs_approval = is_plainly_consequential(activation)
            || self.page.with_tab(|tab| tab.requests.has_late_effect(activation))?;
        if !is_covered && !needs_approval {
            self.watch(activation.clone());
            return Ok(false);
        }
        let frame = element.map_or(Frame::TOP, |element| element.frame.clone());
        let was_asked = !is_covered
            && !self.page.env.authorizer.take_approval_of(&activation.label)
            && self.authorize_high_risk(KIND, activation.describe(), &frame).await?;
        self.approved = control;
        self.watch_as(activation.clone(), true);
        Ok(was_asked)
    }

    /// Succeeds if the action in `frame` is allowed, and the page is still the one that was asked about.
    /// `true` means that the user was asked just now.
    pub(in crate::page) async fn authorize_high_risk(
        &self,
        kind: &'static str,
        what: String,
        frame: &Frame,
    ) -> Result<bool> {
        let (page, effect) = (&self.page, Effect::HighRisk);
        if !page.env.authorizer.would_ask(effect, kind)? {
            return Ok(false);
        }
        let (document, top_origin) = page.with_tab(|tab| (tab.document(), tab.navigation.origin()))?;
        let origin = if frame.is_top() { top_origin } else { page.origin_of(frame).await? };
        let was_asked =
            page.env.authorizer.authorize(ApprovalRequest { effect, what, origin, kind: Some(kind) }).await?;
        if page.with_tab(Tab::document)? != document {
            return Err(PageError::approval_outdated());
        }
        Ok(was_asked)
    }

    /// Ends when the proxy holds a request that the user must be asked about.
    pub(in crate::page) fn request_held(&self) -> impl Future<Output = ()> + use<> {
        let (browser, id) = (self.page.env.browser.clone(), self.page.tab);
        async move { browser.tabs.until(|tabs| tabs.get(id).ok()?.requests.first_held().map(drop)).await }
    }

    /// Asks about the requests that are held. After a yes it waits for their answers.
    pub(in crate::page) async fn ask_about_held_requests(&self) -> Result<()> {
        let (page, id) = (&self.page, self.page.tab);
        let Some(what) = page.with_tab(|tab| {
            let (request, label) = tab.requests.first_held()?;
            let cause = if label.is_empty() { String::new() } else { format!(", as {label} does") };
            Some(format!("send {}{cause}", request.describe()))
        })?
        else {
            return Ok(());
        };
        let answer = self.authorize_high_risk(KIND, what, &self.frame).await;
        let sent = page.env.browser.tabs.update(|tabs| tabs.decide_held_requests(id, answer.is_ok()));
        answer.map_err(|error| error.context("The input reached the page, but its request was not sent."))?;
        if sent.is_empty() {
            page.warn("The page gave its request up while the person was being asked, so nothing was sent.");
        }
        let are_answered = |tab: &Tab| sent.iter().all(|request| !tab.network.is_open(*request)).then_some(());
        page.until(page.time_left().max(MIN_REPLY_TIMEOUT), are_answered).await.map(drop)
    }
}
