//! The Input domain: single trusted events, with none of an action's checks.

use std::collections::BTreeMap;
use std::time::Duration;

use euclid::point2;
use keyboard_types::{Key, Location, Modifiers};
use serde::Deserialize;
use serde_json::{Value, json};

use super::call::Call;
use super::document;
use crate::Result;
use crate::base::error::fail;
use crate::base::geometry::ViewportPoint;
use crate::engine::{Button, Command, Composition, DocumentId, Input, KeyDetails, KeyInput, KeySteps, TouchPhase};
use crate::page::{Action, Modifier, insert_text, unless_dialog, with_modifiers};
use crate::tabs::{Frame, FrameTree};

pub(super) const METHODS: &[&str] = &["Input.dispatchMouseEvent", "Input.dispatchKeyEvent", "Input.insertText"];
pub(super) const PORT_METHODS: &[&str] =
    &["Input.dispatchDragEvent", "Input.dispatchTouchEvent", "Input.imeSetComposition", "Input.setInterceptDrags"];

/// A document that ends while it handles an event never says that it has.
const ACKNOWLEDGE_TIMEOUT: Duration = Duration::from_millis(200);
/// A page that draws no frame in this time is taken to have none to draw.
const FRAME_TIMEOUT: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(super) struct InputState {
    /// The modifier keys that the client has pressed, and not yet released.
    held: Modifiers,
    touches: BTreeMap<i32, ViewportPoint>,
    is_composing: bool,
    intercepts_drags: bool,
    /// The documents that the engine is known to have drawn, which it must have to find what a pointer hits.
    drawn: Vec<DocumentId>,
}

#[derive(Deserialize)]
struct TouchPoint {
    x: f32,
    y: f32,
    id: Option<i32>,
}

pub(super) async fn answer(call: &Call<'_>) -> Result<Value> {
    if call.port.is_none() {
        return act(call, events(call, &mut InputState::default())?).await;
    }
    call.mark_in_use()?;
    let state = call.with_session(|session, _| session.input.clone())?;
    // The lock is fair, so events that wait for a frame still go out in their order.
    let mut state = state.lock().await;
    if call.method == "Input.setInterceptDrags" {
        state.intercepts_drags = call.required("enabled")?;
        return Ok(json!({}));
    }
    let (events, kind) = (events(call, &mut state)?, call.or_default::<String>("type")?);
    let documents = call.with_frames(documents_of)?;
    let points = !matches!(call.method, "Input.dispatchKeyEvent" | "Input.insertText" | "Input.imeSetComposition");
    // Which frame a pointer hits is found in the last picture, and a frame may have moved since.
    if points && (state.drawn != documents || (documents.len() > 1 && kind == "mouseMoved")) {
        await_frame(call).await;
        state.drawn.clone_from(&documents);
    }
    if kind == "dragCancel" {
        ask_every_frame(call, "cancelDrag").await?;
    }
    let (tab, may_start_drag) = (call.tab()?, state.intercepts_drags && kind == "mouseMoved");
    let handled = call.context.browser().engine.call(tab, Command::Input(events));
    drop(state);

    let ended = async {
        let has_ended = |frames: &FrameTree| documents.iter().any(|document| frames.showing(document).is_none());
        call.connection()?.until_in(tab, |target| has_ended(&target.facts.frames).then_some(())).await?;
        tokio::time::sleep(ACKNOWLEDGE_TIMEOUT).await;
        Ok::<_, crate::Error>(())
    };
    // As in Chromium, an event that hits nothing is no error.
    tokio::select! {
        _ = handled => {}
        ended = ended => ended?,
    }
    // The engine sends a tap's click once the page has handled the touch.
    if kind == "touchEnd" {
        await_frame(call).await;
    }
    if may_start_drag
        && let Some(drag) =
            ask_every_frame(call, "draggedData").await?.into_iter().find(|drag| drag["data"].is_object())
    {
        call.with_session(|session, _| session.emit(true, "Input.dragIntercepted", drag))?;
    }
    Ok(json!({}))
}

fn documents_of(frames: &FrameTree) -> Vec<DocumentId> {
    frames.all().iter().map(|frame| frame.id.clone()).collect()
}

async fn await_frame(call: &Call<'_>) {
    let _ = tokio::time::timeout(FRAME_TIMEOUT, ask_every_frame(call, "nextFrame")).await;
}

/// Gives the answers of those that are still there.
async fn ask_every_frame(call: &Call<'_>, method: &str) -> Result<Vec<Value>> {
    let (frames, params) = (call.with_frames(|frames| frames.all().to_vec())?, json!({}));
    let asking = frames.iter().map(|frame| document::ask_for(call, frame, method, &params));
    Ok(futures_util::future::join_all(asking).await.into_iter().flatten().collect())
}

/// `browser_cdp` hears of no events, so it waits for what the input sets off.
async fn act(call: &Call<'_>, events: Vec<Input>) -> Result<Value> {
    let mut action = Action::resume(call.page().await?)?;
    let outcome = async {
        action.start_tracking(&Frame::TOP).await?;
        if !action.commit(events).await? {
            fail!(NotActionable, "Nothing is drawn at that point, so the event reached no element.");
        }
        action.settle(&Frame::TOP, false).await
    };
    unless_dialog(outcome.await)?;
    Ok(json!({}))
}

