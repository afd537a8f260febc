//! Types into a text field or an editor, and checks what it then holds.

use keyboard_types::NamedKey;
use serde_json::Value;

use super::action::Action;
use super::fields::{Typing, shown_value};
use super::keys::{Chord, insert_text, type_text};
use super::value_check::{ValueMatch, compare_value, letters, wanted_at_caret, without_whitespace};
use crate::base::error::fail;
use crate::base::text::quote;
use crate::page::Result;
use crate::page::error::unless_stale;
use crate::page::locate::target::Locator;
use crate::rpc::{Actionability, Caret, FieldInfo, FieldKind, ops};
use crate::tabs::Element;

/// Longer text goes into a field in one piece, unless the caller asked for real typing.
const MAX_TYPED_CHARS: usize = 200;
/// A code editor keeps at least this many lines in the page, however long its text is.
const MIN_RENDERED_LINES: usize = 10;

impl Action<'_> {
    pub(super) async fn enter_text(
        &mut self,
        element: &mut Element,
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
        let field = self.focus_field(element, field, typing.caret).await?;
        let (text, ends_with_key) = match text.strip_suffix('\n') {
            Some(lines) if typing.by_key && field.kind == FieldKind::Text && field.drawn_text.is_none() => {
                (lines.to_owned(), true)
            }
            _ => (text, false),
        };
        if field.secret {
            self.page.env.secret_typed(text.as_str().into());
        }
        self.clear_or_move_caret(&field, &text, typing.caret).await?;
        let was_typed = self.send_text(element, &field, &text, typing).await?;
        let Some(mut now) = self.finish_edit(element, typing).await? else { return Ok(Value::Null) };
        if was_typed
            && typing.caret == Caret::OverAll
            && field.kind == FieldKind::Text
            && field.drawn_text.is_none()
            && compare_value(&text, &field.value, &now.value, false) == ValueMatch::Lost
            && self.retype_slowly(element, &text).await?
        {
            let Some(retyped) = self.finish_edit(element, typing).await? else { return Ok(Value::Null) };
            now = retyped;
        }
        if now.lists_options && !typing.by_key {
            self.page.warn(format!(
                "{} has its list open. The page may ignore the text until an option is clicked.",
                now.label
            ));
        }
        let value = self.check_text(&field, &now, &text, typing.caret)?;
        if ends_with_key { self.type_last_line_break(element, &now).await } else { Ok(value) }
    }

    /// Shift+Enter is how a person ends a line in a box where Enter sends. It is judged like Enter.
    async fn type_last_line_break(&mut self, element: &Element, before: &FieldInfo) -> Result<Value> {
        let remaining = self.remaining;
        self.press_key(&Chord::parse("Shift+Enter")?, 1).await?;
        self.remaining = remaining;
        let Some(now) = self.read_back(element).await? else { return Ok(Value::Null) };
        if now.value.matches('\n').count() <= before.value.matches('\n').count() {
            self.page.warn(format!(
                "{} did not take the last line break, which was typed as Shift+Enter. The page may have sent the text.",
                now.label
            ));
        }
        Ok(shown_value(&now))
    }

    /// Gives the field as it is with the focus. If the page swaps it for another then, `element` becomes that one.
    pub(super) async fn focus_field(
        &mut self,
        element: &mut Element,
        field: &FieldInfo,
        caret: Caret,
    ) -> Result<FieldInfo> {
        let locator = Locator::known(element, &field.label);
        self.page.wait_actionable(&locator, Actionability { starts_tracking: true, ..Actionability::FOR_KEYS }).await?;
        self.checkpoint(&element.frame)?;
        for needs_click in [false, true] {
            if needs_click {
                self.click_on_the_way(&locator, &element.frame).await?;
            }
            if let Some(focused) = self.page.call_on(element, ops::FocusField {}).await?
                && self.page.give_focus(&element.sibling(focused.id), ops::PlaceCaret { caret }).await?
            {
                *element = element.sibling(focused.id);
                return Ok(focused);
            }
        }
        fail!(
            NotActionable,
            "{} does not keep the focus, so nothing was typed. The page may have opened another field for it; call \
             browser_read.",
            field.label
        )
    }

    async fn clear_or_move_caret(&mut self, field: &FieldInfo, text: &str, caret: Caret) -> Result<()> {
        let backspace = || Chord::named(NamedKey::Backspace);
        let chords = match caret {
            Caret::OverAll if field.selects_by_key => vec![Chord::parse("ControlOrMeta+a")?, backspace()],
            Caret::OverAll if text.is_empty() && !field.value.is_empty() => vec![backspace()],
            Caret::AtEnd if field.kind == FieldKind::Text && !field.value.is_empty() => {
                vec![Chord::parse("Control+End")?]
            }
            _ => Vec::new(),
        };
        // One at a time, since an editor learns of a new selection only between two keys.
        for chord in chords {
            self.send(chord.gesture(1)).await?;
        }
        Ok(())
    }

    /// Gives whether the text went in key by key.
    async fn send_text(&mut self, element: &Element, field: &FieldInfo, text: &str, typing: Typing) -> Result<bool> {
        self.mark_dispatched();
        let is_editor = field.kind == FieldKind::Rich || field.drawn_text.is_some();
        let is_long = !typing.by_key && text.chars().count() > MAX_TYPED_CHARS;
        // An editor indents and closes brackets as it is typed into, and a chat box sends. Neither does so for a paste.
        let is_exact = !typing.by_key && text.contains(['(', '[', '{', '<', '"', '\'', '`']);
        if is_editor && (is_long || is_exact || text.contains('\n')) {
            if !self.page.call_on(element, ops::OfferPaste { text: text.to_owned() }).await? {
                self.commit(insert_text(text)).await?;
            }
            return Ok(false);
        }
        if is_long || (!typing.by_key && text.contains('\n')) {
            self.commit(insert_text(text)).await?;
            return Ok(false);
        }
        if field.is_code_box {
            self.type_slowly(text).await?;
            return Ok(false);
        }
        self.commit(type_text(text)).await?;
        Ok(true)
    }

    async fn finish_edit(&mut self, element: &Element, typing: Typing) -> Result<Option<FieldInfo>> {
        if !typing.by_key {
            unless_stale(self.page.call_on(element, ops::CommitField {}).await)?;
        }
        self.settle(&element.frame, false).await?;
        self.read_back(element).await
    }

    /// A page that redraws the field in a task after each key can lose keys that come faster than a user's.
    async fn retype_slowly(&mut self, element: &Element, text: &str) -> Result<bool> {
        let focus = self.page.call(&element.frame, ops::Focused { key: String::new() }).await?.value;
        // A page that moved the focus has taken the text somewhere, and must not get it twice.
        if text.is_empty() || focus.id != Some(element.id) {
            return Ok(false);
        }
        self.start_tracking(&element.frame).await?;
        self.page.give_focus(element, ops::PlaceCaret { caret: Caret::OverAll }).await?;
        self.type_slowly(text).await?;
        Ok(true)
    }

    pub(super) async fn type_slowly(&mut self, text: &str) -> Result<()> {
        for character in text.chars() {
            if self.page.time_left().is_zero() {
                break;
            }
            for event in type_text(&character.to_string()) {
                self.commit(vec![event]).await?;
            }
        }
        Ok(())
    }

    /// Gives the value to report, or null if the page does not show enough to tell.
    fn check_text(&self, before: &FieldInfo, now: &FieldInfo, text: &str, caret: Caret) -> Result<Value> {
        let (label, is_rich) = (&before.label, before.kind == FieldKind::Rich);
        let wanted = match caret {
            Caret::OverAll => text.to_owned(),
            // The value of rich text leaves out an empty last line.
            Caret::AtEnd if is_rich && now.value.ends_with(&format!("\n{text}")) => format!("{}\n{text}", before.value),
            Caret::AtEnd => format!("{}{text}", before.value),
            Caret::Unmoved => wanted_at_caret(text, &before.value, &now.value),
        };
        let kept = compare_value(&wanted, &before.value, &now.value, is_rich);
        if kept == ValueMatch::Whole {
            return Ok(shown_value(now));
        }
        if let Some(code) = now.run_on_value.as_ref().filter(|code| letters(code) == letters(text)) {
            return Ok(if now.secret { shown_value(now) } else { code.as_str().into() });
        }

        let is_windowed = is_rich && text.lines().count() > MIN_RENDERED_LINES;
        if let Some(drawn) = now.drawn_text.as_ref().or(is_windowed.then_some(&now.value)) {
            let drawn = without_whitespace(drawn);
            let lines: Vec<_> = text.lines().map(without_whitespace).filter(|line| !line.is_empty()).collect();
            let is_drawn = |line: &String| drawn.contains(line);
            let has_changed = now.drawn_text != before.drawn_text || now.value != before.value;
            if !is_rich && lines.iter().all(is_drawn) && (has_changed || caret == Caret::OverAll) {
                return Ok(text.into());
            }
            let shows_only_the_end = lines.len() > MIN_RENDERED_LINES && lines.last().is_some_and(is_drawn);
            if shows_only_the_end || (!is_rich && drawn.is_empty()) {
                self.page
                    .warn(format!("{label} does not have all of its text in the page, so it could not be read back."));
                return Ok(Value::Null);
            }
        }

        let shown = now.drawn_text.as_ref().unwrap_or(&now.value);
        let holds = if now.secret { format!("{} characters", now.value.chars().count()) } else { quote(shown) };
        if kept == ValueMatch::Lost {
            fail!(
                ValueRejected,
                "{label} did not keep what was entered; it holds {holds}. It may limit the length or the characters, \
                 or pass them on to other fields; call browser_read."
            );
        }
        self.page.warn(format!("The page changed what was entered: {label} holds {holds}."));
        Ok(shown_value(now))
    }
}
