//! What a tool can reach while it runs.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::approvals::Approvals;
use super::client::Client;
use super::current_tab::TabSelector;
use super::invocation::{CallKind, CommonValues, Invocation, Nesting};
use super::output::ToolOutput;
use super::paging::DEFAULT_MAX_CHARS;
use super::services::SharedServices;
use super::spec::{CommonArgs, Spec};
use super::tool::Tool;
use crate::Result;
use crate::base::address;
use crate::base::ids::TabId;
use crate::base::origin::Origin;
use crate::page::{Page, PageEnv};
use crate::policy::{ApprovalRequest, Authorizer, Effect, FileAccess, WritablePath, may_run};
use crate::redact::Secrets;
use crate::tabs::Browser;

pub(crate) struct ToolContext {
    pub(super) spec: &'static Spec,
    pub(super) common: CommonValues,
    kind: CallKind,
    client: Client,
    approvals: Arc<Approvals>,
    env: PageEnv,
}

impl ToolContext {
    pub(super) fn new(
        client: &Client,
        browser: Arc<Browser>,
        spec: &'static Spec,
        common: CommonValues,
        nesting: Nesting,
    ) -> Self {
        let is_preapproved = nesting.kind == CallKind::Preapproved;
        let approvals = Arc::new(Approvals::new(client.clone(), spec.name, is_preapproved, nesting.approvals));
        let env = PageEnv {
            browser,
            timeout: common.timeout_ms.map(Duration::from_millis),
            secrets: client.services().secrets.clone(),
            files: client.files(),
            client_name: client.session().name(),
            authorizer: approvals.clone(),
            log: nesting.log,
            logs_targets: !is_preapproved && client.session().is_observed(),
        };
        Self { spec, common, kind: nesting.kind, client: client.clone(), approvals, env }
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    pub fn services(&self) -> &SharedServices {
        self.client.services()
    }

    pub fn approvals(&self) -> &Approvals {
        &self.approvals
    }

    pub fn env(&self) -> &PageEnv {
        &self.env
    }

    /// The instance that the call goes to.
    pub fn browser(&self) -> &Browser {
        &self.env.browser
    }

    pub fn secrets(&self) -> &Arc<Secrets> {
        &self.env.secrets
    }

    pub fn files(&self) -> &FileAccess {
        &self.env.files
    }

    /// Where a result may be written. Replacing a file is more than reading, so the mode has a say in that.
    pub async fn destination(&self, path: Option<&str>) -> Result<Option<WritablePath>> {
        let Some(path) = path else { return Ok(None) };
        let (destination, written) = (self.files().writable(path)?, &self.services().written_files);
        let file = destination.as_path();
        if file.exists() {
            let is_the_tools_own = file.starts_with(&self.browser().config.files[0]) || written.contains(file)?;
            // A tab may show it, and would run the new content when it is reloaded.
            let effect = if is_the_tools_own && !may_run(file) { Effect::Browse } else { Effect::HighRisk };
            if self.approvals.would_ask(effect, "replacing a file")? {
                let what = format!("replace {}", file.display());
                self.approvals.ask(ApprovalRequest { effect, ..ApprovalRequest::once(what) }).await?;
            }
        }
        written.add(file)?;
        Ok(Some(destination))
    }

    pub fn tabs(&self) -> TabSelector<'_> {
        TabSelector { session: self.client.session(), browser: &self.env.browser, named: self.common.tab_id }
    }

    /// The page in the call's tab, once it has loaded and no other call is using it.
    pub async fn page(&self, default_timeout: Duration) -> Result<Page<'_>> {
        Ok(Page::lock_ready(&self.env, self.tabs().resolve()?, default_timeout).await?)
    }

    /// The page in `tab`, with no lock on it.
    pub fn observe(&self, tab: TabId, default_timeout: Duration) -> Page<'_> {
        Page::observe(&self.env, tab, default_timeout)
    }

    /// Whether this is part of another call, which will report what changed on the page.
    pub fn is_nested(&self) -> bool {
        self.kind != CallKind::Top
    }

    pub fn max_chars(&self) -> usize {
        let default = if self.common.path.is_some() { usize::MAX } else { DEFAULT_MAX_CHARS };
        self.common.max_chars.unwrap_or(default)
    }

    /// It is empty if the call gave no `path`.
    pub fn output_path(&self) -> &std::path::Path {
        self.common.path.as_deref().unwrap_or_default().as_ref()
    }

    pub fn cursor(&self) -> Option<&str> {
        self.common.cursor.as_deref()
    }

    /// Runs a step of this batch or skill, through the same checks as a call of its own.
    pub async fn run_step(&self, name: &str, arguments: Value) -> Result<ToolOutput> {
        Invocation::run(&self.client, Some(self), name, arguments).await
    }

    /// Runs a tool as part of this call, which has been allowed as a whole.
    pub async fn run_preapproved<T: Tool>(&self, arguments: Value) -> Result<ToolOutput> {
        self.nested(T::SPEC.name, arguments, CallKind::Preapproved)?.perform().await
    }

    /// Runs a tool whose result is to be this call's. Only a high-risk action inside it is asked about anew.
    pub async fn delegate<T: Tool>(&self, arguments: Value) -> Result<ToolOutput> {
        self.nested(T::SPEC.name, arguments, self.kind)?.run_handler().await
    }

    fn nested(&self, name: &str, arguments: Value, kind: CallKind) -> Result<Invocation> {
        let nesting = Nesting { kind, outer: Some(self), approvals: self.approvals.state(), log: self.env.log.clone() };
        Invocation::validate(&self.client, name, arguments, nesting)
    }

    pub(super) fn is_observed(&self) -> bool {
        self.env.logs_targets
    }

    /// The site that the call goes to, or else the one that its tab shows.
    pub(super) fn origin_of(&self, arguments: &Value) -> Option<Origin> {
        if let Some(url) = self.spec.destination_arg.and_then(|name| arguments[name].as_str()) {
            return Origin::of(&address::parse(url)?);
        }
        if !self.spec.takes(CommonArgs::Tab) {
            return None;
        }
        let tab = self.tabs().likely()?;
        self.browser().tabs.lock().get(tab).ok()?.navigation.origin()
    }
}
