//! The methods that `assets/page/devtools` carries out in a document, and the way to one.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::call::Call;
use super::session::{no_such_context, unique_number};
use super::{IntoReply, Reply};
use crate::base::error::fail;
use crate::engine::{Command, DocumentId, FrameKey, InspectCommand};
use crate::rpc::{DocumentPlace, ProtocolCall, op_source, ops};
use crate::tabs::{Frame, TreeFrame};
use crate::{Code, Result};

pub(super) const METHODS: &[&str] = &[
    "Runtime.evaluate",
    "Runtime.callFunctionOn",
    "Runtime.awaitPromise",
    "Runtime.getProperties",
    "Runtime.releaseObject",
    "Runtime.releaseObjectGroup",
    "DOM.getDocument",
    "DOM.describeNode",
    "DOM.querySelector",
    "DOM.querySelectorAll",
    "DOM.getOuterHTML",
    "DOM.getAttributes",
    "DOM.getBoxModel",
    "DOM.getContentQuads",
    "DOM.getNodeForLocation",
    "DOM.resolveNode",
    "DOM.requestNode",
    "DOM.pushNodesByBackendIdsToFrontend",
    "DOM.focus",
    "DOM.scrollIntoViewIfNeeded",
    "DOM.setOuterHTML",
    "DOM.setAttributeValue",
    "DOM.removeAttribute",
    "DOM.removeNode",
    "DOM.setFileInputFiles",
    "Accessibility.getFullAXTree",
];
pub(super) const PORT_METHODS: &[&str] = &[
    "Accessibility.queryAXTree",
    "DOM.getFrameOwner",
    "DOMSnapshot.captureSnapshot",
    "HeapProfiler.collectGarbage",
    "Page.setDocumentContent",
];
/// With these a caller can put code into the page, or run a getter of it.
const TAINTING: [&str; 8] = [
    "Runtime.evaluate",
    "Runtime.callFunctionOn",
    "Runtime.awaitPromise",
    "Runtime.getProperties",
    "DOM.setOuterHTML",
    "DOM.setAttributeValue",
    "DOM.removeAttribute",
    "DOM.removeNode",
];

/// What `geometry.js` answers, in the viewport of the frame that it names.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct InFrame {
    frame_id: Option<FrameKey>,
    #[serde(flatten)]
    reply: Value,
}

pub(super) async fn answer(call: &Call<'_>) -> Result<Reply> {
    if call.port.is_some() && call.or_default("userGesture")? {
        // No input at all, which lets the page open a popup as a press would.
        call.context.browser().engine.notify(call.tab()?, Command::Input(Vec::new()));
    }
    match call.method {
        "DOM.getBoxModel" | "DOM.getContentQuads" => in_top_viewport(call).await.map(IntoReply::into_reply),
        "DOM.scrollIntoViewIfNeeded" => scroll_into_view(call).await.map(IntoReply::into_reply),
        "DOM.setFileInputFiles" => {
            let mut params = parse::<Value>(call.params)?;
            let readable = |path: &String| call.context.files().readable(path);
            params["files"] =
                json!(call.required::<Vec<String>>("files")?.iter().map(readable).collect::<Result<Vec<_>>>()?);
            deliver(call, destination(call).await?, call.method, params.to_string()).await
        }
        "Runtime.releaseObjectGroup" if call.port.is_some() => {
            let frames = call.with_frames(|frames| frames.all().to_vec())?;
            let sending = frames
                .into_iter()
                .map(|frame| deliver(call, Some((frame, String::new())), call.method, call.params.to_string()));
            futures_util::future::join_all(sending).await;
            Ok(json!({}).into_reply())
        }
        method => send_as(call, method).await,
    }
}

fn parse<T: DeserializeOwned>(json: &serde_json::value::RawValue) -> Result<T> {
    serde_json::from_str(json.get())
        .map_err(|error| Code::ScriptError.because(format!("The page gave an answer that cannot be read: {error}.")))
}

/// Sends the call's parameters to the document that they name.
pub(super) async fn send_as(call: &Call<'_>, method: &str) -> Result<Reply> {
    deliver(call, destination(call).await?, method, call.params.to_string()).await
}

pub(super) async fn ask(call: &Call<'_>, frame: &TreeFrame, method: &str, params: &Value) -> Result<Reply> {
    deliver(call, Some((frame.clone(), String::new())), method, params.to_string()).await
}

pub(super) async fn ask_for<T: DeserializeOwned>(
    call: &Call<'_>,
    frame: &TreeFrame,
    method: &str,
    params: &Value,
) -> Result<T> {
    parse(&ask(call, frame, method, params).await?)
}

/// Waits for the frame's first document. `None` is the top frame.
pub(super) async fn frame_named(call: &Call<'_>, key: Option<FrameKey>) -> Result<TreeFrame> {
    let tab = call.tab()?;
    let key = key.unwrap_or(FrameKey(tab.to_string()));
    let find =
        |target: &super::targets::Target| target.facts.frames.top().map(|_| target.facts.frames.get(&key).cloned());
    call.connection()?
        .until_in(tab, find)
        .await?
        .ok_or_else(|| Code::NotFound.because("Frame with the given id was not found."))
}

