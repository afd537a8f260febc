//! The errors that a tool call can end in.

use serde::{Deserialize, Serialize};

use super::origin::Origin;
use super::text::fence;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failed call. The message says what happened and what to try.
#[derive(Clone, Debug, Deserialize, Serialize, thiserror::Error)]
#[error("{code}: {}", self.text())]
pub struct Error {
    pub code: Code,
    pub message: String,
    /// What follows the message, in a page's own words. A model is given it inside a fence. If it is empty, the
    /// message itself quotes the page.
    pub page_data: Option<PageText>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct PageText {
    pub text: String,
    pub origin: Option<Origin>,
}

impl Error {
    pub(crate) fn with_page_data(self, text: String) -> Self {
        Self { page_data: Some(PageText { text, origin: None }), ..self }
    }

    /// Puts a sentence in front of the message.
    pub(crate) fn context(self, sentence: impl std::fmt::Display) -> Self {
        Self { message: format!("{sentence} {}", self.message), ..self }
    }

    /// The error as a model is given it.
    pub fn to_fenced_text(&self) -> String {
        let Some(PageText { text, origin }) = &self.page_data else { return self.to_string() };
        let origin = origin.as_ref().map_or("null", Origin::as_str);
        let Some(last_quote) = self.message.rfind('"').filter(|_| text.is_empty()) else {
            return format!("{}: {}\n{}", self.code, self.message, fence(origin, text.trim_start()));
        };
        // The message quotes the page's labels and values itself. Only the advice after them is the browser's alone.
        let end = self.message[last_quote..].find(". ").map_or(self.message.len(), |at| last_quote + at + 1);
        let (quoting, advice) = self.message.split_at(end);
        format!("{}:\n{}\n{}", self.code, fence(origin, quoting), advice.trim_start()).trim_end().to_owned()
    }

    /// The message and the page's words together, for a program or a terminal.
    pub fn text(&self) -> String {
        let page_text = self.page_data.as_ref().map_or("", |data| &data.text);
        format!("{}{page_text}", self.message)
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidArgs,
    UnknownTool,
    NotFound,
    Ambiguous,
    StaleRef,
    NotActionable,
    ValueRejected,
    DialogOpen,
    Timeout,
    NavigationFailed,
    Blocked,
    Denied,
    NeedsApproval,
    VaultLocked,
    ScriptError,
    TabCrashed,
    Unsupported,
    TooLarge,
}

impl Code {
    pub fn because(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into(), page_data: None }
    }
}

impl std::fmt::Display for Code {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

/// Returns an [`Error`] with a code and a formatted message.
macro_rules! fail {
    ($code:ident, $($message:tt)+) => {
        return Err($crate::Code::$code.because(format!($($message)+)).into())
    };
}
pub(crate) use fail;
