//! `/openapi.json`, from the list of tools.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use hermes_agent::gate::ToolEntry;
use hermes_agent::tools;
use serde_json::{Map, Value, json};

use super::Bridge;

pub(super) async fn document(State(bridge): State<Arc<Bridge>>) -> Json<Value> {
    let mut schemas: Map<_, _> =
        tools::registry().listed(bridge.tools).map(|entry| (entry.name.to_owned(), call_schema(entry))).collect();
    let calls: Vec<_> = schemas.keys().map(|name| json!({"$ref": format!("#/components/schemas/{name}")})).collect();
    let text = json!({"type": "string"});
    schemas.insert(
        "Error".to_owned(),
        object(json!({"ok": {"const": false}, "code": text, "error": text, "requestId": text})),
    );

    let client = json!({
        "name": "X-Client",
        "in": "header",
        "schema": text,
        "description": "Callers with different names have different current tabs.",
    });
    let tool = object(json!({"name": text, "description": text, "inputSchema": {"type": "object"}}));
    Json(json!({
        "openapi": "3.1.0",
        "info": {"title": "Hermes Browser", "version": hermes_agent::VERSION},
        "servers": [{"url": format!("http://127.0.0.1:{}", bridge.port)}],
        "security": [{"bearer": []}],
        "paths": {
            "/health": {"get": {
                "operationId": "health",
                "summary": "Whether the browser is up",
                "security": [],
                "responses": responses(object(json!({"ok": {"const": true}, "version": text}))),
            }},
            "/auth/token": {"get": {
                "operationId": "token",
                "summary": "The bearer token, for a program of the same user",
                "security": [],
                "responses": responses(object(json!({"token": text}))),
            }},
            "/openapi.json": {"get": {
                "operationId": "openapi",
                "summary": "This document",
                "responses": responses(json!({"type": "object"})),
            }},
            "/mcp/tools": {"get": {
                "operationId": "listTools",
                "summary": "The tools",
                "responses": responses(object(json!({"tools": {"type": "array", "items": tool}}))),
            }},
            "/mcp/tool": {"post": {
                "operationId": "callTool",
                "summary": "Run one tool",
                "parameters": [client],
                "requestBody": {"required": true, "content": content(json!({
                    "oneOf": calls,
                    "discriminator": {"propertyName": "name"},
                }))},
                "responses": responses(object(json!({
                    "ok": {"const": true},
                    "result": {"type": "object"},
                    "requestId": text,
                }))),
            }},
            "/mcp": {"post": {
                "operationId": "mcp",
                "summary": "MCP over streamable HTTP",
                "requestBody": {"required": true, "content": content(json!({"type": "object"}))},
                "responses": {"default": {"description": "As the Model Context Protocol specifies"}},
            }},
        },
        "components": {"securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}}, "schemas": schemas},
    }))
}

fn call_schema(entry: &ToolEntry) -> Value {
    let required = if entry.schema["required"].is_array() { json!(["name", "args"]) } else { json!(["name"]) };
    json!({
        "type": "object",
        "description": entry.description,
        "required": required,
        "properties": {"name": {"const": entry.name}, "args": entry.schema},
    })
}

/// An object that has all of these properties.
fn object(properties: Value) -> Value {
    let required: Vec<_> = properties.as_object().into_iter().flat_map(Map::keys).collect();
    json!({"type": "object", "required": required, "properties": properties})
}

fn content(schema: Value) -> Value {
    json!({"application/json": {"schema": schema}})
}

fn responses(success: Value) -> Value {
    json!({
        "200": {"description": "Done", "content": content(success)},
        "default": {
            "description": "An error, with its code and what to try",
            "content": content(json!({"$ref": "#/components/schemas/Error"})),
        },
    })
}
