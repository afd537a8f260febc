//! One request on its way through the proxy, and what its tab is told about it.

use std::io;
use std::sync::Arc;

use futures_util::StreamExt;
use hermes_agent::base::ids::TabId;
use hermes_agent::engine::{Event, Failure, FailureKind, LoadFailure, RequestId, Response as Outcome};
use http::uri::Scheme;
use http::{HeaderMap, HeaderValue, Request, Response, StatusCode, header};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use tokio_util::sync::WaitForCancellationFutureOwned;
use url::{Position, Url};

use super::body::{self, Body};
use super::log::{LogHandle, Side};
use super::observer::{Observation, load_failure};
use super::{Proxy, Purpose, RequestInfo, connector, download, mock};

pub(super) const REDIRECTS: [u16; 5] = [301, 302, 303, 307, 308];
/// The `observed-loads` patch names a load in it.
const OBSERVED_LOAD_HEADER: &str = "x-servo-observed";
const HOP_BY_HOP: [&str; 7] =
    ["connection", "keep-alive", "proxy-connection", "proxy-authorization", "te", "transfer-encoding", "upgrade"];

/// Reports a request as open for as long as it lives.
pub struct Exchange {
    pub proxy: Arc<Proxy>,
    pub id: RequestId,
    pub url: Url,
    pub info: Option<RequestInfo>,
    /// The name of its load, if a debugging client watches that.
    tag: Option<String>,
    entry: LogHandle,
}

impl Drop for Exchange {
    fn drop(&mut self) {
        let (status, bytes) = self.entry.update(|logged, _| (logged.status, logged.response.bytes));
        if let (Purpose::Document, Some(status @ 400..), 0, false) =
            (self.purpose(), status, bytes, self.is_only_saved())
        {
            self.emit(Event::EmptyError { status });
        }
        if let Some(cause) = self.entry.update(|logged, _| logged.failure.clone()) {
            self.fail_observed(load_failure(&cause));
        }
        self.proxy.log.end(&self.entry);
        self.emit(Event::RequestEnded { id: self.id });
    }
}

/// An error closes the connection, which Servo reports to the page as a network error.
pub async fn forward(proxy: Arc<Proxy>, scheme: Scheme, mut request: Request<Incoming>) -> io::Result<Response<Body>> {
    let host = request.headers_mut().remove(header::HOST).ok_or(io::ErrorKind::InvalidInput)?;
    let path = request.uri().path_and_query().map_or("/", |path| path.as_str());
    let url = Url::parse(&format!("{scheme}://{}{path}", host.to_str().map_err(io::Error::other)?))
        .map_err(io::Error::other)?;
    let is_preflight = request.headers().contains_key(header::ACCESS_CONTROL_REQUEST_METHOD);
    let tag = request.headers_mut().remove(OBSERVED_LOAD_HEADER);
    let claim = |tag: HeaderValue| proxy.observer.claim(tag.to_str().ok()?, is_preflight);
    // A load that is no longer known has been cancelled.
    let observation = tag.map(|tag| claim(tag).ok_or(io::ErrorKind::Interrupted)).transpose()?;
    let info = match &observation {
        Some(observation) => Some(observation.info.clone()),
        None => proxy.request_matcher.claim(&url, is_navigation(request.headers())),
    };
    // A preflight comes first, and the request itself must still be known as its tab's.
    if let Some(info) = info.clone().filter(|_| is_preflight && observation.is_none()) {
        proxy.expect(&url, info);
    }
    let mut exchange = Exchange::begin(proxy, request.method(), url, info);
    exchange.tag = observation.as_ref().map(|observation| observation.tag.clone());
    let Some(request) = exchange.await_approval(request.map(body::streamed)).await? else {
        const CAUSE: &str = "it was not approved";
        exchange.entry.update(|logged, _| logged.failure = Some(CAUSE.to_owned()));
        return match exchange.purpose().is_navigation() {
            true => Ok(exchange.end_navigation(Outcome::Stopped)),
            false => Err(io::Error::other(CAUSE)),
        };
    };

    let navigation = exchange.info.as_ref().filter(|info| info.purpose == Purpose::Document);
    let superseded = navigation.map(|info| info.navigation.clone()).unwrap_or_default();
    let given_up = observation.as_ref().map(|observation| observation.cancelled.clone()).unwrap_or_default();
    let answer = tokio::select! {
        biased;
        () = superseded.cancelled() => None,
        answer = exchange.fetch(observation, request) => Some(answer),
        () = given_up.cancelled() => None,
    };
    if !matches!(answer, Some(Ok(_))) {
        let cause =
            answer.as_ref().and_then(|answer| answer.as_ref().err()).map_or("it was stopped", |failure| &failure.cause);
        exchange.entry.update(|logged, _| logged.failure = Some(cause.to_owned()));
    }
    match answer {
        Some(Ok(response)) => Ok(exchange.pass_on(response)),
        Some(Err(failure)) if exchange.purpose() == Purpose::Document => {
            Ok(exchange.end_navigation(Outcome::Failed(failure)))
        }
        Some(Err(failure)) => Err(io::Error::other(failure.cause)),
        None if !superseded.is_cancelled() => Ok(exchange.end_navigation(Outcome::Stopped)),
        None => {
            exchange.fail_observed(LoadFailure::aborted());
            Ok(body::empty(StatusCode::NO_CONTENT))
        }
    }
}

