//! Servo's side of the proxy: every connection is a CONNECT, with plain HTTP or TLS inside.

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

use super::{Proxy, body, exchange};

pub const USER: &str = "servo";
const TLS_HANDSHAKE: u8 = 0x16;

pub async fn serve(proxy: Arc<Proxy>, listener: TcpListener) {
    loop {
        let stream = hermes_bridge::accept(&listener).await;
        let proxy = proxy.clone();
        let service = service_fn(move |request| std::future::ready(Ok::<_, Infallible>(open(&proxy, request))));
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service).with_upgrades());
    }
}

fn open(proxy: &Arc<Proxy>, request: Request<Incoming>) -> Response<body::Body> {
    let expected = format!("Basic {}", BASE64_STANDARD.encode(format!("{USER}:{}", proxy.password)));
    let is_servo = request
        .headers()
        .get(header::PROXY_AUTHORIZATION)
        .is_some_and(|given| given.as_bytes().ct_eq(expected.as_bytes()).into());
    let target = match request.uri().authority() {
        Some(target) if is_servo && request.method() == Method::CONNECT => target.clone(),
        _ => return body::empty(StatusCode::FORBIDDEN),
    };
    let proxy = proxy.clone();
    tokio::spawn(async move {
        if let Err(error) = serve_tunnel(proxy, target, request).await {
            tracing::debug!("A tunnel ended: {error:#}");
        }
    });
    body::empty(StatusCode::OK)
}

async fn serve_tunnel(proxy: Arc<Proxy>, target: Authority, request: Request<Incoming>) -> anyhow::Result<()> {
    let mut stream = BufReader::new(TokioIo::new(hyper::upgrade::on(request).await?));
    if stream.fill_buf().await?.first() == Some(&TLS_HANDSHAKE) {
        let stream = TlsAcceptor::from(proxy.authority.server_for(target.host())?).accept(stream).await?;
        serve_requests(proxy, Scheme::HTTPS, stream).await
    } else {
        serve_requests(proxy, Scheme::HTTP, stream).await
    }
}

async fn serve_requests(
    proxy: Arc<Proxy>,
    scheme: Scheme,
    stream: impl AsyncRead + AsyncWrite + Unpin,
) -> anyhow::Result<()> {
    let service = service_fn(move |request| exchange::forward(proxy.clone(), scheme.clone(), request));
    Ok(http1::Builder::new()
        .auto_date_header(false)
        .max_headers(500)
        .serve_connection(TokioIo::new(stream), service)
        .await?)
}
