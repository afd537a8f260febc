//! How a tab looks: its zoom, its icon, and what the window draws of it.

use std::sync::Arc;
use std::time::Instant;

use crate::base::geometry::{DeviceRect, DeviceSpace, ViewportPoint, ViewportSpace};
use crate::engine::{Bitmap, TextField, TreeNode, View, Viewport, Visibility};
use crate::rpc::FindInPageResult;

#[derive(Default)]
pub(crate) struct Presentation {
    favicon: Option<Arc<Bitmap>>,
    /// The sheet of paper that the page is laid out on, while it is printed.
    paper: Option<Viewport>,
    /// A client's choice for this tab, which goes before the user's for the site.
    pub emulated_zoom: Option<f32>,
    is_animating: bool,
    /// What the engine was last told, so that it is told only of changes.
    view: Option<View>,
    asleep_since: Option<Instant>,
    surface: Surface,
}

/// What matters about a tab only while somebody looks at it.
#[derive(Clone, Default)]
pub struct Surface {
    pub frame: Option<Arc<Bitmap>>,
    /// A CSS cursor's name, without its hyphens.
    pub cursor: String,
    pub hovered_link: Option<String>,
    /// The focused text field, where an input method shows its candidates.
    pub text_field: Option<TextField>,
    /// Where the user last put the text caret.
    pub caret: Option<DeviceRect>,
    pub tooltip: Option<String>,
    /// The field that has kept a form from being sent, and why.
    pub invalid_field: Option<(DeviceRect, String)>,
    pub has_blocked_popup: bool,
    pub request: Option<PageRequest>,
    pub is_fullscreen: bool,
    /// The user has pressed a key or a button in the page.
    pub(crate) was_used: bool,
    pub(crate) was_typed_in: bool,
    /// It has been edited, has played media, or has objected to being left.
    pub(crate) must_stay_loaded: bool,
    /// Its `beforeunload` is being tried, with nobody to ask.
    pub(crate) is_being_unloaded: bool,
    pub found: Option<FindInPageResult>,
    pub pointer: Option<Pointer>,
    pub tree: Arc<[TreeNode]>,
}

/// Something that the user has set off in the page, and that only the window can do.
#[derive(Clone)]
pub enum PageRequest {
    CopyImage(Arc<Bitmap>),
    Print,
    /// A `mailto:` address.
    WriteMail(url::Url),
    /// A shortcut that the page was offered and did not take, by the number that the window gave it.
    Shortcut(usize),
}

/// Where a client last acted.
#[derive(Clone, Copy)]
pub struct Pointer {
    pub at: ViewportPoint,
    pub when: Instant,
}

impl Presentation {
    pub fn favicon(&self) -> Option<&Arc<Bitmap>> {
        self.favicon.as_ref()
    }

    pub fn zoom(&self) -> f32 {
        self.view.map_or(1.0, |view| view.zoom)
    }

    pub fn set_paper(&mut self, paper: Option<Viewport>) {
        self.paper = paper;
    }

    pub fn pixel_ratio(&self) -> euclid::Scale<f32, ViewportSpace, DeviceSpace> {
        euclid::Scale::new(self.zoom() * self.view.map_or(1.0, |view| view.viewport.scale))
    }

    pub fn is_animating(&self) -> bool {
        self.is_animating
    }

    /// Since when it has been in the background, with no client.
    pub(super) fn asleep_since(&self) -> Option<Instant> {
        self.asleep_since
    }

    pub fn surface(&self) -> &Surface {
        &self.surface
    }

    pub fn surface_mut(&mut self) -> &mut Surface {
        &mut self.surface
    }

    pub(super) fn set_favicon(&mut self, favicon: Option<Bitmap>) {
        self.favicon = favicon.map(Arc::new);
    }

    pub(super) fn set_animating(&mut self, is_animating: bool) {
        self.is_animating = is_animating;
    }

    /// The last frame stays until the new document has one.
    pub(super) fn reset_for_new_document(&mut self) {
        self.surface = Surface { frame: self.surface.frame.take(), ..Surface::default() };
    }

    /// Gives the view to tell the engine of, if it has changed.
    pub(super) fn update_view(&mut self, mut view: View) -> Option<View> {
        if !matches!(view.visibility, Visibility::Shown | Visibility::Previewed) {
            self.surface.frame = None;
        }
        self.asleep_since =
            (view.visibility == Visibility::Asleep).then(|| self.asleep_since.unwrap_or_else(Instant::now));
        match (self.paper, self.view) {
            // The window keeps the last frame meanwhile.
            (Some(viewport), _) => {
                view = View { viewport, zoom: 1.0, dark: false, visibility: Visibility::Offscreen, ..view }
            }
            // Resizing the window would otherwise lay out every sleeping tab again.
            (_, Some(last)) if view.visibility == Visibility::Asleep => view.viewport = last.viewport,
            _ => {}
        }
        (self.view.replace(view) != Some(view)).then_some(view)
    }
}
