//! The browser's own screens. They are drawn by the window and are not pages, so no tool can reach them.

mod activity;
mod collections;
mod downloads;
mod passwords;
mod places;
mod settings;
mod start;
mod trouble;

use eframe::egui::{CentralPanel, Frame, Key, Margin, Panel, Ui};
use hermes_agent::profile::Shelf;
use lucide_icons::Icon;
pub use trouble::show as trouble;

use super::action::Action;
use super::chrome::Scene;
use super::theme::palette;
use super::widgets::{self, Row};

const COLUMN: f32 = 760.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Screen {
    History,
    Bookmarks,
    Downloads,
    Workspaces,
    Passwords,
    Skills,
    Memory,
    Activity,
    Settings,
}

impl Screen {
    pub const ALL: [Self; 9] = [
        Self::History,
        Self::Bookmarks,
        Self::Downloads,
        Self::Workspaces,
        Self::Passwords,
        Self::Skills,
        Self::Memory,
        Self::Activity,
        Self::Settings,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::History => "History",
            Self::Bookmarks => "Bookmarks",
            Self::Downloads => "Downloads",
            Self::Passwords => "Passwords",
            Self::Activity => "Agent activity",
            Self::Workspaces => "Workspaces",
            Self::Skills => "Skills",
            Self::Memory => "Agent memory",
            Self::Settings => "Settings",
        }
    }

    pub fn icon(self) -> Icon {
        match self {
            Self::History => Icon::History,
            Self::Bookmarks => Icon::Star,
            Self::Downloads => Icon::Download,
            Self::Passwords => Icon::KeyRound,
            Self::Activity => Icon::ScrollText,
            Self::Workspaces => Icon::Layers,
            Self::Skills => Icon::Repeat,
            Self::Memory => Icon::StickyNote,
            Self::Settings => Icon::Settings,
        }
    }
}

#[derive(Default)]
pub struct Screens {
    open: Option<Screen>,
    places: places::Places,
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

    pub fn show_start(&mut self, ui: &mut Ui, scene: &mut Scene) {
        self.start.show(ui, scene);
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let Some(screen) = self.open else { return };
        scene.emit_if(
            ui.input(|input| input.key_pressed(Key::Escape)) && !self.places.is_asking() && !self.passwords.is_asking(),
            Action::HideScreen,
        );
        let area = ui.max_rect();
        Panel::left("screens")
            .exact_size(210.0)
            .resizable(false)
            .frame(Frame::new().fill(palette(ui).canvas).inner_margin(Margin::symmetric(12, 24)))
            .show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                for each in Screen::ALL {
                    scene.emit_if(
                        Row::new(each.icon(), each.name()).selected(each == screen).show(ui).clicked(),
                        Action::Show(each),
                    );
                }
                ui.add_space(12.0);
                scene.emit_if(
                    Row::new(Icon::ArrowLeft, "Back to the page").detail("Esc").show(ui).clicked(),
                    Action::HideScreen,
                );
            });
        CentralPanel::no_frame().show(ui, |ui| {
            ui.add_space(24.0);
            widgets::column(ui, COLUMN, |ui| match screen {
                Screen::History => self.places.show(ui, scene, Shelf::History),
                Screen::Bookmarks => self.places.show(ui, scene, Shelf::Bookmarks),
                Screen::Downloads => downloads::show(ui, scene),
                Screen::Passwords => self.passwords.show(ui, scene),
                Screen::Activity => self.activity.show(ui, scene),
                Screen::Workspaces => self.collections.workspaces(ui, scene),
                Screen::Skills => self.collections.skills(ui, scene),
                Screen::Memory => self.collections.notes(ui, scene),
                Screen::Settings => settings::show(ui, scene),
            });
        });
        self.places.ask(ui, scene, area);
        self.passwords.ask(ui, scene, area);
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

fn nothing_here(ui: &mut Ui, icon: Icon, text: &str) {
    ui.add_space(72.0);
    ui.vertical_centered(|ui| {
        widgets::icon(ui, icon, 32.0, palette(ui).weak.gamma_multiply(0.6));
        ui.weak(text);
    });
}
