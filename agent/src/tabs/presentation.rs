//! How a tab looks: its zoom, its icon, and what the window draws of it.

use std::sync::Arc;

use crate::base::geometry::{DeviceRect, DeviceSpace, ViewportPoint, ViewportSpace};
use crate::engine::{Bitmap, TreeNode, View, Viewport, Visibility};
use crate::rpc::FindInPageResult;

pub(crate) struct Presentation {
    favicon: Option<Arc<Bitmap>>,
    zoom: f32,
    is_animating: bool,
    /// What the engine was last told, so that it is told only of changes.
    view: Option<View>,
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
    pub text_field: Option<DeviceRect>,
    pub is_fullscreen: bool,
    pub(crate) was_typed_in: bool,
    pub found: Option<FindInPageResult>,
    pub pointer: Option<Pointer>,
    pub tree: Arc<[TreeNode]>,
}

/// Where a client last acted.
#[derive(Clone, Copy)]
pub struct Pointer {
    pub at: ViewportPoint,
    pub when: std::time::Instant,
}

impl Default for Presentation {
    fn default() -> Self {
        Self { favicon: None, zoom: 1.0, is_animating: false, view: None, surface: Surface::default() }
    }
}

impl Presentation {
    pub fn favicon(&self) -> Option<&Arc<Bitmap>> {
        self.favicon.as_ref()
    }

    pub fn zoom(&self) -> f32 {
        self.zoom
    }

    pub fn set_zoom(&mut self, zoom: f32) {
        self.zoom = zoom;
    }

    pub fn pixel_ratio(&self) -> euclid::Scale<f32, ViewportSpace, DeviceSpace> {
        euclid::Scale::new(self.zoom * self.view.map_or(1.0, |view| view.viewport.scale))
    }

    pub fn is_animating(&self) -> bool {
        self.is_animating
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
    pub(super) fn update_view(&mut self, viewport: Viewport, dark: bool, visibility: Visibility) -> Option<View> {
        let viewport = match self.view {
            // Resizing the window would otherwise lay out every sleeping tab again.
            Some(view) if visibility == Visibility::Asleep => view.viewport,
            _ => viewport,
        };
        if !matches!(visibility, Visibility::Shown | Visibility::Previewed) {
            self.surface.frame = None;
        }
        let view = View { viewport, zoom: self.zoom, dark, visibility };
        (self.view.replace(view) != Some(view)).then_some(view)
    }
}
