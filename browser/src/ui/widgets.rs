//! The few parts that the whole window is built from.

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{
    self, Align2, Color32, FontId, Frame, Margin, Rect, Response, RichText, Role, Sense, Stroke, StrokeKind, TextEdit,
    Ui, Vec2, WidgetInfo, pos2, vec2,
};
use hermes_agent::user::TabView;
use lucide_icons::Icon;

use super::fonts;
use super::language::tr;
use super::theme::{RADIUS, palette};

pub const CONTROL: f32 = 32.0;

pub fn paint_icon(ui: &Ui, center: egui::Pos2, icon: Icon, size: f32, color: Color32) {
    ui.painter().text(center, Align2::CENTER_CENTER, icon, fonts::icons(size), color);
}

/// An icon that is only decoration, and so is not offered to a screen reader.
pub fn icon(ui: &mut Ui, icon: Icon, size: f32, color: Color32) {
    let (_, rect) = ui.allocate_space(Vec2::splat(size));
    paint_icon(ui, rect.center(), icon, size, color);
}

/// One line of text, with an ellipsis if it does not fit. Gives the width it took.
pub fn paint_line(ui: &Ui, area: Rect, text: &str, font: FontId, color: Color32) -> f32 {
    let mut job = LayoutJob::simple_singleline(text.to_owned(), font, color);
    job.wrap = TextWrapping::truncate_at_width(area.width().max(0.0));
    let galley = ui.painter().layout_job(job);
    let width = galley.size().x;
    ui.painter().with_clip_rect(area.expand2(vec2(0.0, 4.0))).galley(
        pos2(area.left(), area.center().y - galley.size().y / 2.0),
        galley,
        color,
    );
    width
}

pub fn body() -> FontId {
    FontId::proportional(13.5)
}

/// Names a hand-drawn button, and draws its hover and focus.
pub fn style_button(ui: &Ui, response: &Response, label: &str, radius: u8) {
    response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), label));
    highlight(ui, response, radius);
}

pub fn highlight(ui: &Ui, response: &Response, radius: u8) {
    if response.hovered() && ui.is_enabled() {
        ui.painter().rect_filled(response.rect, radius, palette(ui).hover);
    }
    if response.has_focus() {
        ui.painter().rect_stroke(response.rect, radius, Stroke::new(1.5, palette(ui).accent), StrokeKind::Inside);
    }
}

pub fn icon_button(ui: &mut Ui, icon: Icon, label: &str) -> Response {
    tinted_icon_button(ui, icon, label, CONTROL, palette(ui).text)
}

pub fn tinted_icon_button(ui: &mut Ui, icon: Icon, label: &str, side: f32, color: Color32) -> Response {
    let response = ui.allocate_response(Vec2::splat(side), Sense::click());
    style_button(ui, &response, label, RADIUS);
    paint_icon(ui, response.rect.center(), icon, (side * 0.53).round(), color);
    response.on_hover_text(label)
}

/// A small rounded button in one colour, for a state that can be acted on.
pub fn chip(ui: &mut Ui, icon: Icon, text: &str, label: &str, color: Color32) -> Response {
    let font = FontId::proportional(12.5);
    let width = ui.painter().layout_no_wrap(text.to_owned(), font.clone(), color).size().x.min(180.0);
    let response = ui.allocate_response(vec2(width + 40.0, 26.0), Sense::click());
    let rect = response.rect;
    ui.painter().rect_filled(rect, 13, color.gamma_multiply(0.13));
    style_button(ui, &response, label, 13);
    paint_icon(ui, rect.left_center() + vec2(16.0, 0.0), icon, 14.0, color);
    paint_line(ui, rect.with_min_x(rect.left() + 28.0).with_max_x(rect.right() - 10.0), text, font, color);
    response.on_hover_text(label)
}

pub fn primary_button(ui: &mut Ui, text: &str) -> Response {
    let palette = palette(ui);
    ui.add(
        egui::Button::new(RichText::new(text).color(palette.on_accent))
            .fill(palette.accent)
            .stroke(Stroke::NONE)
            .min_size(vec2(72.0, 0.0)),
    )
}

/// A line of a menu or a list: an icon, a text, and a weaker text at its end.
pub struct Row<'a> {
    pub icon: Option<Icon>,
    pub text: &'a str,
    pub detail: &'a str,
    pub is_selected: bool,
}

impl<'a> Row<'a> {
    pub fn new(icon: impl Into<Option<Icon>>, text: &'a str) -> Self {
        Self { icon: icon.into(), text, detail: "", is_selected: false }
    }

    pub fn detail(self, detail: &'a str) -> Self {
        Self { detail, ..self }
    }

    pub fn selected(self, is_selected: bool) -> Self {
        Self { is_selected, ..self }
    }

