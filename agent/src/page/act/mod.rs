//! Clicks, keys and values, each checked for its effect.

pub mod action;
mod approval;
pub mod fields;
mod focus;
pub mod keys;
pub mod pointer;
mod segments;
mod slider;
mod text_entry;
mod upload;
mod value_check;
