//! The settings that take effect at once. Each is written to `settings.toml` as it is changed.

use eframe::egui::{self, RichText, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};
use hermes_agent::limits::Mode;
use hermes_agent::page::address::SearchEngine;
use hermes_agent::profile::{Settings, Theme};
use serde::Serialize;

use super::{Screen, header};
use crate::ui::chrome::Scene;
use crate::ui::theme::{RADIUS, palette};
use crate::ui::widgets;

pub fn show(ui: &mut Ui, scene: &mut Scene) {
    header(ui, Screen::Settings, |_| {});
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        let settings = scene.services.settings.clone();
        if let Some(theme) = setting(ui, "Appearance", "Pages that have a dark look follow it too.", settings.theme, &named([Theme::System, Theme::Light, Theme::Dark])) {
            scene.services.settings.theme = store(scene, "theme", theme);
        }
        if let Some(engine) = setting(ui, "Search engine", "For words typed into the address bar.", settings.search_engine, &named(SearchEngine::ALL)) {
            scene.services.settings.search_engine = store(scene, "search_engine", engine);
        }
        let at_start = [(true, "Restore tabs".to_owned()), (false, "Start afresh".to_owned())];
        if let Some(restore) = setting(ui, "At start", "A restored tab loads only when you turn to it.", settings.restore_tabs.unwrap_or(true), &at_start) {
            scene.services.settings.restore_tabs = Some(store(scene, "restore_tabs", restore));
        }
        let meaning = match scene.view.mode {
            Mode::Ask => "Agents may only read.",
            Mode::Assist => "Agents may read. Anything else needs your approval.",
            Mode::Agent => "Agents may browse and fill in forms. Paying, deleting, sending, uploading and running code need your approval.",
            Mode::Auto => "Agents may do anything without asking, paying and deleting included.",
        };
        if let Some(mode) = setting(ui, "What agents may do", meaning, scene.view.mode, &named([Mode::Ask, Mode::Assist, Mode::Agent, Mode::Auto])) {
            scene.services.person.set_mode(store(scene, "mode", mode));
        }
        ui.add_space(8.0);
        let file = scene.services.profile.file("settings.toml");
        ui.label(RichText::new(format!("The proxy, the port and the limits on sites and folders are set in {}\nHermes Browser {}", file.display(), hermes_agent::VERSION)).small().weak());
    });
}

fn named<T: std::fmt::Debug, const N: usize>(values: [T; N]) -> [(T, String); N] {
    values.map(|value| {
        let name = format!("{value:?}");
        (value, name)
    })
}

fn store<T: Copy + Serialize>(scene: &Scene, key: &str, value: T) -> T {
    scene.or_complain(Settings::store(&scene.services.profile, key, value));
    value
}

/// A card with one choice among a few. Gives the new one, when another is chosen.
fn setting<T: Copy + PartialEq>(
    ui: &mut Ui,
    name: &str,
    meaning: &str,
    current: T,
    choices: &[(T, String)],
) -> Option<T> {
    let palette = palette(ui);
    let mut chosen = None;
    widgets::card(ui).show(ui, |ui| {
        ui.set_width(ui.available_width());
        widgets::title(ui, name);
        ui.weak(meaning);
        egui::Frame::new().fill(palette.field).corner_radius(RADIUS + 2).inner_margin(3).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                for (value, label) in choices {
                    let is_current = *value == current;
                    let text = ui.painter().layout_no_wrap(
                        label.clone(),
                        widgets::body(),
                        if is_current { palette.on_accent } else { palette.text },
                    );
                    let segment = ui.allocate_response(vec2(text.size().x + 28.0, 30.0), Sense::click());
                    ui.painter().rect_filled(
                        segment.rect,
                        RADIUS,
                        if is_current { palette.accent } else { palette.field },
                    );
                    widgets::highlight(ui, &segment, RADIUS);
                    segment.widget_info(|| WidgetInfo::selected(Role::RadioButton, true, is_current, label));
                    ui.painter().galley(segment.rect.center() - text.size() / 2.0, text, palette.text);
                    chosen = chosen.or((segment.clicked() && !is_current).then_some(*value));
                }
            });
        });
    });
    ui.add_space(4.0);
    chosen.inspect(|_| ui.request_repaint())
}
