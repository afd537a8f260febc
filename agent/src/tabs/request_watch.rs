//! Decides which of a tab's requests may leave, while a client that needs approvals acts in it.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use url::Url;

use super::set::TabSet;
use crate::base::ids::TabId;
use crate::engine::{Command, GlobalCommand, RequestId};
use crate::policy::{Activation, OutgoingRequest, Risk, Trigger, judge};

/// For this long after an action, a consequential request still counts as its effect.
const LATE_EFFECT: Duration = Duration::from_secs(10);
const MAX_REMEMBERED: usize = 64;

#[derive(Default)]
pub(crate) struct RequestWatch {
    is_holding: bool,
    cause: Option<Cause>,
    /// They wait for the running action to ask the user.
    held: VecDeque<(RequestId, OutgoingRequest)>,
    /// A page may try again by itself.
    refused: VecDeque<OutgoingRequest>,
    /// Where the page posts to with no action, as when it polls.
    background: VecDeque<String>,
    /// A request came too late to be asked about, so its control is asked about before the next press.
    late_label: Option<String>,
}

struct Cause {
    activation: Activation,
    document: u64,
    is_approved: bool,
    has_sent: bool,
    ended: Option<Instant>,
}

enum Decision {
    Send,
    Ask,
    Refuse,
}

impl RequestWatch {
    /// The oldest request that waits for an answer, and the label of what caused it.
    pub fn first_held(&self) -> Option<(&OutgoingRequest, &str)> {
        Some((&self.held.front()?.1, &self.cause.as_ref()?.activation.label))
    }
    /// The last action in `document`, if it was approved and has sent nothing.
    pub fn unconfirmed(&self, document: u64) -> Option<Activation> {
        let cause = self.cause.as_ref()?;
        (cause.is_approved && !cause.has_sent && cause.document == document).then(|| cause.activation.clone())
    }

    pub fn has_late_effect(&self, activation: &Activation) -> bool {
        self.late_label.as_ref() == Some(&activation.label)
    }

    /// What comes next is covered by an approval of its own.
    pub fn forget_cause(&mut self) {
        self.cause = None;
    }

    pub(super) fn request_ended(&mut self, id: RequestId) {
        self.held.retain(|(held, _)| *held != id);
    }

    fn decide(&mut self, request: &OutgoingRequest, document: u64, page: Option<&Url>) -> Decision {
        let cause = self.cause.as_mut().filter(|cause| {
            let lingers = !matches!(cause.activation.trigger, Trigger::Link | Trigger::Editing);
            cause.document == document && cause.ended.is_none_or(|ended| lingers && ended.elapsed() < LATE_EFFECT)
        });
        let (was_refused, endpoint) = (self.refused.contains(request), request.endpoint());
        let Some(cause) = cause else {
            remember(&mut self.background, endpoint);
            return if was_refused { Decision::Refuse } else { Decision::Send };
        };
        let risk = if was_refused { Risk::Consequential } else { judge(&cause.activation, request) };
        let is_incidental =
            self.background.contains(&endpoint) || page.is_some_and(|page| is_cross_site(page, request));
        match (risk, cause.ended) {
            (Risk::Harmless, _) => Decision::Send,
            _ if cause.is_approved => {
                cause.has_sent = true;
                Decision::Send
            }
            (Risk::Consequential, Some(_)) => {
                self.late_label = Some(cause.activation.label.clone());
                Decision::Refuse
            }
            (Risk::Unknown, Some(_)) => Decision::Send,
            (Risk::Unknown, None) if is_incidental => Decision::Send,
            (_, None) => Decision::Ask,
        }
    }
}

fn is_cross_site(page: &Url, request: &OutgoingRequest) -> bool {
    let site = |url: &Url| url.domain().and_then(psl::domain_str).or(url.host_str()).map(str::to_owned);
    site(page) != site(&request.url)
}

fn remember<T: PartialEq>(list: &mut VecDeque<T>, item: T) {
    if !list.contains(&item) {
        list.push_front(item);
        list.truncate(MAX_REMEMBERED);
    }
}

impl TabSet {
    /// From now on the tab's requests are judged as effects of `activation`.
    pub fn watch_requests(&mut self, id: TabId, activation: Activation, is_approved: bool) {
        let Ok(tab) = self.get_mut(id) else { return };
        let document = tab.navigation.documents();
        tab.requests.cause = Some(Cause { activation, document, is_approved, has_sent: false, ended: None });
        if !std::mem::replace(&mut tab.requests.is_holding, true) {
            self.engine.notify(id, Command::HoldRequests(true));
        }
    }

    /// Gives the user's answer to every request that is held, and returns them. A yes covers the rest of the action.
    pub fn decide_held_requests(&mut self, id: TabId, sends: bool) -> Vec<RequestId> {
        let Ok(tab) = self.get_mut(id) else { return Vec::new() };
        let watch = &mut tab.requests;
        let held = std::mem::take(&mut watch.held);
        if let Some(cause) = watch.cause.as_mut().filter(|_| sends) {
            (cause.is_approved, cause.has_sent) = (true, true);
        }
        for (_, request) in &held {
            watch.refused.retain(|refused| refused != request);
            if !sends {
                remember(&mut watch.refused, request.clone());
            }
        }
        held.into_iter().map(|(request, _)| request).inspect(|request| self.decide_request(*request, sends)).collect()
    }

    /// Nobody is left to ask about what is still held.
    pub(super) fn end_watched_action(&mut self, id: TabId) {
        let Ok(tab) = self.get_mut(id) else { return };
        if let Some(cause) = &mut tab.requests.cause {
            cause.ended.get_or_insert_with(Instant::now);
        }
        for (_, request) in &tab.requests.held {
            tab.pending.warn(refusal(request));
        }
        self.decide_held_requests(id, false);
    }

    pub(super) fn request_held(&mut self, id: TabId, number: RequestId, request: OutgoingRequest) {
        let Ok(tab) = self.get_mut(id) else { return self.decide_request(number, false) };
        if tab.ownership.user_acted_last() {
            tab.requests = RequestWatch { held: std::mem::take(&mut tab.requests.held), ..RequestWatch::default() };
            self.engine.notify(id, Command::HoldRequests(false));
            return self.decide_request(number, true);
        }
        match tab.requests.decide(&request, tab.navigation.documents(), tab.navigation.url()) {
            Decision::Send => self.decide_request(number, true),
            Decision::Ask => tab.requests.held.push_back((number, request)),
            Decision::Refuse => {
                tab.pending.warn(refusal(&request));
                remember(&mut tab.requests.refused, request);
                self.decide_request(number, false);
            }
        }
    }

    fn decide_request(&self, id: RequestId, sends: bool) {
        drop(self.engine.global(GlobalCommand::DecideRequest { id, sends }));
    }
}

fn refusal(request: &OutgoingRequest) -> String {
    format!(
        "The page tried to send {} after the action had ended. That needs an approval, so it was not sent. Repeat the \
         action to have the person asked.",
        request.endpoint()
    )
}
