//! Finds the phrases of `assets/risk-words.toml` in a label.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::base::text::normalize;

#[derive(Clone, Copy, Deserialize, Eq, Ord, PartialEq, PartialOrd)]
#[serde(rename_all = "lowercase")]
pub(super) enum Class {
    Commits,
    Removes,
    Local,
    Exempt,
    Informational,
    Risky,
    Access,
    Routine,
    Saves,
    Proceeds,
}

static PHRASES: LazyLock<BTreeMap<Class, Vec<Phrase>>> = LazyLock::new(|| {
    let classes: BTreeMap<Class, BTreeMap<String, String>> =
        toml::from_str(include_str!("../../../../assets/risk-words.toml")).expect("the file is a constant");
    let phrases_of = |languages: BTreeMap<String, String>| {
        languages.values().flat_map(|list| list.split(',')).map(Phrase::new).collect()
    };
    classes.into_iter().map(|(class, languages)| (class, phrases_of(languages))).collect()
});

enum Phrase {
    /// Each is written with the spaces that it needs around it in [`Words::spaced`].
    Anywhere(String),
    AtStart(String),
    Unspaced(String),
}

impl Phrase {
    fn new(written: &str) -> Self {
        let written = written.trim();
        let words = Words::new(written);
        let spaced = if written.ends_with('*') { words.spaced.trim_end().to_owned() } else { words.spaced };
        if written.starts_with(|letter| letter >= '\u{2e80}') {
            Self::Unspaced(words.unspaced)
        } else if written.starts_with('^') {
            Self::AtStart(spaced)
        } else {
            Self::Anywhere(spaced)
        }
    }
}

/// A text in lower case, without its punctuation.
pub(super) struct Words {
    /// With a space before and after every word.
    spaced: String,
    unspaced: String,
}

impl Words {
    pub fn new(text: &str) -> Self {
        Self::first(usize::MAX, text)
    }

    pub fn first(count: usize, text: &str) -> Self {
        let text = normalize(text);
        // The vowel signs and the virama of Devanagari are parts of its words.
        let is_in_word = |letter: char| letter.is_alphanumeric() || ('\u{900}'..='\u{963}').contains(&letter);
        let words: Vec<_> =
            text.split(|letter| !is_in_word(letter)).filter(|word| !word.is_empty()).take(count).collect();
        Self { spaced: format!(" {} ", words.join(" ")), unspaced: words.concat() }
    }

    pub fn has(&self, class: Class) -> bool {
        PHRASES[&class].iter().any(|phrase| match phrase {
            Phrase::Anywhere(phrase) => self.spaced.contains(phrase),
            Phrase::AtStart(phrase) => self.spaced.starts_with(phrase),
            Phrase::Unspaced(phrase) => self.unspaced.contains(phrase),
        })
    }
}
