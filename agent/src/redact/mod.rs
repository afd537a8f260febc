//! Knows every secret that the browser has met, so that one step can keep them all out of any output.

mod redactor;
mod unescaping;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
pub use redactor::{MASK, Redactor};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::base::secret::Secret;
use crate::base::stored::Stamp;
use crate::vault::{Vault, VaultError};

/// A keychain may be waiting for the user to unlock it. Until then no secret has left the vault.
const UNLOCK_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_EXTRA: usize = 500;

pub struct Secrets {
    vault: Arc<Vault>,
    known: Mutex<Known>,
    is_unlocked: watch::Sender<bool>,
    /// Cancelled once the user has chosen to browse with the vault locked.
    pub(crate) stays_locked: CancellationToken,
}

#[derive(Default)]
struct Known {
    /// The state of the vault's file that `stored` was read from.
    stamp: Option<Stamp>,
    /// Every secret that the vault has held in this run: a page may still show one that was removed.
    stored: Vec<Secret>,
    /// From the environment, or typed by the user.
    extra: VecDeque<Secret>,
    /// Typed by a client, which therefore knows them already.
    typed: VecDeque<Secret>,
    output_redactor: Option<Arc<Redactor>>,
    storage_redactor: Option<Arc<Redactor>>,
}

impl Secrets {
    pub fn new(vault: Vault) -> Arc<Self> {
        Arc::new(Self {
            vault: Arc::new(vault),
            known: Mutex::default(),
            is_unlocked: watch::Sender::new(false),
            stays_locked: CancellationToken::new(),
        })
    }

    /// Uses the vault away from the runtime's threads, and learns whatever that put in it.
    pub async fn with_vault<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Vault) -> Result<T, VaultError> + Send + 'static,
    ) -> Result<T, VaultError> {
        let secrets = self.clone();
        let done = tokio::task::spawn_blocking(move || {
            let outcome = work(&secrets.vault);
            secrets.reload();
            outcome
        });
        match done.await {
            Ok(outcome) => outcome,
            Err(failure) if failure.is_panic() => std::panic::resume_unwind(failure.into_panic()),
            // The runtime is ending.
            Err(_) => std::future::pending().await,
        }
    }

    /// For a thread that may wait.
    pub fn vault(&self) -> &Vault {
        &self.vault
    }

    /// Learns what another process has saved since the last look. It costs one `stat` when nothing has.
    pub async fn refresh(self: &Arc<Self>) {
        let stamp = self.vault.stamp();
        if self.known.lock().stamp != stamp
            && tokio::time::timeout(UNLOCK_TIMEOUT, self.with_vault(|_| Ok(()))).await.is_err()
        {
            self.known.lock().stamp = stamp;
        }
    }

    fn reload(&self) {
        let stamp = self.vault.stamp();
        let contents = stamp.and_then(|_| self.vault.contents().ok());
        let secrets = contents.as_ref().map(|contents| contents.secrets()).unwrap_or_default();
        let mut known = self.known.lock();
        let seen: std::collections::HashSet<_> = known.stored.iter().map(Secret::expose).collect();
        let fresh: Vec<_> = secrets.into_iter().filter(|secret| !seen.contains(secret.expose())).collect();
        if !fresh.is_empty() {
            known.output_redactor = None;
            known.storage_redactor = None;
        }
        known.stored.extend(fresh);
        known.stamp = stamp;
        self.is_unlocked.send_if_modified(|is_unlocked| contents.is_some() && !std::mem::replace(is_unlocked, true));
    }

    /// Changes when the vault is first opened.
    pub(crate) fn unlocks(&self) -> watch::Receiver<bool> {
        self.is_unlocked.subscribe()
    }

    /// Keeps a secret that is not in the vault out of every output.
    pub fn register(&self, secret: Secret) {
        let mut known = self.known.lock();
        if remember(&mut known.extra, secret) {
            known.output_redactor = None;
            known.storage_redactor = None;
        }
    }

    /// Keeps a password that a client typed out of whatever is stored.
    pub(crate) fn register_typed(&self, secret: Secret) {
        let mut known = self.known.lock();
        if remember(&mut known.typed, secret) {
            known.storage_redactor = None;
        }
    }

    /// For what a client is shown.
    pub fn output_redactor(&self) -> Arc<Redactor> {
        let Known { stored, extra, output_redactor, .. } = &mut *self.known.lock();
        output_redactor
            .get_or_insert_with(|| Arc::new(Redactor::new(stored.iter().chain(&*extra).map(Secret::expose))))
            .clone()
    }

    /// For what is written to disk.
    pub fn storage_redactor(&self) -> Arc<Redactor> {
        if self.known.lock().typed.is_empty() {
            return self.output_redactor();
        }
        let Known { stored, extra, typed, storage_redactor, .. } = &mut *self.known.lock();
        storage_redactor
            .get_or_insert_with(|| {
                Arc::new(Redactor::new(stored.iter().chain(&*extra).chain(&*typed).map(Secret::expose)))
            })
            .clone()
    }
}

fn remember(list: &mut VecDeque<Secret>, secret: Secret) -> bool {
    let is_new = !list.contains(&secret);
    if is_new {
        list.push_front(secret);
        list.truncate(MAX_EXTRA);
    }
    is_new
}
