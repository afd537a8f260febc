//! Reads and changes an instance's cookies and localStorage, which live in its engine.

use super::browser::Browser;
use crate::Result;
use crate::base::cookie::Cookie;
use crate::base::error::fail;
use crate::base::local_storage::LocalStorage;
use crate::engine::{ContextCommand, ContextId, GlobalCommand, Reply};

impl Browser {
    pub(crate) async fn cookies(&self) -> Result<Vec<Cookie>> {
        self.cookies_in(None).await
    }

    pub(crate) async fn cookies_in(&self, context: Option<ContextId>) -> Result<Vec<Cookie>> {
        let of_context = |context| GlobalCommand::Context(context, ContextCommand::SetCookies(Vec::new()));
        self.cookie_command(context.map_or(GlobalCommand::Cookies, of_context)).await
    }

    /// Gives those that the engine did not take.
    pub(crate) async fn set_cookies(&self, cookies: Vec<Cookie>) -> Result<Vec<Cookie>> {
        self.set_cookies_in(None, cookies).await
    }

    pub(crate) async fn set_cookies_in(
        &self,
        context: Option<ContextId>,
        mut cookies: Vec<Cookie>,
    ) -> Result<Vec<Cookie>> {
        let command = match context {
            Some(context) => GlobalCommand::Context(context, ContextCommand::SetCookies(cookies.clone())),
            None => GlobalCommand::SetCookies(cookies.clone()),
        };
        let jar = self.cookie_command(command).await?;
        let jar: std::collections::HashMap<_, _> = jar.into_iter().map(|cookie| (cookie.key(), cookie.value)).collect();
        cookies.retain(|cookie| match jar.get(&cookie.key()) {
            // Setting an expired cookie removes it.
            Some(stored) => cookie.has_expired() || *stored != cookie.value,
            None => !cookie.has_expired(),
        });
        Ok(cookies)
    }

    /// Gives how many there were.
    pub(crate) async fn remove_cookies(&self, is_selected: impl Fn(&Cookie) -> bool) -> Result<usize> {
        self.remove_cookies_in(None, is_selected).await
    }

    pub(crate) async fn remove_cookies_in(
        &self,
        context: Option<ContextId>,
        is_selected: impl Fn(&Cookie) -> bool,
    ) -> Result<usize> {
        let expired: Vec<_> = self
            .cookies_in(context)
            .await?
            .into_iter()
            .filter(is_selected)
            .map(|cookie| Cookie { expires: Some(1), ..cookie })
            .collect();
        Ok(expired.len() - self.set_cookies_in(context, expired).await?.len())
    }

    pub(crate) async fn local_storage(&self, host: Option<String>) -> Result<LocalStorage> {
        self.storage_command(GlobalCommand::LocalStorage(host)).await
    }

    /// Gives the origins that were stored whole.
    pub(crate) async fn set_local_storage(&self, storage: LocalStorage) -> Result<LocalStorage> {
        self.storage_command(GlobalCommand::SetLocalStorage(storage)).await
    }

    async fn storage_command(&self, command: GlobalCommand) -> Result<LocalStorage> {
        match self.engine.global(command).await {
            Ok(Reply::LocalStorage(storage)) => Ok(storage),
            _ => fail!(TabCrashed, "The engine has ended, and its storage cannot be reached. Call browser_status."),
        }
    }

    async fn cookie_command(&self, command: GlobalCommand) -> Result<Vec<Cookie>> {
        match self.engine.global(command).await {
            Ok(Reply::Cookies(cookies)) => Ok(cookies),
            _ => fail!(TabCrashed, "The engine has ended, and its cookies cannot be reached. Call browser_status."),
        }
    }
}
