use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Handler, Spec, instance, tabs};
use crate::Result;
use crate::browser::Proxy;
use crate::gate::Call;
use crate::limits::{Effect, FileScope};
use crate::output::Output;

const KEYCHAIN_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Deserialize, JsonSchema)]
pub(super) struct Status {}

impl Handler for Status {
    const SPEC: Spec = Spec {
        name: "browser_status",
        description: "Show the mode, the limits, the tabs and what this browser can do.",
        effect: Effect::Read,
        shared: &[],
        words: &[],
        returns: "`version`, `engine`, `mode`, `vault`, `window`, `allowedOrigins`, `files`, `notices`, `tabs`, `instance`, `instances`, `cdpMethods`, and `capabilities`: each `name`, whether it `works` here, and its `route`.",
    };

    async fn run(self, call: &Call) -> Result<Output> {
        let config = &call.browser.config;
        let FileScope::Within(files) = call.client.files() else { unreachable!("a client's files are always bounded") };
        let vault = call.commons().secrets.with_vault(|vault| vault.contents().map(|_| vault.route()));
        let vault = match tokio::time::timeout(KEYCHAIN_PATIENCE, vault).await {
            Ok(vault) => vault.map_err(|error| error.to_string()),
            Err(_) => Err("The keychain is waiting to be unlocked.".to_owned()),
        };
        let (has_window, is_proxied) =
            (call.commons().main.config.headed, config.has_proxy || call.browser.state().proxy != Proxy::Trusted);
        let capabilities = [
            ("saved logins", vault.is_ok(), vault.as_ref().copied().unwrap_or_else(String::as_str)),
            ("pages and scripts", true, "Servo, one process a site and tab"),
            ("trusted input", true, "the engine's own mouse and key events"),
            ("frames and shadow roots", true, "page script, in each frame"),
            ("screenshots", true, "the engine's renderer"),
            ("HTTP status and load failures", true, "the relay"),
            ("uploads", true, "the engine's file picker"),
            ("downloads", true, "the relay; a page script for blobs"),
            ("network log, HAR and request rules", true, "the relay; WebSockets and cached responses are not in it"),
            (
                "WebSockets",
                !is_proxied,
                if is_proxied {
                    "blocked, since they would bypass the proxy"
                } else {
                    "the engine, within the same limits"
                },
            ),
            ("cookie jars", vault.is_ok(), "the vault"),
            (
                "cookies across restarts",
                true,
                if vault.is_ok() {
                    "encrypted under the vault's key"
                } else {
                    "unencrypted, since the vault is locked"
                },
            ),
            ("devices", true, "size, pixel ratio and user agent; no touch input"),
            ("instances", true, "a process each"),
            ("showing an instance", has_window, "a floating view in the window"),
            ("WebMCP", true, "a shim"),
            ("CDP", true, "translated, for the methods listed; no events"),
            ("approvals", call.asks_where().is_some(), call.asks_where().unwrap_or("there is nobody to ask")),
            ("HTML drag and drop", true, "a shim; its events are not trusted"),
            ("handing a tab to a person", config.headed, "the window"),
            ("audio and video", false, "the engine is built without a media backend"),
            ("service workers and WebRTC", false, "not in the engine"),
        ];
        let mut output = Output::default()
            .with("version", crate::VERSION)
            .with("engine", crate::ENGINE)
            .with("mode", call.client.mode())
            .with("vault", if vault.is_ok() { "unlocked" } else { "locked" })
            .with("window", has_window)
            .with("instance", call.client.instance())
            .with("allowedOrigins", config.origins.to_string())
            .with("files", files)
            .with(
                "capabilities",
                capabilities.map(|(name, works, route)| json!({"name": name, "works": works, "route": route})),
            )
            .with("cdpMethods", crate::cdp::methods().collect::<Vec<_>>().join(" "))
            .with("tabs", tabs::list(call))
            .with("instances", instance::list(call));
        output.extend("notices", call.commons().main.state().notices.clone());
        Ok(output)
    }
}
