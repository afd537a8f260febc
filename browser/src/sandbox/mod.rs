//! Confines content processes, so that a page which takes one over has no files, sockets or programs.

/// Makes the program confine itself, try what is forbidden, and print what came of it.
pub const PROBE_FLAG: &str = "--sandbox-probe";

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
#[path = "linux/mod.rs"]
mod system;
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
#[path = "unsupported.rs"]
mod system;

pub use system::{confine, describe, enter, probe};
