//! The events of the Page and Runtime domains, from what the engine and the page script report.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Instant;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use url::{Position, Url};

use super::IntoReply;
use super::session::Session;
use crate::Code;
use crate::engine::{Answer, DialogKind, DocumentEvent, DocumentId, Event, InspectedEvent, Prompt};
use crate::tabs::{FrameChange, FrameTree, Progress, TreeFrame};

/// What `assets/page/devtools` posts: the answer to a call, or an event.
#[derive(Deserialize)]
struct Posted<'m> {
    number: Option<u64>,
    #[serde(borrow)]
    result: Option<&'m RawValue>,
    error: Option<PostedError>,
    method: Option<&'m str>,
    #[serde(borrow)]
    params: Option<&'m RawValue>,
    #[serde(default)]
    world: String,
}

#[derive(Deserialize)]
struct PostedError {
    code: Code,
    message: String,
}

/// Seconds on the protocol's monotonic clock.
pub(super) fn timestamp() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64() + 1.0
}

/// The protocol gives an address and its fragment apart.
pub(super) fn set_url(object: &mut Value, url: &Url) {
    object["url"] = url[..Position::AfterQuery].into();
    if let Some(fragment) = url.fragment() {
        object["urlFragment"] = format!("#{fragment}").into();
    }
}

pub(super) fn describe_frame(frame: &TreeFrame) -> Value {
    let document = &frame.document;
    let mut described = json!({
        "id": frame.key,
        "loaderId": frame.id,
        "domainAndRegistry": document.url.domain().and_then(psl::domain_str).unwrap_or_default(),
        "securityOrigin": document.origin,
        "mimeType": document.media_type,
        "secureContextType": if document.is_secure { "Secure" } else { "InsecureScheme" },
        "crossOriginIsolatedContextType": "NotIsolated",
        "gatedAPIFeatures": [],
    });
    set_url(&mut described, &document.url);
    if let Some(parent) = &document.parent {
        described["parentId"] = json!(parent);
        described["name"] = json!(document.name);
    }
    described
}

impl Session {
    fn page_event(&self, method: &str, params: Value) {
        self.emit(self.enabled.page, method, params);
    }

    pub fn lifecycle(&self, frame: &TreeFrame, name: &str) {
        let params = json!({"frameId": frame.key, "loaderId": frame.id, "name": name, "timestamp": timestamp()});
        self.emit(self.enabled.lifecycle, "Page.lifecycleEvent", params);
    }

    /// As in Chromium, a client is first told how far each document has come already.
    pub fn enable_lifecycle(&mut self, frames: &FrameTree) {
        self.enabled.lifecycle = true;
        let steps = [
            (Progress::Committed, "commit"),
            (Progress::ContentLoaded, "DOMContentLoaded"),
            (Progress::Loaded, "load"),
        ];
        for frame in frames.all() {
            steps.iter().filter(|(step, _)| frame.progress >= *step).for_each(|(_, name)| self.lifecycle(frame, name));
            if frame.progress >= Progress::ContentLoaded {
                self.network.watch_for_quiet(&frame.id);
            }
        }
    }

    fn navigated(&self, frame: &TreeFrame) {
        self.lifecycle(frame, "init");
        self.page_event("Page.frameNavigated", json!({"frame": describe_frame(frame), "type": "Navigation"}));
    }

    pub fn frame_changed(&mut self, change: &FrameChange) {
        match change {
            FrameChange::Attached(frame) => {
                self.page_event(
                    "Page.frameAttached",
                    json!({"frameId": frame.key, "parentFrameId": frame.document.parent}),
                );
            }
            FrameChange::Detached(frame) => {
                self.abort_requests(|document, key| *document == frame.id || *key == frame.key);
                self.leave_document(frame);
                self.page_event("Page.frameDetached", json!({"frameId": frame.key, "reason": "remove"}));
            }
            FrameChange::Left(frame) => {
                self.abort_requests(|document, _| *document == frame.id);
                self.network.forget(&frame.id);
                self.leave_document(frame);
            }
            FrameChange::Entered(frame) => {
                if frame.progress != Progress::Initial {
                    self.navigated(frame);
                }
                self.enter_document(frame);
            }
            FrameChange::StayedBlank(frame) => {
                self.navigated(frame);
            }
            FrameChange::MovedWithin(frame) => {
                let params = json!({"frameId": frame.key, "url": frame.url(), "navigationType": "other"});
                self.page_event("Page.navigatedWithinDocument", params);
            }
            FrameChange::Reopened(frame) => {
                self.lifecycle(frame, "init");
                self.page_event("Page.documentOpened", json!({"frame": describe_frame(frame)}));
            }
            FrameChange::Reached(frame, progress) => self.reached(frame, *progress),
        }
    }

