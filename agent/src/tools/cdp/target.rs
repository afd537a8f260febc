//! The Target domain. A page's target id is its tab's id.

use serde_json::{Value, json};

use super::call::Call;
use super::names::{Filter, TargetName, context_name, no_such_target};
use super::session::unique_number;
use super::targets::AutoAttach;
use crate::Result;
use crate::base::error::fail;
use crate::base::ids::TabId;
use crate::engine::{ContextCommand, ContextId, GlobalCommand};
use crate::gate::MAX_TABS;
use crate::tools::navigation::navigate::permitted_url;
use crate::tools::navigation::tabs::Tabs;

pub(super) const METHODS: &[&str] = &[
    "Target.getTargets",
    "Target.getTargetInfo",
    "Target.createTarget",
    "Target.activateTarget",
    "Target.closeTarget",
];
pub(super) const PORT_METHODS: &[&str] = &[
    "Target.attachToBrowserTarget",
    "Target.attachToTarget",
    "Target.detachFromTarget",
    "Target.setAutoAttach",
    "Target.setDiscoverTargets",
    "Target.createBrowserContext",
    "Target.disposeBrowserContext",
    "Target.getBrowserContexts",
    "Runtime.runIfWaitingForDebugger",
];

/// Each has threads of its own.
const MAX_CONTEXTS: usize = 100;

pub(super) async fn answer(call: &Call<'_>) -> Result<Value> {
    let named_tab = || named(call)?.tab().ok_or_else(|| call.invalid("targetId", "is not a page's"));
    match call.method {
        "Target.getTargets" => {
            let filter = call.or_default::<Filter>("filter")?;
            let wanted = offered(call).into_iter().filter(|target| filter.allows(*target));
            Ok(json!({"targetInfos": wanted.map(|target| describe(call, target)).collect::<Result<Vec<_>>>()?}))
        }
        "Target.getTargetInfo" => Ok(json!({"targetInfo": describe(call, named(call)?)?})),
        "Target.createTarget" => Ok(json!({"targetId": create(call).await?.map(|tab| tab.to_string())})),
        "Target.activateTarget" => activate(call, named_tab()?).await.map(|()| json!({})),
        "Target.closeTarget" => close(call, named_tab()?).await.map(|()| json!({"success": true})),
        "Target.createBrowserContext" => create_context(call).await,
        _ => answer_about_sessions(call),
    }
}

fn offered(call: &Call<'_>) -> Vec<TargetName> {
    match call.port {
        Some(port) => port.connection.targets.lock().offered(),
        None => call.context.browser().tabs.lock().all().iter().map(|tab| TargetName::Page(tab.id())).collect(),
    }
}

/// The target of `targetId`, or else the sender's own.
fn named(call: &Call<'_>) -> Result<TargetName> {
    match (call.optional::<String>("targetId")?, call.port) {
        (Some(id), _) => {
            TargetName::parse(&id).filter(|target| offered(call).contains(target)).ok_or_else(no_such_target)
        }
        (None, _) if call.method != "Target.getTargetInfo" => Err(call.invalid("targetId", "is missing")),
        (None, Some(port)) => Ok(port.connection.targets.lock().target_of(port.session)),
        (None, None) => call.tab().map(TargetName::Page),
    }
}

fn describe(call: &Call<'_>, target: TargetName) -> Result<Value> {
    if let Some(port) = call.port {
        return Ok(port.connection.targets.lock().describe(target));
    }
    let tabs = call.context.browser().tabs.lock();
    let tab = tabs.get(target.tab().ok_or_else(no_such_target)?)?;
    Ok(target.describe(Some(&tab.facts()), tab.ownership.owner().is_some()))
}

async fn create(call: &Call<'_>) -> Result<Option<TabId>> {
    let url = Some(call.required::<String>("url")?).filter(|url| !url.is_empty());
    let Some(port) = call.port else {
        let opened = call.tool::<Tabs>(json!({"action": "open", "url": url})).await;
        // As in Chrome, later methods still go to the tab that they went to before.
        call.context.tabs().select(call.tab()?);
        return Ok(opened?.tab());
    };
    let url = permitted_url(call.context, url.as_deref().unwrap_or("about:blank"))?;
    let (context, client) = (call.browser_context()?, call.context.client());
    let is_blank = url.scheme() == "about";
    let tab = call.context.browser().tabs.update(|tabs| {
        if tabs.all().len() >= MAX_TABS {
            fail!(TooLarge, "{MAX_TABS} tabs are open already. Close some first.");
        }
        let tab = tabs.open_in(context, client.id(), &client.session().name());
        drop(tabs.load(tab, url, call.context.files().scope().clone()));
        Ok::<_, crate::Error>(tab)
    })?;
    port.connection.targets.lock().unannounced.extend(is_blank.then_some(tab));
    let is_closed = || !call.context.browser().tabs.lock().contains(tab);
    port.connection.until(|targets| (targets.is_offered(tab) || is_closed()).then_some(())).await;
    Ok(Some(tab))
}

