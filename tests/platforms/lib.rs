//! Servo's C and C++ cannot be built for another system, and so the browser's crate cannot be checked for one. These
//! files of it can. `scripts/check-platforms` does that.

#![cfg(not(target_os = "linux"))]

#[path = "../../browser/src/platform/mod.rs"]
pub mod platform;
#[path = "../../browser/src/sandbox/mod.rs"]
pub mod sandbox;
