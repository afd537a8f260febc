//! Has Servo report each load of a tab that a debugging client watches. Only the patched one can.

use hermes_agent::engine::{LoadFailure, ObservedRequest};
use servo::{WebResourceLoad, WebResourceProgress, WebResourceRequest};

use super::document_events::document_id;
use super::worker::EngineContext;
use crate::proxy::{RequestInfo, listed_headers};

pub fn observe(context: &EngineContext, load: WebResourceLoad, info: RequestInfo) {
    let request = load.request();
    let document = request.pipeline_id.map(document_id);
    let tag = match &document {
        Some(document) if info.purpose.is_navigation() => document.0.clone(),
        _ => request.id.clone(),
    };
    let asked = ObservedRequest {
        document,
        kind: resource_type(request).to_owned(),
        url: super::loading::without_sign_in(request.url.clone()),
        method: request.method.to_string(),
        headers: listed_headers(&request.headers),
        body: None,
    };
    let bypasses_cache = context.proxy.observer.admit(&tag, info, asked, request.is_redirect);
    load.observe(tag, bypasses_cache);
}

pub fn report(context: &EngineContext, tag: &str, progress: WebResourceProgress) {
    let observer = &context.proxy.observer;
    match progress {
        WebResourceProgress::Responded { status, status_text, headers, is_from_cache } => {
            observer.accepted(tag, status, status_text, listed_headers(&headers), is_from_cache);
        }
        WebResourceProgress::Finished(body) => observer.finished(tag, body),
        WebResourceProgress::Cancelled => observer.fail(tag, LoadFailure::aborted()),
        WebResourceProgress::Failed(cause) => observer.fail(tag, crate::proxy::load_failure(&cause)),
    }
}

fn resource_type(request: &WebResourceRequest) -> &'static str {
    let wants_events = request.headers.get(http::header::ACCEPT).is_some_and(|accept| accept == "text/event-stream");
    match request.destination.as_str() {
        "document" | "iframe" | "frame" => "Document",
        "style" => "Stylesheet",
        "image" => "Image",
        "audio" | "video" => "Media",
        "font" => "Font",
        "script" | "worker" | "sharedworker" => "Script",
        "track" => "TextTrack",
        "manifest" => "Manifest",
        "report" => "CSPViolationReport",
        "" if request.is_xml_http_request => "XHR",
        "" if wants_events => "EventSource",
        "" => "Fetch",
        _ => "Other",
    }
}
