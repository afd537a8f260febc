//! Refs such as `e5`: the names by which a client holds on to elements.

use std::collections::{HashMap, VecDeque};

use super::Element;

/// The document shown, and the one before it, which going back can bring to life again.
const KEPT_PAGES: usize = 2;
/// A page that never stops making elements starts a fresh table, and its oldest refs go stale.
const MAX_REFS_PER_TABLE: usize = 250_000;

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
    /// The element's number, taking the next of `issued` if it has none.
    pub fn number(&mut self, element: &Element, issued: &mut u32) -> u32 {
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
        *issued += 1;
        table.numbers.insert(key, *issued);
        table.elements.insert(*issued, element.clone());
        self.tables.push_front(table);
        self.tables.truncate(KEPT_PAGES);
        *issued
    }

    pub fn element(&self, number: u32) -> Option<&Element> {
        self.tables.iter().find_map(|table| table.elements.get(&number))
    }
}

fn top_document(element: &Element) -> u64 {
    element.frame.owner().map_or(element.document, top_document)
}

/// The number in `e5`. Models also write `[e5]`, `@e5` and `ref=e5`.
pub(super) fn parse(text: &str) -> Option<u32> {
    text.trim().trim_matches(['[', ']', '@']).trim_start_matches("ref=").strip_prefix('e')?.parse().ok()
}
