//! What the engine can be told to do to a tab, and what it answers.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;

use super::FrameId;
use super::global::{EngineInfo, GlobalCommand};
use super::input::{Input, KeyInput};
use super::inspection::{ContextId, InspectCommand};
use super::network_entry::NetworkEntry;
use super::prompt::{Answer, PromptId};
use crate::base::cookie::Cookie;
use crate::base::geometry::PageRect;
use crate::base::local_storage::LocalStorage;
use crate::policy::FileScope;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Command {
    /// Starts a navigation, ending any that is pending. The tab comes to exist at its first command.
    Load {
        url: Url,
        files: FileScope,
    },
    /// Moves through the history. Answered when the move is complete.
    Traverse {
        steps: i32,
    },
    Reload,
    Stop,
    Close,
    /// Frees the page and keeps the history. The next page to load runs this script first.
    Unload {
        restoring_script: String,
    },
    /// Fires `beforeunload` because the user wants to leave. [`Reply::Value`] says whether they may.
    PromptToUnload,
    /// Downloads an address with the tab's cookies, and leaves the page as it is.
    SaveUrl(Url),
    /// Puts a file among the downloads.
    SaveFile {
        name: String,
        #[serde(with = "super::as_base64")]
        bytes: Vec<u8>,
    },
    /// Puts the PDF that the tab shows among the downloads.
    SavePdf,
    /// Marks every match of a text, and scrolls to the selection.
    MarkText(String),
    /// Whether the page's print styles apply.
    SetPrinting(bool),
    /// [`Reply::TextBoxes`].
    TextBoxes,
    /// Runs a classic script and awaits its completion value: [`Reply::Value`].
    Run(Script),
    /// Runs a script that gives an `<iframe>`, and names the frame inside it: [`Reply::Frame`].
    FrameOf(Script),
    /// Runs a script that gives elements, and lists their shadow roots, closed ones too, by the
    /// ids that `webdriverShadowRoot` takes: [`Reply::ShadowRoots`].
    ShadowRootsOf(Script),
    /// Sends trusted input. Answered when the page has handled the last of it.
    Input(Vec<Input>),
    /// Presses a key that the window has a use for. [`Reply::Value`] says whether the page has taken it.
    OfferKey(KeyInput),
    /// Paints the viewport, waiting at most `timeout` for images and fonts: [`Reply::Image`].
    Capture {
        timeout: Duration,
    },
    /// The engine's own accessibility tree: [`Reply::Tree`].
    AccessibilityTree {
        /// Keeps the tree alive, so that its nodes can be acted on.
        stays_on: bool,
    },
    /// What a screen reader asks of a node of the last tree.
    ActOnNode {
        node: u64,
        clicks: bool,
    },
    /// Whether the proxy holds each of the tab's requests that could change something.
    HoldRequests(bool),
    Answer {
        prompt: PromptId,
        answer: Answer,
    },
    Configure(View),
    Inspect(InspectCommand),
    Global(GlobalCommand),
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Script {
    /// `None` is the tab's top frame.
    pub frame: Option<FrameId>,
    pub source: String,
    pub timeout: Duration,
}

/// How a tab is laid out and how much attention the engine gives it.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub struct View {
    pub viewport: Viewport,
    pub zoom: f32,
    pub dark: bool,
    pub visibility: Visibility,
    /// A PDF that the tab opens is downloaded too, since an agent needs the file.
    pub downloads_pdfs: bool,
    /// Its page may open tabs with no gesture.
    pub allows_popups: bool,
    /// Whose cookies and storage it has, if not the profile's.
    pub context: Option<ContextId>,
}

/// A size in device-independent pixels, and the device pixels that each of those takes.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
    pub scale: f32,
}

impl Default for Viewport {
    fn default() -> Self {
        Self { width: 1280, height: 720, scale: 1.0 }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub enum Visibility {
    /// In front of a user: every frame is painted.
    Shown,
    /// In a small floating view: a few frames a second, scaled down.
    Previewed,
    /// Running at full speed and able to take input, but painted only on demand.
    Offscreen,
    /// A background tab that nobody drives: its timers are slowed.
    Asleep,
}

#[derive(Debug, Deserialize, Serialize)]
pub enum Reply {
    Done,
    Value(serde_json::Value),
    Frame(FrameId),
    ShadowRoots(Vec<String>),
    Image(Bitmap),
    Tree(Vec<TreeNode>),
    /// Each piece of text that is drawn, and where.
    TextBoxes(Vec<(String, PageRect)>),
    Cookies(Vec<Cookie>),
    LocalStorage(LocalStorage),
    NetworkLog(Vec<NetworkEntry>),
    Info(EngineInfo),
}

/// RGBA pixels, top row first.
#[derive(Clone, Deserialize, Serialize)]
pub struct Bitmap {
    pub width: u32,
    pub height: u32,
    #[serde(with = "super::as_base64")]
    pub rgba: Vec<u8>,
}

impl std::fmt::Debug for Bitmap {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Bitmap({}×{})", self.width, self.height)
    }
}

/// One node of the engine's accessibility tree, in document order.
#[derive(Debug, Default, Deserialize, Serialize)]
pub struct TreeNode {
    pub id: u64,
    pub depth: usize,
    /// As ARIA names it, or nothing for text.
    pub role: String,
    /// Its name, or its text.
    pub text: String,
    pub value: String,
    /// As a snapshot writes them, such as `checked`.
    pub states: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub enum EngineError {
    /// The tab, frame or document went away before it answered.
    Gone,
    Timeout,
    /// The script did not compile.
    Syntax,
    Threw(String),
    /// Pointer input hit nothing, as happens before a document's first frame.
    Undelivered,
    /// The engine cannot do this, for the reason given.
    Unable(String),
}
