//! Every test here starts the real binary, and so real Servo, against pages served on loopback.

mod applications;
mod approvals;
mod assistant;
mod bundler;
mod cdp;
mod clicking;
mod command_line;
mod cookies;
mod debugging;
mod diagnostics;
mod dialogs;
mod downloads;
mod effects;
mod emulation;
mod filling;
mod gestures;
mod http_bridge;
mod imports;
mod instances;
mod layers;
mod limits;
mod logins;
mod mcp;
mod media;
mod navigation;
mod network;
#[cfg(target_os = "linux")]
mod packages;
mod password_guard;
mod patches;
mod pdf;
mod policy;
#[cfg(target_os = "linux")]
mod providers;
mod reading;
mod realm;
mod resilience;
#[cfg(target_os = "linux")]
mod resource_failures;
mod sandbox;
mod scenarios;
mod screenshots;
mod scripting;
mod search;
mod settling;
mod shims;
#[cfg(target_os = "linux")]
mod sidebar;
mod skills;
mod snapshot;
mod svg;
mod tabs;
mod typing;
mod vault;
mod widgets;
#[cfg(target_os = "linux")]
mod window;
