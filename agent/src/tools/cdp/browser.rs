//! The Browser domain: its version, permissions and downloads.

use std::collections::HashMap;
use std::path::PathBuf;

use heck::ToKebabCase;
use serde_json::{Value, json};

use super::call::Call;
use super::outbox::Outbox;
use super::session::SessionId;
use crate::Result;
use crate::base::error::fail;
use crate::base::ids::TabId;
use crate::base::origin::Origin;
use crate::base::text::random_hex;
use crate::engine::{
    ContextId, DownloadBehavior, DownloadState, Event, GlobalCommand, InspectedEvent, Reply, RequestId,
};
use crate::tabs::Browser;
use crate::tools::network::policy::{PERMISSIONS, SetPolicy};

pub(super) const METHODS: &[&str] =
    &["Browser.getVersion", "Browser.grantPermissions", "Browser.resetPermissions", "Browser.setDownloadBehavior"];
pub(super) const PORT_METHODS: &[&str] = &["Browser.cancelDownload", "Browser.close"];

/// Playwright makes a folder of this name for each connection, and reads its downloads from there.
const PLAYWRIGHT_FOLDER: &str = "playwright-artifacts-";

/// What one connection has said about downloads, and those that it is told of.
pub(super) struct Downloads {
    outbox: Outbox,
    /// Before a request's id, it makes a download's `guid`.
    prefix: String,
    behaviors: HashMap<Option<ContextId>, DownloadBehavior>,
    /// The session that wants each context's events.
    listeners: HashMap<Option<ContextId>, Option<SessionId>>,
    running: HashMap<RequestId, Option<SessionId>>,
}

impl Downloads {
    pub fn new(outbox: Outbox) -> Self {
        let prefix = format!("{}-", random_hex(8));
        Self { outbox, prefix, behaviors: HashMap::new(), listeners: HashMap::new(), running: HashMap::new() }
    }

    pub fn behavior(&self, context: Option<ContextId>) -> Option<DownloadBehavior> {
        self.behaviors.get(&context).cloned()
    }

    pub fn forget(&mut self, context: ContextId) {
        self.behaviors.remove(&Some(context));
        self.listeners.remove(&Some(context));
    }

    fn guid(&self, id: RequestId) -> String {
        format!("{}{}", self.prefix, id.0)
    }

    pub fn handle(&mut self, tab: TabId, event: &Event, is_clients: bool, context: Option<ContextId>) {
        match event {
            Event::Inspected(InspectedEvent::DownloadBegan { id, url, name }) if is_clients => {
                let Some(listener) = self.listeners.get(&context) else { return };
                let params =
                    json!({"frameId": tab.to_string(), "guid": self.guid(*id), "url": url, "suggestedFilename": name});
                self.outbox.event(*listener, "Browser.downloadWillBegin", params);
                self.running.insert(*id, *listener);
            }
            Event::Download(download) => {
                let Some(listener) = self.running.get(&download.id).copied() else { return };
                let mut params = json!({
                    "guid": self.guid(download.id),
                    "totalBytes": download.total.unwrap_or_default(),
                    "receivedBytes": download.bytes,
                    "state": match download.state {
                        DownloadState::Running => "inProgress",
                        DownloadState::Complete => "completed",
                        DownloadState::Failed(_) => "canceled",
                    },
                });
                if download.state == DownloadState::Complete {
                    params["filePath"] = json!(download.path);
                }
                self.running.retain(|id, _| *id != download.id || download.state == DownloadState::Running);
                self.outbox.event(listener, "Browser.downloadProgress", params);
            }
            _ => {}
        }
    }
}

pub(super) async fn version(browser: &Browser) -> Result<Value> {
    let Ok(Reply::Info(info)) = browser.engine.global(GlobalCommand::Describe).await else {
        fail!(TabCrashed, "The engine has ended. Call browser_status.");
    };
    Ok(json!({
        "protocolVersion": "1.3",
        "product": format!("HermesBrowser/{}", crate::VERSION),
        "revision": "",
        "userAgent": info.user_agent,
        "jsVersion": "SpiderMonkey",
    }))
}

