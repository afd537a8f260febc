//! Stands in for a page that did not load, or that has crashed.

use eframe::egui::Ui;
use hermes_agent::engine::{Failure, FailureKind};
use lucide_icons::Icon;

use crate::ui::action::Action;
use crate::ui::context::FrameContext;
use crate::ui::theme::palette;
use crate::ui::widgets;

pub fn show(ui: &mut Ui, context: &mut FrameContext) {
    let (palette, tab) = (palette(ui), context.tab);
    let what = |failure: &Failure| {
        format!("{} was not loaded: {}.", failure.url.host_str().unwrap_or("The file"), failure.cause)
    };
    let (icon, color, heading, cause, advice) = match &tab.failure {
        Some(failure) if failure.kind == FailureKind::Certificate => (
            Icon::ShieldAlert,
            palette.danger,
            "This connection is not private",
            what(failure),
            "Someone may be posing as the site, so nothing was sent to it. If it belongs to you or your organisation, \
             start the browser with --ca-file.",
        ),
        Some(failure) if failure.kind == FailureKind::Blocked => (
            Icon::Ban,
            palette.warning,
            "This address is blocked",
            what(failure),
            "The browser was started with a limit that forbids it.",
        ),
        Some(failure) => (
            Icon::Unplug,
            palette.weak,
            "This site cannot be reached",
            what(failure),
            "Check the address, your connection and any proxy.",
        ),
        None => (
            Icon::Frown,
            palette.weak,
            "This tab has crashed",
            format!("The page stopped: {}.", tab.crashed.as_deref().unwrap_or_default()),
            "Your other tabs are unharmed.",
        ),
    };
    ui.add_space((ui.available_height() * 0.22).floor());
    widgets::column(ui, 520.0, |ui| {
        widgets::icon(ui, icon, 40.0, color);
        ui.add_space(8.0);
        ui.heading(heading);
        ui.label(cause);
        ui.weak(advice);
        ui.add_space(12.0);
        ui.horizontal(|ui| {
            context.emit_if(widgets::primary_button(ui, "Try again").clicked(), Action::Reload);
            context.emit_if(tab.can_go_back && ui.button("Go back").clicked(), Action::Go(-1));
        });
    });
}
