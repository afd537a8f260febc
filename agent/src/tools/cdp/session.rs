//! A client's session on one page: what it has enabled, its execution contexts, and its calls that documents still owe.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::json;
use tokio::sync::{Mutex, OnceCell, oneshot};

use super::Reply;
use super::capture::Screencast;
use super::input::InputState;
use super::names::TargetName;
use super::network_events::NetworkState;
use super::outbox::Outbox;
use super::targets::Attachment;
use crate::base::error::fail;
use crate::base::ids::TabId;
use crate::engine::{ContextId, DocumentId};
use crate::tabs::{TabFacts, TreeFrame};
use crate::{Code, Result};

/// An execution context's id is its document's number times this, plus its world's place.
const MAX_WORLDS: usize = 64;

#[derive(Clone, Copy, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(super) struct SessionId(pub u64);

/// Sessions, calls, contexts and scripts all take their numbers from here, so no two connections share one.
pub(super) fn unique_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl SessionId {
    pub fn unique() -> Self {
        Self(unique_number())
    }

    pub fn parse(name: &str) -> Option<Self> {
        name.strip_prefix("session-")?.parse().ok().map(Self)
    }
}

impl std::fmt::Display for SessionId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "session-{}", self.0)
    }
}

/// Which events the client wants.
#[derive(Default)]
pub(super) struct Enabled {
    pub page: bool,
    pub lifecycle: bool,
    pub runtime: bool,
    pub log: bool,
    pub network: bool,
}

pub(super) struct Session {
    pub id: SessionId,
    pub tab: TabId,
    parent: Option<SessionId>,
    pub context: Option<ContextId>,
    outbox: Outbox,
    pub enabled: Enabled,
    /// Whether the client has opened the tab, or has acted in it. Until then its downloads are the user's.
    pub is_in_use: bool,
    /// Set once it is known that no field of the page that was there before holds a saved password.
    pub may_run_code: Arc<OnceCell<()>>,
    /// The page's own is first, with no name.
    worlds: Vec<World>,
    contexts: BTreeMap<u64, ExecutionContext>,
    calls: HashMap<u64, (DocumentId, oneshot::Sender<Result<Reply>>)>,
    pub bindings: Vec<String>,
    pub has_dialog: bool,
    pub network: NetworkState,
    pub input: Arc<Mutex<InputState>>,
    pub screencast: Option<Screencast>,
}

struct World {
    name: String,
    /// Whether each new document gets it, because an early script runs in it.
    is_in_every_document: bool,
}

#[derive(Clone)]
pub(super) struct ExecutionContext {
    pub document: DocumentId,
    pub world: String,
    description: serde_json::Value,
}

impl Session {
    pub fn new(
        id: SessionId,
        tab: TabId,
        parent: Option<SessionId>,
        facts: &TabFacts,
        is_own: bool,
        outbox: Outbox,
    ) -> Self {
        let mut session = Self {
            id,
            tab,
            parent,
            context: facts.context,
            outbox,
            enabled: Enabled::default(),
            is_in_use: is_own,
            may_run_code: Arc::new(OnceCell::new_with((is_own || facts.frames.top().is_none()).then_some(()))),
            worlds: vec![World { name: String::new(), is_in_every_document: true }],
            contexts: BTreeMap::new(),
            calls: HashMap::new(),
            bindings: Vec::new(),
            has_dialog: false,
            network: NetworkState::default(),
            input: Arc::default(),
            screencast: None,
        };
        facts.frames.all().iter().for_each(|frame| session.enter_document(frame));
        session
    }

    pub fn attachment(&self) -> Attachment {
        Attachment { target: TargetName::Page(self.tab), parent: self.parent }
    }

    pub fn emit(&self, is_enabled: bool, method: &str, params: impl serde::Serialize) {
        if is_enabled {
            self.outbox.event(Some(self.id), method, params);
        }
    }

