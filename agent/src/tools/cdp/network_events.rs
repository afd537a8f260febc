//! The events of the Network and Fetch domains, and the bodies that a session keeps for its client.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use heck::ToTrainCase;
use serde_json::{Map, Value, json};
use tokio::time::Instant;
use url::{Position, Url};

use super::page_events::{set_url, timestamp};
use super::session::Session;
use crate::engine::{
    DocumentId, FrameKey, Headers, HttpMessage, LoadFailure, NetworkEvent, ObservedRequest, ObservedResponse, PauseId,
    PauseStage, RequestPattern,
};
use crate::tabs::FrameTree;
use crate::tools::network::log::masked_headers;

/// Past either, the oldest bodies are let go.
const MAX_KEPT_BYTES: usize = 64 << 20;
const MAX_KEPT_BODIES: usize = 2000;
/// As in Chromium, a document is quiet once it has had at most so many requests open for this long.
const QUIET: [(&str, usize); 2] = [("networkAlmostIdle", 2), ("networkIdle", 0)];
const QUIET_TIME: Duration = Duration::from_millis(500);
/// How long a document's request waits for the news of which frame it is for.
const FRAME_TIMEOUT: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct NetworkState {
    open: HashMap<String, OpenRequest>,
    bodies: VecDeque<KeptBody>,
    kept_bytes: usize,
    /// The document that each frame is about to show.
    navigations: HashMap<FrameKey, DocumentId>,
    /// A request can overtake the start of its navigation. It and all later events then wait, until this time.
    held: Option<(Instant, Vec<(String, NetworkEvent)>)>,
    /// For each document and kind of quiet that has yet to be reported: when it will be, if no request comes.
    quiet: HashMap<(DocumentId, usize), Option<Instant>>,
    pub patterns: Vec<RequestPattern>,
    pub pauses_sign_ins: bool,
    /// The requests that wait for this client, each with its load and any response that it has.
    pub paused: HashMap<PauseId, (String, Option<PausedResponse>)>,
}

pub(super) type PausedResponse = (ObservedResponse, Vec<u8>);

struct OpenRequest {
    document: DocumentId,
    frame: FrameKey,
    kind: String,
    url: Url,
    began: f64,
    /// Whether the client has been told of it.
    is_reported: bool,
    is_sent: bool,
    posted: Option<Vec<u8>>,
    response_headers: Headers,
}

pub(super) struct KeptBody {
    id: String,
    document: DocumentId,
    pub posted: Option<Vec<u8>>,
    pub response: HttpMessage,
}

impl KeptBody {
    fn bytes(&self) -> usize {
        self.response.body.len() + self.posted.as_ref().map_or(0, Vec::len)
    }
}

impl NetworkState {
    pub fn body(&self, id: &str) -> Option<&KeptBody> {
        self.bodies.iter().rfind(|body| body.id == id)
    }

    pub fn posted(&self, id: &str) -> Option<&[u8]> {
        self.open.get(id).map(|open| &open.posted).or(self.body(id).map(|kept| &kept.posted))?.as_deref()
    }

    fn keep(&mut self, body: KeptBody) {
        self.kept_bytes += body.bytes();
        self.bodies.push_back(body);
        while self.kept_bytes > MAX_KEPT_BYTES || self.bodies.len() > MAX_KEPT_BODIES {
            self.kept_bytes -= self.bodies.pop_front().map_or(self.kept_bytes, |oldest| oldest.bytes());
        }
    }

    pub fn forget(&mut self, document: &DocumentId) {
        self.bodies.retain(|body| body.document != *document);
        self.kept_bytes = self.bodies.iter().map(KeptBody::bytes).sum();
        self.quiet.retain(|(watched, _), _| watched != document);
    }

    pub fn watch_for_quiet(&mut self, document: &DocumentId) {
        self.quiet.extend((0..QUIET.len()).map(|kind| ((document.clone(), kind), None)));
        self.update_quiet();
    }

    fn update_quiet(&mut self) {
        for ((document, kind), time) in &mut self.quiet {
            let is_quiet = self.open.values().filter(|open| open.document == *document).nth(QUIET[*kind].1).is_none();
            *time = is_quiet.then(|| time.unwrap_or(Instant::now() + QUIET_TIME));
        }
    }

    pub fn next_deadline(&self) -> Option<Instant> {
        self.quiet.values().flatten().chain(self.held.as_ref().map(|(until, _)| until)).min().copied()
    }
}

/// One entry for each name. Its values are apart by a comma, but by a line break in the "ExtraInfo" events.
fn header_object(headers: &Headers, spell: fn(&str) -> String, separator: &str) -> Value {
    let mut object = Map::new();
    for (name, value) in headers {
        let earlier = object.get(&spell(name)).and_then(Value::as_str).map(|earlier| format!("{earlier}{separator}"));
        object.insert(spell(name), (earlier.unwrap_or_default() + value).into());
    }
    object.into()
}

