//! What the page layer is given by its caller.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::Result;
use super::error::PageError;
use crate::base::ids::TabId;
use crate::base::secret::Secret;
use crate::policy::{AllowAll, Authorizer, FileAccess, FileScope};
use crate::redact::Secrets;
use crate::storage::ElementFingerprint;
use crate::tabs::Browser;

pub(crate) struct PageEnv {
    pub browser: Arc<Browser>,
    /// The caller's own timeout, which replaces every default.
    pub timeout: Option<Duration>,
    pub secrets: Arc<Secrets>,
    pub files: FileAccess,
    pub client_name: String,
    pub authorizer: Arc<dyn Authorizer>,
    pub log: Arc<Mutex<ActionLog>>,
    /// Whether to put each target's fingerprint in the log. That costs an operation.
    pub logs_targets: bool,
}

/// What a call has done that the audit log and a recording must know.
#[derive(Default)]
pub(crate) struct ActionLog {
    /// What it has put into password fields.
    pub typed_secrets: Vec<Secret>,
    /// The element that each target named, by the target as it was written.
    pub fingerprints: HashMap<String, ElementFingerprint>,
}

impl PageEnv {
    /// For what the user does themselves, which needs no approval.
    pub fn for_user(browser: Arc<Browser>, secrets: Arc<Secrets>) -> Self {
        Self {
            browser,
            timeout: None,
            secrets,
            files: FileAccess::new(FileScope::Anywhere, PathBuf::new()),
            client_name: String::new(),
            authorizer: Arc::new(AllowAll),
            log: Arc::default(),
            logs_targets: false,
        }
    }

    pub fn timeout_or(&self, default: Duration) -> Duration {
        self.timeout.unwrap_or(default)
    }

    /// A clock that stands still while the user is being asked.
    pub(super) fn now(&self) -> tokio::time::Instant {
        tokio::time::Instant::now() - self.authorizer.time_spent_asking()
    }

    /// Keeps a password that the caller gave out of everything that is stored.
    pub fn secret_typed(&self, secret: Secret) {
        self.log.lock().typed_secrets.push(secret.clone());
        self.secrets.register_typed(secret);
    }

    /// Fails if the call was approved for a document that the tab no longer shows.
    pub fn check_approved_document(&self, tab: TabId) -> Result<()> {
        match self.authorizer.take_approved_document() {
            Some(approved) if approved != self.browser.tabs.lock().get(tab)?.document() => {
                Err(PageError::approval_outdated())
            }
            Some(_) => {
                // Or its requests would be taken for late effects of the action before it.
                self.browser.tabs.lock().get_mut(tab)?.requests.forget_cause();
                Ok(())
            }
            None => Ok(()),
        }
    }
}
