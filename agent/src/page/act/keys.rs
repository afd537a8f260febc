//! From key names and text to key events.

use keyboard_types::{Code as KeyCode, Key, Modifiers, NamedKey};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::error::fail;
use crate::base::text::{nearest, quote};
use crate::engine::{Composition, Input, KeyInput};
use crate::page::Result;

/// The named keys that a caller can press. The list lets a name be matched in any letter case, or guessed at.
const NAMED_KEYS: &str = "Enter Tab Escape Backspace Delete Insert ArrowUp ArrowDown ArrowLeft ArrowRight Home End \
                          PageUp PageDown Shift Control Alt Meta CapsLock ContextMenu F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 \
                          F11 F12";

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
const PUNCTUATION: &[(KeyCode, char, char)] = &[
    (KeyCode::Backquote, '`', '~'),
    (KeyCode::Minus, '-', '_'),
    (KeyCode::Equal, '=', '+'),
    (KeyCode::BracketLeft, '[', '{'),
    (KeyCode::BracketRight, ']', '}'),
    (KeyCode::Backslash, '\\', '|'),
    (KeyCode::Semicolon, ';', ':'),
    (KeyCode::Quote, '\'', '"'),
    (KeyCode::Comma, ',', '<'),
    (KeyCode::Period, '.', '>'),
    (KeyCode::Slash, '/', '?'),
    (KeyCode::Digit1, '1', '!'),
    (KeyCode::Digit2, '2', '@'),
    (KeyCode::Digit3, '3', '#'),
    (KeyCode::Digit4, '4', '$'),
    (KeyCode::Digit5, '5', '%'),
    (KeyCode::Digit6, '6', '^'),
    (KeyCode::Digit7, '7', '&'),
    (KeyCode::Digit8, '8', '*'),
    (KeyCode::Digit9, '9', '('),
    (KeyCode::Digit0, '0', ')'),
];

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq)]
pub(crate) enum Modifier {
    Alt,
    Control,
    Meta,
    Shift,
}

impl Modifier {
    pub const ALL: [Self; 4] = [Self::Alt, Self::Control, Self::Meta, Self::Shift];

    fn of(key: &Key) -> Option<Self> {
        Self::ALL.into_iter().find(|modifier| modifier.key() == *key)
    }

    fn key(self) -> Key {
        Key::Named(match self {
            Self::Alt => NamedKey::Alt,
            Self::Control => NamedKey::Control,
            Self::Meta => NamedKey::Meta,
            Self::Shift => NamedKey::Shift,
        })
    }

    pub fn flag(self) -> Modifiers {
        match self {
            Self::Alt => Modifiers::ALT,
            Self::Control => Modifiers::CONTROL,
            Self::Meta => Modifiers::META,
            Self::Shift => Modifiers::SHIFT,
        }
    }
}

/// A key with the modifiers held for it, such as `Control+a`.
#[derive(Debug, PartialEq)]
pub(crate) struct Chord {
    modifiers: Vec<Modifier>,
    key: Key,
}

impl Chord {
    pub fn named(key: NamedKey) -> Self {
        Self { modifiers: Vec::new(), key: Key::Named(key) }
    }

    pub fn parse(text: &str) -> Result<Self> {
        // The last "+" may be the key itself.
        let split = text.char_indices().rev().skip(1).find(|(_, character)| *character == '+');
        let (held, last) = split.map_or((None, text), |(at, _)| (Some(&text[..at]), &text[at + 1..]));
        let mut modifiers = Vec::new();
        for name in held.into_iter().flat_map(|held| held.split('+')) {
            let Some(modifier) = Modifier::of(&parse_key(name)?) else {
                fail!(
                    InvalidArgs,
                    "In \"key\", {} is not a modifier. Before a \"+\" comes Control, Alt, Shift or Meta.",
                    quote(name)
                );
            };
            modifiers.push(modifier);
        }
        let key = parse_key(last)?;
        let key = match character_of(&key) {
            Some(character) if modifiers.contains(&Modifier::Shift) => Key::Character(shifted(character).into()),
            // "Control+A" is how people write Control with the A key.
            Some(character) if !modifiers.is_empty() => Key::Character(character.to_ascii_lowercase().into()),
            _ => key,
        };
        Ok(Self { modifiers, key })
    }

    pub(super) fn key(&self) -> &Key {
        &self.key
    }

    /// Whether it can activate the control that has the focus.
    pub(super) fn activates(&self) -> bool {
        self.key == Key::Named(NamedKey::Enter) || character_of(&self.key) == Some(' ')
    }

    pub(super) fn only_leaves_field(&self) -> bool {
        matches!(self.key, Key::Named(NamedKey::Enter | NamedKey::Tab | NamedKey::Escape))
    }

    pub(super) fn pastes(&self) -> bool {
        match character_of(&self.key) {
            Some('v' | 'V') => !self.modifiers.is_empty() && self.modifiers != [Modifier::Shift],
            _ => !self.modifiers.is_empty() && self.key == Key::Named(NamedKey::Insert),
        }
    }

    pub fn gesture(&self, times: usize) -> Vec<Input> {
        with_modifiers(&self.modifiers, |held| (0..times).flat_map(|_| stroke(self.key.clone(), held)).collect())
    }
}