impl Session {
    /// Only a context that the client has made shows it cookies and sign-ins.
    fn shown(&self, headers: &Headers) -> Headers {
        if self.context.is_some() { headers.clone() } else { masked_headers(headers) }
    }

    /// Chromium leaves cookies to the events with extra information.
    fn without_cookies(&self, headers: &Headers) -> Headers {
        self.shown(headers).into_iter().filter(|(name, _)| name != "cookie" && name != "set-cookie").collect()
    }

    fn describe_request(&self, request: &ObservedRequest, headers: &Headers) -> Value {
        let mut described = json!({
            "method": request.method,
            "headers": header_object(headers, str::to_train_case, ", "),
            "initialPriority": "Medium",
            "referrerPolicy": "strict-origin-when-cross-origin",
        });
        set_url(&mut described, &request.url);
        if let Some(body) = &request.body {
            described["hasPostData"] = true.into();
            described["postData"] = String::from_utf8_lossy(body).into();
            described["postDataEntries"] = json!([{"bytes": BASE64_STANDARD.encode(body)}]);
        }
        described
    }

    fn describe_response(&self, response: &ObservedResponse, began: f64) -> Value {
        let media_type = response.headers.iter().find(|(name, _)| name == "content-type");
        let media_type = media_type.and_then(|(_, value)| value.parse::<mime::Mime>().ok());
        let mut described = json!({
            "url": response.url[..Position::AfterQuery],
            "status": response.status,
            "statusText": response.status_text,
            "headers": header_object(&self.without_cookies(&response.headers), str::to_owned, ", "),
            "mimeType": media_type.as_ref().map_or("", mime::Mime::essence_str),
            "charset": media_type.as_ref().and_then(|given| given.get_param(mime::CHARSET)).map_or("", |name| name.as_str()),
            "connectionReused": false,
            "connectionId": 0,
            "fromDiskCache": response.is_from_cache,
            "fromServiceWorker": false,
            "encodedDataLength": 0,
            "protocol": response.transfer.as_ref().map_or(response.url.scheme(), |transfer| &transfer.protocol),
            "securityState": if response.url.scheme() == "https" { "secure" } else { "insecure" },
        });
        if let Some(server) = response.transfer.as_ref().and_then(|transfer| transfer.server) {
            described["remoteIPAddress"] = server.ip().to_string().into();
            described["remotePort"] = server.port().into();
        }
        if response.transfer.is_some() {
            // -1 is the protocol's mark for a step that was not timed.
            const UNTIMED: &str = "proxyStart proxyEnd dnsStart dnsEnd connectStart connectEnd sslStart sslEnd workerStart \
                                   workerReady workerFetchStart workerRespondWithSettled sendEnd pushStart pushEnd receiveHeadersStart";
            let mut timing: Value = UNTIMED.split(' ').map(|step| (step, -1)).collect();
            timing["requestTime"] = began.into();
            timing["sendStart"] = 0.into();
            timing["receiveHeadersEnd"] = ((timestamp() - began) * 1000.0).into();
            described["timing"] = timing;
        }
        described
    }

    fn response_extra_info(&self, id: &str, open: &OpenRequest, response: &ObservedResponse) {
        let params = json!({
            "requestId": id,
            "blockedCookies": [],
            "headers": header_object(&self.shown(&response.headers), str::to_owned, "\n"),
            "resourceIPAddressSpace": "Unknown",
            "statusCode": response.status,
        });
        self.emit(open.is_reported && open.is_sent, "Network.responseReceivedExtraInfo", params);
    }

    pub fn network_event(&mut self, id: &str, event: &NetworkEvent, frames: &FrameTree) {
        let lacks_frame = matches!(event, NetworkEvent::Started { request, .. } | NetworkEvent::Paused { request, .. }
            if request.kind == "Document" && frames.all().len() > 1 && self.known_frame_of(request, frames).is_none());
        if lacks_frame || self.network.held.is_some() {
            let (_, held) = self.network.held.get_or_insert((Instant::now() + FRAME_TIMEOUT, Vec::new()));
            held.push((id.to_owned(), event.clone()));
        } else {
            self.report_network_event(id, event, frames);
        }
    }

    /// Goes through the events that have waited for a navigation to start.
    pub fn retry_held_events(&mut self, frames: &FrameTree) {
        for (id, event) in self.network.held.take().into_iter().flat_map(|(_, held)| held) {
            self.network_event(&id, &event, frames);
        }
    }

