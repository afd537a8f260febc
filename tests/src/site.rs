//! One origin on loopback. Its pages report what happened to them by calling `report(text)`.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::Body;
use axum::http::{HeaderMap, Method, Response};
use futures_util::{FutureExt, StreamExt, stream};
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use rcgen::PublicKeyData;
use rustls::pki_types::PrivatePkcs8KeyDer;
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;

use crate::{RUNTIME, eventually};

const PRELUDE: &str = "<!doctype html><meta charset=utf-8><title>Test page</title><script>const report = (text) => \
                       void fetch('/report', {method: 'POST', body: String(text), keepalive: true})</script>";

#[derive(Clone, Debug)]
pub struct Request {
    pub method: Method,
    pub path: String,
    pub query: String,
    /// The port that its connection came from.
    pub peer: u16,
    pub headers: HeaderMap,
    pub body: String,
}

#[derive(Clone, Default)]
pub struct Answer {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    delay: Duration,
    /// The body is sent this many times over, and then the answer ends so.
    stream: Option<(usize, Ending)>,
}

#[derive(Clone, Copy)]
pub enum Ending {
    Whole,
    Broken,
    Never,
}

impl Answer {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, body: body.into(), ..Self::default() }
    }

    pub fn page(html: &str) -> Self {
        Self::new(200, format!("{PRELUDE}{html}")).header("content-type", "text/html")
    }

    pub fn redirect(to: &str) -> Self {
        Self::new(302, "").header("location", to)
    }

    pub fn never() -> Self {
        Self::new(200, "").after(3_600_000)
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn streamed(self, times: usize, ending: Ending) -> Self {
        Self { stream: Some((times, ending)), ..self }
    }

    pub fn after(self, milliseconds: u64) -> Self {
        Self { delay: Duration::from_millis(milliseconds), ..self }
    }
}

type Route = Box<dyn Fn(&Request) -> Answer + Send>;

#[derive(Default)]
struct Records {
    routes: HashMap<String, Route>,
    fallback: Option<Route>,
    requests: Vec<Request>,
}

pub struct Site {
    pub origin: String,
    /// The certificate of an https site.
    pub pem: String,
    /// Its key, as a DER `SubjectPublicKeyInfo`.
    pub public_key: Vec<u8>,
    records: Arc<Mutex<Records>>,
    server: tokio::task::JoinHandle<()>,
}

impl Drop for Site {
    fn drop(&mut self) {
        self.server.abort();
    }
}

impl Site {
    /// `scheme_and_host` is, for example, `http://127.0.0.1` or `https://localhost`.
    pub fn start(scheme_and_host: &str) -> Self {
        let listener = RUNTIME
            .block_on(TcpListener::bind(if scheme_and_host.ends_with("[::1]") { "[::1]:0" } else { "127.0.0.1:0" }))
            .unwrap();
        let origin = format!("{scheme_and_host}:{}", listener.local_addr().unwrap().port());
        let (certificate, tls) = scheme_and_host.strip_prefix("https://").map(self_signed).unzip();
        let records = Arc::<Mutex<Records>>::default();
        let shared = records.clone();
        let server = RUNTIME.spawn(async move {
            while let Ok((stream, peer)) = listener.accept().await {
                stream.set_nodelay(true).unwrap();
                let (records, tls) = (shared.clone(), tls.clone());
                tokio::spawn(async move {
                    let service =
                        hyper::service::service_fn(move |request| answer(records.clone(), peer.port(), request));
                    let server = auto::Builder::new(TokioExecutor::new());
                    match tls {
                        Some(tls) => server.serve_connection(TokioIo::new(tls.accept(stream).await?), service).await,
                        None => server.serve_connection(TokioIo::new(stream), service).await,
                    }
                });
            }
        });
        let (pem, public_key) = certificate.unwrap_or_default();
        Self { origin, pem, public_key, records, server }
    }

    pub fn handle(&self, path: &str, route: impl Fn(&Request) -> Answer + Send + 'static) -> String {
        self.records.lock().unwrap().routes.insert(path.to_owned(), Box::new(route));
        format!("{}{path}", self.origin)
    }

    /// Answers the paths that have no route of their own.
    pub fn handle_others(&self, route: impl Fn(&Request) -> Answer + Send + 'static) {
        self.records.lock().unwrap().fallback = Some(Box::new(route));
    }

    pub fn route(&self, path: &str, answer: Answer) -> String {
        self.handle(path, move |_| answer.clone())
    }

    pub fn page(&self, html: &str) -> String {
        let path = format!("/page{}", self.records.lock().unwrap().routes.len());
        self.route(&path, Answer::page(html))
    }

    pub fn requests(&self) -> Vec<Request> {
        self.records.lock().unwrap().requests.clone()
    }

    #[track_caller]
    pub fn request_for(&self, path: &str) -> Request {
        eventually(&format!("a request for {path}"), || {
            self.requests().into_iter().rfind(|request| request.path == path)
        })
    }

    /// An action waits for the requests that it makes, so after one these are complete.
    pub fn reports(&self) -> Vec<String> {
        self.requests().into_iter().filter(|request| request.path == "/report").map(|request| request.body).collect()
    }

    #[track_caller]
    pub fn await_report(&self, text: &str) {
        eventually(&format!("the report {text:?}"), || {
            self.reports().iter().any(|report| report == text).then_some(())
        });
    }
}

fn self_signed(host: &str) -> ((String, Vec<u8>), TlsAcceptor) {
    let made = rcgen::generate_simple_self_signed([host.to_owned()]).unwrap();
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let builder = rustls::ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    let mut config = builder.with_no_client_auth().with_single_cert(vec![made.cert.der().clone()], key.into()).unwrap();
    config.alpn_protocols = vec![b"h2".to_vec()];
    ((made.cert.pem(), made.signing_key.subject_public_key_info()), TlsAcceptor::from(Arc::new(config)))
}

async fn answer(
    records: Arc<Mutex<Records>>,
    peer: u16,
    request: hyper::Request<hyper::body::Incoming>,
) -> Result<Response<Body>, Infallible> {
    let (head, body) = request.into_parts();
    let body = axum::body::to_bytes(Body::new(body), usize::MAX).await.unwrap_or_default();
    let request = Request {
        method: head.method,
        path: head.uri.path().to_owned(),
        query: head.uri.query().unwrap_or_default().to_owned(),
        peer,
        headers: head.headers,
        body: String::from_utf8_lossy(&body).into_owned(),
    };
    let answer = {
        let mut records = records.lock().unwrap();
        records.requests.push(request.clone());
        match records.routes.get(&request.path).or(records.fallback.as_ref()) {
            Some(route) => route(&request),
            None if request.path == "/report" => Answer::new(200, ""),
            None => Answer::page("<h1>Not here</h1>").status(404),
        }
    };
    tokio::time::sleep(answer.delay).await;
    let response = answer
        .headers
        .iter()
        .fold(Response::builder().status(answer.status), |response, (name, value)| response.header(name, value));
    let bytes = axum::body::Bytes::from(answer.body);
    let Some((times, ending)) = answer.stream else { return Ok(response.body(Body::from(bytes)).unwrap()) };
    let end = stream::once(async move {
        match ending {
            Ending::Whole => Ok(Default::default()),
            // Later, so that what came before is sent.
            Ending::Broken => {
                Err(tokio::time::sleep(Duration::from_millis(100)).map(|()| std::io::Error::other("broken")).await)
            }
            Ending::Never => std::future::pending().await,
        }
    });
    Ok(response.body(Body::from_stream(stream::repeat(bytes).take(times).map(Ok).chain(end))).unwrap())
}
