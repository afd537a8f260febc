//! Stands in for a page that did not load, that has crashed, or that is an error with no content.

use eframe::egui::Ui;
use hermes_agent::engine::{Failure, FailureKind};
use lucide_icons::Icon;

use crate::ui::action::Action;
use crate::ui::context::FrameContext;
use crate::ui::language::{tr, tr_with};
use crate::ui::theme::palette;
use crate::ui::widgets;

pub fn show(ui: &mut Ui, context: &mut FrameContext) {
    let (palette, tab) = (palette(ui), context.tab);
    let what = |failure: &Failure| {
        tr_with!(
            "{url} was not loaded: {cause}.",
            url = failure.url.host_str().unwrap_or(tr("The file")),
            cause = failure.cause
        )
    };
    let (icon, color, heading, cause, advice) = match &tab.failure {
        Some(failure) if failure.kind == FailureKind::Certificate => (
            Icon::ShieldAlert,
            palette.danger,
            tr("This connection is not private"),
            what(failure),
            tr(
                "Someone may be posing as the site, so nothing was sent to it. If it belongs to you or your organisation, \
             start the browser with --ca-file.",
            ),
        ),
        Some(failure) if failure.kind == FailureKind::Blocked => (
            Icon::Ban,
            palette.warning,
            tr("This address is blocked"),
            what(failure),
            tr("The browser was started with a limit that forbids it."),
        ),
        Some(failure) => (
            Icon::Unplug,
            palette.weak,
            tr("This site cannot be reached"),
            what(failure),
            tr("Check the address, your connection and any proxy."),
        ),
        None if let Some(status) = tab.empty_error.filter(|_| tab.crashed.is_none()) => (
            Icon::ServerCrash,
            palette.weak,
            tr("This page is not working"),
            tr_with!("The server answered {status}, and sent no page.", status = status_text(status)),
            tr("Check the address, or try again later."),
        ),
        None => (
            Icon::Frown,
            palette.weak,
            tr("This tab has crashed"),
            tr_with!("The page stopped: {crashed}.", crashed = tab.crashed.as_deref().unwrap_or_default()),
            tr("Your other tabs are unharmed."),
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
            context.emit_if(widgets::primary_button(ui, tr("Try again")).clicked(), Action::Reload);
            context.emit_if(tab.can_go_back && ui.button(tr("Go back")).clicked(), Action::Go(-1));
        });
        if let Some(failure) = tab.failure.as_ref().filter(|failure| failure.kind == FailureKind::Certificate) {
            ui.add_space(12.0);
            ui.collapsing(tr("Advanced"), |ui| {
                ui.weak(tr(
                    "If you go on, whoever answers can read what you send to this site, until the browser closes.",
                ));
                if ui.button(tr("Accept the risk and go on")).clicked() {
                    context.services.user.accept_certificate(tab.id, failure.url.clone());
                }
            });
        }
    });
}

fn status_text(status: u16) -> String {
    http::StatusCode::from_u16(status).map_or(status.to_string(), |status| status.to_string())
}
