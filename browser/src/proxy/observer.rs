//! Follows each load of a tab that a debugging client watches.
//!
//! The proxy knows what was on the wire and why a connection failed. Only Servo knows whether a response passed its
//! checks, and what came from its cache. This joins the two into one series of events for each load.

use std::collections::HashMap;
use std::sync::Arc;

use hermes_agent::base::ids::TabId;
use hermes_agent::engine::{
    Decision, Event, EventSink, Headers, InspectedEvent, LoadFailure, NetworkEvent, NetworkSettings, ObservedRequest,
    ObservedResponse, PauseId, PauseStage, RequestChanges,
};
use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::RequestInfo;

pub struct Observer {
    events: EventSink,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    settings: HashMap<TabId, Arc<NetworkSettings>>,
    loads: HashMap<String, Load>,
    paused: HashMap<PauseId, (TabId, oneshot::Sender<Decision>)>,
    pauses: u64,
}

struct Load {
    info: RequestInfo,
    request: ObservedRequest,
    is_announced: bool,
    /// The last response that the proxy got for it.
    response: Option<ObservedResponse>,
    /// Servo ends a navigation's fetch at each redirect, and that is not the end of the load.
    ends_to_skip: usize,
    cancelled: CancellationToken,
}

/// One request of a load, on its way through the proxy.
pub(super) struct Observation {
    pub tag: String,
    pub info: RequestInfo,
    pub request: ObservedRequest,
    pub settings: Arc<NetworkSettings>,
    pub cancelled: CancellationToken,
}

fn is_redirect(status: u16, headers: &Headers) -> bool {
    super::exchange::REDIRECTS.contains(&status) && headers.iter().any(|(name, _)| name == "location")
}

#[cfg_attr(not(servo_patched), expect(dead_code))]
impl Observer {
    pub fn new(events: EventSink) -> Self {
        Self { events, state: Mutex::default() }
    }

    /// A request that nobody is left to decide on goes on as it is.
    pub fn configure(&self, tab: TabId, settings: Option<NetworkSettings>) {
        let state = &mut *self.state.lock();
        if settings.as_ref().is_none_or(|settings| settings.patterns.is_empty() && !settings.pauses_sign_ins) {
            state.paused.retain(|_, (paused_in, _)| *paused_in != tab);
        }
        match settings {
            Some(settings) => state.settings.insert(tab, Arc::new(settings)),
            None => state.settings.remove(&tab),
        };
    }

    pub fn close_tab(&self, tab: TabId) {
        self.state
            .lock()
            .loads
            .extract_if(|_, load| load.info.tab == tab)
            .for_each(|(_, load)| load.cancelled.cancel());
        self.configure(tab, None);
    }

    /// Servo is about to fetch. Says whether it is to go past its cache.
    pub fn admit(&self, tag: &str, info: RequestInfo, request: ObservedRequest, is_redirect: bool) -> bool {
        let state = &mut *self.state.lock();
        let bypasses_cache = state.settings.get(&info.tab).is_some_and(|settings| settings.bypasses_cache);
        match state.loads.get_mut(tag).filter(|_| is_redirect) {
            Some(load) => {
                load.info.redirects = load.info.redirects.saturating_add(1);
                // A redirect from the cache has no response to be reported with.
                load.is_announced &= load.response.is_none();
                load.request = request;
            }
            None => {
                let cancelled = CancellationToken::new();
                let load = Load { info, request, is_announced: false, response: None, ends_to_skip: 0, cancelled };
                state.loads.insert(tag.to_owned(), load);
            }
        }
        bypasses_cache
    }

    /// A preflight is a load of its own to the client.
    pub(super) fn claim(&self, tag: &str, is_preflight: bool) -> Option<Observation> {
        let state = &mut *self.state.lock();
        let Load { info, request, cancelled, .. } = state.loads.get(tag)?;
        let (info, mut request, cancelled) = (info.clone(), request.clone(), cancelled.clone());
        let settings = state.settings.get(&info.tab).cloned().unwrap_or_default();
        let tag = if is_preflight { format!("{tag}.preflight") } else { tag.to_owned() };
        if is_preflight {
            "Preflight".clone_into(&mut request.kind);
            let (info, request, cancelled) = (info.clone(), request.clone(), cancelled.child_token());
            state.loads.insert(
                tag.clone(),
                Load { info, request, is_announced: false, response: None, ends_to_skip: 0, cancelled },
            );
        }
        Some(Observation { tag, info, request, settings, cancelled })
    }

    pub(super) fn sent(&self, tag: &str, request: &ObservedRequest) {
        self.with_load(tag, |load| {
            load.request = request.clone();
            load.announce(true).into_iter().collect()
        });
    }

    pub(super) fn answered(&self, tag: &str, response: ObservedResponse) {
        self.with_load(tag, |load| {
            load.response = Some(response);
            Vec::new()
        });
    }

    /// Reports the response that the proxy got, for a load that Servo will say nothing true about.
    pub(super) fn pass_response_on(&self, tag: &str) {
        self.with_load(tag, |load| {
            load.response.take().map(Box::new).map(NetworkEvent::Responded).into_iter().collect()
        });
    }

