//! The protocol between this crate and the web engine: commands go in, replies and events come out.
//!
//! Everything here is plain, serialisable data. There is no click command. The page layer builds a
//! click from a hit test, mouse events and a wait for their effects.

mod command;
mod event;
mod features;
mod global;
mod input;
mod inspection;
mod network_entry;
mod observed;
mod page_script;
mod prompt;

use std::sync::Arc;

pub use command::{Bitmap, Command, EngineError, Reply, Script, TreeNode, View, Viewport, Visibility};
pub use event::{
    Download, DownloadState, Event, Failure, FailureKind, Level, RequestId, Response, TextField, TimeKind,
};
pub(crate) use features::missing_feature;
pub use global::{Bodies, EngineInfo, GlobalCommand, Headers, Policy, Rule, RuleAction};
pub use input::{Button, Composition, Input, KeyDetails, KeyInput, KeySteps, TouchPhase};
pub use inspection::{
    ContextCommand, ContextId, DocumentEvent, DocumentId, DownloadBehavior, FrameKey, InspectCommand, InspectedEvent,
    Inspection, ShownDocument,
};
pub use network_entry::{HttpMessage, NetworkEntry};
pub use observed::{
    Decision, LoadFailure, NetworkEvent, NetworkSettings, ObservedRequest, ObservedResponse, PauseId, PauseStage,
    RequestChanges, RequestPattern, Transfer,
};
pub use page_script::PageScript;
pub use prompt::{Answer, Choice, Dialog, DialogKind, Prompt, PromptId};
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use crate::base::ids::TabId;

/// The engine's name for a nested browsing context.
#[derive(Clone, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
pub struct FrameId(pub String);

/// A command on its way to the engine.
pub struct Request {
    pub tab: TabId,
    pub command: Command,
    pub responder: Responder,
}

/// The one chance to answer a [`Request`]. Dropping it answers [`EngineError::Gone`].
pub struct Responder(oneshot::Sender<Result<Reply, EngineError>>);

impl Responder {
    pub fn answer(self, result: Result<Reply, EngineError>) {
        // The caller may have stopped waiting, which is its right.
        let _ = self.0.send(result);
    }

    pub fn done(self) {
        self.answer(Ok(Reply::Done));
    }

    pub fn is_abandoned(&self) -> bool {
        self.0.is_closed()
    }
}

/// The sending side of an engine. Its methods are private to this crate, so no other can skip the gate.
pub struct Engine(Box<dyn Fn(Request) + Send + Sync>);

impl Engine {
    /// `deliver` must queue the request and return at once.
    pub fn new(deliver: impl Fn(Request) + Send + Sync + 'static) -> Self {
        Self(Box::new(deliver))
    }

    /// Sends `command` now; the future is only its answer.
    pub(crate) fn call(
        &self,
        tab: TabId,
        command: Command,
    ) -> impl Future<Output = Result<Reply, EngineError>> + use<> {
        let (sender, receiver) = oneshot::channel();
        (self.0)(Request { tab, command, responder: Responder(sender) });
        async { receiver.await.unwrap_or(Err(EngineError::Gone)) }
    }

    /// For a request that has crossed from the process whose gate it passed.
    pub fn forward(&self, tab: TabId, command: Command) -> impl Future<Output = Result<Reply, EngineError>> + use<> {
        self.call(tab, command)
    }

    pub(crate) fn global(&self, command: GlobalCommand) -> impl Future<Output = Result<Reply, EngineError>> + use<> {
        self.call(TabId::NONE, Command::Global(command))
    }

    pub(crate) fn notify(&self, tab: TabId, command: Command) {
        drop(self.call(tab, command));
    }
}

/// Where an engine reports. An event is applied before `emit` returns, so a reply that the engine
/// sends afterwards never overtakes it.
#[derive(Clone)]
pub struct EventSink(Arc<dyn Fn(TabId, Event) + Send + Sync>);

impl EventSink {
    pub fn new(handle: impl Fn(TabId, Event) + Send + Sync + 'static) -> Self {
        Self(Arc::new(handle))
    }

    pub fn emit(&self, tab: TabId, event: Event) {
        (self.0)(tab, event);
    }
}

/// Bytes as one string, where JSON would make a list of numbers.
mod as_base64 {
    use base64::prelude::{BASE64_STANDARD, Engine};
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
