//! A tab's frames and the document in each, kept current from the engine's events.

use url::Url;

use crate::base::ids::TabId;
use crate::engine::{DocumentEvent, DocumentId, FrameKey, ShownDocument};
use crate::rpc::DocumentPlace;

/// Each document names its nodes from a range of its own, and every id fits in 31 bits.
const NODES_PER_DOCUMENT: u64 = 1_000_000;
const NODE_RANGES: u64 = 2000;

/// A parent comes before its children, and the top frame is first.
#[derive(Clone, Default)]
pub(crate) struct FrameTree(Vec<TreeFrame>);

#[derive(Clone)]
pub(crate) struct TreeFrame {
    pub key: FrameKey,
    pub id: DocumentId,
    pub document: ShownDocument,
    pub progress: Progress,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Progress {
    /// A frame's first, blank document, which may be about to be replaced.
    Initial,
    Committed,
    ContentLoaded,
    Loaded,
}

/// What an event has changed. A client is told of these in this order.
pub(crate) enum FrameChange {
    Attached(TreeFrame),
    Detached(TreeFrame),
    /// The frame as it was, with the document that it has left.
    Left(TreeFrame),
    /// The frame has a document to run scripts in, which has come by a navigation unless it is the initial one.
    Entered(TreeFrame),
    /// The initial document has turned out to be the frame's own.
    StayedBlank(TreeFrame),
    MovedWithin(TreeFrame),
    Reopened(TreeFrame),
    Reached(TreeFrame, Progress),
}

impl TreeFrame {
    pub fn url(&self) -> &Url {
        &self.document.url
    }

    pub fn first_node_id(&self) -> u64 {
        (self.document.number % NODE_RANGES + 1) * NODES_PER_DOCUMENT
    }

    pub fn place(&self, tab: TabId) -> DocumentPlace {
        DocumentPlace {
            first_node_id: self.first_node_id(),
            frame_id: self.key.0.clone(),
            top_frame_id: tab.to_string(),
        }
    }
}

impl FrameTree {
    pub fn all(&self) -> &[TreeFrame] {
        &self.0
    }

    pub fn top(&self) -> Option<&TreeFrame> {
        self.0.first()
    }

    pub fn get(&self, key: &FrameKey) -> Option<&TreeFrame> {
        self.0.iter().find(|frame| frame.key == *key)
    }

    pub fn showing(&self, document: &DocumentId) -> Option<&TreeFrame> {
        self.0.iter().find(|frame| frame.id == *document)
    }

    pub fn naming_node(&self, node: u64) -> Option<&TreeFrame> {
        self.0.iter().rfind(|frame| frame.first_node_id() == node - node % NODES_PER_DOCUMENT)
    }

    pub fn children<'t>(&'t self, key: &'t FrameKey) -> impl Iterator<Item = &'t TreeFrame> {
        self.0.iter().filter(move |frame| frame.document.parent.as_ref() == Some(key))
    }

    /// For a tab whose process has ended.
    pub fn clear(&mut self) -> Vec<FrameChange> {
        let Some(top) = self.top().cloned() else { return Vec::new() };
        let mut changes = self.remove_children(&top.key);
        changes.extend(self.0.pop().map(FrameChange::Left));
        changes
    }

    pub fn apply(&mut self, key: &FrameKey, id: &DocumentId, event: &DocumentEvent) -> Vec<FrameChange> {
        if let DocumentEvent::Shown(document) = event {
            return self.show(key, id, document);
        }
        if let DocumentEvent::ChildRemoved(child) = event {
            let mut changes = self.remove_children(child);
            changes.extend(self.0.extract_if(.., |frame| frame.key == *child).map(FrameChange::Detached));
            return changes;
        }
        let Some(frame) = self.0.iter_mut().find(|frame| frame.id == *id) else { return Vec::new() };
        match event {
            DocumentEvent::StaysBlank | DocumentEvent::Opened if frame.progress == Progress::Initial => {
                let stayed = FrameChange::StayedBlank(frame.clone());
                let reached =
                    if matches!(event, DocumentEvent::Opened) { Progress::Committed } else { Progress::Loaded };
                frame.progress = Progress::Committed;
                [stayed].into_iter().chain(frame.reach(reached)).collect()
            }
            DocumentEvent::UrlChanged(url) => {
                frame.document.url = url.clone();
                vec![FrameChange::MovedWithin(frame.clone())]
            }
            DocumentEvent::Opened => {
                frame.progress = Progress::Committed;
                vec![FrameChange::Reopened(frame.clone())]
            }
            DocumentEvent::ContentLoaded => frame.reach(Progress::ContentLoaded),
            DocumentEvent::Loaded => frame.reach(Progress::Loaded),
            _ => Vec::new(),
        }
    }

    fn show(&mut self, key: &FrameKey, id: &DocumentId, document: &ShownDocument) -> Vec<FrameChange> {
        // A document can come for a frame whose parent has gone on meanwhile.
        if self.showing(id).is_some() || document.parent.as_ref().is_some_and(|parent| self.get(parent).is_none()) {
            return Vec::new();
        }
        let progress =
            if document.is_initial && !document.is_restored { Progress::Initial } else { Progress::Committed };
        let mut frame = TreeFrame { key: key.clone(), id: id.clone(), document: document.clone(), progress };
        let mut changes = self.remove_children(key);
        let known = self.0.iter().position(|known| known.key == *key);
        match known {
            Some(at) => changes.push(FrameChange::Left(self.0.remove(at))),
            None if document.parent.is_some() => changes.push(FrameChange::Attached(frame.clone())),
            None => {}
        }
        changes.push(FrameChange::Entered(frame.clone()));
        if document.is_restored {
            changes.extend(frame.reach(Progress::Loaded));
        }
        self.0.insert(known.unwrap_or(self.0.len()), frame);
        changes
    }

    fn remove_children(&mut self, key: &FrameKey) -> Vec<FrameChange> {
        let children: Vec<_> = self.0.extract_if(.., |frame| frame.document.parent.as_ref() == Some(key)).collect();
        let mut changes = Vec::new();
        for child in children {
            changes.extend(self.remove_children(&child.key));
            changes.push(FrameChange::Detached(child));
        }
        changes
    }
}

impl TreeFrame {
    fn reach(&mut self, progress: Progress) -> Vec<FrameChange> {
        if self.progress == Progress::Initial {
            return Vec::new();
        }
        let steps = [Progress::ContentLoaded, Progress::Loaded].into_iter();
        let passed = steps.filter(|step| self.progress < *step && *step <= progress);
        let changes: Vec<_> = passed.map(|step| FrameChange::Reached(self.clone(), step)).collect();
        if !changes.is_empty() {
            self.progress = progress;
        }
        changes
    }
}
