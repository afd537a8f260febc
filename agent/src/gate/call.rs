//! One call on its way through the gate, and what its tool may ask of the gate.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::{Client, arguments, paging};
use crate::browser::{Browser, State};
use crate::engine::TabId;
use crate::error::fail;
use crate::limits::{Effect, Verdict};
use crate::output::Output;
use crate::page::Page;
use crate::profile::stored::{self, Durability};
use crate::tools::{self, Shared, Tool};
use crate::{Code, Result};

/// How many earlier tabs a client can fall back to as it closes its current one.
const MAX_TAB_TRAIL: usize = 32;

pub(crate) struct Call {
    pub client: Client,
    pub browser: Arc<Browser>,
    /// A step of a batch leaves the report of what changed to the batch.
    pub is_step: bool,
    tool: &'static Tool,
    shared: SharedArguments,
}

/// The arguments that the gate handles on behalf of every tool that takes them.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SharedArguments {
    tab_id: Option<TabId>,
    timeout_ms: Option<u64>,
    max_chars: Option<usize>,
    cursor: Option<String>,
    path: Option<String>,
}

impl Call {
    pub(super) async fn run(client: &Client, name: &str, arguments: Value) -> Result<Output> {
        let (call, arguments) = Self::admit(client, name, arguments)?;
        let limit = call.max_chars();
        if let Some(cursor) =
            call.shared.cursor.as_deref().filter(|_| !call.tool.spec.shared.contains(&Shared::OwnCursor))
        {
            return client.identity.remainders.lock().resume(cursor, limit);
        }
        let output = call.perform(arguments).await?;
        Ok(client.identity.remainders.lock().bound(output, limit))
    }

    /// Runs a step of this batch, through the same checks as a call of its own.
    pub async fn step(&self, name: &str, arguments: Value) -> Result<Output> {
        let (mut step, arguments) = Self::admit(&self.client, name, arguments)?;
        if std::ptr::eq(step.tool, self.tool) {
            fail!(InvalidArgs, "A batch cannot hold another batch. List its steps in this one.");
        }
        step.is_step = true;
        step.shared.tab_id = step.shared.tab_id.or(self.shared.tab_id);
        step.shared.timeout_ms = step.shared.timeout_ms.or(self.shared.timeout_ms);
        step.perform(arguments).await
    }

    fn admit(client: &Client, name: &str, arguments: Value) -> Result<(Self, Value)> {
        let entry = tools::find(name)?;
        let mut arguments = arguments::check(entry.name, &entry.accepts, arguments)?;
        arguments.extend(entry.fixed.clone());
        let arguments = Value::Object(arguments);
        let mut shared =
            SharedArguments::deserialize(&arguments).map_err(|error| Code::InvalidArgs.because(error.to_string()))?;
        if !entry.tool.spec.shared.contains(&Shared::OutputPath) {
            shared.path = None;
        }
        let call = Self {
            client: client.clone(),
            browser: client.identity.browser.clone(),
            is_step: false,
            tool: entry.tool,
            shared,
        };
        Ok((call, arguments))
    }

    async fn perform(&self, arguments: Value) -> Result<Output> {
        let prepared = self.tool.prepare(arguments)?;
        // Checked first, so that nothing is done for a result that cannot be kept.
        let destination = self
            .shared
            .path
            .as_deref()
            .map(|path| self.client.files().writable(&self.client.absolute(path)))
            .transpose()?;
        self.authorize(prepared.effect(), self.tool.spec.name).await?;
        let output = prepared.run(self).await?;
        match destination {
            Some(path) => divert(output, &path),
            None => Ok(output),
        }
    }

    /// Lets `what` go ahead only if the client's mode allows its effect.
    pub async fn authorize(&self, effect: Effect, what: &str) -> Result<()> {
        let mode = self.client.mode();
        match mode.judge(effect) {
            Verdict::Allow => Ok(()),
            Verdict::Deny => fail!(
                Denied,
                "In {mode} mode tools may only read, so {what} is refused. The person can choose another --mode."
            ),
            Verdict::Ask => fail!(
                NeedsApproval,
                "In {mode} mode {what} needs a person's approval, and there is nobody to ask. Start the browser with --mode auto to allow it."
            ),
        }
    }

    pub fn timeout(&self, default: Duration) -> Duration {
        self.shared.timeout_ms.map_or(default, Duration::from_millis)
    }

    pub fn max_chars(&self) -> usize {
        self.shared.max_chars.unwrap_or(paging::DEFAULT_MAX_CHARS)
    }

    pub fn cursor(&self) -> Option<&str> {
        self.shared.cursor.as_deref()
    }

    pub fn readable(&self, path: &str) -> Result<PathBuf> {
        self.client.files().readable(&self.client.absolute(path))
    }

    pub fn named_tab(&self) -> Option<TabId> {
        self.shared.tab_id
    }

    pub fn current_tab(&self) -> Option<TabId> {
        self.client.identity.tabs.lock().last().copied()
    }

    /// The tab that this call is about: the one named, else the client's own.
    pub fn tab(&self) -> Result<TabId> {
        self.browser.update(|state| {
            if let Some(id) = self.shared.tab_id {
                return state.tab(id).map(|tab| tab.id);
            }
            let Some(id) = self.current_tab() else {
                return Ok(self.take_first_tab(state));
            };
            if state.tab(id).is_err() {
                // Acting on whichever tab is left, unannounced, could do harm.
                self.leave_closed_tabs(state);
                fail!(NotFound, "Your current tab ({id}) has been closed. browser_tabs lists the open ones; the next call goes to the one marked current.");
            }
            Ok(id)
        })
    }

    /// As [`Self::tab`], for a call that replaces the page and so loses nothing in a new tab.
    pub fn tab_to_replace(&self) -> Result<TabId> {
        match self.tab() {
            Err(_) if self.shared.tab_id.is_none() => Ok(self.open_tab()),
            tab => tab,
        }
    }

    pub fn open_tab(&self) -> TabId {
        self.browser.update(|state| {
            let id = state.open_tab();
            self.make_current(state, id);
            id
        })
    }

    /// The page of this call's tab, once no other call is using it.
    pub async fn page(&self, default_timeout: Duration) -> Result<Page<'_>> {
        Page::take(self, self.tab()?, default_timeout).await
    }

    pub fn make_current(&self, state: &mut State, id: TabId) {
        let mut trail = self.client.identity.tabs.lock();
        trail.retain(|earlier| *earlier != id);
        if trail.len() == MAX_TAB_TRAIL {
            trail.remove(0);
        }
        trail.push(id);
        state.hold(self.client.identity.id, &self.client.name(), id);
    }

    /// Falls back to the latest tab of this client's that is still open.
    pub fn leave_closed_tabs(&self, state: &mut State) {
        self.client.identity.tabs.lock().retain(|id| state.tab(*id).is_ok());
        if let Some(id) = self.current_tab() {
            self.make_current(state, id);
        }
    }

    fn take_first_tab(&self, state: &mut State) -> TabId {
        let id = state.free_active_tab().unwrap_or_else(|| state.open_tab());
        self.make_current(state, id);
        id
    }
}

/// Writes the bulk of a result to a file, and names the file in its place.
fn divert(mut output: Output, path: &Path) -> Result<Output> {
    let Some(bytes) = output.take_bulk() else { return Ok(output) };
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(stored::StoreError::io(path));
    folder
        .and_then(|()| stored::replace(path, &bytes, Durability::Cached))
        .map_err(|error| Code::Denied.because(error.to_string()))?;
    Ok(output.with("path", path).with("bytes", bytes.len()))
}
