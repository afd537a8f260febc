//! The page itself: the engine's latest frame, and what the window draws over it.

use std::sync::Arc;

use eframe::egui::emath::GuiRounding;
use eframe::egui::{
    self, Color32, ColorImage, CornerRadius, CursorIcon, FontId, Id, Pos2, Rect, Role, Sense, Stroke, StrokeKind,
    TextureHandle, TextureOptions, Ui, WidgetInfo, pos2, vec2,
};
use hermes_agent::engine::{Anchor, Bitmap, Point};

use super::agent_marks;
use super::chrome::Scene;
use super::page_input::PageInput;
use super::theme::palette;
use super::widgets;

pub fn id() -> Id {
    Id::unique("page")
}

/// Where the page lies in the window.
#[derive(Clone, Copy)]
pub struct Placement {
    pub area: Rect,
    /// The window's points to one of the page's device pixels.
    per_device_pixel: f32,
    /// The window's points to one CSS pixel.
    per_css_pixel: f32,
}

impl Placement {
    fn new(ui: &Ui, scene: &Scene) -> Self {
        let room = ui.max_rect().round_to_pixels(ui.pixels_per_point());
        let size = scene.view.emulated.map_or(room.size(), |size| vec2(size.width as f32, size.height as f32));
        let fit = (room.size() / size).min_elem().min(1.0);
        let area = Rect::from_center_size(room.center(), size * fit).round_to_pixels(ui.pixels_per_point());
        Self {
            area,
            per_device_pixel: fit / scene.view.emulated.map_or(ui.pixels_per_point(), |size| size.scale),
            per_css_pixel: fit * scene.tab.zoom,
        }
    }

    pub fn to_page(self, position: Pos2) -> Point {
        let offset = (position - self.area.min) / self.per_css_pixel;
        Point { x: offset.x, y: offset.y }
    }

    pub fn to_window(self, Point { x, y }: Point) -> Pos2 {
        self.area.min + vec2(x, y) * self.per_css_pixel
    }

    pub fn rect_of(self, Anchor { x, y, width, height }: Anchor) -> Rect {
        Rect::from_min_size(
            self.area.min + vec2(x as f32, y as f32) * self.per_device_pixel,
            vec2(width as f32, height as f32) * self.per_device_pixel,
        )
    }
}

#[derive(Default)]
pub struct PageView {
    picture: Picture,
    input: PageInput,
}

impl PageView {
    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene) -> Placement {
        let (placement, tab) = (Placement::new(ui, scene), scene.tab);
        let response = ui.interact(placement.area, id(), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::WebView, true, format!("Page: {}", tab.label())));
        if let Some(frame) = &tab.surface.frame {
            // At its own size, so that while the window is resized the last frame is cut, not stretched.
            let size = vec2(frame.width as f32, frame.height as f32) * placement.per_device_pixel;
            let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
            ui.painter().with_clip_rect(placement.area).image(
                self.picture.texture(ui, frame),
                Rect::from_min_size(placement.area.min, size),
                whole,
                Color32::WHITE,
            );
        }
        if scene.view.emulated.is_some() {
            ui.painter().rect_stroke(placement.area, 0, Stroke::new(1.0, palette(ui).line), StrokeKind::Outside);
        }
        if tab.prompt.is_none() {
            self.input.forward(ui, scene, &response, placement);
            if response.hovered() {
                ui.set_cursor_icon(cursor(&tab.surface.cursor));
                tab.surface.hovered_link.iter().for_each(|link| link_preview(ui, placement.area, link));
            }
        }
        agent_marks::show(ui, tab, placement);
        placement
    }
}

/// The latest of the engine's frames, as a texture.
#[derive(Default)]
pub struct Picture {
    shown: Option<(Arc<Bitmap>, TextureHandle)>,
}

impl Picture {
    pub fn texture(&mut self, ui: &Ui, frame: &Arc<Bitmap>) -> egui::TextureId {
        let image = || ColorImage::from_rgba_premultiplied([frame.width as usize, frame.height as usize], &frame.rgba);
        let (shown, texture) =
            self.shown.get_or_insert_with(|| (frame.clone(), ui.load_texture("page", image(), TextureOptions::LINEAR)));
        if !Arc::ptr_eq(shown, frame) {
            log::debug!(target: "frames", "shown");
            texture.set(image(), TextureOptions::LINEAR);
            *shown = frame.clone();
        }
        texture.id()
    }
}

fn link_preview(ui: &Ui, page: Rect, link: &str) {
    let (palette, font) = (palette(ui), FontId::proportional(12.0));
    let link = hermes_agent::text::shorten(link, 300);
    let width =
        ui.painter().layout_no_wrap(link.clone(), font.clone(), palette.text).size().x.min(page.width() * 0.6) + 18.0;
    let rect = Rect::from_min_size(page.left_bottom() - vec2(0.0, 24.0), vec2(width, 24.0));
    ui.painter().rect(
        rect,
        CornerRadius { ne: 6, ..CornerRadius::ZERO },
        palette.surface,
        Stroke::new(1.0, palette.line),
        StrokeKind::Outside,
    );
    widgets::paint_line(ui, rect.shrink2(vec2(8.0, 0.0)), &link, font, palette.text);
}

fn cursor(name: &str) -> CursorIcon {
    match name {
        "pointer" => CursorIcon::PointingHand,
        "eresize" | "wresize" | "ewresize" => CursorIcon::ResizeHorizontal,
        "nresize" | "sresize" | "nsresize" => CursorIcon::ResizeVertical,
        "neresize" | "swresize" | "neswresize" => CursorIcon::ResizeNeSw,
        "nwresize" | "seresize" | "nwseresize" => CursorIcon::ResizeNwSe,
        "colresize" => CursorIcon::ResizeColumn,
        "rowresize" => CursorIcon::ResizeRow,
        // The rest go by the same name in both.
        _ => {
            CursorIcon::ALL.into_iter().find(|icon| format!("{icon:?}").eq_ignore_ascii_case(name)).unwrap_or_default()
        }
    }
}