fn events(call: &Call<'_>, state: &mut InputState) -> Result<Vec<Input>> {
    let bits = call.or_default::<u8>("modifiers")?;
    let stated = Modifier::ALL.into_iter().zip([1, 2, 4, 8]).filter(|(_, bit)| bits & bit > 0);
    let stated: Vec<_> = stated.map(|(modifier, _)| modifier).collect();
    let events = match call.method {
        "Input.dispatchKeyEvent" => {
            state.held = stated.iter().map(|modifier| modifier.flag()).collect();
            return key(call, state.held).map(|key| vec![key]);
        }
        "Input.insertText" => {
            state.is_composing = false;
            return Ok(insert_text(&call.required::<String>("text")?));
        }
        "Input.imeSetComposition" => {
            let start = (!std::mem::replace(&mut state.is_composing, true)).then_some(Composition::Start);
            return Ok(start
                .into_iter()
                .chain([Composition::Update(call.required("text")?)])
                .map(Input::Composition)
                .collect());
        }
        "Input.dispatchTouchEvent" => touches(call, &mut state.touches)?,
        _ => mouse(call)?,
    };
    // The engine gives a pointer event the modifiers of the last key event.
    let is_held = stated.iter().all(|modifier| state.held.contains(modifier.flag()));
    Ok(if is_held { events } else { with_modifiers(&stated, |_| events) })
}

fn mouse(call: &Call<'_>) -> Result<Vec<Input>> {
    let at = point2(call.required("x")?, call.required("y")?);
    let press = |is_down| {
        let (button, count) = (call.or_default::<Button>("button")?, call.optional("clickCount")?.unwrap_or(1));
        Ok::<_, crate::Error>(Input::CountedButton { is_down, button, at, count })
    };
    // The page's own drag goes on under the pointer, so a client's steps of it are moves and a release.
    Ok(vec![match call.required::<String>("type")?.as_str() {
        "mouseMoved" | "dragOver" => Input::MouseMove(at),
        "dragEnter" => return Ok(Vec::new()),
        "mousePressed" => press(true)?,
        "mouseReleased" | "drop" | "dragCancel" => press(false)?,
        "mouseWheel" => {
            let ratio = call.observe()?.with_tab(|tab| tab.presentation.pixel_ratio().get())?;
            Input::Wheel {
                at,
                dx: call.required::<f32>("deltaX")? * ratio,
                dy: call.required::<f32>("deltaY")? * ratio,
            }
        }
        _ => return Err(call.invalid("type", "must be mouseMoved, mousePressed, mouseReleased or mouseWheel")),
    }])
}

fn touches(call: &Call<'_>, active: &mut BTreeMap<i32, ViewportPoint>) -> Result<Vec<Input>> {
    let phase = match call.required::<String>("type")?.as_str() {
        "touchStart" => TouchPhase::Start,
        "touchMove" => TouchPhase::Move,
        "touchEnd" => TouchPhase::End,
        "touchCancel" => TouchPhase::Cancel,
        _ => return Err(call.invalid("type", "must be touchStart, touchMove, touchEnd or touchCancel")),
    };
    let given = call.required::<Vec<TouchPoint>>("touchPoints")?.into_iter().zip(0..);
    let mut points: Vec<_> =
        given.map(|(TouchPoint { x, y, id }, place)| (id.unwrap_or(place), point2(x, y))).collect();
    match phase {
        TouchPhase::Start => points.retain(|(id, at)| active.insert(*id, *at).is_none()),
        TouchPhase::Move => active.extend(points.iter().copied()),
        _ if points.is_empty() => points.extend(std::mem::take(active)),
        _ => points.retain(|(id, _)| active.remove(id).is_some()),
    }
    Ok(points.into_iter().map(|(id, at)| Input::Touch { phase, id, at }).collect())
}

fn key(call: &Call<'_>, modifiers: Modifiers) -> Result<Input> {
    let text = call.optional::<String>("text")?.filter(|text| !text.is_empty());
    let text = text.map(|text| if text == "\r" { "Enter".to_owned() } else { text });
    let (is_down, steps) = match (call.required::<String>("type")?.as_str(), &text) {
        ("keyUp", _) => (false, KeySteps::All),
        ("keyDown", Some(_)) => (true, KeySteps::All),
        ("keyDown" | "rawKeyDown", _) => (true, KeySteps::WithoutText),
        ("char", _) => (true, KeySteps::OnlyText),
        _ => return Err(call.invalid("type", "must be keyDown, rawKeyDown, char or keyUp")),
    };
    let name = call.optional::<String>("key")?.filter(|name| !name.is_empty());
    let name = if is_down && steps != KeySteps::WithoutText { text.or(name) } else { name.or(text) };
    let name = name.ok_or_else(|| call.invalid("key", "is missing; key codes alone are not understood"))?;
    let location = match call.or_default::<u8>("location")? {
        _ if call.or_default("isKeypad")? => Location::Numpad,
        1 => Location::Left,
        2 => Location::Right,
        _ => Location::Standard,
    };
    let key = KeyInput {
        key: name.parse().unwrap_or(Key::Character(name)),
        code: call.or_default::<String>("code")?.parse().unwrap_or_default(),
        modifiers,
        repeat: call.or_default("autoRepeat")?,
    };
    Ok(Input::DetailedKey(
        key,
        KeyDetails { is_down, steps, location, legacy_code: call.optional("windowsVirtualKeyCode")? },
    ))
}
