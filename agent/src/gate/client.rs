//! One caller of tools, with its own current tab.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::paging::Remainders;
use super::wording::Receipt;
use super::{Approver, Call, Commons, MAIN};
use crate::browser::Browser;
use crate::engine::TabId;
use crate::error::fail;
use crate::limits::{FileScope, Mode};
use crate::output::Output;
use crate::skills::Recording;
use crate::text::shorten;
use crate::{Code, Result};

const MAX_NAME_CHARS: usize = 60;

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
    pub commons: Arc<Commons>,
    /// The mode that it has moved to, and the most that the person allowed at the time.
    mode: Mutex<Option<(Mode, Mode)>>,
    /// The instance that its calls go to, if not main.
    pub instance: Mutex<Option<String>>,
    /// The tabs it has made current, each in its instance, the latest last.
    pub tabs: Mutex<Vec<(Weak<Browser>, TabId)>>,
    pub remainders: Mutex<Remainders>,
    recording: Mutex<Option<Recording>>,
}

impl Identity {
    fn release_tabs(&self) {
        let tabs = std::mem::take(&mut *self.tabs.lock());
        for browser in tabs.iter().filter_map(|(browser, _)| browser.upgrade()) {
            browser.update(|state| state.release(self.id));
        }
    }

    pub fn new(commons: Arc<Commons>, name: &str) -> Arc<Self> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let id = ClientId(NEXT.fetch_add(1, Ordering::Relaxed));
        Arc::new(Self {
            id,
            name: Mutex::new(name.to_owned()),
            commons,
            mode: Mutex::default(),
            instance: Mutex::default(),
            tabs: Mutex::default(),
            remainders: Mutex::default(),
            recording: Mutex::default(),
        })
    }
}

impl Drop for Identity {
    fn drop(&mut self) {
        self.release_tabs();
    }
}

#[derive(Clone)]
pub struct Client {
    pub(super) identity: Arc<Identity>,
    terms: Arc<Terms>,
    pub(super) approver: Option<Approver>,
}

impl Client {
    pub(super) fn new(identity: Arc<Identity>) -> Self {
        Self { identity, terms: Arc::default(), approver: None }
    }

    /// With a way to ask the client's own person, for when there is no window.
    pub fn asking(self, approver: Option<Approver>) -> Self {
        Self { approver, ..self }
    }

    pub fn id(&self) -> ClientId {
        self.identity.id
    }

    pub fn on_terms(self, terms: Terms) -> Result<Self> {
        let ceiling = self.identity.commons.main.state().mode;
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
        let (main, stopped) = (&self.identity.commons.main, || {
            Code::Denied
                .because("The person has stopped every agent in this browser. Do nothing more until they say so.")
        });
        if main.state().agents_stopped {
            return Receipt::begin(self, tool, &arguments).refused(stopped());
        }
        let Ok(_place) = self.identity.commons.calls.try_acquire() else {
            let busy = format!("{} calls are running already. Wait for some to end.", super::MAX_CALLS_AT_ONCE);
            return Receipt::begin(self, tool, &arguments).refused(Code::TooLarge.because(busy));
        };
        tokio::select! {
            biased;
            () = main.until(|state| state.agents_stopped.then_some(())) => Err(stopped()),
            outcome = Call::run(self, tool, arguments) => outcome,
        }
    }

    /// For a connection that learns who its client is only after it is made.
    pub fn rename(&self, name: &str) {
        *self.identity.name.lock() = shorten(name, MAX_NAME_CHARS);
    }

    pub(crate) fn name(&self) -> String {
        self.identity.name.lock().clone()
    }

    /// The most that the person has allowed this client.
    pub(crate) fn ceiling(&self) -> Mode {
        let chosen = self.identity.commons.main.state().mode;
        self.terms.mode.map_or(chosen, |mode| mode.min(chosen))
    }

    pub(crate) fn mode(&self) -> Mode {
        let ceiling = self.ceiling();
        match *self.identity.mode.lock() {
            Some((mode, ceiling_then)) if ceiling_then == ceiling => mode,
            // The person has since chosen otherwise, which ends any leave to go higher.
            Some((mode, ceiling_then)) if mode < ceiling_then => mode.min(ceiling),
            _ => ceiling,
        }
    }

    pub(crate) fn set_mode(&self, mode: Mode) {
        *self.identity.mode.lock() = Some((mode, self.ceiling()));
    }

    pub(crate) fn recording(&self) -> MutexGuard<'_, Option<Recording>> {
        self.identity.recording.lock()
    }

    /// Lets go of its tab and its instance, so that its next call takes the tab that the person looks at.
    pub(crate) fn leave_tabs(&self) {
        self.select_instance(MAIN);
        self.identity.release_tabs();
    }

    pub(crate) fn instance(&self) -> String {
        self.identity.instance.lock().clone().unwrap_or_else(|| MAIN.to_owned())
    }

    pub(crate) fn select_instance(&self, id: &str) {
        *self.identity.instance.lock() = (id != MAIN).then(|| id.to_owned());
    }

    pub(super) fn browser(&self) -> Result<Arc<Browser>> {
        let commons = &self.identity.commons;
        self.identity
            .instance
            .lock()
            .as_ref()
            .map_or_else(|| Ok(commons.main.clone()), |id| commons.instances.browser(id))
    }

    pub(crate) fn files(&self) -> FileScope {
        FileScope::Within(self.identity.commons.main.config.files.iter().chain(&self.terms.files).cloned().collect())
    }

    pub(crate) fn absolute(&self, path: &str) -> PathBuf {
        let base = self.terms.working_dir.as_ref().or(self.identity.commons.main.config.files.first());
        base.map_or_else(|| path.into(), |base| base.join(path))
    }
}