    pub fn show(self, ui: &mut Ui) -> Response {
        let palette = palette(ui);
        let response = ui.allocate_response(vec2(ui.available_width(), CONTROL), Sense::click());
        if self.is_selected {
            ui.painter().rect_filled(response.rect, RADIUS - 2, palette.accent.gamma_multiply(0.15));
        }
        style_button(ui, &response, self.text, RADIUS - 2);
        let mut area = response.rect.shrink2(vec2(10.0, 0.0));
        if let Some(icon) = self.icon {
            paint_icon(
                ui,
                area.left_center() + vec2(8.0, 0.0),
                icon,
                15.0,
                if self.is_selected { palette.accent } else { palette.weak },
            );
            area.min.x += 28.0;
        }
        let small = FontId::proportional(12.5);
        let detail_width = ui
            .painter()
            .layout_no_wrap(self.detail.to_owned(), small.clone(), palette.weak)
            .size()
            .x
            .min(area.width() * 0.5)
            .ceil();
        paint_line(ui, area.with_max_x(area.right() - detail_width - 8.0), self.text, body(), palette.text);
        paint_line(ui, area.with_min_x(area.right() - detail_width - 1.0), self.detail, small, palette.weak);
        response
    }
}

/// Lays a popup out as a menu of [`Row`]s.
pub fn menu(ui: &mut Ui, width: f32) {
    ui.set_width(width.min(ui.content_rect().width() - 32.0));
    ui.spacing_mut().item_spacing.y = 0.0;
}

pub fn text_field<'t>(text: &'t mut String, hint: &str) -> TextEdit<'t> {
    TextEdit::singleline(text).hint_text(hint.to_owned()).margin(Margin::symmetric(10, 7)).desired_width(f32::INFINITY)
}

/// Adds a text field that is named by its hint.
pub fn field(ui: &mut Ui, text: &mut String, name: &str, is_secret: bool) -> Response {
    ui.add(text_field(text, name).password(is_secret)).accessible_name(name)
}

/// Whether Enter was pressed in the field.
pub fn entered(field: &Response) -> bool {
    field.lost_focus() && field.ctx.input(|input| input.key_pressed(egui::Key::Enter))
}

pub fn card(ui: &Ui) -> Frame {
    let palette = palette(ui);
    Frame::new().fill(palette.surface).stroke(Stroke::new(1.0, palette.line)).corner_radius(12).inner_margin(16)
}

pub fn title(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).font(fonts::strong(15.0)));
}

/// A row whose contents start from its right end.
pub fn from_right<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let size = vec2(ui.available_width(), CONTROL);
    ui.allocate_ui_with_layout(size, egui::Layout::right_to_left(egui::Align::Center), contents).inner
}

/// What is left of a [`from_right`] row, from its left end.
pub fn rest<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), contents).inner
}

/// A column of at most `width`, in the middle.
pub fn column<T>(ui: &mut Ui, width: f32, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let all = ui.available_rect_before_wrap();
    let margin = ((all.width() - width) / 2.0).max(24.0);
    ui.scope_builder(egui::UiBuilder::new().max_rect(all.shrink2(vec2(margin, 0.0))), contents).inner
}

/// An address without the parts that every address has.
pub fn brief(url: &str) -> &str {
    url.trim_start_matches("https://").trim_start_matches("http://").trim_start_matches("www.").trim_end_matches('/')
}

/// Gives the widget the focus, unless the user has put it on something other than the page.
pub fn focus_if_free(widget: &Response) {
    if widget.ctx.memory(|memory| memory.focused().is_none_or(|focused| focused == page_id())) {
        widget.request_focus();
    }
}

/// A card over a dimmed `area`. The rest of the window stays usable.
pub fn sheet<T>(ui: &Ui, id: egui::Id, area: Rect, contents: impl FnOnce(&mut Ui) -> T) -> T {
    ui.painter().rect_filled(area, 0, Color32::from_black_alpha(70));
    let frame = card(ui).inner_margin(20).shadow(ui.visuals().window_shadow);
    let place = egui::Area::new(id)
        .order(egui::Order::Middle)
        .pivot(Align2::CENTER_TOP)
        .fixed_pos(area.center_top() + vec2(0.0, 24.0))
        .fade_in(false);
    let shown = place.show(ui.ctx(), |ui| {
        frame.show(ui, |ui| {
            ui.set_width(400_f32.min(area.width() - 56.0));
            ui.spacing_mut().item_spacing.y = 10.0;
            contents(ui)
        })
    });
    shown.inner.inner
}

/// The widget that shows the page.
pub fn page_id() -> egui::Id {
    egui::Id::unique("page")
}

pub fn tab_label(tab: &TabView) -> String {
    if tab.url.is_none() && tab.destination.is_none() { tr("New tab").to_owned() } else { tab.label() }
}

/// As [`menu`], for one that may be taller than the window.
pub fn long_menu<T>(ui: &mut Ui, width: f32, contents: impl FnOnce(&mut Ui) -> T) -> T {
    menu(ui, width);
    let height = menu_height(ui, f32::INFINITY);
    egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, contents).inner
}

/// As much of `wanted` as the window has room for under its toolbar.
pub fn menu_height(ui: &Ui, wanted: f32) -> f32 {
    wanted.min(ui.content_rect().height() - 110.0)
}