/// Logs and reports a request that would be blocked, if this is one. That spares it a connection and a handshake.
pub fn refuse_early(proxy: &Arc<Proxy>, method: &http::Method, url: &Url, info: &RequestInfo) -> bool {
    let Some(cause) = proxy.refuses(url, &proxy.policy()) else { return false };
    let exchange = Exchange::begin(proxy.clone(), method, url.clone(), Some(info.clone()));
    exchange.entry.update(|logged, _| logged.failure = Some(cause));
    exchange.emit(Event::Blocked { url: url.clone() });
    true
}

fn is_navigation(headers: &HeaderMap) -> bool {
    match headers.get("sec-fetch-mode") {
        Some(mode) => mode == "navigate",
        None => headers.get(header::ACCEPT).is_some_and(|accept| accept.as_bytes().starts_with(b"text/html,")),
    }
}

impl Exchange {
    pub fn begin(proxy: Arc<Proxy>, method: &http::Method, url: Url, info: Option<RequestInfo>) -> Self {
        let id = RequestId(proxy.requests.fetch_add(1, std::sync::atomic::Ordering::Relaxed) + 1);
        let entry = proxy.log.begin(info.as_ref().map(|info| info.tab), id, method, &url);
        let exchange = Self { proxy, id, url, info, tag: None, entry };
        exchange.emit(Event::RequestStarted {
            id,
            url: exchange.url.clone(),
            is_blocking: exchange.purpose().is_blocking(),
        });
        exchange
    }

    pub fn emit(&self, event: Event) {
        if let Some(info) = &self.info {
            self.proxy.events.emit(info.tab, event);
        }
    }

    /// Ends when its tab is closed.
    pub fn tab_closed(&self) -> WaitForCancellationFutureOwned {
        self.info.as_ref().map(|info| info.closed.clone()).unwrap_or_default().cancelled_owned()
    }

    fn fail_observed(&self, failure: LoadFailure) {
        self.tag.iter().for_each(|tag| self.proxy.observer.fail(tag, failure.clone()));
    }

    fn is_only_saved(&self) -> bool {
        self.info.as_ref().is_some_and(|info| info.is_only_saved)
    }

    fn purpose(&self) -> Purpose {
        self.info.as_ref().map_or(Purpose::Other, |info| info.purpose)
    }

    async fn await_approval(&self, request: Request<Body>) -> io::Result<Option<Request<Body>>> {
        let judge = self.info.as_ref().and_then(|info| info.judged_by).filter(|_| !request.method().is_safe());
        let Some(judge) = judge else { return Ok(Some(request)) };
        tokio::select! {
            decided = self.proxy.held.hold(&self.proxy.events, (judge, self.id, &self.url), request) => decided,
            () = self.tab_closed() => Ok(None),
        }
    }

    pub(super) fn check_allowed(&self, url: &Url) -> Result<(), Failure> {
        self.proxy
            .refuses(url, &self.proxy.policy())
            .map_or(Ok(()), |cause| Err(self.failure(FailureKind::Blocked, cause)))
    }

    fn failure(&self, kind: FailureKind, cause: String) -> Failure {
        if kind == FailureKind::Blocked {
            self.emit(Event::Blocked { url: self.url.clone() });
        }
        Failure { url: self.url.clone(), kind, cause }
    }