    fn reached(&mut self, frame: &TreeFrame, progress: Progress) {
        let (method, name) = match progress {
            Progress::Loaded => ("Page.loadEventFired", "load"),
            _ => ("Page.domContentEventFired", "DOMContentLoaded"),
        };
        if frame.document.parent.is_none() {
            self.page_event(method, json!({"timestamp": timestamp()}));
        }
        self.lifecycle(frame, name);
        match progress {
            Progress::Loaded => self.page_event("Page.frameStoppedLoading", json!({"frameId": frame.key})),
            _ => self.network.watch_for_quiet(&frame.id),
        }
    }

    pub fn handle(&mut self, event: &Event, frames: &FrameTree) {
        match event {
            Event::Inspected(InspectedEvent::Network { id, event }) => self.network_event(id, event, frames),
            Event::Inspected(InspectedEvent::Document { frame, document, event }) => match event {
                DocumentEvent::Message(json) if frames.showing(document).is_some() => self.posted(document, json),
                DocumentEvent::NavigationRequested(url) if crate::base::address::has_document_scheme(url) => {
                    let params = json!({"frameId": frame, "reason": "other", "url": url, "disposition": "currentTab"});
                    self.page_event("Page.frameRequestedNavigation", params);
                }
                DocumentEvent::NavigationStarted(_) => {
                    self.navigation_started(frame, document, frames);
                    self.page_event("Page.frameStartedLoading", json!({"frameId": frame}));
                    self.retry_held_events(frames);
                }
                _ => {}
            },
            Event::Prompt { prompt, .. } => self.dialog_opened(prompt, frames),
            Event::Crashed { .. } => self.emit(true, "Inspector.targetCrashed", json!({})),
            _ => {}
        }
    }

    fn posted(&mut self, document: &DocumentId, json: &str) {
        let Ok(Posted { number, result, error, method, params, world }) = serde_json::from_str(json) else { return };
        if let Some(number) = number {
            return self.answer(number, document, || match error {
                Some(PostedError { code, message }) => Err(code.because(message)),
                None => Ok(result.map(ToOwned::to_owned).unwrap_or_default()),
            });
        }
        let fields = params.and_then(|params| serde_json::from_str::<HashMap<&str, &RawValue>>(params.get()).ok());
        let (Some(method), Some(mut fields)) = (method, fields) else { return };
        let context = self.context_id(document, &world);
        let context_field = json!(context).into_reply();
        let is_wanted = match method {
            "Page.fileChooserOpened" => self.enabled.page,
            "Log.entryAdded" => self.enabled.log,
            "Runtime.exceptionThrown" => self.enabled.runtime,
            "Runtime.consoleAPICalled" | "Runtime.bindingCalled" => {
                fields.insert("executionContextId", &context_field);
                let name = fields.get("name").and_then(|name| serde_json::from_str::<String>(name.get()).ok());
                context.is_some() && name.map_or(self.enabled.runtime, |name| self.bindings.contains(&name))
            }
            _ => false,
        };
        self.emit(is_wanted, method, fields);
    }

    fn dialog_opened(&mut self, prompt: &Prompt, frames: &FrameTree) {
        let (kind, message, suggestion) = match prompt {
            Prompt::Dialog(dialog) if dialog.kind != DialogKind::Auth => {
                (json!(dialog.kind), &*dialog.message, &*dialog.suggestion)
            }
            Prompt::Leave => (json!("beforeunload"), "", ""),
            _ => return,
        };
        self.has_dialog = true;
        let params = json!({
            "url": frames.top().map_or("", |top| top.url().as_str()),
            "frameId": self.tab.to_string(),
            "message": message,
            "type": kind,
            "hasBrowserHandler": true,
            "defaultPrompt": suggestion,
        });
        self.page_event("Page.javascriptDialogOpening", params);
    }

    pub fn dialog_closed(&mut self, answer: &Answer) {
        if std::mem::take(&mut self.has_dialog) {
            let text = if let Answer::Text(text) = answer { text.as_str() } else { "" };
            let params = json!({"frameId": self.tab.to_string(), "result": !matches!(answer, Answer::Dismiss), "userInput": text});
            self.page_event("Page.javascriptDialogClosed", params);
        }
    }
}
