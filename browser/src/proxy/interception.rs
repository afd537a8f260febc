//! Sends a request that a debugging client watches, with the client's settings and decisions applied.

use bytes::Bytes;
use hermes_agent::base::text::glob_matches;
use hermes_agent::engine::{
    Decision, Failure, FailureKind, Headers, LoadFailure, ObservedResponse, PauseStage, RequestChanges, Transfer,
};
use http::request::Parts;
use http::{HeaderMap, HeaderValue, Request, Response, StatusCode, header};
use http_body_util::BodyExt;
use hyper::ext::ReasonPhrase;
use hyper_util::client::legacy::connect::HttpInfo;
use tokio::io::AsyncReadExt;
use url::Url;

use super::body::{self, Body};
use super::exchange::Exchange;
use super::log::listed_headers;
use super::observer::{Observation, load_failure};
use super::{mock, sign_in};

/// A larger request body is sent, but not shown to the client. A larger response cannot be paused.
const MAX_SHOWN_BYTES: usize = 32 << 20;
const BLOCKED: &str = "net::ERR_BLOCKED_BY_CLIENT";

impl Exchange {
    pub(super) async fn send_observed(
        &self,
        observation: &mut Observation,
        request: Request<Body>,
    ) -> Result<Response<Body>, Failure> {
        let observer = &self.proxy.observer;
        match self.intercept(observation, request).await {
            Ok(response) => {
                observer.answered(&observation.tag, observed(&observation.request.url, &response));
                if observation.request.kind == "Preflight" {
                    observer.pass_response_on(&observation.tag);
                    observer.finished(&observation.tag, Some(Vec::new()));
                }
                Ok(response)
            }
            Err(failure) => {
                let kind = match failure.error.as_str() {
                    BLOCKED => FailureKind::Blocked,
                    error if error.contains("CERT") => FailureKind::Certificate,
                    _ => FailureKind::Network,
                };
                let cause = failure.cause.clone();
                observer.fail(&observation.tag, failure);
                Err(Failure { url: self.url.clone(), kind, cause })
            }
        }
    }

    async fn intercept(
        &self,
        observation: &mut Observation,
        request: Request<Body>,
    ) -> Result<Response<Body>, LoadFailure> {
        let (observer, settings) = (&self.proxy.observer, observation.settings.clone());
        let (mut head, body) = request.into_parts();
        let mut body = body.collect().await.map_err(|_| LoadFailure::aborted())?.to_bytes();
        if observation.request.kind != "Preflight" {
            mock::set_headers(&mut head.headers, &settings.headers);
        }
        observation.request.method = head.method.to_string();
        observation.request.headers = listed_headers(&head.headers);
        observation.request.body = (1..=MAX_SHOWN_BYTES).contains(&body.len()).then(|| body.to_vec());
        observer.sent(&observation.tag, &observation.request);

        self.check_allowed(&self.url).map_err(from_failure)?;
        if settings.blocked.iter().any(|glob| glob_matches(glob, self.url.as_str())) {
            return Err(LoadFailure::new(BLOCKED, "a debugging client has blocked it"));
        }
        let mut url = self.url.clone();
        match observer.pause(observation, PauseStage::Request).await {
            Decision::Continue(changes) => change_request(changes, &mut url, &mut head, &mut body),
            decision => return answer(decision, Bytes::new()),
        }
        if settings.offline {
            return Err(load_failure("a debugging client has set the tab offline"));
        }
        self.check_allowed(&url).map_err(from_failure)?;

        loop {
            let request = Request::from_parts(head.clone(), body::full(body.clone()));
            let response = self.send(&url, request, settings.ignores_certificates).await.map_err(from_failure)?;
            let challenge = response.headers().get(header::WWW_AUTHENTICATE).and_then(|value| value.to_str().ok());
            let challenge = challenge.filter(|_| response.status() == StatusCode::UNAUTHORIZED).map(str::to_owned);
            if let Some(challenge) = challenge
                && let Decision::SignIn { username, password } =
                    observer.pause(observation, PauseStage::SignIn(challenge)).await
                && let Some(authorization) = sign_in::basic(&username, &password)
            {
                head.headers.insert(header::AUTHORIZATION, authorization);
            } else if settings.patterns.iter().any(|pattern| pattern.matches(&observation.request, true)) {
                return self.pause_response(observation, response).await;
            } else {
                return Ok(response);
            }
        }
    }

