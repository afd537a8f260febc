//! The network log as HAR 1.2.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::log::body_text;
use crate::engine::{HttpMessage, NetworkEntry};

const CUT: &str = "The log did not keep all of this body.";

pub(crate) fn to_har(entries: &[NetworkEntry]) -> Value {
    let entries: Vec<_> = entries.iter().map(har_entry).collect();
    let creator = json!({"name": "Hermes Browser", "version": crate::VERSION});
    json!({"log": {"version": "1.2", "creator": creator, "entries": entries}})
}

fn har_entry(entry: &NetworkEntry) -> Value {
    let wait = entry.waited.or(entry.took).unwrap_or_default();
    let receive = (entry.took.unwrap_or(wait) - wait).max(0.0);
    json!({
        "startedDateTime": entry.started.to_rfc3339_opts(chrono::SecondsFormat::Millis, true),
        "time": wait + receive,
        "request": har_request(entry),
        "response": har_response(entry),
        "cache": {},
        "timings": {"send": 0, "wait": wait, "receive": receive},
    })
}

fn har_request(entry: &NetworkEntry) -> Value {
    let message = &entry.request;
    let mut request = json!({
        "method": entry.method,
        "url": entry.url,
        "httpVersion": entry.version,
        "cookies": [],
        "headers": pairs(message.headers.iter().cloned()),
        "queryString": pairs(entry.url.query_pairs().into_owned()),
        "headersSize": -1,
        "bodySize": message.bytes,
    });
    if message.bytes > 0 {
        request["postData"] = json!({
            "mimeType": media_type(message),
            "text": String::from_utf8_lossy(&message.body),
            "comment": if message.is_cut { CUT } else { "" },
        });
    }
    request
}

fn har_response(entry: &NetworkEntry) -> Value {
    let message = &entry.response;
    let size = if message.is_cut { message.bytes } else { message.body.len() as u64 };
    let mut content = json!({"size": size, "mimeType": media_type(message)});
    match body_text(message) {
        Some(text) => content["text"] = text.into(),
        None => {
            content["text"] = BASE64_STANDARD.encode(&message.body).into();
            content["encoding"] = "base64".into();
        }
    }
    if message.is_cut {
        content["comment"] = CUT.into();
    }
    let mut response = json!({
        "status": entry.status.unwrap_or(0),
        "statusText": "",
        "httpVersion": entry.version,
        "cookies": [],
        "headers": pairs(message.headers.iter().cloned()),
        "content": content,
        "redirectURL": message.header("location").unwrap_or_default(),
        "headersSize": -1,
        "bodySize": message.bytes,
    });
    if let Some(failure) = &entry.failure {
        response["_error"] = failure.as_str().into();
    }
    response
}

fn media_type(message: &HttpMessage) -> &str {
    message.header("content-type").unwrap_or("x-unknown")
}

fn pairs(pairs: impl Iterator<Item = (String, String)>) -> Value {
    pairs.map(|(name, value)| json!({"name": name, "value": value})).collect()
}
