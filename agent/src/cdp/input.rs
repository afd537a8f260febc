//! The Input domain: single trusted events, with none of an action's checks.

use serde_json::{Value, json};

use super::Message;
use crate::Result;
use crate::engine::{Button, Input, Key, Modifiers, Point};
use crate::error::fail;
use crate::page::{Action, Frame, Modifier, holding, inserting};

pub(super) const METHODS: &[&str] = &["Input.dispatchMouseEvent", "Input.dispatchKeyEvent", "Input.insertText"];

pub(super) async fn answer(message: &Message<'_>) -> Result<Value> {
    let bits = message.optional::<u8>("modifiers")?.unwrap_or(0);
    let gesture = match message.method {
        "Input.dispatchMouseEvent" => mouse(message, bits)?,
        "Input.dispatchKeyEvent" => key(
            message,
            Modifiers { alt: bits & 1 > 0, control: bits & 2 > 0, meta: bits & 4 > 0, shift: bits & 8 > 0 },
        )?,
        _ => inserting(&message.required::<String>("text")?),
    };
    let mut action = Action::resume(message.page().await?)?;
    let outcome = async {
        action.arm(&Frame::TOP).await?;
        if !action.commit(gesture).await? {
            fail!(NotActionable, "Nothing is drawn at that point, so the event reached no element.");
        }
        action.settle(&Frame::TOP, false).await
    };
    match outcome.await {
        Err(error) if error.code != crate::Code::DialogOpen => Err(error),
        _ => Ok(json!({})),
    }
}

fn mouse(message: &Message<'_>, bits: u8) -> Result<Vec<Input>> {
    let at = Point { x: message.required("x")?, y: message.required("y")? };
    let button = || message.optional::<Button>("button").map(Option::unwrap_or_default);
    let event = match message.required::<String>("type")?.as_str() {
        "mouseMoved" => Input::MouseMove(at),
        "mousePressed" => Input::MouseDown(button()?, at),
        "mouseReleased" => Input::MouseUp(button()?, at),
        "mouseWheel" => Input::Wheel { at, dx: message.required("deltaX")?, dy: message.required("deltaY")? },
        _ => return Err(message.invalid("type", "must be mouseMoved, mousePressed, mouseReleased or mouseWheel")),
    };
    let held: Vec<_> = [Modifier::Alt, Modifier::Control, Modifier::Meta, Modifier::Shift]
        .into_iter()
        .zip([1, 2, 4, 8])
        .filter_map(|(modifier, bit)| (bits & bit > 0).then_some(modifier))
        .collect();
    Ok(holding(&held, |_| vec![event]))
}

fn key(message: &Message<'_>, modifiers: Modifiers) -> Result<Vec<Input>> {
    let text = message
        .optional::<String>("text")?
        .filter(|text| !text.is_empty())
        .map(|text| if text == "\r" { "Enter".to_owned() } else { text });
    let name = message
        .optional::<String>("key")?
        .or(text.clone())
        .ok_or_else(|| message.invalid("key", "is missing; key codes alone are not understood"))?;
    let (code, repeat) =
        (message.optional("code")?.unwrap_or_default(), message.optional("autoRepeat")?.unwrap_or_default());
    let key = |key| Key { key, code, modifiers, repeat };
    // Chrome types on the event that has the text, and Servo on every press. Each letter must come once.
    let is_letter = name.chars().count() == 1 && !modifiers.control && !modifiers.meta;
    Ok(match (message.required::<String>("type")?.as_str(), text) {
        ("keyUp", _) => vec![Input::KeyUp(key(name))],
        ("rawKeyDown", _) | ("keyDown", None)
            if is_letter || name == "Enter" && message.params["type"] == "rawKeyDown" =>
        {
            Vec::new()
        }
        ("rawKeyDown" | "keyDown" | "char", text) => vec![Input::KeyDown(key(text.unwrap_or(name)))],
        _ => return Err(message.invalid("type", "must be keyDown, rawKeyDown, char or keyUp")),
    })
}
