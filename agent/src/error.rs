//! The errors that a tool call can end in.

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failed call. The message says what happened and what to try.
#[derive(Clone, Debug, Deserialize, Serialize, thiserror::Error)]
#[error("{code}: {message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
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
        Error { code: self, message: message.into() }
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
        return Err($crate::Code::$code.because(format!($($message)+)))
    };
}
pub(crate) use fail;
