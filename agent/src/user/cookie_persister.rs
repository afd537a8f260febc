//! Keeps the cookies on disk as they change: in `cookies.json` under the vault's key, or while the
//! vault is locked, in `cookies-plain.json`.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use serde::{Deserialize, Serialize};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::base::cookie::Cookie;
use crate::base::stored;
use crate::base::stored::StoreError;
use crate::engine::GlobalCommand;
use crate::gate::Gate;
use crate::redact::Secrets;
use crate::tabs::Browser;
use crate::vault::{Vault, VaultError};

const FORMAT: i64 = 1;
const PURPOSE: &str = "cookies 1";
/// How long pages wait for a keychain at the start, and the end of the browser for the last write.
const TIMEOUT: Duration = Duration::from_secs(2);
/// After a write has failed, as on a full disk.
const RETRY: Duration = Duration::from_secs(2);

#[derive(Default, Deserialize, Serialize)]
struct Plain {
    cookies: Vec<Cookie>,
}

#[derive(Default, Deserialize, Serialize)]
struct Sealed {
    sealed: Option<String>,
}

pub struct CookiePersister {
    ending: CancellationToken,
    task: JoinHandle<()>,
}

#[derive(Clone)]
struct CookieFiles {
    browser: Arc<Browser>,
    secrets: Arc<Secrets>,
    sealed_path: PathBuf,
    plain_path: PathBuf,
}

impl CookiePersister {
    /// Gives the engine the cookies of the last run, and keeps them from then on.
    pub fn start(gate: &Gate) -> Result<Self, StoreError> {
        let services = &gate.services;
        let files = CookieFiles {
            browser: services.main.clone(),
            secrets: services.secrets.clone(),
            sealed_path: services.profile.file("cookies.json"),
            plain_path: services.profile.file("cookies-plain.json"),
        };
        let (Sealed { sealed }, notice) = stored::read_json_or_set_aside(&files.sealed_path, FORMAT)?;
        let (Plain { cookies }, plain_notice) = stored::read_json_or_set_aside(&files.plain_path, FORMAT)?;
        notice.into_iter().chain(plain_notice).for_each(|notice| files.browser.announce(notice));
        let ending = CancellationToken::new();
        Ok(Self { task: tokio::spawn(files.run(cookies, sealed, ending.clone())), ending })
    }

    /// Writes what the engine reported as it stopped.
    pub async fn finish(self) {
        self.ending.cancel();
        if tokio::time::timeout(TIMEOUT, self.task).await.is_err() {
            tracing::warn!("The last cookies were not written in time");
        }
    }
}

impl CookieFiles {
    async fn run(self, mut jar: Vec<Cookie>, mut unopened: Option<String>, ending: CancellationToken) {
        let (mut unlocks, mut is_saved) = (self.secrets.unlocks(), jar.is_empty());
        let _ = tokio::time::timeout(TIMEOUT, self.add_sealed(&mut unopened, &mut jar)).await;
        // A page that loaded now would find the user signed out, and its new cookies would replace the sealed ones.
        if unopened.is_some() && self.browser.has_window() && self.wants_passphrase().await {
            tokio::select! {
                () = unlocks.wait_for(|is_unlocked| *is_unlocked).map(drop) => {}
                () = self.secrets.stays_locked.cancelled() => {}
                () = ending.cancelled() => return,
            }
            self.add_sealed(&mut unopened, &mut jar).await;
        }
        drop(self.browser.engine.global(GlobalCommand::SetCookies(jar.clone())));
        loop {
            if !is_saved {
                is_saved = self.save(jar.clone(), unopened.is_none()).await;
            }
            tokio::select! {
                biased;
                () = self.browser.tabs.until(|tabs| tabs.has_unsaved_cookies().then_some(())) => {
                    jar = self.browser.tabs.lock().take_unsaved_cookies().unwrap_or_default();
                    is_saved = false;
                }
                Ok(()) = unlocks.changed() => {
                    let known = jar.len();
                    self.add_sealed(&mut unopened, &mut jar).await;
                    drop(self.browser.engine.global(GlobalCommand::SetCookies(jar[known..].to_vec())));
                    is_saved &= !self.plain_path.exists();
                }
                () = ending.cancelled() => {
                    if !is_saved {
                        self.save(jar, unopened.is_none()).await;
                    }
                    return;
                }
                () = tokio::time::sleep(RETRY), if !is_saved => {}
            }
        }
    }

    async fn wants_passphrase(&self) -> bool {
        let opened = tokio::time::timeout(TIMEOUT, self.secrets.with_vault(Vault::contents)).await;
        matches!(opened, Ok(Err(VaultError::NeedsPassphrase | VaultError::WrongPassphrase)))
    }

    /// Adds the sealed cookies that `jar` has no newer one of, if the vault can open them.
    async fn add_sealed(&self, unopened: &mut Option<String>, jar: &mut Vec<Cookie>) {
        let Some(sealed) = unopened.clone() else { return };
        let Ok(opened) = self.secrets.with_vault(move |vault| vault.unseal(PURPOSE, &sealed)).await else { return };
        match opened.and_then(|json| serde_json::from_slice::<Vec<Cookie>>(&json).ok()) {
            Some(cookies) => {
                let newer: HashSet<_> = jar.iter().map(Cookie::key).collect();
                jar.extend(cookies.into_iter().filter(|cookie| !newer.contains(&cookie.key())));
            }
            None => match stored::set_aside(&self.sealed_path, &"this vault's key does not open it") {
                Ok(notice) => self.browser.announce(notice),
                Err(error) => return self.browser.announce(error.to_string()),
            },
        }
        *unopened = None;
    }

    /// A sealed file that has not been opened is never replaced.
    async fn save(&self, cookies: Vec<Cookie>, may_seal: bool) -> bool {
        let Self { sealed_path, plain_path, .. } = self.clone();
        let write = move |vault: &Vault| {
            let json = secrecy::zeroize::Zeroizing::new(serde_json::to_vec(&cookies).unwrap_or_default());
            match may_seal.then(|| vault.seal(PURPOSE, &json)) {
                Some(Ok(sealed)) => stored::write_json(&sealed_path, FORMAT, &Sealed { sealed: Some(sealed) })?,
                _ => return Ok(stored::write_json(&plain_path, FORMAT, &Plain { cookies })?),
            }
            match std::fs::remove_file(&plain_path) {
                Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                    Err(VaultError::from(StoreError::io(&plain_path)(error)))
                }
                _ => Ok(()),
            }
        };
        let written = self.secrets.with_vault(write).await;
        written.map_err(|error| self.browser.announce(format!("Cookies are not being saved. {error}"))).is_ok()
    }
}
