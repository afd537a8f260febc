//! The only way to run a tool: check the arguments, judge the effect, ask if need be, run, redact,
//! bound the result, and write the audit log.

mod approval;
mod arguments;
mod audit;
mod call;
mod client;
mod current_tab;
mod instances;
mod paging;
mod risk;
mod wording;

use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, OnceLock};

pub use approval::{Approver, Consent, Question};
pub(crate) use approval::{Deed, OpenQuestion};
pub use audit::{AuditEntry, AuditLog, Decision};
pub(crate) use call::{Call, write_file};
use client::Identity;
pub use client::{Client, ClientId, Terms};
use instances::Instances;
pub(crate) use instances::MAIN;
pub use instances::{Spawn, Spawner};
use parking_lot::Mutex;
pub(crate) use risk::is_high_risk;
use tokio::sync::Semaphore;

use crate::browser::Browser;
use crate::limits::Origin;
use crate::profile::stored::StoreError;
use crate::profile::{Collection, Profile, SavedTabs};
use crate::secrets::Secrets;
use crate::skills::Skill;

/// Named clients never say goodbye, so the one unused for longest makes room.
const MAX_NAMED_CLIENTS: usize = 256;
const MAX_CALLS_AT_ONCE: usize = 256;

#[derive(Clone)]
pub struct Gate {
    pub(crate) commons: Arc<Commons>,
    named: Arc<Mutex<VecDeque<Arc<Identity>>>>,
}

/// What every client has in common.
pub(crate) struct Commons {
    /// Its state also holds what the person has decided: the mode, the stop, the open questions.
    pub main: Arc<Browser>,
    pub profile: Profile,
    pub secrets: Arc<Secrets>,
    pub instances: Instances,
    pub skills: Collection<Skill>,
    pub workspaces: Collection<SavedTabs>,
    /// What the built-in agent keeps for later tasks.
    pub notes: Collection<String>,
    audit: AuditLog,
    calls: Semaphore,
    /// The kinds of deed that the person has allowed on a site until the browser closes.
    grants: Mutex<HashSet<(Origin, &'static str)>>,
    terminal: OnceLock<Approver>,
}

impl Gate {
    pub fn new(main: Arc<Browser>, profile: Profile, secrets: Arc<Secrets>) -> Result<Self, StoreError> {
        let audit = AuditLog::open(&profile)?;
        let commons = Commons {
            skills: Collection::new(&profile, "skill", main.clone()),
            workspaces: Collection::new(&profile, "workspace", main.clone()),
            notes: Collection::new(&profile, "note", main.clone()),
            main,
            profile,
            secrets,
            audit,
            calls: Semaphore::new(MAX_CALLS_AT_ONCE),
            instances: Instances::default(),
            grants: Mutex::default(),
            terminal: OnceLock::new(),
        };
        Ok(Self { commons: Arc::new(commons), named: Arc::default() })
    }

    /// Who is asked when there is no window, and the client has no way to ask.
    pub fn ask_last(&self, terminal: Approver) {
        self.commons.terminal.get_or_init(|| terminal);
    }

    pub fn start_instances_with(&self, spawner: Spawner) {
        self.commons.instances.spawner.get_or_init(|| spawner);
    }

    pub fn secrets(&self) -> &Arc<Secrets> {
        &self.commons.secrets
    }

    /// A client that lasts as long as its connection. Dropping it lets go of its tab.
    pub fn connect(&self, label: &str) -> Client {
        Client::new(Identity::new(self.commons.clone(), label))
    }

    /// The client that every caller who gives this name shares, from one call to the next.
    pub fn named(&self, name: &str) -> Client {
        let mut named = self.named.lock();
        let known =
            named.iter().position(|identity| *identity.name.lock() == name).and_then(|position| named.remove(position));
        let identity = known.unwrap_or_else(|| Identity::new(self.commons.clone(), name));
        named.push_front(identity.clone());
        named.truncate(MAX_NAMED_CLIENTS);
        Client::new(identity)
    }
}
