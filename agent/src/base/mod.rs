//! Plain types and helpers that every other layer uses.

pub mod address;
pub mod cookie;
pub mod error;
pub mod geometry;
pub mod ids;
pub mod local_storage;
pub mod origin;
pub mod profile;
pub mod secret;
pub mod stored;
pub mod text;