pub(super) async fn activate(call: &Call<'_>, tab: TabId) -> Result<()> {
    if call.port.is_none() {
        return call.tool::<Tabs>(json!({"action": "activate", "tabId": tab})).await.map(drop);
    }
    call.context.browser().tabs.update(|tabs| {
        tabs.activate(tab);
        tabs.sync_views();
    });
    Ok(())
}

pub(super) async fn close(call: &Call<'_>, tab: TabId) -> Result<()> {
    if call.port.is_none() {
        return call.tool::<Tabs>(json!({"action": "close", "tabId": tab})).await.map(drop);
    }
    call.context.browser().tabs.update(|tabs| tabs.close(tab));
    Ok(())
}

async fn create_context(call: &Call<'_>) -> Result<Value> {
    if !call.or_default::<String>("proxyServer")?.is_empty() {
        return call.refuse("give a context a proxy of its own");
    }
    let (connection, context) = (call.connection()?, ContextId(unique_number()));
    if connection.targets.lock().contexts.len() >= MAX_CONTEXTS {
        fail!(
            TooLarge,
            "This connection has {MAX_CONTEXTS} browser contexts, which is the most. Dispose of some first."
        );
    }
    connection.targets.lock().contexts.insert(context);
    if call.context.browser().engine.global(GlobalCommand::Context(context, ContextCommand::Create)).await.is_err() {
        fail!(TabCrashed, "The engine has ended, and can make no context.");
    }
    Ok(json!({"browserContextId": context_name(Some(context))}))
}

fn answer_about_sessions(call: &Call<'_>) -> Result<Value> {
    let (connection, sender) = (call.connection()?, call.port.and_then(|port| port.session));
    let attaches = call.method == "Target.attachToTarget" || call.or_default("autoAttach")?;
    if attaches && !call.or_default::<bool>("flatten")? {
        return Err(call.invalid("flatten", "must be true, since this browser has only flat sessions"));
    }
    let target = if call.method == "Target.attachToTarget" { named(call)? } else { TargetName::Browser };
    let mut targets = connection.targets.lock();
    match call.method {
        "Target.attachToTarget" | "Target.attachToBrowserTarget" => {
            return Ok(json!({"sessionId": targets.attach(target, sender, false)?.to_string()}));
        }
        "Target.detachFromTarget" => {
            let (session, _) = targets.session_named(&call.required::<String>("sessionId")?)?;
            targets.detach(session);
        }
        "Target.setAutoAttach" if attaches => {
            let wanted =
                AutoAttach { filter: call.or_default("filter")?, waits: call.or_default("waitForDebuggerOnStart")? };
            targets.auto_attach.insert(sender, wanted);
            let offered = targets.offered();
            targets.attach_automatically(sender, &offered);
        }
        "Target.setAutoAttach" => drop(targets.auto_attach.remove(&sender)),
        "Target.setDiscoverTargets" if call.required("discover")? => {
            if targets.discovery.insert(sender, call.or_default("filter")?).is_none() {
                targets
                    .offered()
                    .into_iter()
                    .for_each(|target| targets.announce_to(sender, "Target.targetCreated", target));
            }
        }
        "Target.setDiscoverTargets" => drop(targets.discovery.remove(&sender)),
        "Target.disposeBrowserContext" => {
            let context = targets.context_named(&call.required::<String>("browserContextId")?)?;
            targets.dispose(context);
        }
        "Target.getBrowserContexts" => {
            let names: Vec<_> = targets.contexts.iter().map(|context| context_name(Some(*context))).collect();
            return Ok(json!({"browserContextIds": names, "defaultBrowserContextId": context_name(None)}));
        }
        _ => call.tab().into_iter().for_each(|tab| targets.resume(tab)),
    }
    Ok(json!({}))
}
