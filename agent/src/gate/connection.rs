//! A client that is approved once, when it connects, and then sends a tool's methods itself.

use serde_json::Value;

use super::audit_guard::AuditGuard;
use super::client::Client;
use super::context::ToolContext;
use super::invocation::{CallKind, CommonValues, Nesting};
use super::spec::Spec;
use crate::Result;
use crate::base::error::fail;
use crate::base::ids::TabId;
use crate::policy::{ApprovalRequest, Authorizer, Verdict};

pub(crate) struct ApprovedConnection {
    client: Client,
    spec: &'static Spec,
}

impl ApprovedConnection {
    /// Asks the user to let the client do `what`, if its mode says so.
    pub async fn open(client: Client, spec: &'static Spec, what: &str, logged: &Value) -> Result<Self> {
        let connection = Self { client, spec };
        let audit = AuditGuard::begin(&connection.client, spec.name, logged);
        if let Err(error) = connection.check_still_allowed() {
            return audit.refuse(error);
        }
        let nesting =
            Nesting { kind: CallKind::Top, outer: None, approvals: audit.approvals.clone(), log: audit.log.clone() };
        let context = connection.context(None, nesting);
        context.secrets().refresh().await;
        let outcome = context.approvals().authorize(ApprovalRequest::once(what.to_owned())).await;
        audit.end(outcome).map(|_| connection)
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    /// Ends when the user has stopped every agent, or has chosen a mode that forbids this connection.
    pub async fn revoked(&self) {
        let mut changes = self.client.services().main.supervision.changes();
        while self.check_still_allowed().is_ok() && changes.changed().await.is_ok() {}
    }

    fn check_still_allowed(&self) -> Result<()> {
        if self.client.services().main.supervision.lock().agents_stopped() {
            fail!(Denied, "The person has stopped every agent in this browser.");
        }
        let mode = self.client.mode();
        if matches!(mode.judge(self.spec.effect), Verdict::Deny) {
            fail!(Denied, "In {mode} mode clients may only read, and this connection could do anything.");
        }
        Ok(())
    }

    pub fn context_for(&self, tab: Option<TabId>) -> ToolContext {
        let nesting = Nesting {
            kind: CallKind::Preapproved,
            outer: None,
            approvals: Default::default(),
            log: Default::default(),
        };
        self.context(tab, nesting)
    }

    /// Writes a line of the audit log when `work` ends.
    pub async fn audited<T>(
        &self,
        context: &ToolContext,
        logged: &Value,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let mut audit = AuditGuard::begin(&self.client, self.spec.name, logged);
        audit.origin = context.tabs().named().and_then(|_| context.origin_of(logged));
        audit.end(work.await)
    }

    fn context(&self, tab_id: Option<TabId>, nesting: Nesting) -> ToolContext {
        let (browser, common) =
            (self.client.services().main.clone(), CommonValues { tab_id, ..CommonValues::default() });
        ToolContext::new(&self.client, browser, self.spec, common, nesting)
    }
}
