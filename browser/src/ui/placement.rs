//! Converts between the page's coordinates and the window's.

use eframe::egui::emath::GuiRounding;
use eframe::egui::{Pos2, Rect, Ui, vec2};
use hermes_agent::base::geometry::{DeviceRect, ViewportPoint};

use super::context::FrameContext;

/// Where the page lies in the window.
#[derive(Clone, Copy)]
pub struct Placement {
    pub area: Rect,
    /// The window's points to one of the page's device pixels.
    pub per_device_pixel: f32,
    /// The window's points to one CSS pixel.
    per_css_pixel: f32,
}

impl Placement {
    pub fn new(ui: &Ui, context: &FrameContext) -> Self {
        let room = ui.max_rect().round_to_pixels(ui.pixels_per_point());
        let size = context.view.emulated.map_or(room.size(), |size| vec2(size.width as f32, size.height as f32));
        let fit = (room.size() / size).min_elem().min(1.0);
        let area = Rect::from_center_size(room.center(), size * fit).round_to_pixels(ui.pixels_per_point());
        Self {
            area,
            per_device_pixel: fit / context.view.emulated.map_or(ui.pixels_per_point(), |size| size.scale),
            per_css_pixel: fit * context.tab.zoom,
        }
    }

    pub fn to_page(self, position: Pos2) -> ViewportPoint {
        let offset = (position - self.area.min) / self.per_css_pixel;
        ViewportPoint::new(offset.x, offset.y)
    }

    pub fn to_window(self, point: ViewportPoint) -> Pos2 {
        self.area.min + vec2(point.x, point.y) * self.per_css_pixel
    }

    pub fn rect_of(self, rect: DeviceRect) -> Rect {
        let rect = rect.to_f32();
        Rect::from_min_size(
            self.area.min + vec2(rect.min_x(), rect.min_y()) * self.per_device_pixel,
            vec2(rect.width(), rect.height()) * self.per_device_pixel,
        )
    }
}
