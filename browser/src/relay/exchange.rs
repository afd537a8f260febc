//! One request on its way through the relay, and what its tab is told about it.

use std::io;
use std::sync::Arc;

use futures_util::StreamExt;
use hermes_agent::engine::{Event, Failure, FailureKind, RequestId, Response as Outcome, TabId};
use hermes_agent::limits::Origin;
use http::uri::Scheme;
use http::{HeaderMap, HeaderValue, Request, Response, StatusCode, header};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use url::{Position, Url};

use super::body::{self, Body};
use super::log::{Entry, Side};
use super::{Purpose, Relay, Ticket, connector, download, mock};

const HOP_BY_HOP: [&str; 7] =
    ["connection", "keep-alive", "proxy-connection", "proxy-authorization", "te", "transfer-encoding", "upgrade"];

/// Reports a request as open for as long as it lives.
pub struct Exchange {
    pub relay: Arc<Relay>,
    pub id: RequestId,
    pub url: Url,
    ticket: Option<Ticket>,
    entry: Entry,
}

impl Drop for Exchange {
    fn drop(&mut self) {
        self.relay.log.end(&self.entry);
        self.emit(Event::RequestEnded { id: self.id });
    }
}

/// An error closes the connection, which Servo reports to the page as a network error.
pub async fn forward(relay: Arc<Relay>, scheme: Scheme, mut request: Request<Incoming>) -> io::Result<Response<Body>> {
    let host = request.headers_mut().remove(header::HOST).ok_or(io::ErrorKind::InvalidInput)?;
    let path = request.uri().path_and_query().map_or("/", |path| path.as_str());
    let url = Url::parse(&format!("{scheme}://{}{path}", host.to_str().map_err(io::Error::other)?))
        .map_err(io::Error::other)?;
    let ticket = relay.ledger.claim(&url, is_navigation(request.headers()));
    let exchange = Exchange::begin(relay, request.method(), url, ticket);
    let request = request.map(body::arriving);

    let answer = match exchange.ticket.as_ref().filter(|ticket| ticket.purpose == Purpose::Document) {
        Some(ticket) => ticket.navigation.run_until_cancelled(exchange.fetch(request)).await,
        None => Some(exchange.fetch(request).await),
    };
    if !matches!(answer, Some(Ok(_))) {
        let cause =
            answer.as_ref().and_then(|answer| answer.as_ref().err()).map_or("it was stopped", |failure| &failure.cause);
        exchange.entry.note(|transfer, _| transfer.failure = Some(cause.to_owned()));
    }
    match answer {
        Some(Ok(response)) => Ok(exchange.pass_on(response)),
        Some(Err(failure)) if exchange.purpose() == Purpose::Document => {
            Ok(exchange.end_navigation(Outcome::Failed(failure)))
        }
        Some(Err(failure)) => Err(io::Error::other(failure.cause)),
        None => Ok(body::empty(StatusCode::NO_CONTENT)),
    }
}

