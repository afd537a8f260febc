//! Starts, stops and admits a tab's loads, and gets it going again after a crash or a hang.

use std::time::{Duration, Instant};

use hermes_agent::engine::{Event, Failure, FailureKind, Fault, Request, Responder, Response};
use http::StatusCode;
use servo::{NavigationRequest, WebResourceLoad, WebResourceResponse, WebViewBuilder};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::scripts::{self, Pulse};
use super::tab::Tab;
use super::worker::Shared;
use crate::relay::{Purpose, Ticket, refuse_early};

/// Servo drops a load while another is pending, and does not say when that one has ended.
const RETRY: Duration = Duration::from_millis(100);
/// A click on a download link that has led to no load by then was cancelled.
const LINK_LIFETIME: Duration = Duration::from_secs(2);
const MAX_WAITING: usize = 64;

/// A load that Servo has not been seen to begin.
pub struct PendingLoad {
    url: Url,
    is_reload: bool,
    /// `None` while the old page is being asked whether it still runs.
    retry_at: Option<Instant>,
}

impl Tab {
    pub fn load(&mut self, shared: &Shared, url: Url, is_reload: bool) {
        self.supersede_navigation();
        shared.events.emit(self.id, Event::NavigationStarted { url: url.clone() });
        if has_barred_port(&url) {
            self.navigation.cancel();
            let cause = "browsers do not connect to that port, which belongs to another protocol".to_owned();
            let failure = Failure { url, kind: FailureKind::Network, cause };
            return shared.events.emit(self.id, Event::NavigationAnswered(Response::Failed(failure)));
        }
        if self.live.as_ref().is_some_and(|live| live.has_document) {
            // A hung page would take the new one, of the same site, into its process with it.
            self.pending_load = Some(PendingLoad { url, is_reload, retry_at: None });
            scripts::ping(shared, self);
        } else {
            self.load_in_new_view(shared, url);
        }
    }

    fn load_in_new_view(&mut self, shared: &Shared, url: Url) {
        self.pending_load = None;
        self.create_view(shared, |canvas| WebViewBuilder::new(&shared.servo, canvas).url(url));
    }

    fn supersede_navigation(&mut self) {
        self.pending_load = None;
        std::mem::replace(&mut self.navigation, CancellationToken::new()).cancel();
    }

    pub fn take_pulse(&mut self, shared: &Shared, pulse: Pulse) {
        let awaited = self.pending_load.take_if(|load| load.retry_at.is_none());
        match (pulse, awaited, &self.live) {
            (Pulse::Alive, Some(load), _) => {
                self.pending_load = Some(PendingLoad { retry_at: Some(Instant::now()), ..load });
                self.retry_load();
            }
            (Pulse::Hung | Pulse::Dead, Some(load), Some(live)) => {
                shared.lifelines.cut(live.serial);
                self.load_in_new_view(shared, load.url);
            }
            (Pulse::Dead, None, _) => self.crash(shared, "its process ended"),
            _ => {}
        }
    }

    pub fn load_deadline(&self) -> Option<Instant> {
        self.pending_load.as_ref()?.retry_at
    }

    pub fn retry_load(&mut self) {
        let (Some(load), Some(live)) = (&mut self.pending_load, &self.live) else { return };
        if load.retry_at.is_some_and(|at| at <= Instant::now()) {
            load.retry_at = Some(Instant::now() + RETRY);
            if load.is_reload {
                live.view.reload()
            } else {
                live.view.load(load.url.clone())
            }
            // A blank page is fetched from nowhere, so nothing would show that it has begun.
            if load.url.scheme() == "about" {
                load.retry_at = Some(Instant::now() + RETRY * 10);
            }
        }
    }

    pub fn stop(&mut self, shared: &Shared) {
        self.supersede_navigation();
        shared.events.emit(self.id, Event::NavigationAnswered(Response::Stopped));
    }

    pub fn traverse(&mut self, shared: &Shared, steps: i32, responder: Responder) {
        if self.pending_load.is_some() {
            self.stop(shared);
        }
        if let Some(live) = &mut self.live {
            let distance = steps.unsigned_abs() as usize;
            let traversal = if steps < 0 { live.view.go_back(distance) } else { live.view.go_forward(distance) };
            live.traversals.retain(|(_, responder)| !responder.is_abandoned());
            live.traversals.push((traversal, responder));
        }
    }

    /// Keeps a request until the tab has a document, giving it a blank one if none is coming.
    pub fn await_document(&mut self, shared: &Shared, request: Request) {
        if request.responder.is_abandoned() {
            return;
        }
        self.waiting.retain(|request| !request.responder.is_abandoned());
        if self.waiting.len() == MAX_WAITING {
            return request.responder.answer(Err(Fault::Timeout));
        }
        self.waiting.push(request);
        // The relay cancels the token of a navigation that ends with no document.
        if self.live.is_none() || self.navigation.is_cancelled() {
            self.load(shared, Url::parse("about:blank").expect("a constant"), false);
        }
    }

