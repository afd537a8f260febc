//! Finds secrets in text, however they have been escaped or encoded, and masks them.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::Value;

use super::unescaping::Unescaped;

pub const MASK: &str = "••••";
/// Masking a shorter secret would wreck ordinary text, and so show what it is.
const MIN_BYTES: usize = 4;
/// A secret shorter than this is masked only where it stands as a word.
const MIN_BYTES_INSIDE_WORDS: usize = 6;
/// A URL in JSON in HTML is escaped three times.
const LAYERS: usize = 3;
const MAX_CUT_BYTES: usize = 200;
/// The longest escape, such as `&#x1F600;`, of which a cut may leave a part.
const MAX_ESCAPE_BYTES: usize = 9;
/// A longer secret is looked for in pieces, so that neither its length nor its repetitions slow the search.
const MAX_PATTERN_BYTES: usize = 64;

#[derive(Default)]
pub struct Redactor {
    /// Sorted.
    forms: Vec<Vec<u8>>,
    finder: Option<AhoCorasick>,
    /// For each secret, every run of just over half of it.
    halves: Option<AhoCorasick>,
}

impl Redactor {
    pub fn new<'s>(secrets: impl IntoIterator<Item = &'s str>) -> Self {
        let secrets: Vec<_> = secrets.into_iter().filter(|secret| secret.len() >= MIN_BYTES).collect();
        let halves: BTreeSet<_> = secrets.iter().flat_map(|secret| halves_of(secret)).collect();
        let forms = secrets.into_iter().flat_map(forms_of);
        let mut forms: Vec<_> = forms.filter(|form| form.len() >= MIN_BYTES).collect();
        forms.sort();
        forms.dedup();
        let patterns: BTreeSet<_> = forms.iter().flat_map(|form| pieces_of(form)).collect();
        let finder_of = |patterns: BTreeSet<&[u8]>| {
            (!patterns.is_empty())
                .then(|| AhoCorasick::new(patterns).expect("a vault is far smaller than the automaton's limit"))
        };
        Self { finder: finder_of(patterns), halves: finder_of(halves), forms }
    }

    pub fn is_empty(&self) -> bool {
        self.finder.is_none()
    }

    pub fn finds(&self, text: &str) -> bool {
        !self.ranges(text).is_empty()
    }
    /// Whether `value` is a secret that has lost or gained a few characters.
    pub fn holds_most_of_one(&self, value: &str) -> bool {
        let found = self.halves.as_ref().and_then(|halves| halves.find(value));
        found.is_some_and(|half| value.len() <= 4 * half.len())
    }

    /// The parts of `text` that would be masked.
    pub fn secrets_in<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> + use<'t> {
        self.merged_ranges(text).into_iter().map(|range| &text[range])
    }

    pub fn text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let ranges = self.merged_ranges(text);
        if ranges.is_empty() {
            return text.into();
        }
        let (mut masked, mut done) = (String::new(), 0);
        for range in ranges {
            masked.extend([&text[done..range.start], MASK]);
            done = range.end;
        }
        (masked + &text[done..]).into()
    }

    /// In order, apart from one another, and on the boundaries of characters.
    fn merged_ranges(&self, text: &str) -> Vec<Range<usize>> {
        let mut ranges = self.ranges(text);
        ranges.sort_by_key(|range| range.start);
        let mut merged: Vec<Range<usize>> = Vec::new();
        for range in ranges {
            let (start, end) = (text.floor_char_boundary(range.start), text.ceil_char_boundary(range.end));
            match merged.last_mut() {
                Some(last) if start <= last.end => last.end = last.end.max(end),
                _ => merged.push(start..end),
            }
        }
        merged
    }

    pub fn string(&self, text: &mut String) {
        if let Cow::Owned(masked) = self.text(text) {
            *text = masked;
        }
    }

    /// Masks every string in `value`. The names of fields are the browser's own, and stay.
    pub fn value(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.string(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.value(field)),
            _ => {}
        }
    }

    /// As [`Self::value`], for one that a page made, where a name or a number may be a secret too.
    pub fn foreign_value(&self, value: &mut Value) {
        match value {
            Value::Number(number) if self.finds(&number.to_string()) => *value = MASK.into(),
            Value::Array(items) => items.iter_mut().for_each(|item| self.foreign_value(item)),
            Value::Object(fields) => {
                *fields = std::mem::take(fields)
                    .into_iter()
                    .map(|(name, field)| (self.text(&name).into_owned(), field))
                    .collect();
                fields.values_mut().for_each(|field| self.foreign_value(field));
            }
            value => self.value(value),
        }
    }

    fn ranges(&self, text: &str) -> Vec<Range<usize>> {
        let Some(finder) = &self.finder else { return Vec::new() };
        let mut ranges = Vec::new();
        for layer in std::iter::successors(Some(Unescaped::of(text)), Unescaped::once_more).take(LAYERS + 1) {
            let bytes = layer.bytes();
            let is_word = |at: Option<usize>| at.and_then(|at| bytes.get(at)).is_some_and(u8::is_ascii_alphanumeric);
            let whole = finder.find_overlapping_iter(bytes).map(|found| found.range());
            let whole = whole.filter(|found| {
                found.len() >= MIN_BYTES_INSIDE_WORDS
                    || !(is_word(found.start.checked_sub(1)) || is_word(Some(found.end)))
            });
            ranges.extend(whole.chain(self.cut_short(bytes)).map(|range| layer.source_of(range)));
        }
        ranges
    }

    /// The beginnings of secrets that an ellipsis has cut off.
    fn cut_short<'b>(&'b self, bytes: &'b [u8]) -> impl Iterator<Item = Range<usize>> + 'b {
        let begins_a_form = |start: &[u8]| {
            self.forms
                .get(self.forms.partition_point(|form| &form[..] < start))
                .is_some_and(|form| form.starts_with(start))
        };
        let ellipses = (MIN_BYTES_INSIDE_WORDS..bytes.len())
            .filter(|at| bytes[*at] == 0xe2 && bytes[*at..].starts_with("…".as_bytes()));
        let start_before = move |end: usize| {
            (end.saturating_sub(MAX_CUT_BYTES)..=end.checked_sub(MIN_BYTES_INSIDE_WORDS)?)
                .find(|start| begins_a_form(&bytes[*start..end]))
        };
        ellipses.filter_map(move |end| {
            let cut_escapes = (end.saturating_sub(MAX_ESCAPE_BYTES)..end).filter(|at| b"%&\\".contains(&bytes[*at]));
            cut_escapes.chain([end]).filter_map(start_before).min().map(|start| start..end)
        })
    }
}

