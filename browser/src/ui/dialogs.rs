//! The questions that a page asks in words. Each names the site, and holds up only its own tab.

use eframe::egui::{Id, Key, Rect, ScrollArea, Ui};
use hermes_agent::engine::{Answer, Dialog, DialogKind, Prompt, PromptId};

use super::action::Action;
use super::context::FrameContext;
use super::file_chooser::{Chosen, FileChooser};
use super::widgets;

#[derive(Default)]
pub struct Dialogs {
    /// The prompt that the fields below belong to.
    open: Option<PromptId>,
    text: String,
    password: String,
    files: FileChooser,
}

impl Dialogs {
    pub fn show(&mut self, ui: &Ui, context: &mut FrameContext, area: Rect) {
        let Some((id, prompt @ (Prompt::Dialog(_) | Prompt::Permission { .. } | Prompt::Files { .. }))) =
            &context.tab.prompt
        else {
            return;
        };
        if self.open != Some(*id) {
            let text = if let Prompt::Dialog(dialog) = prompt { dialog.suggestion.clone() } else { String::new() };
            *self = Self { open: Some(*id), text, ..Self::default() };
        }
        let origin = context.tab.url.as_ref().map(url::Url::origin).filter(url::Origin::is_tuple);
        let site = origin.map_or("This page".to_owned(), |origin| origin.ascii_serialization());
        let answer = widgets::sheet(ui, Id::unique(("dialog", id)), area, |ui| match prompt {
            Prompt::Dialog(dialog) if dialog.kind == DialogKind::Auth => self.sign_in(ui, dialog),
            Prompt::Dialog(dialog) => self.question(ui, &site, dialog),
            Prompt::Files { multiple, extensions } => {
                widgets::title(ui, &format!("Choose a file for {site}"));
                self.files.show(ui, *multiple, extensions).map(|chosen| {
                    if let Chosen::Files(files) = chosen { Answer::Files(files) } else { Answer::Dismiss }
                })
            }
            Prompt::Permission { feature } => {
                widgets::title(ui, &format!("{site} asks for a permission"));
                ui.label(format!("Allow it to use {feature}?"));
                // No default: a page could time it to catch an Enter meant for something else.
                let (allow, block) = widgets::from_right(ui, |ui| {
                    (widgets::primary_button(ui, "Allow").clicked(), ui.button("Block").clicked())
                });
                allow.then_some(Answer::Accept).or((block || escaped(ui)).then_some(Answer::Dismiss))
            }
            _ => None,
        });
        if let Some(answer) = answer {
            *self = Self::default();
            context.emit(Action::Answer(answer));
        }
    }

    fn question(&mut self, ui: &mut Ui, site: &str, dialog: &Dialog) -> Option<Answer> {
        let speaker = match dialog.origin.as_deref() {
            None => site.to_owned(),
            Some("null") => "A frame in this page".to_owned(),
            Some(origin) => format!("A frame from {origin}"),
        };
        widgets::title(ui, &format!("{speaker} says"));
        ScrollArea::vertical().max_height(260.0).min_scrolled_height(260.0).show(ui, |ui| ui.label(&dialog.message));
        let field =
            (dialog.kind == DialogKind::Prompt).then(|| widgets::field(ui, &mut self.text, "Your answer", false));
        let entered = field.as_ref().is_some_and(widgets::entered);
        let (ok, cancelled) = widgets::from_right(ui, |ui| {
            (widgets::primary_button(ui, "OK"), dialog.kind != DialogKind::Alert && ui.button("Cancel").clicked())
        });
        widgets::focus_if_free(field.as_ref().unwrap_or(&ok));
        match field {
            _ if cancelled || escaped(ui) => Some(Answer::Dismiss),
            _ if !ok.clicked() && !entered => None,
            Some(_) => Some(Answer::Text(self.text.clone())),
            None => Some(Answer::Accept),
        }
    }

    fn sign_in(&mut self, ui: &mut Ui, dialog: &Dialog) -> Option<Answer> {
        widgets::title(ui, &dialog.message);
        let fields = [
            widgets::field(ui, &mut self.text, "User name", false),
            widgets::field(ui, &mut self.password, "Password", true),
        ];
        let entered = fields.iter().any(widgets::entered);
        widgets::focus_if_free(&fields[0]);
        let (sign_in, cancel) = widgets::from_right(ui, |ui| {
            (widgets::primary_button(ui, "Sign in").clicked(), ui.button("Cancel").clicked())
        });
        (sign_in || entered)
            .then(|| Answer::SignIn { username: self.text.clone(), password: self.password.clone() })
            .or((cancel || escaped(ui)).then_some(Answer::Dismiss))
    }
}

fn escaped(ui: &Ui) -> bool {
    ui.input(|input| input.key_pressed(Key::Escape))
}
