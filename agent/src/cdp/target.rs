//! The Target and Browser domains. A target's id is its tab's.

use serde_json::{Value, json};

use super::Message;
use crate::Result;
use crate::browser::Tab;
use crate::engine::TabId;
use crate::page::Frame;

pub(super) const METHODS: &[&str] = &[
    "Target.getTargets",
    "Target.getTargetInfo",
    "Target.createTarget",
    "Target.activateTarget",
    "Target.closeTarget",
    "Browser.getVersion",
    "Browser.grantPermissions",
    "Browser.resetPermissions",
    "Browser.setDownloadBehavior",
];

pub(super) async fn answer(message: &Message<'_>) -> Result<Value> {
    let (browser, params) = (&message.call.browser, &message.params);
    let target = || {
        message
            .required::<String>("targetId")?
            .parse()
            .map(TabId)
            .map_err(|_| message.invalid("targetId", "is not one from Target.getTargets"))
    };
    match message.method {
        "Target.getTargets" => {
            Ok(json!({"targetInfos": browser.state().tabs.iter().map(describe).collect::<Vec<_>>()}))
        }
        "Target.getTargetInfo" => Ok(
            json!({"targetInfo": describe(browser.state().tab(if params["targetId"].is_null() { message.tab } else { target()? })?)}),
        ),
        "Target.createTarget" => {
            let url = Some(message.required::<String>("url")?).filter(|url| !url.is_empty());
            let opened = message.tool("browser_tabs", json!({"action": "open", "url": url})).await;
            // As in Chrome, later methods still go to the tab that they went to before.
            browser.update(|state| message.call.make_current(state, message.tab));
            Ok(json!({"targetId": opened?.0["tabId"].to_string()}))
        }
        "Target.activateTarget" => {
            message.done_by("browser_tabs", json!({"action": "activate", "tabId": target()?})).await
        }
        "Target.closeTarget" => message
            .tool("browser_tabs", json!({"action": "close", "tabId": target()?}))
            .await
            .map(|_| json!({"success": true})),
        "Browser.getVersion" => {
            let agent = message
                .page()
                .await?
                .ask::<String>(&Frame::TOP, "devtools", json!({"method": message.method, "params": {}}))
                .await?
                .value;
            Ok(
                json!({"protocolVersion": "1.3", "product": format!("HermesBrowser/{}", crate::VERSION), "revision": "", "userAgent": agent, "jsVersion": "SpiderMonkey"}),
            )
        }
        "Browser.grantPermissions" => {
            let renamed = [
                ("durableStorage", "persistent-storage"),
                ("videoCapture", "camera"),
                ("audioCapture", "microphone"),
                ("backgroundSync", "background-sync"),
                ("wakeLockScreen", "screen-wake-lock"),
            ];
            let names = message.required::<Vec<String>>("permissions")?;
            let names: Vec<_> = names
                .iter()
                .map(|name| renamed.iter().find(|(chromes, _)| chromes == name).map_or(name.as_str(), |(_, ours)| ours))
                .collect();
            message
                .done_by(
                    "browser_policy",
                    json!({"action": "permissions.grant", "permissions": names, "origin": params["origin"]}),
                )
                .await
        }
        "Browser.resetPermissions" => message.done_by("browser_policy", json!({"action": "permissions.reset"})).await,
        _ => match message.required::<String>("behavior")?.as_str() {
            "allow" | "default" => {
                message
                    .done_by(
                        "browser_policy",
                        json!({"action": "downloads.set", "downloadPath": params["downloadPath"]}),
                    )
                    .await
            }
            _ => message.refuse("have a behavior other than allow or default"),
        },
    }
}

fn describe(tab: &Tab) -> Value {
    let mut info = json!({"targetId": tab.id.to_string(), "type": "page", "title": tab.title, "url": tab.address(), "attached": tab.holder.is_some(), "canAccessOpener": false, "browserContextId": "default"});
    if let Some(opener) = tab.opener {
        info["openerId"] = opener.to_string().into();
    }
    info
}
