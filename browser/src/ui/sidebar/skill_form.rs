//! Keeps the task that has just been done as a skill.

use eframe::egui::Ui;
use hermes_agent::assistant::Sidebar;
use hermes_agent::base::text::shorten;
use lucide_icons::Icon;

use crate::ui::language::{tr, tr_with};
use crate::ui::theme::palette;
use crate::ui::widgets;

pub struct SkillForm {
    name: String,
    /// Each text that was entered, and the name that the user gives it, if it is to be an input.
    inputs: Vec<(String, String)>,
    problem: String,
}

impl SkillForm {
    pub fn offer(form: &mut Option<Self>, ui: &mut Ui, sidebar: &Sidebar) {
        let typed = match sidebar.replayable() {
            Some(typed) if !sidebar.is_working() => typed,
            _ => {
                *form = None;
                return;
            }
        };
        if let Some(open) = form {
            let is_done = widgets::card(ui).inner_margin(12).show(ui, |ui| open.show(ui, sidebar)).inner;
            if is_done {
                *form = None;
            }
        } else if widgets::chip(
            ui,
            Icon::Repeat,
            tr("Save as a skill"),
            tr("Save these steps, to replay them with no model"),
            palette(ui).weak,
        )
        .clicked()
        {
            *form = Some(Self {
                name: String::new(),
                inputs: typed.into_iter().map(|value| (value, String::new())).collect(),
                problem: String::new(),
            });
        }
    }

    fn show(&mut self, ui: &mut Ui, sidebar: &Sidebar) -> bool {
        widgets::title(ui, tr("Save as a skill"));
        widgets::field(ui, &mut self.name, tr("The skill's name"), false);
        if !self.inputs.is_empty() {
            ui.weak(tr("Name whatever should differ from one run to the next."));
        }
        for (value, name) in &mut self.inputs {
            widgets::field(ui, name, &tr_with!("A name for “{value}”", value = shorten(value, 30)), false);
        }
        if !self.problem.is_empty() {
            ui.colored_label(palette(ui).danger, &self.problem);
        }
        let (save, cancel) = widgets::from_right(ui, |ui| {
            (widgets::primary_button(ui, tr("Save")).clicked(), ui.button(tr("Cancel")).clicked())
        });
        if save {
            let named = self
                .inputs
                .iter()
                .filter(|(_, name)| !name.trim().is_empty())
                .map(|(value, name)| (name.trim().replace(' ', "-"), value.clone()));
            self.problem = sidebar.save_skill(self.name.trim(), named.collect()).err().unwrap_or_default();
        }
        cancel || (save && self.problem.is_empty())
    }
}