    /// Gets the answer of a rule, or else of the server.
    pub(super) async fn send(
        &self,
        url: &Url,
        request: Request<Body>,
        is_unverified: bool,
    ) -> Result<Response<Body>, Failure> {
        let (proxy, policy) = (&self.proxy, self.proxy.policy());
        let (mut head, body) = request.into_parts();
        if let Some(mocked) =
            policy.answer_for(url).and_then(|action| mock::answer(action, &head.method, &head.headers))
        {
            let tab = self.info.as_ref().map_or(TabId::NONE, |info| info.tab);
            proxy.events.emit(tab, Event::Mocked { is_document: self.purpose() == Purpose::Document });
            self.entry.update(|logged, _| logged.is_mocked = true);
            // Read, so that the log has it.
            body.into_data_stream().for_each(|_| async {}).await;
            return Ok(mocked);
        }
        if policy.offline {
            return Err(self.failure(FailureKind::Network, "browser_policy has set the browser offline".to_owned()));
        }
        head.uri = url[..Position::AfterQuery]
            .parse()
            .map_err(|error| self.failure(FailureKind::Network, format!("its address is malformed ({error})")))?;
        let mut request = Request::from_parts(head, body);
        proxy.connector.add_proxy_credentials(&mut request);
        let response = proxy.clients.request(request, is_unverified || !policy.checks_certificate_of(url)).await;
        response.map(|response| response.map(body::streamed)).map_err(|error| {
            let (kind, cause) = connector::diagnose(&*error);
            self.failure(kind, cause)
        })
    }

    async fn fetch(&self, observation: Option<Observation>, request: Request<Body>) -> Result<Response<Body>, Failure> {
        let (mut head, body) = request.into_parts();
        strip_hop_by_hop(&mut head.headers);
        self.proxy.sign_ins.correct(&mut head.headers);
        mock::set_headers(&mut head.headers, self.proxy.policy().headers_for(&self.url));
        let body = self.entry.record(Side::Request, &head.headers, body);
        let request = Request::from_parts(head, body);
        let response = match observation {
            Some(mut observation) => self.send_observed(&mut observation, request).await?,
            None => {
                self.check_allowed(&self.url)?;
                self.send(&self.url, request, false).await?
            }
        };

        let (head, body) = response.into_parts();
        self.entry.update(|logged, elapsed| {
            logged.status = Some(head.status.as_u16());
            logged.version = format!("{:?}", head.version);
            logged.waited = Some(elapsed);
        });
        self.record_cookies(&head.headers);
        // An event stream stays open for good, and nothing should wait for its end.
        if body::media_type(&head.headers) == "text/event-stream" {
            self.emit(Event::RequestEnded { id: self.id });
        }
        let body = self.entry.record(Side::Response, &head.headers, body);
        Ok(Response::from_parts(head, body))
    }

    /// Says under which addresses the engine will find the cookies that these headers set.
    fn record_cookies(&self, headers: &HeaderMap) {
        for line in headers.get_all(header::SET_COOKIE) {
            let mut place = self.url.clone();
            if let Some(path) = cookie::Cookie::parse(String::from_utf8_lossy(line.as_bytes()))
                .ok()
                .as_ref()
                .and_then(|cookie| cookie.path())
                .filter(|path| path.starts_with('/'))
            {
                place.set_path(path);
            }
            (self.proxy.on_cookie)(place);
        }
    }

    fn pass_on(self, mut response: Response<Body>) -> Response<Body> {
        strip_hop_by_hop(response.headers_mut());
        *response.version_mut() = http::Version::HTTP_11;
        let (status, purpose) = (response.status(), self.purpose());
        if purpose == Purpose::Document {
            // From Servo's cache, a page or a redirect would arrive with its status unknown.
            response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
        }

        if let Some(location) = redirect(&response) {
            return self.follow(location, response);
        }
        let linked_name = self.info.as_ref().and_then(|info| info.download_as.clone());
        if purpose.is_navigation() && download::is_download(&response, linked_name.is_some() || self.is_only_saved()) {
            let mut answer = self.end_navigation(Outcome::Download { id: self.id, status: status.as_u16() });
            answer.headers_mut().extend(
                response
                    .headers()
                    .get_all(header::SET_COOKIE)
                    .iter()
                    .map(|cookie| (header::SET_COOKIE, cookie.clone())),
            );
            download::start(self, response, &linked_name.unwrap_or_default());
            return answer;
        }
        if self.is_only_saved() {
            let cause = format!("the server answered {status}");
            return self.end_navigation(Outcome::Failed(Failure {
                url: self.url.clone(),
                kind: FailureKind::Network,
                cause,
            }));
        }
        if purpose.is_navigation() && body::media_type(response.headers()) == body::PDF {
            self.proxy.note_pdf(&self.url, response.headers());
            keep_only_frame_ancestors(response.headers_mut());
        }
        if purpose == Purpose::Document && matches!(status, StatusCode::NO_CONTENT | StatusCode::RESET_CONTENT) {
            self.end_navigation(Outcome::Empty { status: status.as_u16() });
        } else if purpose == Purpose::Document {
            if self.entry.update(|logged, _| logged.method == "POST") {
                self.emit(Event::Posted);
            }
            self.emit(Event::NavigationAnswered(Outcome::Document { status: status.as_u16() }));
        }
        let response = response.map(|body| body::until(self.tab_closed(), body));
        if purpose.is_navigation() { body::document(self, response) } else { body::passed_through(self, response) }
    }