    async fn pause_response(
        &self,
        observation: &Observation,
        response: Response<Body>,
    ) -> Result<Response<Body>, LoadFailure> {
        let facts = observed(&observation.request.url, &response);
        let (mut head, body) = response.into_parts();
        let mut bytes = Vec::new();
        let read =
            body::decoded(&mut head.headers, body).take(MAX_SHOWN_BYTES as u64 + 1).read_to_end(&mut bytes).await;
        if read.map_err(|_| load_failure("the connection broke"))? > MAX_SHOWN_BYTES {
            return Err(LoadFailure::new("net::ERR_FILE_TOO_BIG", "it is over 32 MiB, too large to be paused"));
        }
        match self.proxy.observer.pause(observation, PauseStage::Response(Box::new(facts), bytes.clone())).await {
            Decision::Continue(_) => Ok(Response::from_parts(head, body::full(bytes))),
            decision => answer(decision, bytes.into()),
        }
    }
}

fn from_failure(failure: Failure) -> LoadFailure {
    match failure.kind {
        FailureKind::Blocked => LoadFailure::new(BLOCKED, &failure.cause),
        _ => load_failure(&failure.cause),
    }
}

fn header_map(headers: &Headers) -> HeaderMap {
    let parse =
        |(name, value): &(String, String)| Some((name.parse().ok()?, HeaderValue::from_bytes(value.as_bytes()).ok()?));
    let mut map = headers.iter().filter_map(parse).collect();
    super::exchange::strip_hop_by_hop(&mut map);
    map
}

fn change_request(changes: RequestChanges, url: &mut Url, head: &mut Parts, body: &mut Bytes) {
    if let Some(headers) = changes.headers {
        let before = std::mem::replace(&mut head.headers, header_map(&headers));
        head.headers.remove(header::HOST);
        head.headers.remove(header::COOKIE);
        // A client cannot change the cookies, and may have been shown the others masked.
        for (name, value) in &before {
            if name == header::COOKIE || head.headers.get(name).is_some_and(|given| given == hermes_agent::redact::MASK)
            {
                head.headers.insert(name, value.clone());
            }
        }
    }
    if let Some(other) = changes.url {
        // They belong to the first address, and would otherwise reach a server of the client's choice.
        if other.origin() != url.origin() {
            head.headers.remove(header::COOKIE);
            head.headers.remove(header::AUTHORIZATION);
        }
        *url = other;
    }
    head.method = changes.method.and_then(|method| method.parse().ok()).unwrap_or(head.method.clone());
    *body = changes.body.map_or(body.clone(), Bytes::from);
    if !body.is_empty() || head.headers.contains_key(header::CONTENT_LENGTH) {
        head.headers.insert(header::CONTENT_LENGTH, body.len().into());
    }
}

fn answer(decision: Decision, own_body: Bytes) -> Result<Response<Body>, LoadFailure> {
    let Decision::Fulfill { status, status_text, headers, body } = decision else {
        let error = if let Decision::Fail(error) = &decision { error } else { "net::ERR_FAILED" };
        return Err(LoadFailure::new(error, "a debugging client has failed it"));
    };
    let body = body.map_or(own_body, Bytes::from);
    let mut response = body::empty(StatusCode::from_u16(status).unwrap_or_default());
    *response.headers_mut() = header_map(&headers);
    // The body is given decoded, whatever headers it first came with.
    response.headers_mut().remove(header::CONTENT_ENCODING);
    if let Some(length) = response.headers_mut().get_mut(header::CONTENT_LENGTH) {
        *length = body.len().into();
    }
    if let Some(phrase) = status_text.and_then(|text| ReasonPhrase::try_from(text).ok()) {
        response.extensions_mut().insert(phrase);
    }
    *response.body_mut() = body::full(body);
    Ok(response)
}

fn observed(url: &Url, response: &Response<Body>) -> ObservedResponse {
    let phrase = response.extensions().get::<ReasonPhrase>().map(|phrase| String::from_utf8_lossy(phrase.as_bytes()));
    let protocol = match response.version() {
        http::Version::HTTP_2 => "h2",
        http::Version::HTTP_10 => "http/1.0",
        _ => "http/1.1",
    };
    let server = response.extensions().get::<HttpInfo>().map(HttpInfo::remote_addr);
    ObservedResponse {
        url: url.clone(),
        status: response.status().as_u16(),
        status_text: phrase.as_deref().or(response.status().canonical_reason()).unwrap_or_default().to_owned(),
        headers: listed_headers(response.headers()),
        transfer: Some(Transfer { protocol: protocol.to_owned(), server }),
        is_from_cache: false,
    }
}
