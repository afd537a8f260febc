//! What every client has in common.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use tokio::sync::Semaphore;

use super::audit::AuditLog;
use super::registry::Registry;
use crate::base::origin::Origin;
use crate::base::profile::Profile;
use crate::base::stored::StoreError;
use crate::policy::Approver;
use crate::redact::Secrets;
use crate::storage::{Collection, CollectionEvent, SavedTabs, Skill, WrittenFiles};
use crate::tabs::{Browser, Instances, Supervision};

pub(super) const MAX_CALLS_AT_ONCE: usize = 256;

pub(crate) struct SharedServices {
    pub main: Arc<Browser>,
    pub instances: Instances,
    pub profile: Profile,
    pub secrets: Arc<Secrets>,
    pub skills: Collection<Skill>,
    pub workspaces: Collection<SavedTabs>,
    /// What the built-in agent keeps for later tasks.
    pub notes: Collection<String>,
    pub written_files: WrittenFiles,
    pub(super) registry: &'static Registry,
    pub(super) audit: AuditLog,
    pub(super) calls: Semaphore,
    /// The kinds of action that the user has allowed on a site until the browser closes.
    pub(super) grants: Mutex<HashSet<(Origin, &'static str)>>,
    pub(super) terminal: OnceLock<Approver>,
}

impl SharedServices {
    pub(super) fn new(
        main: Arc<Browser>,
        profile: Profile,
        secrets: Arc<Secrets>,
        registry: &'static Registry,
    ) -> Result<Self, StoreError> {
        let browser = main.clone();
        let tell_window = move |event| match event {
            CollectionEvent::Changed => browser.supervision.update(Supervision::collection_changed),
            CollectionEvent::SetAside(notice) => browser.announce(notice),
        };
        Ok(Self {
            audit: AuditLog::open(&profile)?,
            skills: Collection::new(&profile, "skill", tell_window.clone()),
            workspaces: Collection::new(&profile, "workspace", tell_window.clone()),
            notes: Collection::new(&profile, "note", tell_window),
            written_files: WrittenFiles::new(&profile),
            main,
            instances: Instances::default(),
            profile,
            secrets,
            registry,
            calls: Semaphore::new(MAX_CALLS_AT_ONCE),
            grants: Mutex::default(),
            terminal: OnceLock::new(),
        })
    }
}
