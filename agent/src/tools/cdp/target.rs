//! The Target and Browser domains. A target's id is its tab's.

use serde_json::{Map, Value, json};

use super::CdpCommand;
use crate::Result;
use crate::base::ids::TabId;
use crate::rpc::ops;
use crate::tabs::{Frame, Tab};
use crate::tools::navigation::tabs::Tabs;
use crate::tools::network::policy::SetPolicy;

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

pub(super) async fn answer(command: &CdpCommand<'_>) -> Result<Value> {
    let (browser, params) = (command.context.browser(), &command.params);
    let target = || {
        command
            .required::<String>("targetId")?
            .parse()
            .map(TabId)
            .map_err(|_| command.invalid("targetId", "is not one from Target.getTargets"))
    };
    match command.method {
        "Target.getTargets" => {
            Ok(json!({"targetInfos": browser.tabs.lock().all().iter().map(describe).collect::<Vec<_>>()}))
        }
        "Target.getTargetInfo" => {
            let id = if params["targetId"].is_null() { command.tab } else { target()? };
            Ok(json!({"targetInfo": describe(browser.tabs.lock().get(id)?)}))
        }
        "Target.createTarget" => {
            let url = Some(command.required::<String>("url")?).filter(|url| !url.is_empty());
            let opened = command.tool::<Tabs>(json!({"action": "open", "url": url})).await;
            // As in Chrome, later methods still go to the tab that they went to before.
            command.context.tabs().select(command.tab);
            Ok(json!({"targetId": opened?.tab().map(|tab| tab.to_string())}))
        }
        "Target.activateTarget" => command.done_by::<Tabs>(json!({"action": "activate", "tabId": target()?})).await,
        "Target.closeTarget" => {
            command.tool::<Tabs>(json!({"action": "close", "tabId": target()?})).await.map(|_| json!({"success": true}))
        }
        "Browser.getVersion" => {
            let agent = command
                .page()
                .await?
                .call(&Frame::TOP, ops::Devtools { method: command.method.to_owned(), params: Map::new() })
                .await?
                .value;
            Ok(json!({
                "protocolVersion": "1.3",
                "product": format!("HermesBrowser/{}", crate::VERSION),
                "revision": "",
                "userAgent": agent,
                "jsVersion": "SpiderMonkey",
            }))
        }
        "Browser.grantPermissions" => {
            let renamed = [
                ("durableStorage", "persistent-storage"),
                ("videoCapture", "camera"),
                ("audioCapture", "microphone"),
                ("backgroundSync", "background-sync"),
                ("wakeLockScreen", "screen-wake-lock"),
            ];
            let names = command.required::<Vec<String>>("permissions")?;
            let names: Vec<_> = names
                .iter()
                .map(|name| renamed.iter().find(|(chromes, _)| chromes == name).map_or(name.as_str(), |(_, ours)| ours))
                .collect();
            command
                .done_by::<SetPolicy>(
                    json!({"action": "permissions.grant", "permissions": names, "origin": params["origin"]}),
                )
                .await
        }
        "Browser.resetPermissions" => command.done_by::<SetPolicy>(json!({"action": "permissions.reset"})).await,
        _ => match command.required::<String>("behavior")?.as_str() {
            "allow" | "default" => {
                command
                    .done_by::<SetPolicy>(json!({"action": "downloads.set", "downloadPath": params["downloadPath"]}))
                    .await
            }
            _ => command.refuse("have a behavior other than allow or default"),
        },
    }
}

fn describe(tab: &Tab) -> Value {
    let mut info = json!({
        "targetId": tab.id().to_string(),
        "type": "page",
        "title": tab.navigation.title(),
        "url": tab.navigation.address(),
        "attached": tab.ownership.owner().is_some(),
        "canAccessOpener": false,
        "browserContextId": "default",
    });
    if let Some(opener) = tab.opener() {
        info["openerId"] = opener.to_string().into();
    }
    info
}
