//! The Page and Emulation domains.

use serde_json::{Value, json};

use super::Message;
use crate::engine::Command;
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

pub(super) async fn answer(message: &Message<'_>) -> Result<Value> {
    let (params, page) = (&message.params, message.watch());
    match message.method {
        "Page.navigate" => {
            let outcome = message.tool("browser_navigate", json!({"url": message.required::<String>("url")?})).await;
            let mut reply = json!({"frameId": message.tab.to_string(), "loaderId": page.look(|tab| tab.navigations().to_string())?, "isDownload": page.look(|tab| tab.last_download.is_some())?});
            match outcome {
                Err(error) if error.code == Code::NavigationFailed => reply["errorText"] = format!("net::ERR_FAILED ({})", error.message).into(),
                outcome => drop(outcome?),
            }
            Ok(reply)
        }
        "Page.reload" => {
            if message.optional("ignoreCache")? == Some(true) {
                message.tool("browser_policy", json!({"action": "net.cache.clear"})).await?;
            }
            message.done_by("browser_history", json!({"action": "reload"})).await
        }
        "Page.stopLoading" => {
            message.call.browser.engine.ask(message.tab, Command::Stop).await.ok();
            page.ask::<()>(&crate::page::Frame::TOP, "stopLoading", json!({})).await.map(|_| json!({}))
        }
        "Page.getNavigationHistory" => page.look(|tab| {
            let title = |at: usize| if at == tab.current { tab.title.as_str() } else { "" };
            let entries = tab.history.iter().enumerate().map(|(at, url)| json!({"id": at + 1, "url": url, "userTypedURL": url, "title": title(at), "transitionType": "typed"}));
            json!({"currentIndex": tab.current, "entries": entries.collect::<Vec<_>>()})
        }),
        "Page.navigateToHistoryEntry" => {
            let (id, (current, count)) = (message.required::<usize>("entryId")?, page.look(|tab| (tab.current + 1, tab.history.len()))?);
            if !(1..=count).contains(&id) {
                return Err(message.invalid("entryId", "is no entry of Page.getNavigationHistory"));
            }
            for _ in 0..id.abs_diff(current) {
                message.tool("browser_history", json!({"action": if id < current { "back" } else { "forward" }})).await?;
            }
            Ok(json!({}))
        }
        "Page.getFrameTree" => frame_tree(message).await,
        "Page.getLayoutMetrics" => layout_metrics(message).await,
        "Page.captureScreenshot" => screenshot(message).await,
        "Page.addScriptToEvaluateOnNewDocument" => {
            let code = message.required::<String>("source")?;
            let added = message.tool("browser_inject", json!({"action": "add", "code": code})).await?;
            if message.optional("runImmediately")? == Some(true) {
                message.tool("browser_eval", json!({"code": format!("{code}\n;undefined")})).await?;
            }
            Ok(json!({"identifier": added.text("identifier")}))
        }
        "Page.removeScriptToEvaluateOnNewDocument" => message.done_by("browser_inject", json!({"action": "remove", "identifier": message.required::<String>("identifier")?})).await,
        "Page.handleJavaScriptDialog" => message.done_by("browser_dialog", json!({"accept": message.required::<bool>("accept")?, "promptText": params["promptText"]})).await,
        "Page.bringToFront" => message.done_by("browser_tabs", json!({"action": "activate", "tabId": message.tab})).await,
        "Page.close" => message.done_by("browser_tabs", json!({"action": "close", "tabId": message.tab})).await,
        "Emulation.setDeviceMetricsOverride" => {
            // 0 leaves a value as it is.
            let [width, height, scale] = ["width", "height", "deviceScaleFactor"].map(|name| Some(&params[name]).filter(|given| given.as_f64() != Some(0.0)));
            message.done_by("browser_viewport", json!({"width": width, "height": height, "scale": scale})).await
        }
        "Emulation.clearDeviceMetricsOverride" => {
            message.call.browser.update(|state| state.emulated = None);
            message.done_by("browser_viewport", json!({})).await
        }
        _ => {
            let features = message.optional::<Vec<Value>>("features")?.unwrap_or_default();
            let (schemes, others): (Vec<_>, Vec<_>) = features.iter().filter(|feature| feature["value"] != "").partition(|feature| feature["name"] == "prefers-color-scheme");
            if !others.is_empty() || params["media"] == "print" {
                return message.refuse("emulate anything but prefers-color-scheme");
            }
            message.done_by("browser_viewport", json!({"colorScheme": schemes.last().map_or(&json!("auto"), |scheme| &scheme["value"])})).await
        }
    }
}

