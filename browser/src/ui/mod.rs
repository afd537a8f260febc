//! The window. It is drawn afresh from the browser's state, holds no web view, and never waits for
//! the engine, so no page can freeze it. A widget emits an [`action::Action`] for what a
//! key can do too, and calls the user's controller for the rest.

mod action;
mod address_bar;
mod agent_marks;
mod banners;
mod chrome;
mod consent;
mod context;
mod dialogs;
mod event_loop;
mod file_chooser;
mod find_bar;
mod fonts;
mod instances;
mod page_input;
mod page_view;
mod pickers;
mod placement;
mod screen_reader;
mod screens;
mod sidebar;
mod tab_strip;
#[cfg(test)]
mod tests;
mod theme;
mod toolbar;
mod unlock_bar;
mod widgets;

use std::sync::{Arc, OnceLock};

use anyhow::anyhow;
use chrome::Chrome;
use context::Services;
use eframe::egui::{self, ViewportCommand};
use hermes_agent::assistant::Sidebar;
use hermes_agent::storage::{HistoryDb, SavedTabs};
use hermes_agent::user::UserController;
use hermes_bridge::owner::{Owner, ShowInWindow};
use url::Url;

const ICON: &[u8] = include_bytes!("../../../assets/icon.png");

pub struct Window {
    services: Services,
    ctx: Arc<OnceLock<egui::Context>>,
    saved: SavedTabs,
    urls: Vec<Url>,
}

/// Closes the window when it is dropped.
pub struct Closer(egui::Context);

impl Drop for Closer {
    fn drop(&mut self) {
        self.0.send_viewport_cmd(ViewportCommand::Close);
    }
}

impl Window {
    /// Opens what the window keeps on disk.
    pub fn prepare(user: UserController, sidebar: Sidebar, owner: &Owner, urls: Vec<Url>) -> anyhow::Result<Self> {
        let (history, history_notice) = HistoryDb::open(owner.profile())?;
        let (saved, tabs_notice) = SavedTabs::load(owner.profile())?;
        history_notice.into_iter().chain(tabs_notice).for_each(|notice| user.announce(notice));
        let settings = owner.settings().clone();
        let saved = if settings.restore_tabs.unwrap_or(true) { saved } else { SavedTabs::default() };
        let services = Services {
            user,
            sidebar,
            history: Arc::new(history),
            profile: owner.profile().clone(),
            settings,
            bridge: None,
        };
        Ok(Self { services, ctx: Arc::default(), saved, urls })
    }

    pub fn url_opener(&self) -> ShowInWindow {
        let (user, ctx) = (self.services.user.clone(), self.ctx.clone());
        Box::new(move |urls| {
            for url in urls {
                user.open_tab(Some(url));
            }
            if let Some(ctx) = ctx.get() {
                ctx.send_viewport_cmd(ViewportCommand::Focus);
            }
        })
    }

    /// Shows the window until it is closed. `opened` is called once it is on the screen.
    pub fn run(
        self,
        bridge: Option<(u16, String)>,
        opened: impl FnOnce(Closer) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let Self { services, ctx, saved, urls } = self;
        let mut viewport = egui::ViewportBuilder::default()
            .with_title("Hermes Browser")
            .with_app_id("hermes-browser")
            .with_inner_size([1280.0, 820.0])
            .with_min_inner_size([560.0, 360.0]);
        if let Ok(icon) = eframe::icon_data::from_png_bytes(ICON) {
            viewport = viewport.with_icon(icon);
        }
        // Dithering would change the colours of pages.
        let options = eframe::NativeOptions { viewport, dithering: false, ..eframe::NativeOptions::default() };
        let (mut autosave, mut outcome) = (None, Err(anyhow!("there is no OpenGL to draw it with")));
        let create = |creation: &eframe::CreationContext| {
            let (user, egui) = (services.user.clone(), creation.egui_ctx.clone());
            ctx.get_or_init(|| egui.clone());
            user.restore_tabs(saved);
            autosave = Some(tokio::spawn(user.clone().autosave(services.profile.clone(), services.history.clone())));
            for url in urls {
                user.open_tab(Some(url));
            }
            let chrome = Chrome::new(&egui, Services { bridge, ..services });
            // A failure drops the closer, and so closes the window.
            outcome = opened(Closer(egui.clone()));
            user.on_change(move || egui.request_repaint());
            Ok(Box::new(chrome) as Box<dyn eframe::App>)
        };
        let shown = event_loop::run(options, Box::new(create));
        if let Some(autosave) = autosave {
            autosave.abort();
            tokio::runtime::Handle::current().block_on(autosave).ok();
        }
        shown.and(outcome).map_err(|error| {
            anyhow!(
                "The window could not open: {error}. With no display, use `hermes-browser serve` or `hermes-browser \
                 mcp`."
            )
        })
    }
}
