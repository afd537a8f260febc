//! The Page domain's frames, dialogs and worlds, and the switches that start each domain's events.

use serde_json::{Value, json};

use super::call::Call;
use super::document;
use super::page_events::describe_frame;
use super::session::Session;
use crate::Result;
use crate::base::error::fail;
use crate::engine::{Answer, Command, DialogKind, Prompt, Reply};
use crate::tabs::{FrameTree, TreeFrame};
use crate::tools::page::dialog::AnswerDialog;

pub(super) const METHODS: &[&str] = &[
    "Page.enable",
    "Page.disable",
    "Runtime.enable",
    "Runtime.disable",
    "Network.enable",
    "Network.disable",
    "Page.getFrameTree",
    "Page.getLayoutMetrics",
    "Page.handleJavaScriptDialog",
    "Page.bringToFront",
    "Page.close",
];
pub(super) const PORT_METHODS: &[&str] =
    &["Log.enable", "Log.disable", "Page.createIsolatedWorld", "Page.setLifecycleEventsEnabled"];

pub(super) async fn answer(call: &Call<'_>) -> Result<Value> {
    let tab = call.tab()?;
    match call.method {
        "Page.getFrameTree" => return frame_tree(call).await,
        "Page.getLayoutMetrics" => return layout_metrics(call).await,
        "Page.createIsolatedWorld" => {
            let frame = document::frame_named(call, Some(call.required("frameId")?)).await?;
            let unnamed = || format!("world-{}", super::session::unique_number());
            let name = call.optional::<String>("worldName")?.filter(|name| !name.is_empty()).unwrap_or_else(unnamed);
            let enter = |session: &mut Session, _: &FrameTree| {
                session.add_world(&name, false).map(|place| session.enter_world(&frame, place))
            };
            return Ok(json!({"executionContextId": call.with_session(enter)??}));
        }
        "Page.setLifecycleEventsEnabled" => match call.required("enabled")? {
            true => call.with_session(Session::enable_lifecycle)?,
            false => call.with_session(|session, _| session.enabled.lifecycle = false)?,
        },
        "Page.handleJavaScriptDialog" => answer_dialog(call).await?,
        "Page.bringToFront" => super::target::activate(call, tab).await?,
        "Page.close" => {
            let may_ask = call.port.is_some() && call.with_frames(|frames| frames.top().is_some())?;
            let (browser, tab) = (call.context.env().browser.clone(), call.tab()?);
            if !may_ask {
                return super::target::close(call, tab).await.map(|()| json!({}));
            }
            // The client is answered first, since it may have to answer the page's `beforeunload`.
            tokio::spawn(async move {
                if !matches!(
                    browser.engine.call(tab, Command::PromptToUnload).await,
                    Ok(Reply::Value(Value::Bool(false)))
                ) {
                    browser.tabs.update(|tabs| tabs.close(tab));
                }
            });
        }
        _ if call.port.is_none() => {
            call.observe()?
                .warn("browser_cdp gets no events. browser_console and browser_network have what they would carry.");
        }
        method => switch(call, method).await?,
    }
    Ok(json!({}))
}

async fn switch(call: &Call<'_>, method: &str) -> Result<()> {
    let is_on = method.ends_with(".enable");
    let was_on = call.with_session(|session, _| {
        if method == "Runtime.enable" {
            session.enable_runtime();
        }
        let enabled = &mut session.enabled;
        let switch = match method.split('.').next() {
            Some("Page") => &mut enabled.page,
            Some("Runtime") => &mut enabled.runtime,
            Some("Network") => &mut enabled.network,
            _ => &mut enabled.log,
        };
        std::mem::replace(switch, is_on)
    })?;
    if !method.starts_with("Page.") {
        return Ok(());
    }
    if was_on != is_on {
        call.change_settings(|settings| settings.handles_dialogs = is_on)?;
    } else if let Some(top) = call.with_frames(|frames| frames.top().cloned())? {
        // Clients send it again to learn that they have had every event of the page so far.
        let _ = document::ask(call, &top, "ping", &json!({})).await;
    }
    Ok(())
}

async fn answer_dialog(call: &Call<'_>) -> Result<()> {
    let (accepts, text) = (call.required::<bool>("accept")?, call.optional::<String>("promptText")?);
    if call.port.is_none() {
        return call.tool::<AnswerDialog>(json!({"accept": accepts, "promptText": text})).await.map(drop);
    }
    let tab = call.tab()?;
    call.context.browser().tabs.update(|tabs| {
        let answer = match tabs.get(tab)?.prompts.open() {
            Some((_, Prompt::Dialog(_) | Prompt::Leave)) if !accepts => Answer::Dismiss,
            Some((_, Prompt::Dialog(dialog))) if dialog.kind == DialogKind::Prompt => {
                Answer::Text(text.unwrap_or_default())
            }
            Some((_, Prompt::Dialog(_) | Prompt::Leave)) => Answer::Accept,
            _ => fail!(InvalidArgs, "No dialog is showing"),
        };
        tabs.answer(tab, answer);
        Ok(())
    })
}

async fn frame_tree(call: &Call<'_>) -> Result<Value> {
    fn subtree(frames: &FrameTree, frame: &TreeFrame) -> Value {
        let children: Vec<_> = frames.children(&frame.key).map(|child| subtree(frames, child)).collect();
        let mut tree = json!({"frame": describe_frame(frame)});
        if !children.is_empty() {
            tree["childFrames"] = children.into();
        }
        tree
    }
    let page = call.page().await?;
    let tree = call.with_frames(|frames| frames.top().map(|top| subtree(frames, top)))?;
    // `:` is Chromium's address for a frame that has yet to have a document.
    let address = page.with_tab(|tab| {
        tab.navigation.url().filter(|_| call.port.is_none()).map_or(":", url::Url::as_str).to_owned()
    })?;
    let without_document = json!({
        "id": page.tab.to_string(),
        "loaderId": "",
        "url": address,
        "domainAndRegistry": "",
        "securityOrigin": "://",
        "mimeType": "text/html",
        "secureContextType": "InsecureScheme",
        "crossOriginIsolatedContextType": "NotIsolated",
        "gatedAPIFeatures": [],
    });
    Ok(json!({"frameTree": tree.unwrap_or(json!({"frame": without_document}))}))
}

async fn layout_metrics(call: &Call<'_>) -> Result<Value> {
    let page = call.page().await?;
    let metrics = match call.port {
        Some(_) => {
            document::ask_for(call, &document::frame_named(call, None).await?, "pageMetrics", &json!({})).await?
        }
        None => page.metrics().await?,
    };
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
