//! Servo's callbacks. They run in the middle of its event loop, so each only queues a notice.

use std::cell::RefCell;
use std::collections::VecDeque;

use hermes_agent::engine::{Event, Level};
use servo::{
    AllowOrDenyRequest, AuthenticationRequest, ConsoleLogLevel, CreateNewWebViewRequest, EmbedderControl,
    EmbedderControlId, InputEventId, InputEventResult, LoadStatus, MediaSessionEvent, MediaSessionPlaybackState,
    NavigationRequest, PermissionRequest, ServoDelegate, TraversalId, WebResourceLoad, WebView, WebViewDelegate,
    WebViewId,
};
use servo_base::generic_channel::GenericCallback;
use url::Url;

pub enum Notice {
    /// Needs nothing from the engine but passing on.
    Event(Event),
    History {
        entries: Vec<Url>,
        current: usize,
    },
    Traversed(TraversalId),
    Navigation(NavigationRequest),
    Resource(Box<WebResourceLoad>),
    Popup(CreateNewWebViewRequest),
    FrameReady,
    Favicon,
    InputHandled(InputEventId, InputEventResult),
    Control(EmbedderControl),
    ControlHidden(EmbedderControlId),
    Authentication(AuthenticationRequest),
    Permission(PermissionRequest),
    Unload(AllowOrDenyRequest),
    #[cfg_attr(not(servo_patched), expect(dead_code))]
    Pdf(Url, Vec<u8>, GenericCallback<String>),
    Tree(accesskit::TreeUpdate),
    Crashed(String),
    #[cfg(servo_patched)]
    Document(servo::inspector::DocumentEvent),
    #[cfg(servo_patched)]
    LoadProgress(String, servo::WebResourceProgress),
}

#[derive(Default)]
pub struct Notices(RefCell<VecDeque<(Option<WebViewId>, Notice)>>);

impl Notices {
    pub fn pop(&self) -> Option<(Option<WebViewId>, Notice)> {
        self.0.borrow_mut().pop_front()
    }

    fn push(&self, view: &WebView, notice: Notice) {
        self.0.borrow_mut().push_back((Some(view.id()), notice));
    }
}

impl ServoDelegate for Notices {
    fn load_web_resource(&self, load: WebResourceLoad) {
        self.0.borrow_mut().push_back((None, Notice::Resource(Box::new(load))));
    }

    #[cfg(servo_patched)]
    fn notify_web_resource_progress(&self, tag: String, progress: servo::WebResourceProgress) {
        self.0.borrow_mut().push_back((None, Notice::LoadProgress(tag, progress)));
    }
}

impl WebViewDelegate for Notices {
    fn notify_page_title_changed(&self, view: WebView, title: Option<String>) {
        self.push(&view, Notice::Event(Event::Title(title.unwrap_or_default())));
    }

    fn notify_animating_changed(&self, view: WebView, animating: bool) {
        self.push(&view, Notice::Event(Event::Animating(animating)));
    }

    fn notify_load_status_changed(&self, view: WebView, status: LoadStatus) {
        if status == LoadStatus::Complete {
            self.push(&view, Notice::Event(Event::Loaded));
        }
    }

    /// The screen is as large as the viewport, which is also true of a device that is emulated.
    fn screen_geometry(&self, view: WebView) -> Option<servo::ScreenGeometry> {
        let size = view.size().to_i32();
        Some(servo::ScreenGeometry { size, available_size: size, window_rect: size.into() })
    }

    fn notify_cursor_changed(&self, view: WebView, cursor: servo::Cursor) {
        self.push(&view, Notice::Event(Event::Cursor(format!("{cursor:?}").to_lowercase())));
    }

    fn notify_status_text_changed(&self, view: WebView, link: Option<String>) {
        self.push(&view, Notice::Event(Event::HoveredLink(link)));
    }

    fn notify_fullscreen_state_changed(&self, view: WebView, is_fullscreen: bool) {
        self.push(&view, Notice::Event(Event::Fullscreen(is_fullscreen)));
    }

    fn notify_media_session_event(&self, view: WebView, event: MediaSessionEvent) {
        if matches!(event, MediaSessionEvent::PlaybackStateChange(MediaSessionPlaybackState::Playing)) {
            self.push(&view, Notice::Event(Event::MediaPlayed));
        }
    }

