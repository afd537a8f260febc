//! Knows every secret that the browser has met, so that one step can keep them all out of any output.

mod injection;
mod redactor;
mod unescaping;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use injection::findings;
use parking_lot::Mutex;
pub use redactor::{MASK, Redactor};
use tokio::sync::watch;

use crate::profile::stored::Stamp;
use crate::vault::{Secret, Vault, VaultError};

/// A keychain may be waiting for the person to unlock it. Until then no secret has left the vault.
const UNLOCK_PATIENCE: Duration = Duration::from_secs(2);
const MAX_MET: usize = 500;

pub struct Secrets {
    vault: Arc<Vault>,
    known: Mutex<Known>,
    is_unlocked: watch::Sender<bool>,
}

#[derive(Default)]
struct Known {
    /// The state of the vault's file that `stored` was read from.
    stamp: Option<Stamp>,
    /// Every secret that the vault has held in this run: a page may still show one that was removed.
    stored: Vec<Secret>,
    /// From the environment, or typed by the person.
    met: VecDeque<Secret>,
    /// Typed by a client, which therefore knows them already.
    typed: VecDeque<Secret>,
    for_results: Option<Arc<Redactor>>,
    for_records: Option<Arc<Redactor>>,
}

impl Secrets {
    pub fn new(vault: Vault) -> Arc<Self> {
        Arc::new(Self { vault: Arc::new(vault), known: Mutex::default(), is_unlocked: watch::Sender::new(false) })
    }

    /// Uses the vault away from the runtime's threads, and learns whatever that put in it.
    pub async fn with_vault<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Vault) -> Result<T, VaultError> + Send + 'static,
    ) -> Result<T, VaultError> {
        let secrets = self.clone();
        let done = tokio::task::spawn_blocking(move || {
            let outcome = work(&secrets.vault);
            secrets.learn();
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
            && tokio::time::timeout(UNLOCK_PATIENCE, self.with_vault(|_| Ok(()))).await.is_err()
        {
            self.known.lock().stamp = stamp;
        }
    }

    fn learn(&self) {
        let stamp = self.vault.stamp();
        let contents = stamp.and_then(|_| self.vault.contents().ok());
        let secrets = contents.as_ref().map(|contents| contents.secrets()).unwrap_or_default();
        let mut known = self.known.lock();
        let seen: std::collections::HashSet<_> = known.stored.iter().map(Secret::expose).collect();
        let fresh: Vec<_> = secrets.into_iter().filter(|secret| !seen.contains(secret.expose())).collect();
        if !fresh.is_empty() {
            (known.for_results, known.for_records) = (None, None);
        }
        known.stored.extend(fresh);
        known.stamp = stamp;
        self.is_unlocked.send_if_modified(|is_unlocked| contents.is_some() && !std::mem::replace(is_unlocked, true));
    }

    /// Changes when the vault is first opened.
    pub(crate) fn unlockings(&self) -> watch::Receiver<bool> {
        self.is_unlocked.subscribe()
    }

    /// Keeps a secret that is not in the vault out of every output.
    pub fn meet(&self, secret: Secret) {
        let mut known = self.known.lock();
        if remember(&mut known.met, secret) {
            (known.for_results, known.for_records) = (None, None);
        }
    }

    /// Keeps a password that a client typed out of whatever is stored.
    pub(crate) fn note_typed(&self, secret: Secret) {
        let mut known = self.known.lock();
        if remember(&mut known.typed, secret) {
            known.for_records = None;
        }
    }

    /// For what a client is shown.
    pub fn for_results(&self) -> Arc<Redactor> {
        let Known { stored, met, for_results, .. } = &mut *self.known.lock();
        for_results
            .get_or_insert_with(|| Arc::new(Redactor::new(stored.iter().chain(&*met).map(Secret::expose))))
            .clone()
    }

    /// For what is written to disk.
    pub fn for_records(&self) -> Arc<Redactor> {
        if self.known.lock().typed.is_empty() {
            return self.for_results();
        }
        let Known { stored, met, typed, for_records, .. } = &mut *self.known.lock();
        for_records
            .get_or_insert_with(|| {
                Arc::new(Redactor::new(stored.iter().chain(&*met).chain(&*typed).map(Secret::expose)))
            })
            .clone()
    }
}

fn remember(list: &mut VecDeque<Secret>, secret: Secret) -> bool {
    let is_new = !list.contains(&secret);
    if is_new {
        list.push_front(secret);
        list.truncate(MAX_MET);
    }
    is_new
}
