//! The Input domain: single trusted events, with none of an action's checks.

use euclid::point2;
use serde_json::{Value, json};

use super::CdpCommand;
use crate::Result;
use crate::base::error::fail;
use crate::engine::{Button, Input, KeyInput};
use crate::page::{Action, Modifier, insert_text, unless_dialog, with_modifiers};
use crate::tabs::Frame;

pub(super) const METHODS: &[&str] = &["Input.dispatchMouseEvent", "Input.dispatchKeyEvent", "Input.insertText"];

pub(super) async fn answer(command: &CdpCommand<'_>) -> Result<Value> {
    let bits = command.optional::<u8>("modifiers")?.unwrap_or(0);
    let held: Vec<_> = Modifier::ALL
        .into_iter()
        .zip([1, 2, 4, 8])
        .filter(|(_, bit)| bits & bit > 0)
        .map(|(modifier, _)| modifier)
        .collect();
    let gesture = match command.method {
        "Input.dispatchMouseEvent" => mouse(command, &held)?,
        "Input.dispatchKeyEvent" => key(command, held.iter().map(|modifier| modifier.flag()).collect())?,
        _ => insert_text(&command.required::<String>("text")?),
    };
    let mut action = Action::resume(command.page().await?)?;
    let outcome = async {
        action.start_tracking(&Frame::TOP).await?;
        if !action.commit(gesture).await? {
            fail!(NotActionable, "Nothing is drawn at that point, so the event reached no element.");
        }
        action.settle(&Frame::TOP, false).await
    };
    unless_dialog(outcome.await)?;
    Ok(json!({}))
}

fn mouse(command: &CdpCommand<'_>, held: &[Modifier]) -> Result<Vec<Input>> {
    let at = point2(command.required("x")?, command.required("y")?);
    let button = || command.optional::<Button>("button").map(Option::unwrap_or_default);
    let event = match command.required::<String>("type")?.as_str() {
        "mouseMoved" => Input::MouseMove(at),
        "mousePressed" => Input::MouseDown(button()?, at),
        "mouseReleased" => Input::MouseUp(button()?, at),
        "mouseWheel" => Input::Wheel { at, dx: command.required("deltaX")?, dy: command.required("deltaY")? },
        _ => return Err(command.invalid("type", "must be mouseMoved, mousePressed, mouseReleased or mouseWheel")),
    };
    Ok(with_modifiers(held, |_| vec![event]))
}

fn key(command: &CdpCommand<'_>, modifiers: keyboard_types::Modifiers) -> Result<Vec<Input>> {
    let text = command
        .optional::<String>("text")?
        .filter(|text| !text.is_empty())
        .map(|text| if text == "\r" { "Enter".to_owned() } else { text });
    let name = command
        .optional::<String>("key")?
        .or(text.clone())
        .ok_or_else(|| command.invalid("key", "is missing; key codes alone are not understood"))?;
    let code = command.optional::<String>("code")?.and_then(|code| code.parse().ok()).unwrap_or_default();
    let repeat = command.optional("autoRepeat")?.unwrap_or_default();
    let key = |name: String| KeyInput {
        key: name.parse().unwrap_or(keyboard_types::Key::Character(name)),
        code,
        modifiers,
        repeat,
    };
    // Chrome types on the event that has the text, and Servo on every press. Each letter must come once.
    let is_letter = name.chars().count() == 1 && !modifiers.ctrl() && !modifiers.meta();
    Ok(match (command.required::<String>("type")?.as_str(), text) {
        ("keyUp", _) => vec![Input::KeyUp(key(name))],
        ("rawKeyDown", _) | ("keyDown", None)
            if is_letter || name == "Enter" && command.params["type"] == "rawKeyDown" =>
        {
            Vec::new()
        }
        ("rawKeyDown" | "keyDown" | "char", text) => vec![Input::KeyDown(key(text.unwrap_or(name)))],
        _ => return Err(command.invalid("type", "must be keyDown, rawKeyDown, char or keyUp")),
    })
}