/// A secret too long for this is found by its pieces anyway.
fn halves_of(secret: &str) -> impl Iterator<Item = &[u8]> {
    let length = (secret.len() / 2 + 1).max(MIN_BYTES_INSIDE_WORDS);
    secret.as_bytes().windows(length).take(if length <= MAX_PATTERN_BYTES { length } else { 0 })
}

/// The last piece overlaps the one before it, so that none is short enough to occur by chance.
fn pieces_of(form: &[u8]) -> impl Iterator<Item = &[u8]> {
    form.chunks_exact(MAX_PATTERN_BYTES).chain(form.rchunks(MAX_PATTERN_BYTES).next())
}

/// What to look for in text that has been unescaped zero or more times.
fn forms_of(secret: &str) -> Vec<Vec<u8>> {
    let collapsed = secret.split_whitespace().collect::<Vec<_>>().join(" ");
    let latin_1: Option<Vec<u8>> = secret.chars().map(|letter| u8::try_from(letter).ok()).collect();
    let escaped = percent_encoding::utf8_percent_encode(secret, percent_encoding::NON_ALPHANUMERIC).to_string();
    let encodings = [secret.as_bytes().to_vec(), escaped.into_bytes()]
        .into_iter()
        .chain(latin_1.clone())
        .flat_map(|bytes| base64_forms(&bytes));
    // What only looks like an escape in the secret is undone along with the real ones around it.
    let spellings = [secret.to_owned(), collapsed].into_iter().chain(encodings);
    let layers = spellings.flat_map(|text| {
        std::iter::successors(Some(Unescaped::of(&text)), Unescaped::once_more)
            .take(LAYERS + 1)
            .map(|layer| layer.bytes().to_vec())
            .collect::<Vec<_>>()
    });
    layers.chain(latin_1.map(|bytes| Unescaped::folded(&bytes))).collect()
}

