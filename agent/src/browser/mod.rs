//! The tabs, as the engine's events describe them, shared by every client and by the window.

mod conditions;
mod console;
mod events;
mod parts;
mod state;
mod tab;
mod trust;

use std::sync::Arc;

pub(crate) use conditions::Conditions;
pub(crate) use console::Message;
use parking_lot::{Mutex, MutexGuard};
pub(crate) use state::State;
pub(crate) use tab::{News, Phase, Tab, Upload};
use tokio::sync::watch;
pub(crate) use trust::Proxy;

use crate::engine::{Engine, Event, TabId, TabIds};
use crate::limits::{AllowedOrigins, Mode};
use crate::page::PageScript;

/// What the person who started the browser chose.
#[derive(Clone)]
pub struct Config {
    pub mode: Mode,
    pub origins: AllowedOrigins,
    /// Real paths. The first is where downloads and relative paths go.
    pub files: Vec<std::path::PathBuf>,
    /// Whether there is a window, and so a person to ask.
    pub headed: bool,
    /// Whether pages reach the web through a proxy of the person's.
    pub has_proxy: bool,
    pub page_script: PageScript,
    pub tab_ids: TabIds,
}

pub struct Browser {
    pub(crate) config: Config,
    pub(crate) engine: Arc<Engine>,
    state: Mutex<State>,
    changed: watch::Sender<()>,
}

impl Browser {
    pub fn new(config: Config, engine: Engine) -> Arc<Self> {
        Self::signalling(config, engine, watch::Sender::new(()))
    }

    /// Another instance, with no window of its own. Whoever watches this one hears of its changes too.
    pub(crate) fn sibling(&self, tab_ids: TabIds, engine: Engine) -> Arc<Self> {
        Self::signalling(Config { headed: false, tab_ids, ..self.config.clone() }, engine, self.changed.clone())
    }

    fn signalling(config: Config, engine: Engine, changed: watch::Sender<()>) -> Arc<Self> {
        let engine = Arc::new(engine);
        let state = State::new(engine.clone(), &config);
        Arc::new(Self { config, engine, state: Mutex::new(state), changed })
    }

    pub fn events(self: &Arc<Self>) -> Events {
        let browser = Arc::downgrade(self);
        Events::new(move |tab, event| {
            if let Some(browser) = browser.upgrade() {
                browser.update(|state| state.apply(tab, event));
            }
        })
    }

    /// Tells the person something about the browser itself, in the window, on the terminal and in `browser_status`.
    pub fn announce(&self, notice: String) {
        if !self.state().notices.contains(&notice) {
            eprintln!("hermes-browser: {notice}");
            self.update(|state| News::note(&mut state.notices, notice));
        }
    }

    /// For reading. A change goes through [`Self::update`], so that waiters hear of it.
    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub(crate) fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state.lock());
        self.changed.send_replace(());
        result
    }

    pub(crate) fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    /// Waits until `check` finds what it looks for.
    pub(crate) async fn until<T>(&self, mut check: impl FnMut(&State) -> Option<T>) -> T {
        let mut changed = self.changes();
        loop {
            if let Some(found) = check(&self.state()) {
                return found;
            }
            // The sender lives in `self`, so this cannot fail.
            let _ = changed.changed().await;
        }
    }
}

/// Where an engine reports. An event is applied before `emit` returns, so a reply that the engine
/// sends afterwards never overtakes it.
#[derive(Clone)]
pub struct Events(Arc<dyn Fn(TabId, Event) + Send + Sync>);

impl Events {
    pub fn new(take: impl Fn(TabId, Event) + Send + Sync + 'static) -> Self {
        Self(Arc::new(take))
    }

    pub fn emit(&self, tab: TabId, event: Event) {
        (self.0)(tab, event);
    }
}