/// Logs and reports a request that would be blocked, if this is one. That spares it a connection and a handshake.
pub fn refuse_early(relay: &Arc<Relay>, method: &http::Method, url: &Url, ticket: &Ticket) -> bool {
    let Some(cause) = relay.refuses(url, &relay.policy()) else { return false };
    let exchange = Exchange::begin(relay.clone(), method, url.clone(), Some(ticket.clone()));
    exchange.entry.note(|transfer, _| transfer.failure = Some(cause));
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
    pub fn begin(relay: Arc<Relay>, method: &http::Method, url: Url, ticket: Option<Ticket>) -> Self {
        let id = RequestId(relay.requests.fetch_add(1, std::sync::atomic::Ordering::Relaxed) + 1);
        let entry = relay.log.begin(ticket.as_ref().map(|ticket| ticket.tab), id, method, &url);
        let exchange = Self { relay, id, url, ticket, entry };
        exchange.emit(Event::RequestStarted {
            id,
            url: exchange.url.clone(),
            builds_page: exchange.purpose().builds_page(),
        });
        exchange
    }

    pub fn emit(&self, event: Event) {
        if let Some(ticket) = &self.ticket {
            self.relay.events.emit(ticket.tab, event);
        }
    }

    fn purpose(&self) -> Purpose {
        self.ticket.as_ref().map_or(Purpose::Other, |ticket| ticket.purpose)
    }

    async fn fetch(&self, request: Request<Body>) -> Result<Response<Body>, Failure> {
        let failure = |(kind, cause)| {
            if kind == FailureKind::Blocked {
                self.emit(Event::Blocked { url: self.url.clone() });
            }
            Failure { url: self.url.clone(), kind, cause }
        };
        let (relay, policy) = (&self.relay, self.relay.policy());
        let (mut head, body) = request.into_parts();
        strip_hop_by_hop(&mut head.headers);
        relay.sign_ins.mend(&mut head.headers);
        mock::set_headers(&mut head.headers, policy.headers_for(&self.url));
        let body = self.entry.tap(Side::Request, &head.headers, body);
        if let Some(cause) = relay.refuses(&self.url, &policy) {
            return Err(failure((FailureKind::Blocked, cause)));
        }

        let response = if let Some(mocked) =
            policy.answer_for(&self.url).and_then(|treatment| mock::answer(treatment, &head.method, &head.headers))
        {
            let tab = self.ticket.as_ref().map_or(TabId::NONE, |ticket| ticket.tab);
            relay.events.emit(tab, Event::Mocked { is_document: self.purpose() == Purpose::Document });
            self.entry.note(|transfer, _| transfer.is_mocked = true);
            // Read, so that the log has it.
            body.into_data_stream().for_each(|_| async {}).await;
            mocked
        } else if policy.offline {
            return Err(failure((FailureKind::Network, "browser_policy has set the browser offline".to_owned())));
        } else {
            head.uri = self.url[..Position::AfterQuery]
                .parse()
                .map_err(|error| failure((FailureKind::Network, format!("its address is malformed ({error})"))))?;
            let mut request = Request::from_parts(head, body);
            relay.connector.add_proxy_credentials(&mut request);
            let is_unverified = Origin::of(&self.url).is_some_and(|origin| policy.unverified.contains(&origin));
            let client = if is_unverified { &relay.unverifying_client } else { &relay.client };
            client.request(request).await.map_err(|error| failure(connector::diagnose(&error)))?.map(body::arriving)
        };

        let (head, body) = response.into_parts();
        self.entry.note(|transfer, elapsed| {
            (transfer.status, transfer.version, transfer.waited) =
                (Some(head.status.as_u16()), format!("{:?}", head.version), Some(elapsed))
        });
        self.note_cookies(&head.headers);
        let body = self.entry.tap(Side::Response, &head.headers, body);
        Ok(Response::from_parts(head, body))
    }

    /// Says under which addresses the engine will find the cookies that these headers set.
    fn note_cookies(&self, headers: &HeaderMap) {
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
            (self.relay.on_cookie)(place);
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
        let linked_name = self.ticket.as_ref().and_then(|ticket| ticket.download_as.clone());
        if purpose.is_navigation() && download::is_download(&response, linked_name.is_some()) {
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
        if purpose == Purpose::Document && matches!(status, StatusCode::NO_CONTENT | StatusCode::RESET_CONTENT) {
            self.end_navigation(Outcome::Empty { status: status.as_u16() });
        } else if purpose == Purpose::Document {
            self.emit(Event::NavigationAnswered(Outcome::Document { status: status.as_u16() }));
        }
        if purpose.is_navigation() { body::document(self, response) } else { body::untouched(self, response) }
    }

    /// Hands the ticket on to the request that Servo will make next.
    fn follow(self, location: String, response: Response<Body>) -> Response<Body> {
        const MAX_REDIRECTS: u8 = 19;
        let next = self
            .url
            .join(&location)
            .ok()
            .filter(|next| matches!(next.scheme(), "http" | "https") && !crate::engine::has_barred_port(next));
        let cause = match (&self.ticket, next) {
            (Some(ticket), _) if ticket.purpose == Purpose::Document && ticket.redirects == MAX_REDIRECTS => {
                "it redirects too many times"
            }
            (Some(ticket), Some(next)) => {
                self.relay
                    .ledger
                    .expect(&next, Ticket { redirects: ticket.redirects.saturating_add(1), ..ticket.clone() });
                return body::untouched(self, response);
            }
            (Some(ticket), None) if ticket.purpose == Purpose::Document => {
                "it redirects to an address that is not on the web"
            }
            _ => return body::untouched(self, response),
        };
        self.end_navigation(Outcome::Failed(Failure {
            url: self.url.clone(),
            kind: FailureKind::Network,
            cause: cause.to_owned(),
        }))
    }

    /// The answer that makes Servo give up a navigation and keep the page that it has.
    fn end_navigation(&self, outcome: Outcome) -> Response<Body> {
        if let Some(ticket) = self.ticket.as_ref().filter(|ticket| ticket.purpose == Purpose::Document) {
            ticket.navigation.cancel();
            self.emit(Event::NavigationAnswered(outcome));
        }
        body::empty(StatusCode::NO_CONTENT)
    }
}

fn redirect(response: &Response<Body>) -> Option<String> {
    let location = response
        .headers()
        .get(header::LOCATION)
        .filter(|_| [301, 302, 303, 307, 308].contains(&response.status().as_u16()))?;
    Some(String::from_utf8_lossy(location.as_bytes()).into_owned())
}

fn strip_hop_by_hop(headers: &mut HeaderMap) {
    for name in HOP_BY_HOP {
        headers.remove(name);
    }
}
