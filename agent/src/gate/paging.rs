//! Keeps every result within `maxChars`, and keeps what was cut off for the next call.

use std::collections::VecDeque;

use serde_json::Value;

use crate::Result;
use crate::error::fail;
use crate::output::Output;
use crate::text::{quote, shorten};

pub(crate) const DEFAULT_MAX_CHARS: usize = 20_000;
/// How many cut results a client can still go on reading.
const MAX_REMAINDERS: usize = 4;
/// Room for the cursor, and for the envelope or fence that a surface adds.
const RESERVE: usize = 200;
const MAX_URL_CHARS: usize = 2000;

#[derive(Default)]
pub(super) struct Remainders {
    kept: VecDeque<Remainder>,
    made: u64,
}

struct Remainder {
    number: u64,
    /// The facts that each later part repeats.
    heading: Output,
    field: String,
    /// A string or a list.
    bulk: Value,
}

impl Remainders {
    pub fn bound(&mut self, mut output: Output, limit: usize) -> Output {
        if let Some(url) = output.text("url").filter(|url| url.len() > MAX_URL_CHARS) {
            output.set("url", shorten(url, MAX_URL_CHARS));
        }
        let sizes = output.0.iter().filter(|(field, _)| *field != "data").map(|(field, value)| (size(value), field));
        let largest = sizes.max().map(|(_, field)| field.clone());
        let Some(field) = largest.filter(|_| size_without_image(&output) + RESERVE > limit) else {
            return output;
        };
        let bulk = match output.0.shift_remove(&field).unwrap_or_default() {
            Value::Array(items) if field != "value" && items.iter().all(|item| size(item) < limit / 2) => {
                Value::Array(items)
            }
            Value::String(text) => Value::String(text),
            other => Value::String(other.to_string()),
        };
        let heading = Output(
            output
                .0
                .iter()
                .filter(|(field, _)| ["tabId", "url", "title"].contains(&field.as_str()))
                .map(|(field, value)| (field.clone(), value.clone()))
                .collect(),
        );
        self.made += 1;
        let remainder = Remainder { number: self.made, heading, field, bulk };
        let first = remainder.part(output, 0, limit);
        self.kept.push_front(remainder);
        self.kept.truncate(MAX_REMAINDERS);
        first
    }

    pub fn resume(&self, cursor: &str, limit: usize) -> Result<Output> {
        let place =
            cursor.split_once('.').and_then(|(number, start)| Some((number.parse::<u64>().ok()?, start.parse().ok()?)));
        match place.and_then(|(number, start)| {
            Some((self.kept.iter().find(|kept| kept.number == number && kept.has_place(start))?, start))
        }) {
            Some((remainder, start)) => Ok(remainder.part(remainder.heading.clone(), start, limit)),
            None => fail!(
                InvalidArgs,
                "The cursor {} is not the \"next\" of one of your last {MAX_REMAINDERS} cut results. Call again without a cursor.",
                quote(cursor)
            ),
        }
    }
}

impl Remainder {
    fn has_place(&self, start: usize) -> bool {
        match &self.bulk {
            Value::String(text) => text.is_char_boundary(start),
            other => other.as_array().is_some_and(|items| start <= items.len()),
        }
    }

    fn part(&self, mut output: Output, start: usize, limit: usize) -> Output {
        // However small the limit, a part holds enough to make progress.
        let room = limit.saturating_sub(size_without_image(&output) + RESERVE).max(limit / 4).max(16);
        let (end, total) = match &self.bulk {
            Value::String(text) => {
                let end = start + fitting_text(&text[start..], room);
                output.set(&self.field, &text[start..end]);
                (end, text.len())
            }
            list => {
                let items = list.as_array().map_or(&[][..], Vec::as_slice);
                let end = start + fitting_items(&items[start..], room);
                output.set(&self.field, &items[start..end]);
                (end, items.len())
            }
        };
        if end < total {
            output.set("truncated", true);
            output.set("next", format!("{}.{end}", self.number));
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

fn size_without_image(output: &Output) -> usize {
    output.0.iter().filter(|(field, _)| *field != "data").map(|(field, value)| field.len() + size(value) + 4).sum()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_parts_fit_and_add_up_to_the_whole(text in "[a \n\"🇰고\u{1}]{0,3000}", limit in 400..2000usize) {
            let mut remainders = Remainders::default();
            let mut part = remainders.bound(Output::default().with("tabId", 1).with("content", &text), limit);
            let mut whole = String::new();
            loop {
                prop_assert!(serde_json::to_string(&part).unwrap().chars().count() <= limit);
                whole += part.text("content").unwrap();
                match part.text("next") {
                    Some(cursor) => part = remainders.resume(cursor, limit).unwrap(),
                    None => break,
                }
            }
            prop_assert_eq!(whole, text);
        }
    }

    #[test]
    fn a_list_is_cut_between_its_items() {
        let mut remainders = Remainders::default();
        let first = remainders.bound(Output::default().with("tabs", vec!["x".repeat(98); 10]), 900);
        let second = remainders.resume(first.text("next").unwrap(), 900).unwrap();
        assert_eq!([&first, &second].map(|part| part.0["tabs"].as_array().unwrap().len()), [6, 4]);
    }

    #[test]
    fn a_made_up_cursor_is_refused() {
        let mut remainders = Remainders::default();
        remainders.bound(Output::default().with("content", "고".repeat(999)), 400);
        for cursor in ["x", "2.0", "1.1", "1.99999"] {
            assert!(remainders.resume(cursor, 400).is_err(), "{cursor}");
        }
    }
}
