//! `/mcp`: MCP over streamable HTTP, with a session for a client that sends `initialize` and
//! without one for a client that does not.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::response::Response;
use http::{HeaderValue, Method, header};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::Value;

use super::{Bridge, MAX_BODY_BYTES, read_body};
use crate::caller::SESSION_HEADER;
use crate::mcp::McpServer;

/// A session keeps its client's tab, so it must outlast a long pause in a conversation.
const SESSION_IDLE_LIMIT: Duration = Duration::from_secs(12 * 60 * 60);

pub(super) struct Endpoint {
    with_sessions: StreamableHttpService<McpServer, LocalSessionManager>,
    sessionless: StreamableHttpService<McpServer, LocalSessionManager>,
}

impl Endpoint {
    pub fn new(bridge: &Bridge) -> Self {
        let service = |has_sessions: bool| {
            let (gate, tools) = (bridge.gate.clone(), bridge.tools);
            let mut sessions = LocalSessionManager::default();
            sessions.session_config.keep_alive = Some(SESSION_IDLE_LIMIT);
            let mut config = StreamableHttpServerConfig::default();
            config.legacy_session_mode = has_sessions;
            config.json_response = !has_sessions;
            config.max_request_body_bytes = MAX_BODY_BYTES;
            StreamableHttpService::new(move || Ok(McpServer::local(gate.clone(), tools)), Arc::new(sessions), config)
        };
        Self { with_sessions: service(true), sessionless: service(false) }
    }

    pub async fn handle(self: Arc<Self>, request: Request) -> Response {
        let (mut head, body) = request.into_parts();
        let bytes = match read_body(body).await {
            Ok(bytes) => bytes,
            Err(too_large) => return *too_large,
        };
        let begins_session =
            || serde_json::from_slice::<Value>(&bytes).is_ok_and(|message| message["method"] == "initialize");
        let service = if head.method != Method::POST || head.headers.contains_key(SESSION_HEADER) || begins_session() {
            &self.with_sessions
        } else {
            // The answer is plain JSON, so a plain client need not say that it takes event streams.
            head.headers.insert(header::ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
            &self.sessionless
        };
        service.handle(Request::from_parts(head, Body::from(bytes))).await.map(Body::new)
    }
}
