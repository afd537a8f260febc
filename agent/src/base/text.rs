//! Small helpers for text that ends up in messages.

use unicode_normalization::UnicodeNormalization;

use encoding_rs::Encoding;

use crate::base::error::fail;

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

/// Puts a page's text between tags with a nonce that the page cannot know, so that a model can tell it from the
/// browser's.
pub fn fence(origin: &str, text: &str) -> String {
    let nonce = random_hex(6);
    format!("<page-{nonce} origin=\"{origin}\">\n{}\n</page-{nonce}>", text.strip_suffix('\n').unwrap_or(text))
}

/// Text in which a page's control characters cannot act on a terminal.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n' && letter != '\t', "\u{fffd}")
}

/// The candidate that `given` is most likely a misspelling of.
pub fn nearest<'a>(given: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // No name is this long, and comparing takes time and memory by the product of two lengths.
    let given = shorten(given, 100).to_lowercase();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let contained = candidate.ends_with(&given) || given.ends_with(&candidate);
        strsim::normalized_damerau_levenshtein(&given, &candidate) + if contained { 0.5 } else { 0.0 }
    };
    candidates.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

/// In lower case, with no full-width letter or invisible character left to disguise a word.
pub fn normalize(text: &str) -> String {
    let is_seen = |letter: &char| !matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}');
    text.nfkc().filter(is_seen).flat_map(char::to_lowercase).collect()
}

/// A text file in whichever encoding it was saved.
pub fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_of(bytes).decode(bytes).0
}

pub fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    Encoding::for_bom(bytes).map_or_else(|| detector.guess(None, chardetng::Utf8Detection::Allow), |(marked, _)| marked)
}

/// What an import tells the user about a file that was not UTF-8.
pub fn encoding_remark(encoding: &'static Encoding) -> Option<String> {
    (encoding != encoding_rs::UTF_8).then(|| {
        format!("The file was read as {}. If names look wrong, save it as UTF-8 and import it again.", encoding.name())
    })
}

pub fn collapse_whitespace(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Refuses a name for something stored that is empty, long, or more than a line of text.
pub fn check_name(argument: &str, name: &str) -> crate::Result<()> {
    const MAX_CHARS: usize = 64;
    if name.trim().is_empty() || name.chars().count() > MAX_CHARS || name.contains(char::is_control) {
        fail!(InvalidArgs, "\"{argument}\" must be one line of 1 to {MAX_CHARS} characters.");
    }
    Ok(())
}

/// `bytes` unguessable bytes, as hexadecimal.
pub fn random_hex(bytes: usize) -> String {
    hex::encode(std::iter::repeat_with(rand::random).take(bytes).collect::<Vec<u8>>())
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
