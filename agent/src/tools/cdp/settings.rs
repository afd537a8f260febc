//! The methods that change how pages load and look: emulation, headers, blocking and early scripts.
//!
//! On the port a change holds for the session's tab, and ends with the session. `browser_cdp` has no session, so its
//! changes hold for the instance, as those of `browser_policy`, `browser_inject` and `browser_viewport` do.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::call::Call;
use super::document;
use super::session::unique_number;
use crate::Result;
use crate::engine::{Headers, Viewport};
use crate::rpc::{Binding, EarlyScript, EngineOptions, Position};
use crate::tools::network::policy::SetPolicy;
use crate::tools::network::rules::{checked_glob, checked_headers};
use crate::tools::page::eval::Eval;
use crate::tools::page::inject::Inject;
use crate::tools::page::viewport::{MAX_SIDE, SetViewport};

pub(super) const METHODS: &[&str] = &[
    "Page.addScriptToEvaluateOnNewDocument",
    "Page.removeScriptToEvaluateOnNewDocument",
    "Emulation.setDeviceMetricsOverride",
    "Emulation.clearDeviceMetricsOverride",
    "Emulation.setEmulatedMedia",
    "Emulation.setUserAgentOverride",
    "Network.setUserAgentOverride",
    "Network.setExtraHTTPHeaders",
    "Network.setBlockedURLs",
    "Network.emulateNetworkConditions",
];
pub(super) const PORT_METHODS: &[&str] = &[
    "Emulation.setDefaultBackgroundColorOverride",
    "Emulation.setGeolocationOverride",
    "Emulation.clearGeolocationOverride",
    "Emulation.setLocaleOverride",
    "Emulation.setScriptExecutionDisabled",
    "Emulation.setTimezoneOverride",
    "Emulation.setTouchEmulationEnabled",
    "Network.setCacheDisabled",
    "Page.setBypassCSP",
    "Page.setInterceptFileChooserDialog",
    "Runtime.addBinding",
    "Runtime.removeBinding",
    "Security.setIgnoreCertificateErrors",
];

const RESIZE_POLL: Duration = Duration::from_millis(4);
const MAX_RESIZE_POLLS: usize = 250;

/// A change that both senders can make.
enum Change {
    AddScript {
        script: EarlyScript,
        runs_now: bool,
    },
    RemoveScript(String),
    /// A side or a scale that is `None` stays as it is.
    Size([Option<f32>; 3]),
    ClearSize,
    Media(Media),
    UserAgent {
        agent: Option<String>,
        languages: Option<String>,
    },
    Headers(Headers),
    Blocked(Vec<String>),
    Offline(bool),
}

#[derive(Default)]
struct Media {
    dark: Option<bool>,
    /// Only its fields about media are set.
    others: EngineOptions,
}

#[derive(Deserialize)]
struct MediaFeature {
    name: String,
    value: String,
}

pub(super) async fn answer(call: &Call<'_>) -> Result<Value> {
    if PORT_METHODS.contains(&call.method) {
        return set_for_session(call).await.map(|()| json!({}));
    }
    let change = read_change(call)?;
    if call.port.is_some() { change_session(call, change).await } else { change_instance(call, change).await }
}

fn read_change(call: &Call<'_>) -> Result<Change> {
    Ok(match call.method {
        "Page.addScriptToEvaluateOnNewDocument" => Change::AddScript {
            script: EarlyScript { source: call.required("source")?, world: call.or_default("worldName")? },
            runs_now: call.or_default("runImmediately")?,
        },
        "Page.removeScriptToEvaluateOnNewDocument" => Change::RemoveScript(call.required("identifier")?),
        "Emulation.setDeviceMetricsOverride" => {
            let given = |name| Ok::<_, crate::Error>(call.optional::<f32>(name)?.filter(|value| *value != 0.0));
            Change::Size([given("width")?, given("height")?, given("deviceScaleFactor")?])
        }
        "Emulation.clearDeviceMetricsOverride" => Change::ClearSize,
        "Emulation.setEmulatedMedia" => Change::Media(read_media(call)?),
        "Network.setExtraHTTPHeaders" => {
            Change::Headers(checked_headers("params.headers", &call.required("headers")?)?)
        }
        "Network.setBlockedURLs" => {
            let glob = |part: &String| checked_glob("params.urls", &format!("*{}*", part.trim_matches('*')));
            Change::Blocked(call.required::<Vec<String>>("urls")?.iter().map(glob).collect::<Result<_>>()?)
        }
        "Network.emulateNetworkConditions" => {
            let offline = call.required::<bool>("offline")?;
            for limit in ["latency", "downloadThroughput", "uploadThroughput"] {
                if !offline && call.or_default::<f64>(limit)? > 0.0 {
                    return call.refuse("slow the network down");
                }
            }
            Change::Offline(offline)
        }
        _ => {
            let header = |field: &str, text: String| {
                let checked = checked_headers(
                    &format!("params.{field}"),
                    &Map::from_iter([("user-agent".to_owned(), text.into())]),
                );
                checked.map(|mut headers| headers.pop().map(|(_, value)| value).filter(|value| !value.is_empty()))
            };
            Change::UserAgent {
                agent: header("userAgent", call.required("userAgent")?)?,
                languages: header("acceptLanguage", call.or_default("acceptLanguage")?)?,
            }
        }
    })
}

