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
mod log;
mod mock;
mod page_files;
mod sign_in;
mod tunnel;
mod unverified;

use std::collections::HashMap;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use anyhow::Context;
use authority::Authority;
use connector::Connector;
pub use exchange::refuse_early;
use hermes_agent::browser::Events;
use hermes_agent::engine::{Policy, RequestId};
use hermes_agent::limits::AllowedOrigins;
use hermes_agent::text::random_hex;
use hyper_util::client::legacy::Client;
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use ledger::Ledger;
pub use ledger::{Purpose, Ticket};
pub use page_files::PageFile;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;
use url::Url;

#[derive(Clone, Deserialize, Serialize)]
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
    client: Client<Connector, body::Body>,
    /// For origins with a certificate exception. Its connections must never serve the other's requests.
    unverifying_client: Client<Connector, body::Body>,
    policy: Mutex<Arc<Policy>>,
    pub log: log::Log,
    page_files: page_files::PageFiles,
    running_downloads: Mutex<HashMap<RequestId, CancellationToken>>,
    /// Told an address that a cookie has just been set for.
    on_cookie: Box<dyn Fn(Url) + Send + Sync>,
    ledger: Ledger,
    pub sign_ins: sign_in::SignIns,
    origins: AllowedOrigins,
    downloads: PathBuf,
    events: Events,
    requests: AtomicU64,
}

impl RelayConfig {
    pub fn has_proxy(&self) -> bool {
        self.proxy.is_some()
            || Matcher::from_env().intercept(&http::Uri::from_static("https://example.invalid")).is_some()
    }
}

fn crypto() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::aws_lc_rs::default_provider())
}

fn client(connector: Connector) -> Client<Connector, body::Body> {
    Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .http1_title_case_headers(true)
        .http1_ignore_invalid_headers_in_responses(true)
        .build(connector)
}

impl Relay {
    pub fn start(
        config: RelayConfig,
        events: Events,
        on_cookie: impl Fn(Url) + Send + Sync + 'static,
    ) -> anyhow::Result<Arc<Self>> {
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
            client: client(connector.clone()),
            unverifying_client: client(connector.unverifying()),
            policy: Mutex::default(),
            log: log::Log::default(),
            page_files: page_files::PageFiles::default(),
            running_downloads: Mutex::default(),
            on_cookie: Box::new(on_cookie),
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

    pub fn policy(&self) -> Arc<Policy> {
        self.policy.lock().clone()
    }

    pub fn set_policy(&self, policy: Policy) {
        *self.policy.lock() = Arc::new(policy);
    }

    pub fn cancel_download(&self, id: RequestId) {
        self.running_downloads.lock().get(&id).into_iter().for_each(CancellationToken::cancel);
    }

    /// Says whose the next request for `url` is.
    pub fn expect(&self, url: &Url, ticket: Ticket) {
        self.ledger.expect(url, ticket);
    }

    /// Servo opens WebSockets by itself, so they are judged before it does. Gives the reason to refuse.
    pub fn refuses_socket(&self, url: &Url) -> Option<String> {
        let policy = self.policy();
        let cause = match () {
            // Any name may resolve to this machine, and Servo does not say what one did.
            () if self.connector.has_forbidden_port(url) => connector::BRIDGE_REFUSAL,
            () if self.connector.is_proxied(url) => "a WebSocket would bypass the proxy",
            () if policy.offline => "the browser is offline",
            () => return self.refuses(url, &policy),
        };
        Some(cause.to_owned())
    }

    fn refuses(&self, url: &Url, policy: &Policy) -> Option<String> {
        if self.connector.is_forbidden(url) {
            return Some(connector::BRIDGE_REFUSAL.to_owned());
        }
        (!self.origins.allows(url)).then(|| self.origins.refusal(url)).or_else(|| policy.blocks(url).map(str::to_owned))
    }
}