    pub fn enable_runtime(&mut self) {
        if !std::mem::replace(&mut self.enabled.runtime, true) {
            self.contexts.values().for_each(|context| self.announce(context));
        }
    }

    fn announce(&self, context: &ExecutionContext) {
        self.emit(self.enabled.runtime, "Runtime.executionContextCreated", json!({"context": context.description}));
    }

    /// Gives the world's place.
    pub fn add_world(&mut self, name: &str, is_in_every_document: bool) -> Result<usize> {
        let place = self.worlds.iter().position(|world| world.name == name).unwrap_or(self.worlds.len());
        match self.worlds.get_mut(place) {
            Some(world) => world.is_in_every_document |= is_in_every_document,
            None if place == MAX_WORLDS => fail!(TooLarge, "A session has at most {MAX_WORLDS} worlds."),
            None => self.worlds.push(World { name: name.to_owned(), is_in_every_document }),
        }
        Ok(place)
    }

    /// Gives the id of the world's context in this document, which the client is told of if it is new.
    pub fn enter_world(&mut self, frame: &TreeFrame, place: usize) -> u64 {
        let id = (frame.document.number + 1) * MAX_WORLDS as u64 + place as u64;
        if !self.contexts.contains_key(&id) {
            let world = self.worlds[place].name.clone();
            let kind = if place == 0 { "default" } else { "isolated" };
            let description = json!({
                "id": id,
                "origin": frame.document.origin,
                "name": world,
                "uniqueId": id.to_string(),
                "auxData": {"isDefault": place == 0, "type": kind, "frameId": frame.key},
            });
            let context = ExecutionContext { document: frame.id.clone(), world, description };
            self.announce(&context);
            self.contexts.insert(id, context);
        }
        id
    }

    pub fn enter_document(&mut self, frame: &TreeFrame) {
        for place in 0..self.worlds.len() {
            if self.worlds[place].is_in_every_document {
                self.enter_world(frame, place);
            }
        }
    }

    pub fn leave_document(&mut self, frame: &TreeFrame) {
        let ended: Vec<_> = self.contexts.extract_if(.., |_, context| context.document == frame.id).collect();
        if frame.document.parent.is_none() {
            self.emit(self.enabled.runtime, "Runtime.executionContextsCleared", json!({}));
        } else {
            for (id, _) in ended {
                let params = json!({"executionContextId": id, "executionContextUniqueId": id.to_string()});
                self.emit(self.enabled.runtime, "Runtime.executionContextDestroyed", params);
            }
        }
        self.calls.retain(|_, (document, _)| *document != frame.id);
    }

    pub fn execution_context(&self, id: u64) -> Result<&ExecutionContext> {
        self.contexts.get(&id).ok_or_else(no_such_context)
    }

    pub fn context_id(&self, document: &DocumentId, world: &str) -> Option<u64> {
        self.contexts
            .iter()
            .find(|(_, context)| context.document == *document && context.world == world)
            .map(|(id, _)| *id)
    }

    /// The answer fails if the document goes first.
    pub fn expect_answer(&mut self, number: u64, document: DocumentId) -> impl Future<Output = Result<Reply>> + use<> {
        let (sender, answer) = oneshot::channel();
        self.calls.insert(number, (document, sender));
        async { answer.await.unwrap_or_else(|_| Err(Code::StaleRef.because("Execution context was destroyed."))) }
    }

    /// A page's process can claim to answer any call, so it is believed only about its own document's.
    pub fn answer(&mut self, number: u64, from: &DocumentId, outcome: impl FnOnce() -> Result<Reply>) {
        if self.calls.get(&number).is_some_and(|(document, _)| document == from)
            && let Some((_, sender)) = self.calls.remove(&number)
        {
            let _ = sender.send(outcome());
        }
    }
}

pub(super) fn no_such_context() -> crate::Error {
    Code::NotFound.because("Cannot find context with specified id")
}
