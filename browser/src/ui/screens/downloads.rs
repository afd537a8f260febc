//! The list of downloads.

use std::path::Path;

use eframe::egui::{self, ProgressBar, RichText, ScrollArea, Ui};
use hermes_agent::engine::{Download, DownloadState};
use lucide_icons::Icon;

use super::{Screen, empty_state, header};
use crate::ui::action::Action;
use crate::ui::context::FrameContext;
use crate::ui::language::{tr, tr_with};
use crate::ui::theme::palette;
use crate::ui::widgets;

pub fn show(ui: &mut Ui, context: &mut FrameContext) {
    header(ui, Screen::Downloads, |ui| {
        if ui.button(tr("Open folder")).clicked() {
            launch(context, &context.services.profile.downloads());
        }
        if !context.view.downloads.is_empty() && ui.button(tr("Clear the list")).clicked() {
            context.services.user.clear_downloads();
        }
    });
    if context.view.downloads.is_empty() {
        empty_state(ui, Icon::Download, tr("Files that you or an agent download will be listed here."));
    }
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for download in context.view.downloads.iter().rev() {
            widgets::card(ui).inner_margin(12).show(ui, |ui| entry(ui, context, download));
        }
    });
}

fn entry(ui: &mut Ui, context: &mut FrameContext, download: &Download) {
    let palette = palette(ui);
    let (name, host) =
        (download.path.file_name().unwrap_or_default().to_string_lossy(), download.url.host_str().unwrap_or_default());
    let (icon, color, status) = match (&download.state, download.total) {
        (DownloadState::Running, Some(total)) => (
            Icon::Download,
            palette.accent,
            tr_with!("{bytes} of {total}", bytes = size(download.bytes), total = size(total)),
        ),
        (DownloadState::Running, None) => {
            (Icon::Download, palette.accent, tr_with!("{bytes} so far", bytes = size(download.bytes)))
        }
        (DownloadState::Complete, _) => (Icon::FileCheck, palette.weak, size(download.bytes)),
        (DownloadState::Failed(cause), _) => (Icon::FileX, palette.danger, tr_with!("Failed: {cause}", cause = cause)),
    };
    widgets::from_right(ui, |ui| {
        if download.state == DownloadState::Complete
            && ui.button(tr("Open")).accessible_name(tr_with!("Open {name}", name = name)).clicked()
        {
            let is_pdf = download.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pdf"));
            match url::Url::from_file_path(&download.path) {
                Ok(file) if is_pdf && hermes_agent::SERVO_IS_PATCHED => {
                    context.emit(Action::NewTab);
                    context.emit(Action::Load(file));
                }
                _ => launch(context, &download.path),
            }
        }
        if download.state == DownloadState::Running
            && ui.button(tr("Cancel")).accessible_name(tr_with!("Cancel {name}", name = name)).clicked()
        {
            context.services.user.cancel_download(download.id);
        }
        widgets::rest(ui, |ui| {
            widgets::icon(ui, icon, 22.0, color);
            ui.add_space(2.0);
            ui.vertical(|ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                ui.add(egui::Label::new(&*name).truncate());
                ui.label(RichText::new(format!("{status} · {host}")).small().color(color));
            });
        });
    });
    if let (DownloadState::Running, Some(total @ 1..)) = (&download.state, download.total) {
        ui.add(ProgressBar::new(download.bytes as f32 / total as f32).desired_height(5.0).fill(palette.accent))
            .accessible_name(tr_with!("Progress of {name}", name = name));
    }
}

fn launch(context: &FrameContext, path: &Path) {
    if let Err(error) = open::that_detached(path) {
        context.services.user.announce(tr_with!(
            "No program could be started to open {path} ({error}).",
            path = path.display(),
            error = error
        ));
    }
}

fn size(bytes: u64) -> String {
    match bytes as f64 {
        bytes if bytes < 1e3 => tr_with!("{bytes} bytes", bytes = bytes),
        bytes if bytes < 1e6 => format!("{:.0} kB", bytes / 1e3),
        bytes if bytes < 1e9 => format!("{:.1} MB", bytes / 1e6),
        bytes => format!("{:.2} GB", bytes / 1e9),
    }
}
