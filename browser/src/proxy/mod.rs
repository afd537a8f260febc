//! The loopback proxy that all page traffic passes.
//!
//! Servo shows its embedder no response, status, redirect or download. So it is pointed at this
//! proxy and made to trust a certificate authority that lives only in this process. The proxy
//! verifies the real servers itself.

mod authority;
mod body;
mod connector;
mod download;
mod exchange;
mod hold;
mod interception;
mod log;
mod mock;
mod observer;
mod page_files;
mod request_matcher;
mod sign_in;
mod tls;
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
use hermes_agent::base::text::random_hex;
use hermes_agent::engine::{EventSink, Policy, RequestId};
use hermes_agent::policy::AllowedOrigins;
use hyper_util::client::proxy::matcher::Matcher;
pub use page_files::PageFile;
use parking_lot::Mutex;
use request_matcher::RequestMatcher;
pub use request_matcher::{Purpose, RequestInfo};
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;
use url::Url;
#[cfg(servo_patched)]
pub use {log::listed_headers, observer::load_failure};

#[derive(Clone, Deserialize, Serialize)]
pub struct ProxyConfig {
    pub origins: AllowedOrigins,
    pub upstream: Option<String>,
    pub ca_file: Option<PathBuf>,
    pub downloads: PathBuf,
}

pub struct Proxy {
    port: u16,
    /// Keeps other programs on this machine from using the proxy.
    password: String,
    authority: Authority,
    extra_roots_pem: String,
    connector: Connector,
    clients: tls::Clients,
    policy: Mutex<Arc<Policy>>,
    pub log: log::Log,
    pub held: hold::HeldRequests,
    pub observer: observer::Observer,
    page_files: page_files::PageFiles,
    /// The addresses of the last PDFs that were passed on, each with its `Content-Disposition`.
    last_pdfs: Mutex<Vec<(Url, String)>>,
    running_downloads: Mutex<HashMap<RequestId, CancellationToken>>,
    /// Told an address that a cookie has just been set for.
    on_cookie: Box<dyn Fn(Url) + Send + Sync>,
    request_matcher: RequestMatcher,
    pub sign_ins: sign_in::SignIns,
    pub origins: AllowedOrigins,
    downloads: PathBuf,
    events: EventSink,
    requests: AtomicU64,
}

impl ProxyConfig {
    pub fn has_proxy(&self) -> bool {
        self.upstream.is_some()
            || Matcher::from_env().intercept(&http::Uri::from_static("https://example.invalid")).is_some()
    }
}

/// Servo refuses such a load before the proxy sees it, and shows an error page as if that had come.
pub fn has_barred_port(url: &Url) -> bool {
    net::fetch::methods::should_request_be_blocked_due_to_a_bad_port(&url.clone().into())
}

fn crypto() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::aws_lc_rs::default_provider())
}

impl Proxy {
    pub fn start(
        config: ProxyConfig,
        events: EventSink,
        on_cookie: impl Fn(Url) + Send + Sync + 'static,
    ) -> anyhow::Result<Arc<Self>> {
        let read_roots = |path: &PathBuf| {
            std::fs::read_to_string(path)
                .with_context(|| format!("Cannot read --ca-file {} as PEM text", path.display()))
        };
        let extra_roots_pem = config.ca_file.as_ref().map(read_roots).transpose()?;
        let connector = Connector::new(config.upstream.as_deref())?;
        let clients = tls::Clients::new(connector.clone(), extra_roots_pem.as_deref())?;
        let listener =
            TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).context("Cannot listen on the loopback interface")?;
        listener.set_nonblocking(true)?;
        let proxy = Arc::new(Self {
            port: listener.local_addr()?.port(),
            password: random_hex(16),
            authority: Authority::new()?,
            extra_roots_pem: extra_roots_pem.unwrap_or_default(),
            clients,
            policy: Mutex::default(),
            log: log::Log::default(),
            held: hold::HeldRequests::default(),
            observer: observer::Observer::new(events.clone()),
            page_files: page_files::PageFiles::default(),
            running_downloads: Mutex::default(),
            last_pdfs: Mutex::default(),
            on_cookie: Box::new(on_cookie),
            connector,
            request_matcher: RequestMatcher::default(),
            sign_ins: sign_in::SignIns::default(),
            origins: config.origins,
            downloads: config.downloads,
            events,
            requests: AtomicU64::new(0),
        });
        tokio::spawn(tunnel::serve(proxy.clone(), tokio::net::TcpListener::from_std(listener)?));
        Ok(proxy)
    }

    pub fn proxy_url(&self) -> String {
        format!("http://{}:{}@127.0.0.1:{}", tunnel::USER, self.password, self.port)
    }

    /// The roots for Servo to trust beside the system's: the proxy's own, and for WebSockets the user's.
    pub fn roots_pem(&self) -> String {
        format!("{}\n{}", self.authority.pem(), self.extra_roots_pem)
    }

    /// Puts the bridge's port out of every page's reach.
    pub fn block_local_port(&self, port: u16) {
        self.connector.forbid_local_port(port);
    }

    pub fn policy(&self) -> Arc<Policy> {
        self.policy.lock().clone()
    }

    pub fn set_policy(&self, policy: Policy) {
        *self.policy.lock() = Arc::new(policy);
    }

    pub fn cancel_download(&self, id: RequestId) {
        if let Some(download) = self.running_downloads.lock().get(&id) {
            download.cancel();
        }
    }

    /// Says whose the next request for `url` is.
    pub fn expect(&self, url: &Url, info: RequestInfo) {
        self.request_matcher.expect(url, info);
    }

    /// Servo opens WebSockets by itself, so they are judged before it does. Gives the reason to refuse.
    pub fn refuses_socket(&self, url: &Url) -> Option<String> {
        let policy = self.policy();
        // Any name may resolve to this machine, and Servo does not say what one did.
        let cause = if self.connector.has_forbidden_port(url) {
            connector::BRIDGE_REFUSAL
        } else if self.connector.is_proxied(url) {
            "a WebSocket would bypass the proxy"
        } else if policy.offline {
            "the browser is offline"
        } else {
            return self.refuses(url, &policy);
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
