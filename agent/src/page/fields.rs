//! Puts a value into any kind of control, and reads it back to see that it stayed.

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::kept::{Kept, compare};
use super::keys::{self, Chord};
use super::target::Located;
use super::{Action, Element, Locator, Needs, Press};
use crate::browser::{Tab, Upload};
use crate::error::fail;
use crate::limits::Effect;
use crate::text::quote;
use crate::{Code, Result};

/// Longer text goes into a field in one piece, unless the caller asked for real typing.
const MAX_TYPED_CHARS: usize = 200;
/// How long a file picker may take to open, and its files to reach the page.
const PICKER_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Field {
    id: u32,
    label: String,
    kind: Kind,
    multiline: bool,
    /// It belongs to a code editor, which knows nothing of the field's own selection.
    selects_by_key: bool,
    secret: bool,
    checked: bool,
    value: String,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Text,
    Rich,
    Select,
    Toggle,
    Radio,
    /// A date, a time, a colour or a slider.
    Picker,
    /// A slider that the page draws itself.
    Slider,
    File,
    Other,
}

#[derive(Clone, Copy)]
pub(crate) struct Typing {
    pub clear: bool,
    /// Every character is its own key press, however long the text.
    pub by_key: bool,
}

impl Field {
    fn shown(&self) -> Value {
        match self.kind {
            Kind::Toggle | Kind::Radio => self.checked.into(),
            _ if self.secret => "••••".into(),
            _ => self.value.as_str().into(),
        }
    }

    fn locator(&self, element: &Element) -> Locator {
        Locator::Known(Located { element: element.clone(), label: self.label.clone(), exactly: None })
    }
}