/// Its base64, and the part of a longer text's that depends on it alone, at each of the three offsets.
fn base64_forms(bytes: &[u8]) -> Vec<String> {
    let mut forms = vec![BASE64_STANDARD.encode(bytes), BASE64_URL_SAFE_NO_PAD.encode(bytes)];
    if bytes.len() < MIN_BYTES_INSIDE_WORDS {
        return forms;
    }
    for offset in 0..3 {
        let shifted = [&[0, 0][..offset], bytes].concat();
        let own = (offset * 8).div_ceil(6)..shifted.len() * 8 / 6;
        forms.extend(
            [BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD]
                .map(|engine| engine.encode(&shifted)[own.clone()].to_owned()),
        );
    }
    forms
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    const ENCODERS: [fn(&str) -> String; 7] = [
        str::to_owned,
        |text| url::form_urlencoded::byte_serialize(text.as_bytes()).collect(),
        |text| text.bytes().map(|byte| format!("%{byte:02x}")).collect(),
        |text| json!(text).to_string().trim_start_matches('"').strip_suffix('"').unwrap_or_default().to_owned(),
        |text| text.encode_utf16().map(|unit| format!("\\u{unit:04X}")).collect(),
        |text| text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;"),
        |text| text.chars().map(|letter| format!("&#{};", letter as u32)).collect(),
    ];

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_secret_is_masked_under_any_two_escapings(
            secret in "[a-z0-9 +&<\"/=é고😀%\\\\]{0,12}[g-m]{6}",
            inner in 0..7usize,
            outer in 0..7usize,
        ) {
            let redactor = Redactor::new([&*secret]);
            let text = format!("(( {} ))", ENCODERS[outer](&ENCODERS[inner](&secret)));
            let masked = redactor.text(&text);
            prop_assert_eq!(masked.replace(' ', ""), format!("(({MASK}))"), "{}", text);
        }

        #[test]
        fn a_secret_is_found_inside_any_base64(
            secret in "[ -~é]{6,20}",
            before in "[a-z]{0,5}",
            after in "[a-z]{0,5}",
            escaping in 0..7usize,
        ) {
            let (redactor, plain) = (Redactor::new([&*secret]), format!("{before}:{secret}{after}"));
            for encoded in [BASE64_STANDARD.encode(&plain), BASE64_URL_SAFE_NO_PAD.encode(&plain)] {
                prop_assert!(redactor.finds(&ENCODERS[escaping](&encoded)), "{}", encoded);
            }
        }

        #[test]
        fn other_text_is_left_as_it_is(text in "[a-f0-9%&#;\\\\u+ …고]{0,80}") {
            prop_assert_eq!(Redactor::new(["tide-7319"]).text(&text), &*text);
        }
    }

    #[test]
    fn a_secret_cut_inside_an_escape_is_masked() {
        let redactor = Redactor::new(["low-tide&7319"]);
        for cut in ["%", "%2", "&am", "&#3", "\\u00", "%252"] {
            assert_eq!(redactor.text(&format!("p=low-tide{cut}…")), "p=••••…", "{cut}");
        }
    }

    #[test]
    fn most_of_a_secret_counts_in_a_field() {
        let redactor = Redactor::new(["low-tide&7319"]);
        for (value, holds) in [("low-tide&731", true), ("tide&7319!", true), ("low-ti", false), ("high", false)] {
            assert_eq!(redactor.holds_most_of_one(value), holds, "{value}");
        }
    }

    #[test]
    fn a_long_repetitive_secret_is_masked_whole() {
        let counting: String = (0..500).map(|number| number.to_string()).collect();
        for secret in ["a".repeat(300_000), counting] {
            assert_eq!(Redactor::new([&*secret]).text(&format!("({secret})")), "(••••)");
        }
    }

    #[test]
    fn short_secrets_count_only_as_words_and_cut_ones_count() {
        let redactor = Redactor::new(["1234", "p2", "correct horse battery"]);
        assert_eq!(redactor.text("pin=1234 port 51234 /p2 \"correct hor…\""), "pin=•••• port 51234 /p2 \"••••…\"");
        let mut value = json!({"correct horse battery": [1234]});
        redactor.foreign_value(&mut value);
        assert_eq!(value, json!({MASK: [MASK]}));
    }
}
