//! Gives each of the browser's windows a window on the screen.

use std::collections::HashMap;
use std::sync::Arc;

use eframe::egui::{self, Id, Ui, ViewportBuilder, ViewportCommand, ViewportId};
use hermes_agent::base::ids::WindowId;
use hermes_agent::user::UserController;
use parking_lot::Mutex;

use super::chrome::Chrome;
use super::context::{Exit, Services};

pub struct App {
    user: UserController,
    exit: Exit,
    viewport: ViewportBuilder,
    root: Chrome,
    others: HashMap<WindowId, Arc<Mutex<Chrome>>>,
}

pub fn viewport() -> ViewportBuilder {
    let viewport = ViewportBuilder::default()
        .with_title("Hermes Browser")
        .with_app_id("hermes-browser")
        .with_inner_size([1280.0, 820.0])
        .with_min_inner_size([560.0, 360.0]);
    match eframe::icon_data::from_png_bytes(super::ICON) {
        Ok(icon) => viewport.with_icon(icon),
        Err(_) => viewport,
    }
}

pub fn viewport_of(ctx: &egui::Context, window: WindowId) -> ViewportId {
    match ctx.data(|data| data.get_temp(root_key())) {
        Some::<WindowId>(root) if root != window => ViewportId::from_hash_of(window),
        _ => ViewportId::ROOT,
    }
}

pub fn repaint(ctx: &egui::Context, user: &UserController) {
    ctx.request_repaint_of(ViewportId::ROOT);
    let others = user.windows().into_iter().map(|window| viewport_of(ctx, window));
    others.filter(|viewport| *viewport != ViewportId::ROOT).for_each(|viewport| ctx.request_repaint_of(viewport));
}

fn root_key() -> Id {
    Id::unique("root window")
}

impl App {
    pub fn new(ctx: &egui::Context, services: Services) -> Self {
        let (user, exit) = (services.user.clone(), services.exit.clone());
        Self { user, exit, viewport: viewport(), root: Chrome::new(ctx, services), others: HashMap::new() }
    }

    /// eframe ends with its first window. So when that one is closed, it takes the place and the tabs of another.
    fn keep_root(&mut self, ctx: &egui::Context, windows: &[WindowId]) {
        if !windows.contains(&self.root.window()) {
            self.root = self.root.for_window(windows[0]);
            let other = ctx.input(|input| input.raw.viewports.get(&ViewportId::from_hash_of(windows[0])).cloned());
            let (outer, inner) = other.map(|other| (other.outer_rect, other.inner_rect)).unwrap_or_default();
            let moves = outer.map(|outer| ViewportCommand::OuterPosition(outer.min));
            let resizes = inner.map(|inner| ViewportCommand::InnerSize(inner.size()));
            moves.into_iter().chain(resizes).for_each(|command| ctx.send_viewport_cmd(command));
        }
        ctx.data_mut(|data| data.insert_temp(root_key(), self.root.window()));
    }
}

impl eframe::App for App {
    /// It runs also while the first window is minimized, and may then be asked to close.
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        if !self.exit.is_requested() {
            self.root.follow_close_button(ctx);
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.keep_root(ui.ctx(), &self.user.windows());
        self.root.show(ui);

        let (root, windows) = (self.root.window(), self.user.windows());
        self.others.retain(|window, _| *window != root && windows.contains(window));
        for window in windows.into_iter().filter(|window| *window != root) {
            let chrome =
                self.others.entry(window).or_insert_with(|| Arc::new(self.root.for_window(window).into())).clone();
            ui.ctx().show_viewport_deferred(ViewportId::from_hash_of(window), self.viewport.clone(), move |ui, _| {
                let mut chrome = chrome.lock();
                chrome.follow_close_button(ui.ctx());
                chrome.show(ui);
            });
        }
    }

    /// What lies under the page. Clearing to it costs far less than painting it, where there is no GPU.
    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        visuals.panel_fill.to_normalized_gamma_f32()
    }

    fn output_hook(&mut self, _: &egui::Context, output: &mut egui::FullOutput) {
        let update = &mut output.platform_output.accesskit_update;
        self.root.attach_page_tree(update.as_mut());
        self.others.values().for_each(|chrome| chrome.lock().attach_page_tree(update.as_mut()));
    }
}