    fn report_network_event(&mut self, id: &str, event: &NetworkEvent, frames: &FrameTree) {
        match event {
            NetworkEvent::Started { request, redirect, is_sent } => {
                self.started(id, request, redirect.as_deref(), *is_sent, frames)
            }
            NetworkEvent::Paused { pause, request, stage } => self.paused(id, *pause, request, stage, frames),
            NetworkEvent::Responded(response) => self.responded(id, response),
            NetworkEvent::Finished(body) => self.finished(id, body.as_deref()),
            NetworkEvent::Failed(failure) => self.failed(id, failure),
        }
    }

    fn frame_of(&self, request: &ObservedRequest, frames: &FrameTree) -> FrameKey {
        self.known_frame_of(request, frames).unwrap_or(FrameKey(self.tab.to_string()))
    }

    fn known_frame_of(&self, request: &ObservedRequest, frames: &FrameTree) -> Option<FrameKey> {
        let is_its = |document: &DocumentId| Some(document) == request.document.as_ref();
        let showing = frames.all().iter().find(|frame| is_its(&frame.id)).map(|frame| &frame.key);
        let loading = || self.network.navigations.iter().find(|(_, document)| is_its(document)).map(|(frame, _)| frame);
        showing.or_else(loading).cloned()
    }

    fn started(
        &mut self,
        id: &str,
        request: &ObservedRequest,
        redirect: Option<&ObservedResponse>,
        is_sent: bool,
        frames: &FrameTree,
    ) {
        let open = OpenRequest {
            document: request.document.clone().unwrap_or(DocumentId(String::new())),
            frame: self.frame_of(request, frames),
            kind: request.kind.clone(),
            url: request.url.clone(),
            began: timestamp(),
            is_reported: self.enabled.network,
            is_sent,
            posted: request.body.clone(),
            response_headers: Vec::new(),
        };
        let is_preflight = request.kind == "Preflight";
        let document_url = frames.showing(&open.document).map_or(&request.url, |frame| frame.url());
        let mut params = json!({
            "requestId": id,
            "loaderId": open.document,
            "documentURL": document_url,
            "request": self.describe_request(request, &self.without_cookies(&request.headers)),
            "timestamp": open.began,
            "wallTime": chrono::Utc::now().timestamp_micros() as f64 / 1e6,
            "initiator": {"type": if is_preflight { "preflight" } else { "other" }},
            "redirectHasExtraInfo": false,
            "type": request.kind,
        });
        if !is_preflight {
            params["frameId"] = json!(open.frame);
        }
        if let Some((earlier, response)) = self.network.open.get(id).zip(redirect) {
            self.response_extra_info(id, earlier, response);
            params["redirectResponse"] = self.describe_response(response, earlier.began);
            params["redirectHasExtraInfo"] = earlier.is_sent.into();
        }
        self.emit(open.is_reported, "Network.requestWillBeSent", params);
        let headers = header_object(&self.shown(&request.headers), str::to_train_case, "\n");
        let extra = json!({"requestId": id, "associatedCookies": [], "headers": headers, "connectTiming": {"requestTime": open.began}});
        self.emit(open.is_reported && is_sent, "Network.requestWillBeSentExtraInfo", extra);
        self.network.open.insert(id.to_owned(), open);
        self.network.update_quiet();
    }

    fn responded(&mut self, id: &str, response: &ObservedResponse) {
        let Some(open) = self.network.open.get(id) else { return };
        self.emit(
            open.is_reported && response.is_from_cache && !open.is_sent,
            "Network.requestServedFromCache",
            json!({"requestId": id}),
        );
        self.response_extra_info(id, open, response);
        let params = json!({
            "requestId": id,
            "loaderId": open.document,
            "timestamp": timestamp(),
            "type": open.kind,
            "response": self.describe_response(response, open.began),
            "hasExtraInfo": open.is_sent,
            "frameId": open.frame,
        });
        self.emit(open.is_reported, "Network.responseReceived", params);
        if response.status >= 400 {
            self.log_failure(
                id,
                open,
                &format!("the server responded with a status of {} ({})", response.status, response.status_text),
            );
        }
        self.network.open.entry(id.to_owned()).and_modify(|open| open.response_headers.clone_from(&response.headers));
    }

    fn end(&mut self, id: &str) -> Option<OpenRequest> {
        let open = self.network.open.remove(id);
        self.network.paused.retain(|_, (load, _)| load != id);
        self.network.update_quiet();
        open
    }

    fn finished(&mut self, id: &str, body: Option<&[u8]>) {
        let Some(open) = self.end(id).filter(|open| open.is_reported) else { return };
        let response = HttpMessage {
            headers: open.response_headers,
            bytes: body.map_or(0, <[u8]>::len) as u64,
            body: body.unwrap_or_default().to_vec(),
            is_cut: body.is_none(),
        };
        let length = response.header("content-length").and_then(|length| length.parse().ok()).unwrap_or(response.bytes);
        self.network.keep(KeptBody { id: id.to_owned(), document: open.document, posted: open.posted, response });
        self.emit(
            true,
            "Network.loadingFinished",
            json!({"requestId": id, "timestamp": timestamp(), "encodedDataLength": length}),
        );
    }

