//! What a debugging client asks of the engine, and what it is told about frames and documents.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use url::Url;

use super::command::Bitmap;
use super::event::RequestId;
use super::observed::{Decision, NetworkEvent, NetworkSettings, PauseId};
use crate::base::cookie::Cookie;

/// A browser context: cookies, a cache and storage that only its own tabs see.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
pub struct ContextId(pub u64);

/// A document, from the moment that its navigation starts. The protocol calls it a loader.
#[derive(Clone, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
pub struct DocumentId(pub String);

/// A frame as the protocol names it. A tab's top frame has the tab's id.
#[derive(Clone, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
pub struct FrameKey(pub String);

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum InspectCommand {
    /// `None` when the tab's last session has ended.
    Configure(Option<Box<Inspection>>),
    /// Runs a script, which answers with a [`DocumentEvent::Message`] if at all.
    Run {
        document: DocumentId,
        source: String,
    },
    /// Lets a popup start that waits for its client.
    Resume,
    /// The referrer of the next load.
    SetReferrer(Url),
    Decide {
        pause: PauseId,
        decision: Decision,
    },
}

/// What all the sessions of a tab have asked for.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Inspection {
    /// What each new document runs before its own scripts.
    pub script: String,
    pub network: NetworkSettings,
    pub downloads: Option<DownloadBehavior>,
    /// Each frame that is painted is reported.
    pub records: bool,
    /// A popup waits for [`InspectCommand::Resume`].
    pub pauses_popups: bool,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub enum DownloadBehavior {
    Deny,
    /// With a `prefix`, a file is named by that and its request, and not by the server.
    Save {
        folder: PathBuf,
        prefix: Option<String>,
    },
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum ContextCommand {
    Create,
    Dispose,
    /// Sets these, and answers with all: [`Reply::Cookies`](super::Reply::Cookies).
    SetCookies(Vec<Cookie>),
    ClearCache,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum InspectedEvent {
    Document {
        frame: FrameKey,
        document: DocumentId,
        event: DocumentEvent,
    },
    /// `id` is the same for each redirect. That of a navigation is its document's.
    Network {
        id: String,
        event: NetworkEvent,
    },
    DownloadBegan {
        id: RequestId,
        url: Url,
        name: String,
    },
    Painted(Bitmap),
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum DocumentEvent {
    /// The document has asked to be replaced.
    NavigationRequested(Url),
    NavigationStarted(Url),
    Shown(Box<ShownDocument>),
    /// The document is its frame's first, blank one, and no navigation follows it.
    StaysBlank,
    UrlChanged(Url),
    /// `document.open()` has emptied it.
    Opened,
    ContentLoaded,
    Loaded,
    ChildRemoved(FrameKey),
    /// JSON from the page script.
    Message(String),
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct ShownDocument {
    /// Counts the documents of this engine.
    pub number: u64,
    pub parent: Option<FrameKey>,
    pub name: String,
    pub url: Url,
    pub origin: String,
    pub media_type: String,
    pub is_secure: bool,
    /// The blank document that a frame or a popup has before its first navigation.
    pub is_initial: bool,
    /// It has come back from the history as it was.
    pub is_restored: bool,
}
