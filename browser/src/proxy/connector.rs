//! The proxy's connections to real servers: direct, or through the user's upstream proxy.

use std::error::Error as StdError;
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use anyhow::bail;
use futures_util::future::BoxFuture;
use hermes_agent::base::address::is_loopback;
use hermes_agent::engine::FailureKind;
use http::uri::Scheme;
use http::{Request, Uri, header};
use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::legacy::connect::{Connected, Connection, HttpConnector};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use rustls::CertificateError;
use tokio::net::TcpStream;
use tower_service::Service;
use url::Url;

pub const BRIDGE_REFUSAL: &str = "it is this browser's own bridge, which no page may reach";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

pub type BoxError = Box<dyn StdError + Send + Sync>;

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("{BRIDGE_REFUSAL}")]
    Bridge,
    #[error("the proxy did not carry it")]
    Proxy(#[source] BoxError),
}

#[derive(Clone)]
pub struct Connector(Arc<Routes>);

struct Routes {
    proxies: Matcher,
    /// A proxy from the environment or the system is for the outside world; one that was asked for is for everything.
    proxies_loopback: bool,
    forbidden_ports: Mutex<Vec<u16>>,
}

impl Connector {
    pub fn new(upstream: Option<&str>) -> anyhow::Result<Self> {
        let proxies = upstream.map_or_else(Matcher::from_system, |upstream| Matcher::builder().all(upstream).build());
        let scheme = proxies
            .intercept(&Uri::from_static("https://example.invalid"))
            .and_then(|found| found.uri().scheme_str().map(str::to_owned));
        if upstream.is_some() && !matches!(scheme.as_deref(), Some("http" | "socks5" | "socks5h")) {
            bail!("--proxy is not an HTTP or SOCKS5 proxy. Write it like http://host:3128 or socks5://host:1080.");
        }
        Ok(Self(Arc::new(Routes { proxies, proxies_loopback: upstream.is_some(), forbidden_ports: Mutex::default() })))
    }

    pub fn forbid_local_port(&self, port: u16) {
        self.0.forbidden_ports.lock().push(port);
    }

    /// By its spelling. A name that only resolves to this machine is caught on connecting.
    pub fn is_forbidden(&self, url: &Url) -> bool {
        is_loopback(url) && self.has_forbidden_port(url)
    }

    pub fn has_forbidden_port(&self, url: &Url) -> bool {
        url.port_or_known_default().is_some_and(|port| self.0.forbidden_ports.lock().contains(&port))
    }

    pub fn is_proxied(&self, url: &Url) -> bool {
        hermes_agent::base::origin::Origin::of(url)
            .and_then(|origin| self.0.proxy_for(&origin.as_str().parse().ok()?))
            .is_some()
    }

    /// Plain HTTP goes to an HTTP proxy as it is, with no tunnel to carry the proxy's password.
    pub fn add_proxy_credentials<B>(&self, request: &mut Request<B>) {
        let upstream = self.0.proxy_for(request.uri()).filter(|upstream| takes_plain_requests(upstream, request.uri()));
        if let Some(credentials) = upstream.as_ref().and_then(Intercept::basic_auth) {
            request.headers_mut().insert(header::PROXY_AUTHORIZATION, credentials.clone());
        }
    }
}

fn takes_plain_requests(upstream: &Intercept, target: &Uri) -> bool {
    upstream.uri().scheme() == Some(&Scheme::HTTP) && target.scheme() == Some(&Scheme::HTTP)
}

fn tcp() -> HttpConnector {
    let mut connector = HttpConnector::new();
    connector.enforce_http(false);
    connector.set_nodelay(true);
    connector.set_connect_timeout(Some(CONNECT_TIMEOUT));
    connector
}

impl Routes {
    fn proxy_for(&self, target: &Uri) -> Option<Intercept> {
        let upstream = self.proxies.intercept(target)?;
        (self.proxies_loopback || !target.to_string().parse().is_ok_and(|url| is_loopback(&url))).then_some(upstream)
    }

    async fn connect(&self, target: Uri) -> Result<Upstream, BoxError> {
        let upstream = self.proxy_for(&target);
        let stream = match &upstream {
            Some(upstream) => through(upstream, &target).await.map_err(Refusal::Proxy)?,
            None => self.directly(&target).await?,
        };
        let is_proxied = upstream.is_some_and(|upstream| takes_plain_requests(&upstream, &target));
        Ok(Upstream { io: TokioIo::new(stream), is_proxied })
    }

