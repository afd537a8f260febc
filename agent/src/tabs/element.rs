//! Handles to a page's frames and elements.

use std::sync::Arc;

use crate::engine::FrameId;

/// A browsing context: the top one, or the one inside an `<iframe>` element.
#[derive(Clone)]
pub(crate) struct Frame(Option<Arc<(FrameId, Element)>>);

impl Frame {
    pub const TOP: Self = Self(None);

    pub fn inside(iframe: Element, id: FrameId) -> Self {
        Self(Some(Arc::new((id, iframe))))
    }

    pub fn is_top(&self) -> bool {
        self.0.is_none()
    }

    pub fn id(&self) -> Option<FrameId> {
        self.0.as_ref().map(|nested| nested.0.clone())
    }

    /// The `<iframe>` that holds this frame.
    pub fn owner(&self) -> Option<&Element> {
        self.0.as_ref().map(|nested| &nested.1)
    }

    pub fn depth(&self) -> usize {
        self.owner().map_or(0, |owner| owner.frame.depth() + 1)
    }
}

/// An element, by the handle that its document gave it.
#[derive(Clone)]
pub(crate) struct Element {
    pub frame: Frame,
    pub document: u64,
    pub id: u32,
}

impl Element {
    /// Another element of the same document.
    pub fn sibling(&self, id: u32) -> Self {
        Self { id, ..self.clone() }
    }
}
