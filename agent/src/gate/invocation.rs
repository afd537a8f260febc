//! The steps that every call goes through.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;
use tracing::Instrument;

use super::approval_text::describe_call;
use super::approvals::ApprovalState;
use super::arguments;
use super::audit_guard::AuditGuard;
use super::client::Client;
use super::context::ToolContext;
use super::observer::FinishedCall;
use super::output::ToolOutput;
use super::spec::CommonArgs;
use super::tool::ToolDef;
use crate::base::error::fail;
use crate::base::ids::TabId;
use crate::page::ActionLog;
use crate::policy::{Authorizer, Effect};
use crate::tabs::Tab;
use crate::{Code, Result};

/// How a call came to be made.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum CallKind {
    /// By a client.
    Top,
    /// As a step of a batch or a skill. It is authorized and logged by itself.
    Step,
    /// By a tool, as part of a call that was allowed as a whole.
    Preapproved,
}

/// The arguments that the gate handles for every tool that takes them.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct CommonValues {
    pub tab_id: Option<TabId>,
    pub timeout_ms: Option<u64>,
    pub max_chars: Option<usize>,
    pub cursor: Option<String>,
    pub path: Option<String>,
}

/// Where a call stands among others, and what it shares with them.
pub(super) struct Nesting<'c> {
    pub kind: CallKind,
    /// Its `tabId` and `timeoutMs` are this call's defaults.
    pub outer: Option<&'c ToolContext>,
    pub approvals: Arc<Mutex<ApprovalState>>,
    pub log: Arc<Mutex<ActionLog>>,
}

/// A call whose arguments fit its tool's schema.
pub(super) struct Invocation {
    tool: &'static ToolDef,
    arguments: Value,
    context: ToolContext,
}

impl Invocation {
    /// Runs a client's call, or with `outer` one step of that call, and logs it.
    pub async fn run(client: &Client, outer: Option<&ToolContext>, name: &str, arguments: Value) -> Result<ToolOutput> {
        let tool = client.services().registry.find(name).map_or("unknown", |entry| entry.name);
        let span = tracing::info_span!("call", tool, client = client.session().name());
        let logged = async {
            let mut audit = AuditGuard::begin(client, name, &arguments);
            let kind = if outer.is_some() { CallKind::Step } else { CallKind::Top };
            let nesting = Nesting { kind, outer, approvals: audit.approvals.clone(), log: audit.log.clone() };
            let outcome = match Self::validate(client, name, arguments, nesting) {
                Ok(invocation) => {
                    audit.origin = invocation.context.origin_of(&invocation.arguments);
                    match outer {
                        Some(outer) => invocation.perform_step_of(outer).await,
                        None => invocation.perform_paged().await,
                    }
                }
                Err(error) => Err(error),
            };
            audit.end(outcome)
        };
        logged.instrument(span).await
    }

    pub fn validate(client: &Client, name: &str, arguments: Value, nesting: Nesting) -> Result<Self> {
        let entry = client.services().registry.find(name)?;
        let spec = entry.spec();
        let mut arguments = arguments::check(entry.name, &entry.accepts, arguments)?;
        arguments.extend(entry.fixed.clone());
        let arguments = Value::Object(arguments);

        let mut common =
            CommonValues::deserialize(&arguments).map_err(|error| Code::InvalidArgs.because(error.to_string()))?;
        if !spec.takes(CommonArgs::OutputPath) {
            common.path = None;
        }
        if let Some(outer) = nesting.outer {
            common.tab_id = common.tab_id.or(outer.common.tab_id);
            common.timeout_ms = common.timeout_ms.or(outer.common.timeout_ms);
        }
        let browser = match client.session().browser() {
            Err(_) if !spec.needs_instance => client.services().main.clone(),
            browser => browser?,
        };
        Ok(Self { tool: entry.tool, arguments, context: ToolContext::new(client, browser, spec, common, nesting) })
    }

    async fn perform_paged(&self) -> Result<ToolOutput> {
        let context = &self.context;
        let cursors = &context.client().session().cursors;
        if let Some(cursor) = context.cursor()
            && !context.spec.takes(CommonArgs::OwnCursor)
        {
            return cursors.lock().resume(cursor, context.max_chars());
        }
        let output = self.perform().await?;
        Ok(cursors.lock().truncate(output, context.max_chars()))
    }

    async fn perform_step_of(&self, outer: &ToolContext) -> Result<ToolOutput> {
        let name = self.context.spec.name;
        if name == outer.spec.name {
            fail!(InvalidArgs, "{name} cannot be a step of itself. List its steps in this call.");
        }
        self.perform().await
    }

    /// Authorizes the call, runs it, and redacts its result.
    pub async fn perform(&self) -> Result<ToolOutput> {
        let context = &self.context;
        let call = self.tool.parse(self.arguments.clone())?;
        // Checked first, so that nothing is done for a result that cannot be kept.
        let destination = context.destination(context.common.path.as_deref()).await?;
        context.secrets().refresh().await;

        let effect = call.effect();
        self.authorize(effect).await?;
        let began_in = context.tabs().likely();
        let mut output = call.run(context).await?;
        if context.is_observed() {
            context.client().session().notify_observer(FinishedCall {
                spec: context.spec,
                effect,
                arguments: self.arguments.clone(),
                log: &context.env().log.lock(),
                browser: context.browser(),
                began_in,
                current_tab: context.tabs().current(),
            });
        }

        output.redact(&context.secrets().output_redactor());
        if let Some(path) = destination
            && let Some(bytes) = output.take_body()
        {
            path.write(&bytes)?;
            output = output.with_meta("path", path).with_meta("bytes", bytes.len());
        }
        Ok(output)
    }

    /// Runs the tool alone. The call that delegates to it is authorized and redacted in its place.
    pub async fn run_handler(self) -> Result<ToolOutput> {
        self.tool.parse(self.arguments)?.run(&self.context).await
    }

    async fn authorize(&self, effect: Effect) -> Result<()> {
        let (context, approvals) = (&self.context, self.context.approvals());
        if context.spec.authorizes_itself {
            return approvals.ensure_approver(effect);
        }
        if !approvals.would_ask(effect, context.spec.name)? {
            return Ok(());
        }
        let document =
            context.tabs().likely().and_then(|tab| context.browser().tabs.lock().get(tab).map(Tab::document).ok());
        let (request, label) = describe_call(context, effect, &self.arguments).await?;
        let was_asked = approvals.authorize(request.clone()).await?;
        approvals.bind(document.filter(|document| document.number > 0), if was_asked { label } else { None }, request);
        Ok(())
    }
}
