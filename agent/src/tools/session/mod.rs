//! The tools that are about the client or the browser, and not about one page.

pub mod batch;
mod capabilities;
pub mod instance;
pub mod memory;
pub mod modes;
pub mod status;
