//! The cookies and the cache of the Network and Storage domains.

use serde_json::{Value, json};
use url::Url;

use super::call::Call;
use crate::Result;
use crate::base::cookie::Cookie;
use crate::base::error::fail;
use crate::base::text::quote;
use crate::engine::{ContextCommand, ContextId, GlobalCommand};
use crate::redact::MASK;

pub(super) const METHODS: &[&str] = &[
    "Network.getCookies",
    "Network.getAllCookies",
    "Network.setCookie",
    "Network.setCookies",
    "Network.deleteCookies",
    "Network.clearBrowserCookies",
    "Network.clearBrowserCache",
    "Storage.getCookies",
    "Storage.setCookies",
    "Storage.clearCookies",
];
pub(super) const PORT_METHODS: &[&str] = &[];

pub(super) async fn answer(call: &Call<'_>) -> Result<Value> {
    let (browser, context) = (call.context.browser(), call.browser_context()?);
    match call.method {
        "Network.getCookies" => {
            let urls: Vec<Url> = match call.optional("urls")? {
                Some(urls) => urls,
                None => call.observe()?.with_tab(|tab| tab.navigation.url().cloned().into_iter().collect())?,
            };
            let all = browser.cookies_in(context).await?;
            return Ok(listing(context, all.iter().filter(|cookie| urls.iter().any(|url| cookie.is_sent_to(url)))));
        }
        "Network.getAllCookies" | "Storage.getCookies" => {
            return Ok(listing(context, browser.cookies_in(context).await?.iter()));
        }
        "Network.setCookie" => {
            let cookie = serde_json::from_str(call.params.get()).unwrap_or_default();
            return set_cookies(call, &[cookie]).await.map(|()| json!({"success": true}));
        }
        "Network.setCookies" | "Storage.setCookies" => {
            set_cookies(call, &call.required::<Vec<Value>>("cookies")?).await?
        }
        "Network.deleteCookies" => {
            let (name, url, domain, path) = (
                call.required::<String>("name")?,
                call.optional::<Url>("url")?,
                call.optional::<String>("domain")?,
                call.optional::<String>("path")?,
            );
            if url.is_none() && domain.is_none() {
                return Err(call.invalid("url", "or \"params.domain\" must be given"));
            }
            let is_selected = |cookie: &Cookie| {
                cookie.name == name
                    && url.as_ref().is_none_or(|url| cookie.is_for_host(url.host_str().unwrap_or_default()))
                    && domain.as_ref().is_none_or(|domain| domain.trim_start_matches('.') == cookie.domain)
                    && path.as_ref().is_none_or(|path| *path == cookie.path)
            };
            browser.remove_cookies_in(context, is_selected).await?;
        }
        "Network.clearBrowserCookies" | "Storage.clearCookies" => {
            browser.remove_cookies_in(context, |_| true).await?;
        }
        _ => clear_cache(call).await?,
    }
    Ok(json!({}))
}

pub(super) async fn clear_cache(call: &Call<'_>) -> Result<()> {
    let of_context = |context| GlobalCommand::Context(context, ContextCommand::ClearCache);
    let command = call.browser_context()?.map_or(GlobalCommand::ClearCache, of_context);
    if call.context.browser().engine.global(command).await.is_err() {
        fail!(TabCrashed, "The engine has ended, so nothing was changed. Call browser_status.");
    }
    Ok(())
}

/// Only a context that the client has made gives its values.
fn listing<'c>(context: Option<ContextId>, cookies: impl Iterator<Item = &'c Cookie>) -> Value {
    let describe = |cookie: &Cookie| {
        let mut described = json!({
            "name": cookie.name,
            "value": if context.is_some() { cookie.value.expose() } else { MASK },
            "domain": cookie.written_domain(),
            "path": cookie.path,
            "expires": cookie.expires.unwrap_or(-1),
            "size": cookie.name.len() + cookie.value.expose().len(),
            "httpOnly": cookie.http_only,
            "secure": cookie.secure,
            "session": cookie.expires.is_none(),
            "priority": "Medium",
            "sourceScheme": "Unset",
            "sourcePort": -1,
        });
        if let Some(same_site) = cookie.same_site {
            described["sameSite"] = json!(same_site);
        }
        described
    };
    json!({"cookies": cookies.map(describe).collect::<Vec<_>>()})
}

async fn set_cookies(call: &Call<'_>, given: &[Value]) -> Result<()> {
    let cookies = given
        .iter()
        .map(Cookie::from_json)
        .collect::<Result<Vec<_>, _>>()
        .map_err(|problem| call.invalid("cookies", &format!("has one that {problem}")))?;
    if cookies.iter().any(|cookie| cookie.value.expose() == MASK) {
        return Err(call.invalid(
            "cookies",
            "has a masked value, as listings give them; use browser_cookies to carry cookies over",
        ));
    }
    match call.context.browser().set_cookies_in(call.browser_context()?, cookies).await?.first() {
        Some(refused) => fail!(
            ValueRejected,
            "The cookie {} breaks the rules for its name or domain, and was not set.",
            quote(&refused.name)
        ),
        None => Ok(()),
    }
}
