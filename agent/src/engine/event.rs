//! What the engine and its network proxy report about a tab without being asked.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use url::Url;

use super::command::Bitmap;
use super::inspection::InspectedEvent;
use super::prompt::{Prompt, PromptId};
use crate::base::cookie::Cookie;
use crate::base::geometry::DeviceRect;
use crate::base::ids::TabId;
use crate::policy::OutgoingRequest;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Event {
    /// A page opened this tab.
    Opened {
        opener: TabId,
        /// It starts at [`InspectCommand::Resume`](super::InspectCommand::Resume), or after a short while.
        is_paused: bool,
    },
    /// The page asked for a tab with no gesture, or for more than one gesture may open.
    PopupRefused,
    /// The page closed its own tab.
    Closed,
    Crashed {
        reason: String,
    },
    /// The top frame began to fetch a new document.
    NavigationStarted {
        url: Url,
    },
    /// The document that is about to be answered is the result of a POST.
    Posted,
    NavigationAnswered(Response),
    /// The history, or the place in it, changed. This is also how a new document shows.
    History {
        entries: Vec<Url>,
        current: usize,
    },
    Loaded,
    /// The document is a PDF file.
    PdfShown(Url),
    /// The document came with an error status and no content.
    EmptyError {
        status: u16,
    },
    Title(String),
    Favicon(Bitmap),
    /// A picture of a tab that is shown. The events down to `Fullscreen` go with it.
    Frame(Bitmap),
    Cursor(String),
    HoveredLink(Option<String>),
    Tooltip(Option<String>),
    TextField(Option<TextField>),
    /// Where the user has put the text caret.
    Caret(DeviceRect),
    /// A form was not sent because of this field.
    InvalidField {
        anchor: DeviceRect,
        message: String,
    },
    ImageCopied(Bitmap),
    PrintRequested,
    Fullscreen(bool),
    Animating(bool),
    /// A field or an editor has been changed, in any frame.
    Edited,
    /// Audio or video has started to play.
    MediaPlayed,
    /// A document's markup declares closed shadow roots, which no script sees being made.
    ClosedRootsDeclared,
    Console {
        level: Level,
        text: String,
    },
    Prompt {
        id: PromptId,
        prompt: Prompt,
    },
    PromptWithdrawn {
        id: PromptId,
    },
    /// The page wants a script, a style sheet or a frame. Unless that is in the cache, its request will start.
    SubresourceRequested,
    RequestStarted {
        id: RequestId,
        url: Url,
        is_blocking: bool,
    },
    /// The proxy keeps it back until [`GlobalCommand::DecideRequest`](super::GlobalCommand::DecideRequest).
    RequestHeld {
        id: RequestId,
        request: OutgoingRequest,
    },
    RequestEnded {
        id: RequestId,
    },
    Blocked {
        url: Url,
    },
    Download(Download),
    /// A caller's rule answered a request: for the tab's next document, or for a subresource of this one.
    Mocked {
        is_document: bool,
    },
    /// Something about the browser itself, for the user.
    Notice(String),
    /// The whole jar, soon after it has changed.
    Cookies(Vec<Cookie>),
    Inspected(InspectedEvent),
}

/// The text field that has the focus.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct TextField {
    pub area: DeviceRect,
    /// If it takes a date or a time: which, and the value that it had when it got the focus.
    pub time: Option<(TimeKind, String)>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub enum TimeKind {
    Date,
    DateAndTime,
    Month,
    Week,
    Time,
}

/// How the fetch of a top-level document ended.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub enum Response {
    /// A document is on its way.
    Document {
        status: u16,
    },
    /// The server answered with no document, so the page stays.
    Empty {
        status: u16,
    },
    Download {
        id: RequestId,
        status: u16,
    },
    Stopped,
    Failed(Failure),
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Failure {
    pub url: Url,
    pub kind: FailureKind,
    pub cause: String,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub enum FailureKind {
    Blocked,
    Certificate,
    Network,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
pub struct RequestId(pub u64);

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Download {
    pub id: RequestId,
    pub url: Url,
    /// Where the file is, once `state` is `Complete`.
    pub path: PathBuf,
    pub bytes: u64,
    pub total: Option<u64>,
    pub state: DownloadState,
}

#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub enum DownloadState {
    Running,
    Complete,
    Failed(String),
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Debug,
    Log,
    Info,
    Warn,
    Error,
}
