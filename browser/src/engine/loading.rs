//! Starts, stops and admits a tab's loads, and gets it going again after a crash or a hang.

use std::time::{Duration, Instant};

use hermes_agent::base::address::has_document_scheme;
use hermes_agent::engine::{EngineError, Event, Failure, FailureKind, Request, Responder, Response};
use http::StatusCode;
use servo::{NavigationRequest, UrlRequest, WebResourceLoad, WebResourceResponse, WebViewBuilder};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::scripts::{self, Liveness};
use super::tab::Tab;
use super::worker::EngineContext;
use crate::proxy::{Purpose, RequestInfo, has_barred_port, refuse_early};

/// Servo drops a load while another is pending, and does not say when that one has ended.
const RETRY: Duration = Duration::from_millis(100);
/// A click on a download link that has led to no load by then was cancelled.
const LINK_LIFETIME: Duration = Duration::from_secs(2);
const MAX_WAITING: usize = 64;

/// A load that Servo has not been seen to begin.
pub struct PendingLoad {
    url: Url,
    is_reload: bool,
    referrer: Option<Url>,
    /// `None` while the old page is being asked whether it still runs.
    retry_at: Option<Instant>,
}

impl Tab {
    pub fn load(&mut self, context: &EngineContext, url: Url, is_reload: bool) {
        self.supersede_navigation();
        let referrer = self.inspector.referrer.take();
        context.events.emit(self.id, Event::NavigationStarted { url: url.clone() });
        if has_barred_port(&url) {
            self.navigation.cancel();
            let cause = "browsers do not connect to that port, which belongs to another protocol".to_owned();
            let failure = Failure { url, kind: FailureKind::Network, cause };
            return context.events.emit(self.id, Event::NavigationAnswered(Response::Failed(failure)));
        }
        if self.active.as_ref().is_some_and(|active| active.has_document) {
            // A hung page would take the new one, of the same site, into its process with it.
            self.pending_load = Some(PendingLoad { url, is_reload, referrer, retry_at: None });
            scripts::ping(context, self);
        } else {
            self.load_in_new_view(context, url);
        }
    }

    /// The proxy answers it with no content, so the page stays.
    pub fn save_url(&mut self, url: Url) {
        if let Some(active) = &self.active {
            active.view.load(url.clone());
            self.saved_url = Some(url);
        }
    }

    fn load_in_new_view(&mut self, context: &EngineContext, url: Url) {
        self.history.start_view_with(&url);
        self.start_view(context, url);
    }

    fn start_view(&mut self, context: &EngineContext, url: Url) {
        self.pending_load = None;
        self.create_view(context, |canvas| WebViewBuilder::new(&context.servo, canvas).url(url));
    }

    fn supersede_navigation(&mut self) {
        self.pending_load = None;
        std::mem::replace(&mut self.navigation, CancellationToken::new()).cancel();
    }

    pub fn handle_liveness(&mut self, context: &EngineContext, liveness: Liveness) {
        let awaited = self.pending_load.take_if(|load| load.retry_at.is_none());
        match (liveness, awaited, &self.active) {
            (Liveness::Alive, Some(load), _) => {
                self.pending_load = Some(PendingLoad { retry_at: Some(Instant::now()), ..load });
                self.retry_load();
            }
            (Liveness::Hung | Liveness::Dead, Some(load), Some(active)) => {
                context.watchdog.kill(active.serial);
                self.load_in_new_view(context, load.url);
            }
            (Liveness::Dead, None, _) => self.crash(context, "its process ended"),
            _ => {}
        }
    }

    pub fn load_deadline(&self) -> Option<Instant> {
        self.pending_load.as_ref()?.retry_at
    }

