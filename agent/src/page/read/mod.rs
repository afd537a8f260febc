//! The page as text and as a picture.

mod annotate;
mod diff;
pub mod markdown;
mod masking;
pub(super) mod pdf_file;
mod print;
pub mod screenshot;
pub mod snapshot;
