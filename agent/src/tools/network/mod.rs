//! The tools for requests and cookies.

pub mod cookies;
mod har;
pub mod log;
pub mod policy;
pub mod requests;
pub mod rules;
