//! One call on its way through the gate, and what its tool may ask of the gate.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;
use tokio::time::Instant;

use super::wording::{Receipt, describe};
use super::{Client, Commons, Decision, arguments, paging};
use crate::browser::Browser;
use crate::engine::TabId;
use crate::error::fail;
use crate::limits::Effect;
use crate::output::Output;
use crate::page::{Locator, Portrait};
use crate::profile::stored::{self, Durability};
use crate::skills::Done;
use crate::tools::{self, Shared, Tool};
use crate::vault::Secret;
use crate::{Code, Result};

pub(crate) struct Call {
    pub client: Client,
    pub browser: Arc<Browser>,
    /// A step of a batch leaves the report of what changed to the batch.
    pub is_step: bool,
    /// It is part of a call that was allowed as a whole.
    pub(super) is_covered: bool,
    pub(super) tool: &'static Tool,
    pub(super) shared: SharedArguments,
    pub(super) progress: Arc<Mutex<Progress>>,
}

/// The arguments that the gate handles on behalf of every tool that takes them.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct SharedArguments {
    pub tab_id: Option<TabId>,
    timeout_ms: Option<u64>,
    max_chars: Option<usize>,
    cursor: Option<String>,
    path: Option<String>,
}

/// What the gate learns about a call while it runs.
#[derive(Default)]
pub(super) struct Progress {
    pub decision: Decision,
    /// Time spent waiting for the person, which no timeout counts.
    pub paused: Duration,
    /// The tab that the call was approved for, and its count of documents then.
    pub approved_on: Option<(TabId, u64)>,
    /// The element that the approval named.
    pub approved_label: Option<String>,
    /// What it has put into password fields.
    pub typed_secrets: Vec<Secret>,
    /// While a skill is recorded: each target as it was written, and the element that it named.
    pub portraits: Vec<(String, Portrait)>,
}

impl Call {
    pub(super) async fn run(client: &Client, name: &str, arguments: Value) -> Result<Output> {
        let mut receipt = Receipt::begin(client, name, &arguments);
        let outcome = async {
            let (call, arguments) = Self::admit(client, name, arguments, receipt.progress.clone())?;
            receipt.origin = call.origin_of(&arguments);
            let limit = call.max_chars();
            if let Some(cursor) = call.cursor().filter(|_| !call.tool.spec.shared.contains(&Shared::OwnCursor)) {
                return client.identity.remainders.lock().resume(cursor, limit);
            }
            let output = call.perform(arguments).await?;
            Ok(client.identity.remainders.lock().bound(output, limit))
        };
        let outcome = outcome.await;
        receipt.end(outcome)
    }

    /// Runs a step of this batch or skill, through the same checks as a call of its own.
    pub async fn step(&self, name: &str, arguments: Value) -> Result<Output> {
        let mut receipt = Receipt::begin(&self.client, name, &arguments);
        let outcome = async {
            let (step, arguments) = Self::admit(&self.client, name, arguments, receipt.progress.clone())?;
            receipt.origin = step.origin_of(&arguments);
            if std::ptr::eq(step.tool, self.tool) {
                fail!(InvalidArgs, "{name} cannot be a step of itself. List its steps in this call.");
            }
            step.within(self).perform(arguments).await
        };
        let outcome = outcome.await;
        receipt.end(outcome)
    }

    /// Runs a tool as a part of this call, which has been allowed as a whole.
    pub async fn part(&self, name: &str, arguments: Value) -> Result<Output> {
        let (part, arguments) = Self::admit(&self.client, name, arguments, self.progress.clone())?;
        Self { is_covered: true, ..part.within(self) }.perform(arguments).await
    }

    /// Runs a tool whose result is to be this call's. Only a deed beyond browsing is asked about anew.
    pub async fn hand_to(&self, name: &str, arguments: Value) -> Result<Output> {
        let (next, arguments) = Self::admit(&self.client, name, arguments, self.progress.clone())?;
        let next = Self { is_step: self.is_step, is_covered: self.is_covered, ..next.within(self) };
        next.tool.prepare(arguments)?.run(&next).await
    }

    fn within(mut self, outer: &Self) -> Self {
        self.is_step = true;
        self.shared.tab_id = self.shared.tab_id.or(outer.shared.tab_id);
        self.shared.timeout_ms = self.shared.timeout_ms.or(outer.shared.timeout_ms);
        self
    }

    /// For the page layer's use on the person's own behalf. It runs no tool.
    pub fn of_person(client: Client, browser: Arc<Browser>) -> Self {
        Self {
            client,
            browser,
            is_step: true,
            is_covered: true,
            tool: tools::status(),
            shared: SharedArguments::default(),
            progress: Arc::default(),
        }
    }

    fn admit(client: &Client, name: &str, arguments: Value, progress: Arc<Mutex<Progress>>) -> Result<(Self, Value)> {
        let entry = tools::find(name)?;
        let mut arguments = arguments::check(entry.name, &entry.accepts, arguments)?;
        arguments.extend(entry.fixed.clone());
        let arguments = Value::Object(arguments);
        let mut shared =
            SharedArguments::deserialize(&arguments).map_err(|error| Code::InvalidArgs.because(error.to_string()))?;
        if !entry.tool.spec.shared.contains(&Shared::OutputPath) {
            shared.path = None;
        }
        let browser = match client.browser() {
            // A client whose instance has gone must still be able to find that out and leave it.
            Err(_) if ["browser_instance", "browser_status"].contains(&entry.tool.spec.name) => {
                client.identity.commons.main.clone()
            }
            browser => browser?,
        };
        let call = Self {
            client: client.clone(),
            browser,
            is_step: false,
            is_covered: false,
            tool: entry.tool,
            shared,
            progress,
        };
        Ok((call, arguments))
    }

