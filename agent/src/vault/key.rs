//! The vault's keys. One random key seals the data, and is itself sealed by the keychain's key or the
//! passphrase's, so changing the passphrase rewrites nothing else.

use argon2::{Algorithm, Argon2, Params, Version};
use base64::prelude::{BASE64_STANDARD, Engine};
use chacha20poly1305::XChaCha20Poly1305;
use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use secrecy::zeroize::Zeroizing;
use serde::{Deserialize, Serialize};

use super::VaultError;
use crate::base::secret::Secret;
use crate::base::text::random_hex;

const KEYCHAIN_SERVICE: &str = "hermes-browser";
const NONCE_BYTES: usize = 24;
const MEMORY_KIB: u32 = 32 << 10;
const PASSES: u32 = 3;
/// A damaged file must not make the browser ask for all the memory there is.
const MAX_MEMORY_KIB: u32 = 1 << 20;
const MAX_PASSES: u32 = 64;

#[derive(Clone)]
pub(super) struct Key(Zeroizing<[u8; 32]>);

impl Key {
    pub fn random() -> Self {
        Self(Zeroizing::new(rand::random()))
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        bytes.try_into().ok().map(Zeroizing::new).map(Self)
    }

    /// The nonce and the ciphertext, as base64. It opens only for the same `purpose`.
    pub fn seal(&self, purpose: &str, plain: &[u8]) -> String {
        let nonce: [u8; NONCE_BYTES] = rand::random();
        let sealed = self.cipher().encrypt(&nonce.into(), Payload { msg: plain, aad: purpose.as_bytes() });
        BASE64_STANDARD.encode([&nonce[..], &sealed.expect("the cipher takes 256 GiB")].concat())
    }

    pub fn open(&self, purpose: &str, sealed: &str) -> Option<Zeroizing<Vec<u8>>> {
        let bytes = BASE64_STANDARD.decode(sealed).ok()?;
        let (nonce, msg) = bytes.split_first_chunk::<NONCE_BYTES>()?;
        self.cipher().decrypt(&(*nonce).into(), Payload { msg, aad: purpose.as_bytes() }).ok().map(Zeroizing::new)
    }

    fn cipher(&self) -> XChaCha20Poly1305 {
        XChaCha20Poly1305::new((&*self.0).into())
    }
}

/// The data key, sealed, and how to get the key that opens it.
#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Lock {
    #[serde(flatten)]
    holder: Holder,
    key: String,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Holder {
    Keychain { account: String },
    Argon2id { salt: String, memory_kib: u32, passes: u32 },
}

impl Lock {
    /// Seals `key` under the passphrase, or with none under a new entry of the keychain.
    pub fn new(key: &Key, passphrase: Option<&Secret>) -> Result<Self, VaultError> {
        let holder = match passphrase {
            Some(_) => Holder::Argon2id { salt: random_hex(16), memory_kib: MEMORY_KIB, passes: PASSES },
            None => {
                let (account, fresh) =
                    (format!("vault-{}", random_hex(8)), Zeroizing::new(BASE64_STANDARD.encode(*Key::random().0)));
                keychain(&account).and_then(|entry| entry.set_password(&fresh)).map_err(|_| VaultError::NoKeychain)?;
                Holder::Keychain { account }
            }
        };
        // Read back from the keychain, so that nothing is sealed under a key that it did not keep.
        Ok(Self { key: holder.key(passphrase)?.seal("key", &*key.0), holder })
    }

    pub fn open(&self, passphrase: Option<&Secret>) -> Result<Key, VaultError> {
        let opened = self.holder.key(passphrase)?.open("key", &self.key);
        opened.and_then(|bytes| Key::from_bytes(&bytes)).ok_or(match self.holder {
            Holder::Argon2id { .. } => VaultError::WrongPassphrase,
            Holder::Keychain { .. } => VaultError::Keychain("its entry is for another vault".to_owned()),
        })
    }

    pub fn is_in_keychain(&self) -> bool {
        matches!(self.holder, Holder::Keychain { .. })
    }
}

impl Holder {
    fn key(&self, passphrase: Option<&Secret>) -> Result<Key, VaultError> {
        match self {
            Self::Keychain { account } => {
                let stored = keychain(account).and_then(|entry| entry.get_password());
                let stored = Zeroizing::new(stored.map_err(|error| VaultError::Keychain(error.to_string()))?);
                let key =
                    BASE64_STANDARD.decode(&*stored).ok().map(Zeroizing::new).and_then(|bytes| Key::from_bytes(&bytes));
                key.ok_or_else(|| VaultError::Keychain("its entry is not a key".to_owned()))
            }
            Self::Argon2id { salt, memory_kib, passes } => {
                let passphrase = passphrase.ok_or(VaultError::NeedsPassphrase)?;
                // One keyboard sends a Korean syllable whole, another as its letters.
                let passphrase = Zeroizing::new(
                    unicode_normalization::UnicodeNormalization::nfc(passphrase.expose()).collect::<String>(),
                );
                let mut key = Zeroizing::new([0; 32]);
                Params::new((*memory_kib).min(MAX_MEMORY_KIB), (*passes).min(MAX_PASSES), 1, None)
                    .and_then(|params| {
                        Argon2::new(Algorithm::Argon2id, Version::V0x13, params).hash_password_into(
                            passphrase.as_bytes(),
                            salt.as_bytes(),
                            &mut *key,
                        )
                    })
                    .map_err(|_| VaultError::WrongPassphrase)?;
                Ok(Key(key))
            }
        }
    }
}

fn keychain(account: &str) -> keyring::Result<keyring::Entry> {
    keyring::Entry::new(KEYCHAIN_SERVICE, account)
}

pub(super) fn has_keychain() -> bool {
    keyring::Entry::store_status().is_ok()
}
