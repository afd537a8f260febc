//! Changes a bookmark's name, address and folder.

use eframe::egui::{Id, Key, Rect, Ui};
use hermes_agent::base::address;
use hermes_agent::storage::HistoryEntry;

use super::context::FrameContext;
use super::language::tr;
use super::theme::palette;
use super::widgets;

#[derive(Default)]
pub struct BookmarkEditor(Option<Draft>);

struct Draft {
    saved_url: String,
    edited: HistoryEntry,
    problem: &'static str,
    has_taken_focus: bool,
}

impl BookmarkEditor {
    pub fn open(&mut self, bookmark: HistoryEntry) {
        self.0 = Some(Draft { saved_url: bookmark.url.clone(), edited: bookmark, problem: "", has_taken_focus: false });
    }

    pub fn show(&mut self, ui: &Ui, context: &FrameContext, area: Rect) {
        self.0.take_if(|draft| widgets::sheet(ui, Id::unique("bookmark"), area, |ui| draft.show(ui, context)));
    }
}

impl Draft {
    /// Gives whether it is done with.
    fn show(&mut self, ui: &mut Ui, context: &FrameContext) -> bool {
        widgets::title(ui, tr("Edit the bookmark"));
        let HistoryEntry { title, url, folder, .. } = &mut self.edited;
        let fields = [(title, tr("Name")), (url, tr("Address")), (folder, tr("Folder, if it is to be in one"))];
        let fields = fields.map(|(text, name)| widgets::field(ui, text, name, false));
        if !ui.is_sizing_pass() && !std::mem::replace(&mut self.has_taken_focus, true) {
            fields[0].request_focus();
        }
        if !self.problem.is_empty() {
            ui.colored_label(palette(ui).danger, self.problem);
        }
        let (save, cancel) = widgets::from_right(ui, |ui| {
            (widgets::primary_button(ui, tr("Save")).clicked(), ui.button(tr("Cancel")).clicked())
        });
        if save || fields.iter().any(widgets::entered) {
            self.problem = self.save(context).err().unwrap_or_default();
            ui.request_repaint();
            return self.problem.is_empty();
        }
        cancel || ui.input(|input| input.key_pressed(Key::Escape))
    }

    fn save(&self, context: &FrameContext) -> Result<(), &'static str> {
        let url = address::typed(&self.edited.url)
            .filter(address::is_page)
            .ok_or(tr("That is not the address of a page."))?;
        let edited =
            HistoryEntry { url: url.into(), folder: self.edited.folder.trim().to_owned(), ..self.edited.clone() };
        match context.or_notify(context.services.history.edit_bookmark(&self.saved_url, &edited)) {
            Some(false) => Err(tr("Another bookmark has that address.")),
            _ => Ok(()),
        }
    }
}
