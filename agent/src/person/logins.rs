//! The person's own use of the vault: managing it, filling a login, and the offer to save one.

use std::sync::Arc;
use std::time::Duration;

use super::Person;
use crate::engine::TabId;
use crate::gate::Call;
use crate::page::{Action, Page};
use crate::profile::stored::Stamp;
use crate::vault::{Contents, Login, Vault, VaultError};

const PATIENCE: Duration = Duration::from_secs(3);
/// How long a sign-in may take to show that it went through.
const SIGN_IN_TIME: Duration = Duration::from_secs(8);
const LOOK_AGAIN: Duration = Duration::from_millis(400);

/// The vault as the window last saw it, since the window never waits for a keychain.
#[derive(Clone, Default)]
pub struct VaultView {
    stamp: Option<Stamp>,
    /// `None` until it has been looked at.
    pub contents: Option<Result<Arc<Contents>, Arc<VaultError>>>,
    /// A login that the person has just signed in with, and whether it would replace a saved one.
    pub offer: Option<(Login, bool)>,
}

impl VaultView {
    pub fn logins(&self) -> &[Login] {
        self.contents.as_ref().and_then(|contents| contents.as_ref().ok()).map_or(&[], |contents| &contents.logins)
    }
}

impl Person {
    /// Looks at the vault again if its file has changed.
    pub fn follow_vault(&self) {
        let stamp = self.gate.secrets().vault().stamp();
        if std::mem::replace(&mut self.gate.commons.main.state().vault.stamp, stamp) != stamp {
            self.use_vault(|_| Ok(()));
        }
    }

    /// Runs `work` in the background. The view then shows the vault, or why it is locked.
    pub fn use_vault(&self, work: impl FnOnce(&Vault) -> Result<(), VaultError> + Send + 'static) {
        let commons = self.gate.commons.clone();
        self.runtime.spawn(async move {
            let contents = commons.secrets.with_vault(|vault| work(vault).and_then(|()| vault.contents())).await;
            if let Err(error @ VaultError::Store(_)) = &contents {
                commons.main.announce(error.to_string());
            }
            commons.main.update(|state| state.vault.contents = Some(contents.map_err(Arc::new)));
        });
    }

    pub fn answer_offer(&self, saves: bool) {
        if let Some((login, _)) = self.change(|state| state.vault.offer.take()).filter(|_| saves) {
            self.use_vault(|vault| vault.change(|contents| drop(contents.save(login))));
        }
    }

    pub fn fill_login(&self, id: TabId, login: Login) {
        let (person, call) = (self.clone(), self.call());
        self.runtime.spawn(async move {
            let filled = async {
                Action::resume(Page::watch(&call, id, PATIENCE))?.sign_in(std::slice::from_ref(&login), None).await
            };
            if let Err(error) = filled.await {
                person.announce(format!(
                    "The login was not filled. {}",
                    error.message.split_inclusive(". ").next().unwrap_or_default()
                ));
            }
        });
    }

    /// After a key or a click that may have sent a form: offers to save its login if the form then goes.
    pub(super) fn watch_sign_in(&self, id: TabId) {
        let call = self.call();
        let watch = async move {
            let page = Page::watch(&call, id, PATIENCE);
            let documents = page.look(|tab| tab.documents).ok()?;
            let (login, true) = page.typed_login().await.ok()?? else { return None };
            call.commons().secrets.meet(login.password.clone());
            while page
                .until(LOOK_AGAIN, |tab| (tab.documents != documents).then_some(()))
                .await
                .is_ok_and(|left| left.is_none())
            {
                match page.typed_login().await {
                    Ok(Some((now, true))) if now == login => {}
                    Ok(Some((_, true))) => return None,
                    _ => break,
                }
            }
            Some((call, login))
        };
        self.runtime.spawn(async move {
            let (call, login) = tokio::time::timeout(SIGN_IN_TIME, watch).await.ok()??;
            let commons = call.commons();
            let contents = commons.secrets.with_vault(Vault::contents).await.map_err(Arc::new);
            let saved = contents
                .iter()
                .flat_map(|contents| &contents.logins)
                .find(|saved| saved.site.overlaps(&login.site) && saved.username == login.username)
                .cloned();
            let offer = match saved {
                Some(saved) if saved.password == login.password => return None,
                Some(saved) => (Login { site: saved.site, ..login }, true),
                None => (login, false),
            };
            commons.main.update(|state| (state.vault.contents, state.vault.offer) = (Some(contents), Some(offer)));
            Some(())
        });
    }

    fn call(&self) -> Call {
        Call::of_person(self.gate.connect("the person"), self.browser.clone())
    }
}