fn read_media(call: &Call<'_>) -> Result<Media> {
    let mut media = Media::default();
    media.others.is_printing = call.or_default::<String>("media")? == "print";
    for MediaFeature { name, value } in call.or_default::<Vec<_>>("features")? {
        match (name.as_str(), value.as_str()) {
            (_, "") | ("prefers-reduced-motion" | "prefers-contrast", "no-preference") | ("forced-colors", "none") => {}
            ("prefers-color-scheme", scheme) => media.dark = Some(scheme == "dark"),
            ("prefers-reduced-motion", "reduce") => media.others.reduces_motion = true,
            ("prefers-contrast", "more") => media.others.adds_contrast = true,
            ("forced-colors", "active") => media.others.forces_colors = true,
            _ => return call.refuse(&format!("emulate {name}: {value}")),
        }
    }
    Ok(media)
}

async fn change_instance(call: &Call<'_>, change: Change) -> Result<Value> {
    let browser = call.context.browser();
    match change {
        Change::AddScript { script, .. } if !script.world.is_empty() => call.refuse("run a script in a named world"),
        Change::AddScript { script: EarlyScript { source, .. }, runs_now } => {
            let added = call.tool::<Inject>(json!({"action": "add", "code": source})).await?;
            if runs_now {
                call.tool::<Eval>(json!({"code": format!("{source}\n;undefined")})).await?;
            }
            Ok(json!({"identifier": added.get("identifier")}))
        }
        Change::RemoveScript(identifier) => {
            call.done_by::<Inject>(json!({"action": "remove", "identifier": identifier})).await
        }
        Change::Size([width, height, scale]) => {
            let [width, height] = [width, height].map(|side| side.map(|side| side as i64));
            call.done_by::<SetViewport>(json!({"width": width, "height": height, "scale": scale})).await
        }
        Change::ClearSize => {
            browser.tabs.update(|tabs| tabs.emulate(None));
            call.done_by::<SetViewport>(json!({})).await
        }
        Change::Media(media) if media.others != EngineOptions::default() => {
            call.refuse("emulate anything but prefers-color-scheme")
        }
        Change::Media(Media { dark, .. }) => {
            let scheme = dark.map_or("auto", |dark| if dark { "dark" } else { "light" });
            call.done_by::<SetViewport>(json!({"colorScheme": scheme})).await
        }
        Change::UserAgent { agent, .. } => browser
            .change_overrides(|overrides| Ok(std::mem::replace(&mut overrides.policy.user_agent, agent)))
            .await
            .map(|_| json!({})),
        Change::Headers(headers) => {
            call.done_by::<SetPolicy>(
                json!({"action": "net.headers", "headers": headers.into_iter().collect::<Value>()}),
            )
            .await
        }
        Change::Blocked(globs) => browser
            .change_overrides(|overrides| Ok(std::mem::replace(&mut overrides.policy.blocked, globs)))
            .await
            .map(|_| json!({})),
        Change::Offline(offline) => {
            call.done_by::<SetPolicy>(json!({"action": if offline { "net.offline" } else { "net.online" }})).await
        }
    }
}

async fn change_session(call: &Call<'_>, change: Change) -> Result<Value> {
    match change {
        Change::AddScript { script, runs_now } => return add_script(call, script, runs_now).await,
        Change::RemoveScript(identifier) => {
            let removed = call.change_settings(|settings| settings.scripts.remove(&identifier.parse().ok()?))?;
            removed.ok_or_else(|| call.invalid("identifier", "names no script of this session"))?;
        }
        Change::Size([width, height, scale]) => {
            let usual = call.context.browser().tabs.lock().viewport();
            let scale = scale.unwrap_or(usual.scale);
            let [width, height] = [width.unwrap_or(usual.width as f32), height.unwrap_or(usual.height as f32)];
            if !(0.1..=8.0).contains(&scale)
                || ![width, height].iter().all(|side| (1.0..=MAX_SIDE).contains(&(side * scale)))
            {
                return Err(
                    call.invalid("width", &format!("and the height must each come to 1 to {MAX_SIDE} device pixels"))
                );
            }
            resize(call, Some(Viewport { width: width as u32, height: height as u32, scale })).await?;
        }
        Change::ClearSize => resize(call, None).await?,
        Change::Media(Media { dark, others }) => call.change_settings(|settings| {
            let EngineOptions { bypasses_policy, disables_scripts, locale, time_zone, .. } = settings.engine.clone();
            settings.engine = EngineOptions { bypasses_policy, disables_scripts, locale, time_zone, ..others };
            settings.dark = dark;
        })?,
        Change::UserAgent { agent, languages } => {
            call.change_settings(|settings| (settings.user_agent, settings.languages) = (agent, languages))?
        }
        Change::Headers(headers) => call.change_settings(|settings| settings.network.headers = headers)?,
        Change::Blocked(globs) => call.change_settings(|settings| settings.network.blocked = globs)?,
        Change::Offline(offline) => call.change_settings(|settings| settings.network.offline = offline)?,
    }
    Ok(json!({}))
}

