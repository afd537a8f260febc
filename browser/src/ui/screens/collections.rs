//! Workspaces, skills and the agent's notes: three lists of named things.

use std::collections::BTreeMap;

use eframe::egui::{self, RichText, ScrollArea, Ui};
use hermes_agent::storage::{Collection, SavedTabs, Skill};
use lucide_icons::Icon;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Screen, empty_state, header};
use crate::ui::action::Action;
use crate::ui::context::FrameContext;
use crate::ui::language::{tr, tr_with};
use crate::ui::theme::palette;
use crate::ui::widgets;

#[derive(Default)]
pub struct Collections {
    workspaces: Listing<SavedTabs>,
    skills: Listing<Skill>,
    notes: Listing<String>,
    new_name: String,
}

/// A copy to draw and to edit, read again when the file has changed.
struct Listing<T> {
    read_at: Option<u64>,
    entries: BTreeMap<String, T>,
    /// The one whose removal waits for a second click.
    doomed: Option<String>,
}

impl<T> Default for Listing<T> {
    fn default() -> Self {
        Self { read_at: None, entries: BTreeMap::new(), doomed: None }
    }
}

impl Collections {
    pub fn workspaces(&mut self, ui: &mut Ui, context: &mut FrameContext) {
        let user = context.services.user.clone();
        header(ui, Screen::Workspaces, |_| {});
        if let Some(name) = self.name_to_add(
            ui,
            tr("A name for the open tabs"),
            tr("Save tabs"),
            self.workspaces.entries.contains_key(self.new_name.trim()),
        ) && context.or_notify(user.save_workspace(&name)) == Some(0)
        {
            context.emit(Action::Toast(tr("No tab shows a page").to_owned()));
        }
        let empty = (Screen::Workspaces, tr("Save the tabs of a project, and open them again in one go."));
        self.workspaces.show(ui, context, user.workspaces(), empty, tr("Open"), |ui, context, _, saved, opens| {
            let titles: Vec<_> = saved
                .tabs
                .iter()
                .map(|tab| if tab.title.is_empty() { widgets::brief(tab.url.as_str()) } else { &tab.title })
                .collect();
            ui.add(
                egui::Label::new(
                    RichText::new(tr_with!(
                        "{count} tabs: {titles}",
                        count = titles.len(),
                        titles = titles.join(" · ")
                    ))
                    .weak(),
                )
                .truncate(),
            );
            if opens {
                user.open_workspace(saved.clone());
                context.emit(Action::HideScreen);
            }
        });
    }

    pub fn skills(&mut self, ui: &mut Ui, context: &mut FrameContext) {
        let user = context.services.user.clone();
        header(ui, Screen::Skills, |_| {});
        let empty =
            (Screen::Skills, tr("When the agent has done a task, save it as a skill. It then replays with no model."));
        self.skills.show(ui, context, user.skills(), empty, tr("Run"), |ui, context, name, skill, runs| {
            let steps: Vec<_> = skill.steps.iter().zip(1..).map(|(step, number)| format!("{number}. {step}")).collect();
            ui.label(RichText::new(steps.join("\n")).small().weak());
            for (input, value) in &mut skill.inputs {
                ui.horizontal(|ui| {
                    ui.label(input);
                    widgets::field(ui, value, input, false);
                });
            }
            if runs {
                context.services.sidebar.run_skill(name.to_owned(), skill.inputs.clone());
                context.emit(Action::HideScreen);
            }
        });
    }

    pub fn notes(&mut self, ui: &mut Ui, context: &mut FrameContext) {
        let user = context.services.user.clone();
        header(ui, Screen::Memory, |_| {});
        if let Some(name) = self.name_to_add(ui, tr("What a new note is about"), tr("Add"), false) {
            context.or_notify(user.notes().change(|notes| notes.entry(name).or_default().len()));
        }
        let empty = (Screen::Memory, tr("The agent is given these notes with every task. It asks before it adds one."));
        self.notes.show(ui, context, user.notes(), empty, tr("Save"), |ui, context, name, text, saves| {
            ui.add(egui::TextEdit::multiline(text).desired_rows(2).desired_width(f32::INFINITY).margin(8))
                .accessible_name(tr_with!("The note {name}", name = name));
            if saves
                && context.or_notify(user.notes().change(|notes| notes.insert(name.to_owned(), text.clone()))).is_some()
            {
                context.emit(Action::Toast(tr("Saved").to_owned()));
            }
        });
    }

    fn name_to_add(&mut self, ui: &mut Ui, hint: &str, verb: &str, replaces: bool) -> Option<String> {
        let is_given = widgets::from_right(ui, |ui| {
            let button = ui
                .add_enabled_ui(!self.new_name.trim().is_empty(), |ui| {
                    widgets::primary_button(ui, if replaces { tr("Replace") } else { verb })
                })
                .inner;
            widgets::entered(&widgets::field(ui, &mut self.new_name, hint, false)) || button.clicked()
        });
        ui.add_space(4.0);
        is_given.then(|| std::mem::take(&mut self.new_name).trim().to_owned()).filter(|name| !name.is_empty())
    }
}

impl<T: DeserializeOwned + Serialize> Listing<T> {
    /// A card for each. `contents` is told whether the card's `verb` was clicked.
    fn show(
        &mut self,
        ui: &mut Ui,
        context: &mut FrameContext,
        stored: &Collection<T>,
        (screen, empty): (Screen, &str),
        verb: &str,
        mut contents: impl FnMut(&mut Ui, &mut FrameContext, &str, &mut T, bool),
    ) {
        if self.read_at.replace(context.view.collection_changes) != Some(context.view.collection_changes) {
            self.entries = context.or_notify(stored.all()).unwrap_or_default();
        }
        if self.entries.is_empty() {
            empty_state(ui, screen.icon(), empty);
        }
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for (name, entry) in &mut self.entries {
                widgets::card(ui).inner_margin(14).show(ui, |ui| {
                    let clicked = widgets::from_right(ui, |ui| {
                        let clicked = ui.button(verb).accessible_name(format!("{verb} {name}")).clicked();
                        if self.doomed.as_ref() != Some(name) {
                            if widgets::tinted_icon_button(
                                ui,
                                Icon::Trash2,
                                &tr_with!("Remove {name}", name = name),
                                28.0,
                                palette(ui).weak,
                            )
                            .clicked()
                            {
                                self.doomed = Some(name.clone());
                            }
                        } else if widgets::chip(
                            ui,
                            Icon::Trash2,
                            tr("Remove?"),
                            &tr_with!("Remove {name} for good", name = name),
                            palette(ui).danger,
                        )
                        .clicked()
                        {
                            context.or_notify(stored.change(|all| all.remove(name)));
                        }
                        widgets::rest(ui, |ui| widgets::title(ui, name));
                        clicked
                    });
                    contents(ui, context, name, entry, clicked);
                });
            }
        });
    }
}
