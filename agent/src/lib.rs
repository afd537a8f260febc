//! Everything that Hermes Browser can be asked to do, and the rules for asking.
//!
//! This crate knows no engine, window toolkit or wire protocol. It drives pages through the plain
//! data of [`engine`], and is entered through a [`gate::Gate`]. Its modules are layers, and each
//! imports only those below it. `docs/architecture.md` has the order.

pub mod assistant;
pub mod base;
pub mod engine;
pub mod fuzzing;
pub mod gate;
pub mod import;
mod page;
pub mod policy;
pub mod redact;
pub mod rpc;
pub mod storage;
pub mod tabs;
pub mod tools;
pub mod user;
pub mod vault;

pub use base::error::{Code, Error, Result};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Whether this build's Servo has the project's patches. A plain `cargo install` gets the published one.
pub const SERVO_IS_PATCHED: bool = option_env!("HERMES_SERVO_PATCHED").is_some();
pub const ENGINE: &str = if SERVO_IS_PATCHED { "Servo 0.7.0, patched" } else { "Servo 0.7.0, as published" };

/// Property tests are the same on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 128, ..Config::default() }
}