async fn add_script(call: &Call<'_>, script: EarlyScript, runs_now: bool) -> Result<Value> {
    let identifier = unique_number();
    let place = call.with_session(|session, _| session.add_world(&script.world, true))??;
    call.change_settings(|settings| settings.scripts.insert(identifier, script.clone()))?;
    if runs_now {
        let frames = call.with_session(|session, frames| {
            for frame in frames.all() {
                session.enter_world(frame, place);
            }
            frames.all().to_vec()
        })?;
        let params = json!({"source": script.source, "name": script.world});
        // A frame that has gone meanwhile needs the script no more.
        futures_util::future::join_all(
            frames.iter().map(|frame| document::ask(call, frame, "runEarlyScript", &params)),
        )
        .await;
    }
    Ok(json!({"identifier": identifier.to_string()}))
}

/// Answers once the page has the size, so that the client's next command sees it.
async fn resize(call: &Call<'_>, viewport: Option<Viewport>) -> Result<()> {
    call.change_settings(|settings| settings.viewport = viewport)?;
    let wanted = viewport.unwrap_or_else(|| call.context.browser().tabs.lock().viewport());
    for _ in 0..MAX_RESIZE_POLLS {
        let Some(top) = call.with_frames(|frames| frames.top().cloned())? else { break };
        match document::ask_for::<Viewport>(call, &top, "viewport", &json!({})).await {
            Ok(size) if size != wanted => tokio::time::sleep(RESIZE_POLL).await,
            _ => break,
        }
    }
    Ok(())
}

async fn set_for_session(call: &Call<'_>) -> Result<()> {
    match call.method {
        "Emulation.setDefaultBackgroundColorOverride" => match call.optional::<Value>("color")? {
            Some(_) => call.refuse("change the colour behind the page"),
            None => Ok(()),
        },
        "Emulation.setGeolocationOverride" | "Emulation.clearGeolocationOverride" => {
            let accuracy = call.or_default("accuracy")?;
            let degrees = call.optional("latitude")?.zip(call.optional("longitude")?);
            let position = degrees.map(|(latitude, longitude)| Position { latitude, longitude, accuracy });
            call.change_settings(|settings| settings.position = position)
        }
        "Emulation.setLocaleOverride" => {
            let locale = call.or_default::<String>("locale")?.replace('_', "-");
            check_with_page(call, json!({"locale": locale}), "Invalid locale name").await?;
            call.change_settings(|settings| settings.engine.locale = locale)
        }
        "Emulation.setTimezoneOverride" => {
            let zone = call.required::<String>("timezoneId")?;
            check_with_page(call, json!({"timeZone": zone}), "Invalid timezone id").await?;
            call.change_settings(|settings| settings.engine.time_zone = zone)
        }
        "Emulation.setTouchEmulationEnabled" => {
            let points = call.required::<bool>("enabled")?.then_some(call.optional("maxTouchPoints")?.unwrap_or(1));
            call.change_settings(|settings| settings.touch_points = points)
        }
        "Runtime.addBinding" => {
            let binding = Binding { name: call.required("name")?, world: call.or_default("executionContextName")? };
            call.with_session(|session, _| session.bindings.push(binding.name.clone()))?;
            if call.optional::<u64>("executionContextId")?.is_some() {
                return document::send_as(call, "installBinding").await.map(drop);
            }
            call.change_settings(|settings| {
                settings.bindings.extend((!settings.bindings.contains(&binding)).then_some(binding))
            })
        }
        "Runtime.removeBinding" => {
            let name = call.required::<String>("name")?;
            call.with_session(|session, _| session.bindings.retain(|known| *known != name))?;
            call.change_settings(|settings| settings.bindings.retain(|binding| binding.name != name))
        }
        method => {
            let field = match method {
                "Emulation.setScriptExecutionDisabled" => "value",
                "Network.setCacheDisabled" => "cacheDisabled",
                "Security.setIgnoreCertificateErrors" => "ignore",
                _ => "enabled",
            };
            let is_on = call.required(field)?;
            call.change_settings(|settings| match method {
                "Emulation.setScriptExecutionDisabled" => settings.engine.disables_scripts = is_on,
                "Network.setCacheDisabled" => settings.network.bypasses_cache = is_on,
                "Security.setIgnoreCertificateErrors" => settings.network.ignores_certificates = is_on,
                "Page.setBypassCSP" => settings.engine.bypasses_policy = is_on,
                _ => settings.intercepts_file_choosers = is_on,
            })
        }
    }
}

/// Only the page's `Intl` knows which locales and time zones there are. A popup that waits has no page yet.
async fn check_with_page(call: &Call<'_>, options: Value, complaint: &str) -> Result<()> {
    let Some(top) = call.with_frames(|frames| frames.top().cloned())? else { return Ok(()) };
    match document::ask_for::<bool>(call, &top, "isKnownToIntl", &options).await {
        Ok(false) => Err(crate::Code::InvalidArgs.because(complaint)),
        _ => Ok(()),
    }
}
