//! Finds out what works with this engine on this machine, for `browser_status`.

use std::path::Path;
use std::time::Duration;

use serde::Serialize;

use crate::engine::{EngineInfo, GlobalCommand, Reply};
use crate::gate::ToolContext;

const PROBE_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Serialize)]
pub(super) struct Capability {
    name: &'static str,
    works: bool,
    /// How it works, or why it does not.
    route: String,
}

/// Each part is what was found, or why there is nothing.
pub(super) struct Probe {
    engine: Result<EngineInfo, String>,
    vault: Result<&'static str, String>,
    downloads: Result<(), String>,
    profile: Result<(), String>,
}

impl Probe {
    pub async fn run(context: &ToolContext) -> Self {
        let browser = context.browser();
        let engine = tokio::time::timeout(PROBE_TIMEOUT, browser.engine.global(GlobalCommand::Describe));
        let vault = context.secrets().with_vault(|vault| vault.contents().map(|_| vault.route()));
        let (engine, vault) = tokio::join!(engine, tokio::time::timeout(PROBE_TIMEOUT, vault));
        let downloads = browser.tabs.lock().overrides().policy.downloads.clone();
        let profile = &context.services().profile;
        Self {
            engine: match engine {
                Ok(Ok(Reply::Info(info))) => Ok(info),
                _ => Err("the engine does not answer".to_owned()),
            },
            vault: match vault {
                Ok(vault) => vault.map_err(|error| error.to_string()),
                Err(_) => Err("The keychain is waiting to be unlocked.".to_owned()),
            },
            downloads: check_writable(&downloads.unwrap_or_else(|| profile.downloads())),
            profile: check_writable(profile.dir()),
        }
    }

    pub fn is_vault_unlocked(&self) -> bool {
        self.vault.is_ok()
    }

    pub fn capabilities(&self, context: &ToolContext) -> Vec<Capability> {
        let browser = context.browser();
        let (is_proxied, is_offline) = {
            let tabs = browser.tabs.lock();
            (browser.config.has_proxy || tabs.has_callers_proxy(), tabs.overrides().policy.offline)
        };
        let engine = self.engine.as_ref().map_err(String::clone);
        let by_engine = |route: &str| engine.clone().map(|_| route.to_owned());
        let with_feature =
            |has: fn(&EngineInfo) -> bool, lack: &str| require(has(engine.clone()?), lack).and(by_engine("the engine"));
        let processes =
            |info: &EngineInfo| if info.is_multiprocess { "one process a site and tab" } else { "one process" };
        let cookie_storage = if self.is_vault_unlocked() {
            "encrypted under the vault's key"
        } else {
            "unencrypted, since the vault is locked"
        };
        let sockets = require(!is_proxied, "blocked, since they would bypass the proxy")
            .and(require(!is_offline, "the browser is offline"));
        let instances = require(context.services().instances.can_spawn(), "this browser cannot start any")
            .and(self.profile.clone());
        let no_window = "there is no window";

        let rows = [
            ("saved logins", self.vault.clone().map(str::to_owned)),
            ("pages and scripts", engine.clone().map(|info| format!("Servo, {}", processes(info)))),
            ("sandbox", engine.clone().and_then(|info| info.sandbox.clone())),
            ("trusted input", by_engine("the engine's own mouse and key events")),
            ("frames and shadow roots", by_engine("page script, in each frame")),
            ("screenshots", engine.clone().map(|info| format!("drawn by {}", info.renderer))),
            ("HTTP status and load failures", by_engine("the local proxy")),
            ("uploads", by_engine("the engine's file picker")),
            ("downloads", self.downloads.clone().and(by_engine("the local proxy; a page script for blobs"))),
            (
                "network log, HAR and request rules",
                by_engine("the local proxy; WebSockets and cached responses are not in it"),
            ),
            ("WebSockets", sockets.and(by_engine("the engine, within the same limits"))),
            ("cookie jars", self.vault.clone().map(|_| "the vault".to_owned())),
            ("cookies across restarts", self.profile.clone().map(|()| cookie_storage.to_owned())),
            ("devices", by_engine("size, pixel ratio and user agent; no touch input")),
            ("instances", instances.map(|()| "a process each".to_owned())),
            (
                "showing an instance",
                require(context.services().main.has_window(), no_window)
                    .map(|()| "a floating view in the window".to_owned()),
            ),
            ("WebMCP", by_engine("a shim")),
            ("CDP", by_engine("the methods listed; with events on --remote-debugging-port")),
            (
                "approvals",
                context.approvals().approver_name().map(str::to_owned).ok_or("there is nobody to ask".to_owned()),
            ),
            ("HTML drag and drop", by_engine("a shim; its events are not trusted")),
            ("handing a tab to a person", require(browser.has_window(), no_window).map(|()| "the window".to_owned())),
            ("audio and video", with_feature(|info| info.plays_media, "the engine has no media backend")),
            (
                "service workers and WebRTC",
                with_feature(|info| info.has_service_workers && info.has_webrtc, "not in the engine"),
            ),
        ];
        let capability = |(name, outcome): (_, Result<_, _>)| Capability {
            name,
            works: outcome.is_ok(),
            route: outcome.unwrap_or_else(|cause| cause),
        };
        rows.map(capability).into()
    }
}

fn require(condition: bool, otherwise: &str) -> Result<(), String> {
    if condition { Ok(()) } else { Err(otherwise.to_owned()) }
}

/// A folder that does not exist yet is made when it is needed, so its nearest existing ancestor is tried.
fn check_writable(folder: &Path) -> Result<(), String> {
    let existing = folder.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(folder);
    tempfile::tempfile_in(existing)
        .map(drop)
        .map_err(|error| format!("{} cannot be written to: {}", folder.display(), error.kind()))
}