    async fn perform(&self, arguments: Value) -> Result<Output> {
        let prepared = self.tool.prepare(arguments.clone())?;
        // Checked first, so that nothing is done for a result that cannot be kept.
        let destination = self.shared.path.as_deref().map(|path| self.writable(path)).transpose()?;
        let secrets = &self.commons().secrets;
        secrets.refresh().await;

        let effect = prepared.effect();
        if prepared.asks_for_itself() {
            self.foresee(effect)?;
        } else if self.would_ask(effect, self.tool.spec.name)? {
            self.authorize_call(effect, &arguments).await?;
        }
        let tab = self.is_recorded().then(|| self.likely_tab()).flatten();
        let mut output = prepared.run(self).await?;
        if self.is_recorded() {
            self.record(effect, arguments, tab);
        }
        output.redact(&secrets.for_results());
        match destination {
            Some(path) => divert(output, &path),
            None => Ok(output),
        }
    }

    /// Asks about the call as a whole, and binds the answer to the page that the question named.
    async fn authorize_call(&self, effect: Effect, arguments: &Value) -> Result<()> {
        let documents = |tab| Some((tab, self.browser.state().tab(tab).ok()?.documents));
        let page = self.likely_tab().and_then(documents).filter(|(_, documents)| *documents > 0);
        let (deed, label) = describe(self, effect, arguments).await?;
        let was_asked = self.authorize(deed).await?;
        let mut progress = self.progress.lock();
        (progress.approved_on, progress.approved_label) = (page, label.filter(|_| was_asked));
        Ok(())
    }

    /// Fails if the call was approved for a page that the tab no longer shows.
    pub fn check_approved_page(&self, tab: TabId) -> Result<()> {
        let approved = self.progress.lock().approved_on.take();
        match approved {
            Some(approved) if approved != (tab, self.browser.state().tab(tab)?.documents) => Err(Self::page_changed()),
            _ => Ok(()),
        }
    }

    pub fn page_changed() -> crate::Error {
        Code::Denied.because("The page was replaced while the person was being asked, so their approval no longer holds and nothing was done. Call browser_read, and try again.")
    }

    /// Whether the question about this call named this very element. It counts once.
    pub fn take_approval_of(&self, label: &str) -> bool {
        self.progress.lock().approved_label.take_if(|approved| approved == label).is_some()
    }

    pub(super) fn decide(&self, decision: Decision) {
        self.progress.lock().decision = decision;
    }

    /// Keeps what this call puts into a password field out of everything that is stored.
    pub fn note_secret(&self, secret: Secret) {
        self.progress.lock().typed_secrets.push(secret.clone());
        self.commons().secrets.note_typed(secret);
    }

    pub fn is_recorded(&self) -> bool {
        !self.is_covered && self.client.recording().is_some()
    }

    pub fn note_portrait(&self, locator: &Locator, portrait: Portrait) {
        let (written, portraits) = (locator.to_string(), &mut self.progress.lock().portraits);
        portraits.retain(|(earlier, _)| *earlier != written);
        portraits.push((written, portrait));
    }

    fn record(&self, effect: Effect, arguments: Value, tab: Option<TabId>) {
        let (progress, current) = (self.progress.lock(), self.current_tab());
        let done = Done {
            tool: self.tool.spec.name,
            effect,
            arguments,
            tab,
            portraits: &progress.portraits,
            secrets: &progress.typed_secrets,
        };
        if let Some(recording) = &mut *self.client.recording() {
            recording.add(done, &self.browser.state(), current);
        }
    }

    pub fn commons(&self) -> &Commons {
        &self.client.identity.commons
    }

    /// A clock that stands still while the person is being asked.
    pub fn now(&self) -> Instant {
        Instant::now() - self.progress.lock().paused
    }

    pub fn timeout(&self, default: Duration) -> Duration {
        self.shared.timeout_ms.map_or(default, Duration::from_millis)
    }

    pub fn max_chars(&self) -> usize {
        self.shared.max_chars.unwrap_or(if self.shared.path.is_some() { usize::MAX } else { paging::DEFAULT_MAX_CHARS })
    }

    pub fn cursor(&self) -> Option<&str> {
        self.shared.cursor.as_deref()
    }

    pub fn readable(&self, path: &str) -> Result<PathBuf> {
        self.client.files().readable(&self.client.absolute(path))
    }

    pub fn writable(&self, path: &str) -> Result<PathBuf> {
        self.client.files().writable(&self.client.absolute(path))
    }
}

/// Writes the bulk of a result to a file, and names the file in its place.
fn divert(mut output: Output, path: &Path) -> Result<Output> {
    let Some(bytes) = output.take_bulk() else { return Ok(output) };
    write_file(path, &bytes)?;
    Ok(output.with("path", path).with("bytes", bytes.len()))
}

/// For a path that [`Call::writable`] gave.
pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(stored::StoreError::io(path));
    folder
        .and_then(|()| stored::replace(path, bytes, Durability::Cached))
        .map_err(|error| Code::Denied.because(error.to_string()))
}
