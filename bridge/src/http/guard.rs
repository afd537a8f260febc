//! Who may use the bridge: programs of this user, and never a web page.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Json;
use axum::extract::{ConnectInfo, Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use hermes_agent::Code;
use http::{HeaderMap, HeaderValue, StatusCode, header};
use serde_json::json;
use subtle::ConstantTimeEq;

use super::{Bridge, refuse};
use crate::platform;

fn forbid(message: &str) -> Response {
    refuse(StatusCode::FORBIDDEN, Code::Denied.because(message))
}

/// A page's request has an `Origin`, or, after DNS rebinding, a foreign `Host`.
pub(super) async fn refuse_browsers(State(bridge): State<Arc<Bridge>>, request: Request, next: Next) -> Response {
    let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let name = host.strip_suffix(&format!(":{}", bridge.port)).unwrap_or(host);
    if name != "127.0.0.1" && !name.eq_ignore_ascii_case("localhost") {
        return forbid("The Host must be 127.0.0.1 or localhost, with the bridge's port.");
    }
    if request.headers().contains_key(header::ORIGIN) {
        return forbid("Web pages cannot use the bridge. Send no Origin header.");
    }
    next.run(request).await
}

pub(super) async fn require_token(State(bridge): State<Arc<Bridge>>, request: Request, next: Next) -> Response {
    let given = request.headers().get(header::AUTHORIZATION).and_then(|given| given.to_str().ok()?.split_once(' '));
    if given.is_some_and(|(scheme, token)| {
        scheme.eq_ignore_ascii_case("bearer") && token.trim().as_bytes().ct_eq(bridge.token.as_bytes()).into()
    }) {
        let _presence = bridge.usage.enter();
        return next.run(request).await;
    }
    let mut response = refuse(
        StatusCode::UNAUTHORIZED,
        Code::Denied.because("Send the header `Authorization: Bearer TOKEN`. `hermes-browser token` prints the token."),
    );
    response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    response
}

pub(super) async fn give_token(
    State(bridge): State<Arc<Bridge>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
) -> Response {
    if headers.keys().any(|name| name.as_str().starts_with("sec-fetch-")) {
        return forbid("A browser cannot fetch the token. Run `hermes-browser token`.");
    }
    match platform::is_peer_this_user(peer, bridge.port) {
        Some(true) => ([(header::CACHE_CONTROL, "no-store")], Json(json!({"token": bridge.token}))).into_response(),
        Some(false) => {
            forbid("The token is only for the user who runs the browser, who can also run `hermes-browser token`.")
        }
        None => forbid("This system does not say which user a connection is from. Run `hermes-browser token`."),
    }
}
