//! The harness of the end-to-end tests and of `hermes-eval`: sites on loopback, an MCP client, and the real binary
//! in a scratch profile.

mod browser;
mod debugger;
mod desktop;
mod mcp_client;
mod model;
mod proxy;
mod site;
mod stdio;
mod test_env;

use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub use browser::{Browser, Reply, refs_in};
pub use debugger::Debugger;
pub use desktop::{ACCENT, Desktop};
pub use mcp_client::McpClient;
pub use model::{Format, ModelServer, Turn, last_message};
pub use proxy::Proxy;
pub use site::{Answer, Ending, Request, Site};
pub use stdio::Stdio;
pub use test_env::{TestEnv, binary};

static RUNTIME: LazyLock<tokio::runtime::Runtime> = LazyLock::new(|| {
    rustls::crypto::aws_lc_rs::default_provider().install_default().ok();
    tokio::runtime::Runtime::new().unwrap()
});

/// Waits for something that must happen. The limit only ends a test that has failed.
#[track_caller]
pub fn eventually<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(30);
    loop {
        if let Some(found) = check() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "{part:?} is in:\n{text}");
    }
}

pub fn decode_png(base64: &str) -> image::RgbImage {
    use base64::prelude::{BASE64_STANDARD, Engine};
    image::load_from_memory(&BASE64_STANDARD.decode(base64).unwrap()).unwrap().into_rgb8()
}
