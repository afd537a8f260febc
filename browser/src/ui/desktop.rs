//! Opens the window and runs it until it closes. A browser that a client started can do that more than once.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::anyhow;
use eframe::egui::{self, ViewportCommand};
use hermes_agent::assistant::Sidebar;
use hermes_agent::base::secret::Secret;
use hermes_agent::gate::Gate;
use hermes_agent::storage::{HistoryDb, SavedTabs, WindowState};
use hermes_agent::user::UserController;
use hermes_bridge::owner::{Owner, ShowRequest};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use super::app::{self, App};
use super::context::{Exit, Services};
use super::event_loop::EventLoop;

type Requests = Arc<tokio::sync::Mutex<UnboundedReceiver<ShowRequest>>>;

pub struct Desktop<'o> {
    gate: Gate,
    variables: HashMap<String, Secret>,
    owner: &'o Owner,
    requests: Requests,
    event_loop: EventLoop,
}

/// A window whose files have been read.
pub struct Window {
    services: Services,
    saved: SavedTabs,
    state: WindowState,
    urls: Vec<Url>,
}

impl Window {
    /// The browser will go on after it has closed.
    pub fn for_running_browser(mut self) -> Self {
        self.services.outlives_window = true;
        self
    }
}

impl<'o> Desktop<'o> {
    pub fn new(
        gate: Gate,
        variables: HashMap<String, Secret>,
        owner: &'o Owner,
        requests: UnboundedReceiver<ShowRequest>,
    ) -> Self {
        Self { gate, variables, owner, requests: Arc::new(requests.into()), event_loop: EventLoop::default() }
    }

    pub async fn next_request(&self) -> Option<ShowRequest> {
        self.requests.lock().await.recv().await
    }

    /// Opens what the window keeps on disk.
    pub fn prepare(&self, urls: Vec<Url>) -> anyhow::Result<Window> {
        let (owner, user) = (self.owner, UserController::new(self.gate.clone()));
        let (history, history_notice) = HistoryDb::open(owner.users_profile())?;
        let (mut saved, tabs_notice) = SavedTabs::load(owner.profile())?;
        let (state, state_notice) = WindowState::load(owner.profile())?;
        [history_notice, tabs_notice, state_notice].into_iter().flatten().for_each(|notice| user.announce(notice));
        // An earlier window may have changed them.
        let settings = hermes_agent::storage::Settings::peek(owner.users_profile())?;
        if settings.restore_tabs == Some(false) {
            saved.tabs.retain(|tab| tab.pinned);
        }
        let services = Services {
            user,
            sidebar: Sidebar::new(self.gate.clone(), self.variables.clone(), owner.options().network()),
            history: Arc::new(history),
            profile: owner.users_profile().clone(),
            settings,
            bridge: None,
            exit: Exit::default(),
            is_private: owner.is_private(),
            outlives_window: false,
            private_window_arguments: owner.private_window_arguments(),
        };
        Ok(Window { services, saved, state, urls })
    }

    /// Shows the window until it is closed or the browser has `ended`. `opened` is called once it is on the screen.
    pub fn show(
        &mut self,
        Window { services, saved, state, urls }: Window,
        bridge: Option<(u16, String)>,
        ended: &CancellationToken,
        opened: impl FnOnce() -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut viewport = app::viewport();
        if let Some(geometry) = state.geometry {
            viewport = viewport.with_inner_size(geometry.size).with_maximized(geometry.maximized);
        }
        // Dithering would change the colours of pages.
        let options = eframe::NativeOptions { viewport, dithering: false, ..eframe::NativeOptions::default() };
        let (user, sidebar, outlives_window) =
            (services.user.clone(), services.sidebar.clone(), services.outlives_window);
        let (mut autosave, mut tasks, mut outcome) = (None, None, Err(anyhow!("there is no OpenGL to draw it with")));
        let create = |creation: &eframe::CreationContext| {
            let (ctx, exit) = (&creation.egui_ctx, services.exit.clone());
            super::software_gl::detect(creation);
            user.window_opened();
            user.restore_state(state);
            user.restore_tabs(saved);
            let saving = || user.clone().autosave(services.profile.clone(), services.history.clone());
            autosave = (!services.is_private).then(|| tokio::spawn(saving()));
            for url in urls {
                user.open_tab(Some(url));
            }
            outcome = opened();
            if outcome.is_err() {
                exit.request(ctx);
            }
            let following = follow(user.clone(), ctx.clone(), self.requests.clone(), ended.clone(), exit);
            let (repainted, windows) = (ctx.clone(), user.clone());
            let repainting = user.on_change(move || app::repaint(&repainted, &windows));
            let unloading = user.clone().unload_idle_tabs(services.settings.clone());
            let running = [tokio::spawn(following), tokio::spawn(unloading)].map(AbortOnDropHandle::new);
            tasks = Some((running, repainting));
            Ok(Box::new(App::new(ctx, Services { bridge, ..services })) as Box<dyn eframe::App>)
        };
        let shown = self.event_loop.run(options, Box::new(create));
        drop(tasks);
        if let Some(autosave) = autosave {
            autosave.abort();
            tokio::runtime::Handle::current().block_on(autosave).ok();
        }
        if outlives_window {
            sidebar.stop();
            user.window_closed();
        }
        shown.and(outcome).map_err(|error| {
            anyhow!(
                "The window could not open: {error}. With no display, use `hermes-browser serve` or `hermes-browser \
                 mcp`."
            )
        })
    }
}

/// Opens the addresses of later starts, and closes the window when the browser ends.
async fn follow(user: UserController, ctx: egui::Context, requests: Requests, ended: CancellationToken, exit: Exit) {
    let mut requests = requests.lock().await;
    while let Some(Some(ShowRequest { urls, outcome, .. })) = ended.run_until_cancelled(requests.recv()).await {
        for url in urls {
            user.open_tab(Some(url));
        }
        ctx.send_viewport_cmd_to(app::viewport_of(&ctx, user.windows()[0]), ViewportCommand::Focus);
        outcome.send(Ok(())).ok();
    }
    exit.request(&ctx);
}