    async fn directly(&self, target: &Uri) -> Result<TcpStream, BoxError> {
        // Every name under .localhost is this machine, whatever the resolver thinks.
        let address = match target.host().filter(|host| host.ends_with(".localhost")) {
            Some(host) => target.to_string().replacen(host, "localhost", 1).parse()?,
            None => target.clone(),
        };
        let stream = tcp().call(address).await?.into_inner();
        let peer = stream.peer_addr()?;
        if peer.ip().to_canonical().is_loopback() && self.forbidden_ports.lock().contains(&peer.port()) {
            return Err(Refusal::Bridge.into());
        }
        Ok(stream)
    }
}

async fn through(upstream: &Intercept, target: &Uri) -> Result<TcpStream, BoxError> {
    let stream = match upstream.uri().scheme_str() {
        _ if takes_plain_requests(upstream, target) => tcp().call(upstream.uri().clone()).await?,
        Some("http") => {
            let tunnel = Tunnel::new(upstream.uri().clone(), tcp());
            upstream
                .basic_auth()
                .into_iter()
                .fold(tunnel, |tunnel, credentials| tunnel.with_auth(credentials.clone()))
                .call(target.clone())
                .await?
        }
        Some("socks5" | "socks5h") => {
            let port = target.port_u16().unwrap_or(if target.scheme() == Some(&Scheme::HTTPS) { 443 } else { 80 });
            let destination = format!("http://{}:{port}", target.host().unwrap_or_default()).parse()?;
            let socks = SocksV5::new(upstream.uri().clone(), tcp());
            upstream
                .raw_auth()
                .into_iter()
                .fold(socks, |socks, (user, password)| socks.with_auth(user.to_owned(), password.to_owned()))
                .call(destination)
                .await?
        }
        _ => return Err("only HTTP and SOCKS5 proxies are supported".into()),
    };
    Ok(stream.into_inner())
}

/// What kind of failure this is, and its cause in plain words.
pub fn diagnose(error: &(dyn StdError + 'static)) -> (FailureKind, String) {
    let mut prefix = "";
    let mut last = error.to_string();
    for cause in std::iter::successors(Some(error), |error| (*error).source()) {
        // A TLS error comes wrapped in two I/O errors, and `source` skips what one of those wraps.
        let io = std::iter::successors(cause.downcast_ref::<io::Error>(), |io| io.get_ref()?.downcast_ref()).last();
        let plain =
            match (cause.downcast_ref(), io.and_then(|io| io.get_ref()?.downcast_ref()), io.map(io::Error::kind)) {
                (Some(Refusal::Bridge), ..) => return (FailureKind::Blocked, BRIDGE_REFUSAL.to_owned()),
                (Some(Refusal::Proxy(_)), ..) => {
                    prefix = "the proxy did not carry it: ";
                    continue;
                }
                (_, Some(rustls::Error::InvalidCertificate(problem)), _) => {
                    return (FailureKind::Certificate, format!("its certificate {}", certificate_problem(problem)));
                }
                (_, Some(_), _) => "no secure connection could be agreed; the server may not speak https",
                (.., Some(io::ErrorKind::ConnectionRefused)) => "the connection was refused",
                (.., Some(io::ErrorKind::TimedOut)) => "the connection timed out",
                (.., Some(io::ErrorKind::NetworkUnreachable | io::ErrorKind::HostUnreachable)) => {
                    "the network is unreachable"
                }
                (.., Some(io::ErrorKind::ConnectionReset | io::ErrorKind::UnexpectedEof)) => {
                    "the server closed the connection"
                }
                _ if cause.to_string() == "dns error" => "its host name was not found",
                _ => {
                    last = cause.to_string();
                    continue;
                }
            };
        return (FailureKind::Network, format!("{prefix}{plain}"));
    }
    (FailureKind::Network, format!("{prefix}{last}"))
}

fn certificate_problem(problem: &CertificateError) -> &'static str {
    match problem {
        CertificateError::Expired | CertificateError::ExpiredContext { .. } => "has expired",
        CertificateError::NotValidYet | CertificateError::NotValidYetContext { .. } => "is not valid yet",
        CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. } => "is for another host",
        CertificateError::Revoked => "has been revoked",
        _ => "is not signed by a trusted authority",
    }
}

impl Service<Uri> for Connector {
    type Response = Upstream;
    type Error = BoxError;
    type Future = BoxFuture<'static, Result<Upstream, BoxError>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, target: Uri) -> Self::Future {
        let routes = self.0.clone();
        Box::pin(async move { routes.connect(target).await })
    }
}

/// A connection that can tell hyper to write whole URLs on it, as an HTTP proxy wants them.
pub struct Upstream {
    io: TokioIo<TcpStream>,
    is_proxied: bool,
}

impl Connection for Upstream {
    fn connected(&self) -> Connected {
        self.io.inner().connected().proxy(self.is_proxied)
    }
}

impl Read for Upstream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: ReadBufCursor<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_read(context, buffer)
    }
}

impl Write for Upstream {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.io).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_shutdown(context)
    }
}
