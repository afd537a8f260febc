//! Lays the window out, and carries out the actions that its parts emit.

use std::sync::Arc;

use super::sidebar::SidebarPanel;
use eframe::egui::{self, CentralPanel, Frame, Key, Margin, Modifiers, Panel, Ui, ViewportCommand};
use hermes_agent::chat::Sidebar;
use hermes_agent::engine::{TabId, Viewport};
use hermes_agent::person::{Person, TabView, WindowView};
use hermes_agent::profile::stored::StoreError;
use hermes_agent::profile::{Library, Place, Profile, Settings, Shelf, Theme};

use super::action::{self, Action};
use super::address_bar::AddressBar;
use super::banners::{self, Toast};
use super::consent::Consents;
use super::dialogs::Dialogs;
use super::find_bar::FindBar;
use super::instances::InstanceViews;
use super::page_view::PageView;
use super::screen_reader::ScreenReader;
use super::screens::{self, Screens};
use super::tab_strip::TabStrip;
use super::theme::{self, palette};
use super::toolbar;

const ZOOM_STEPS: [f32; 13] = [0.3, 0.5, 0.67, 0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0];

pub struct Services {
    pub person: Person,
    pub sidebar: Sidebar,
    pub library: Arc<Library>,
    pub profile: Profile,
    pub settings: Settings,
    /// The HTTP bridge's port and token.
    pub bridge: Option<(u16, String)>,
}

/// What one frame is drawn from, and the actions that it gives rise to.
pub struct Scene<'a> {
    pub view: &'a WindowView,
    /// The front tab.
    pub tab: &'a TabView,
    pub services: &'a mut Services,
    actions: Vec<Action>,
}

impl Scene<'_> {
    /// Writes a setting to disk, and gives it back for use.
    pub fn store<T: Clone + serde::Serialize>(&self, key: &str, value: T) -> T {
        self.or_complain(Settings::store(&self.services.profile, key, value.clone()));
        value
    }

    pub fn emit(&mut self, action: Action) {
        self.actions.push(action);
    }

    pub fn emit_if(&mut self, condition: bool, action: Action) {
        self.actions.extend(condition.then_some(action));
    }

    /// The value, or else a message to the person.
    pub fn or_complain<T>(&self, outcome: Result<T, StoreError>) -> Option<T> {
        outcome.map_err(|error| self.services.person.announce(error.to_string())).ok()
    }
}

pub struct Chrome {
    services: Services,
    parts: Parts,
}

#[derive(Default)]
struct Parts {
    tab_strip: TabStrip,
    address_bar: AddressBar,
    find_bar: FindBar,
    page: PageView,
    dialogs: Dialogs,
    consents: Consents,
    sidebar: SidebarPanel,
    instances: InstanceViews,
    screens: Screens,
    screen_reader: ScreenReader,
    toast: Toast,
    front: Option<TabId>,
    title: String,
    /// The person asked for it, rather than a page.
    is_fullscreen: bool,
    fills_screen: bool,
}

impl eframe::App for Chrome {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }

    fn output_hook(&mut self, _: &egui::Context, output: &mut egui::FullOutput) {
        self.parts.screen_reader.graft(output.platform_output.accesskit_update.as_mut());
    }
}

impl Chrome {
    pub fn new(context: &egui::Context, services: Services) -> Self {
        theme::install(context);
        Self { services, parts: Parts::default() }
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let (context, person) = (ui.ctx().clone(), self.services.person.clone());
        context.set_theme(match self.services.settings.theme {
            Theme::System => egui::ThemePreference::System,
            Theme::Light => egui::ThemePreference::Light,
            Theme::Dark => egui::ThemePreference::Dark,
        });
        // First, so that what is typed right after a shortcut goes where that put the focus.
        for action in action::from_keys(&context) {
            self.perform(&context, action);
        }
        person.follow_vault();
        let mut view = person.view();
        if view.tabs.is_empty() {
            person.open_tab(None);
            view = person.view();
        }
        let Some(tab) = view.active_tab() else { return };
        let mut scene = Scene { view: &view, tab, services: &mut self.services, actions: Vec::new() };
        self.parts.follow_front_tab(&context, &scene);
        self.parts.lay_out(ui, &mut scene);
        for action in scene.actions {
            self.perform(&context, action);
            context.request_repaint();
        }
    }

