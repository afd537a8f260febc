//! Puts a value into any kind of control, and reads it back to see that it stayed.

use serde_json::Value;

use super::action::Action;
use super::pointer::MousePress;
use super::value_check::{ValueMatch, compare_value};
use crate::Code;
use crate::base::error::fail;
use crate::base::text::quote;
use crate::page::Result;
use crate::page::error::unless_stale;
use crate::page::locate::target::Locator;
use crate::policy::{Activation, Trigger};
use crate::redact::MASK;
use crate::rpc::{Actionability, Caret, ElementOp, FieldInfo, FieldKind, ops};
use crate::tabs::Element;

#[derive(Clone, Copy)]
pub(crate) struct Typing {
    pub caret: Caret,
    /// Every character is its own key press, however long the text.
    pub by_key: bool,
}

/// A control that has been set, and what it then held.
pub(crate) struct FilledField {
    element: Element,
    pub value: Value,
}

/// What a result may say that the field holds.
pub(super) fn shown_value(field: &FieldInfo) -> Value {
    match field.kind {
        FieldKind::Toggle | FieldKind::Radio => field.checked.into(),
        _ if field.secret => MASK.into(),
        _ => field.value.as_str().into(),
    }
}

impl Action<'_> {
    pub async fn fill(&mut self, locator: &Locator, value: &Value) -> Result<FilledField> {
        let (mut element, field) = self.field(locator).await?;
        let words = vec![field.label.clone(), texts(value).unwrap_or_default().join(" ")];
        let is_choice = matches!(field.kind, FieldKind::Select | FieldKind::Slider | FieldKind::Picker);
        self.watch(if is_choice {
            Activation::new(Trigger::Choice, field.label.clone(), words)
        } else {
            Activation::default()
        });
        let value = match (field.kind, value) {
            _ if !field.segments.is_empty() => self.enter_segments(&element, &field, &text(value, &field)?).await,
            (FieldKind::File, _) | (FieldKind::Other, Value::Array(_)) => {
                self.upload(locator, &element, &field, &texts(value)?).await
            }
            (FieldKind::Other, Value::String(path)) if std::path::Path::new(path).is_absolute() => {
                self.upload(locator, &element, &field, &texts(value)?).await
            }
            (FieldKind::Other, _) => fail!(
                NotActionable,
                "{} takes no value. If it opens a list, click it and then click the option; to upload through it, \
                 pass a list of paths.",
                field.label
            ),
            (FieldKind::Toggle | FieldKind::Radio, _) => self.check(&mut element, field, value).await,
            (FieldKind::Select, _) => self.assign(&element, &field, ops::SetOptions { values: texts(value)? }).await,
            (FieldKind::Slider, _) => self.slide(&element, &field.label, &text(value, &field)?).await,
            (FieldKind::Picker, _) => {
                self.assign(&element, &field, ops::SetPicker { value: text(value, &field)? }).await
            }
            (FieldKind::Text | FieldKind::Rich, _) => {
                let typing = Typing { caret: Caret::OverAll, by_key: false };
                self.enter_text(&mut element, &field, &text(value, &field)?, typing).await
            }
        }?;
        Ok(FilledField { element, value })
    }

    /// Reads a control again after others were set, since leaving it or setting them may have changed it.
    pub async fn check_again(&self, filled: &mut FilledField, later: &[FilledField]) -> Result<()> {
        let key = |field: &FilledField| (field.element.document, field.element.id);
        let is_same = |other: &FilledField| key(other) == key(filled);
        if later.iter().any(is_same) || !(filled.value.is_string() || filled.value.is_boolean()) {
            return Ok(());
        }
        let Some(now) = unless_stale(self.page.call_on(&filled.element, ops::InspectField {}).await)? else {
            return Ok(());
        };
        let value = shown_value(&now);
        if value == filled.value || now.drawn_text.is_some() || now.is_code_box || now.kind == FieldKind::Slider {
            return Ok(());
        }
        let [was, is] = [&filled.value, &value].map(|value| scalar(value).unwrap_or_default());
        if compare_value(&was, "", &is, now.kind == FieldKind::Rich) == ValueMatch::Lost {
            fail!(
                ValueRejected,
                "{} took its value, but holds {} now that the later fields are filled.",
                now.label,
                quote(&is)
            );
        }
        self.page.warn(format!("The page changed the value: {} holds {}.", now.label, quote(&is)));
        filled.value = value;
        Ok(())
    }

    /// Types into a text field, and gives what it then holds.
    pub async fn type_into(&mut self, locator: &Locator, text: &str, typing: Typing) -> Result<Value> {
        let (mut element, field) = self.field(locator).await?;
        match field.kind {
            _ if !field.segments.is_empty() => self.enter_segments(&element, &field, text).await,
            FieldKind::Text | FieldKind::Rich => self.enter_text(&mut element, &field, text, typing).await,
            FieldKind::Slider => self.slide(&element, &field.label, text).await,
            FieldKind::Picker => self.assign(&element, &field, ops::SetPicker { value: text.to_owned() }).await,
            _ => fail!(
                NotActionable,
                "{} is not a text field. Use browser_fill for other controls, or browser_press to send it keys.",
                field.label
            ),
        }
    }

    async fn field(&self, locator: &Locator) -> Result<(Element, FieldInfo)> {
        let page = &self.page;
        let find = || async {
            let located = page.locate_now(locator).await?;
            let field: FieldInfo = page.call_on(&located.element, ops::InspectField {}).await?;
            Ok((located.element.sibling(field.id), field))
        };
        page.retry_until_timeout(locator, find).await
    }

    /// The field as it is now, or `None` if the page has moved on and taken it away.
    pub(super) async fn read_back(&self, element: &Element) -> Result<Option<FieldInfo>> {
        match self.page.call_on(element, ops::InspectField {}).await {
            Err(error) if error.is_stale() => {
                self.page.warn("The field left the page after it was set, so its value could not be read back.");
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    /// Sets a control whose picker is the browser's, with the events that the picker would send.
    async fn assign(
        &mut self,
        element: &Element,
        field: &FieldInfo,
        op: impl ElementOp<Reply = String>,
    ) -> Result<Value> {
        self.page
            .wait_actionable(
                &Locator::known(element, &field.label),
                Actionability { starts_tracking: true, ..Actionability::FOR_KEYS },
            )
            .await?;
        self.checkpoint(&element.frame)?;
        self.mark_dispatched();
        let wanted = self.page.call_on(element, op).await?;
        self.settle(&element.frame, false).await?;
        match self.read_back(element).await? {
            Some(now) if now.value != wanted && (now.value == field.value || now.value.is_empty()) => {
                fail!(ValueRejected, "The page undid the change: {} holds {}.", field.label, quote(&now.value))
            }
            Some(now) if now.value != wanted => {
                self.page.warn(format!("The page changed the value: {} holds {}.", field.label, quote(&now.value)));
                Ok(shown_value(&now))
            }
            _ => Ok(wanted.into()),
        }
    }

    async fn check(&mut self, element: &mut Element, mut field: FieldInfo, value: &Value) -> Result<Value> {
        let wanted = match (parse_bool(value), field.kind) {
            (Some(wanted), FieldKind::Toggle) => wanted,
            (Some(wanted), _) if value.is_boolean() || value == "true" || value == "false" => wanted,
            (_, FieldKind::Radio) => {
                field = self.page.call_on(element, ops::RadioNamed { value: text(value, &field)? }).await?;
                *element = element.sibling(field.id);
                true
            }
            _ => fail!(InvalidArgs, "{} takes true or false as its \"value\", not {value}.", field.label),
        };
        if field.checked == wanted {
            return Ok(wanted.into());
        }
        if field.kind == FieldKind::Radio && !wanted {
            fail!(ValueRejected, "{} cannot be unchecked. Check another of its group.", field.label);
        }
        self.press(&Locator::known(element, &field.label), &MousePress::click()).await?;
        match self.read_back(element).await? {
            Some(now) if now.checked != wanted => fail!(
                ValueRejected,
                "{} was clicked, but the page left it {}.",
                field.label,
                if now.checked { "checked" } else { "unchecked" }
            ),
            _ => Ok(wanted.into()),
        }
    }
}

fn parse_bool(value: &Value) -> Option<bool> {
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

fn text(value: &Value, field: &FieldInfo) -> crate::Result<String> {
    scalar(value).ok_or_else(|| {
        Code::InvalidArgs.because(format!("{} takes one text as its \"value\", not a list or an object.", field.label))
    })
}

fn texts(value: &Value) -> crate::Result<Vec<String>> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items
        .iter()
        .map(scalar)
        .collect::<Option<_>>()
        .ok_or_else(|| Code::InvalidArgs.because("\"value\" must be a text or a list of texts."))
}
