//! Keeps a whole result within `maxChars`, and keeps what was cut off for the next call.

use std::collections::VecDeque;

use serde_json::{Value, json};

use super::output::{Field, Kind, TabInfo, ToolOutput};
use crate::Result;
use crate::base::error::fail;
use crate::base::text::{quote, shorten};

pub(crate) const DEFAULT_MAX_CHARS: usize = 20_000;
/// How many cut results a client can still go on reading.
const MAX_CUT_RESULTS: usize = 4;
/// Room for the cursor, and for the envelope or fence that a surface adds.
const RESERVE: usize = 200;
/// A field smaller than this is cut only if it is the largest.
const SMALL_FIELD: usize = 200;
const MAX_URL_CHARS: usize = 2000;

#[derive(Default)]
pub(super) struct CursorCache {
    results: VecDeque<CutResult>,
    count: u64,
}

struct CutResult {
    number: u64,
    /// Each later part repeats it.
    tab: Option<TabInfo>,
    /// The fields that are given in parts, one after the other. Each is a string or a list.
    fields: Vec<Field>,
}

impl CursorCache {
    pub fn truncate(&mut self, mut output: ToolOutput, limit: usize) -> ToolOutput {
        if let Some(tab) = &mut output.tab {
            tab.url = shorten(&tab.url, MAX_URL_CHARS);
        }
        if output_size(&output) + RESERVE <= limit {
            return output;
        }
        // The largest fields are set aside until the others leave a quarter of the room.
        let mut fields = Vec::new();
        while let Some((largest, position)) = output.fields.iter().map(|field| size(&field.value)).zip(0..).max() {
            let has_room = output_size(&output) + RESERVE + limit / 4 <= limit;
            if !fields.is_empty() && (has_room || largest < SMALL_FIELD) {
                break;
            }
            fields.insert(0, divisible(output.fields.remove(position), limit));
        }
        self.count += 1;
        let result = CutResult { number: self.count, tab: output.tab.clone(), fields };
        let first = result.part(output, 0, 0, limit);
        self.results.push_front(result);
        self.results.truncate(MAX_CUT_RESULTS);
        first
    }

    pub fn resume(&self, cursor: &str, limit: usize) -> Result<ToolOutput> {
        let Some((result, field, start)) = self.find(cursor) else {
            fail!(
                InvalidArgs,
                "The cursor {} is not the \"next\" of one of your last {MAX_CUT_RESULTS} cut results. Call again \
                 without a cursor.",
                quote(cursor)
            );
        };
        let mut output = ToolOutput::default();
        output.tab = result.tab.clone();
        Ok(result.part(output, field, start, limit))
    }

    /// A cursor is the result's number, the field's place, and the place in that field.
    fn find(&self, cursor: &str) -> Option<(&CutResult, usize, usize)> {
        let numbers: Vec<usize> = cursor.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
        let [number, field, start] = numbers[..] else { return None };
        let result = self.results.iter().find(|result| result.number == number as u64)?;
        let is_valid = match &result.fields.get(field)?.value {
            Value::String(text) => text.is_char_boundary(start),
            list => start <= list.as_array()?.len(),
        };
        is_valid.then_some((result, field, start))
    }
}

/// The field as a list of items that each fit, or else as text.
fn divisible(field: Field, limit: usize) -> Field {
    let value = match field.value {
        Value::Array(items) if field.kind != Kind::Value && items.iter().all(|item| size(item) < limit / 2) => {
            Value::Array(items)
        }
        Value::String(text) => Value::String(text),
        other => Value::String(other.to_string()),
    };
    Field { value, ..field }
}