pub(super) async fn answer(call: &Call<'_>) -> Result<Value> {
    let browser = call.context.browser();
    match call.method {
        "Browser.getVersion" => return version(browser).await,
        "Browser.grantPermissions" => grant(call).await?,
        "Browser.resetPermissions" => match call.browser_context()? {
            Some(context) => drop(browser.tabs.lock().debuggers.grants.remove(&context)),
            None => drop(call.tool::<SetPolicy>(json!({"action": "permissions.reset"})).await?),
        },
        "Browser.setDownloadBehavior" => set_download_behavior(call).await?,
        "Browser.cancelDownload" => {
            let (guid, downloads) = (call.required::<String>("guid")?, &call.connection()?.targets.lock().downloads);
            if let Some(id) = downloads.running.keys().find(|id| downloads.guid(**id) == guid) {
                drop(browser.engine.global(GlobalCommand::CancelDownload(*id)));
            }
        }
        // The browser is also the user's and other clients', so only this client's part of it ends.
        _ => call.connection()?.outbox.closed.cancel(),
    }
    Ok(json!({}))
}

async fn grant(call: &Call<'_>) -> Result<()> {
    let our_name = |name: &String| match name.as_str() {
        // Pages here need no permission for the clipboard.
        "clipboardReadWrite" | "clipboardSanitizedWrite" => None,
        "durableStorage" => Some("persistent-storage".to_owned()),
        "videoCapture" => Some("camera".to_owned()),
        "audioCapture" => Some("microphone".to_owned()),
        "wakeLockScreen" => Some("screen-wake-lock".to_owned()),
        name => Some(name.to_kebab_case()),
    };
    let names: Vec<_> = call.required::<Vec<String>>("permissions")?.iter().filter_map(our_name).collect();
    if let Some(unknown) = names.iter().find(|name| !PERMISSIONS.contains(&name.as_str())) {
        return Err(call.invalid(
            "permissions",
            &format!("has {unknown}, and this browser knows only {}", PERMISSIONS.join(", ")),
        ));
    }
    let origin = call.optional::<Origin>("origin")?;
    match call.browser_context()? {
        Some(context) => {
            let granted = names.into_iter().map(|name| (name, origin.clone()));
            call.context.browser().tabs.lock().debuggers.grants.entry(context).or_default().extend(granted);
        }
        None if names.is_empty() => {}
        None => drop(
            call.tool::<SetPolicy>(json!({"action": "permissions.grant", "permissions": names, "origin": origin}))
                .await?,
        ),
    }
    Ok(())
}

async fn set_download_behavior(call: &Call<'_>) -> Result<()> {
    let (behavior, path) = (call.required::<String>("behavior")?, call.optional::<String>("downloadPath")?);
    let Some(port) = call.port else {
        return match behavior.as_str() {
            "allow" | "default" => {
                call.tool::<SetPolicy>(json!({"action": "downloads.set", "downloadPath": path})).await.map(drop)
            }
            _ => call.refuse("have a behavior other than allow or default"),
        };
    };
    let (context, wants_events) = (call.browser_context()?, call.or_default::<bool>("eventsEnabled")?);
    let mut targets = port.connection.targets.lock();
    let downloads = &mut targets.downloads;
    let chosen = match (behavior.as_str(), path) {
        ("default", _) => None,
        ("deny", _) => Some(DownloadBehavior::Deny),
        ("allow", Some(path)) => {
            Some(DownloadBehavior::Save { folder: call.context.files().folder(&path)?, prefix: None })
        }
        ("allowAndName", Some(path)) => {
            let folder =
                call.context.files().folder(&path).or_else(|refusal| playwrights_folder(&path).ok_or(refusal))?;
            Some(DownloadBehavior::Save { folder, prefix: Some(downloads.prefix.clone()) })
        }
        ("allow" | "allowAndName", None) => return Err(call.invalid("downloadPath", "is missing")),
        _ => return Err(call.invalid("behavior", "must be deny, allow, allowAndName or default")),
    };
    downloads.behaviors.remove(&context);
    downloads.behaviors.extend(chosen.map(|chosen| (context, chosen)));
    downloads.listeners.remove(&context);
    downloads.listeners.extend(wants_events.then_some((context, port.session)));
    targets.apply_download_behavior();
    Ok(())
}

/// The one place outside `--files` that is written to, and only with new files that the browser names.
fn playwrights_folder(path: &str) -> Option<PathBuf> {
    let real = dunce::canonicalize(path).ok().filter(|real| real.is_dir())?;
    real.file_name()?.to_str()?.starts_with(PLAYWRIGHT_FOLDER).then_some(real)
}
