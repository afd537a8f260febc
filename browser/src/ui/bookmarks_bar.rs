//! The row of bookmarks under the toolbar. A folder is a menu.

use std::collections::BTreeMap;

use eframe::egui::{FontId, Popup, Response, Sense, Ui, vec2};
use hermes_agent::storage::{HistoryEntry, Source};
use lucide_icons::Icon;

use super::action::Action;
use super::context::{FrameContext, Services};
use super::language::tr;
use super::theme::{RADIUS, palette};
use super::widgets::{self, CONTROL, Row};

const HEIGHT: f32 = 26.0;
const MAX_LABEL_WIDTH: f32 = 150.0;
const MAX_BOOKMARKS: usize = 5000;
/// What other browsers call their own bar, in the folders that are imported from them.
const BAR_FOLDERS: [&str; 4] = ["bookmarks bar", "bookmarks toolbar", "favorites bar", "toolbar"];

#[derive(Default)]
pub struct BookmarksBar {
    read_at: Option<(u64, i64)>,
    /// Oldest first.
    loose: Vec<HistoryEntry>,
    folders: BTreeMap<String, Vec<HistoryEntry>>,
}

impl BookmarksBar {
    /// Until the user says otherwise, it is shown if there are bookmarks.
    pub fn is_shown(&mut self, services: &Services) -> bool {
        let revision = services.history.revision();
        if self.read_at != Some(revision) {
            *self = Self { read_at: Some(revision), ..Self::default() };
            let all = services.history.search(Source::Bookmarks, "", MAX_BOOKMARKS).unwrap_or_default();
            for bookmark in all.into_iter().rev() {
                let mut folders = bookmark.folder.split('/').map(str::trim);
                match folders.find(|folder| !folder.is_empty() && !BAR_FOLDERS.contains(&&*folder.to_lowercase())) {
                    Some(folder) => self.folders.entry(folder.to_owned()).or_default().push(bookmark),
                    None => self.loose.push(bookmark),
                }
            }
        }
        services.settings.bookmarks_bar.unwrap_or(!self.loose.is_empty() || !self.folders.is_empty())
    }

    pub fn show(&self, ui: &mut Ui, context: &mut FrameContext) {
        ui.spacing_mut().interact_size.y = HEIGHT;
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            if self.loose.is_empty() && self.folders.is_empty() {
                ui.weak(tr("Press the star in the address bar to put a page here."));
            }
            let mut left_over = Vec::new();
            for (folder, bookmarks) in &self.folders {
                match button(ui, Icon::Folder, folder) {
                    Some(button) => drop(Popup::menu(&button).show(|ui| list(ui, context, bookmarks))),
                    None => left_over.extend(bookmarks),
                }
            }
            for bookmark in &self.loose {
                match left_over.is_empty().then(|| button(ui, Icon::Globe, name_of(bookmark))).flatten() {
                    Some(button) => {
                        button.context_menu(|ui| menu(ui, context, bookmark));
                        follow(context, &button.on_hover_text(&bookmark.url), bookmark);
                    }
                    None => left_over.push(bookmark),
                }
            }
            if !left_over.is_empty() {
                let more = widgets::tinted_icon_button(
                    ui,
                    Icon::ChevronsRight,
                    tr("More bookmarks"),
                    HEIGHT,
                    palette(ui).weak,
                );
                Popup::menu(&more).show(|ui| list(ui, context, left_over));
            }
        });
    }
}

fn name_of(bookmark: &HistoryEntry) -> &str {
    if bookmark.title.is_empty() { widgets::brief(&bookmark.url) } else { &bookmark.title }
}

/// `None` if there is no room for it.
fn button(ui: &mut Ui, icon: Icon, label: &str) -> Option<Response> {
    let (palette, font) = (palette(ui), FontId::proportional(12.5));
    let text = ui.painter().layout_no_wrap(label.to_owned(), font.clone(), palette.text);
    let size = vec2(text.size().x.min(MAX_LABEL_WIDTH).ceil() + 37.0, HEIGHT);
    let response = (size.x + CONTROL < ui.available_width()).then(|| ui.allocate_response(size, Sense::click()))?;
    let rect = response.rect;
    widgets::style_button(ui, &response, label, RADIUS - 2);
    widgets::paint_icon(ui, rect.left_center() + vec2(15.0, 0.0), icon, 14.0, palette.weak);
    widgets::paint_line(
        ui,
        rect.with_min_x(rect.left() + 28.0).with_max_x(rect.right() - 8.0),
        label,
        font,
        palette.text,
    );
    Some(response)
}

fn list<'b>(ui: &mut Ui, context: &mut FrameContext, bookmarks: impl IntoIterator<Item = &'b HistoryEntry>) {
    widgets::long_menu(ui, 340.0, |ui| {
        for bookmark in bookmarks {
            follow(context, &Row::new(Icon::Globe, name_of(bookmark)).show(ui), bookmark);
        }
    });
}

fn follow(context: &mut FrameContext, response: &Response, bookmark: &HistoryEntry) {
    if let Some(url) = (response.clicked() || response.middle_clicked()).then(|| bookmark.url.parse().ok()).flatten() {
        context.emit(if response.clicked_with_open_in_background() {
            Action::OpenInNewTab(url)
        } else {
            Action::Load(url)
        });
    }
}

fn menu(ui: &mut Ui, context: &mut FrameContext, bookmark: &HistoryEntry) {
    widgets::menu(ui, 200.0);
    context.emit_if(Row::new(Icon::Pencil, tr("Edit…")).show(ui).clicked(), Action::EditBookmark(bookmark.clone()));
    if Row::new(Icon::Trash2, tr("Remove bookmark")).show(ui).clicked() {
        context.or_notify(context.services.history.remove(Source::Bookmarks, &bookmark.url));
    }
}