impl CutResult {
    /// `output` with as much as fits, from `start` in the field at `first` onwards.
    fn part(&self, mut output: ToolOutput, first: usize, mut start: usize, limit: usize) -> ToolOutput {
        for (place, field) in self.fields.iter().enumerate().skip(first) {
            let room = limit.saturating_sub(output_size(&output) + RESERVE);
            if place > first && room < limit / 2 {
                return output.with_next(format!("{}.{place}.0", self.number));
            }
            // However small the limit, a part holds enough to make progress.
            let room = room.max(limit / 4).max(16);
            let (piece, end, total) = match &field.value {
                Value::String(text) => {
                    let end = start + fitting_text(&text[start..], room);
                    (text[start..end].into(), end, text.len())
                }
                list => {
                    let items = list.as_array().map_or(&[][..], Vec::as_slice);
                    let end = start + fitting_items(&items[start..], room);
                    (items[start..end].into(), end, items.len())
                }
            };
            output = output.with_field(&field.name, piece, field.kind);
            if end < total {
                return output.with_next(format!("{}.{place}.{end}", self.number));
            }
            start = 0;
        }
        output
    }
}

/// How many bytes of `text` fit in `room` characters of JSON, ending with a whole line if it can.
fn fitting_text(text: &str, room: usize) -> usize {
    let mut used = 0;
    for (at, character) in text.char_indices() {
        used += match character {
            '"' | '\\' | '\n' | '\t' | '\r' => 2,
            ..' ' => 6,
            _ => 1,
        };
        if used > room {
            let boundary = |mark: char| text[..at].rfind(mark).map(|found| found + 1).filter(|end| *end > at / 2);
            return boundary('\n').or_else(|| boundary(' ')).unwrap_or(at);
        }
    }
    text.len()
}

fn fitting_items(items: &[Value], room: usize) -> usize {
    let mut used = 0;
    let fitting = items.iter().take_while(|item| {
        used += size(item) + 1;
        used <= room
    });
    fitting.count().max(1).min(items.len())
}

fn size(value: &Value) -> usize {
    value.to_string().chars().count()
}

/// In characters of JSON. A picture does not count.
fn output_size(output: &ToolOutput) -> usize {
    let tab = output.tab.as_ref().map_or(0, |tab| size(&json!({"tabId": tab.id, "url": tab.url, "title": tab.title})));
    tab + output.fields.iter().map(|field| field.name.len() + size(&field.value) + 4).sum::<usize>()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Every part of the result, as its client gets them.
    fn parts(output: ToolOutput, limit: usize) -> Vec<Value> {
        let mut cursors = CursorCache::default();
        let first = cursors.truncate(output, limit).into_result_object();
        let next = |part: &Value| Some(cursors.resume(part["next"].as_str()?, limit).unwrap().into_result_object());
        std::iter::successors(Some(first), next).collect()
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn the_parts_fit_and_add_up_to_the_whole(
            texts in ["[a \n\"🇰고\u{1}]{0,3000}", "[b\n]{200,3000}|"],
            limit in 400..2000usize,
        ) {
            let output = ToolOutput::default().with_meta("tabId", 1).with("a", &texts[0]).with("b", &texts[1]);
            let parts = parts(output, limit);
            for part in &parts {
                prop_assert!(size(part) <= limit);
            }
            let whole = |name: &str| parts.iter().filter_map(|part| part[name].as_str()).collect::<String>();
            prop_assert_eq!([whole("a"), whole("b")], texts);
        }
    }

    #[test]
    fn a_list_is_cut_between_its_items() {
        let parts = parts(ToolOutput::default().with("tabs", vec!["x".repeat(98); 10]), 900);
        assert_eq!(parts.iter().map(|part| part["tabs"].as_array().unwrap().len()).collect::<Vec<_>>(), [6, 4]);
    }

    #[test]
    fn a_made_up_cursor_is_refused() {
        let mut cursors = CursorCache::default();
        cursors.truncate(ToolOutput::default().with_content("고".repeat(999)), 400);
        assert!(cursors.resume("1.0.3", 400).is_ok());
        for cursor in ["x", "2.0.0", "1.0.1", "1.0.99999", "1.1.0", "1.0"] {
            assert!(cursors.resume(cursor, 400).is_err(), "{cursor}");
        }
    }
}
