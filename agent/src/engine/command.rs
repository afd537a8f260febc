//! What the engine can be told to do to a tab, and what it answers.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;

use super::{Answer, FrameId, Input, Order, PromptId, TabId, Transfer};
use crate::cookies::Cookie;
use crate::limits::FileScope;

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
    /// Runs a classic script and awaits its completion value: [`Reply::Value`].
    Run(Script),
    /// Runs a script that gives an `<iframe>`, and names the frame inside it: [`Reply::Frame`].
    FrameOf(Script),
    /// Runs a script that gives elements, and lists their shadow roots, closed ones too, by the
    /// ids that `webdriverShadowRoot` takes: [`Reply::Value`].
    ShadowRootsOf(Script),
    /// The address of a frame's document, past any script: [`Reply::Value`].
    UrlOf(Option<FrameId>),
    /// Sends trusted input. Answered when the page has handled the last of it.
    Input(Vec<Input>),
    /// Paints the viewport, waiting at most `patience` for images and fonts: [`Reply::Image`].
    Capture {
        patience: Duration,
    },
    /// The engine's own accessibility tree: [`Reply::Tree`].
    AccessibilityTree,
    Answer {
        prompt: PromptId,
        answer: Answer,
    },
    Configure(View),
    Order(Order),
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Script {
    /// `None` is the tab's top frame.
    pub frame: Option<FrameId>,
    pub source: String,
    pub patience: Duration,
}

/// How a tab is laid out and how much attention the engine gives it.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub struct View {
    pub viewport: Viewport,
    pub zoom: f32,
    pub dark: bool,
    pub presence: Presence,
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
pub enum Presence {
    /// In front of a person: every frame is painted.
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
    Image(Bitmap),
    Tree(Vec<TreeNode>),
    Cookies(Vec<Cookie>),
    Transfers(Vec<Transfer>),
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
#[derive(Debug, Deserialize, Serialize)]
pub struct TreeNode {
    pub depth: usize,
    pub role: String,
    pub text: String,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub enum Fault {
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