    pub fn retry_load(&mut self) {
        let (Some(load), Some(active)) = (&mut self.pending_load, &self.active) else { return };
        if load.retry_at.is_some_and(|at| at <= Instant::now()) {
            load.retry_at = Some(Instant::now() + RETRY);
            if load.is_reload {
                active.view.reload()
            } else {
                let referrer = load.referrer.iter().filter_map(|url| url.as_str().parse().ok());
                let headers = referrer.map(|referrer| (http::header::REFERER, referrer)).collect();
                active.view.load_request(UrlRequest::new(load.url.clone()).headers(headers))
            }
            // A blank page is fetched from nowhere, so nothing would show that it has begun.
            if load.url.scheme() == "about" {
                load.retry_at = Some(Instant::now() + RETRY * 10);
            }
        }
    }

    pub fn stop(&mut self, context: &EngineContext) {
        self.supersede_navigation();
        context.events.emit(self.id, Event::NavigationAnswered(Response::Stopped));
    }

    pub fn traverse(&mut self, context: &EngineContext, steps: i32, responder: Responder) {
        if self.pending_load.is_some() {
            self.stop(context);
        }
        let has_view = self.active.as_ref().is_some_and(|active| active.has_document);
        if let Some(url) = self.history.start_view_at(steps, has_view) {
            self.supersede_navigation();
            context.events.emit(self.id, Event::NavigationStarted { url: url.clone() });
            self.start_view(context, url);
            responder.done();
        } else if let Some(active) = &mut self.active {
            let distance = steps.unsigned_abs() as usize;
            let traversal = if steps < 0 { active.view.go_back(distance) } else { active.view.go_forward(distance) };
            active.traversals.retain(|(_, responder)| !responder.is_abandoned());
            active.traversals.push((traversal, responder));
        }
    }

    /// Keeps a request until the tab has a document, giving it a blank one if none is coming.
    pub fn await_document(&mut self, context: &EngineContext, request: Request) {
        if request.responder.is_abandoned() {
            return;
        }
        self.waiting.retain(|request| !request.responder.is_abandoned());
        if self.waiting.len() == MAX_WAITING {
            return request.responder.answer(Err(EngineError::Timeout));
        }
        self.waiting.push(request);
        // The proxy cancels the token of a navigation that ends with no document.
        if self.inspector.pause_deadline().is_none() && (self.active.is_none() || self.navigation.is_cancelled()) {
            self.load(context, Url::parse("about:blank").expect("a constant"), false);
        }
    }

    /// Gives the requests that waited for a document.
    pub fn record_history(&mut self, context: &EngineContext, entries: Vec<Url>, current: usize) -> Vec<Request> {
        let (entries, current) = self.history.record(entries.into_iter().map(without_sign_in).collect(), current);
        self.close_distant_pdfs();
        self.pending_load.take_if(|load| {
            load.retry_at.is_some() && load.url.scheme() == "about" && self.history.current() == Some(&load.url)
        });
        if let Some(active) = &mut self.active {
            active.has_document = true;
        }
        if self.history.current().is_some_and(|url| url.scheme() != "about") {
            self.judged_by.take_if(|judge| *judge != self.id);
        }
        context.events.emit(self.id, Event::History { entries, current });
        std::mem::take(&mut self.waiting)
    }

    /// A page wants one of its frames to go somewhere.
    pub fn permit_navigation(&mut self, context: &EngineContext, request: NavigationRequest) {
        if !(has_document_scheme(&request.url) || request.url.scheme() == "javascript") || has_barred_port(&request.url)
        {
            context.events.emit(self.id, Event::Blocked { url: request.url.clone() });
            return request.deny();
        }
        // A new process may have to start before the fetch does, and a reader must not take the blank page for the
        // popup.
        if self.active.as_mut().is_some_and(|active| std::mem::take(&mut active.is_fresh_popup)) {
            context.events.emit(self.id, Event::NavigationStarted { url: request.url.clone() });
        }
        request.allow();
    }

    /// Lets a load go on, and has it reported if a debugging client watches the tab.
    #[cfg_attr(not(servo_patched), expect(unused_variables))]
    fn pass(&self, context: &EngineContext, load: WebResourceLoad, info: RequestInfo) {
        #[cfg(servo_patched)]
        if self.inspector.settings.is_some() {
            super::observed_loads::observe(context, load, info);
        }
    }

