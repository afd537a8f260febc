//! The history and the bookmarks, which are the same list over different shelves.

use chrono::{DateTime, Local};
use eframe::egui::{Id, Rect, RichText, ScrollArea, Ui};
use hermes_agent::storage::{BookmarksFile, HistoryEntry, Source, read_bookmarks_html};
use lucide_icons::Icon;

use super::{Screen, empty_state, header};
use crate::ui::action::Action;
use crate::ui::context::FrameContext;
use crate::ui::file_chooser::{Chosen, FileChooser};
use crate::ui::language::{tr, tr_with};
use crate::ui::theme::palette;
use crate::ui::widgets::{self, CONTROL, Row};

/// The rest is reached by searching.
const MAX_ROWS: usize = 5000;

#[derive(Default)]
pub struct HistoryScreen {
    query: String,
    /// `None` when they must be read again.
    lines: Option<Vec<Line>>,
    revision: (u64, i64),
    question: Option<Question>,
}

enum Line {
    Heading(String),
    HistoryEntry(HistoryEntry),
}

enum Question {
    ClearHistory,
    Import(FileChooser),
}

impl HistoryScreen {
    pub fn is_asking(&self) -> bool {
        self.question.is_some()
    }

    pub fn show(&mut self, ui: &mut Ui, context: &mut FrameContext, source: Source) {
        let (screen, button) = if source == Source::History {
            (Screen::History, tr("Clear history…"))
        } else {
            (Screen::Bookmarks, tr("Import…"))
        };
        header(ui, screen, |ui| {
            if ui.button(button).clicked() {
                self.question = Some(if source == Source::History {
                    Question::ClearHistory
                } else {
                    Question::Import(FileChooser::default())
                });
            }
        });
        let field =
            widgets::field(ui, &mut self.query, &tr_with!("Search {name}", name = screen.name().to_lowercase()), false);
        match self.question {
            Some(_) => field.surrender_focus(),
            None => widgets::focus_if_free(&field),
        }
        ui.add_space(4.0);

        let revision = context.services.history.revision();
        if std::mem::replace(&mut self.revision, revision) != revision || field.changed() {
            self.lines = None;
        }
        let lines = self.lines.take().unwrap_or_else(|| {
            grouped(
                context.or_notify(context.services.history.search(source, &self.query, MAX_ROWS)).unwrap_or_default(),
                source,
            )
        });
        if lines.is_empty() {
            let empty = if source == Source::History {
                tr("Pages that you visit will be listed here.")
            } else {
                tr("Press the star in the address bar, or import another browser's bookmarks.")
            };
            empty_state(ui, screen.icon(), if self.query.is_empty() { empty } else { tr("Nothing matches.") });
        }
        let mut removed = None;
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, CONTROL, lines.len(), |ui, shown| {
            for line in &lines[shown] {
                widgets::from_right(ui, |ui| match line {
                    Line::Heading(heading) => {
                        widgets::rest(ui, |ui| {
                            ui.label(RichText::new(heading).font(crate::ui::fonts::strong(12.5)).weak())
                        });
                    }
                    Line::HistoryEntry(place) => {
                        removed = removed.take().or(row(ui, context, place, source).then(|| place.url.clone()))
                    }
                });
            }
        });
        match removed {
            Some(url) => {
                context.or_notify(context.services.history.remove(source, &url));
                ui.request_repaint();
            }
            None => self.lines = Some(lines),
        }
    }

    pub fn ask(&mut self, ui: &Ui, context: &mut FrameContext, area: Rect) {
        let Some(question) = &mut self.question else { return };
        let is_answered = widgets::sheet(ui, Id::unique("places question"), area, |ui| match question {
            Question::ClearHistory => {
                widgets::title(ui, tr("Clear all history?"));
                ui.label(tr("Bookmarks, cookies and open tabs stay. This cannot be undone."));
                let (clear, cancel) = widgets::from_right(ui, |ui| {
                    (widgets::primary_button(ui, tr("Clear")).clicked(), ui.button(tr("Cancel")).clicked())
                });
                clear.then(|| context.or_notify(context.services.history.clear_history())).is_some() || cancel
            }
            Question::Import(chooser) => {
                widgets::title(ui, tr("Import bookmarks"));
                ui.label(tr("Choose the HTML file that Firefox, Chrome, Edge or Safari exports."));
                let chosen = chooser.show(ui, false, &["html".to_owned(), "htm".to_owned()]);
                if let Some(Chosen::Files(files)) = &chosen {
                    for file in files {
                        import(context, file);
                    }
                }
                chosen.is_some()
            }
        });
        if is_answered {
            self.question = None;
            self.lines = None;
            ui.request_repaint();
        }
    }
}