impl Action<'_> {
    /// Sets the control, and gives what it then holds.
    pub async fn fill(&mut self, locator: &Locator, value: &Value) -> Result<Value> {
        let (element, field) = self.field(locator).await?;
        match (field.kind, value) {
            (Kind::File, _) | (Kind::Other, Value::Array(_)) => self.upload(locator, &element, &field, value).await,
            (Kind::Other, Value::String(path)) if std::path::Path::new(path).is_absolute() => {
                self.upload(locator, &element, &field, value).await
            }
            (Kind::Other, _) => fail!(
                NotActionable,
                "{} takes no value. If it opens a list, click it and then click the option; to upload through it, pass a list of paths.",
                field.label
            ),
            (Kind::Toggle | Kind::Radio, _) => self.check(element, field, value).await,
            (Kind::Select, _) => self.assign(&element, &field, "setOptions", json!({"values": texts(value)?})).await,
            (Kind::Slider, _) => self.slide(&element, &field.label, &text(value, &field)?).await,
            (Kind::Picker, _) => {
                self.assign(&element, &field, "setPicker", json!({"value": text(value, &field)?})).await
            }
            (Kind::Text | Kind::Rich, _) => {
                self.enter_text(&element, &field, &text(value, &field)?, Typing { clear: true, by_key: false }).await
            }
        }
    }

    /// Types into a text field, and gives what it then holds.
    pub async fn type_into(&mut self, locator: &Locator, text: &str, typing: Typing) -> Result<Value> {
        let (element, field) = self.field(locator).await?;
        match field.kind {
            Kind::Text | Kind::Rich => self.enter_text(&element, &field, text, typing).await,
            Kind::Slider => self.slide(&element, &field.label, text).await,
            Kind::Picker => self.assign(&element, &field, "setPicker", json!({"value": text})).await,
            _ => fail!(
                NotActionable,
                "{} is not a text field. Use browser_fill for other controls, or browser_press to send it keys.",
                field.label
            ),
        }
    }

    async fn field(&self, locator: &Locator) -> Result<(Element, Field)> {
        let page = &self.page;
        let find = || async {
            let located = page.locate_now(locator).await?;
            let field: Field = page.ask_element(&located.element, "field", json!({})).await?;
            Ok((located.element.sibling(field.id), field))
        };
        page.patiently(locator, find).await
    }

    /// The field as it is now, or `None` if the page has moved on and taken it away.
    async fn read_back(&self, element: &Element) -> Result<Option<Field>> {
        match self.page.ask_element(element, "field", json!({})).await {
            Err(error) if error.code == Code::StaleRef => {
                self.page.warn("The field left the page after it was set, so its value could not be read back.");
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    async fn enter_text(&mut self, element: &Element, field: &Field, text: &str, typing: Typing) -> Result<Value> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        if text.contains('\n') && !field.multiline {
            fail!(
                ValueRejected,
                "{} holds one line, and the text has a line break. To press Enter after typing, pass submit to browser_type.",
                field.label
            );
        }
        if field.secret {
            self.page.call.note_secret(text.as_str().into());
        }
        let locator = field.locator(element);
        self.page.reach(&locator, Needs { enabled: true, for_keys: true, arms: true, guard: false }).await?;
        self.mark(&element.frame)?;
        if !self.page.give_focus(element, "focusField", json!({"selectAll": typing.clear})).await? {
            self.remaining += 1;
            self.press(&locator, &Press::click()).await?;
            self.remaining -= 1;
            self.arm(&element.frame).await?;
            if !self.page.give_focus(element, "focusField", json!({"selectAll": typing.clear})).await? {
                fail!(
                    NotActionable,
                    "{} does not keep the focus, so nothing was typed. The page may have opened another field for it; call browser_read.",
                    field.label
                );
            }
        }

        let mut gesture = match (field.value.is_empty(), typing.clear) {
            (_, true) if field.selects_by_key => {
                [Chord::parse("Control+a")?.gesture(1), Chord::named("Backspace").gesture(1)].concat()
            }
            (false, true) if text.is_empty() || field.kind == Kind::Rich => Chord::named("Backspace").gesture(1),
            (false, false) if field.kind == Kind::Text => {
                Chord::parse(if field.multiline { "Control+End" } else { "End" })?.gesture(1)
            }
            _ => Vec::new(),
        };
        // A chat box sends on Enter, which filling it must not do.
        let in_one_piece = !typing.by_key
            && (text.chars().count() > MAX_TYPED_CHARS || (text.contains('\n') && field.kind == Kind::Text));
        gesture.extend(if in_one_piece { keys::inserting(&text) } else { keys::typing(&text) });
        self.commit(gesture).await?;
        let Some(mut now) = self.finish_edit(element, typing).await? else { return Ok(Value::Null) };
        if typing.clear
            && field.kind == Kind::Text
            && !in_one_piece
            && compare(&text, &field.value, &now.value, false) == Kept::Lost
            && self.retype_slowly(element, &text).await?
        {
            let Some(retyped) = self.finish_edit(element, typing).await? else { return Ok(Value::Null) };
            now = retyped;
        }
        let wanted = if typing.clear { text } else { format!("{}{text}", field.value) };
        let holds = if now.secret { format!("{} characters", now.value.chars().count()) } else { quote(&now.value) };
        match compare(&wanted, &field.value, &now.value, field.kind == Kind::Rich) {
            Kept::Whole => {}
            Kept::Reformatted => {
                self.page.warn(format!("The page changed what was entered: {} holds {holds}.", field.label))
            }
            Kept::Lost => fail!(
                ValueRejected,
                "{} did not keep what was entered; it holds {holds}. It may limit the length or the characters, or pass them on to other fields; call browser_read.",
                field.label
            ),
        }
        Ok(now.shown())
    }

    async fn finish_edit(&mut self, element: &Element, typing: Typing) -> Result<Option<Field>> {
        if !typing.by_key {
            self.page
                .ask_element::<()>(element, "commitField", json!({}))
                .await
                .or_else(|error| if error.code == Code::StaleRef { Ok(()) } else { Err(error) })?;
        }
        self.settle(&element.frame, false).await?;
        self.read_back(element).await
    }

    /// The engine sends `input` only after all the keys of a gesture, so a page that redraws the field on each key
    /// puts its old value back. One event at a time, it hears of each edit first, as it does from a person.
    async fn retype_slowly(&mut self, element: &Element, text: &str) -> Result<bool> {
        let focus = self.page.ask::<Value>(&element.frame, "focused", json!({"key": ""})).await?.value;
        // A page that moved the focus has taken the text somewhere, and must not get it twice.
        if text.is_empty() || focus["id"] != element.id {
            return Ok(false);
        }
        self.arm(&element.frame).await?;
        self.page.give_focus(element, "focusField", json!({"selectAll": true})).await?;
        for stroke in keys::typing(text).chunks(2) {
            if self.page.time_left().is_zero() {
                break;
            }
            for event in stroke {
                self.commit(vec![event.clone()]).await?;
            }
        }
        Ok(true)
    }

    /// Sets a control whose picker is the browser's, with the events that the picker would send.
    async fn assign(&mut self, element: &Element, field: &Field, operation: &str, arguments: Value) -> Result<Value> {
        self.page
            .reach(&field.locator(element), Needs { enabled: true, for_keys: true, arms: true, guard: false })
            .await?;
        self.mark(&element.frame)?;
        self.note_carried_out();
        let wanted: String = self.page.ask_element(element, operation, arguments).await?;
        self.settle(&element.frame, false).await?;
        match self.read_back(element).await? {
            Some(now) if now.value != wanted && (now.value == field.value || now.value.is_empty()) => {
                fail!(ValueRejected, "The page undid the change: {} holds {}.", field.label, quote(&now.value))
            }
            Some(now) if now.value != wanted => {
                self.page.warn(format!("The page changed the value: {} holds {}.", field.label, quote(&now.value)));
                Ok(now.shown())
            }
            _ => Ok(wanted.into()),
        }
    }

    async fn check(&mut self, mut element: Element, mut field: Field, value: &Value) -> Result<Value> {
        let wanted = match (truth(value), field.kind) {
            (Some(wanted), Kind::Toggle) => wanted,
            (Some(wanted), _) if value.is_boolean() || value == "true" || value == "false" => wanted,
            (_, Kind::Radio) => {
                field = self.page.ask_element(&element, "radioNamed", json!({"value": text(value, &field)?})).await?;
                element = element.sibling(field.id);
                true
            }
            _ => fail!(InvalidArgs, "{} takes true or false as its \"value\", not {value}.", field.label),
        };
        if field.checked == wanted {
            return Ok(wanted.into());
        }
        if field.kind == Kind::Radio && !wanted {
            fail!(ValueRejected, "{} cannot be unchecked. Check another of its group.", field.label);
        }
        self.press(&field.locator(&element), &Press::click()).await?;
        match self.read_back(&element).await? {
            Some(now) if now.checked != wanted => fail!(
                ValueRejected,
                "{} was clicked, but the page left it {}.",
                field.label,
                if now.checked { "checked" } else { "unchecked" }
            ),
            _ => Ok(wanted.into()),
        }
    }

    /// Opens the control's picker, and answers it with the files.
    async fn upload(&mut self, locator: &Locator, element: &Element, field: &Field, value: &Value) -> Result<Value> {
        let paths = texts(value)?.iter().map(|path| self.page.call.readable(path)).collect::<Result<Vec<PathBuf>>>()?;
        if paths.is_empty() {
            fail!(InvalidArgs, "\"value\" lists no file to upload.");
        }
        let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
        let what = format!("upload {} through {}", names.join(", "), field.label);
        self.page.authorize(Effect::HighRisk, "uploads", what, &element.frame).await?;
        self.page.note(|tab| tab.upload = Some(Upload::Offered(paths)))?;

        if field.kind == Kind::File {
            self.arm(&element.frame).await?;
            self.page.ask_element::<()>(element, "expectFiles", json!({})).await?;
        } else {
            self.page.ask::<()>(&element.frame, "expectFiles", json!({})).await?;
            self.remaining += 1;
            self.press(locator, &Press::click()).await?;
            self.remaining -= 1;
            self.arm(&element.frame).await?;
        }
        let taken = |tab: &Tab| {
            (!matches!(tab.upload, Some(Upload::Offered(_)))).then_some(matches!(tab.upload, Some(Upload::Taken)))
        };
        match self.page.until(PICKER_PATIENCE, taken).await? {
            Some(true) => self.note_carried_out(),
            Some(false) => fail!(ValueRejected, "{} takes one file, and {} were given.", field.label, names.len()),
            None => fail!(
                NotActionable,
                "{} opened no file picker, so nothing was uploaded. It may be disabled; or target the page's file input, hidden or not.",
                field.label
            ),
        }

        let give_up = tokio::time::Instant::now() + PICKER_PATIENCE;
        while tokio::time::Instant::now() < give_up {
            let received = self.page.ask::<Option<Vec<String>>>(&element.frame, "receivedFiles", json!({})).await?;
            // A page that submits as soon as it has the files is gone already.
            if received.value.is_some() || received.document != element.document {
                self.settle(&element.frame, false).await?;
                return Ok(json!(received.value));
            }
            self.page.next_change().await?;
        }
        fail!(
            ValueRejected,
            "The picker was given the files, but the page never received them. Check that they can be read."
        )
    }
}

fn truth(value: &Value) -> Option<bool> {
    match scalar(value)?.to_lowercase().as_str() {
        "true" | "on" | "yes" | "checked" | "1" => Some(true),
        "false" | "off" | "no" | "unchecked" | "0" => Some(false),
        _ => None,
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn text(value: &Value, field: &Field) -> Result<String> {
    scalar(value).ok_or_else(|| {
        Code::InvalidArgs.because(format!("{} takes one text as its \"value\", not a list or an object.", field.label))
    })
}

fn texts(value: &Value) -> Result<Vec<String>> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items
        .iter()
        .map(scalar)
        .collect::<Option<_>>()
        .ok_or_else(|| Code::InvalidArgs.because("\"value\" must be a text or a list of texts."))
}
