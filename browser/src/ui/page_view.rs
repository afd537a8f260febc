//! The page itself: the engine's latest frame, and what the window draws over it.

use std::sync::{Arc, Weak};

use eframe::egui::{
    self, Color32, ColorImage, CornerRadius, CursorIcon, FontId, Pos2, Rect, Role, Sense, Stroke, StrokeKind,
    TextureHandle, TextureOptions, Ui, WidgetInfo, pos2, vec2,
};
use hermes_agent::engine::Bitmap;

use super::context::FrameContext;
use super::language::tr_with;
use super::page_input::PageInput;
use super::placement::Placement;
use super::theme::palette;
use super::time_picker::TimePicker;
use super::{agent_marks, page_hints, software_gl, widgets};

#[derive(Default)]
pub struct PageView {
    picture: Picture,
    last_frame: Weak<Bitmap>,
    input: PageInput,
    time_picker: TimePicker,
}

impl PageView {
    pub fn show(&mut self, ui: &mut Ui, context: &mut FrameContext) -> Placement {
        let (placement, tab) = (Placement::new(ui, context), context.tab);
        let response = ui.interact(placement.area, widgets::page_id(), Sense::click_and_drag());
        response
            .widget_info(|| WidgetInfo::labeled(Role::WebView, true, tr_with!("Page: {label}", label = tab.label())));
        if let Some(frame) = &tab.surface.frame {
            self.show_frame(ui, frame, placement);
        }
        if context.view.emulated.is_some() {
            ui.painter().rect_stroke(placement.area, 0, Stroke::new(1.0, palette(ui).line), StrokeKind::Outside);
        }
        if tab.prompt.is_none() {
            self.input.forward(ui, context, &response, placement);
            if let Some(value) = self.time_picker.show(ui, tab, placement) {
                context.services.user.send_input(tab.id, self.input.replacing_text_with(value));
            }
            page_hints::show(ui, tab, &response, placement);
            if response.hovered() {
                ui.set_cursor_icon(cursor(&tab.surface.cursor));
                if let Some(link) = &tab.surface.hovered_link {
                    link_preview(ui, placement.area, link);
                }
            }
        }
        agent_marks::show(ui, tab, placement);
        placement
    }

    /// At its own size, so that while the window is resized the last frame is cut, not stretched.
    fn show_frame(&mut self, ui: &Ui, frame: &Arc<Bitmap>, placement: Placement) {
        if self.last_frame.as_ptr() != Arc::as_ptr(frame) {
            tracing::debug!(target: "frames", "shown");
            self.last_frame = Arc::downgrade(frame);
        }
        let painter = ui.painter().with_clip_rect(placement.area);
        let is_scaled = (placement.per_device_pixel * ui.pixels_per_point() - 1.0).abs() > 1e-3;
        if !is_scaled && software_gl::is_used(ui.ctx()) {
            painter.add(software_gl::copy_of(frame.clone(), placement.area));
            return;
        }
        let size = vec2(frame.width as f32, frame.height as f32) * placement.per_device_pixel;
        let filter = if is_scaled { TextureOptions::LINEAR } else { TextureOptions::NEAREST };
        painter.image(
            self.picture.texture(ui, frame, filter),
            Rect::from_min_size(placement.area.min, size),
            Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)),
            Color32::WHITE,
        );
    }
}

/// The latest of the engine's frames, as a texture.
#[derive(Default)]
pub struct Picture {
    shown: Option<(Arc<Bitmap>, TextureHandle)>,
}

impl Picture {
    pub fn texture(&mut self, ui: &Ui, frame: &Arc<Bitmap>, filter: TextureOptions) -> egui::TextureId {
        let image = || ColorImage::from_rgba_premultiplied([frame.width as usize, frame.height as usize], &frame.rgba);
        let (shown, texture) =
            self.shown.get_or_insert_with(|| (frame.clone(), ui.load_texture("page", image(), filter)));
        if !Arc::ptr_eq(shown, frame) {
            texture.set(image(), filter);
            *shown = frame.clone();
        }
        texture.id()
    }
}

fn link_preview(ui: &Ui, page: Rect, link: &str) {
    let (palette, font) = (palette(ui), FontId::proportional(12.0));
    let link = hermes_agent::base::text::shorten(link, 300);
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
