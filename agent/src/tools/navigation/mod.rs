//! The tools that open pages and manage tabs.

pub mod history;
pub mod navigate;
pub mod search;
pub mod tabs;
pub mod workspace;
