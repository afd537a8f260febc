//! Small helpers for text that ends up in messages.

use std::fmt::Write;

use unicode_normalization::UnicodeNormalization;

/// At most `limit` characters of `text`, with an ellipsis where it was cut.
pub fn shorten(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// `text` as one short quoted line, so that a page's words cannot pass for the browser's.
pub fn quote(text: &str) -> String {
    serde_json::Value::from(shorten(text, 160)).to_string()
}

/// The candidate that `given` is most likely a misspelling of.
pub fn nearest<'a>(given: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let given = given.to_lowercase();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let contained = candidate.ends_with(&given) || given.ends_with(&candidate);
        strsim::normalized_damerau_levenshtein(&given, &candidate) + if contained { 0.5 } else { 0.0 }
    };
    candidates.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

/// In lower case, with no full-width letter or invisible character left to disguise a word.
pub fn undisguised(text: &str) -> String {
    let is_seen = |letter: &char| !matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}');
    text.nfkc().filter(is_seen).flat_map(char::to_lowercase).collect()
}

/// A text file as people save it: UTF-8, or with a byte order mark also UTF-16, else Windows-1252.
pub fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    let encoding = if str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    encoding.decode(bytes).0
}

/// Refuses a name for something stored that is empty, long, or more than a line of text.
pub fn check_name(argument: &str, name: &str) -> crate::Result<()> {
    const MAX_CHARS: usize = 64;
    if name.trim().is_empty() || name.chars().count() > MAX_CHARS || name.contains(char::is_control) {
        crate::error::fail!(InvalidArgs, "\"{argument}\" must be one line of 1 to {MAX_CHARS} characters.");
    }
    Ok(())
}

/// `bytes` unguessable bytes, as hexadecimal.
pub fn random_hex(bytes: usize) -> String {
    (0..bytes).fold(String::new(), |mut hex, _| {
        let _ = write!(hex, "{:02x}", rand::random::<u8>());
        hex
    })
}

/// Whether all of `text` fits `pattern`, in which `*` stands for any run of characters.
pub fn glob_matches(pattern: &str, text: &str) -> bool {
    let mut pieces = pattern.split('*');
    let Some(mut rest) = pieces.next().and_then(|first| text.strip_prefix(first)) else {
        return false;
    };
    let Some(last) = pieces.next_back() else {
        return rest.is_empty();
    };
    for piece in pieces {
        match rest.split_once(piece) {
            Some((_, after)) => rest = after,
            None => return false,
        }
    }
    rest.ends_with(last)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nearest_sees_through_typos_and_missing_prefixes() {
        let tools = ["browser_navigate", "browser_click", "browser_read"];
        assert_eq!(nearest("browser_navigat", tools), Some("browser_navigate"));
        assert_eq!(nearest("click", tools), Some("browser_click"));
    }

    #[test]
    fn a_glob_must_cover_the_whole_text() {
        assert!(glob_matches("*/a/*.js", "http://h/a/b/c.js"));
        assert!(glob_matches("abc", "abc"));
        assert!(!glob_matches("*/a", "http://h/ab"));
        assert!(!glob_matches("ab*ba", "aba"));
    }

    #[test]
    fn quoted_text_stays_on_one_line() {
        assert_eq!(quote("a\n\"b\""), r#""a\n\"b\"""#);
        assert_eq!(shorten("고양이", 2), "고양…");
    }
}