    /// Gives the requests that waited for a document.
    pub fn note_history(&mut self, shared: &Shared, mut entries: Vec<Url>, current: usize) -> Vec<Request> {
        // Servo keeps the answer to an HTTP sign-in in the page's URL.
        for url in entries.iter_mut().filter(|url| url.password().is_some() || !url.username().is_empty()) {
            url.set_password(None).and(url.set_username("")).ok();
        }
        self.url = entries.get(current).cloned();
        self.pending_load.take_if(|load| {
            load.retry_at.is_some() && load.url.scheme() == "about" && self.url.as_ref() == Some(&load.url)
        });
        if let Some(live) = &mut self.live {
            live.has_document = true;
        }
        shared.events.emit(self.id, Event::History { entries, current });
        std::mem::take(&mut self.waiting)
    }

    /// A page wants one of its frames to go somewhere.
    pub fn permit_navigation(&mut self, shared: &Shared, request: NavigationRequest) {
        if !["http", "https", "about", "data", "blob", "file", "javascript"].contains(&request.url.scheme())
            || has_barred_port(&request.url)
        {
            shared.events.emit(self.id, Event::Blocked { url: request.url.clone() });
            return request.deny();
        }
        // A new process may have to start before the fetch does, and a reader must not take the blank page for the popup.
        if self.live.as_mut().is_some_and(|live| std::mem::take(&mut live.is_fresh_popup)) {
            shared.events.emit(self.id, Event::NavigationStarted { url: request.url.clone() });
        }
        request.allow();
    }

    pub fn crash(&mut self, shared: &Shared, reason: &str) {
        if let Some(load) = self.pending_load.take() {
            return self.load_in_new_view(shared, load.url);
        }
        let reason = if reason.starts_with("Send failed") { "its process ended" } else { reason };
        shared.events.emit(self.id, Event::Crashed { reason: reason.to_owned() });
        self.close(shared);
    }

    pub fn close(&mut self, shared: &Shared) {
        self.supersede_navigation();
        self.waiting.clear();
        self.drop_view(shared);
    }
}

/// Servo refuses such a load before the relay sees it, and shows an error page as if that had come.
pub fn has_barred_port(url: &Url) -> bool {
    net::fetch::methods::should_request_be_blocked_due_to_a_bad_port(&url.clone().into())
}

/// Lets a request go on, and tells the relay whose it is; or refuses one that the relay would never see.
pub fn admit(shared: &Shared, mut tab: Option<&mut Tab>, load: WebResourceLoad) {
    let request = load.request();
    // A redirect is reported under the URL it came from. The relay follows those itself.
    if request.is_redirect {
        return;
    }
    let url = request.url.clone();
    let purpose = match (request.is_for_main_frame, format!("{:?}", request.destination).as_str()) {
        (true, _) => Purpose::Document,
        (_, "IFrame" | "Frame") => Purpose::Frame,
        (_, "Script" | "Style") => Purpose::PagePart,
        _ => Purpose::Other,
    };
    if let Some(tab) = tab.as_mut().filter(|_| purpose == Purpose::Document) {
        tab.pending_load.take_if(|load| load.retry_at.is_some());
        tab.navigation = CancellationToken::new();
        shared.events.emit(tab.id, Event::NavigationStarted { url: url.clone() });
    }

    let is_socket =
        matches!(url.scheme(), "ws" | "wss") || request.headers.contains_key(http::header::SEC_WEBSOCKET_KEY);
    let refusal = match url.scheme() {
        _ if is_socket => shared.relay.refuses_socket(&url),
        "file" => tab.as_ref().map_or(Some("it is a file".to_owned()), |tab| {
            tab.files.check_url(&url).err().map(|_| "it is outside the folders given with --files".to_owned())
        }),
        "http" | "https" => {
            if let Some(tab) = &mut tab {
                if purpose.builds_page() {
                    shared.events.emit(tab.id, Event::PartAsked);
                }
                let mut ticket = Ticket::new(tab.id, purpose, &tab.navigation);
                let link = tab.linked_download.take_if(|(link, _, clicked)| {
                    *link == url && purpose.is_navigation() && clicked.elapsed() < LINK_LIFETIME
                });
                ticket.download_as = link.map(|(_, name, _)| name);
                if !purpose.is_navigation() && refuse_early(&shared.relay, &request.method, &url, &ticket) {
                    return load.intercept(WebResourceResponse::new(url)).cancel();
                }
                shared.relay.expect(&url, ticket);
            }
            None
        }
        _ => None,
    };
    let Some(cause) = refusal else { return };

    if let Some(tab) = tab {
        shared.events.emit(tab.id, Event::Blocked { url: url.clone() });
        if purpose == Purpose::Document {
            tab.navigation.cancel();
            shared.events.emit(
                tab.id,
                Event::NavigationAnswered(Response::Failed(Failure {
                    url: url.clone(),
                    kind: FailureKind::Blocked,
                    cause,
                })),
            );
        }
    }
    // A cancelled navigation stays pending for ever; one answered with no content ends.
    let mut refused = load.intercept(WebResourceResponse::new(url).status_code(StatusCode::NO_CONTENT));
    if purpose.is_navigation() {
        refused.send_body_data(Vec::new());
        refused.finish();
    } else {
        refused.cancel();
    }
}
