//! Judges a deed by the client's mode, and where the mode says so, puts it to the person.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;
use tokio::time::Instant;

use super::{Call, ClientId, Decision};
use crate::Result;
use crate::browser::Browser;
use crate::error::fail;
use crate::limits::{Effect, Mode, Origin, Verdict};

const PATIENCE: Duration = Duration::from_secs(60);

/// Something that a call is about to do.
pub(crate) struct Deed {
    pub effect: Effect,
    /// In the imperative, naming the element: `click button "Pay"`.
    pub what: String,
    pub origin: Option<Origin>,
    /// What an approval for the whole site would cover. `None` offers no such approval.
    pub kind: Option<&'static str>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Question {
    pub client: String,
    pub what: String,
    pub origin: Option<Origin>,
    /// What [`Consent::ForSite`] would allow, if it is on offer.
    pub kind: Option<String>,
}

impl std::fmt::Display for Question {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let place = self.origin.as_ref().map(|origin| format!("On {origin}, ")).unwrap_or_default();
        write!(formatter, "{place}{} wants to {}", self.client, self.what)
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub enum Consent {
    No,
    Once,
    /// Until the browser closes.
    ForSite,
}

/// Puts a question to a person. `None` means that it could not. Dropping the future withdraws the question.
pub type Approver = Arc<dyn Fn(Question) -> BoxFuture<'static, Option<Consent>> + Send + Sync>;

/// A question that the window shows.
pub(crate) struct OpenQuestion {
    pub number: u64,
    pub client: ClientId,
    pub question: Question,
    pub answer: oneshot::Sender<Consent>,
}

impl Call {
    /// Whether the deed would be put to the person. It fails now if it is certain to be refused then.
    pub fn would_ask(&self, effect: Effect, what: &str) -> Result<bool> {
        let mode = self.client.mode();
        match mode.judge(effect) {
            _ if self.is_covered => Ok(false),
            Verdict::Allow => Ok(false),
            Verdict::Ask => Ok(true),
            Verdict::Deny => {
                self.decide(Decision::Refused);
                fail!(
                    Denied,
                    "In {mode} mode tools may only read, so {what} is refused. browser_set_mode changes the mode, with the person's consent."
                )
            }
        }
    }

    /// Lets the deed go ahead if the mode or the person allows it. `true` means that they were asked
    /// just now, so time has passed.
    pub async fn authorize(&self, deed: Deed) -> Result<bool> {
        if !self.would_ask(deed.effect, self.tool.spec.name)? {
            return Ok(false);
        }
        if deed.origin.clone().zip(deed.kind).is_some_and(|grant| self.commons().grants.lock().contains(&grant)) {
            self.decide(Decision::ApprovedForSite);
            return Ok(false);
        }
        self.ask(deed).await.map(|()| true)
    }

    /// Asks whatever the mode.
    pub async fn ask(&self, deed: Deed) -> Result<()> {
        let grant = deed.origin.clone().zip(deed.kind);
        let what = self.commons().secrets.for_records().text(&deed.what).into_owned();
        let question = Question {
            client: self.client.name(),
            what: what.clone(),
            origin: deed.origin,
            kind: grant.as_ref().map(|(_, kind)| (*kind).to_owned()),
        };
        let asked = Instant::now();
        let consent = tokio::time::timeout(PATIENCE, self.put(question)).await;
        self.progress.lock().paused += asked.elapsed();

        match (consent, grant) {
            (Ok(Some(Consent::ForSite)), Some(grant)) => {
                self.commons().grants.lock().insert(grant);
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
                    PATIENCE.as_secs()
                )
            }
            (Ok(None), _) => return Err(self.nobody_to_ask(&what)),
        }
        Ok(())
    }

    /// For a tool that asks only once it has found what to name.
    pub(super) fn foresee(&self, effect: Effect) -> Result<()> {
        let may_pass = self.asks_where().is_some() || !self.commons().grants.lock().is_empty();
        match self.would_ask(effect, self.tool.spec.name)? && !may_pass {
            true => Err(self.nobody_to_ask(&format!("use {}", self.tool.spec.name))),
            false => Ok(()),
        }
    }

    pub fn asks_where(&self) -> Option<&'static str> {
        let commons = self.commons();
        let places = [
            (commons.main.config.headed, "the window"),
            (self.client.approver.is_some(), "this client's person"),
            (commons.terminal.get().is_some(), "the browser's terminal"),
        ];
        places.into_iter().find_map(|(is_there, place)| is_there.then_some(place))
    }

    fn nobody_to_ask(&self, what: &str) -> crate::Error {
        self.decide(Decision::NobodyToAsk);
        crate::Code::NeedsApproval.because(format!("In {} mode you need a person's approval to {what}, and there is nobody to ask. They can start the browser with a window{}.", self.client.mode(), if self.client.mode() == Mode::Auto { "" } else { ", or with --mode auto" }))
    }

    async fn put(&self, question: Question) -> Option<Consent> {
        let commons = self.commons();
        if commons.main.config.headed {
            return ask_in_window(&commons.main, self.client.id(), question).await;
        }
        for approver in self.client.approver.iter().chain(commons.terminal.get()) {
            if let Some(consent) = approver(question.clone()).await {
                return Some(consent);
            }
        }
        None
    }
}

async fn ask_in_window(browser: &Browser, client: ClientId, question: Question) -> Option<Consent> {
    struct Withdraw<'b>(&'b Browser, u64);

    impl Drop for Withdraw<'_> {
        fn drop(&mut self) {
            self.0.update(|state| state.questions.retain(|open| open.number != self.1));
        }
    }

    static NEXT: AtomicU64 = AtomicU64::new(0);
    let (number, (answer, consent)) = (NEXT.fetch_add(1, Ordering::Relaxed), oneshot::channel());
    let _withdraw = Withdraw(browser, number);
    browser.update(|state| state.questions.push(OpenQuestion { number, client, question, answer }));
    consent.await.ok()
}
