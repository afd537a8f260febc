//! Judges an action by the client's mode, and asks the user where the mode says so.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::audit::Decision;
use super::client::Client;
use crate::base::error::fail;
use crate::base::ids::TabDocument;
use crate::policy::{ApprovalRequest, Authorizer, Consent, Effect, Mode, Question, Verdict};
use crate::tabs::{Supervision, Watched};
use crate::{Code, Error, Result};

const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);

/// One call's approvals.
pub(crate) struct Approvals {
    client: Client,
    tool: &'static str,
    /// The call is part of one that was allowed as a whole.
    is_preapproved: bool,
    state: Arc<Mutex<ApprovalState>>,
}

/// What has been decided about a call, and about any that it runs as part of itself.
#[derive(Default)]
pub(super) struct ApprovalState {
    pub decision: Decision,
    time_spent_asking: Duration,
    document: Option<TabDocument>,
    /// The element that the question about the whole call named.
    label: Option<String>,
    /// That question, if it named a site.
    for_site: Option<ApprovalRequest>,
}

impl Authorizer for Approvals {
    fn would_ask(&self, effect: Effect, what: &str) -> Result<bool> {
        if self.is_preapproved {
            return Ok(false);
        }
        let mode = self.client.mode();
        match mode.judge(effect) {
            Verdict::Allow => Ok(false),
            Verdict::Ask => Ok(true),
            Verdict::Deny => {
                self.decide(Decision::Refused);
                fail!(
                    Denied,
                    "In {mode} mode tools may only read, so {what} is refused. browser_set_mode changes the mode, \
                     with the person's consent."
                )
            }
        }
    }

    fn authorize(&self, request: ApprovalRequest) -> BoxFuture<'_, Result<bool>> {
        Box::pin(async move {
            if !self.would_ask(request.effect, self.tool)? {
                return Ok(false);
            }
            let grant = request.origin.clone().zip(request.kind);
            if grant.is_some_and(|grant| self.client.services().grants.lock().contains(&grant)) {
                self.decide(Decision::ApprovedForSite);
                return Ok(false);
            }
            self.ask(request).await.map(|()| true)
        })
    }

    fn take_approved_document(&self) -> Option<TabDocument> {
        self.state.lock().document.take()
    }

    fn take_approval_of(&self, label: &str) -> bool {
        self.state.lock().label.take_if(|approved| approved == label).is_some()
    }

    fn move_site_approval(&self, request: ApprovalRequest) {
        self.state.lock().for_site = Some(request);
    }

    fn site_approval(&self) -> Option<ApprovalRequest> {
        self.state.lock().for_site.clone()
    }

    fn time_spent_asking(&self) -> Duration {
        self.state.lock().time_spent_asking
    }
}

impl Approvals {
    pub(super) fn new(
        client: Client,
        tool: &'static str,
        is_preapproved: bool,
        state: Arc<Mutex<ApprovalState>>,
    ) -> Self {
        Self { client, tool, is_preapproved, state }
    }

    pub(super) fn state(&self) -> Arc<Mutex<ApprovalState>> {
        self.state.clone()
    }

    /// Ties the approval of the whole call to the document, and to the element, that its question was about.
    pub(super) fn bind(&self, document: Option<TabDocument>, label: Option<String>, request: ApprovalRequest) {
        let mut state = self.state.lock();
        state.for_site = Some(request).filter(|request| request.origin.is_some());
        state.document = document;
        state.label = label;
    }

    /// Asks in every mode.
    #[tracing::instrument(name = "approval", level = "debug", skip_all)]
    pub async fn ask(&self, request: ApprovalRequest) -> Result<()> {
        let services = self.client.services();
        let grant = request.origin.clone().zip(request.kind);
        let what = services.secrets.storage_redactor().text(&request.what).into_owned();
        let question = Question {
            client: self.client.session().name(),
            what: what.clone(),
            origin: request.origin,
            kind: grant.as_ref().map(|(_, kind)| (*kind).to_owned()),
        };
        let asked = Instant::now();
        let consent = tokio::time::timeout(ANSWER_TIMEOUT, self.put(question)).await;
        self.state.lock().time_spent_asking += asked.elapsed();
        match (consent, grant) {
            (Ok(Some(Consent::ForSite)), Some(grant)) => {
                services.grants.lock().insert(grant);
                self.decide(Decision::ApprovedForSite);
            }
            (Ok(Some(Consent::Once | Consent::ForSite)), _) => self.decide(Decision::Approved),
            (Ok(Some(Consent::No)), _) => {
                self.decide(Decision::Declined);
                fail!(
                    Denied,
                    "The person said no when asked to let you {what}. Do not try another way; ask them what they want."
                )
            }
            (Err(_), _) => {
                self.decide(Decision::Unanswered);
                fail!(
                    Denied,
                    "Nobody answered within {} s when asked to let you {what}. Ask the person before you try again.",
                    ANSWER_TIMEOUT.as_secs()
                )
            }
            (Ok(None), _) => return Err(self.no_approver_error(&what)),
        }
        Ok(())
    }

    /// Fails now if a question that the tool will ask later could not be answered.
    pub(super) fn ensure_approver(&self, effect: Effect) -> Result<()> {
        let may_pass = self.approver_name().is_some() || !self.client.services().grants.lock().is_empty();
        if self.would_ask(effect, self.tool)? && !may_pass {
            return Err(self.no_approver_error(&format!("use {}", self.tool)));
        }
        Ok(())
    }

    /// Where a question would be shown, in words.
    pub fn approver_name(&self) -> Option<&'static str> {
        let services = self.client.services();
        if services.main.has_window() {
            Some("the window")
        } else if self.client.approver().is_some() {
            Some("this client's person")
        } else if services.terminal.get().is_some() {
            Some("the browser's terminal")
        } else {
            None
        }
    }

    fn decide(&self, decision: Decision) {
        self.state.lock().decision = decision;
    }

    fn no_approver_error(&self, what: &str) -> Error {
        self.decide(Decision::NobodyToAsk);
        let mode = self.client.mode();
        let or_auto = if mode == Mode::Auto { "" } else { ", or with --mode auto" };
        Code::NeedsApproval.because(format!(
            "In {mode} mode you need a person's approval to {what}, and there is nobody to ask. They can start the \
             browser with --headed{or_auto}."
        ))
    }

    async fn put(&self, question: Question) -> Option<Consent> {
        let services = self.client.services();
        if services.main.has_window() {
            let supervision = &services.main.supervision;
            let (number, consent) = supervision.update(|supervision| supervision.ask(self.client.id(), question));
            let _withdraw = WithdrawOnDrop(supervision, number);
            return consent.await.ok();
        }
        for approver in self.client.approver().into_iter().chain(services.terminal.get()) {
            if let Some(consent) = approver(question.clone()).await {
                return Some(consent);
            }
        }
        None
    }
}

struct WithdrawOnDrop<'s>(&'s Watched<Supervision>, u64);

impl Drop for WithdrawOnDrop<'_> {
    fn drop(&mut self) {
        self.0.update(|supervision| supervision.withdraw(self.1));
    }
}
