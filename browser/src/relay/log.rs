//! The network log: each tab's latest requests, with the start of their bodies as they came over the wire.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::sync::{Arc, Weak};
use std::time::Instant;

use hermes_agent::engine::{Bodies, Headers, Message, RequestId, TabId, Transfer};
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
pub struct Log(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    tabs: HashMap<TabId, VecDeque<Entry>>,
    with_bodies: VecDeque<(Weak<Mutex<Transfer>>, usize)>,
    body_bytes: usize,
}

#[derive(Clone)]
pub struct Entry {
    transfer: Arc<Mutex<Transfer>>,
    began: Instant,
}

#[derive(Clone, Copy)]
pub enum Side {
    Request,
    Response,
}

impl Side {
    fn of(self, transfer: &mut Transfer) -> &mut Message {
        match self {
            Self::Request => &mut transfer.request,
            Self::Response => &mut transfer.response,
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

    pub fn begin(&self, tab: Option<TabId>, id: RequestId, method: &http::Method, url: &Url) -> Entry {
        let transfer = Transfer {
            id,
            method: method.to_string(),
            url: url.clone(),
            started: chrono::Utc::now(),
            request: Message::default(),
            status: None,
            version: "HTTP/1.1".to_owned(),
            response: Message::default(),
            waited: None,
            took: None,
            failure: None,
            is_mocked: false,
        };
        let entry = Entry { transfer: Arc::new(Mutex::new(transfer)), began: Instant::now() };
        if let Some(entries) = self.0.lock().tabs.get_mut(&tab.unwrap_or(TabId::NONE)) {
            entries.drain(..entries.len().saturating_sub(MAX_PER_TAB - 1));
            entries.push_back(entry.clone());
        }
        entry
    }

    pub fn end(&self, entry: &Entry) {
        let bytes = entry.note(|transfer, elapsed| {
            transfer.took = Some(elapsed);
            transfer.request.body.shrink_to_fit();
            transfer.response.body.shrink_to_fit();
            transfer.request.body.len() + transfer.response.body.len()
        });
        let kept = &mut *self.0.lock();
        // Counted as at least a little, so that the list of them is bounded too.
        kept.with_bodies.push_back((Arc::downgrade(&entry.transfer), bytes + size_of::<Transfer>()));
        kept.body_bytes += bytes + size_of::<Transfer>();
        while let Some((oldest, bytes)) = kept.with_bodies.pop_front_if(|_| kept.body_bytes > MAX_KEPT_BYTES) {
            kept.body_bytes -= bytes;
            if let Some(transfer) = oldest.upgrade() {
                let transfer = &mut *transfer.lock();
                (transfer.request.body, transfer.response.body) = (Vec::new(), Vec::new());
            }
        }
    }

    /// Bodies are decompressed only now, since most are never asked for.
    pub fn read(&self, tab: TabId, bodies: Bodies) -> impl Future<Output = Vec<Transfer>> + use<> {
        let mut transfers: Vec<_> =
            self.0.lock().tabs.get(&tab).into_iter().flatten().map(|entry| entry.transfer.lock().clone()).collect();
        async move {
            for transfer in &mut transfers {
                let is_wanted = bodies == Bodies::All || bodies == Bodies::Of(transfer.id);
                for message in [&mut transfer.request, &mut transfer.response] {
                    message.is_cut = (message.body.len() as u64) < message.bytes;
                    let raw = std::mem::take(&mut message.body);
                    if is_wanted {
                        decode(message, raw).await;
                    }
                }
            }
            transfers
        }
    }
}

async fn decode(message: &mut Message, raw: Vec<u8>) {
    let encoding = message.header("content-encoding").and_then(|encoding| HeaderValue::from_str(encoding).ok());
    let mut headers: HeaderMap = encoding.into_iter().map(|encoding| (header::CONTENT_ENCODING, encoding)).collect();
    let read =
        body::decoded(&mut headers, body::whole(raw)).take(MAX_DECODED_BYTES).read_to_end(&mut message.body).await;
    message.is_cut |= read.map_or(true, |bytes| bytes as u64 == MAX_DECODED_BYTES);
}

impl Entry {
    /// `change` is also given the milliseconds since the request began.
    pub fn note<T>(&self, change: impl FnOnce(&mut Transfer, f64) -> T) -> T {
        change(&mut self.transfer.lock(), self.began.elapsed().as_micros() as f64 / 1000.0)
    }

    /// Notes the headers now, and the body as it passes.
    pub fn tap(&self, side: Side, headers: &HeaderMap, body: Body) -> Body {
        let listed: Headers = headers
            .iter()
            .map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned()))
            .collect();
        self.note(|transfer, _| side.of(transfer).headers = listed);
        let media_type = body::media_type(headers);
        let is_medium = ["image/", "font/", "audio/", "video/"].iter().any(|kind| media_type.starts_with(kind))
            && !media_type.ends_with("+xml");
        let (passing, failing) = (self.transfer.clone(), self.transfer.clone());
        let body = body.map_frame(move |frame| {
            if let Some(chunk) = frame.data_ref() {
                let transfer = &mut *passing.lock();
                let message = side.of(transfer);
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
