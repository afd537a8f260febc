//! From the way a caller names an element to the element.

mod fingerprint;
mod search;
pub mod target;
