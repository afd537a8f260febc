//! `vault.json`: logins, API keys and cookie jars in one authenticated, encrypted file.
//!
//! The browser and the command line both write it, so each change is made under a file lock to what
//! is on disk at that moment. Every method may wait for the disk or the keychain.

mod exports;
mod key;
mod login;

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

pub use exports::{Import, read_export, write_export};
use key::{Key, Lock};
pub use login::{Login, Seed, Site};
use parking_lot::Mutex;
use secrecy::zeroize::Zeroizing;
use serde::{Deserialize, Serialize};

use crate::base::cookie::Cookie;
use crate::base::local_storage::LocalStorage;
use crate::base::profile::Profile;
use crate::base::secret::Secret;
use crate::base::stored;
use crate::base::stored::{Durability, Stamp, StoreError};

pub const PASSPHRASE_VARIABLE: &str = "HERMES_VAULT_PASSPHRASE";
const FILE: &str = "vault.json";
const FORMAT: i64 = 1;
const CONTENTS: &str = "contents 1";

#[derive(Debug, thiserror::Error)]
pub enum VaultError {
    #[error(
        "The vault is locked, since this machine has no keychain to hold its key. Choose a passphrase: set \
         {PASSPHRASE_VARIABLE} before the browser starts, or run `hermes-browser vault unlock`."
    )]
    NoKeychain,
    #[error(
        "The vault is locked with a passphrase. Set {PASSPHRASE_VARIABLE} before the browser starts, or run \
         `hermes-browser vault unlock`."
    )]
    NeedsPassphrase,
    #[error(
        "The passphrase does not open the vault, which was left untouched. Check {PASSPHRASE_VARIABLE}, or run \
         `hermes-browser vault unlock`."
    )]
    WrongPassphrase,
    #[error(
        "The keychain did not give the vault's key ({0}). The vault was left untouched. Unlock the keychain, then run \
         `hermes-browser vault unlock`."
    )]
    Keychain(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl VaultError {
    pub fn wants_passphrase(&self) -> bool {
        matches!(self, Self::NoKeychain | Self::NeedsPassphrase | Self::WrongPassphrase)
    }
}

impl From<VaultError> for crate::Error {
    fn from(error: VaultError) -> Self {
        crate::Code::VaultLocked.because(error.to_string())
    }
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Contents {
    pub logins: Vec<Login>,
    /// By provider.
    pub api_keys: BTreeMap<String, Secret>,
    pub jars: BTreeMap<String, Vec<Cookie>>,
    /// By the name of the jar that it belongs to.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub jar_storage: BTreeMap<String, LocalStorage>,
}

impl Contents {
    /// Gives the login that this one replaces. A one-time-code key outlasts a change of password.
    pub fn save(&mut self, mut login: Login) -> Option<Login> {
        let place = self.logins.iter().position(|saved| saved.is_account(&login.site, &login.username));
        let replaced = place.map(|place| self.logins.remove(place));
        login.totp = login.totp.or(replaced.as_ref().and_then(|replaced| replaced.totp.clone()));
        let place =
            self.logins.partition_point(|saved| (&saved.site, &saved.username) < (&login.site, &login.username));
        self.logins.insert(place, login);
        replaced
    }

    /// Every text here that no output may hold.
    pub fn secrets(&self) -> Vec<Secret> {
        let seeds = self.logins.iter().filter_map(|login| login.totp.as_ref());
        let seeds = seeds.flat_map(|seed| seed.key().map(Secret::from).into_iter().chain([seed.as_secret().clone()]));
        self.logins.iter().map(|login| &login.password).chain(self.api_keys.values()).cloned().chain(seeds).collect()
    }
}

#[derive(Deserialize, Serialize)]
struct Envelope {
    version: i64,
    lock: Lock,
    contents: String,
}

pub struct Vault {
    path: PathBuf,
    inner: Mutex<Inner>,
}

#[derive(Default)]
struct Inner {
    passphrase: Option<Secret>,
    key: Option<Key>,
    /// The file as it was last read.
    read: Option<(Stamp, Lock, Arc<Contents>)>,
    /// A key that was refused is not asked for again until [`Vault::unlock`]: a keychain may prompt each time.
    refusal: Option<fn() -> VaultError>,
}

impl Vault {
    pub fn new(profile: &Profile, passphrase: Option<Secret>) -> Self {
        let passphrase = passphrase.filter(|passphrase| !passphrase.expose().is_empty());
        Self { path: profile.file(FILE), inner: Mutex::new(Inner { passphrase, ..Inner::default() }) }
    }

    /// Changes whenever the file does. `None` until something is saved.
    pub fn stamp(&self) -> Option<Stamp> {
        Stamp::of(&self.path)
    }

    /// Tries again, with this passphrase or with the keychain. A new vault takes it as its own.
    pub fn unlock(&self, passphrase: Option<Secret>) -> Result<(), VaultError> {
        {
            let mut inner = self.inner.lock();
            inner.refusal = None;
            inner.passphrase =
                passphrase.filter(|passphrase| !passphrase.expose().is_empty()).or(inner.passphrase.take());
        }
        if self.stamp().is_some() { self.contents().map(drop) } else { self.change(|_| {}) }
    }

    pub fn contents(&self) -> Result<Arc<Contents>, VaultError> {
        let mut inner = self.inner.lock();
        match self.read(&mut inner, false)? {
            Some((_, contents)) => Ok(contents),
            None if inner.passphrase.is_some() || (inner.refusal.is_none() && key::has_keychain()) => {
                Ok(Arc::default())
            }
            None => Err(VaultError::NoKeychain),
        }
    }

    /// What holds its key, or would.
    pub fn route(&self) -> &'static str {
        let inner = self.inner.lock();
        let is_in_keychain =
            inner.read.as_ref().map_or(inner.passphrase.is_none(), |(_, lock, _)| lock.is_in_keychain());
        if is_in_keychain { "the system's keychain" } else { "a passphrase" }
    }

    pub fn change<T>(&self, change: impl FnOnce(&mut Contents) -> T) -> Result<T, VaultError> {
        self.rewrite(|contents, _, _| Ok(change(contents)))
    }

    /// Puts the vault under another passphrase, or with none under the keychain.
    pub fn rekey(&self, passphrase: Option<&Secret>) -> Result<(), VaultError> {
        self.rewrite(|_, lock, key| Lock::new(key, passphrase).map(|new| *lock = new))
    }

    /// Encrypts data that is kept in a file of its own.
    pub fn seal(&self, purpose: &str, plain: &[u8]) -> Result<String, VaultError> {
        if self.stamp().is_none() {
            self.change(|_| {})?;
        }
        Ok(self.key()?.seal(purpose, plain))
    }

    /// `None` if it was not sealed by this vault for this purpose.
    pub fn unseal(&self, purpose: &str, sealed: &str) -> Result<Option<Zeroizing<Vec<u8>>>, VaultError> {
        self.contents()?;
        Ok(self.inner.lock().key.as_ref().and_then(|key| key.open(purpose, sealed)))
    }

    fn key(&self) -> Result<Key, VaultError> {
        self.contents()?;
        self.inner.lock().key.clone().ok_or(VaultError::NeedsPassphrase)
    }

    fn rewrite<T>(
        &self,
        change: impl FnOnce(&mut Contents, &mut Lock, &Key) -> Result<T, VaultError>,
    ) -> Result<T, VaultError> {
        let mut inner = self.inner.lock();
        let lock_path = self.path.with_extension("lock");
        let writer = File::options().create(true).append(true).open(&lock_path).map_err(StoreError::io(&lock_path))?;
        writer.lock().map_err(StoreError::io(&lock_path))?;

        let (key, mut lock, mut contents) = match self.read(&mut inner, true)?.zip(inner.key.clone()) {
            Some(((lock, contents), key)) => (key, lock, Contents::clone(&contents)),
            None => {
                let key = Key::random();
                let lock = inner.asking(|passphrase| Lock::new(&key, passphrase))?;
                (key, lock, Contents::default())
            }
        };
        let result = change(&mut contents, &mut lock, &key)?;
        let plain = Zeroizing::new(serde_json::to_vec(&contents).expect("the contents are plain data"));
        let envelope = Envelope { version: FORMAT, lock, contents: key.seal(CONTENTS, &plain) };
        stored::replace_alone(
            &self.path,
            &serde_json::to_vec_pretty(&envelope).expect("plain data"),
            Durability::Synced,
        )?;
        inner.key = Some(key);
        inner.read = self.stamp().map(|stamp| (stamp, envelope.lock, Arc::new(contents)));
        Ok(result)
    }

    /// `None` if there is no vault yet. A writer reads `afresh`, since two writes can share a time stamp.
    fn read(&self, inner: &mut Inner, afresh: bool) -> Result<Option<(Lock, Arc<Contents>)>, VaultError> {
        let stamp = self.stamp();
        if let Some((_, lock, contents)) = inner.read.as_ref().filter(|(read, ..)| Some(*read) == stamp && !afresh) {
            return Ok(Some((lock.clone(), contents.clone())));
        }
        let Some(envelope) = stored::read_json::<Envelope>(&self.path, FORMAT)? else { return Ok(None) };
        let mut plain = inner.key.as_ref().and_then(|key| key.open(CONTENTS, &envelope.contents));
        if plain.is_none() {
            let key = inner.asking(|passphrase| envelope.lock.open(passphrase))?;
            plain = inner.key.insert(key).open(CONTENTS, &envelope.contents);
        }
        let contents: Arc<Contents> =
            plain.and_then(|plain| serde_json::from_slice(&plain).ok()).ok_or_else(|| StoreError::Damaged {
                path: self.path.clone(),
                problem: "its contents fail their check; restore it from a backup".to_owned(),
            })?;
        inner.read = stamp.map(|stamp| (stamp, envelope.lock.clone(), contents.clone()));
        Ok(Some((envelope.lock, contents)))
    }
}

impl Inner {
    fn asking<T>(&mut self, ask: impl FnOnce(Option<&Secret>) -> Result<T, VaultError>) -> Result<T, VaultError> {
        if let Some(refusal) = self.refusal {
            return Err(refusal());
        }
        ask(self.passphrase.as_ref()).inspect_err(|error| {
            self.refusal = match error {
                VaultError::NoKeychain => Some(|| VaultError::NoKeychain),
                VaultError::WrongPassphrase => Some(|| VaultError::WrongPassphrase),
                VaultError::Keychain(_) => {
                    Some(|| VaultError::Keychain("it is locked, absent or lacks the entry".to_owned()))
                }
                VaultError::NeedsPassphrase | VaultError::Store(_) => None,
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn login(username: &str) -> Login {
        Login {
            site: "example.com".parse().unwrap(),
            username: username.to_owned(),
            password: "open sesame".into(),
            totp: None,
        }
    }

    fn vault(dir: &tempfile::TempDir, passphrase: &str) -> Vault {
        Vault::new(&Profile::open(dir.path()).unwrap(), Some(passphrase.into()))
    }

    #[test]
    fn two_writers_lose_nothing() {
        let dir = tempfile::tempdir().unwrap();
        std::thread::scope(|scope| {
            for writer in 0..2 {
                let vault = vault(&dir, "right");
                scope.spawn(move || {
                    (0..20).for_each(|number| {
                        drop(vault.change(|contents| contents.save(login(&format!("{writer}-{number}")))).unwrap())
                    })
                });
            }
        });
        assert_eq!(vault(&dir, "right").contents().unwrap().logins.len(), 40);
    }

    #[test]
    fn a_vault_that_cannot_be_opened_is_never_written() {
        let dir = tempfile::tempdir().unwrap();
        vault(&dir, "right").change(|contents| contents.save(login("kim"))).unwrap();
        let path = dir.path().join(FILE);
        let sound = std::fs::read_to_string(&path).unwrap();
        assert!(!sound.contains("kim") && !sound.contains("sesame"));

        let tampered = sound.replace("\"contents\": \"", "\"contents\": \"AAAA");
        for (text, passphrase, saying) in [
            (&*sound, "wrong", "does not open"),
            (&tampered, "right", "damaged"),
            (&sound[..40], "right", "damaged"),
            (&sound.replace("\"version\": 1", "\"version\": 2"), "right", "newer"),
        ] {
            std::fs::write(&path, text).unwrap();
            let error = vault(&dir, passphrase).change(|contents| contents.logins.clear()).unwrap_err().to_string();
            assert!(error.contains(saying), "{error}");
            assert_eq!(std::fs::read_to_string(&path).unwrap(), text);
        }
    }

    #[test]
    fn a_new_passphrase_opens_what_the_old_one_sealed() {
        let dir = tempfile::tempdir().unwrap();
        let sealed = vault(&dir, "old").seal("cookies", b"sid").unwrap();
        vault(&dir, "old").rekey(Some(&"new".into())).unwrap();
        let vault = vault(&dir, "old");
        assert!(matches!(vault.contents(), Err(VaultError::WrongPassphrase)));
        vault.unlock(Some("new".into())).unwrap();
        assert_eq!(*vault.unseal("cookies", &sealed).unwrap().unwrap(), b"sid");
        assert!(vault.unseal("other", &sealed).unwrap().is_none());
    }
}
