//! The plain JSON routes.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use hermes_agent::{Code, tools};
use http::{HeaderMap, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Bridge, read_body, refuse, request_id};
use crate::caller::{DEFAULT_CLIENT, client_name};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ToolCall {
    name: String,
    #[serde(default, alias = "arguments")]
    args: Value,
}

pub(super) async fn list_tools(State(bridge): State<Arc<Bridge>>) -> Json<Value> {
    let tools = tools::registry()
        .listed(bridge.tools)
        .map(|entry| json!({"name": entry.name, "description": entry.description, "inputSchema": entry.schema}));
    Json(json!({"tools": tools.collect::<Vec<_>>()}))
}

pub(super) async fn call_tool(State(bridge): State<Arc<Bridge>>, headers: HeaderMap, body: Body) -> Response {
    let call: ToolCall = match read_body(body).await.map(|bytes| serde_json::from_slice(&bytes)) {
        Ok(Ok(call)) => call,
        Ok(Err(error)) => {
            return refuse(
                StatusCode::BAD_REQUEST,
                Code::InvalidArgs.because(format!(
                    r#"The body must be JSON such as {{"name": "browser_read", "args": {{}}}}: {error}."#
                )),
            );
        }
        Err(too_large) => return *too_large,
    };
    let client = bridge.gate.named(client_name(&headers).as_deref().unwrap_or(DEFAULT_CLIENT));
    match client.call(&call.name, call.args).await {
        Ok(output) => {
            Json(json!({"ok": true, "result": output.into_result_object(), "requestId": request_id()})).into_response()
        }
        Err(error) => refuse(status_of(error.code), error),
    }
}

fn status_of(code: Code) -> StatusCode {
    match code {
        Code::InvalidArgs => StatusCode::BAD_REQUEST,
        Code::UnknownTool | Code::NotFound => StatusCode::NOT_FOUND,
        Code::Blocked | Code::Denied | Code::NeedsApproval => StatusCode::FORBIDDEN,
        Code::Ambiguous | Code::StaleRef | Code::NotActionable | Code::DialogOpen => StatusCode::CONFLICT,
        Code::ValueRejected | Code::ScriptError => StatusCode::UNPROCESSABLE_ENTITY,
        Code::VaultLocked => StatusCode::LOCKED,
        Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Code::Unsupported => StatusCode::NOT_IMPLEMENTED,
        Code::NavigationFailed | Code::TabCrashed => StatusCode::BAD_GATEWAY,
        Code::Timeout => StatusCode::GATEWAY_TIMEOUT,
    }
}
