//! The only way to run a tool. A call is validated, authorized, run, redacted, cut to size and logged.

mod approval_text;
mod approvals;
mod arguments;
mod audit;
mod audit_guard;
mod client;
mod connection;
mod context;
mod current_tab;
mod invocation;
mod observer;
mod output;
mod output_text;
mod paging;
mod registry;
mod schema;
mod services;
mod session;
mod spec;
mod tool;

use std::collections::VecDeque;
use std::sync::Arc;

pub use audit::{AuditEntry, AuditLog, Decision};
pub use client::{Client, ClientOptions};
pub(crate) use connection::ApprovedConnection;
pub(crate) use context::ToolContext;
pub(crate) use current_tab::MAX_TABS;
pub(crate) use observer::{CallObserver, FinishedCall};
pub(crate) use output::TabInfo;
pub use output::ToolOutput;
use parking_lot::Mutex;
pub use registry::{Registry, ToolEntry};
use services::SharedServices;
use session::Session;
pub use spec::{Alias, CommonArgs, FileArg, Replay, Shorthand, SkillInput, Spec, TargetArgs, ToolGroup};
pub(crate) use tool::{Tool, ToolDef};

use crate::base::profile::Profile;
use crate::base::stored::StoreError;
use crate::policy::Approver;
use crate::redact::Secrets;
use crate::tabs::{Browser, Spawner};

/// Named clients never disconnect, so the one unused for longest makes room.
const MAX_NAMED_CLIENTS: usize = 256;

#[derive(Clone)]
pub struct Gate {
    pub(crate) services: Arc<SharedServices>,
    named: Arc<Mutex<VecDeque<Arc<Session>>>>,
}

impl Gate {
    pub fn new(
        main: Arc<Browser>,
        profile: Profile,
        secrets: Arc<Secrets>,
        registry: &'static Registry,
    ) -> Result<Self, StoreError> {
        Ok(Self { services: Arc::new(SharedServices::new(main, profile, secrets, registry)?), named: Arc::default() })
    }

    /// Who is asked when there is no window, and the client has no way to ask.
    pub fn set_terminal_approver(&self, terminal: Approver) {
        self.services.terminal.get_or_init(|| terminal);
    }

    pub fn start_instances_with(&self, spawner: Spawner) {
        self.services.instances.set_spawner(spawner);
    }

    pub fn secrets(&self) -> &Arc<Secrets> {
        &self.services.secrets
    }

    /// A client that lasts as long as its connection. Dropping it releases its tab.
    pub fn connect(&self, label: &str) -> Client {
        Client::new(Session::new(self.services.clone(), label))
    }

    /// The client that every caller who gives this name shares, from one call to the next.
    pub fn named(&self, name: &str) -> Client {
        let mut named = self.named.lock();
        let known = named.iter().position(|session| session.name() == name).and_then(|position| named.remove(position));
        let session = known.unwrap_or_else(|| Session::new(self.services.clone(), name));
        named.push_front(session.clone());
        named.truncate(MAX_NAMED_CLIENTS);
        Client::new(session)
    }
}
