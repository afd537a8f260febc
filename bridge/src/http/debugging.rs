//! The debugging port: Chrome's discovery routes, and the browser's WebSocket.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::ws::{CloseFrame, Message, WebSocket, close_code};
use axum::extract::{ConnectInfo, Request, State, WebSocketUpgrade};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use futures_util::{SinkExt, StreamExt};
use hermes_agent::Code;
use hermes_agent::tools::cdp::{self, Approved, Connection, MAX_MESSAGE_BYTES};
use http::{HeaderMap, StatusCode};
use tokio::net::TcpListener;

use super::{Bridge, guard, refuse};
use crate::caller::client_name;
use crate::platform;

pub(crate) const SOCKET_PATH: &str = "/devtools/browser";

pub(crate) async fn serve(listener: TcpListener, bridge: Arc<Bridge>) {
    let routes = Router::new()
        .route("/json/version", get(version))
        .route("/json/version/", get(version))
        .route("/json", get(list))
        .route("/json/list", get(list))
        .route(SOCKET_PATH, get(connect))
        .fallback(async || {
            let message = format!("There is no such route. This port has /json/version, /json/list and {SOCKET_PATH}.");
            refuse(StatusCode::NOT_FOUND, Code::NotFound.because(message))
        })
        .layer(middleware::from_fn_with_state(bridge.clone(), admit))
        .layer(middleware::from_fn_with_state(bridge.clone(), guard::refuse_browsers))
        .with_state(bridge);
    super::run(listener, routes).await;
}

/// Playwright and Puppeteer send no token unless they are told to, so the browser's own user needs none.
async fn admit(
    state: State<Arc<Bridge>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Response {
    // Another browser of this user sends no `Origin` for a page's plain request. Node's `fetch` sends only the mode.
    let is_from_page = request.headers().contains_key("sec-fetch-site");
    if !is_from_page && platform::is_peer_this_user(peer, state.port) == Some(true) {
        return next.run(request).await;
    }
    guard::require_token(state, request, next).await
}

async fn version(State(bridge): State<Arc<Bridge>>) -> Response {
    match cdp::describe_browser(&bridge.gate).await {
        Ok(mut version) => {
            version["webSocketDebuggerUrl"] = format!("ws://127.0.0.1:{}{SOCKET_PATH}", bridge.port).into();
            Json(version).into_response()
        }
        Err(error) => refuse(StatusCode::SERVICE_UNAVAILABLE, error),
    }
}

async fn list(State(bridge): State<Arc<Bridge>>) -> Response {
    Json(cdp::list_targets(&bridge.gate)).into_response()
}

async fn connect(State(bridge): State<Arc<Bridge>>, headers: HeaderMap, upgrade: WebSocketUpgrade) -> Response {
    let client = bridge.gate.connect(&client_name(&headers).unwrap_or("Debugging port".to_owned()));
    let presence = bridge.usage.enter();
    match Connection::approve(client).await {
        Ok(approved) => {
            upgrade.max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES).on_upgrade(async |socket| {
                exchange(approved, socket).await;
                drop(presence);
            })
        }
        Err(error) => refuse(StatusCode::FORBIDDEN, error),
    }
}

async fn exchange(approved: Approved, socket: WebSocket) {
    let (sink, mut messages) = socket.split();
    let sink = Arc::new(tokio::sync::Mutex::new(sink));
    let mut was_refused = false;
    let commands = futures_util::stream::poll_fn(|context| {
        loop {
            match std::task::ready!(messages.poll_next_unpin(context)) {
                Some(Ok(Message::Text(text))) => return Some(text.to_string()).into(),
                Some(Ok(Message::Ping(_) | Message::Pong(_))) => {}
                Some(Ok(Message::Close(_))) | None => return None.into(),
                Some(Ok(Message::Binary(_)) | Err(_)) => {
                    was_refused = true;
                    return None.into();
                }
            }
        }
    });
    let replies = futures_util::sink::unfold(sink.clone(), async |sink, text: String| {
        let sent = sink.lock().await.send(Message::Text(text.into())).await;
        sent.map(|()| sink)
    });
    approved.serve(commands, replies).await;

    let frame = match was_refused {
        true => CloseFrame {
            code: close_code::SIZE,
            reason: format!("A message must be text of at most {} MiB.", MAX_MESSAGE_BYTES >> 20).into(),
        },
        false => CloseFrame { code: close_code::NORMAL, reason: "".into() },
    };
    let closing = async { sink.lock().await.send(Message::Close(Some(frame))).await };
    let _ = tokio::time::timeout(std::time::Duration::from_secs(1), closing).await;
}
