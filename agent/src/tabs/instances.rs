//! Instances: further engines, each in a process of its own, behind the one gate.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::browser::Browser;
use super::isolation::UpstreamProxy;
use super::tab::Tab;
use crate::Result;
use crate::base::error::fail;
use crate::base::ids::TabIds;
use crate::base::text::quote;
use crate::engine::{Engine, Event, EventSink, GlobalCommand, Request};

pub(crate) const MAIN: &str = "main";
const MAX_INSTANCES: usize = 8;
const START_TIMEOUT: Duration = Duration::from_secs(30);
/// Each instance's tab ids start at a multiple of this, so that one is not taken for another's.
const TAB_ID_BLOCK: u32 = 1_000_000;

/// Runs an engine until it ends, and gives the cause. Dropping the future ends it.
pub type Spawner = Box<dyn Fn(Spawn) -> BoxFuture<'static, String> + Send + Sync>;

pub struct Spawn {
    pub proxy: Option<String>,
    /// It takes every second id from here, for popups.
    pub first_tab_id: u32,
    pub requests: mpsc::UnboundedReceiver<Request>,
    pub events: EventSink,
}

pub(crate) struct RunningInstance {
    pub id: String,
    pub browser: Arc<Browser>,
    /// Why its process ended, if it has.
    pub ended: Arc<OnceLock<String>>,
    _process: AbortOnDropHandle<()>,
}

#[derive(Default)]
pub(crate) struct Instances {
    spawner: OnceLock<Spawner>,
    made: AtomicU32,
    open: Mutex<Vec<RunningInstance>>,
}

impl Instances {
    pub fn set_spawner(&self, spawner: Spawner) {
        self.spawner.get_or_init(|| spawner);
    }

    pub fn can_spawn(&self) -> bool {
        self.spawner.get().is_some()
    }

    pub async fn create(
        &self,
        main: &Browser,
        id: Option<String>,
        proxy: Option<String>,
        visible: bool,
    ) -> Result<String> {
        let Some(spawner) = self.spawner.get() else { fail!(Unsupported, "This browser cannot start instances.") };
        let number = self.made.fetch_add(1, Ordering::Relaxed) + 1;
        let id = id.unwrap_or_else(|| format!("i{number}"));
        self.check_room_for(&id)?;
        let block = (number - 1) % (u32::MAX / TAB_ID_BLOCK - 1) + 1;

        let (sender, requests) = mpsc::unbounded_channel();
        // Once the process has ended, dropping a request is its answer.
        let browser = main
            .sibling(TabIds::new(block * TAB_ID_BLOCK + 1, 2), Engine::new(move |request| drop(sender.send(request))));
        browser.tabs.update(|tabs| {
            tabs.set_previewed(visible);
            tabs.upstream = if proxy.is_some() { UpstreamProxy::Callers } else { UpstreamProxy::Trusted };
        });
        let process =
            spawner(Spawn { proxy, first_tab_id: block * TAB_ID_BLOCK + 2, requests, events: browser.events() });
        let ended = Arc::<OnceLock<String>>::default();
        let (cause_slot, affected) = (ended.clone(), browser.clone());
        let mut process = AbortOnDropHandle::new(tokio::spawn(async move {
            let cause = process.await;
            end_tabs(&affected, cause_slot.get_or_init(|| cause));
        }));

        if !matches!(
            tokio::time::timeout(START_TIMEOUT, browser.engine.global(GlobalCommand::SetCookies(Vec::new()))).await,
            Ok(Ok(_))
        ) {
            let _ = tokio::time::timeout(Duration::from_secs(1), &mut process).await;
            fail!(
                Unsupported,
                "The instance did not start: {}. Run `hermes-browser doctor`.",
                ended.get().map_or("it gave no answer", String::as_str)
            );
        }
        self.check_room_for(&id)?;
        self.open.lock().push(RunningInstance { id: id.clone(), browser, ended, _process: process });
        Ok(id)
    }

    fn check_room_for(&self, id: &str) -> Result<()> {
        let open = self.open.lock();
        if id == MAIN || open.iter().any(|instance| instance.id == id) {
            fail!(InvalidArgs, "There is an instance {} already. Select it, or choose another \"id\".", quote(id));
        }
        if open.len() >= MAX_INSTANCES {
            fail!(TooLarge, "There are {MAX_INSTANCES} instances beside main, which is the most. Close one first.");
        }
        Ok(())
    }

    /// An instance other than main, if it runs.
    pub fn browser(&self, id: &str) -> Result<Arc<Browser>> {
        match self
            .each(|instance| (instance.id == id).then(|| (instance.browser.clone(), instance.ended.get().cloned())))
            .pop()
        {
            Some((browser, None)) => Ok(browser),
            Some((_, Some(cause))) => fail!(
                TabCrashed,
                "The instance {} has ended: {cause}. The others are unharmed. Close it, or select another, with \
                 browser_instance.",
                quote(id)
            ),
            None => Err(no_such_instance(id)),
        }
    }

    pub fn each<T>(&self, select: impl FnMut(&RunningInstance) -> Option<T>) -> Vec<T> {
        self.open.lock().iter().filter_map(select).collect()
    }

    pub fn close(&self, id: &str) -> Result<()> {
        let closed =
            self.open.lock().extract_if(.., |instance| instance.id == id).next().ok_or_else(|| no_such_instance(id))?;
        end_tabs(&closed.browser, "its instance was closed");
        Ok(())
    }
}

/// So that no call goes on waiting for them.
fn end_tabs(browser: &Arc<Browser>, cause: &str) {
    let tabs: Vec<_> = browser.tabs.lock().all().iter().map(Tab::id).collect();
    for tab in tabs {
        browser.events().emit(tab, Event::Crashed { reason: cause.to_owned() });
    }
}

fn no_such_instance(id: &str) -> crate::Error {
    crate::Code::NotFound.because(format!(
        "There is no instance {}; it may have been closed. browser_instance lists them, and selects another.",
        quote(id)
    ))
}
