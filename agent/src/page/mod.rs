//! Reads a page and acts on it, with the engine's commands and the page script's operations.
//!
//! This layer knows no gate and no tool. What it needs of its caller is in [`PageEnv`].

mod act;
mod calls;
mod env;
mod error;
mod evaluation;
mod frames;
mod handle;
mod locate;
mod login;
mod read;
#[cfg(test)]
mod tests;
mod wait;

use std::time::Duration;

pub(crate) use act::action::{Action, Completion};
pub(crate) use act::fields::Typing;
pub(crate) use act::keys::{Chord, Modifier, insert_text, with_modifiers};
pub(crate) use act::pointer::MousePress;
pub(crate) use env::{ActionLog, PageEnv};
pub(crate) use error::{PageError, unless_dialog};
pub(crate) use handle::Page;
pub(crate) use locate::target::{Locator, Target};
pub(crate) use read::markdown::{article_markdown, whole_markdown};
pub(crate) use read::pdf_file::Paper;
pub(crate) use read::screenshot::{JPEG_QUALITY, encode_jpeg, encode_png};
pub(crate) use read::snapshot::ReadOptions;

pub(crate) type Result<T, E = PageError> = std::result::Result<T, E>;

/// However short a call's timeout, a page gets this long to answer one operation.
const MIN_REPLY_TIMEOUT: Duration = Duration::from_secs(2);
/// What a navigation gets, unless the caller gave a timeout.
pub(crate) const LOAD_TIMEOUT: Duration = Duration::from_secs(30);
pub(crate) const MAX_FRAME_DEPTH: usize = 6;
