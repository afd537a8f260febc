//! Undoes URL, HTML, JSON and Markdown escapes, keeping track of where each byte came from.

use std::ops::Range;

const ENTITIES: [(&str, char); 6] =
    [("amp", '&'), ("lt", '<'), ("gt", '>'), ("quot", '"'), ("apos", '\''), ("nbsp", '\u{a0}')];
const MAX_ENTITY_BYTES: usize = 10;

pub(super) struct Unescaped {
    bytes: Vec<u8>,
    /// Where each byte starts in the text, and then the text's end. Empty if nothing has been undone.
    starts: Vec<usize>,
}

impl Unescaped {
    pub fn of(text: &str) -> Self {
        Self { bytes: Self::folded(text.as_bytes()), starts: Vec::new() }
    }

    /// A form writes a space as a plus, so the two count as one.
    pub fn folded(bytes: &[u8]) -> Vec<u8> {
        bytes.iter().map(|byte| if *byte == b'+' { b' ' } else { *byte }).collect()
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn source_of(&self, range: Range<usize>) -> Range<usize> {
        self.start_of(range.start)..self.start_of(range.end)
    }

    fn start_of(&self, at: usize) -> usize {
        self.starts.get(at).copied().unwrap_or(at)
    }

    /// `None` if there is no escape left.
    pub fn once_more(&self) -> Option<Self> {
        (0..self.bytes.len()).find_map(|at| escape(&self.bytes[at..]))?;
        let (mut bytes, mut starts, mut at) =
            (Vec::with_capacity(self.bytes.len()), Vec::with_capacity(self.bytes.len() + 1), 0);
        while at < self.bytes.len() {
            let start = self.start_of(at);
            match escape(&self.bytes[at..]) {
                Some((length, meaning)) => {
                    bytes.extend(Self::folded(&meaning));
                    at += length;
                }
                None => {
                    bytes.push(self.bytes[at]);
                    at += 1;
                }
            }
            starts.resize(bytes.len(), start);
        }
        starts.push(self.start_of(at));
        Some(Self { bytes, starts })
    }
}

/// The length of the escape that `rest` begins with, and what it stands for.
fn escape(rest: &[u8]) -> Option<(usize, Vec<u8>)> {
    let hex = |range: Range<usize>| {
        rest.get(range)?.iter().try_fold(0, |sum, digit| Some(sum * 16 + char::from(*digit).to_digit(16)?))
    };
    let letter = |length: usize, letter: Option<char>| Some((length, letter?.to_string().into_bytes()));
    match rest {
        [b'%', ..] => Some((3, vec![hex(1..3)? as u8])),
        [b'\\', b'u', ..] => match (hex(2..6)?, hex(8..12)) {
            (high @ 0xd800..0xdc00, Some(low @ 0xdc00..0xe000)) if rest[6..].starts_with(b"\\u") => {
                letter(12, char::from_u32(0x10000 + ((high - 0xd800) << 10) + low - 0xdc00))
            }
            (unit, _) => letter(6, char::from_u32(unit)),
        },
        [b'\\', b't', ..] => Some((2, vec![b'\t'])),
        [b'\\', b'n', ..] => Some((2, vec![b'\n'])),
        [b'\\', mark, ..] if mark.is_ascii_punctuation() || *mark == b' ' => Some((2, vec![*mark])),
        [b'&', ..] => {
            let end = rest.iter().take(MAX_ENTITY_BYTES).position(|byte| *byte == b';')?;
            let meaning = match &rest[1..end] {
                [b'#', b'x' | b'X', ..] => char::from_u32(hex(3..end)?),
                [b'#', digits @ ..] => char::from_u32(str::from_utf8(digits).ok()?.parse().ok()?),
                name => ENTITIES.iter().find(|(known, _)| known.as_bytes() == name).map(|(_, letter)| *letter),
            };
            letter(end + 1, meaning)
        }
        _ => None,
    }
}
