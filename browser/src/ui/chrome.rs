//! One window: each frame it is drawn from the browser's state, and then the actions that it gave rise to are done.

use std::sync::Arc;

use eframe::egui::accesskit::TreeUpdate;
use eframe::egui::{self, ColorImage, Ui, ViewportCommand};
use hermes_agent::base::ids::WindowId;
use hermes_agent::storage::{Geometry, Theme};
use hermes_agent::tabs::PageRequest;
use parking_lot::Mutex;

use super::action::{self, Action};
use super::components::Components;
use super::context::{FrameContext, Services};
use super::language::tr_with;
use super::perform::perform;
use super::{fonts, language, theme, widgets};

pub struct Chrome {
    /// Shared by all the windows.
    services: Arc<Mutex<Services>>,
    window: WindowId,
    components: Components,
}

impl Chrome {
    pub fn new(ctx: &egui::Context, services: Services) -> Self {
        language::choose(services.settings.language.as_deref());
        theme::install(ctx);
        let window = services.user.windows()[0];
        Self { services: Arc::new(services.into()), window, components: Components::default() }
    }

    pub fn for_window(&self, window: WindowId) -> Self {
        Self { services: self.services.clone(), window, components: Components::default() }
    }

    pub fn window(&self) -> WindowId {
        self.window
    }

    /// The window stays until its pages and its downloads have had their say.
    pub fn follow_close_button(&mut self, ctx: &egui::Context) {
        if ctx.input(|input| input.viewport().close_requested()) {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            perform(ctx, &mut self.services.lock(), self.window, &mut self.components, Action::CloseWindow);
        }
    }

    pub fn attach_page_tree(&mut self, update: Option<&mut TreeUpdate>) {
        self.components.screen_reader.attach_tree(update);
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let Self { services, window, components } = self;
        let (services, window) = (&mut *services.lock(), *window);
        let (ctx, user) = (ui.ctx().clone(), services.user.clone());
        if !user.windows().contains(&window) {
            return;
        }
        follow_settings(&ctx, services);
        follow_viewport(&ctx, services, window);
        ctx.input_mut(|input| components.composition.correct(&mut input.events));
        components.sidebar.stop_on_escape(&ctx, &services.sidebar);
        user.follow_vault();

        // First, so that what is typed right after a shortcut goes where that put the focus.
        let mut view = user.view(window);
        let page = view
            .active_tab()
            .filter(|tab| tab.prompt.is_none() && ctx.memory(|memory| memory.has_focus(widgets::page_id())));
        let pressed = action::from_keys(&ctx, page);
        if !pressed.is_empty() || view.tabs.is_empty() {
            pressed.into_iter().for_each(|action| perform(&ctx, services, window, components, action));
            if user.view(user.windows()[0]).tabs.is_empty() {
                user.open_tab(None);
            }
            view = user.view(window);
        }
        let Some(tab) = view.active_tab() else { return };
        let mut context = FrameContext::new(&view, tab, services);
        follow_page_request(&ctx, &mut context);
        components.follow_active_tab(&ctx, &context);
        components.lay_out(ui, &mut context);
        for action in context.into_actions() {
            perform(&ctx, services, window, components, action);
            ctx.request_repaint();
        }
    }
}

fn follow_settings(ctx: &egui::Context, services: &Services) {
    ctx.set_theme(match services.settings.theme {
        Theme::System => egui::ThemePreference::System,
        Theme::Light => egui::ThemePreference::Light,
        Theme::Dark => egui::ThemePreference::Dark,
    });
    if language::choose(services.settings.language.as_deref()) {
        ctx.set_fonts(fonts::definitions());
    }
}

fn follow_viewport(ctx: &egui::Context, services: &Services, window: WindowId) {
    let (viewport, size) = ctx.input(|input| (input.viewport().clone(), input.viewport_rect().size()));
    if viewport.focused == Some(true) {
        services.user.focus_window(window);
    }
    if services.user.windows()[0] == window && viewport.fullscreen != Some(true) && viewport.minimized != Some(true) {
        services.user.set_geometry(Geometry { size: size.into(), maximized: viewport.maximized == Some(true) });
    }
}

fn follow_page_request(ctx: &egui::Context, context: &mut FrameContext) {
    let Some(request) = &context.tab.surface.request else { return };
    context.services.user.take_page_request(context.tab.id);
    match request {
        PageRequest::CopyImage(image) => ctx.copy_image(ColorImage::from_rgba_premultiplied(
            [image.width as usize, image.height as usize],
            &image.rgba,
        )),
        PageRequest::Print => context.emit(Action::Print),
        PageRequest::Shortcut(number) => context.emit(action::of_shortcut(*number)),
        PageRequest::WriteMail(address) => {
            if let Err(error) = open::that_detached(address.as_str()) {
                context.services.user.announce(tr_with!("No mail program could be started ({error}).", error = error));
            }
        }
    }
}
