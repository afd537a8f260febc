//! The Network and Storage domains.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};
use url::Url;

use super::CdpCommand;
use crate::Result;
use crate::base::cookie::Cookie;
use crate::base::error::fail;
use crate::base::text::quote;
use crate::engine::{Bodies, RequestId};
use crate::redact::MASK;
use crate::tools::network::log::{body_text, network_log};
use crate::tools::network::policy::SetPolicy;
use crate::tools::network::rules::{checked_glob, checked_headers};

pub(super) const METHODS: &[&str] = &[
    "Network.getCookies",
    "Network.getAllCookies",
    "Network.setCookie",
    "Network.setCookies",
    "Network.deleteCookies",
    "Network.clearBrowserCookies",
    "Network.clearBrowserCache",
    "Network.setExtraHTTPHeaders",
    "Network.setBlockedURLs",
    "Network.emulateNetworkConditions",
    "Network.getResponseBody",
    "Network.setUserAgentOverride",
    "Emulation.setUserAgentOverride",
    "Storage.getCookies",
    "Storage.setCookies",
    "Storage.clearCookies",
];

pub(super) async fn answer(command: &CdpCommand<'_>) -> Result<Value> {
    let (browser, params) = (command.context.browser(), &command.params);
    match command.method {
        "Network.getCookies" => {
            let urls: Vec<Url> = command
                .optional("urls")?
                .unwrap_or(command.observe().with_tab(|tab| tab.navigation.url().cloned().into_iter().collect())?);
            return Ok(listing(
                browser.cookies().await?.iter().filter(|cookie| urls.iter().any(|url| cookie.is_sent_to(url))),
            ));
        }
        "Network.getAllCookies" | "Storage.getCookies" => return Ok(listing(browser.cookies().await?.iter())),
        "Network.setCookie" => {
            return set_cookies(command, std::slice::from_ref(params)).await.map(|()| json!({"success": true}));
        }
        "Network.setCookies" | "Storage.setCookies" => {
            set_cookies(command, &command.required::<Vec<Value>>("cookies")?).await?
        }
        "Network.deleteCookies" => {
            let (name, url, domain, path) = (
                command.required::<String>("name")?,
                command.optional::<Url>("url")?,
                command.optional::<String>("domain")?,
                command.optional::<String>("path")?,
            );
            if url.is_none() && domain.is_none() {
                return Err(command.invalid("url", "or \"params.domain\" must be given"));
            }
            let is_selected = |cookie: &Cookie| {
                cookie.name == name
                    && url.as_ref().is_none_or(|url| cookie.is_for_host(url.host_str().unwrap_or_default()))
                    && domain.as_ref().is_none_or(|domain| domain.trim_start_matches('.') == cookie.domain)
                    && path.as_ref().is_none_or(|path| *path == cookie.path)
            };
            browser.remove_cookies(is_selected).await?;
        }
        "Network.clearBrowserCookies" | "Storage.clearCookies" => {
            browser.remove_cookies(|_| true).await?;
        }
        "Network.clearBrowserCache" => {
            command.tool::<SetPolicy>(json!({"action": "net.cache.clear"})).await?;
        }
        "Network.setExtraHTTPHeaders" => {
            command
                .tool::<SetPolicy>(json!({"action": "net.headers", "headers": command.required::<Value>("headers")?}))
                .await?;
        }
        "Network.setBlockedURLs" => {
            // Chrome's patterns match any part of a URL.
            let globs = command
                .required::<Vec<String>>("urls")?
                .iter()
                .map(|part| checked_glob("params.urls", &format!("*{}*", part.trim_matches('*'))))
                .collect::<Result<Vec<_>>>()?;
            browser.change_overrides(|overrides| Ok(std::mem::replace(&mut overrides.policy.blocked, globs))).await?;
        }
        "Network.emulateNetworkConditions" => {
            let offline = command.required::<bool>("offline")?;
            if !offline
                && ["latency", "downloadThroughput", "uploadThroughput"]
                    .iter()
                    .any(|name| params[name].as_f64().is_some_and(|limit| limit > 0.0))
            {
                return command.refuse("slow the network down");
            }
            command.tool::<SetPolicy>(json!({"action": if offline { "net.offline" } else { "net.online" }})).await?;
        }
        "Network.getResponseBody" => return response_body(command).await,
        _ => {
            let agent = Map::from_iter([("user-agent".to_owned(), command.required::<String>("userAgent")?.into())]);
            let agent = checked_headers("params.userAgent", &agent)?
                .pop()
                .map(|(_, agent)| agent)
                .filter(|agent| !agent.is_empty());
            browser
                .change_overrides(|overrides| Ok(std::mem::replace(&mut overrides.policy.user_agent, agent)))
                .await?;
        }
    }
    Ok(json!({}))
}

fn listing<'c>(cookies: impl Iterator<Item = &'c Cookie>) -> Value {
    let describe = |cookie: &Cookie| {
        let mut described = json!({
            "name": cookie.name,
            "value": MASK,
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

async fn set_cookies(command: &CdpCommand<'_>, given: &[Value]) -> Result<()> {
    let cookies = given
        .iter()
        .map(Cookie::from_json)
        .collect::<Result<Vec<_>, _>>()
        .map_err(|problem| command.invalid("cookies", &format!("has one that {problem}")))?;
    if cookies.iter().any(|cookie| cookie.value.expose() == MASK) {
        return Err(command.invalid(
            "cookies",
            "has a masked value, as listings give them; use browser_cookies to carry cookies over",
        ));
    }
    match command.context.browser().set_cookies(cookies).await?.first() {
        Some(refused) => fail!(
            ValueRejected,
            "The cookie {} breaks the rules for its name or domain, and was not set.",
            quote(&refused.name)
        ),
        None => Ok(()),
    }
}

async fn response_body(command: &CdpCommand<'_>) -> Result<Value> {
    let id = command
        .required::<String>("requestId")?
        .parse()
        .map(RequestId)
        .map_err(|_| command.invalid("requestId", "is not an id from browser_network"))?;
    let response = network_log(command.context, command.tab, Bodies::Of(id))
        .await?
        .into_iter()
        .find(|entry| entry.id == id && entry.status.is_some())
        .map(|entry| entry.response);
    match response.as_ref().filter(|response| !response.is_cut).map(|response| (body_text(response), &response.body)) {
        Some((Some(text), _)) => Ok(json!({"body": text, "base64Encoded": false})),
        Some((None, bytes)) => Ok(json!({"body": BASE64_STANDARD.encode(bytes), "base64Encoded": true})),
        None => fail!(
            NotFound,
            "The network log has no whole body for request {}. browser_network with that id shows what it has.",
            id.0
        ),
    }
}
