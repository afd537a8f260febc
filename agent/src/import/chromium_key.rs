//! Decrypts the values of Chromium's cookies on Linux and macOS. On Windows only Chromium itself can.

use std::cell::OnceCell;
use std::num::NonZeroU32;
use std::path::Path;

use aws_lc_rs::cipher::{AES_128, DecryptionContext, PaddedBlockDecryptingKey, UnboundCipherKey};
use aws_lc_rs::{digest, pbkdf2};

/// What Chromium uses on Linux where there is no keychain.
const BUILT_IN_PASSWORD: &[u8] = b"peanuts";
const ROUNDS: NonZeroU32 = NonZeroU32::new(if cfg!(target_os = "macos") { 1003 } else { 1 }).unwrap();
const UNREADABLE: &str = "are encrypted with a key that this system does not give out (export them to a file with an \
                          extension, and use `hermes-browser cookies import`)";

type Key = [u8; 16];

pub(super) struct CookieKeys {
    /// As the keychain spells it, such as "Chrome".
    browser: &'static str,
    /// Asked for on first use, since the keychain may ask the user.
    from_keychain: OnceCell<Option<Key>>,
}

impl CookieKeys {
    pub fn of(profile: &Path) -> Self {
        let path = profile.to_string_lossy().to_lowercase();
        let named = [("brave", "Brave"), ("edge", "Microsoft Edge"), ("chromium", "Chromium"), ("chrome", "Chrome")];
        let browser = named.into_iter().find(|(word, _)| path.contains(word)).map_or("Chromium", |(_, name)| name);
        Self { browser, from_keychain: OnceCell::new() }
    }

    pub fn decrypt(&self, encrypted: &[u8], host: &str) -> Result<String, &'static str> {
        let (version, body) = encrypted.split_at_checked(3).ok_or(UNREADABLE)?;
        let key = match version {
            b"v10" if !cfg!(target_os = "macos") => Some(derive(BUILT_IN_PASSWORD)),
            b"v10" | b"v11" => *self.from_keychain.get_or_init(|| Some(derive(&keychain_password(self.browser)?))),
            _ => None,
        };
        key.and_then(|key| open(&key, body, host)).ok_or(UNREADABLE)
    }
}

fn derive(password: &[u8]) -> Key {
    let mut key = Key::default();
    pbkdf2::derive(pbkdf2::PBKDF2_HMAC_SHA1, ROUNDS, b"saltysalt", password, &mut key);
    key
}

fn open(key: &Key, body: &[u8], host: &str) -> Option<String> {
    let key = PaddedBlockDecryptingKey::cbc_pkcs7(UnboundCipherKey::new(&AES_128, key).ok()?).ok()?;
    let mut body = body.to_vec();
    let plain = &*key.decrypt(&mut body, DecryptionContext::Iv128([b' '; 16].into())).ok()?;
    // Since version 130 the value follows a hash of its host.
    let value = plain.strip_prefix(digest::digest(&digest::SHA256, host.as_bytes()).as_ref()).unwrap_or(plain);
    String::from_utf8(value.to_vec()).ok().filter(|value| !value.contains(char::is_control))
}

#[cfg(target_os = "linux")]
fn keychain_password(browser: &str) -> Option<Vec<u8>> {
    use secret_service::EncryptionType;
    use secret_service::blocking::SecretService;

    // Edge keeps Chromium's name here.
    let application = browser.replace("Microsoft Edge", "Chromium").to_lowercase();
    let service = SecretService::connect(EncryptionType::Dh).ok()?;
    let found = service.search_items([("application", application.as_str())].into()).ok()?;
    let item = found.unlocked.first().or(found.locked.first())?;
    item.unlock().ok()?;
    item.get_secret().ok()
}

#[cfg(not(target_os = "linux"))]
fn keychain_password(browser: &str) -> Option<Vec<u8>> {
    keyring::Entry::new(&format!("{browser} Safe Storage"), browser).ok()?.get_secret().ok()
}
