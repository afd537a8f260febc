//! The Page and Emulation domains.

use serde_json::{Map, Value, json};

use super::CdpCommand;
use crate::engine::Command;
use crate::rpc::ops;
use crate::tabs::{Frame, Navigation};
use crate::tools::navigation::history::History;
use crate::tools::navigation::navigate::Navigate;
use crate::tools::navigation::tabs::Tabs;
use crate::tools::network::policy::SetPolicy;
use crate::tools::page::dialog::AnswerDialog;
use crate::tools::page::eval::Eval;
use crate::tools::page::inject::Inject;
use crate::tools::page::screenshot::Screenshot;
use crate::tools::page::viewport::SetViewport;
use crate::{Code, Result};

pub(super) const METHODS: &[&str] = &[
    "Page.navigate",
    "Page.reload",
    "Page.stopLoading",
    "Page.getNavigationHistory",
    "Page.navigateToHistoryEntry",
    "Page.getFrameTree",
    "Page.getLayoutMetrics",
    "Page.captureScreenshot",
    "Page.addScriptToEvaluateOnNewDocument",
    "Page.removeScriptToEvaluateOnNewDocument",
    "Page.handleJavaScriptDialog",
    "Page.bringToFront",
    "Page.close",
    "Emulation.setDeviceMetricsOverride",
    "Emulation.clearDeviceMetricsOverride",
    "Emulation.setEmulatedMedia",
];

pub(super) async fn answer(command: &CdpCommand<'_>) -> Result<Value> {
    let (params, page) = (&command.params, command.observe());
    match command.method {
        "Page.navigate" => {
            let outcome = command.tool::<Navigate>(json!({"url": command.required::<String>("url")?})).await;
            let (loader, is_download) =
                page.with_tab(|tab| (tab.navigation.loads().to_string(), tab.network.last_download().is_some()))?;
            let mut reply = json!({"frameId": command.tab.to_string(), "loaderId": loader, "isDownload": is_download});
            match outcome {
                Err(error) if error.code == Code::NavigationFailed => {
                    reply["errorText"] = format!("net::ERR_FAILED ({})", error.message).into()
                }
                outcome => {
                    outcome?;
                }
            }
            Ok(reply)
        }
        "Page.reload" => {
            if command.optional("ignoreCache")? == Some(true) {
                command.tool::<SetPolicy>(json!({"action": "net.cache.clear"})).await?;
            }
            command.done_by::<History>(json!({"action": "reload"})).await
        }
        "Page.stopLoading" => {
            command.context.browser().engine.call(command.tab, Command::Stop).await.ok();
            page.call(&Frame::TOP, ops::StopLoading {}).await?;
            Ok(json!({}))
        }
        "Page.getNavigationHistory" => Ok(page.with_tab(|tab| navigation_history(&tab.navigation))?),
        "Page.navigateToHistoryEntry" => {
            let (id, (current, count)) = (
                command.required::<usize>("entryId")?,
                page.with_tab(|tab| (tab.navigation.current() + 1, tab.navigation.history().len()))?,
            );
            if !(1..=count).contains(&id) {
                return Err(command.invalid("entryId", "is no entry of Page.getNavigationHistory"));
            }
            for _ in 0..id.abs_diff(current) {
                command.tool::<History>(json!({"action": if id < current { "back" } else { "forward" }})).await?;
            }
            Ok(json!({}))
        }
        "Page.getFrameTree" => frame_tree(command).await,
        "Page.getLayoutMetrics" => layout_metrics(command).await,
        "Page.captureScreenshot" => screenshot(command).await,
        "Page.addScriptToEvaluateOnNewDocument" => {
            let code = command.required::<String>("source")?;
            let added = command.tool::<Inject>(json!({"action": "add", "code": code})).await?;
            if command.optional("runImmediately")? == Some(true) {
                command.tool::<Eval>(json!({"code": format!("{code}\n;undefined")})).await?;
            }
            Ok(json!({"identifier": added.get("identifier")}))
        }
        "Page.removeScriptToEvaluateOnNewDocument" => {
            let identifier = command.required::<String>("identifier")?;
            command.done_by::<Inject>(json!({"action": "remove", "identifier": identifier})).await
        }
        "Page.handleJavaScriptDialog" => {
            let accept = command.required::<bool>("accept")?;
            command.done_by::<AnswerDialog>(json!({"accept": accept, "promptText": params["promptText"]})).await
        }
        "Page.bringToFront" => command.done_by::<Tabs>(json!({"action": "activate", "tabId": command.tab})).await,
        "Page.close" => command.done_by::<Tabs>(json!({"action": "close", "tabId": command.tab})).await,
        "Emulation.setDeviceMetricsOverride" => {
            // 0 leaves a value as it is.
            let [width, height, scale] = ["width", "height", "deviceScaleFactor"]
                .map(|name| Some(&params[name]).filter(|given| given.as_f64() != Some(0.0)));
            command.done_by::<SetViewport>(json!({"width": width, "height": height, "scale": scale})).await
        }
        "Emulation.clearDeviceMetricsOverride" => {
            command.context.browser().tabs.update(|tabs| tabs.emulate(None));
            command.done_by::<SetViewport>(json!({})).await
        }
        _ => {
            let features = command.optional::<Vec<Value>>("features")?.unwrap_or_default();
            let (schemes, others): (Vec<_>, Vec<_>) = features
                .iter()
                .filter(|feature| feature["value"] != "")
                .partition(|feature| feature["name"] == "prefers-color-scheme");
            if !others.is_empty() || params["media"] == "print" {
                return command.refuse("emulate anything but prefers-color-scheme");
            }
            let scheme = schemes.last().map_or(json!("auto"), |scheme| scheme["value"].clone());
            command.done_by::<SetViewport>(json!({"colorScheme": scheme})).await
        }
    }
}

