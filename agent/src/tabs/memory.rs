//! What the page layer keeps about a tab from one call to the next.

use std::sync::Arc;

use super::element::Element;
use super::refs::{RefCounter, Refs};
use crate::base::geometry::FramePoint;

#[derive(Default)]
pub(crate) struct PageMemory {
    refs: Refs,
    baseline: Option<Baseline>,
    /// The tab's count of documents when a load was last waited for.
    awaited: u64,
    last_press: Option<FramePoint>,
    account: Option<String>,
}

/// The snapshot that the next diff starts from.
#[derive(Clone)]
pub(crate) struct Baseline {
    pub text: Arc<str>,
    /// The page script's id for the document.
    pub document: u64,
    /// The tab's count of documents at the time.
    pub documents: u64,
}

impl PageMemory {
    pub fn ref_of(&mut self, element: &Element, counter: &RefCounter) -> u32 {
        self.refs.number(element, counter)
    }

    pub fn element(&self, reference: u32) -> Option<&Element> {
        self.refs.element(reference)
    }

    pub fn baseline(&self) -> Option<&Baseline> {
        self.baseline.as_ref()
    }

    pub fn set_baseline(&mut self, baseline: Baseline) {
        self.baseline = Some(baseline);
    }

    pub fn has_awaited_load(&self, documents: u64) -> bool {
        self.awaited >= documents
    }

    pub fn set_awaited_load(&mut self, documents: u64) {
        self.awaited = documents;
    }

    pub fn last_press(&self) -> Option<FramePoint> {
        self.last_press
    }

    pub fn set_last_press(&mut self, point: FramePoint) {
        self.last_press = Some(point);
    }

    /// The account whose sign-in was filled last, for its next step.
    pub fn account(&self) -> Option<&str> {
        self.account.as_deref()
    }

    pub fn set_account(&mut self, username: String) {
        self.account = Some(username);
    }
}
