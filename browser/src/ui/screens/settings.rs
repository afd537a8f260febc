//! The settings that take effect at once. Each is written to `settings.toml` as it is changed.

use eframe::egui::{self, RichText, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};
use hermes_agent::policy::Mode;
use hermes_agent::storage::Theme;
use lucide_icons::Icon;

use super::{Screen, header};
use crate::ui::context::FrameContext;
use crate::ui::language::LANGUAGES;
use crate::ui::language::{tr, tr_with, translate};
use crate::ui::theme::{RADIUS, palette};
use crate::ui::widgets;

pub fn show(ui: &mut Ui, context: &mut FrameContext) {
    header(ui, Screen::Settings, |_| {});
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        let settings = context.services.settings.clone();
        if let Some(theme) = setting(
            ui,
            tr("Appearance"),
            tr("Pages that have a dark look follow it too."),
            settings.theme,
            &named([Theme::System, Theme::Light, Theme::Dark]),
        ) {
            context.services.settings.theme = context.store("theme", theme);
        }
        let languages = LANGUAGES.map(|(tag, name, _)| (Some(tag), name.to_owned()));
        let languages: Vec<_> = [(None, tr("System").to_owned())].into_iter().chain(languages).collect();
        let meaning = tr("The Korean and Chinese translations were made by a model, and may have mistakes.");
        if let Some(language) = setting(ui, tr("Language"), meaning, settings.language.as_deref(), &languages) {
            context.services.settings.language = context.store("language", language.map(str::to_owned));
        }
        let engines = hermes_agent::storage::search_engines_with(&settings.engines);
        let choices: Vec<_> = engines.iter().map(|engine| (engine.name.as_str(), engine.label().to_owned())).collect();
        if let Some(engine) = setting(
            ui,
            tr("Search engine"),
            tr("For the address bar, and for agents that name none."),
            settings.chosen_engine().name.as_str(),
            &choices,
        ) {
            context.services.settings.search_engine = Some(context.store("search_engine", engine).to_owned());
        }
        let at_start = [(true, tr("Restore tabs").to_owned()), (false, tr("Start afresh").to_owned())];
        if let Some(restore) = setting(
            ui,
            tr("At start"),
            tr("A restored tab loads only when you turn to it."),
            settings.restore_tabs.unwrap_or(true),
            &at_start,
        ) {
            context.services.settings.restore_tabs = Some(context.store("restore_tabs", restore));
        }
        let meaning = tr(context.view.mode.meaning());
        if let Some(mode) = setting(
            ui,
            tr("What agents may do"),
            meaning,
            context.view.mode,
            &named([Mode::Ask, Mode::Assist, Mode::Agent, Mode::Auto]),
        ) {
            context.services.user.set_mode(context.store("mode", mode));
        }
        popup_sites(ui, context);
        ui.add_space(8.0);
        let file = context.services.profile.file("settings.toml");
        ui.label(
            RichText::new(tr_with!(
                "The proxy, the port and the limits on sites and folders are set in {file}\nHermes Browser {version}",
                file = file.display(),
                version = hermes_agent::VERSION
            ))
            .small()
            .weak(),
        );
    });
}

fn popup_sites(ui: &mut Ui, context: &FrameContext) {
    let sites = context.services.user.popup_sites();
    if sites.is_empty() {
        return;
    }
    widgets::card(ui).show(ui, |ui| {
        widgets::title(ui, tr("Sites that may open popups"));
        for site in &sites {
            widgets::from_right(ui, |ui| {
                if widgets::icon_button(ui, Icon::Trash2, &tr_with!("Remove {site}", site = site)).clicked() {
                    context.services.user.allow_popups(site.clone(), false);
                }
                widgets::rest(ui, |ui| ui.label(site.as_str()));
            });
        }
    });
}

fn named<T: std::fmt::Debug, const N: usize>(values: [T; N]) -> [(T, String); N] {
    values.map(|value| {
        let name = translate(&format!("{value:?}"), &[]);
        (value, name)
    })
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
            ui.horizontal_wrapped(|ui| {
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