async fn frame_tree(message: &Message<'_>) -> Result<Value> {
    let page = message.page().await?;
    let loader = page.look(|tab| tab.navigations().to_string())?;
    // The frames come in document order, so each one's parent is still open above it.
    let mut open: Vec<Value> = Vec::new();
    let close_below = |open: &mut Vec<Value>, depth: usize| {
        while let Some(child) = (open.len() > depth.max(1)).then(|| open.pop()).flatten() {
            let siblings = open
                .last_mut()
                .and_then(Value::as_object_mut)
                .and_then(|parent| parent.entry("childFrames").or_insert(json!([])).as_array_mut());
            siblings.into_iter().zip([child]).for_each(|(siblings, child)| siblings.push(child));
        }
    };
    for (frame, answered) in
        page.ask_every_frame::<Value>("devtools", json!({"method": "Page.getFrameTree", "params": {}})).await?
    {
        close_below(&mut open, frame.depth());
        let mut facts = answered.value;
        facts["id"] = frame.owner().map_or(message.tab.to_string(), |_| answered.document.to_string()).into();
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

async fn layout_metrics(message: &Message<'_>) -> Result<Value> {
    let page = message.page().await?;
    let (metrics, (zoom, scale)) =
        (page.metrics().await?, page.look(|tab| (tab.zoom, tab.view.map_or(1.0, |view| view.viewport.scale)))?);
    let (view, whole) = (metrics.viewport, metrics.page());
    let in_pixels = |ratio: f32| {
        let [x, y, width, height] =
            [view.x, view.y, view.width, view.height].map(|length| (length * ratio).round() as i64);
        [
            json!({"pageX": x, "pageY": y, "clientWidth": width, "clientHeight": height}),
            json!({"offsetX": 0, "offsetY": 0, "pageX": x, "pageY": y, "clientWidth": width, "clientHeight": height, "scale": 1, "zoom": zoom}),
            json!({"x": 0, "y": 0, "width": (whole.width * ratio).round() as i64, "height": (whole.height * ratio).round() as i64}),
        ]
    };
    let names =
        ["layoutViewport", "visualViewport", "contentSize", "cssLayoutViewport", "cssVisualViewport", "cssContentSize"];
    Ok(names.into_iter().zip([zoom * scale, 1.0].into_iter().flat_map(in_pixels)).collect())
}

async fn screenshot(message: &Message<'_>) -> Result<Value> {
    use base64::prelude::{BASE64_STANDARD, Engine};

    let (format, clip) = (message.optional::<String>("format")?, &message.params["clip"]);
    if !matches!(format.as_deref(), None | Some("png" | "jpeg"))
        || clip["scale"].as_f64().is_some_and(|scale| scale != 1.0)
    {
        return message.refuse("make a WebP picture or scale a clip");
    }
    let area = clip.is_object().then(|| format!("{},{},{},{}", clip["x"], clip["y"], clip["width"], clip["height"]));
    let full = area.is_some() || message.optional("captureBeyondViewport")? == Some(true);
    let picture = message.tool("browser_screenshot", json!({"full": full, "clip": area, "maxSide": 16384})).await?;
    let png = picture.image().unwrap_or_default();
    if format.as_deref() != Some("jpeg") {
        return Ok(json!({"data": png}));
    }
    let mut jpeg = Vec::new();
    let encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(
        &mut jpeg,
        message.optional::<u8>("quality")?.unwrap_or(80).clamp(1, 100),
    );
    let encoded = image::load_from_memory(&BASE64_STANDARD.decode(png).unwrap_or_default())
        .and_then(|image| image.write_with_encoder(encoder));
    encoded.map_err(|error| Code::TooLarge.because(format!("The picture could not be encoded: {error}.")))?;
    Ok(json!({"data": BASE64_STANDARD.encode(jpeg)}))
}
