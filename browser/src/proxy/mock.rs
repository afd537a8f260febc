//! The answers that a rule gives in a server's place.

use hermes_agent::engine::RuleAction;
use http::{HeaderMap, HeaderName, HeaderValue, Method, Response, StatusCode, header};

use super::body::{self, Body};

pub fn answer(action: &RuleAction, method: &Method, request: &HeaderMap) -> Option<Response<Body>> {
    let asked = |name| request.get(name).cloned();
    let mut response = body::empty(StatusCode::NO_CONTENT);
    match action {
        RuleAction::Block | RuleAction::Header { .. } => return None,
        // The page must be let through to the request that the rule is about.
        _ if method == Method::OPTIONS && request.contains_key(header::ACCESS_CONTROL_REQUEST_METHOD) => {
            let allowed = [
                (header::ACCESS_CONTROL_ALLOW_METHODS, asked(header::ACCESS_CONTROL_REQUEST_METHOD)),
                (header::ACCESS_CONTROL_ALLOW_HEADERS, asked(header::ACCESS_CONTROL_REQUEST_HEADERS)),
            ];
            response.headers_mut().extend(allowed.into_iter().filter_map(|(name, value)| Some((name, value?))));
        }
        // A real redirect, so that the cookies of the first site do not go to the second.
        RuleAction::Redirect { to } => {
            *response.status_mut() = StatusCode::TEMPORARY_REDIRECT;
            response.headers_mut().insert(header::LOCATION, to.as_str().parse().ok()?);
        }
        RuleAction::Mock { status, headers, body } => {
            *response.status_mut() = StatusCode::from_u16(*status).ok()?;
            *response.body_mut() = body::full(body.clone());
            let media_type = match body.trim_start().chars().next() {
                Some('<') => "text/html; charset=utf-8",
                Some('{' | '[') if serde_json::from_str::<serde::de::IgnoredAny>(body).is_ok() => "application/json",
                _ if asked(HeaderName::from_static("sec-fetch-dest"))
                    .is_some_and(|destination| destination == "script") =>
                {
                    "text/javascript; charset=utf-8"
                }
                _ if asked(header::ACCEPT).is_some_and(|accept| accept.as_bytes().starts_with(b"text/css")) => {
                    "text/css; charset=utf-8"
                }
                _ => "text/plain; charset=utf-8",
            };
            response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(media_type));
            set_headers(response.headers_mut(), headers);
        }
    }
    if let Some(origin) = asked(header::ORIGIN) {
        response.headers_mut().entry(header::ACCESS_CONTROL_ALLOW_ORIGIN).or_insert(origin);
        response
            .headers_mut()
            .entry(header::ACCESS_CONTROL_ALLOW_CREDENTIALS)
            .or_insert(HeaderValue::from_static("true"));
    }
    // From the cache it would outlive its rule, and reach a page that is not known to be mocked.
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    Some(response)
}

pub fn set_headers<'h>(headers: &mut HeaderMap, given: impl IntoIterator<Item = &'h (String, String)>) {
    for (name, value) in given {
        if let (Ok(name), Ok(value)) = (name.parse::<HeaderName>(), HeaderValue::from_bytes(value.as_bytes())) {
            headers.insert(name, value);
        }
    }
}