/// The events that type `text`, one character at a time. A line break goes in with no key, since Enter may send.
pub(super) fn type_text(text: &str) -> Vec<Input> {
    let events_of = |character: char| match character {
        '\n' => insert_text("\n"),
        _ => stroke(Key::Character(character.into()), Modifiers::empty()).into(),
    };
    text.chars().flat_map(events_of).collect()
}

/// Enters all of `text` at once and with no key, as an input method does.
pub(crate) fn insert_text(text: &str) -> Vec<Input> {
    vec![Input::Composition(Composition::End(text.to_owned()))]
}

/// The events of `inner`, between the pressing and the release of `modifiers`.
pub(crate) fn with_modifiers(modifiers: &[Modifier], inner: impl FnOnce(Modifiers) -> Vec<Input>) -> Vec<Input> {
    let mut held = Modifiers::empty();
    let mut events = Vec::new();
    for modifier in modifiers {
        held.insert(modifier.flag());
        events.push(Input::KeyDown(key_input(modifier.key(), held)));
    }
    events.extend(inner(held));
    for modifier in modifiers.iter().rev() {
        held.remove(modifier.flag());
        events.push(Input::KeyUp(key_input(modifier.key(), held)));
    }
    events
}

fn stroke(key: Key, held: Modifiers) -> [Input; 2] {
    let needs_shift = character_of(&key).is_some_and(|character| {
        character.is_ascii_uppercase() || PUNCTUATION.iter().any(|(_, _, upper)| *upper == character)
    });
    let pressed = if needs_shift { held | Modifiers::SHIFT } else { held };
    [Input::KeyDown(key_input(key.clone(), pressed)), Input::KeyUp(key_input(key, held))]
}

fn key_input(key: Key, modifiers: Modifiers) -> KeyInput {
    KeyInput { code: code_of(&key).unwrap_or_default(), key, modifiers, repeat: false }
}

fn code_of(key: &Key) -> Option<KeyCode> {
    match (key, character_of(key)) {
        (Key::Named(name), _) if Modifier::of(key).is_some() => format!("{name}Left").parse().ok(),
        (Key::Named(name), _) => name.to_string().parse().ok(),
        (_, Some(' ')) => Some(KeyCode::Space),
        (_, Some(letter)) if letter.is_ascii_alphabetic() => format!("Key{}", letter.to_ascii_uppercase()).parse().ok(),
        (_, Some(other)) => {
            PUNCTUATION.iter().find(|(_, lower, upper)| [*lower, *upper].contains(&other)).map(|(code, ..)| *code)
        }
        (_, None) => None,
    }
}

fn parse_key(given: &str) -> Result<Key> {
    let given = if given.trim().is_empty() { given } else { given.trim() };
    let name = ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(given)).map_or(given, |(_, name)| name);
    if let Some(Ok(named)) = NAMED_KEYS.split(' ').find(|named| named.eq_ignore_ascii_case(name)).map(str::parse) {
        return Ok(Key::Named(named));
    }
    if let Some(letter) = name.strip_prefix("Key").or(name.strip_prefix("Digit")).filter(|rest| rest.len() == 1) {
        return Ok(Key::Character(letter.to_lowercase()));
    }
    if let Some((_, character, _)) = PUNCTUATION.iter().find(|(code, ..)| code.to_string().eq_ignore_ascii_case(name)) {
        return Ok(Key::Character(character.to_string()));
    }
    let key = Key::Character(name.to_owned());
    if character_of(&key).is_none_or(char::is_control) {
        let guess = nearest(name, NAMED_KEYS.split(' ')).unwrap_or_default();
        fail!(
            InvalidArgs,
            "In \"key\", {} is not a key. Did you mean \"{guess}\"? To enter text, use browser_type.",
            quote(name)
        );
    }
    Ok(key)
}

/// The key's character, if it is exactly one.
fn character_of(key: &Key) -> Option<char> {
    match key {
        Key::Character(text) => text.parse().ok(),
        Key::Named(_) => None,
    }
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

    use super::Modifier::{Control, Shift};
    use super::*;

    #[test]
    fn chords_are_read_as_people_write_them() {
        assert_eq!(Chord::parse("Control+Backquote").unwrap(), Chord::parse("Control+`").unwrap());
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
            assert_eq!(Chord::parse(text).unwrap(), Chord { modifiers, key: key.parse().unwrap() }, "{text}");
        }
        assert!(crate::Error::from(Chord::parse("Entr").unwrap_err()).message.contains("\"Enter\""));
        for text in ["", "Control+", "a+b", "hello"] {
            assert!(Chord::parse(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 256, ..crate::seeded() })]

        #[test]
        fn no_chord_leaves_a_key_held(text in "((ctrl|Shift|alt|cmd|.)\\+){0,3}(.|Enter|Shift)?") {
            if let Ok(chord) = Chord::parse(&text) {
                let gesture = chord.gesture(2);
                let presses = gesture.iter().filter(|input| matches!(input, Input::KeyDown(_))).count();
                prop_assert_eq!(presses * 2, gesture.len());
                let ends_released = matches!(gesture.last(), Some(Input::KeyUp(key)) if key.modifiers.is_empty());
                prop_assert!(ends_released, "{:?}", gesture);
            }
        }
    }
}
