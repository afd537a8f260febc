//! Waits for a load, for an action's effects, or for an element.

mod navigation;
mod retry;
pub mod settling;
