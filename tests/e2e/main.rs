//! Every test here starts the real binary, and so real Servo, against pages served on loopback.

mod clicking;
mod command_line;
mod dialogs;
mod filling;
mod gestures;
mod http_bridge;
mod limits;
mod mcp;
mod navigation;
mod reading;
mod resilience;
mod screenshots;
mod scripting;
mod settling;
mod shims;
mod snapshot;
mod tabs;
