//! The engine's side of a tab, and the Servo view that it has while it shows a page.

use std::rc::Rc;

use dpi::PhysicalSize;
use euclid::Scale;
use hermes_agent::base::ids::TabId;
use hermes_agent::engine::{Request, Responder, View, Viewport, Visibility};
use hermes_agent::policy::FileScope;
use servo::{Theme, TraversalId, UserContentManager, UserScript, WebView, WebViewBuilder};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::ViewSerial;
use super::accessibility::Tree;
use super::graphics::Canvas;
use super::history::History;
use super::input::{Gestures, PopupAllowance};
use super::inspection::Inspector;
use super::loading::PendingLoad;
use super::painting::Painting;
use super::pdfs::OpenPdf;
use super::prompts::OpenPrompt;
use super::worker::EngineContext;
use crate::proxy::{Purpose, RequestInfo};

pub struct Tab {
    pub id: TabId,
    pub config: View,
    /// The files that its pages may load.
    pub files: FileScope,
    pub history: History,
    pub pdfs: Vec<OpenPdf>,
    /// The requests for pages of them that are being drawn.
    pub pdf_pictures: std::collections::HashMap<u64, servo::WebResourceLoad>,
    /// Cancelled to make the proxy drop the document being fetched.
    pub navigation: CancellationToken,
    /// Cancelled to make the proxy drop every response that its pages are reading.
    pub closed: CancellationToken,
    pub pending_load: Option<PendingLoad>,
    /// A link with a `download` attribute that has just been clicked, the name it gives, and when.
    pub linked_download: Option<(Url, String, std::time::Instant)>,
    /// An address that the user wants as a file, whatever it holds.
    pub saved_url: Option<Url>,
    /// Requests that need a document, kept until the first one comes.
    pub waiting: Vec<Request>,
    /// The tab whose client judges its requests: itself, or for a new popup its opener.
    pub judged_by: Option<TabId>,
    pub inspector: Inspector,
    /// Gives an unloaded page its state back. It runs until the tab has loaded again.
    pub restoring_script: Option<Rc<UserScript>>,
    pub active: Option<ActiveView>,
}

/// A tab's Servo view, with everything that ends when that does.
pub struct ActiveView {
    pub serial: ViewSerial,
    pub view: WebView,
    pub canvas: Rc<Canvas>,
    pub scripts: Rc<UserContentManager>,
    /// Until it has one, Servo ignores loads and scripts.
    pub has_document: bool,
    /// A popup that has yet to leave its first blank page.
    pub is_fresh_popup: bool,
    pub popups: PopupAllowance,
    pub gestures: Gestures,
    pub painting: Painting,
    pub prompt: Option<OpenPrompt>,
    pub text_field: Option<servo::EmbedderControlId>,
    pub traversals: Vec<(TraversalId, Responder)>,
    pub tree: Tree,
    /// That of the frame which is about to open a dialog.
    pub dialog_origin: Option<String>,
    /// Why the browser ended its process, if it did.
    pub end_cause: Option<String>,
}

impl Tab {
    pub fn new(id: TabId) -> Self {
        Self {
            id,
            config: View {
                viewport: Viewport::default(),
                zoom: 1.0,
                dark: false,
                visibility: Visibility::Offscreen,
                downloads_pdfs: false,
                allows_popups: false,
                context: None,
            },
            files: FileScope::NOWHERE,
            history: History::default(),
            pdfs: Vec::new(),
            pdf_pictures: Default::default(),
            saved_url: None,
            navigation: CancellationToken::new(),
            closed: CancellationToken::new(),
            pending_load: None,
            linked_download: None,
            waiting: Vec::new(),
            judged_by: None,
            inspector: Inspector::default(),
            restoring_script: None,
            active: None,
        }
    }