fn navigation_history(navigation: &Navigation) -> Value {
    let entries = navigation.history().iter().enumerate().map(|(at, url)| {
        let title = if at == navigation.current() { navigation.title() } else { "" };
        json!({"id": at + 1, "url": url, "userTypedURL": url, "title": title, "transitionType": "typed"})
    });
    json!({"currentIndex": navigation.current(), "entries": entries.collect::<Vec<_>>()})
}

async fn frame_tree(command: &CdpCommand<'_>) -> Result<Value> {
    let page = command.page().await?;
    let loader = page.with_tab(|tab| tab.navigation.loads().to_string())?;
    // The frames come in document order, so each one's parent is still open above it.
    let mut open: Vec<Value> = Vec::new();
    let close_below = |open: &mut Vec<Value>, depth: usize| {
        while open.len() > depth.max(1) {
            let child = open.pop();
            if let Some(Value::Object(parent)) = open.last_mut()
                && let Value::Array(children) = parent.entry("childFrames").or_insert(json!([]))
            {
                children.extend(child);
            }
        }
    };
    for (frame, reply) in
        page.call_in_every_frame(ops::Devtools { method: command.method.to_owned(), params: Map::new() }).await?
    {
        close_below(&mut open, frame.depth());
        let mut facts = reply.value;
        facts["id"] = frame.owner().map_or(command.tab.to_string(), |_| reply.document.to_string()).into();
        facts["loaderId"] = loader.as_str().into();
        facts["domainAndRegistry"] = facts["domainAndRegistry"]
            .as_str()
            .filter(|host| host.parse::<std::net::IpAddr>().is_err())
            .and_then(psl::domain_str)
            .unwrap_or_default()
            .into();
        if let Some(parent) = open.last() {
            facts["parentId"] = parent["frame"]["id"].clone();
        }
        open.push(json!({"frame": facts}));
    }
    close_below(&mut open, 1);
    Ok(json!({"frameTree": open.pop()}))
}

async fn layout_metrics(command: &CdpCommand<'_>) -> Result<Value> {
    let page = command.page().await?;
    let metrics = page.metrics().await?;
    let (zoom, pixel_ratio) = page.with_tab(|tab| (tab.presentation.zoom(), tab.presentation.pixel_ratio().get()))?;
    let (view, whole) = (metrics.viewport(), metrics.page().size);
    let in_pixels = |ratio: f32| {
        let [x, y, width, height] =
            [view.min_x(), view.min_y(), view.width(), view.height()].map(|length| (length * ratio).round() as i64);
        let content = (whole * ratio).round().to_i64();
        let visual = json!({
            "offsetX": 0,
            "offsetY": 0,
            "pageX": x,
            "pageY": y,
            "clientWidth": width,
            "clientHeight": height,
            "scale": 1,
            "zoom": zoom,
        });
        let layout = json!({"pageX": x, "pageY": y, "clientWidth": width, "clientHeight": height});
        [layout, visual, json!({"x": 0, "y": 0, "width": content.width, "height": content.height})]
    };
    let names =
        ["layoutViewport", "visualViewport", "contentSize", "cssLayoutViewport", "cssVisualViewport", "cssContentSize"];
    Ok(names.into_iter().zip([pixel_ratio, 1.0].into_iter().flat_map(in_pixels)).collect())
}

async fn screenshot(command: &CdpCommand<'_>) -> Result<Value> {
    use base64::prelude::{BASE64_STANDARD, Engine};

    let (format, clip) = (command.optional::<String>("format")?, &command.params["clip"]);
    if !matches!(format.as_deref(), None | Some("png" | "jpeg"))
        || clip["scale"].as_f64().is_some_and(|scale| scale != 1.0)
    {
        return command.refuse("make a WebP picture or scale a clip");
    }
    let area = clip.is_object().then(|| format!("{},{},{},{}", clip["x"], clip["y"], clip["width"], clip["height"]));
    let full = area.is_some() || command.optional("captureBeyondViewport")? == Some(true);
    let picture = command.tool::<Screenshot>(json!({"full": full, "clip": area, "maxSide": 16384})).await?;
    let png = picture.image().unwrap_or_default();
    if format.as_deref() != Some("jpeg") {
        return Ok(json!({"data": png}));
    }
    let mut jpeg = Vec::new();
    let encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(
        &mut jpeg,
        command.optional::<u8>("quality")?.unwrap_or(80).clamp(1, 100),
    );
    let encoded = image::load_from_memory(&BASE64_STANDARD.decode(png).unwrap_or_default())
        .and_then(|image| image.write_with_encoder(encoder));
    encoded.map_err(|error| Code::TooLarge.because(format!("The picture could not be encoded: {error}.")))?;
    Ok(json!({"data": BASE64_STANDARD.encode(jpeg)}))
}