    fn perform(&mut self, context: &egui::Context, action: Action) {
        let (person, parts) = (&self.services.person, &mut self.parts);
        let view = person.view();
        let Some((place, tab)) = view.tabs.iter().enumerate().find(|(_, tab)| Some(tab.id) == view.active) else {
            return;
        };
        let leads_to_a_page = matches!(
            action,
            Action::NewTab
                | Action::Load(_)
                | Action::Activate(_)
                | Action::Cycle(_)
                | Action::Nth(_)
                | Action::Reopen
                | Action::HideScreen
        );
        let screen_was_open = parts.screens.is_open();
        if leads_to_a_page || matches!(action, Action::Go(-1) | Action::Close(None)) {
            parts.screens.close();
        }
        match action {
            Action::Go(-1) | Action::Close(None) if screen_was_open => {}
            Action::NewTab => drop(person.open_tab(None)),
            Action::Load(url) => person.load(tab.id, url),
            Action::OpenInNewTab(url) => person.open_behind(tab.id, url),
            Action::Activate(id) => person.activate(id),
            Action::Cycle(step) => {
                person.activate(view.tabs[(place as isize + step).rem_euclid(view.tabs.len() as isize) as usize].id)
            }
            Action::Nth(place) => person.activate(view.tabs[place.min(view.tabs.len() - 1)].id),
            Action::Close(id) => person.close_tab(id.unwrap_or(tab.id)),
            Action::Move(id, to) => person.move_tab(id, to),
            Action::Reopen => person.reopen_closed_tab(),
            Action::Go(steps) if (steps < 0 && tab.can_go_back) || (steps > 0 && tab.can_go_forward) => {
                person.go(tab.id, steps)
            }
            Action::Go(_) | Action::HideScreen => {}
            Action::Reload => person.reload(tab.id),
            Action::StopLoading => person.stop_loading(tab.id),
            Action::EditAddress => parts.address_bar.begin_editing(context, tab),
            Action::Find => parts.find_bar.open(context),
            Action::Zoom(step) => person.set_zoom(tab.id, zoomed(tab.zoom, step)),
            Action::ToggleBookmark => match toggle_bookmark(&self.services.library, tab) {
                Ok(message) => parts.toast.say(message),
                Err(error) => person.announce(error.to_string()),
            },
            Action::Show(screen) => {
                parts.address_bar.end_editing(context);
                parts.screens.open(screen);
            }
            Action::ToggleFullscreen if tab.surface.is_fullscreen => person.leave_fullscreen(tab.id),
            Action::ToggleFullscreen => parts.is_fullscreen ^= true,
            Action::ToggleSidebar => {
                parts.address_bar.end_editing(context);
                parts.sidebar.toggle();
            }
            Action::Answer(answer) => person.answer(tab.id, answer),
            Action::StopAgents(stopped) => person.set_agents_stopped(stopped),
            Action::Toast(message) => parts.toast.say(&message),
            Action::Quit => context.send_viewport_cmd(ViewportCommand::Close),
        }
    }
}

impl Parts {
    fn follow_front_tab(&mut self, context: &egui::Context, scene: &Scene) {
        let tab = scene.tab;
        if self.front.replace(tab.id) != Some(tab.id) {
            self.find_bar.close();
            match tab.url.as_ref().or(tab.destination.as_ref()) {
                None => self.address_bar.begin_editing(context, tab),
                Some(_) => self.address_bar.end_editing(context),
            }
        }
        let title = format!("{} – Hermes Browser", tab.label());
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
        let fills_screen = self.is_fullscreen || tab.surface.is_fullscreen;
        if std::mem::replace(&mut self.fills_screen, fills_screen) != fills_screen {
            context.send_viewport_cmd(ViewportCommand::Fullscreen(fills_screen));
            if fills_screen {
                self.toast.say(if tab.surface.is_fullscreen {
                    "This page fills the screen. Press Esc to leave."
                } else {
                    "Press F11 to leave full screen."
                });
            }
        }
    }

    fn lay_out(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let (palette, tab) = (palette(ui), scene.tab);
        if tab.surface.is_fullscreen && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape)) {
            scene.emit(Action::ToggleFullscreen);
        }
        if !self.fills_screen || self.address_bar.is_editing() {
            let bar = |name: &'static str, fill, margin| {
                Panel::top(name).resizable(false).frame(Frame::new().fill(fill).inner_margin(margin))
            };
            bar("tabs", palette.frame, Margin { left: 8, right: 8, top: 6, bottom: 0 })
                .show_separator_line(false)
                .show(ui, |ui| self.tab_strip.show(ui, scene));
            bar("toolbar", palette.surface, Margin::symmetric(8, 6))
                .show(ui, |ui| toolbar::show(ui, scene, &mut self.address_bar, self.screens.is_open()));
        }
        banners::show(ui, scene);
        let asks_in_sidebar = !self.fills_screen && self.sidebar.show(ui, scene, &mut self.consents);

        CentralPanel::no_frame().frame(Frame::new().fill(palette.canvas)).show(ui, |ui| {
            let area = ui.max_rect();
            let viewport = Viewport {
                width: area.width().ceil() as u32,
                height: area.height().ceil() as u32,
                scale: ui.pixels_per_point(),
            };
            scene.services.person.set_window(viewport, ui.visuals().dark_mode);
            if self.screens.is_open() {
                self.screens.show(ui, scene);
            } else if tab.failure.is_some() || tab.crashed.is_some() {
                screens::trouble(ui, scene);
            } else if tab.url.is_none() {
                self.screens.show_start(ui, scene);
            } else {
                let placement = self.page.show(ui, scene);
                self.screen_reader.attach(ui, scene);
                self.find_bar.show(ui, scene, area);
                super::pickers::show(ui, scene, placement);
            }
            if !self.screens.is_open() {
                self.dialogs.show(ui, scene, area);
            }
            self.instances.show(ui, scene, area);
            if !asks_in_sidebar {
                self.consents.show(ui, scene, area);
            }
            self.toast.show(ui, area);
        });
    }
}

fn zoomed(zoom: f32, step: isize) -> f32 {
    let next = match step {
        0 => Some(1.0),
        1.. => ZOOM_STEPS.into_iter().find(|next| *next > zoom + 0.01),
        _ => ZOOM_STEPS.into_iter().rfind(|next| *next < zoom - 0.01),
    };
    next.unwrap_or(zoom)
}

fn toggle_bookmark(library: &Library, tab: &TabView) -> Result<&'static str, StoreError> {
    let Some(url) = &tab.url else { return Ok("There is no page to bookmark") };
    if library.is_bookmarked(url.as_str()) {
        return library.remove(Shelf::Bookmarks, url.as_str()).map(|()| "Bookmark removed");
    }
    let place = Place {
        url: url.to_string(),
        title: tab.label(),
        folder: String::new(),
        time: chrono::Utc::now().timestamp(),
        is_bookmark: true,
    };
    library.add_bookmarks(&[place]).map(|_| "Bookmarked")
}
