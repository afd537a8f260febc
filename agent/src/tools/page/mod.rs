//! The tools that read a page or act on it.

pub mod assets;
pub mod check_injection;
pub mod click;
pub mod console;
mod devices;
pub mod dialog;
pub mod drag;
pub mod eval;
pub mod fill;
pub mod inject;
pub mod press;
pub mod read;
pub mod screenshot;
pub mod scroll;
pub mod type_text;
pub mod viewport;
pub mod wait;
