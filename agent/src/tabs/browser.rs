//! One instance of the browser: an engine and its tabs.

use std::path::PathBuf;
use std::sync::Arc;

use super::refs::RefCounter;
use super::set::TabSet;
use super::supervision::Supervision;
use super::watched::Watched;
use crate::base::ids::TabIds;
use crate::engine::{Engine, Event, EventSink, PageScript};
use crate::policy::{AllowedOrigins, Mode};

/// What the user who started the browser chose.
#[derive(Clone)]
pub struct Config {
    pub mode: Mode,
    pub origins: AllowedOrigins,
    /// Real paths. The first is where downloads and relative paths go.
    pub files: Vec<PathBuf>,
    /// Whether it starts with a window.
    pub headed: bool,
    /// Whether pages reach the web through the user's upstream proxy.
    pub has_proxy: bool,
    pub page_script: PageScript,
    pub tab_ids: TabIds,
}

pub struct Browser {
    pub(crate) config: Config,
    pub(crate) engine: Arc<Engine>,
    pub(crate) tabs: Watched<TabSet>,
    /// These two are the same for every instance.
    pub(crate) supervision: Arc<Watched<Supervision>>,
    pub(crate) ref_counter: Arc<RefCounter>,
}

impl Browser {
    pub fn new(config: Config, engine: Engine) -> Arc<Self> {
        let supervision = Arc::new(Watched::new(Supervision::new(config.mode)));
        Self::under(supervision, Arc::default(), config, engine)
    }

    /// Another instance, with no window of its own.
    pub(super) fn sibling(&self, tab_ids: TabIds, engine: Engine) -> Arc<Self> {
        let config = Config { headed: false, tab_ids, ..self.config.clone() };
        Self::under(self.supervision.clone(), self.ref_counter.clone(), config, engine)
    }

    fn under(
        supervision: Arc<Watched<Supervision>>,
        ref_counter: Arc<RefCounter>,
        config: Config,
        engine: Engine,
    ) -> Arc<Self> {
        let engine = Arc::new(engine);
        let tabs = supervision.sharing_signal(TabSet::new(engine.clone(), &config));
        Arc::new(Self { config, engine, tabs, supervision, ref_counter })
    }

    /// Whether there is a window now, and so a user to ask.
    pub(crate) fn has_window(&self) -> bool {
        self.tabs.lock().has_window()
    }

    pub fn events(self: &Arc<Self>) -> EventSink {
        let browser = Arc::downgrade(self);
        EventSink::new(move |tab, event| match (browser.upgrade(), event) {
            (Some(browser), Event::Notice(notice)) => browser.announce(notice),
            (Some(browser), event) => browser.tabs.update(|tabs| tabs.apply(tab, event)),
            (None, _) => {}
        })
    }

    /// Tells the user something about the browser itself: in the window, on the terminal and in `browser_status`.
    pub fn announce(&self, notice: String) {
        if !self.supervision.lock().notices().contains(&notice) {
            eprintln!("hermes-browser: {notice}");
            self.supervision.update(|supervision| supervision.add_notice(notice));
        }
    }

    /// Returns once the user has stopped every client.
    pub(crate) async fn agents_stopped(&self) {
        self.supervision.until(|supervision| supervision.agents_stopped().then_some(())).await;
    }
}
