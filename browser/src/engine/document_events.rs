//! Translates between the patched Servo's frames and documents and the protocol's. The published one tells of none.

use hermes_agent::engine::DocumentId;

use super::worker::EngineContext;

#[cfg(servo_patched)]
pub use patched::{document_id, translate};

#[cfg(servo_patched)]
pub fn run_in(context: &EngineContext, document: &DocumentId, source: String) {
    if let Some(pipeline) = patched::pipeline_of(document) {
        context.servo.execute_webdriver_command(servo::WebDriverCommandMsg::RunInDocument(pipeline, source));
    }
}

#[cfg(not(servo_patched))]
pub fn run_in(_: &EngineContext, _: &DocumentId, _: String) {}

#[cfg(servo_patched)]
mod patched {
    use hermes_agent::base::ids::TabId;
    use hermes_agent::engine::{DocumentEvent, DocumentId, FrameKey, InspectedEvent, ShownDocument};
    use servo::WebViewId;
    use servo::inspector::{self, DocumentEventKind as Kind};
    use servo_base::id::{BrowsingContextId, Index, PipelineId, PipelineNamespaceId};

    use crate::engine::worker::EngineContext;

    /// Written as the `inspector` patch writes it for the page script.
    pub fn document_id(pipeline: PipelineId) -> DocumentId {
        DocumentId(format!("{}.{}", pipeline.namespace_id.0, pipeline.index.0))
    }

    pub(super) fn pipeline_of(document: &DocumentId) -> Option<PipelineId> {
        let (namespace, index) = document.0.split_once('.')?;
        let index = Index::new(index.parse().ok()?).ok()?;
        Some(PipelineId { namespace_id: PipelineNamespaceId(namespace.parse().ok()?), index })
    }

    pub fn translate(
        context: &EngineContext,
        tab: TabId,
        view: WebViewId,
        event: inspector::DocumentEvent,
    ) -> InspectedEvent {
        let key_of = |frame: BrowsingContextId| match frame == BrowsingContextId::from(view) {
            true => FrameKey(tab.to_string()),
            false => FrameKey(format!("{}.{}", frame.namespace_id.0, frame.index.0)),
        };
        let translated = match event.kind {
            Kind::NavigationRequested(url) => DocumentEvent::NavigationRequested(url.into_url()),
            Kind::NavigationStarted(url) => DocumentEvent::NavigationStarted(url.into_url()),
            Kind::Shown(shown) => DocumentEvent::Shown(Box::new(ShownDocument {
                number: context.next_number(),
                parent: shown.parent.map(key_of),
                name: shown.name,
                url: super::super::loading::without_sign_in(shown.url.into_url()),
                origin: shown.origin,
                media_type: shown.content_type,
                is_secure: shown.is_secure_context,
                is_initial: shown.is_initial_about_blank,
                is_restored: shown.is_restored,
            })),
            Kind::StaysBlank => DocumentEvent::StaysBlank,
            Kind::UrlChanged(url) => DocumentEvent::UrlChanged(super::super::loading::without_sign_in(url.into_url())),
            Kind::Opened => DocumentEvent::Opened,
            Kind::ContentLoaded => DocumentEvent::ContentLoaded,
            Kind::Loaded => DocumentEvent::Loaded,
            Kind::ChildRemoved(child) => DocumentEvent::ChildRemoved(key_of(child)),
            Kind::Message(json) => DocumentEvent::Message(json),
        };
        let (frame, document) = (key_of(event.browsing_context_id), document_id(event.pipeline_id));
        InspectedEvent::Document { frame, document, event: translated }
    }
}
