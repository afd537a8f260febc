//! Refs such as `e5`: the names by which a client holds on to elements.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicU32, Ordering};

use super::element::Element;

/// The document shown, and the one before it, which going back can bring to life again.
const KEPT_PAGES: usize = 2;
/// A page that never stops making elements starts a fresh table, and its oldest refs go stale.
const MAX_REFS_PER_TABLE: usize = 250_000;

/// One count for every tab of every instance, so that a ref used in the wrong tab is an error and
/// never another element.
#[derive(Default)]
pub(crate) struct RefCounter(AtomicU32);

impl RefCounter {
    fn next(&self) -> u32 {
        self.0.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub fn has_issued(&self, number: u32) -> bool {
        (1..=self.0.load(Ordering::Relaxed)).contains(&number)
    }
}

#[derive(Default)]
pub(super) struct Refs {
    tables: VecDeque<Table>,
}

#[derive(Default)]
struct Table {
    top_document: u64,
    numbers: HashMap<(u64, u32), u32>,
    elements: HashMap<u32, Element>,
}

impl Refs {
    /// The element's number, taking a new one from `counter` if it has none.
    pub fn number(&mut self, element: &Element, counter: &RefCounter) -> u32 {
        let key = (element.document, element.id);
        if let Some(number) = self.tables.iter().find_map(|table| table.numbers.get(&key)) {
            return *number;
        }
        let top_document = top_document(element);
        let position = self
            .tables
            .iter()
            .position(|table| table.top_document == top_document && table.numbers.len() < MAX_REFS_PER_TABLE);
        let mut table = position
            .and_then(|position| self.tables.remove(position))
            .unwrap_or(Table { top_document, ..Table::default() });
        let number = counter.next();
        table.numbers.insert(key, number);
        table.elements.insert(number, element.clone());
        self.tables.push_front(table);
        self.tables.truncate(KEPT_PAGES);
        number
    }

    pub fn element(&self, number: u32) -> Option<&Element> {
        self.tables.iter().find_map(|table| table.elements.get(&number))
    }
}

fn top_document(element: &Element) -> u64 {
    element.frame.owner().map_or(element.document, top_document)
}

/// The number in `e5`. Models also write `[e5]`, `@e5` and `ref=e5`.
pub(crate) fn parse_ref(text: &str) -> Option<u32> {
    text.trim().trim_matches(['[', ']', '@']).trim_start_matches("ref=").strip_prefix('e')?.parse().ok()
}
