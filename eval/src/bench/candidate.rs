//! The browser tools that are compared, and how each is installed and started.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Context;
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use super::pages::Workload;
use crate::browser::Program;
use crate::package::{Package, Source, find_on_path};

/// All three get Chromium through this script, and so the same flags. Saved pages name real hosts, which do not
/// resolve. The HTTPS site is trusted by its key, since Chromium caches nothing that came with a certificate error.
const CHROMIUM: &str = r#"#!/bin/sh
[ "$(id -u)" != 0 ] || set -- --no-sandbox "$@"
exec "$BENCH_CHROMIUM" --no-first-run --disable-background-networking --disable-component-update --disable-sync \
  --disable-quic --no-proxy-server '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost' \
  "--ignore-certificate-errors-spki-list=$BENCH_TRUSTED_KEY" "$@"
"#;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Hermes,
    AgentBrowser,
    Playwright,
    DevTools,
    Lightpanda,
}

#[derive(Clone)]
pub struct Candidate {
    pub kind: Kind,
    pub name: String,
    home: PathBuf,
}

impl Candidate {
    pub fn hermes() -> Self {
        Self { kind: Kind::Hermes, name: "Hermes".to_owned(), home: PathBuf::new() }
    }

    pub fn install_peers() -> anyhow::Result<Vec<Self>> {
        let peers = [
            (Kind::AgentBrowser, Source::Npm, "agent-browser", "0.41.2"),
            (Kind::Playwright, Source::Npm, "@playwright/mcp", "0.0.86"),
            (Kind::DevTools, Source::Npm, "chrome-devtools-mcp", "1.13.0"),
            (Kind::Lightpanda, Source::PypiFiles, "lightpanda", "1.0.2"),
        ];
        let install = |(kind, from, name, version): (_, _, &str, &str)| {
            let home = Package { from, name: name.to_owned(), version: version.to_owned() }.install()?;
            Ok(Self { kind, name: format!("{name} {version}"), home })
        };
        peers.into_iter().map(install).collect()
    }

    pub fn is_on_chromium(&self) -> bool {
        matches!(self.kind, Kind::AgentBrowser | Kind::Playwright | Kind::DevTools)
    }

    /// Its MCP server, with no lasting profile and no telemetry, able to reach the workload and `app` alone.
    pub fn command(
        &self,
        program: &Program,
        scratch: &Path,
        workload: &Workload,
        app: Option<&str>,
    ) -> anyhow::Result<Command> {
        let (origin, secure) = (workload.origin(), workload.secure_site());
        let (modules, chromium) = (self.home.join("node_modules"), scratch.join("chromium"));
        let mut command = match self.kind {
            Kind::Hermes => program.command("mcp"),
            // Its native program, without the Node.js launcher in front.
            Kind::AgentBrowser => {
                let processor = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
                runnable(&modules.join(format!("agent-browser/bin/agent-browser-linux-{processor}")))?
            }
            Kind::Playwright => Command::new(modules.join(".bin/playwright-mcp")),
            Kind::DevTools => Command::new(modules.join(".bin/chrome-devtools-mcp")),
            Kind::Lightpanda => runnable(&self.home.join("files/lightpanda/lightpanda"))?,
        };
        match self.kind {
            Kind::Hermes => {
                std::fs::write(scratch.join("ca.pem"), &secure.pem)?;
                let origins = [origin, &secure.origin].into_iter().chain(app);
                command
                    .args(["--temp-profile", "--port", "0", "--ca-file", "ca.pem"])
                    .args(origins.flat_map(|origin| ["--allow-origin", origin]))
            }
            Kind::AgentBrowser => command
                .arg("mcp")
                .env("AGENT_BROWSER_EXECUTABLE_PATH", &chromium)
                .env("AGENT_BROWSER_SOCKET_DIR", scratch),
            Kind::Playwright => command.args(["--headless", "--isolated", "--executable-path"]).arg(&chromium),
            Kind::DevTools => command
                .args([
                    "--headless",
                    "--isolated",
                    "--no-usage-statistics",
                    "--no-performance-crux",
                    "--executablePath",
                ])
                .arg(&chromium)
                .env("CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS", "1"),
            // The site stands in for a proxy, and so answers for every other host that it has nothing.
            Kind::Lightpanda => {
                command.args(["mcp", "--http-proxy", origin]).env("LIGHTPANDA_DISABLE_TELEMETRY", "true")
            }
        };
        if self.is_on_chromium() {
            command.env("BENCH_CHROMIUM", write_chromium(&chromium)?);
            command.env("BENCH_TRUSTED_KEY", BASE64_STANDARD.encode(Sha256::digest(&secure.public_key)));
        }
        command.env("no_proxy", "127.0.0.1").env("NO_PROXY", "127.0.0.1").current_dir(scratch);
        Ok(command)
    }
}

/// Writes the script that starts Chromium, and gives the program that it is to find in `BENCH_CHROMIUM`.
fn write_chromium(script: &Path) -> anyhow::Result<PathBuf> {
    std::fs::write(script, CHROMIUM)?;
    runnable(script)?;
    let real = ["chromium", "chromium-browser"].into_iter().find_map(find_on_path);
    real.context("The peers need chromium on PATH. Install it, or pass --alone.")
}

/// The same Chromium as the peers get.
pub fn chromium_command(scratch: &Path) -> anyhow::Result<Command> {
    let script = scratch.join("chromium");
    let mut command = Command::new(&script);
    command.env("BENCH_CHROMIUM", write_chromium(&script)?);
    Ok(command)
}

/// Packages are installed without their scripts, which would have made their programs executable.
fn runnable(path: &Path) -> anyhow::Result<Command> {
    #[cfg(unix)]
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .with_context(|| format!("Cannot use {}", path.display()))?;
    Ok(Command::new(path))
}
