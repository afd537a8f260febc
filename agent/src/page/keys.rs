//! From key names and text to key events.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::Result;
use crate::engine::{Input, Key, Modifiers};
use crate::error::fail;
use crate::text::{nearest, quote};

const NAMED: &[&str] = &[
    "Enter",
    "Tab",
    "Escape",
    "Backspace",
    "Delete",
    "Insert",
    "ArrowUp",
    "ArrowDown",
    "ArrowLeft",
    "ArrowRight",
    "Home",
    "End",
    "PageUp",
    "PageDown",
    "Shift",
    "Control",
    "Alt",
    "Meta",
    "CapsLock",
    "ContextMenu",
    "F1",
    "F2",
    "F3",
    "F4",
    "F5",
    "F6",
    "F7",
    "F8",
    "F9",
    "F10",
    "F11",
    "F12",
];

const ALIASES: &[(&str, &str)] = &[
    ("space", " "),
    ("spacebar", " "),
    ("return", "Enter"),
    ("esc", "Escape"),
    ("del", "Delete"),
    ("up", "ArrowUp"),
    ("down", "ArrowDown"),
    ("left", "ArrowLeft"),
    ("right", "ArrowRight"),
    ("pgup", "PageUp"),
    ("pgdn", "PageDown"),
    ("plus", "+"),
    ("ctrl", "Control"),
    ("option", "Alt"),
    ("cmd", "Meta"),
    ("command", "Meta"),
    ("super", "Meta"),
    ("controlormeta", if cfg!(target_os = "macos") { "Meta" } else { "Control" }),
];

/// The punctuation keys of a US keyboard: the code, its character, and its character with Shift.
const PUNCTUATION: &[(&str, char, char)] = &[
    ("Backquote", '`', '~'),
    ("Minus", '-', '_'),
    ("Equal", '=', '+'),
    ("BracketLeft", '[', '{'),
    ("BracketRight", ']', '}'),
    ("Backslash", '\\', '|'),
    ("Semicolon", ';', ':'),
    ("Quote", '\'', '"'),
    ("Comma", ',', '<'),
    ("Period", '.', '>'),
    ("Slash", '/', '?'),
    ("Digit1", '1', '!'),
    ("Digit2", '2', '@'),
    ("Digit3", '3', '#'),
    ("Digit4", '4', '$'),
    ("Digit5", '5', '%'),
    ("Digit6", '6', '^'),
    ("Digit7", '7', '&'),
    ("Digit8", '8', '*'),
    ("Digit9", '9', '('),
    ("Digit0", '0', ')'),
];

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq)]
pub(crate) enum Modifier {
    Alt,
    Control,
    Meta,
    Shift,
}

impl Modifier {
    fn named(name: &str) -> Option<Self> {
        [Self::Alt, Self::Control, Self::Meta, Self::Shift].into_iter().find(|modifier| format!("{modifier:?}") == name)
    }

    fn flag(self, modifiers: &mut Modifiers) -> &mut bool {
        match self {
            Self::Alt => &mut modifiers.alt,
            Self::Control => &mut modifiers.control,
            Self::Meta => &mut modifiers.meta,
            Self::Shift => &mut modifiers.shift,
        }
    }
}

/// A key with the modifiers held for it, such as `Control+a`.
#[derive(Debug, PartialEq)]
pub(crate) struct Chord {
    modifiers: Vec<Modifier>,
    key: String,
}

impl Chord {
    pub fn named(key: &str) -> Self {
        Self { modifiers: Vec::new(), key: key.to_owned() }
    }

    pub fn parse(text: &str) -> Result<Self> {
        // The last "+" may be the key itself.
        let split = text.char_indices().rev().skip(1).find(|(_, character)| *character == '+');
        let (held, last) = split.map_or((None, text), |(at, _)| (Some(&text[..at]), &text[at + 1..]));
        let mut modifiers = Vec::new();
        for name in held.into_iter().flat_map(|held| held.split('+')) {
            match Modifier::named(&key_named(name)?) {
                Some(modifier) => modifiers.push(modifier),
                None => fail!(
                    InvalidArgs,
                    "In \"key\", {} is not a modifier. Before a \"+\" comes Control, Alt, Shift or Meta.",
                    quote(name)
                ),
            }
        }
        let mut key = key_named(last)?;
        if let Some(character) = single(&key).filter(|_| !modifiers.is_empty()) {
            // "Control+A" is how people write Control with the A key.
            key =
                if modifiers.contains(&Modifier::Shift) { shifted(character) } else { character.to_ascii_lowercase() }
                    .to_string();
        }
        Ok(Self { modifiers, key })
    }

    pub fn key(&self) -> &str {
        &self.key
    }

    /// Whether it can activate the control that has the focus.
    pub fn activates(&self) -> bool {
        self.key == "Enter" || self.key == " "
    }

    pub fn pastes(&self) -> bool {
        !self.modifiers.is_empty()
            && (self.key.eq_ignore_ascii_case("v") || self.key == "Insert")
            && *self != (Self { modifiers: vec![Modifier::Shift], key: "V".to_owned() })
    }

