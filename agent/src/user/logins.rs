//! The user's own use of the vault: managing it, filling a login, and the offer to save one.

use std::sync::Arc;
use std::time::Duration;

use super::controller::UserController;
use crate::Error;
use crate::base::ids::TabId;
use crate::base::stored::Stamp;
use crate::page::{Action, Page};
use crate::tabs::Tab;
use crate::vault::{Contents, Login, Vault, VaultError};

const FILL_TIMEOUT: Duration = Duration::from_secs(3);
/// How long a sign-in may take to show that it went through.
const SIGN_IN_TIMEOUT: Duration = Duration::from_secs(8);
const POLL_INTERVAL: Duration = Duration::from_millis(400);

/// The vault as the window last saw it, since the window never waits for a keychain.
#[derive(Clone, Default)]
pub struct VaultView {
    stamp: Option<Stamp>,
    /// `None` until it has been looked at.
    pub contents: Option<Result<Arc<Contents>, Arc<VaultError>>>,
    /// A login that the user has just signed in with, and whether it would replace a saved one.
    pub offer: Option<(Login, bool)>,
}

impl VaultView {
    pub fn logins(&self) -> &[Login] {
        self.contents.as_ref().and_then(|contents| contents.as_ref().ok()).map_or(&[], |contents| &contents.logins)
    }
}

impl UserController {
    /// Looks at the vault again if its file has changed.
    pub fn follow_vault(&self) {
        let stamp = self.gate.secrets().vault().stamp();
        if std::mem::replace(&mut self.vault.lock().stamp, stamp) != stamp {
            self.use_vault(|_| Ok(()));
        }
    }

    /// Runs `work` in the background. The view then shows the vault, or why it is locked.
    pub fn use_vault(&self, work: impl FnOnce(&Vault) -> Result<(), VaultError> + Send + 'static) {
        let user = self.clone();
        self.runtime.spawn(async move {
            let contents = user.gate.secrets().with_vault(|vault| work(vault).and_then(|()| vault.contents())).await;
            if let Err(error @ VaultError::Store(_)) = &contents {
                user.announce(error.to_string());
            }
            user.vault.update(|vault| vault.contents = Some(contents.map_err(Arc::new)));
        });
    }

    /// Lets the pages load that wait for the vault's cookies.
    pub fn stay_locked(&self) {
        self.gate.secrets().stays_locked.cancel();
    }

    pub fn answer_offer(&self, saves: bool) {
        let offer = self.vault.update(|vault| vault.offer.take());
        if saves && let Some((login, _)) = offer {
            self.use_vault(|vault| vault.change(|contents| drop(contents.save(login))));
        }
    }

    pub fn fill_login(&self, id: TabId, login: Login) {
        let user = self.clone();
        self.runtime.spawn(async move {
            let env = user.page_env();
            let filled = async { Action::resume(Page::observe(&env, id, FILL_TIMEOUT))?.sign_in(&[login], None).await };
            if let Err(error) = filled.await {
                // The later sentences are advice for a model.
                let text = Error::from(error).text();
                user.announce(format!(
                    "The login was not filled. {}",
                    text.split_inclusive(". ").next().unwrap_or_default()
                ));
            }
        });
    }

    /// To be called after a key or a click that may have sent a form. If the form then goes, its login is offered for
    /// saving.
    pub(super) fn watch_sign_in(&self, id: TabId) {
        let user = self.clone();
        self.runtime.spawn(async move {
            if let Ok(Some(login)) = tokio::time::timeout(SIGN_IN_TIMEOUT, user.submitted_login(id)).await {
                user.offer_to_save(login).await;
            }
        });
    }

    /// The login that the user has typed, once its form has gone.
    async fn submitted_login(&self, id: TabId) -> Option<Login> {
        let env = self.page_env();
        let page = Page::observe(&env, id, FILL_TIMEOUT);
        let document = page.with_tab(Tab::document).ok()?;
        let (login, true) = page.typed_login().await.ok()?? else { return None };
        env.secrets.register(login.password.clone());
        while let Ok(None) = page.until(POLL_INTERVAL, |tab| (tab.document() != document).then_some(())).await {
            match page.typed_login().await {
                Ok(Some((now, true))) if now == login => {}
                Ok(Some((_, true))) => return None,
                _ => break,
            }
        }
        Some(login)
    }

    async fn offer_to_save(&self, login: Login) {
        let contents = self.gate.secrets().with_vault(Vault::contents).await.map_err(Arc::new);
        let mut logins = contents.iter().flat_map(|contents| &contents.logins);
        let offer = match logins.find(|saved| saved.site.overlaps(&login.site) && saved.username == login.username) {
            Some(saved) if saved.password == login.password => return,
            Some(saved) => (Login { site: saved.site.clone(), ..login }, true),
            None => (login, false),
        };
        self.vault.update(|vault| {
            vault.contents = Some(contents);
            vault.offer = Some(offer);
        });
    }
}
