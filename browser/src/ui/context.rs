//! What every part of the window is drawn from.

use std::ffi::OsString;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use eframe::egui::{self, ViewportCommand, ViewportId};
use hermes_agent::assistant::Sidebar;
use hermes_agent::base::profile::Profile;
use hermes_agent::base::stored::StoreError;
use hermes_agent::storage::{HistoryDb, Settings};
use hermes_agent::user::{TabView, UserController, WindowView};

use super::action::Action;

pub struct Services {
    pub user: UserController,
    pub sidebar: Sidebar,
    pub history: Arc<HistoryDb>,
    pub profile: Profile,
    pub settings: Settings,
    /// The HTTP bridge's port and token.
    pub bridge: Option<(u16, String)>,
    pub exit: Exit,
    pub is_private: bool,
    /// The browser goes on for its clients when the window has closed.
    pub outlives_window: bool,
    pub private_window_arguments: Vec<OsString>,
}

/// Closes every window, with no more questions.
#[derive(Clone, Default)]
pub struct Exit(Arc<AtomicBool>);

impl Exit {
    pub fn request(&self, ctx: &egui::Context) {
        self.0.store(true, Ordering::Relaxed);
        ctx.send_viewport_cmd_to(ViewportId::ROOT, ViewportCommand::Close);
    }

    pub fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// What one frame is drawn from, and the actions that it gives rise to.
pub struct FrameContext<'a> {
    pub view: &'a WindowView,
    /// The front tab.
    pub tab: &'a TabView,
    pub services: &'a mut Services,
    actions: Vec<Action>,
}

impl<'a> FrameContext<'a> {
    pub fn new(view: &'a WindowView, tab: &'a TabView, services: &'a mut Services) -> Self {
        Self { view, tab, services, actions: Vec::new() }
    }

    pub fn into_actions(self) -> Vec<Action> {
        self.actions
    }

    /// Writes a setting to disk, and gives it back for use.
    pub fn store<T: Clone + serde::Serialize>(&self, key: &str, value: T) -> T {
        self.or_notify(Settings::store(&self.services.profile, key, value.clone()));
        value
    }

    pub fn emit(&mut self, action: Action) {
        self.actions.push(action);
    }

    pub fn emit_if(&mut self, condition: bool, action: Action) {
        self.actions.extend(condition.then_some(action));
    }

    /// The value, or else a message to the user.
    pub fn or_notify<T>(&self, outcome: Result<T, StoreError>) -> Option<T> {
        outcome.map_err(|error| self.services.user.announce(error.to_string())).ok()
    }
}