fn import(context: &mut FrameContext, file: &std::path::Path) {
    match std::fs::read(file).map(|bytes| read_bookmarks_html(&bytes)) {
        Ok(BookmarksFile { bookmarks, skipped, encoding }) if !bookmarks.is_empty() => {
            encoding.into_iter().for_each(|remark| context.services.user.announce(remark));
            if let Some(added) = context.or_notify(context.services.history.add_bookmarks(&bookmarks)) {
                context.emit(Action::Toast(tr_with!(
                    "{added} imported, {known} here already, {skipped} not pages",
                    added = added,
                    known = bookmarks.len() - added,
                    skipped = skipped
                )));
            }
        }
        Ok(_) => context.services.user.announce(tr_with!(
            "{file} holds no bookmarks. In the other browser, choose to export bookmarks as HTML.",
            file = file.display()
        )),
        Err(error) => context.services.user.announce(tr_with!(
            "Cannot read {file}: {error}.",
            file = file.display(),
            error = error
        )),
    }
}

fn local_time(place: &HistoryEntry) -> DateTime<Local> {
    DateTime::from_timestamp(place.time, 0).unwrap_or_default().into()
}

/// The places under a heading for each day, or for each folder.
fn grouped(places: Vec<HistoryEntry>, source: Source) -> Vec<Line> {
    let (mut lines, mut last) = (Vec::new(), String::new());
    for place in places {
        let heading = match (Local::now().date_naive() - local_time(&place).date_naive()).num_days() {
            _ if source == Source::Bookmarks => place.folder.clone(),
            0 => tr("Today").to_owned(),
            1 => tr("Yesterday").to_owned(),
            _ => local_time(&place).format(tr("%A, %-d %B %Y")).to_string(),
        };
        if std::mem::replace(&mut last, heading.clone()) != heading {
            lines.push(Line::Heading(heading));
        }
        lines.push(Line::HistoryEntry(place));
    }
    lines
}

/// Gives whether the place is to be removed.
fn row(ui: &mut Ui, context: &mut FrameContext, place: &HistoryEntry, source: Source) -> bool {
    let address = widgets::brief(&place.url);
    let title = if place.title.is_empty() { address } else { &place.title };
    let remove = widgets::tinted_icon_button(
        ui,
        Icon::Trash2,
        &tr_with!("Remove {title}", title = title),
        28.0,
        palette(ui).weak,
    );
    if source == Source::Bookmarks {
        let edit = widgets::tinted_icon_button(
            ui,
            Icon::Pencil,
            &tr_with!("Edit {title}", title = title),
            28.0,
            palette(ui).weak,
        );
        context.emit_if(edit.clicked(), Action::EditBookmark(place.clone()));
    }
    let detail = if source == Source::History {
        format!("{}   {}", address.split('/').next().unwrap_or_default(), local_time(place).format("%H:%M"))
    } else {
        address.to_owned()
    };
    let row = Row::new(if place.is_bookmark { Icon::Star } else { Icon::Globe }, title).detail(&detail).show(ui);
    if let Ok(url) = place.url.parse() {
        if row.clicked_with_open_in_background() {
            context.emit(Action::OpenInNewTab(url));
        } else if row.clicked() {
            context.emit(Action::Load(url));
        }
    }
    remove.clicked()
}