    /// Servo has a response that has passed its checks.
    pub fn accepted(&self, tag: &str, status: u16, status_text: String, headers: Headers, is_from_cache: bool) {
        let mut leaves_page = false;
        self.with_load(tag, |load| {
            if load.info.purpose.is_navigation() && is_redirect(status, &headers) {
                load.ends_to_skip += 1;
                return Vec::new();
            }
            leaves_page = load.info.purpose.is_navigation() && matches!(status, 204 | 205);
            let started = load.announce(false);
            let url = load.request.url.clone();
            let stored = ObservedResponse { url, status, status_text, headers, transfer: None, is_from_cache };
            let response = match load.response.take() {
                Some(checked) if is_from_cache => ObservedResponse { transfer: checked.transfer, ..stored },
                sent => sent.unwrap_or(stored),
            };
            started.into_iter().chain([NetworkEvent::Responded(Box::new(response))]).collect()
        });
        if leaves_page {
            self.fail(tag, LoadFailure::aborted());
        }
    }

    pub fn finished(&self, tag: &str, body: Option<Vec<u8>>) {
        let mut state = self.state.lock();
        if let Some(load) = state.loads.get_mut(tag).filter(|load| load.ends_to_skip > 0) {
            load.ends_to_skip -= 1;
        } else if let Some(load) = state.loads.remove(tag) {
            drop(state);
            self.emit(load.info.tab, tag, NetworkEvent::Finished(body));
        }
    }

    /// The first cause that is given for a load is the one that is reported.
    pub fn fail(&self, tag: &str, failure: LoadFailure) {
        let Some(mut load) = self.state.lock().loads.remove(tag) else { return };
        if !failure.is_download {
            load.cancelled.cancel();
        }
        for event in load.announce(false).into_iter().chain([NetworkEvent::Failed(failure)]) {
            self.emit(load.info.tab, tag, event);
        }
    }

    /// Waits for a client's decision, if one wants this request at this stage.
    pub(super) async fn pause(&self, observation: &Observation, stage: PauseStage) -> Decision {
        let (tab, request) = (observation.info.tab, &observation.request);
        let (sender, decision) = oneshot::channel();
        let pause = {
            let state = &mut *self.state.lock();
            let is_wanted = state.settings.get(&tab).is_some_and(|settings| match stage {
                PauseStage::SignIn(_) => settings.pauses_sign_ins,
                _ => settings.patterns.iter().any(|each| each.matches(request, !matches!(stage, PauseStage::Request))),
            });
            state.pauses += 1;
            state.paused.retain(|_, (_, sender)| !sender.is_closed());
            state.paused.extend(is_wanted.then_some((PauseId(state.pauses), (tab, sender))));
            is_wanted.then_some(PauseId(state.pauses))
        };
        if let Some(pause) = pause {
            self.emit(tab, &observation.tag, NetworkEvent::Paused { pause, request: Box::new(request.clone()), stage });
        }
        decision.await.unwrap_or(Decision::Continue(RequestChanges::default()))
    }

    pub fn decide(&self, pause: PauseId, decision: Decision) {
        if let Some((_, sender)) = self.state.lock().paused.remove(&pause) {
            let _ = sender.send(decision);
        }
    }

    fn with_load(&self, tag: &str, change: impl FnOnce(&mut Load) -> Vec<NetworkEvent>) {
        let changed = self.state.lock().loads.get_mut(tag).map(|load| (load.info.tab, change(load)));
        if let Some((tab, events)) = changed {
            events.into_iter().for_each(|event| self.emit(tab, tag, event));
        }
    }

    fn emit(&self, tab: TabId, tag: &str, event: NetworkEvent) {
        self.events.emit(tab, Event::Inspected(InspectedEvent::Network { id: tag.to_owned(), event }));
    }
}

impl Load {
    fn announce(&mut self, is_sent: bool) -> Option<NetworkEvent> {
        (!std::mem::replace(&mut self.is_announced, true)).then(|| NetworkEvent::Started {
            request: Box::new(self.request.clone()),
            redirect: self.response.take().map(Box::new),
            is_sent,
        })
    }
}

/// Gives a cause, as the proxy or Servo words it, the name that Chromium has for it.
pub fn load_failure(cause: &str) -> LoadFailure {
    const NAMES: [(&str, &str); 13] = [
        ("connection was refused", "CONNECTION_REFUSED"),
        ("timed out", "CONNECTION_TIMED_OUT"),
        ("unreachable", "ADDRESS_UNREACHABLE"),
        ("closed the connection", "CONNECTION_RESET"),
        ("connection closed before", "EMPTY_RESPONSE"),
        ("name was not found", "NAME_NOT_RESOLVED"),
        ("its certificate", "CERT_AUTHORITY_INVALID"),
        ("no secure connection", "SSL_PROTOCOL_ERROR"),
        ("offline", "INTERNET_DISCONNECTED"),
        ("redirects too many", "TOO_MANY_REDIRECTS"),
        ("connection broke", "INCOMPLETE_CHUNKED_ENCODING"),
        ("Opening file", "FILE_NOT_FOUND"),
        ("cancelled", "ABORTED"),
    ];
    let name = NAMES.iter().find(|(words, _)| cause.contains(words)).map_or("FAILED", |(_, name)| name);
    LoadFailure::new(&format!("net::ERR_{name}"), cause)
}
