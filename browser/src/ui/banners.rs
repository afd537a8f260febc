//! Messages between the toolbar and the page, where no page can draw; and passing ones over it.

use std::time::{Duration, Instant};

use eframe::egui::{self, Align2, Area, Color32, Frame, Id, Margin, Order, Panel, Rect, Ui, vec2};
use hermes_agent::base::origin::Origin;
use hermes_agent::engine::{DownloadState, RequestId};
use lucide_icons::Icon;

use super::action::Action;
use super::context::FrameContext;
use super::language::{tr, tr_with};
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
            tr("Agents are stopped. Every call that they make is refused."),
            |ui| {
                context.emit_if(ui.button(tr("Let them go on")).clicked(), Action::StopAgents(false));
            },
        );
    }
    for (tab, message) in view.tabs.iter().filter_map(|tab| Some((tab, tab.handover.as_ref()?))) {
        let text = tr_with!(
            "{owner_name} asks you: {message}",
            owner_name = tab.owner_name.as_deref().unwrap_or(tr("An agent")),
            message = message
        );
        banner(ui, Id::unique(("handover", tab.id)), Icon::Hand, palette.agent, &text, |ui| {
            if widgets::primary_button(ui, tr("Done")).clicked() {
                user.hand_back(tab.id);
            }
            context
                .emit_if(tab.id != context.tab.id && ui.button(tr("Show the tab")).clicked(), Action::Activate(tab.id));
        });
    }
    if !view.overrides.is_empty() {
        let text =
            tr_with!("An agent has changed how every page loads: {overrides}.", overrides = view.overrides.join(", "));
        banner(ui, Id::unique("conditions"), Icon::Bot, palette.agent, &text, |ui| {
            if ui.button(tr("Undo")).clicked() {
                user.reset_overrides();
            }
        });
    }
    if context.tab.surface.has_blocked_popup {
        let (tab, origin) = (context.tab.id, context.tab.url.as_ref().and_then(Origin::of));
        banner(
            ui,
            Id::unique("popup"),
            Icon::AppWindow,
            palette.accent,
            tr("This page was kept from opening a popup."),
            |ui| {
                let is_dismissed = widgets::icon_button(ui, Icon::X, tr("Dismiss")).clicked();
                let allowed = origin.filter(|origin| {
                    !user.popup_sites().contains(origin)
                        && widgets::primary_button(ui, tr("Allow popups from this site")).clicked()
                });
                if is_dismissed || allowed.map(|origin| user.allow_popups(origin, true)).is_some() {
                    user.dismiss_blocked_popup(tab);
                }
            },
        );
    }
    if let Some(notice) = view.notices.first() {
        banner(ui, Id::unique("notice"), Icon::TriangleAlert, palette.warning, notice, |ui| {
            if widgets::icon_button(ui, Icon::X, tr("Dismiss")).clicked() {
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
pub struct Toast {
    shown: Option<(String, Instant)>,
    /// The download that ended last. The outer `None` is before the first frame.
    last_download: Option<Option<RequestId>>,
}

impl Toast {
    pub fn toast(&mut self, message: &str) {
        self.shown = Some((message.to_owned(), Instant::now() + TOAST_TIME));
    }

    pub fn announce_downloads(&mut self, context: &FrameContext) {
        let latest = context.view.downloads.iter().rfind(|download| download.state == DownloadState::Complete);
        let id = latest.map(|download| download.id);
        if let Some(download) = latest.filter(|_| self.last_download.is_some_and(|known| known != id)) {
            let name = download.path.file_name().unwrap_or_default().display();
            self.toast(&tr_with!("Saved {name}", name = name));
        }
        self.last_download = Some(id);
    }

    pub fn show(&mut self, ui: &Ui, area: Rect) {
        self.shown.take_if(|(_, until)| *until <= Instant::now());
        let Some((message, until)) = &self.shown else { return };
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
