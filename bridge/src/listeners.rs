//! The listeners of a running browser, and the files by which clients find them.

use std::net::Ipv4Addr;
use std::sync::Arc;

use anyhow::Context;
use hermes_agent::base::profile::Profile;
use hermes_agent::base::stored;
use hermes_agent::base::stored::Durability;
use hermes_agent::gate::Gate;
use serde_json::json;
use tokio::net::TcpListener;
use tokio::sync::mpsc::UnboundedSender;

use crate::control::ShowRequest;
use crate::lifetime::{Lifetime, Usage};
use crate::options::Options;
use crate::platform::{self, ControlListener};
use crate::{control, http, terminal};

pub(crate) const BRIDGE_FILE: &str = "bridge.json";
/// As Chromium writes it: the port, and then the socket's path.
const DEBUGGING_FILE: &str = "DevToolsActivePort";

pub struct Listeners {
    lifetime: Lifetime,
    usage: Usage,
    control: (ControlListener, Arc<control::Server>),
    http: Option<(TcpListener, Arc<http::Bridge>)>,
    debugging: Option<(TcpListener, Arc<http::Bridge>)>,
    signals: platform::Signals,
    published: Published,
}

/// Takes `bridge.json` away again, so that it never names a port that another program may take.
struct Published(Profile);

impl Drop for Published {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(self.0.file(BRIDGE_FILE));
        let _ = std::fs::remove_file(self.0.file(DEBUGGING_FILE));
    }
}

impl Listeners {
    pub(crate) async fn open(
        profile: &Profile,
        options: &Options,
        lifetime: Lifetime,
        gate: Gate,
        window: UnboundedSender<ShowRequest>,
        announce: impl Fn(String),
    ) -> anyhow::Result<Self> {
        // One that a killed browser left behind.
        drop(Published(profile.clone()));
        if let Some(terminal) = terminal::approver() {
            gate.set_terminal_approver(terminal);
        }
        let usage = Usage::default();
        let signals = platform::Signals::watch()?;
        let listener = ControlListener::bind(profile).context("Cannot open the profile's control socket")?;
        let control = (listener, Arc::new(control::Server::new(gate.clone(), usage.clone(), window, options)));

        let served_on = |listener: TcpListener| {
            let (port, token) = (listener.local_addr()?.port(), http::token(profile)?);
            let bridge = http::Bridge { port, token, tools: options.tools, gate: gate.clone(), usage: usage.clone() };
            anyhow::Ok((listener, Arc::new(bridge)))
        };
        let mut debugging = None;
        if let Some(port) = options.debugging_port {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.with_context(|| {
                format!("Cannot listen on port {port}. Give --remote-debugging-port another, or 0 for any free one")
            })?;
            debugging = Some(served_on(listener)?);
        }
        let mut http = None;
        for port in &options.ports {
            if let Ok(listener) = TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).await {
                http = Some(served_on(listener)?);
                break;
            }
        }
        if let (None, [first, .., last] | [first @ last]) = (&http, options.ports.as_slice()) {
            announce(format!(
                "Ports {first} to {last} are all taken, so the HTTP bridge is off. MCP on stdio and the command line \
                 still work. Choose another with --port."
            ));
        }
        Ok(Self { lifetime, usage, control, http, debugging, signals, published: Published(profile.clone()) })
    }

    /// The ports that no page may reach.
    pub fn ports(&self) -> Vec<u16> {
        self.http.iter().chain(&self.debugging).map(|(_, bridge)| bridge.port).collect()
    }

    /// The HTTP bridge's port and token, if it is on.
    pub fn http_bridge(&self) -> Option<(u16, String)> {
        self.http.as_ref().map(|(_, bridge)| (bridge.port, bridge.token.clone()))
    }

    /// Says that the browser is ready.
    pub fn publish(&self) -> anyhow::Result<()> {
        if let Some((_, bridge)) = &self.debugging {
            let (port, path) = (bridge.port, http::debugging::SOCKET_PATH);
            stored::replace(
                &self.published.0.file(DEBUGGING_FILE),
                format!("{port}\n{path}").as_bytes(),
                Durability::Cached,
            )?;
            eprintln!("DevTools listening on ws://127.0.0.1:{port}{path}");
        }
        let Some((_, bridge)) = &self.http else { return Ok(()) };
        let file = json!({"port": bridge.port, "token": bridge.token, "pid": std::process::id()});
        stored::replace(&self.published.0.file(BRIDGE_FILE), file.to_string().as_bytes(), Durability::Cached)?;
        eprintln!("hermes-browser: listening on http://127.0.0.1:{}", bridge.port);
        Ok(())
    }

    /// Serves until the browser is told to stop or its lifetime is over.
    pub async fn run(mut self) {
        let (listener, server) = self.control;
        let http = async {
            match self.http {
                Some((listener, bridge)) => http::serve(listener, bridge).await,
                None => std::future::pending().await,
            }
        };
        let debugging = async {
            match self.debugging {
                Some((listener, bridge)) => http::debugging::serve(listener, bridge).await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            () = server.serve(listener) => {}
            () = http => {}
            () = debugging => {}
            () = self.usage.ended(self.lifetime) => {}
            () = self.signals.next() => {}
        }
    }
}
