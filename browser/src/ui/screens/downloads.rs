//! The downloads of this run.

use std::path::Path;

use eframe::egui::{self, ProgressBar, RichText, ScrollArea, Ui};
use hermes_agent::engine::{Download, DownloadState};
use lucide_icons::Icon;

use super::{Screen, empty_state, header};
use crate::ui::context::FrameContext;
use crate::ui::theme::palette;
use crate::ui::widgets;

pub fn show(ui: &mut Ui, context: &FrameContext) {
    header(ui, Screen::Downloads, |ui| {
        if ui.button("Open folder").clicked() {
            launch(context, &context.services.profile.downloads());
        }
    });
    if context.view.downloads.is_empty() {
        empty_state(ui, Icon::Download, "Files that you or an agent download will be listed here.");
    }
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for download in context.view.downloads.iter().rev() {
            widgets::card(ui).inner_margin(12).show(ui, |ui| entry(ui, context, download));
        }
    });
}

fn entry(ui: &mut Ui, context: &FrameContext, download: &Download) {
    let palette = palette(ui);
    let (name, host) =
        (download.path.file_name().unwrap_or_default().to_string_lossy(), download.url.host_str().unwrap_or_default());
    let (icon, color, status) = match (&download.state, download.total) {
        (DownloadState::Running, Some(total)) => {
            (Icon::Download, palette.accent, format!("{} of {}", size(download.bytes), size(total)))
        }
        (DownloadState::Running, None) => (Icon::Download, palette.accent, format!("{} so far", size(download.bytes))),
        (DownloadState::Complete, _) => (Icon::FileCheck, palette.weak, size(download.bytes)),
        (DownloadState::Failed(cause), _) => (Icon::FileX, palette.danger, format!("Failed: {cause}")),
    };
    widgets::from_right(ui, |ui| {
        if download.state == DownloadState::Complete
            && ui.button("Open").accessible_name(format!("Open {name}")).clicked()
        {
            launch(context, &download.path);
        }
        if download.state == DownloadState::Running
            && ui.button("Cancel").accessible_name(format!("Cancel {name}")).clicked()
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
            .accessible_name(format!("Progress of {name}"));
    }
}

fn launch(context: &FrameContext, path: &Path) {
    if let Err(error) = open::that_detached(path) {
        context.services.user.announce(format!("No program could be started to open {} ({error}).", path.display()));
    }
}

fn size(bytes: u64) -> String {
    match bytes as f64 {
        bytes if bytes < 1e3 => format!("{bytes} bytes"),
        bytes if bytes < 1e6 => format!("{:.0} kB", bytes / 1e3),
        bytes if bytes < 1e9 => format!("{:.1} MB", bytes / 1e6),
        bytes => format!("{:.2} GB", bytes / 1e9),
    }
}
