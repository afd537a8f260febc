//! Messages between the toolbar and the page, where no page can draw; and passing ones over it.

use std::time::{Duration, Instant};

use eframe::egui::{self, Align2, Area, Color32, Frame, Id, Margin, Order, Panel, Rect, Ui, vec2};
use lucide_icons::Icon;

use super::action::Action;
use super::context::FrameContext;
use super::theme::palette;
use super::widgets;

const TOAST_TIME: Duration = Duration::from_millis(2500);

pub fn show(ui: &mut Ui, context: &mut FrameContext) {
    let (palette, view, user) = (palette(ui), context.view, context.services.user.clone());
    if view.agents_stopped {
        banner(
            ui,
            Id::unique("stopped"),
            Icon::CircleStop,
            palette.danger,
            "Agents are stopped. Every call that they make is refused.",
            |ui| {
                context.emit_if(ui.button("Let them go on").clicked(), Action::StopAgents(false));
            },
        );
    }
    for (tab, message) in view.tabs.iter().filter_map(|tab| Some((tab, tab.handover.as_ref()?))) {
        let text = format!("{} asks you: {message}", tab.owner_name.as_deref().unwrap_or("An agent"));
        banner(ui, Id::unique(("handover", tab.id)), Icon::Hand, palette.agent, &text, |ui| {
            if widgets::primary_button(ui, "Done").clicked() {
                user.hand_back(tab.id);
            }
            context.emit_if(tab.id != context.tab.id && ui.button("Show the tab").clicked(), Action::Activate(tab.id));
        });
    }
    if !view.overrides.is_empty() {
        let text = format!("An agent has changed how every page loads: {}.", view.overrides.join(", "));
        banner(ui, Id::unique("conditions"), Icon::Bot, palette.agent, &text, |ui| {
            if ui.button("Undo").clicked() {
                user.reset_overrides();
            }
        });
    }
    if let Some(notice) = view.notices.first() {
        banner(ui, Id::unique("notice"), Icon::TriangleAlert, palette.warning, notice, |ui| {
            if widgets::icon_button(ui, Icon::X, "Dismiss").clicked() {
                user.dismiss_notice(notice);
            }
        });
    }
}

pub fn banner(ui: &mut Ui, id: Id, icon: Icon, color: Color32, text: &str, buttons: impl FnOnce(&mut Ui)) {
    let frame = Frame::new().fill(palette(ui).surface.blend(color.gamma_multiply(0.12))).inner_margin(Margin {
        left: 16,
        right: 8,
        top: 6,
        bottom: 6,
    });
    Panel::top(id).resizable(false).frame(frame).show(ui, |ui| {
        widgets::from_right(ui, |ui| {
            buttons(ui);
            widgets::rest(ui, |ui| {
                widgets::icon(ui, icon, 16.0, color);
                ui.add(egui::Label::new(text).wrap());
            });
        });
    });
}

#[derive(Default)]
pub struct Toast(Option<(String, Instant)>);

impl Toast {
    pub fn toast(&mut self, message: &str) {
        self.0 = Some((message.to_owned(), Instant::now() + TOAST_TIME));
    }

    pub fn show(&mut self, ui: &Ui, area: Rect) {
        self.0.take_if(|(_, until)| *until <= Instant::now());
        let Some((message, until)) = &self.0 else { return };
        let palette = palette(ui);
        Area::new(Id::unique("toast"))
            .order(Order::Tooltip)
            .interactable(false)
            .pivot(Align2::CENTER_BOTTOM)
            .fixed_pos(area.center_bottom() - vec2(0.0, 32.0))
            .show(ui.ctx(), |ui| {
                let text = egui::Label::new(egui::RichText::new(message).color(palette.surface)).extend();
                Frame::new()
                    .fill(palette.text)
                    .corner_radius(18)
                    .inner_margin(Margin::symmetric(16, 9))
                    .show(ui, |ui| ui.add(text));
            });
        ui.request_repaint_after(until.saturating_duration_since(Instant::now()));
    }
}
