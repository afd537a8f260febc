//! Response bodies. All of them stream: the proxy holds no more than a chunk of any.

use std::io;
use std::pin::Pin;
use std::sync::LazyLock;

use async_compression::tokio::bufread::{BrotliDecoder, GzipDecoder, ZlibDecoder, ZstdDecoder};
use bytes::Bytes;
use futures_util::TryStreamExt;
use hermes_agent::engine::Event;
use http::{HeaderMap, HeaderValue, Response, StatusCode, header};
use http_body::Frame;
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use regex::bytes::Regex;
use tokio::io::AsyncRead;
use tokio_util::io::{ReaderStream, StreamReader};

use super::exchange::Exchange;

pub type Body = UnsyncBoxBody<Bytes, io::Error>;

pub const PDF: &str = "application/pdf";

static CLOSED_ROOT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i-u)shadowrootmode\s*=\s*["']?closed"#).expect("a constant"));
/// How much of a chunk's end is looked at again with the next, for a match that spans the two.
const OVERLAP: usize = 32;

pub fn empty(status: StatusCode) -> Response<Body> {
    let mut response = Response::new(Body::default());
    *response.status_mut() = status;
    response
}

pub fn full(bytes: impl Into<Bytes>) -> Body {
    Full::new(bytes.into()).map_err(|never| match never {}).boxed_unsync()
}

pub fn streamed(body: hyper::body::Incoming) -> Body {
    body.map_err(io::Error::other).boxed_unsync()
}

/// The body, cut off once `end` has come.
pub fn until(end: impl Future<Output = ()> + Send + 'static, body: Body) -> Body {
    if http_body::Body::is_end_stream(&body) {
        return body;
    }
    let frames = futures_util::StreamExt::take_until(http_body_util::BodyStream::new(body), end);
    StreamBody::new(frames).boxed_unsync()
}

pub fn passed_through(exchange: Exchange, response: Response<Body>) -> Response<Body> {
    let keep_open = move |error| {
        let _open = &exchange;
        error
    };
    response.map(|body| body.map_err(keep_open).boxed_unsync())
}

/// A page, decompressed here rather than in Servo so that its markup can be looked at on the way.
pub fn document(exchange: Exchange, response: Response<Body>) -> Response<Body> {
    let (mut head, body) = response.into_parts();
    let essence = media_type(&head.headers);
    if !is_shown_by_servo(&essence) || essence.ends_with("json") {
        // Servo shows "Unknown content type" for these, and JSON as a widget that hides the text.
        let charset = head
            .headers
            .get(header::CONTENT_TYPE)
            .and_then(|given| given.to_str().ok()?.split_once(';'))
            .map_or("charset=utf-8", |(_, rest)| rest);
        if let Ok(plain) = HeaderValue::from_str(&format!("text/plain;{charset}")) {
            head.headers.insert(header::CONTENT_TYPE, plain);
        }
    }
    let mut tail = Vec::new();
    let chunks = ReaderStream::with_capacity(decoded(&mut head.headers, body), 64 << 10).map_ok(move |chunk| {
        tail.extend_from_slice(&chunk[..chunk.len().min(OVERLAP)]);
        if CLOSED_ROOT.is_match(&chunk) || CLOSED_ROOT.is_match(&tail) {
            exchange.emit(Event::ClosedRootsDeclared);
        }
        tail = chunk[chunk.len().saturating_sub(OVERLAP)..].to_vec();
        Frame::data(chunk)
    });
    Response::from_parts(head, StreamBody::new(chunks).boxed_unsync())
}

/// The body without its content encoding, and the headers made to say so.
pub fn decoded(headers: &mut HeaderMap, body: Body) -> Pin<Box<dyn AsyncRead + Send>> {
    let is_empty = http_body::Body::is_end_stream(&body);
    let raw = StreamReader::new(body.into_data_stream());
    if is_empty {
        return Box::pin(raw);
    }
    let encoding = headers.get(header::CONTENT_ENCODING).map(|encoding| encoding.as_bytes().to_ascii_lowercase());
    let reader: Pin<Box<dyn AsyncRead + Send>> = match encoding.as_deref() {
        Some(b"gzip" | b"x-gzip") => Box::pin(GzipDecoder::new(raw)),
        Some(b"br") => Box::pin(BrotliDecoder::new(raw)),
        Some(b"deflate") => Box::pin(ZlibDecoder::new(raw)),
        Some(b"zstd") => Box::pin(ZstdDecoder::new(raw)),
        _ => return Box::pin(raw),
    };
    headers.remove(header::CONTENT_ENCODING);
    headers.remove(header::CONTENT_LENGTH);
    reader
}

/// The content type without its parameters, or "" if there is none.
pub fn media_type(headers: &HeaderMap) -> String {
    let given = headers.get(header::CONTENT_TYPE).and_then(|given| given.to_str().ok()).unwrap_or_default();
    given.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

pub fn is_shown_by_servo(media_type: &str) -> bool {
    let shown = [
        "",
        "text/html",
        "text/plain",
        "text/css",
        "text/xml",
        "application/xml",
        "text/javascript",
        "application/javascript",
        "application/json",
    ];
    shown.contains(&media_type)
        || (media_type == PDF && hermes_agent::SERVO_IS_PATCHED)
        || media_type.starts_with("image/")
        || media_type.ends_with("+xml")
        || media_type.ends_with("+json")
}
