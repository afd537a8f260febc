//! How a step in the page layer fails. A caller can often recover from the first two kinds.

use super::Result;
use crate::rpc::OpError;
use crate::{Code, Error};

#[derive(Debug)]
pub(crate) enum PageError {
    /// The document went away before it answered.
    DocumentReplaced,
    /// The element has left the page or has become another. This says which.
    StaleElement(String),
    Failed(Error),
}

impl PageError {
    pub fn code(&self) -> Code {
        match self {
            Self::DocumentReplaced | Self::StaleElement(_) => Code::StaleRef,
            Self::Failed(error) => error.code,
        }
    }

    pub fn is_stale(&self) -> bool {
        !matches!(self, Self::Failed(_))
    }

    /// The error for a caller. `subject` is what has gone stale, if something has.
    pub fn naming(self, subject: &str) -> Error {
        let reason = match self {
            Self::Failed(error) => return error,
            Self::DocumentReplaced => "its page has been replaced".to_owned(),
            Self::StaleElement(reason) => reason,
        };
        Code::StaleRef.because(format!("{subject} is stale: {reason}. Call browser_read for fresh refs."))
    }

    /// Puts a sentence in front of the message.
    pub fn context(self, sentence: impl std::fmt::Display) -> Self {
        Self::Failed(Error::from(self).context(sentence))
    }

    pub(super) fn approval_outdated() -> Self {
        Self::Failed(Code::Denied.because(
            "The page was replaced while the person was being asked, so their approval no longer holds and nothing \
             was done. Call browser_read, and try again.",
        ))
    }
}

impl From<Error> for PageError {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<OpError> for PageError {
    fn from(error: OpError) -> Self {
        match error {
            OpError::DocumentReplaced => Self::DocumentReplaced,
            OpError::StaleElement(reason) => Self::StaleElement(reason),
            OpError::Failed(error) => Self::Failed(error),
        }
    }
}

impl From<PageError> for Error {
    fn from(error: PageError) -> Self {
        error.naming("The target")
    }
}

/// `None` if the element or its document has gone.
pub(super) fn unless_stale<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.is_stale() => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// `None` if a dialog has stopped the page.
pub(crate) fn unless_dialog<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.code() == Code::DialogOpen => Ok(None),
        outcome => outcome.map(Some),
    }
}
