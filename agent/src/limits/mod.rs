//! The bounds that a person sets on what tools may do.

mod files;
mod mode;
mod origins;

pub use files::FileScope;
pub use mode::{Effect, Mode, Verdict};
pub use origins::{AllowedOrigins, Origin};