    pub fn crash(&mut self, context: &EngineContext, reason: &str) {
        if let Some(load) = self.pending_load.take() {
            return self.load_in_new_view(context, load.url);
        }
        let reason = if reason.starts_with("Send failed") { "its process ended" } else { reason };
        let reason = self.active.as_mut().and_then(|active| active.end_cause.take()).unwrap_or(reason.to_owned());
        context.events.emit(self.id, Event::Crashed { reason });
        self.close(context);
    }

    pub fn close(&mut self, context: &EngineContext) {
        self.supersede_navigation();
        self.waiting.clear();
        std::mem::take(&mut self.closed).cancel();
        self.drop_view(context);
    }
}

/// Servo keeps the answer to an HTTP sign-in in the page's URL.
pub fn without_sign_in(mut url: Url) -> Url {
    url.set_password(None).and(url.set_username("")).ok();
    url
}

/// Lets a request go on, and tells the proxy whose it is; or refuses one that the proxy would never see.
pub fn admit(context: &EngineContext, mut tab: Option<&mut Tab>, load: WebResourceLoad) {
    let request = load.request();
    let url = request.url.clone();
    if let Some(tab) = tab.as_mut().filter(|_| crate::pdf::is_picture(&url)) {
        return tab.draw_pdf_picture(context, load);
    }
    let purpose = match (request.is_for_main_frame, request.destination.as_str()) {
        (true, _) => Purpose::Document,
        (_, "document" | "iframe" | "frame") => Purpose::Frame,
        (_, "script" | "style") => Purpose::Subresource,
        _ => Purpose::Other,
    };
    // The proxy follows redirects itself. Only a process that has been taken over can claim one to a file.
    if request.is_redirect && request.url.scheme() != "file" {
        return tab.map_or((), |tab| tab.pass(context, load, tab.request_info(purpose)));
    }
    if purpose == Purpose::Document
        && let Some(tab) = &mut tab
    {
        tab.pending_load.take_if(|load| load.retry_at.is_some());
        std::mem::take(&mut tab.navigation).cancel();
        // A click in one page gives the next no leave to open a popup.
        tab.active.iter_mut().for_each(|active| active.popups = Default::default());
        context.events.emit(tab.id, Event::NavigationStarted { url: url.clone() });
    }

    let is_socket =
        matches!(url.scheme(), "ws" | "wss") || request.headers.contains_key(http::header::SEC_WEBSOCKET_KEY);
    let refusal = match url.scheme() {
        _ if is_socket => context.proxy.refuses_socket(&url),
        "file" => tab.as_ref().map_or(Some("it is a file".to_owned()), |tab| {
            tab.files.check_url(&url).err().map(|_| "it is outside the folders given with --files".to_owned())
        }),
        "http" | "https" => {
            if let Some(tab) = &mut tab {
                if purpose.is_blocking() {
                    context.events.emit(tab.id, Event::SubresourceRequested);
                }
                let mut info = tab.request_info(purpose);
                let link = tab.linked_download.take_if(|(link, _, clicked)| {
                    *link == url && purpose.is_navigation() && clicked.elapsed() < LINK_LIFETIME
                });
                info.download_as = link.map(|(_, name, _)| name);
                info.is_only_saved =
                    tab.saved_url.take_if(|saved| *saved == url && purpose == Purpose::Document).is_some();
                if tab.inspector.settings.is_some() {
                    return tab.pass(context, load, info);
                }
                if !purpose.is_navigation() && refuse_early(&context.proxy, &request.method, &url, &info) {
                    return load.intercept(WebResourceResponse::new(url)).cancel();
                }
                context.proxy.expect(&url, info);
            }
            None
        }
        _ => None,
    };
    let Some(cause) = refusal else {
        let reported = tab.filter(|_| matches!(url.scheme(), "file" | "blob" | "data"));
        return reported.map_or((), |tab| tab.pass(context, load, tab.request_info(purpose)));
    };

    if let Some(tab) = tab {
        context.events.emit(tab.id, Event::Blocked { url: url.clone() });
        if purpose == Purpose::Document {
            tab.navigation.cancel();
            context.events.emit(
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