    fn failed(&mut self, id: &str, failure: &LoadFailure) {
        let Some(open) = self.end(id) else { return };
        let is_cancelled = failure.error == LoadFailure::ABORTED;
        if !is_cancelled && open.kind != "Document" && open.kind != "Preflight" {
            self.log_failure(id, &open, &format!("{} ({})", failure.error, failure.cause));
        }
        let params = json!({"requestId": id, "timestamp": timestamp(), "type": open.kind, "errorText": failure.error, "canceled": is_cancelled});
        self.emit(open.is_reported, "Network.loadingFailed", params);
    }

    fn log_failure(&self, id: &str, open: &OpenRequest, cause: &str) {
        let entry = json!({
            "source": "network",
            "level": "error",
            "text": format!("Failed to load resource: {cause}"),
            "timestamp": chrono::Utc::now().timestamp_millis(),
            "url": open.url,
            "networkRequestId": id,
        });
        self.emit(self.enabled.log, "Log.entryAdded", json!({"entry": entry}));
    }

    /// Nothing reads the answers of a document or a frame that has gone.
    pub fn abort_requests(&mut self, is_ended: impl Fn(&DocumentId, &FrameKey) -> bool) {
        self.network.navigations.retain(|frame, document| !is_ended(document, frame));
        let ended = self.network.open.iter().filter(|(_, open)| is_ended(&open.document, &open.frame));
        for id in ended.map(|(id, _)| id.clone()).collect::<Vec<_>>() {
            self.failed(&id, &LoadFailure::aborted());
        }
    }

    pub fn navigation_started(&mut self, frame: &FrameKey, document: &DocumentId, frames: &FrameTree) {
        let earlier = self.network.navigations.insert(frame.clone(), document.clone());
        if let Some(superseded) = earlier.filter(|earlier| frames.showing(earlier).is_none()) {
            self.abort_requests(|document, _| *document == superseded);
        }
    }

    fn paused(&mut self, id: &str, pause: PauseId, request: &ObservedRequest, stage: &PauseStage, frames: &FrameTree) {
        let mut params = json!({
            "requestId": format!("pause-{}", pause.0),
            "request": self.describe_request(request, &self.shown(&request.headers)),
            "frameId": self.frame_of(request, frames),
            "resourceType": request.kind,
        });
        let mut kept = None;
        let is_wanted = |at_response| self.network.patterns.iter().any(|pattern| pattern.matches(request, at_response));
        let method = match stage {
            PauseStage::SignIn(challenge) if self.network.pauses_sign_ins => {
                let scheme = challenge.split(' ').next().unwrap_or_default().to_lowercase();
                let realm =
                    challenge.split("realm=\"").nth(1).and_then(|rest| rest.split('"').next()).unwrap_or_default();
                let origin = request.url.origin().ascii_serialization();
                params["authChallenge"] =
                    json!({"source": "Server", "origin": origin, "scheme": scheme, "realm": realm});
                "Fetch.authRequired"
            }
            PauseStage::Response(response, body) if is_wanted(true) => {
                let headers = self.shown(&response.headers).into_iter();
                params["responseStatusCode"] = response.status.into();
                params["responseStatusText"] = response.status_text.as_str().into();
                params["responseHeaders"] =
                    headers.map(|(name, value)| json!({"name": name, "value": value})).collect();
                kept = Some((ObservedResponse::clone(response), body.clone()));
                "Fetch.requestPaused"
            }
            PauseStage::Request if is_wanted(false) => "Fetch.requestPaused",
            _ => return,
        };
        if method == "Fetch.requestPaused" && self.network.open.get(id).is_some_and(|open| open.is_reported) {
            params["networkId"] = id.into();
        }
        self.network.paused.insert(pause, (id.to_owned(), kept));
        self.emit(true, method, params);
    }

    /// Reports the events that have been held long enough, and the documents that have become quiet.
    pub fn report_due_events(&mut self, frames: &FrameTree) {
        let now = Instant::now();
        for (id, event) in self.network.held.take_if(|(until, _)| *until <= now).into_iter().flat_map(|(_, held)| held)
        {
            self.report_network_event(&id, &event, frames);
        }
        let mut due: Vec<_> =
            self.network.quiet.extract_if(|_, time| time.is_some_and(|time| time <= now)).map(|(key, _)| key).collect();
        due.sort_by_key(|(_, kind)| *kind);
        for (document, kind) in due {
            frames.showing(&document).into_iter().for_each(|frame| self.lifecycle(frame, QUIET[kind].0));
        }
    }
}
