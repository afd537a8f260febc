//! The numbers by which tabs and clients are known.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
pub struct TabId(pub u32);

impl TabId {
    /// For a command or an event that belongs to no tab.
    pub const NONE: Self = Self(0);
}

impl std::fmt::Display for TabId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Hands out tab ids. The engine shares it, since a page can open a tab.
#[derive(Clone)]
pub struct TabIds {
    next: Arc<AtomicU32>,
    step: u32,
}

impl TabIds {
    /// Two processes that cannot share a count take the odd and the even ones.
    pub fn new(first: u32, step: u32) -> Self {
        Self { next: Arc::new(first.into()), step }
    }

    pub fn next(&self) -> TabId {
        TabId(self.next.fetch_add(self.step, Ordering::Relaxed))
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct ClientId(u64);

impl ClientId {
    pub(crate) fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// One of the documents that a tab has shown, by its place in their order.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) struct TabDocument {
    pub tab: TabId,
    pub number: u64,
}

/// One of the browser's windows. A browser with no window keeps its tabs in the first.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
pub struct WindowId(pub u32);
