//! Types into a text field or an editor, and checks what it then holds.

use keyboard_types::NamedKey;
use serde_json::Value;

use super::action::Action;
use super::fields::{Typing, shown_value};
use super::keys::{Chord, insert_text, type_text};
use super::value_check::{ValueMatch, compare_value};
use crate::base::error::fail;
use crate::base::text::quote;
use crate::page::Result;
use crate::page::error::unless_stale;
use crate::page::locate::target::Locator;
use crate::rpc::{Actionability, FieldInfo, FieldKind, ops};
use crate::tabs::Element;

/// Longer text goes into a field in one piece, unless the caller asked for real typing.
const MAX_TYPED_CHARS: usize = 200;

impl Action<'_> {
    pub(super) async fn enter_text(
        &mut self,
        element: &Element,
        field: &FieldInfo,
        text: &str,
        typing: Typing,
    ) -> Result<Value> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        if text.contains('\n') && !field.multiline {
            fail!(
                ValueRejected,
                "{} holds one line, and the text has a line break. To press Enter after typing, pass submit to \
                 browser_type.",
                field.label
            );
        }
        if field.secret {
            self.page.env.secret_typed(text.as_str().into());
        }
        let locator = Locator::known(element, &field.label);
        self.page.wait_actionable(&locator, Actionability { starts_tracking: true, ..Actionability::FOR_KEYS }).await?;
        self.checkpoint(&element.frame)?;
        if !self.page.give_focus(element, ops::FocusField { select_all: typing.clear }).await? {
            self.click_on_the_way(&locator, &element.frame).await?;
            if !self.page.give_focus(element, ops::FocusField { select_all: typing.clear }).await? {
                fail!(
                    NotActionable,
                    "{} does not keep the focus, so nothing was typed. The page may have opened another field for it; \
                     call browser_read.",
                    field.label
                );
            }
        }

        let mut gesture = match (field.value.is_empty(), typing.clear) {
            (_, true) if field.selects_by_key => {
                [Chord::parse("Control+a")?.gesture(1), Chord::named(NamedKey::Backspace).gesture(1)].concat()
            }
            (false, true) if text.is_empty() || field.kind == FieldKind::Rich => {
                Chord::named(NamedKey::Backspace).gesture(1)
            }
            (false, false) if field.kind == FieldKind::Text => {
                Chord::parse(if field.multiline { "Control+End" } else { "End" })?.gesture(1)
            }
            _ => Vec::new(),
        };
        // A chat box sends on Enter, which filling it must not do.
        let in_one_piece = !typing.by_key
            && (text.chars().count() > MAX_TYPED_CHARS || (text.contains('\n') && field.kind == FieldKind::Text));
        gesture.extend(if in_one_piece { insert_text(&text) } else { type_text(&text) });
        self.commit(gesture).await?;
        let Some(mut now) = self.finish_edit(element, typing).await? else { return Ok(Value::Null) };
        if typing.clear
            && field.kind == FieldKind::Text
            && !in_one_piece
            && compare_value(&text, &field.value, &now.value, false) == ValueMatch::Lost
            && self.retype_slowly(element, &text).await?
        {
            let Some(retyped) = self.finish_edit(element, typing).await? else { return Ok(Value::Null) };
            now = retyped;
        }
        let wanted = if typing.clear { text } else { format!("{}{text}", field.value) };
        let holds = if now.secret { format!("{} characters", now.value.chars().count()) } else { quote(&now.value) };
        match compare_value(&wanted, &field.value, &now.value, field.kind == FieldKind::Rich) {
            ValueMatch::Whole => {}
            ValueMatch::Reformatted => {
                self.page.warn(format!("The page changed what was entered: {} holds {holds}.", field.label))
            }
            ValueMatch::Lost => fail!(
                ValueRejected,
                "{} did not keep what was entered; it holds {holds}. It may limit the length or the characters, or \
                 pass them on to other fields; call browser_read.",
                field.label
            ),
        }
        Ok(shown_value(&now))
    }

    async fn finish_edit(&mut self, element: &Element, typing: Typing) -> Result<Option<FieldInfo>> {
        if !typing.by_key {
            unless_stale(self.page.call_on(element, ops::CommitField {}).await)?;
        }
        self.settle(&element.frame, false).await?;
        self.read_back(element).await
    }

    /// The engine sends `input` only after all the keys of a gesture, so a page that redraws the field on each key
    /// puts its old value back. One event at a time, it hears of each edit first, as it does from a user.
    async fn retype_slowly(&mut self, element: &Element, text: &str) -> Result<bool> {
        let focus = self.page.call(&element.frame, ops::Focused { key: String::new() }).await?.value;
        // A page that moved the focus has taken the text somewhere, and must not get it twice.
        if text.is_empty() || focus.id != Some(element.id) {
            return Ok(false);
        }
        self.start_tracking(&element.frame).await?;
        self.page.give_focus(element, ops::FocusField { select_all: true }).await?;
        for stroke in type_text(text).chunks(2) {
            if self.page.time_left().is_zero() {
                break;
            }
            for event in stroke {
                self.commit(vec![event.clone()]).await?;
            }
        }
        Ok(true)
    }
}
