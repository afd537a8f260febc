//! The window. It is drawn afresh from the browser's state, holds no web view, and never waits for
//! the engine, so no page can freeze it. Widgets only emit [`action::Action`]s.

mod action;
mod address_bar;
mod agent_marks;
mod banners;
mod chrome;
mod consent;
mod dialogs;
mod event_loop;
mod file_chooser;
mod find_bar;
mod fonts;
mod instances;
mod page_input;
mod page_view;
mod pickers;
mod screen_reader;
mod screens;
mod sidebar;
mod tab_strip;
#[cfg(test)]
mod tests;
mod theme;
mod toolbar;
mod widgets;

use std::sync::{Arc, OnceLock};

use anyhow::anyhow;
use chrome::{Chrome, Services};
use eframe::egui::{self, ViewportCommand};
use hermes_agent::chat::Sidebar;
use hermes_agent::person::{self, Person};
use hermes_agent::profile::{Library, SavedTabs};
use hermes_bridge::owner::{Owner, ShowInWindow};
use url::Url;

const ICON: &[u8] = include_bytes!("../../../assets/icon.png");

pub struct Window {
    services: Services,
    context: Arc<OnceLock<egui::Context>>,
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
    pub fn prepare(person: Person, sidebar: Sidebar, owner: &Owner, urls: Vec<Url>) -> anyhow::Result<Self> {
        let (library, library_notice) = Library::open(owner.profile())?;
        let (saved, tabs_notice) = SavedTabs::load(owner.profile())?;
        library_notice.into_iter().chain(tabs_notice).for_each(|notice| person.announce(notice));
        let settings = owner.settings().clone();
        let saved = if settings.restore_tabs.unwrap_or(true) { saved } else { SavedTabs::default() };
        let services = Services {
            person,
            sidebar,
            library: Arc::new(library),
            profile: owner.profile().clone(),
            settings,
            bridge: None,
        };
        Ok(Self { services, context: Arc::default(), saved, urls })
    }

    pub fn shower(&self) -> ShowInWindow {
        let (person, context) = (self.services.person.clone(), self.context.clone());
        Box::new(move |urls| {
            for url in urls {
                person.open_tab(Some(url));
            }
            context.get().into_iter().for_each(|context| context.send_viewport_cmd(ViewportCommand::Focus));
        })
    }

    /// Shows the window until it is closed. `opened` is called once it is on the screen.
    pub fn run(
        self,
        bridge: Option<(u16, String)>,
        opened: impl FnOnce(Closer) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let Self { services, context, saved, urls } = self;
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
        let (mut keeper, mut outcome) = (None, Err(anyhow!("there is no OpenGL to draw it with")));
        let create = |creation: &eframe::CreationContext| {
            let (person, egui) = (services.person.clone(), creation.egui_ctx.clone());
            context.get_or_init(|| egui.clone());
            person::restore_tabs(&person, saved);
            keeper = Some(tokio::spawn(person::keep_records(
                person.clone(),
                services.profile.clone(),
                services.library.clone(),
            )));
            for url in urls {
                person.open_tab(Some(url));
            }
            let chrome = Chrome::new(&egui, Services { bridge, ..services });
            // A failure drops the closer, and so closes the window.
            outcome = opened(Closer(egui.clone()));
            person.on_change(move || egui.request_repaint());
            Ok(Box::new(chrome) as Box<dyn eframe::App>)
        };
        let shown = event_loop::run(options, Box::new(create));
        if let Some(keeper) = keeper {
            keeper.abort();
            tokio::runtime::Handle::current().block_on(keeper).ok();
        }
        shown.and(outcome).map_err(|error| anyhow!("The window could not open: {error}. With no display, use `hermes-browser serve` or `hermes-browser mcp`."))
    }
}
