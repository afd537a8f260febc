//! The browser's own screens. They are drawn by the window and are not pages, so no tool can reach them.

mod activity;
mod collections;
mod downloads;
mod error_page;
mod history;
mod import_card;
mod passwords;
mod settings;
mod start;

use eframe::egui::{CentralPanel, Frame, Key, Margin, Panel, Ui};
pub use error_page::show as error_page;
use hermes_agent::storage::Source;
use lucide_icons::Icon;

use super::action::{Action, Screen};
use super::context::FrameContext;
use super::theme::palette;
use super::widgets::{self, Row};
use crate::ui::language::tr;

const COLUMN: f32 = 760.0;

#[derive(Default)]
pub struct Screens {
    open: Option<Screen>,
    history: history::HistoryScreen,
    collections: collections::Collections,
    passwords: passwords::Passwords,
    activity: activity::Activity,
    start: start::Start,
}

impl Screens {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn open(&mut self, screen: Screen) {
        *self = Self { open: Some(screen), ..Self::default() };
    }

    pub fn close(&mut self) {
        *self = Self::default();
    }

    pub fn show_start(&mut self, ui: &mut Ui, context: &mut FrameContext) {
        self.start.show(ui, context);
    }

    pub fn show(&mut self, ui: &mut Ui, context: &mut FrameContext) {
        let Some(screen) = self.open else { return };
        context.emit_if(
            ui.input(|input| input.key_pressed(Key::Escape))
                && !self.history.is_asking()
                && !self.passwords.is_asking(),
            Action::HideScreen,
        );
        let area = ui.max_rect();
        Panel::left("screens")
            .exact_size(210.0)
            .resizable(false)
            .frame(Frame::new().fill(palette(ui).canvas).inner_margin(Margin::symmetric(12, 24)))
            .show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                let is_private = context.services.is_private;
                for each in Screen::ALL.into_iter().filter(|screen| !is_private || screen.is_in_private_window()) {
                    context.emit_if(
                        Row::new(each.icon(), each.name()).selected(each == screen).show(ui).clicked(),
                        Action::Show(each),
                    );
                }
                ui.add_space(12.0);
                context.emit_if(
                    Row::new(Icon::ArrowLeft, tr("Back to the page")).detail("Esc").show(ui).clicked(),
                    Action::HideScreen,
                );
            });
        CentralPanel::no_frame().show(ui, |ui| {
            ui.add_space(24.0);
            widgets::column(ui, COLUMN, |ui| match screen {
                Screen::History => self.history.show(ui, context, Source::History),
                Screen::Bookmarks => self.history.show(ui, context, Source::Bookmarks),
                Screen::Downloads => downloads::show(ui, context),
                Screen::Passwords => self.passwords.show(ui, context),
                Screen::Activity => self.activity.show(ui, context),
                Screen::Workspaces => self.collections.workspaces(ui, context),
                Screen::Skills => self.collections.skills(ui, context),
                Screen::Memory => self.collections.notes(ui, context),
                Screen::Settings => settings::show(ui, context),
            });
        });
        self.history.ask(ui, context, area);
        self.passwords.ask(ui, context, area);
    }
}

/// A screen's name, with its buttons at the other end.
fn header(ui: &mut Ui, screen: Screen, buttons: impl FnOnce(&mut Ui)) {
    widgets::from_right(ui, |ui| {
        buttons(ui);
        widgets::rest(ui, |ui| ui.heading(screen.name()));
    });
    ui.add_space(8.0);
}

fn empty_state(ui: &mut Ui, icon: Icon, text: &str) {
    ui.add_space(72.0);
    ui.vertical_centered(|ui| {
        widgets::icon(ui, icon, 32.0, palette(ui).weak.gamma_multiply(0.6));
        ui.weak(text);
    });
}
