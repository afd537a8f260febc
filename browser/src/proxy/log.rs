//! The network log: each tab's latest requests, with the start of their bodies as they came over the wire.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::sync::{Arc, Weak};
use std::time::Instant;

use hermes_agent::base::ids::TabId;
use hermes_agent::engine::{Bodies, Headers, HttpMessage, NetworkEntry, RequestId};
use http::{HeaderMap, HeaderValue, header};
use http_body_util::BodyExt;
use parking_lot::Mutex;
use tokio::io::AsyncReadExt;
use url::Url;

use super::body::{self, Body};

const MAX_PER_TAB: usize = 500;
const MAX_BODY_BYTES: usize = 256 << 10;
const MAX_DECODED_BYTES: u64 = 2 << 20;
/// Of all tabs together. The oldest bodies go first.
const MAX_KEPT_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct Log(Mutex<Logs>);

#[derive(Default)]
struct Logs {
    tabs: HashMap<TabId, VecDeque<LogHandle>>,
    with_bodies: VecDeque<(Weak<Mutex<NetworkEntry>>, usize)>,
    body_bytes: usize,
}

#[derive(Clone)]
pub struct LogHandle {
    logged: Arc<Mutex<NetworkEntry>>,
    began: Instant,
}

#[derive(Clone, Copy)]
pub enum Side {
    Request,
    Response,
}

impl Side {
    fn of(self, logged: &mut NetworkEntry) -> &mut HttpMessage {
        match self {
            Self::Request => &mut logged.request,
            Self::Response => &mut logged.response,
        }
    }
}

impl Log {
    pub fn open_tab(&self, tab: TabId) {
        self.0.lock().tabs.entry(tab).or_default();
    }

    pub fn close_tab(&self, tab: TabId) {
        self.0.lock().tabs.remove(&tab);
    }

    pub fn begin(&self, tab: Option<TabId>, id: RequestId, method: &http::Method, url: &Url) -> LogHandle {
        let logged = NetworkEntry {
            id,
            method: method.to_string(),
            url: url.clone(),
            started: chrono::Utc::now(),
            request: HttpMessage::default(),
            status: None,
            version: "HTTP/1.1".to_owned(),
            response: HttpMessage::default(),
            waited: None,
            took: None,
            failure: None,
            is_mocked: false,
        };
        let entry = LogHandle { logged: Arc::new(Mutex::new(logged)), began: Instant::now() };
        if let Some(entries) = self.0.lock().tabs.get_mut(&tab.unwrap_or(TabId::NONE)) {
            entries.drain(..entries.len().saturating_sub(MAX_PER_TAB - 1));
            entries.push_back(entry.clone());
        }
        entry
    }

    pub fn end(&self, entry: &LogHandle) {
        let bytes = entry.update(|logged, elapsed| {
            logged.took = Some(elapsed);
            logged.request.body.shrink_to_fit();
            logged.response.body.shrink_to_fit();
            logged.request.body.len() + logged.response.body.len()
        });
        let logs = &mut *self.0.lock();
        // Counted as at least a little, so that the list of them is bounded too.
        logs.with_bodies.push_back((Arc::downgrade(&entry.logged), bytes + size_of::<NetworkEntry>()));
        logs.body_bytes += bytes + size_of::<NetworkEntry>();
        while let Some((oldest, bytes)) = logs.with_bodies.pop_front_if(|_| logs.body_bytes > MAX_KEPT_BYTES) {
            logs.body_bytes -= bytes;
            if let Some(logged) = oldest.upgrade() {
                let logged = &mut *logged.lock();
                logged.request.body = Vec::new();
                logged.response.body = Vec::new();
            }
        }
    }

    /// Bodies are decompressed only now, since most are never asked for.
    pub fn read(&self, tab: TabId, bodies: Bodies) -> impl Future<Output = Vec<NetworkEntry>> + use<> {
        let mut entries: Vec<_> =
            self.0.lock().tabs.get(&tab).into_iter().flatten().map(|entry| entry.logged.lock().clone()).collect();
        async move {
            for logged in &mut entries {
                let is_wanted = bodies == Bodies::All || bodies == Bodies::Of(logged.id);
                for message in [&mut logged.request, &mut logged.response] {
                    message.is_cut = (message.body.len() as u64) < message.bytes;
                    let raw = std::mem::take(&mut message.body);
                    if is_wanted {
                        decode(message, raw).await;
                    }
                }
            }
            entries
        }
    }
}

async fn decode(message: &mut HttpMessage, raw: Vec<u8>) {
    let encoding = message.header("content-encoding").and_then(|encoding| HeaderValue::from_str(encoding).ok());
    let mut headers: HeaderMap = encoding.into_iter().map(|encoding| (header::CONTENT_ENCODING, encoding)).collect();
    let read =
        body::decoded(&mut headers, body::full(raw)).take(MAX_DECODED_BYTES).read_to_end(&mut message.body).await;
    message.is_cut |= read.map_or(true, |bytes| bytes as u64 == MAX_DECODED_BYTES);
}

impl LogHandle {
    /// `change` is also given the milliseconds since the request began.
    pub fn update<T>(&self, change: impl FnOnce(&mut NetworkEntry, f64) -> T) -> T {
        change(&mut self.logged.lock(), self.began.elapsed().as_micros() as f64 / 1000.0)
    }

    /// Notes the headers now, and the body as it passes.
    pub fn record(&self, side: Side, headers: &HeaderMap, body: Body) -> Body {
        self.update(|logged, _| side.of(logged).headers = listed_headers(headers));
        let media_type = body::media_type(headers);
        let is_medium = ["image/", "font/", "audio/", "video/"].iter().any(|kind| media_type.starts_with(kind))
            && !media_type.ends_with("+xml");
        let (passing, failing) = (self.logged.clone(), self.logged.clone());
        let body = body.map_frame(move |frame| {
            if let Some(chunk) = frame.data_ref() {
                let logged = &mut *passing.lock();
                let message = side.of(logged);
                let room = if is_medium { 0 } else { MAX_BODY_BYTES.saturating_sub(message.bytes as usize) };
                message.body.extend_from_slice(&chunk[..chunk.len().min(room)]);
                message.bytes += chunk.len() as u64;
            }
            frame
        });
        body.map_err(move |error: io::Error| {
            failing.lock().failure = Some("the connection broke before the body was whole".to_owned());
            error
        })
        .boxed_unsync()
    }
}

pub fn listed_headers(headers: &HeaderMap) -> Headers {
    headers
        .iter()
        .map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned()))
        .collect()
}
