//! The network log as HAR 1.2.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::text_of;
use crate::engine::{Message, Transfer};

const CUT: &str = "The log did not keep all of this body.";

pub(crate) fn har(transfers: &[Transfer]) -> Value {
    let creator = json!({"name": "Hermes Browser", "version": crate::VERSION});
    json!({"log": {"version": "1.2", "creator": creator, "entries": transfers.iter().map(entry).collect::<Vec<_>>()}})
}

fn entry(transfer: &Transfer) -> Value {
    let Transfer { request, response, url, version, .. } = transfer;
    let wait = transfer.waited.or(transfer.took).unwrap_or_default();
    let receive = (transfer.took.unwrap_or(wait) - wait).max(0.0);
    let media_type = |message: &Message| message.header("content-type").unwrap_or("x-unknown").to_owned();

    let mut content = json!({"size": if response.is_cut { response.bytes } else { response.body.len() as u64 }, "mimeType": media_type(response)});
    match text_of(response) {
        Some(text) => content["text"] = text.into(),
        None => {
            (content["text"], content["encoding"]) = (BASE64_STANDARD.encode(&response.body).into(), "base64".into())
        }
    }
    if response.is_cut {
        content["comment"] = CUT.into();
    }
    let mut entry = json!({
        "startedDateTime": transfer.started.to_rfc3339_opts(chrono::SecondsFormat::Millis, true),
        "time": wait + receive,
        "request": {"method": transfer.method, "url": url, "httpVersion": version, "cookies": [], "headers": pairs(request.headers.iter().cloned()), "queryString": pairs(url.query_pairs().into_owned()), "headersSize": -1, "bodySize": request.bytes},
        "response": {"status": transfer.status.unwrap_or(0), "statusText": "", "httpVersion": version, "cookies": [], "headers": pairs(response.headers.iter().cloned()), "content": content, "redirectURL": response.header("location").unwrap_or_default(), "headersSize": -1, "bodySize": response.bytes},
        "cache": {},
        "timings": {"send": 0, "wait": wait, "receive": receive},
    });
    if request.bytes > 0 {
        entry["request"]["postData"] = json!({"mimeType": media_type(request), "text": String::from_utf8_lossy(&request.body), "comment": if request.is_cut { CUT } else { "" }});
    }
    if let Some(failure) = &transfer.failure {
        entry["response"]["_error"] = failure.as_str().into();
    }
    entry
}

fn pairs(pairs: impl Iterator<Item = (String, String)>) -> Value {
    pairs.map(|(name, value)| json!({"name": name, "value": value})).collect()
}