    /// Hands the `RequestInfo` on to the request that Servo will make next.
    fn follow(self, location: String, response: Response<Body>) -> Response<Body> {
        const MAX_REDIRECTS: u8 = 19;
        let next = self
            .url
            .join(&location)
            .ok()
            .filter(|next| matches!(next.scheme(), "http" | "https") && !super::has_barred_port(next));
        let cause = match (&self.info, next) {
            (Some(info), _) if info.purpose == Purpose::Document && info.redirects == MAX_REDIRECTS => {
                "it redirects too many times"
            }
            (Some(_), Some(_)) if self.tag.is_some() => return body::passed_through(self, response),
            (Some(info), Some(next)) => {
                self.proxy
                    .request_matcher
                    .expect(&next, RequestInfo { redirects: info.redirects.saturating_add(1), ..info.clone() });
                return body::passed_through(self, response);
            }
            (Some(info), None) if info.purpose == Purpose::Document => {
                "it redirects to an address that is not on the web"
            }
            _ => return body::passed_through(self, response),
        };
        self.end_navigation(Outcome::Failed(Failure {
            url: self.url.clone(),
            kind: FailureKind::Network,
            cause: cause.to_owned(),
        }))
    }

    /// The answer that makes Servo give up a navigation and keep the page that it has.
    fn end_navigation(&self, mut outcome: Outcome) -> Response<Body> {
        self.tag.iter().for_each(|tag| self.proxy.observer.pass_response_on(tag));
        self.fail_observed(match &outcome {
            Outcome::Failed(failure) => load_failure(&failure.cause),
            other => LoadFailure { is_download: matches!(other, Outcome::Download { .. }), ..LoadFailure::aborted() },
        });
        if let Outcome::Failed(Failure { url, cause, .. }) = &outcome
            && self.is_only_saved()
        {
            self.emit(Event::Notice(format!("{url} was not saved: {cause}.")));
            outcome = Outcome::Stopped;
        }
        if let Some(info) = self.info.as_ref().filter(|info| info.purpose == Purpose::Document) {
            info.navigation.cancel();
            self.emit(Event::NavigationAnswered(outcome));
        }
        body::empty(StatusCode::NO_CONTENT)
    }
}

fn redirect(response: &Response<Body>) -> Option<String> {
    if !REDIRECTS.contains(&response.status().as_u16()) {
        return None;
    }
    let location = response.headers().get(header::LOCATION)?;
    Some(String::from_utf8_lossy(location.as_bytes()).into_owned())
}

pub(super) fn strip_hop_by_hop(headers: &mut HeaderMap) {
    for name in HOP_BY_HOP {
        headers.remove(name);
    }
}

/// The rest of a PDF's content security policy would keep the viewer's script from running.
fn keep_only_frame_ancestors(headers: &mut HeaderMap) {
    let policies = headers.get_all(header::CONTENT_SECURITY_POLICY).iter().filter_map(|value| value.to_str().ok());
    let kept: Vec<HeaderValue> = policies
        .flat_map(|policy| policy.split([',', ';']))
        .filter(|directive| directive.trim_start().to_ascii_lowercase().starts_with("frame-ancestors"))
        .filter_map(|directive| directive.trim().parse().ok())
        .collect();
    headers.remove(header::CONTENT_SECURITY_POLICY);
    headers.extend(kept.into_iter().map(|directive| (header::CONTENT_SECURITY_POLICY, directive)));
}
