//! Lays the window out, and carries out the actions that its parts emit.

use eframe::egui::{self, CentralPanel, Frame, Key, Margin, Modifiers, Panel, Ui, ViewportCommand};
use hermes_agent::base::ids::TabId;
use hermes_agent::base::stored::StoreError;
use hermes_agent::engine::Viewport;
use hermes_agent::storage::{HistoryDb, HistoryEntry, Source, Theme};
use hermes_agent::user::TabView;

use super::action::{self, Action};
use super::address_bar::AddressBar;
use super::banners::{self, Toast};
use super::consent::Consents;
use super::context::{FrameContext, Services};
use super::dialogs::Dialogs;
use super::find_bar::FindBar;
use super::instances::InstanceViews;
use super::page_view::PageView;
use super::screen_reader::ScreenReader;
use super::screens::{self, Screens};
use super::sidebar::SidebarPanel;
use super::tab_strip::TabStrip;
use super::theme::{self, palette};
use super::toolbar;
use super::unlock_bar::UnlockBar;
use super::widgets;

const ZOOM_STEPS: [f32; 13] = [0.3, 0.5, 0.67, 0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0];

pub struct Chrome {
    services: Services,
    components: Components,
}

#[derive(Default)]
struct Components {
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
    unlock_bar: UnlockBar,
    front: Option<TabId>,
    /// Since the last frame the user has done something that may bring another tab to the front.
    user_turns_tab: bool,
    title: String,
    /// The user asked for it, rather than a page.
    is_fullscreen: bool,
    fills_screen: bool,
}

impl eframe::App for Chrome {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }

    fn output_hook(&mut self, _: &egui::Context, output: &mut egui::FullOutput) {
        self.components.screen_reader.attach_tree(output.platform_output.accesskit_update.as_mut());
    }
}

impl Chrome {
    pub fn new(ctx: &egui::Context, services: Services) -> Self {
        theme::install(ctx);
        Self { services, components: Components::default() }
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let (ctx, user) = (ui.ctx().clone(), self.services.user.clone());
        ctx.set_theme(match self.services.settings.theme {
            Theme::System => egui::ThemePreference::System,
            Theme::Light => egui::ThemePreference::Light,
            Theme::Dark => egui::ThemePreference::Dark,
        });
        self.components.sidebar.stop_on_escape(&ctx, &self.services.sidebar);
        // First, so that what is typed right after a shortcut goes where that put the focus.
        for action in action::from_keys(&ctx) {
            self.perform(&ctx, action);
        }
        user.follow_vault();
        let mut view = user.view();
        if view.tabs.is_empty() {
            user.open_tab(None);
            view = user.view();
        }
        let Some(tab) = view.active_tab() else { return };
        let mut context = FrameContext::new(&view, tab, &mut self.services);
        self.components.follow_active_tab(&ctx, &context);
        self.components.lay_out(ui, &mut context);
        for action in context.into_actions() {
            self.perform(&ctx, action);
            ctx.request_repaint();
        }
    }

    fn perform(&mut self, ctx: &egui::Context, action: Action) {
        let (user, components) = (&self.services.user, &mut self.components);
        let view = user.view();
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
        components.user_turns_tab |= leads_to_a_page || matches!(action, Action::Close(_));
        if leads_to_a_page || matches!(action, Action::EditAddress | Action::Find | Action::Show(_)) {
            components.sidebar.release_keyboard(ctx);
        }
        let screen_was_open = components.screens.is_open();
        if leads_to_a_page || matches!(action, Action::Go(-1) | Action::Close(None)) {
            components.screens.close();
        }
        match action {
            Action::Go(-1) | Action::Close(None) if screen_was_open => {}
            Action::NewTab => {
                user.open_tab(None);
            }
            Action::Load(url) => user.load(tab.id, url),
            Action::OpenInNewTab(url) => user.open_behind(tab.id, url),
            Action::Activate(id) => user.activate(id),
            Action::Cycle(step) => {
                user.activate(view.tabs[(place as isize + step).rem_euclid(view.tabs.len() as isize) as usize].id)
            }
            Action::Nth(place) => user.activate(view.tabs[place.min(view.tabs.len() - 1)].id),
            Action::Close(id) => user.close_tab(id.unwrap_or(tab.id)),
            Action::Move(id, to) => user.move_tab(id, to),
            Action::Reopen => user.reopen_closed_tab(),
            Action::Go(steps) if (steps < 0 && tab.can_go_back) || (steps > 0 && tab.can_go_forward) => {
                user.go(tab.id, steps)
            }
            Action::Go(_) | Action::HideScreen => {}
            Action::Reload => user.reload(tab.id),
            Action::StopLoading => user.stop_loading(tab.id),
            Action::EditAddress => components.address_bar.begin_editing(ctx, tab),
            Action::Find => components.find_bar.open(ctx),
            Action::Zoom(step) => user.set_zoom(tab.id, zoomed(tab.zoom, step)),
            Action::ToggleBookmark => match toggle_bookmark(&self.services.history, tab) {
                Ok(message) => components.toast.toast(message),
                Err(error) => user.announce(error.to_string()),
            },
            Action::Show(screen) => {
                components.address_bar.end_editing(ctx);
                components.screens.open(screen);
            }
            Action::ToggleFullscreen if tab.surface.is_fullscreen => user.leave_fullscreen(tab.id),
            Action::ToggleFullscreen => components.is_fullscreen ^= true,
            Action::ToggleSidebar => {
                components.address_bar.end_editing(ctx);
                components.sidebar.toggle(ctx);
            }
            Action::Answer(answer) => user.answer(tab.id, answer),
            Action::StopAgents(stopped) => user.set_agents_stopped(stopped),
            Action::Toast(message) => components.toast.toast(&message),
            Action::Quit => ctx.send_viewport_cmd(ViewportCommand::Close),
        }
    }
}

