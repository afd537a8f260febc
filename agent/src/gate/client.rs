//! One caller of tools, as a connection holds it.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::audit_guard::AuditGuard;
use super::invocation::Invocation;
use super::output::ToolOutput;
use super::services::{MAX_CALLS_AT_ONCE, SharedServices};
use super::session::{ChosenMode, Session};
use crate::base::error::fail;
use crate::base::ids::ClientId;
use crate::policy::{Approver, FileAccess, FileScope, Mode};
use crate::{Code, Result};

/// What a client brings with it when it joins a running browser.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct ClientOptions {
    pub mode: Option<Mode>,
    /// Real paths that this client may use beyond the browser's.
    pub files: Vec<PathBuf>,
    /// Where its relative paths start, if not in the downloads folder.
    pub working_dir: Option<PathBuf>,
}

#[derive(Clone)]
pub struct Client {
    session: Arc<Session>,
    options: Arc<ClientOptions>,
    approver: Option<Approver>,
}

impl Client {
    pub(super) fn new(session: Arc<Session>) -> Self {
        Self { session, options: Arc::default(), approver: None }
    }

    /// With a way to ask the client's own user, for when there is no window.
    pub fn with_approver(self, approver: Option<Approver>) -> Self {
        Self { approver, ..self }
    }

    pub fn with_options(self, options: ClientOptions) -> Result<Self> {
        let ceiling = self.services().main.supervision.lock().mode();
        if let Some(mode) = options.mode.filter(|mode| *mode > ceiling) {
            fail!(
                Denied,
                "The running browser is in {ceiling} mode, and a client cannot raise that to {mode}. Restart it with \
                 --mode {mode}, or use another --profile."
            );
        }
        Ok(Self { options: Arc::new(options), ..self })
    }

    /// With an MCP client's roots as its folders, unless it or the browser was given `--files`.
    pub fn with_roots(self, roots: &[PathBuf]) -> Self {
        // The first is the profile's downloads folder.
        if self.services().main.config.files.len() > 1 || !self.options.files.is_empty() || roots.is_empty() {
            return self;
        }
        Self { options: Arc::new(ClientOptions { files: roots.to_vec(), ..(*self.options).clone() }), ..self }
    }

    pub fn id(&self) -> ClientId {
        self.session.id
    }

    /// For a connection that learns who its client is only after it is made.
    pub fn rename(&self, name: &str) {
        self.session.rename(name);
    }

    /// Runs one tool. Dropping the future stops it.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<ToolOutput> {
        let services = self.services();
        let stopped = || {
            Code::Denied
                .because("The person has stopped every agent in this browser. Do nothing more until they say so.")
        };
        if services.main.supervision.lock().agents_stopped() {
            return AuditGuard::begin(self, tool, &arguments).refuse(stopped());
        }
        let Ok(_permit) = services.calls.try_acquire() else {
            let busy = format!("{MAX_CALLS_AT_ONCE} calls are running already. Wait for some to end.");
            return AuditGuard::begin(self, tool, &arguments).refuse(Code::TooLarge.because(busy));
        };
        tokio::select! {
            biased;
            () = services.main.agents_stopped() => Err(stopped()),
            outcome = Invocation::run(self, None, tool, arguments) => outcome,
        }
    }

    pub(crate) fn session(&self) -> &Session {
        &self.session
    }

    pub(super) fn services(&self) -> &SharedServices {
        &self.session.services
    }

    pub(super) fn approver(&self) -> Option<&Approver> {
        self.approver.as_ref()
    }

    /// The most that the user has allowed this client.
    pub(crate) fn ceiling(&self) -> Mode {
        let chosen = self.services().main.supervision.lock().mode();
        self.options.mode.map_or(chosen, |mode| mode.min(chosen))
    }

    pub(crate) fn mode(&self) -> Mode {
        let ceiling = self.ceiling();
        match *self.session.chosen_mode.lock() {
            Some(chosen) if chosen.ceiling == ceiling => chosen.mode,
            // The user has since chosen another mode, which ends any approval to go higher.
            Some(chosen) if chosen.mode < chosen.ceiling => chosen.mode.min(ceiling),
            _ => ceiling,
        }
    }

    pub(crate) fn set_mode(&self, mode: Mode) {
        *self.session.chosen_mode.lock() = Some(ChosenMode { mode, ceiling: self.ceiling() });
    }

    /// The folders that its calls may use.
    pub(crate) fn folders(&self) -> Vec<PathBuf> {
        self.services().main.config.files.iter().chain(&self.options.files).cloned().collect()
    }

    pub(super) fn files(&self) -> FileAccess {
        let base = self.options.working_dir.as_ref().or(self.services().main.config.files.first());
        let profile = dunce::canonicalize(self.services().profile.dir()).ok();
        FileAccess::new(FileScope::Within { folders: self.folders(), profile }, base.cloned().unwrap_or_default())
    }
}
