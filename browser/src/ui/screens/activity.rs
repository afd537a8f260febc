//! The audit log, newest first.

use chrono::Local;
use eframe::egui::{FontId, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};
use hermes_agent::gate::{AuditEntry, AuditLog, Decision};
use lucide_icons::Icon;

use super::{Screen, empty_state, header};
use crate::ui::context::FrameContext;
use crate::ui::language::tr;
use crate::ui::theme::{RADIUS, palette};
use crate::ui::widgets;

const ROW: f32 = 48.0;

#[derive(Default)]
pub struct Activity {
    query: String,
    /// `None` when they must be read again.
    entries: Option<Vec<AuditEntry>>,
}

impl Activity {
    pub fn show(&mut self, ui: &mut Ui, context: &FrameContext) {
        header(ui, Screen::Activity, |ui| drop(self.entries.take_if(|_| ui.button(tr("Refresh")).clicked())));
        let field = widgets::field(ui, &mut self.query, tr("Search by client, tool, site or outcome"), false);
        widgets::focus_if_free(&field);
        self.entries.take_if(|_| field.changed());
        let entries = self.entries.get_or_insert_with(|| {
            let (all, query) = (
                context.or_notify(AuditLog::read(&context.services.profile)).unwrap_or_default(),
                self.query.to_lowercase(),
            );
            all.into_iter()
                .rev()
                .filter(|entry| query.is_empty() || entry.to_string().to_lowercase().contains(&query))
                .collect()
        });
        if entries.is_empty() {
            empty_state(
                ui,
                Icon::ScrollText,
                if self.query.is_empty() {
                    tr("Every call that an agent makes will be listed here.")
                } else {
                    tr("Nothing matches.")
                },
            );
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.add_space(4.0);
        ScrollArea::vertical()
            .auto_shrink(false)
            .show_rows(ui, ROW, entries.len(), |ui, rows| entries[rows].iter().for_each(|entry| row(ui, entry)));
    }
}

fn row(ui: &mut Ui, entry: &AuditEntry) {
    let palette = palette(ui);
    let (icon, color) = match (entry.decision, entry.outcome.as_str()) {
        (Decision::Approved | Decision::ApprovedForSite, "ok") => (Icon::ShieldCheck, palette.agent),
        (_, "ok") => (Icon::Check, palette.weak),
        (_, "denied" | "needs_approval" | "blocked") => (Icon::ShieldX, palette.danger),
        _ => (Icon::TriangleAlert, palette.warning),
    };
    let response = ui.allocate_response(vec2(ui.available_width(), ROW), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, entry.to_string()));
    widgets::highlight(ui, &response, RADIUS);
    let area = response.rect.shrink2(vec2(10.0, 7.0));
    widgets::paint_icon(ui, area.left_center() + vec2(8.0, 0.0), icon, 16.0, color);
    let (above, below) = area.with_min_x(area.left() + 30.0).split_top_bottom_at_fraction(0.5);
    let taken = widgets::paint_line(ui, above, &entry.tool, widgets::body(), palette.text);
    widgets::paint_line(
        ui,
        above.with_min_x(above.left() + taken + 8.0),
        &entry.arguments,
        FontId::proportional(12.5),
        palette.weak,
    );
    let time = entry.time.with_timezone(&Local).format("%-d %b %T").to_string();
    let facts = [
        Some(time),
        Some(entry.client.clone()),
        entry.origin.clone(),
        Some(entry.decision.to_string().replace('_', " ")),
        Some(entry.outcome.clone()),
    ];
    widgets::paint_line(
        ui,
        below,
        &facts.into_iter().flatten().collect::<Vec<_>>().join(" · "),
        FontId::proportional(12.0),
        color,
    );
    response.on_hover_text(&entry.arguments);
}