    fn notify_closed(&self, view: WebView) {
        self.push(&view, Notice::Event(Event::Closed));
    }

    fn show_console_message(&self, view: WebView, level: ConsoleLogLevel, text: String) {
        let level = match level {
            ConsoleLogLevel::Debug | ConsoleLogLevel::Trace => Level::Debug,
            ConsoleLogLevel::Log | ConsoleLogLevel::Dir => Level::Log,
            ConsoleLogLevel::Info => Level::Info,
            ConsoleLogLevel::Warn => Level::Warn,
            ConsoleLogLevel::Error => Level::Error,
        };
        self.push(&view, Notice::Event(Event::Console { level, text }));
    }

    fn notify_history_changed(&self, view: WebView, entries: Vec<Url>, current: usize) {
        self.push(&view, Notice::History { entries, current });
    }

    fn notify_traversal_complete(&self, view: WebView, traversal: TraversalId) {
        self.push(&view, Notice::Traversed(traversal));
    }

    fn request_navigation(&self, view: WebView, request: NavigationRequest) {
        self.push(&view, Notice::Navigation(request));
    }

    fn load_web_resource(&self, view: WebView, load: WebResourceLoad) {
        self.push(&view, Notice::Resource(Box::new(load)));
    }

    fn request_create_new(&self, view: WebView, request: CreateNewWebViewRequest) {
        self.push(&view, Notice::Popup(request));
    }

    fn notify_new_frame_ready(&self, view: WebView) {
        self.push(&view, Notice::FrameReady);
    }

    fn notify_favicon_changed(&self, view: WebView) {
        self.push(&view, Notice::Favicon);
    }

    fn notify_input_event_handled(&self, view: WebView, id: InputEventId, result: InputEventResult) {
        self.push(&view, Notice::InputHandled(id, result));
    }

    fn show_embedder_control(&self, view: WebView, control: EmbedderControl) {
        self.push(&view, Notice::Control(control));
    }

    fn hide_embedder_control(&self, view: WebView, id: EmbedderControlId) {
        self.push(&view, Notice::ControlHidden(id));
    }

    fn request_authentication(&self, view: WebView, request: AuthenticationRequest) {
        self.push(&view, Notice::Authentication(request));
    }

    fn request_permission(&self, view: WebView, request: PermissionRequest) {
        self.push(&view, Notice::Permission(request));
    }

    fn notify_accessibility_tree_update(&self, view: WebView, update: accesskit::TreeUpdate) {
        self.push(&view, Notice::Tree(update));
    }

    fn request_unload(&self, view: WebView, request: AllowOrDenyRequest) {
        self.push(&view, Notice::Unload(request));
    }

    #[cfg(servo_patched)]
    fn notify_tooltip_changed(&self, view: WebView, text: Option<String>) {
        self.push(&view, Notice::Event(Event::Tooltip(text)));
    }

    #[cfg(servo_patched)]
    fn notify_caret_moved(&self, view: WebView, caret: servo::DeviceIntRect) {
        self.push(&view, Notice::Event(Event::Caret(caret.to_rect().cast_unit())));
    }

    #[cfg(servo_patched)]
    fn show_validation_message(&self, view: WebView, field: servo::DeviceIntRect, message: String) {
        self.push(&view, Notice::Event(Event::InvalidField { anchor: field.to_rect().cast_unit(), message }));
    }

    #[cfg(servo_patched)]
    fn notify_image_copied(&self, view: WebView, image: servo::Image) {
        if let Some(bitmap) = super::painting::bitmap_of(&image) {
            self.push(&view, Notice::Event(Event::ImageCopied(bitmap)));
        }
    }

    #[cfg(servo_patched)]
    fn request_print(&self, view: WebView) {
        self.push(&view, Notice::Event(Event::PrintRequested));
    }

    #[cfg(servo_patched)]
    fn present_pdf(&self, view: WebView, url: Url, pdf: Vec<u8>, html: GenericCallback<String>) {
        self.push(&view, Notice::Pdf(url, pdf, html));
    }

    #[cfg(servo_patched)]
    fn notify_document_event(&self, view: WebView, event: servo::inspector::DocumentEvent) {
        self.push(&view, Notice::Document(event));
    }

    fn notify_crashed(&self, view: WebView, reason: String, _backtrace: Option<String>) {
        self.push(&view, Notice::Crashed(reason));
    }
}