impl Components {
    fn follow_active_tab(&mut self, ctx: &egui::Context, context: &FrameContext) {
        let tab = context.tab;
        // An agent that turns to another tab does not take the keyboard from a field of the window.
        let is_typing = ctx.memory(|memory| memory.focused().is_some_and(|focused| focused != widgets::page_id()));
        let keeps_keyboard = !std::mem::take(&mut self.user_turns_tab) && (is_typing || self.sidebar.has_keyboard());
        if self.front.replace(tab.id) != Some(tab.id) && !keeps_keyboard {
            self.find_bar.close();
            match tab.url.as_ref().or(tab.destination.as_ref()) {
                None => self.address_bar.begin_editing(ctx, tab),
                Some(_) => self.address_bar.end_editing(ctx),
            }
        }
        let title = format!("{} – Hermes Browser", tab.label());
        if title != self.title {
            ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
        let fills_screen = self.is_fullscreen || tab.surface.is_fullscreen;
        if std::mem::replace(&mut self.fills_screen, fills_screen) != fills_screen {
            ctx.send_viewport_cmd(ViewportCommand::Fullscreen(fills_screen));
            if fills_screen {
                self.toast.toast(if tab.surface.is_fullscreen {
                    "This page fills the screen. Press Esc to leave."
                } else {
                    "Press F11 to leave full screen."
                });
            }
        }
    }

    fn lay_out(&mut self, ui: &mut Ui, context: &mut FrameContext) {
        let (palette, tab) = (palette(ui), context.tab);
        if tab.surface.is_fullscreen && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape)) {
            context.emit(Action::ToggleFullscreen);
        }
        if !self.fills_screen || self.address_bar.is_editing() {
            let bar = |name: &'static str, fill, margin| {
                Panel::top(name).resizable(false).frame(Frame::new().fill(fill).inner_margin(margin))
            };
            bar("tabs", palette.frame, Margin { left: 8, right: 8, top: 6, bottom: 0 })
                .show_separator_line(false)
                .show(ui, |ui| self.tab_strip.show(ui, context));
            bar("toolbar", palette.surface, Margin::symmetric(8, 6))
                .show(ui, |ui| toolbar::show(ui, context, &mut self.address_bar, self.screens.is_open()));
        }
        banners::show(ui, context);
        if !self.screens.is_open() {
            self.unlock_bar.show(ui, context);
        }
        let asks_in_sidebar = !self.fills_screen && self.sidebar.show(ui, context, &mut self.consents);

        CentralPanel::no_frame().frame(Frame::new().fill(palette.canvas)).show(ui, |ui| {
            let area = ui.max_rect();
            let viewport = Viewport {
                width: area.width().ceil() as u32,
                height: area.height().ceil() as u32,
                scale: ui.pixels_per_point(),
            };
            context.services.user.set_window(viewport, ui.visuals().dark_mode);
            if self.screens.is_open() {
                self.screens.show(ui, context);
            } else if tab.failure.is_some() || tab.crashed.is_some() {
                screens::error_page(ui, context);
            } else if tab.url.is_none() {
                self.screens.show_start(ui, context);
            } else {
                let placement = self.page.show(ui, context);
                self.screen_reader.attach(ui, context);
                self.find_bar.show(ui, context, area);
                super::pickers::show(ui, context, placement);
            }
            if !self.screens.is_open() {
                self.dialogs.show(ui, context, area);
            }
            self.instances.show(ui, context, area);
            if !asks_in_sidebar {
                self.consents.show(ui, context, area);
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

fn toggle_bookmark(history: &HistoryDb, tab: &TabView) -> Result<&'static str, StoreError> {
    let Some(url) = &tab.url else { return Ok("There is no page to bookmark") };
    if history.is_bookmarked(url.as_str()) {
        return history.remove(Source::Bookmarks, url.as_str()).map(|()| "Bookmark removed");
    }
    let place = HistoryEntry {
        url: url.to_string(),
        title: tab.label(),
        folder: String::new(),
        time: chrono::Utc::now().timestamp(),
        is_bookmark: true,
    };
    history.add_bookmarks(&[place]).map(|_| "Bookmarked")
}
