//! Servo's side of the relay: every connection is a CONNECT, with plain HTTP or TLS inside.

use std::convert::Infallible;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::uri::{Authority, Scheme};
use http::{Method, Request, Response, StatusCode, header};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use subtle::ConstantTimeEq;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;

use super::{Relay, body, exchange};

pub const USER: &str = "servo";
const TLS_HANDSHAKE: u8 = 0x16;

pub async fn serve(relay: Arc<Relay>, listener: TcpListener) {
    loop {
        let stream = hermes_bridge::accept(&listener).await;
        let relay = relay.clone();
        let service = service_fn(move |request| std::future::ready(Ok::<_, Infallible>(open(&relay, request))));
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service).with_upgrades());
    }
}

fn open(relay: &Arc<Relay>, request: Request<Incoming>) -> Response<body::Body> {
    let expected = format!("Basic {}", BASE64_STANDARD.encode(format!("{USER}:{}", relay.password)));
    let is_servo = request
        .headers()
        .get(header::PROXY_AUTHORIZATION)
        .is_some_and(|given| given.as_bytes().ct_eq(expected.as_bytes()).into());
    let Some(target) = request.uri().authority().filter(|_| is_servo && request.method() == Method::CONNECT).cloned()
    else {
        return body::empty(StatusCode::FORBIDDEN);
    };
    let relay = relay.clone();
    tokio::spawn(async move {
        if let Err(error) = carry(relay, target, request).await {
            log::debug!("A tunnel ended: {error:#}");
        }
    });
    body::empty(StatusCode::OK)
}

async fn carry(relay: Arc<Relay>, target: Authority, request: Request<Incoming>) -> anyhow::Result<()> {
    let mut stream = BufReader::new(TokioIo::new(hyper::upgrade::on(request).await?));
    if stream.fill_buf().await?.first() == Some(&TLS_HANDSHAKE) {
        let stream = TlsAcceptor::from(relay.authority.server_for(target.host())?).accept(stream).await?;
        serve_requests(relay, Scheme::HTTPS, stream).await
    } else {
        serve_requests(relay, Scheme::HTTP, stream).await
    }
}

async fn serve_requests(
    relay: Arc<Relay>,
    scheme: Scheme,
    stream: impl AsyncRead + AsyncWrite + Unpin,
) -> anyhow::Result<()> {
    let service = service_fn(move |request| exchange::forward(relay.clone(), scheme.clone(), request));
    Ok(http1::Builder::new()
        .auto_date_header(false)
        .max_headers(500)
        .serve_connection(TokioIo::new(stream), service)
        .await?)
}
