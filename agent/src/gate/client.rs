//! One caller of tools, with its own current tab.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Call;
use super::paging::Remainders;
use crate::Result;
use crate::browser::Browser;
use crate::engine::TabId;
use crate::error::fail;
use crate::limits::{FileScope, Mode};
use crate::output::Output;
use crate::text::shorten;

const MAX_NAME_CHARS: usize = 60;
const MAX_ERROR_CHARS: usize = 4000;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct ClientId(u64);

/// What a client brings with it when it joins a running browser.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Terms {
    pub mode: Option<Mode>,
    /// Real paths that this client may use beyond the browser's.
    pub files: Vec<PathBuf>,
    /// Where its relative paths start, if not in the downloads folder.
    pub working_dir: Option<PathBuf>,
}

pub(super) struct Identity {
    pub id: ClientId,
    pub name: Mutex<String>,
    pub browser: Arc<Browser>,
    /// The tabs it has made current, the latest last.
    pub tabs: Mutex<Vec<TabId>>,
    pub remainders: Mutex<Remainders>,
}

impl Identity {
    pub fn new(browser: Arc<Browser>, name: &str) -> Arc<Self> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let id = ClientId(NEXT.fetch_add(1, Ordering::Relaxed));
        Arc::new(Self {
            id,
            name: Mutex::new(name.to_owned()),
            browser,
            tabs: Mutex::default(),
            remainders: Mutex::default(),
        })
    }
}

impl Drop for Identity {
    fn drop(&mut self) {
        self.browser.update(|state| state.release(self.id));
    }
}

#[derive(Clone)]
pub struct Client {
    pub(super) identity: Arc<Identity>,
    terms: Arc<Terms>,
}

impl Client {
    pub(super) fn new(identity: Arc<Identity>) -> Self {
        Self { identity, terms: Arc::default() }
    }

    pub fn on_terms(self, terms: Terms) -> Result<Self> {
        let ceiling = self.identity.browser.state().mode;
        if let Some(mode) = terms.mode.filter(|mode| *mode > ceiling) {
            fail!(
                Denied,
                "The running browser is in {ceiling} mode, and a client cannot raise that to {mode}. Restart it with --mode {mode}, or use another --profile."
            );
        }
        Ok(Self { terms: Arc::new(terms), ..self })
    }

    /// Runs one tool. Dropping the future stops it.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Output> {
        let outcome = tokio::select! {
            biased;
            () = self.identity.browser.until(|state| state.agents_stopped.then_some(())) => fail!(Denied, "The person has stopped every agent in this browser. Do nothing more until they say so."),
            outcome = Call::run(self, tool, arguments) => outcome,
        };
        outcome.map_err(|error| error.code.because(shorten(&error.message, MAX_ERROR_CHARS)))
    }

    /// For a connection that learns who its client is only after it is made.
    pub fn rename(&self, name: &str) {
        *self.identity.name.lock() = shorten(name, MAX_NAME_CHARS);
    }

    pub(crate) fn name(&self) -> String {
        self.identity.name.lock().clone()
    }

    pub(crate) fn mode(&self) -> Mode {
        let ceiling = self.identity.browser.state().mode;
        self.terms.mode.map_or(ceiling, |mode| mode.min(ceiling))
    }

    pub(crate) fn files(&self) -> FileScope {
        FileScope::Within(self.identity.browser.config.files.iter().chain(&self.terms.files).cloned().collect())
    }

    pub(crate) fn absolute(&self, path: &str) -> PathBuf {
        let base = self.terms.working_dir.as_ref().or(self.identity.browser.config.files.first());
        base.map_or_else(|| path.into(), |base| base.join(path))
    }
}