    pub fn gesture(&self, times: usize) -> Vec<Input> {
        holding(&self.modifiers, |held| (0..times).flat_map(|_| stroke(&self.key, held)).collect())
    }
}

/// The key events that type `text`, one character at a time.
pub(super) fn typing(text: &str) -> Vec<Input> {
    let keys = text.chars().map(|character| if character == '\n' { "Enter".to_owned() } else { character.to_string() });
    keys.flat_map(|key| stroke(&key, Modifiers::default())).collect()
}

/// One key event that carries all of `text`, as a paste would.
pub(crate) fn inserting(text: &str) -> Vec<Input> {
    stroke(text, Modifiers::default()).into()
}

/// The events of `inner`, between the pressing and the release of `modifiers`.
pub(crate) fn holding(modifiers: &[Modifier], inner: impl FnOnce(Modifiers) -> Vec<Input>) -> Vec<Input> {
    let mut held = Modifiers::default();
    let mut events = Vec::new();
    for modifier in modifiers {
        *modifier.flag(&mut held) = true;
        events.push(Input::KeyDown(key(&format!("{modifier:?}"), held)));
    }
    events.extend(inner(held));
    for modifier in modifiers.iter().rev() {
        *modifier.flag(&mut held) = false;
        events.push(Input::KeyUp(key(&format!("{modifier:?}"), held)));
    }
    events
}

fn stroke(name: &str, held: Modifiers) -> [Input; 2] {
    let needs_shift = single(name).is_some_and(|character| {
        character.is_ascii_uppercase() || PUNCTUATION.iter().any(|(_, _, upper)| *upper == character)
    });
    [Input::KeyDown(key(name, Modifiers { shift: held.shift || needs_shift, ..held })), Input::KeyUp(key(name, held))]
}

fn key(name: &str, modifiers: Modifiers) -> Key {
    let code = match single(name) {
        Some(' ') => "Space".to_owned(),
        Some(letter) if letter.is_ascii_alphabetic() => format!("Key{}", letter.to_ascii_uppercase()),
        Some(other) => PUNCTUATION
            .iter()
            .find(|(_, lower, upper)| [*lower, *upper].contains(&other))
            .map_or("", |(code, ..)| code)
            .to_owned(),
        None if Modifier::named(name).is_some() => format!("{name}Left"),
        None if NAMED.contains(&name) => name.to_owned(),
        None => String::new(),
    };
    Key { key: name.to_owned(), code, modifiers, repeat: false }
}

fn key_named(name: &str) -> Result<String> {
    let name = if name.trim().is_empty() { name } else { name.trim() };
    let alias = ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name)).map(|(_, key)| *key);
    let by_code =
        name.strip_prefix("Key").or(name.strip_prefix("Digit")).filter(|rest| rest.len() == 1).map(str::to_lowercase);
    match alias
        .or_else(|| NAMED.iter().copied().find(|named| named.eq_ignore_ascii_case(name)))
        .map(str::to_owned)
        .or(by_code)
    {
        Some(key) => Ok(key),
        None if single(name).is_some_and(|character| !character.is_control()) => Ok(name.to_owned()),
        None => {
            let guess = nearest(name, NAMED.iter().copied()).unwrap_or_default();
            fail!(
                InvalidArgs,
                "In \"key\", {} is not a key. Did you mean \"{guess}\"? To enter text, use browser_type.",
                quote(name)
            )
        }
    }
}

fn single(text: &str) -> Option<char> {
    let mut characters = text.chars();
    characters.next().filter(|_| characters.next().is_none())
}

fn shifted(character: char) -> char {
    PUNCTUATION
        .iter()
        .find(|(_, lower, _)| *lower == character)
        .map_or(character.to_ascii_uppercase(), |(.., upper)| *upper)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::Modifier::{Control, Shift};
    use super::*;

    #[test]
    fn chords_are_read_as_people_write_them() {
        for (text, modifiers, key) in [
            ("enter", vec![], "Enter"),
            ("+", vec![], "+"),
            ("Control++", vec![Control], "+"),
            ("ctrl + A", vec![Control], "a"),
            ("Control+Shift+k", vec![Control, Shift], "K"),
            ("Shift+1", vec![Shift], "!"),
            ("Space", vec![], " "),
            ("KeyB", vec![], "b"),
            ("한", vec![], "한"),
        ] {
            assert_eq!(Chord::parse(text).unwrap(), Chord { modifiers, key: key.to_owned() }, "{text}");
        }
        assert!(Chord::parse("Entr").unwrap_err().message.contains("\"Enter\""));
        for text in ["", "Control+", "a+b", "hello"] {
            assert!(Chord::parse(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_chord_leaves_a_key_held(text in "((ctrl|Shift|alt|cmd|.)\\+){0,3}(.|Enter|Shift)?") {
            if let Ok(chord) = Chord::parse(&text) {
                let gesture = chord.gesture(2);
                prop_assert_eq!(gesture.iter().filter(|input| matches!(input, Input::KeyDown(_))).count() * 2, gesture.len());
                prop_assert!(matches!(gesture.last(), Some(Input::KeyUp(key)) if key.modifiers == Modifiers::default()), "{:?}", gesture);
            }
        }
    }
}