/// The document and the world that the parameters name. `browser_cdp` knows only the top frame's own.
async fn destination(call: &Call<'_>) -> Result<Option<(TreeFrame, String)>> {
    if call.port.is_none() {
        return Ok(None);
    }
    let unique = call.optional::<String>("uniqueContextId")?.map(|id| id.parse().unwrap_or_default());
    let context = call.optional::<u64>("contextId")?.or(call.optional("executionContextId")?).or(unique);
    let object = call.optional::<String>("objectId")?.or(call.optional("promiseObjectId")?);
    let node = call.optional::<u64>("nodeId")?.filter(|id| *id > 0).or(call.optional("backendNodeId")?);
    let found = call.with_session(|session, frames| {
        let in_page = |frame: &TreeFrame| (frame.clone(), String::new());
        Ok::<_, crate::Error>(Some(if let Some(context) = context {
            let context = session.execution_context(context)?;
            (frames.showing(&context.document).ok_or_else(no_such_context)?.clone(), context.world.clone())
        } else if let Some(object) = object {
            let document = DocumentId(object.split('/').next().unwrap_or_default().to_owned());
            frames.showing(&document).map(in_page).ok_or_else(no_such_context)?
        } else if let Some(node) = node {
            let Some(frame) = frames.naming_node(node) else { fail!(NotFound, "No node with given id found") };
            in_page(frame)
        } else {
            return Ok(None);
        }))
    });
    if let Some(found) = found?? {
        return Ok(Some(found));
    }
    let mut frame = frame_named(call, call.optional("frameId")?).await?;
    if call.method == "DOM.getFrameOwner" {
        frame = frame_named(call, frame.document.parent).await?;
    }
    Ok(Some((frame, String::new())))
}

async fn deliver(
    call: &Call<'_>,
    destination: Option<(TreeFrame, String)>,
    method: &str,
    params: String,
) -> Result<Reply> {
    let (tab, method) = (call.tab()?, method.to_owned());
    let Some((frame, world)) = destination else {
        let page = call.page().await?;
        // The published Servo tells of no frames.
        let unknown = || DocumentPlace { first_node_id: 1, frame_id: tab.to_string(), top_frame_id: tab.to_string() };
        let place = call.with_frames(|frames| frames.top().map_or_else(unknown, |top| top.place(tab)))?;
        let op = ops::Devtools { call: ProtocolCall { method, params, world: String::new(), session: None, place } };
        let reply = if TAINTING.contains(&call.method) {
            page.call_as_caller(op).await?
        } else {
            page.call(&Frame::TOP, op).await?.value
        };
        return Ok(reply.into_reply());
    };

    let may_run_code = call.with_session(|session, _| session.may_run_code.clone())?;
    let check = async || match call.context.secrets().output_redactor().is_empty() {
        true => Ok(()),
        false => call.observe()?.check_takes_code().await.map_err(crate::Error::from),
    };
    may_run_code.get_or_try_init(check).await?;

    let (number, session) = (unique_number(), Some(call.session_id()?.0));
    let answer = call.with_session(|session, frames| {
        frames.showing(&frame.id).map(|_| session.expect_answer(number, frame.id.clone()))
    })?;
    let answer = answer.ok_or_else(no_such_context)?;
    let op = ops::Inspect { number, call: ProtocolCall { method, params, world, session, place: frame.place(tab) } };
    let source = op_source(&call.context.browser().config.page_script, &op, None, None);
    call.inspect(InspectCommand::Run { document: frame.id, source })?;
    answer.await
}

/// Each frame above `inner`, nearest first, with the frame in it that leads down.
fn frames_above(call: &Call<'_>, inner: Option<FrameKey>) -> Result<Vec<(TreeFrame, FrameKey)>> {
    call.with_frames(|frames| {
        let parent_of =
            |key: &FrameKey| Some((frames.get(frames.get(key)?.document.parent.as_ref()?)?.clone(), key.clone()));
        let first = inner.as_ref().and_then(parent_of).filter(|_| call.port.is_some());
        std::iter::successors(first, |(parent, _)| parent_of(&parent.key)).collect()
    })
}

async fn in_top_viewport(call: &Call<'_>) -> Result<Value> {
    let InFrame { frame_id, mut reply } = parse(&send_as(call, call.method).await?)?;
    for (parent, child) in frames_above(call, frame_id)? {
        transform_quads(&mut reply, &ask_for(call, &parent, "frameTransform", &json!({"frameId": child})).await?);
    }
    Ok(reply)
}

fn transform_quads(value: &mut Value, matrix: &[f64; 6]) {
    let [a, b, c, d, e, f] = *matrix;
    match (<[f64; 8]>::deserialize(&*value), value) {
        (Ok(quad), value) => {
            *value = quad.as_chunks().0.iter().flat_map(|[x, y]| [a * x + c * y + e, b * x + d * y + f]).collect()
        }
        (_, Value::Array(items)) => items.iter_mut().for_each(|item| transform_quads(item, matrix)),
        (_, Value::Object(fields)) => fields.values_mut().for_each(|field| transform_quads(field, matrix)),
        _ => {}
    }
}

async fn scroll_into_view(call: &Call<'_>) -> Result<Value> {
    let InFrame { frame_id, mut reply } = parse(&send_as(call, call.method).await?)?;
    for (parent, child) in frames_above(call, frame_id)? {
        reply =
            ask_for(call, &parent, "scrollFrameIntoView", &json!({"frameId": child, "quad": reply["quad"]})).await?;
    }
    Ok(json!({}))
}