    pub fn request_info(&self, purpose: Purpose) -> RequestInfo {
        let mut info = RequestInfo::new(self.id, purpose, &self.navigation, &self.closed);
        info.judged_by = self.judged_by;
        info.downloads = self.inspector.settings.as_ref().and_then(|settings| settings.downloads.clone());
        info
    }

    /// Gives the tab a new view, from the builder that `begin` makes on its canvas.
    pub fn create_view(
        &mut self,
        context: &EngineContext,
        begin: impl FnOnce(Rc<Canvas>) -> WebViewBuilder,
    ) -> &mut ActiveView {
        self.drop_view(context);
        let serial = context.next_serial();
        let scripts = Rc::new(UserContentManager::new(&context.servo));
        for source in [context.watchdog.register(serial), context.page_script.start_source()] {
            scripts.add_script(Rc::new(UserScript::new(source, Some("hermes-browser".into()))));
        }
        for script in context.injected.iter().chain(&self.inspector.script).chain(&self.restoring_script) {
            scripts.add_script(script.clone());
        }
        scripts.add_stylesheet(Rc::new(super::preferences::style_sheet()));
        let canvas = Canvas::new(context.graphics.clone(), device_size(self.config.viewport));
        let view = context
            .contexts
            .place(begin(canvas.clone()), self.config.context)
            .delegate(context.notices.clone())
            .user_content_manager(scripts.clone())
            .hidpi_scale_factor(Scale::new(self.config.viewport.scale))
            .clipboard_delegate(context.clipboard.clone())
            .build();
        view.set_focused(true);
        configure(&view, &canvas, self.config);
        if self.inspector.records() {
            canvas.enable_rendering(&view);
        }
        self.active.insert(ActiveView {
            serial,
            view,
            canvas,
            scripts,
            has_document: false,
            is_fresh_popup: false,
            popups: PopupAllowance::default(),
            gestures: Gestures::default(),
            painting: Painting::default(),
            prompt: None,
            text_field: None,
            traversals: Vec::new(),
            tree: Tree::default(),
            dialog_origin: None,
            end_cause: None,
        })
    }

    pub fn unload(&mut self, context: &EngineContext, restoring_script: String) {
        self.close(context);
        self.restoring_script = Some(Rc::new(UserScript::new(restoring_script, Some("hermes-browser".into()))));
    }

    pub fn end_restoring(&mut self) {
        if let Some((script, active)) = self.restoring_script.take().zip(self.active.as_ref()) {
            active.scripts.remove_script(script);
        }
    }

    pub fn drop_view(&mut self, context: &EngineContext) {
        if let Some(active) = self.active.take() {
            context.watchdog.release(active.serial);
        }
    }

    pub fn configure(&mut self, config: View) {
        let before = std::mem::replace(&mut self.config, config);
        let looks = |view: View| (view.viewport, view.zoom, view.dark, view.visibility);
        if let Some(active) = self.active.as_mut().filter(|_| looks(before) != looks(config)) {
            configure(&active.view, &active.canvas, config);
            if matches!(config.visibility, Visibility::Shown | Visibility::Previewed) {
                active.painting.record_frame();
            }
        }
    }
}

fn configure(view: &WebView, canvas: &Canvas, config: View) {
    view.set_hidpi_scale_factor(Scale::new(config.viewport.scale));
    view.resize(device_size(config.viewport));
    if matches!(config.visibility, Visibility::Shown | Visibility::Previewed) {
        canvas.enable_rendering(view);
    }
    if view.page_zoom() != config.zoom {
        view.set_page_zoom(config.zoom);
    }
    view.notify_theme_change(if config.dark { Theme::Dark } else { Theme::Light });
    if config.visibility == Visibility::Asleep { view.hide() } else { view.show() }
}

fn device_size(Viewport { width, height, scale }: Viewport) -> PhysicalSize<u32> {
    let [width, height] = [width, height].map(|side| ((side as f32 * scale).round() as u32).max(1));
    PhysicalSize::new(width, height)
}
