//! The loopback proxy that all page traffic passes.
//!
//! Servo shows its embedder no response, status, redirect or download. So it is pointed at this
//! proxy and made to trust a certificate authority that lives only in this process. The relay
//! verifies the real servers itself.

mod authority;
mod body;
mod connector;
mod download;
mod exchange;
mod ledger;
mod sign_in;
mod tunnel;

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use anyhow::Context;
use authority::Authority;
use connector::Connector;
use hermes_agent::browser::Events;
use hermes_agent::limits::AllowedOrigins;
use hermes_agent::text::random_hex;
use hyper_util::client::legacy::Client;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use ledger::Ledger;
pub use ledger::{Purpose, Ticket};
use url::Url;

pub struct RelayConfig {
    pub origins: AllowedOrigins,
    pub proxy: Option<String>,
    pub ca_file: Option<PathBuf>,
    pub downloads: PathBuf,
}

pub struct Relay {
    port: u16,
    /// Keeps other programs on this machine from using the relay.
    password: String,
    authority: Authority,
    extra_roots_pem: String,
    connector: Connector,
    client: Client<Connector, hyper::body::Incoming>,
    ledger: Ledger,
    pub sign_ins: sign_in::SignIns,
    origins: AllowedOrigins,
    downloads: PathBuf,
    events: Events,
    requests: AtomicU64,
}

fn crypto() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::aws_lc_rs::default_provider())
}

impl Relay {
    pub fn start(config: RelayConfig, events: Events) -> anyhow::Result<Arc<Self>> {
        let read_roots = |path: &PathBuf| {
            std::fs::read_to_string(path)
                .with_context(|| format!("Cannot read --ca-file {} as PEM text", path.display()))
        };
        let extra_roots_pem = config.ca_file.as_ref().map(read_roots).transpose()?;
        let connector = Connector::new(config.proxy.as_deref(), extra_roots_pem.as_deref())?;
        let listener =
            TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).context("Cannot listen on the loopback interface")?;
        listener.set_nonblocking(true)?;
        let relay = Arc::new(Self {
            port: listener.local_addr()?.port(),
            password: random_hex(16),
            authority: Authority::new()?,
            extra_roots_pem: extra_roots_pem.unwrap_or_default(),
            client: Client::builder(TokioExecutor::new())
                .pool_timer(TokioTimer::new())
                .http1_title_case_headers(true)
                .http1_ignore_invalid_headers_in_responses(true)
                .build(connector.clone()),
            connector,
            ledger: Ledger::default(),
            sign_ins: sign_in::SignIns::default(),
            origins: config.origins,
            downloads: config.downloads,
            events,
            requests: AtomicU64::new(0),
        });
        tokio::spawn(tunnel::serve(relay.clone(), tokio::net::TcpListener::from_std(listener)?));
        Ok(relay)
    }

    pub fn proxy_url(&self) -> String {
        format!("http://{}:{}@127.0.0.1:{}", tunnel::USER, self.password, self.port)
    }

    /// The roots for Servo to trust beside the system's: the relay's own, and for WebSockets the user's.
    pub fn roots_pem(&self) -> String {
        format!("{}\n{}", self.authority.pem(), self.extra_roots_pem)
    }

    /// Puts the bridge's port out of every page's reach.
    pub fn keep_pages_from(&self, port: u16) {
        self.connector.forbid_local_port(port);
    }

    /// Says whose the next request for `url` is.
    pub fn expect(&self, url: &Url, ticket: Ticket) {
        self.ledger.expect(url, ticket);
    }

    /// Servo opens WebSockets by itself, so they are judged before it does. Gives the reason to refuse.
    pub fn refuses_socket(&self, url: &Url) -> Option<String> {
        // Any name may resolve to this machine, and Servo does not say what one did.
        (self.connector.has_forbidden_port(url).then(|| connector::BRIDGE_REFUSAL.to_owned()))
            .or_else(|| self.refuses(url))
            .or_else(|| self.connector.is_proxied(url).then(|| "a WebSocket would bypass the proxy".to_owned()))
    }

    fn refuses(&self, url: &Url) -> Option<String> {
        if self.connector.is_forbidden(url) {
            return Some(connector::BRIDGE_REFUSAL.to_owned());
        }
        (!self.origins.allows(url)).then(|| self.origins.refusal(url))
    }
}
