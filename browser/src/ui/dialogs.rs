//! The questions that a page asks in words. Each names the site, and holds up only its own tab.

use eframe::egui::{Id, Key, Rect, ScrollArea, Ui};
use hermes_agent::base::ids::TabId;
use hermes_agent::engine::{Answer, Dialog, DialogKind, Prompt, PromptId};

use super::action::Action;
use super::context::FrameContext;
use super::file_chooser::{Chosen, FileChooser};
use super::language::{tr, tr_with};
use super::widgets;

#[derive(Default)]
pub struct Dialogs {
    /// The prompt that the fields below belong to.
    open: Option<PromptId>,
    text: String,
    password: String,
    files: FileChooser,
    confirmation: Option<Confirmation>,
}

/// A question of the window's own.
#[derive(Clone, Copy)]
pub enum Confirmation {
    Print(TabId),
    Quit { downloads: usize },
}

impl Dialogs {
    pub fn confirm(&mut self, confirmation: Confirmation) {
        self.confirmation = Some(confirmation);
    }

    pub fn show_confirmation(&mut self, ui: &Ui, context: &mut FrameContext, area: Rect) {
        self.confirmation.take_if(|open| matches!(open, Confirmation::Print(tab) if *tab != context.tab.id));
        let (title, text, verb, action) = match self.confirmation {
            None => return,
            Some(Confirmation::Print(_)) => (
                tr("Print this page to a PDF?"),
                tr("The file goes to your downloads.").to_owned(),
                tr("Save as PDF"),
                Action::SaveAsPdf,
            ),
            Some(Confirmation::Quit { downloads }) => (
                tr("Quit while downloading?"),
                tr_with!("Downloads that have not finished will be lost: {downloads}.", downloads = downloads),
                tr("Quit"),
                Action::QuitAnyway,
            ),
        };
        let answer =
            widgets::sheet(ui, Id::unique("confirmation"), area, |ui| yes_or_no(ui, title, &text, verb, tr("Cancel")));
        context.emit_if(answer == Some(true), action);
        self.confirmation.take_if(|_| answer.is_some());
    }

    pub fn show(&mut self, ui: &Ui, context: &mut FrameContext, area: Rect) {
        let Some((id, prompt @ (Prompt::Dialog(_) | Prompt::Permission { .. } | Prompt::Files { .. } | Prompt::Leave))) =
            &context.tab.prompt
        else {
            return;
        };
        if self.open != Some(*id) {
            let text = if let Prompt::Dialog(dialog) = prompt { dialog.suggestion.clone() } else { String::new() };
            *self = Self { open: Some(*id), text, ..Self::default() };
        }
        let origin = context.tab.url.as_ref().map(url::Url::origin).filter(url::Origin::is_tuple);
        let site = origin.map_or(tr("This page").to_owned(), |origin| origin.ascii_serialization());
        let answer = widgets::sheet(ui, Id::unique(("dialog", id)), area, |ui| match prompt {
            Prompt::Dialog(dialog) if dialog.kind == DialogKind::Auth => self.sign_in(ui, dialog),
            Prompt::Dialog(dialog) => self.question(ui, &site, dialog),
            Prompt::Files { multiple, extensions } => {
                widgets::title(ui, &tr_with!("Choose a file for {site}", site = site));
                self.files.show(ui, *multiple, extensions).map(|chosen| {
                    if let Chosen::Files(files) = chosen { Answer::Files(files) } else { Answer::Dismiss }
                })
            }
            Prompt::Permission { feature } => {
                widgets::title(ui, &tr_with!("{site} asks for a permission", site = site));
                ui.label(tr_with!("Allow it to use {feature}?", feature = feature));
                // No default: a page could time it to catch an Enter meant for something else.
                let (allow, block) = widgets::from_right(ui, |ui| {
                    (widgets::primary_button(ui, tr("Allow")).clicked(), ui.button(tr("Block")).clicked())
                });
                allow.then_some(Answer::Accept).or((block || escaped(ui)).then_some(Answer::Dismiss))
            }
            Prompt::Leave => {
                let text = tr_with!("{site} may hold changes that you have not saved.", site = site);
                let leaves = yes_or_no(ui, tr("Leave this page?"), &text, tr("Leave"), tr("Stay"));
                leaves.map(|leaves| if leaves { Answer::Accept } else { Answer::Dismiss })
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
            Some("null") => tr("A frame in this page").to_owned(),
            Some(origin) => tr_with!("A frame from {origin}", origin = origin),
        };
        widgets::title(ui, &tr_with!("{speaker} says", speaker = speaker));
        let height = widgets::menu_height(ui, 400.0) - 140.0;
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| ui.label(&dialog.message));
        let field =
            (dialog.kind == DialogKind::Prompt).then(|| widgets::field(ui, &mut self.text, tr("Your answer"), false));
        let entered = field.as_ref().is_some_and(widgets::entered);
        let (ok, cancelled) = widgets::from_right(ui, |ui| {
            (
                widgets::primary_button(ui, tr("OK")),
                dialog.kind != DialogKind::Alert && ui.button(tr("Cancel")).clicked(),
            )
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
            widgets::field(ui, &mut self.text, tr("User name"), false),
            widgets::field(ui, &mut self.password, tr("Password"), true),
        ];
        let entered = fields.iter().any(widgets::entered);
        widgets::focus_if_free(&fields[0]);
        let (sign_in, cancel) = widgets::from_right(ui, |ui| {
            (widgets::primary_button(ui, tr("Sign in")).clicked(), ui.button(tr("Cancel")).clicked())
        });
        (sign_in || entered)
            .then(|| Answer::SignIn { username: self.text.clone(), password: self.password.clone() })
            .or((cancel || escaped(ui)).then_some(Answer::Dismiss))
    }
}

fn yes_or_no(ui: &mut Ui, title: &str, text: &str, yes: &str, no: &str) -> Option<bool> {
    widgets::title(ui, title);
    ui.label(text);
    let (yes, no) = widgets::from_right(ui, |ui| (widgets::primary_button(ui, yes), ui.button(no)));
    widgets::focus_if_free(&yes);
    yes.clicked().then_some(true).or((no.clicked() || escaped(ui)).then_some(false))
}

fn escaped(ui: &Ui) -> bool {
    ui.input(|input| input.key_pressed(Key::Escape))
}
