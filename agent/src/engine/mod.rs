//! The seam between the tools and the web engine: commands go in, replies and events come out.
//!
//! Everything here is plain, serialisable data. There is no `Click`: actions are composed in
//! [`crate::page`] from these primitives.

mod command;
mod event;
mod input;
mod order;
mod prompt;
mod transfer;

pub use command::*;
pub use event::*;
pub use input::*;
pub use order::*;
pub use prompt::*;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;
pub use transfer::*;

#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
pub struct TabId(pub u32);

impl TabId {
    /// For an [`Order`] or an event that is no one tab's.
    pub const NONE: Self = Self(0);
}

impl std::fmt::Display for TabId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

/// The engine's name for a nested browsing context.
#[derive(Clone, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
pub struct FrameId(pub String);

/// A command on its way to the engine.
pub struct Request {
    pub tab: TabId,
    pub command: Command,
    pub responder: Responder,
}

/// The one chance to answer a [`Request`]. Dropping it answers [`Fault::Gone`].
pub struct Responder(oneshot::Sender<Result<Reply, Fault>>);

impl Responder {
    pub fn answer(self, result: Result<Reply, Fault>) {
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

/// The sending side of an engine. Only [`crate::browser`] can use it, so no surface skips the gate.
pub struct Engine(Box<dyn Fn(Request) + Send + Sync>);

impl Engine {
    /// `deliver` must queue the request and return at once.
    pub fn new(deliver: impl Fn(Request) + Send + Sync + 'static) -> Self {
        Self(Box::new(deliver))
    }

    /// Sends `command` now; the future is only its answer.
    pub(crate) fn ask(&self, tab: TabId, command: Command) -> impl Future<Output = Result<Reply, Fault>> + use<> {
        let (sender, receiver) = oneshot::channel();
        (self.0)(Request { tab, command, responder: Responder(sender) });
        async { receiver.await.unwrap_or(Err(Fault::Gone)) }
    }

    /// For a request that has crossed from the process whose gate it passed.
    pub fn relay(&self, tab: TabId, command: Command) -> impl Future<Output = Result<Reply, Fault>> + use<> {
        self.ask(tab, command)
    }

    pub(crate) fn order(&self, order: Order) -> impl Future<Output = Result<Reply, Fault>> + use<> {
        self.ask(TabId::NONE, Command::Order(order))
    }

    pub(crate) fn tell(&self, tab: TabId, command: Command) {
        drop(self.ask(tab, command));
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
