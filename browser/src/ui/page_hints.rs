//! The small texts that the window puts over a page: a `title`, and why a field is invalid.

use eframe::egui::{self, Area, Frame, Id, Order, Pos2, Response, Ui, vec2};
use hermes_agent::user::TabView;
use lucide_icons::Icon;

use super::placement::Placement;
use super::theme::palette;
use super::{language, widgets};

/// How long the pointer rests before a tooltip shows, in seconds.
const TOOLTIP_DELAY: f32 = 0.5;
const MAX_WIDTH: f32 = 420.0;

pub fn show(ui: &Ui, tab: &TabView, page: &Response, placement: Placement) {
    if let Some((text, pointer)) = tab.surface.tooltip.as_ref().zip(page.hover_pos()) {
        match TOOLTIP_DELAY - ui.input(|input| input.pointer.time_since_last_movement()) {
            wait if wait > 0.0 => ui.request_repaint_after_secs(wait),
            _ => bubble(ui, "title", pointer + vec2(4.0, 20.0), placement, |ui| drop(ui.label(text))),
        }
    }
    if let Some((field, message)) = &tab.surface.invalid_field {
        bubble(ui, "invalid", placement.rect_of(*field).left_bottom() + vec2(0.0, 6.0), placement, |ui| {
            ui.horizontal(|ui| {
                widgets::icon(ui, Icon::CircleAlert, 16.0, palette(ui).warning);
                ui.add(egui::Label::new(language::translate(message, &[])).wrap());
            });
        });
    }
}

/// The page chooses its words, so it stays inside the page.
fn bubble(ui: &Ui, name: &str, corner: Pos2, placement: Placement, contents: impl FnOnce(&mut Ui)) {
    let area = Area::new(Id::unique(("hint", name))).order(Order::Tooltip).interactable(false).fade_in(false);
    area.fixed_pos(corner).constrain_to(placement.area).show(ui.ctx(), |ui| {
        Frame::menu(ui.style()).corner_radius(6).inner_margin(egui::Margin::symmetric(9, 6)).show(ui, |ui| {
            ui.set_max_width(MAX_WIDTH);
            ui.spacing_mut().interact_size.y = 18.0;
            contents(ui);
        })
    });
}
