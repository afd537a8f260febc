//! What is put to the user before an action, and who decides whether to ask.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};

use super::mode::Effect;
use crate::Result;
use crate::base::ids::TabDocument;
use crate::base::origin::Origin;

/// Something that a call is about to do.
#[derive(Clone)]
pub(crate) struct ApprovalRequest {
    pub effect: Effect,
    /// In the imperative, naming the element: `click button "Pay"`.
    pub what: String,
    pub origin: Option<Origin>,
    /// What an approval for the whole site would cover. `None` offers no such approval.
    pub kind: Option<&'static str>,
}

impl ApprovalRequest {
    /// A high-risk action that belongs to no site, and so is approved one time only.
    pub fn once(what: String) -> Self {
        Self { effect: Effect::HighRisk, what, origin: None, kind: None }
    }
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

/// Puts a question to a user. `None` means that it could not. Dropping the future withdraws the question.
pub type Approver = Arc<dyn Fn(Question) -> BoxFuture<'static, Option<Consent>> + Send + Sync>;

/// Decides whether one call's actions may go ahead.
pub(crate) trait Authorizer: Send + Sync {
    /// Whether the user would be asked. It fails if the mode forbids the action.
    fn would_ask(&self, effect: Effect, what: &str) -> Result<bool>;

    /// Succeeds if the action may go ahead. `true` means that the user was asked just now, so time has passed.
    fn authorize(&self, request: ApprovalRequest) -> BoxFuture<'_, Result<bool>>;

    /// The document that the call as a whole was approved for. It is given only once.
    fn take_approved_document(&self) -> Option<TabDocument>;

    /// Whether the call's approval named the element with this label. That counts only once.
    fn take_approval_of(&self, label: &str) -> bool;

    /// The approval of the whole call, if it was given for one site. A frame of another site needs its own.
    fn site_approval(&self) -> Option<ApprovalRequest> {
        None
    }

    /// Notes that the call has been allowed for another site, so that it is not asked about again.
    fn move_site_approval(&self, _: ApprovalRequest) {}

    /// No timeout counts this time.
    fn time_spent_asking(&self) -> Duration;
}

/// For what the user does themselves.
pub(crate) struct AllowAll;

impl Authorizer for AllowAll {
    fn would_ask(&self, _: Effect, _: &str) -> Result<bool> {
        Ok(false)
    }

    fn authorize(&self, _: ApprovalRequest) -> BoxFuture<'_, Result<bool>> {
        Box::pin(async { Ok(false) })
    }

    fn take_approved_document(&self) -> Option<TabDocument> {
        None
    }

    fn take_approval_of(&self, _: &str) -> bool {
        false
    }

    fn time_spent_asking(&self) -> Duration {
        Duration::ZERO
    }
}
