//! The HTTP bridge, on 127.0.0.1 only.

pub(crate) mod debugging;
mod guard;
mod openapi;
mod rest;
mod streamable;
mod token;

use std::net::SocketAddr;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use axum::serve::ListenerExt;
use axum::{Json, Router, middleware};
use futures_util::StreamExt;
use hermes_agent::gate::Gate;
use hermes_agent::storage::ToolSet;
use hermes_agent::{Code, Error};
use http::StatusCode;
use serde_json::json;
pub(crate) use token::token;
use tokio::net::TcpListener;

use crate::lifetime::Usage;

const MAX_BODY_BYTES: usize = 4 << 20;

pub(crate) struct Bridge {
    pub port: u16,
    pub token: String,
    pub tools: ToolSet,
    pub gate: Gate,
    pub usage: Usage,
}

pub(crate) async fn serve(listener: TcpListener, bridge: Arc<Bridge>) {
    let mcp = Arc::new(streamable::Endpoint::new(&bridge));
    let with_token = Router::new()
        .route("/mcp/tools", get(rest::list_tools))
        .route("/mcp/tool", post(rest::call_tool))
        .route("/openapi.json", get(openapi::document))
        .route("/mcp", any(move |request| mcp.handle(request)))
        .route_layer(middleware::from_fn_with_state(bridge.clone(), guard::require_token));
    let routes = with_token
        .route("/health", get(async || Json(json!({"ok": true, "version": hermes_agent::VERSION}))))
        .route("/auth/token", get(guard::give_token))
        .fallback(async || {
            refuse(
                StatusCode::NOT_FOUND,
                Code::NotFound.because("There is no such route. GET /openapi.json lists them."),
            )
        })
        .method_not_allowed_fallback(async || {
            refuse(
                StatusCode::METHOD_NOT_ALLOWED,
                Code::InvalidArgs.because("This route takes another method. GET /openapi.json lists them."),
            )
        })
        .layer(middleware::from_fn_with_state(bridge.clone(), guard::refuse_browsers))
        .with_state(bridge);
    run(listener, routes).await;
}

async fn run(listener: TcpListener, routes: Router) {
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    if let Err(error) = axum::serve(listener, routes.into_make_service_with_connect_info::<SocketAddr>()).await {
        tracing::error!("The HTTP bridge ended: {error}");
    }
}

fn request_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

fn refuse(status: StatusCode, error: Error) -> Response {
    (status, Json(json!({"ok": false, "code": error.code, "error": error.text(), "requestId": request_id()})))
        .into_response()
}

async fn read_body(body: Body) -> Result<Bytes, Box<Response>> {
    let (mut chunks, mut kept, mut length) = (body.into_data_stream(), Vec::new(), 0);
    // Reading on past the limit lets a client that is still sending get the answer, not a reset.
    while length <= 16 * MAX_BODY_BYTES
        && let Some(Ok(chunk)) = chunks.next().await
    {
        length += chunk.len();
        if length <= MAX_BODY_BYTES {
            kept.extend_from_slice(&chunk);
        }
    }
    if length > MAX_BODY_BYTES {
        return Err(Box::new(refuse(
            StatusCode::PAYLOAD_TOO_LARGE,
            Code::TooLarge.because("The body is over 4 MiB. Pass large data as a file."),
        )));
    }
    Ok(kept.into())
}
