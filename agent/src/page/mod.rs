//! The page layer: reading a page and acting on it, composed from the engine's primitives and the
//! scripts in `assets/page`.

mod action;
pub mod address;
mod annotate;
mod arrival;
mod capture;
mod diff;
mod evaluation;
mod features;
mod fields;
mod focus;
mod frames;
mod kept;
mod keys;
mod markdown;
mod masking;
mod pointer;
mod portrait;
mod refs;
mod script;
mod settling;
mod sign_in;
mod slider;
mod snapshot;
mod target;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use action::Action;
pub(crate) use capture::{Area, encode_png};
pub(crate) use features::missing_feature;
pub(crate) use fields::Typing;
pub(crate) use keys::{Chord, Modifier, holding, inserting};
pub(crate) use markdown::{article_markdown, whole_markdown};
pub(crate) use pointer::{Needs, Press};
pub use portrait::Portrait;
pub use script::PageScript;
pub(crate) use script::{Element, Frame};
pub(crate) use snapshot::{Reading, RowMode};
pub(crate) use target::{Locator, Target};
use tokio::sync::OwnedMutexGuard;
use tokio::time::Instant;

use crate::browser::{Browser, Tab};
use crate::engine::{Dialog, DownloadState, Point, TabId};
use crate::error::fail;
use crate::gate::Call;
use crate::output::Output;
use crate::person::Pointer;
use crate::text::quote;
use crate::{Code, Error, Result};

/// However short the timeout, a page gets this long to answer one question.
const LEAST_PATIENCE: Duration = Duration::from_secs(2);
/// How long a call with no timeout of its own waits for those before it, which may be waiting for an approval.
const TURN_PATIENCE: Duration = Duration::from_secs(120);

/// What the page layer keeps about a tab from one call to the next.
#[derive(Default)]
pub(crate) struct PageMemory {
    refs: refs::Refs,
    /// The snapshot that the next diff starts from, and the document it is of.
    baseline: Option<(u64, Arc<str>)>,
    /// The count of documents at which the baseline was taken.
    baseline_at: u64,
    /// The count of documents at which loading was last waited for.
    awaited: u64,
    last_press: Option<Point>,
    /// The account whose sign-in was filled last, for its next step.
    account: Option<String>,
}

/// One call's use of one tab.
pub(crate) struct Page<'c> {
    pub call: &'c Call,
    pub tab: TabId,
    timeout: Duration,
    /// By the call's clock.
    deadline: Instant,
    _turn: Option<Turn>,
}

/// While it is held, no other call acts on the tab, and the tab's prompts are the call's.
struct Turn {
    browser: Arc<Browser>,
    tab: TabId,
    _guard: OwnedMutexGuard<()>,
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.browser.update(|state| {
            if let Ok(tab) = state.tab_mut(self.tab) {
                tab.acting -= 1;
                tab.upload = None;
            }
            state.sync_views();
        });
    }
}

impl<'c> Page<'c> {
    /// The page, to itself, with whatever was loading in it given time to arrive.
    pub async fn take(call: &'c Call, tab: TabId, default_timeout: Duration) -> Result<Self> {
        let mut page = Self::take_as_is(call, tab, default_timeout).await?;
        page.check_usable()?;
        page.let_arrive().await?;
        page.check_usable()?;
        call.check_approved_page(tab)?;
        page.renew(default_timeout);
        Ok(page)
    }

    /// The tab, to itself, in whatever state it is.
    pub async fn take_as_is(call: &'c Call, tab: TabId, default_timeout: Duration) -> Result<Self> {
        let turn = call.browser.state().tab(tab)?.turn.clone();
        let patience = call.timeout(TURN_PATIENCE).max(LEAST_PATIENCE);
        let Ok(guard) = tokio::time::timeout(patience, turn.lock_owned()).await else {
            fail!(
                Timeout,
                "Another call is still using tab {tab}, so nothing was done. Try again, or use another tab."
            );
        };
        call.browser.update(|state| {
            let tab = state.tab_mut(tab)?;
            tab.acting += 1;
            (tab.driver, tab.person_acted_last, tab.failure) = (call.client.name(), false, None);
            state.sync_views();
            Ok::<_, Error>(())
        })?;
        let turn = Turn { browser: call.browser.clone(), tab, _guard: guard };
        Ok(Self { _turn: Some(turn), ..Self::watch(call, tab, default_timeout) })
    }

    /// The page, for a call that only looks on while others may act.
    pub fn watch(call: &'c Call, tab: TabId, default_timeout: Duration) -> Self {
        let timeout = call.timeout(default_timeout);
        Self { call, tab, timeout, deadline: call.now() + timeout, _turn: None }
    }

    /// Gives the next step of a call the whole timeout again.
    pub fn renew(&mut self, default_timeout: Duration) {
        self.timeout = self.call.timeout(default_timeout);
        self.deadline = self.call.now() + self.timeout;
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(self.call.now())
    }

    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    fn patience(&self) -> Duration {
        self.time_left().max(LEAST_PATIENCE)
    }

    pub fn look<T>(&self, read: impl FnOnce(&Tab) -> T) -> Result<T> {
        self.call.browser.state().tab(self.tab).map(read)
    }

    /// For a change that nobody waits on.
    pub fn note<T>(&self, change: impl FnOnce(&mut Tab) -> T) -> Result<T> {
        self.call.browser.state().tab_mut(self.tab).map(change)
    }

    /// Shows the person where the client is acting.
    pub fn show_pointer(&self, at: Point) {
        self.call.browser.update(|state| {
            if let Ok(tab) = state.tab_mut(self.tab) {
                tab.surface.pointer = Some(Pointer { at, when: std::time::Instant::now() });
            }
        });
    }

    pub fn warn(&self, warning: impl Into<String>) {
        // A closed tab has no next result to carry it.
        let _ = self.note(|tab| tab.news.warn(warning));
    }

    pub fn check_usable(&self) -> Result<()> {
        self.look(obstacle)?.map_or(Ok(()), Err)?;
        // The person may have opened a file that is none of a client's business.
        self.look(|tab| tab.url().cloned())?.map_or(Ok(()), |url| self.call.client.files().check_url(&url))
    }

    pub fn check_no_dialog(&self) -> Result<()> {
        self.look(|tab| tab.dialog().map(dialog_open))?.map_or(Ok(()), Err)
    }

    /// Waits until `check` finds what it looks for, or gives `None` after `patience`. A dialog, a
    /// crash or the tab's closing ends the wait with an error.
    pub async fn until<T>(&self, patience: Duration, mut check: impl FnMut(&Tab) -> Option<T>) -> Result<Option<T>> {
        let found = self.call.browser.until(|state| match state.tab(self.tab) {
            Ok(tab) => obstacle(tab).map(Err).or_else(|| check(tab).map(Ok)),
            Err(closed) => Some(Err(closed)),
        });
        tokio::time::timeout(patience, found).await.ok().transpose()
    }

    /// `result` with the facts that every result about a page carries.
    pub fn report(&self, result: Output) -> Result<Output> {
        let mut state = self.call.browser.state();
        let tab = state.tab_mut(self.tab)?;
        let mut output = Output::default().with("tabId", tab.id).with("url", tab.address()).with("title", &tab.title);
        output.0.extend(result.0);
        if let Some(dialog) = tab.dialog() {
            output.set("dialog", dialog);
            output.warn("The dialog is open and the page waits. Answer it with browser_dialog.");
        }
        if self.call.is_step {
            return Ok(output);
        }
        let news = std::mem::take(&mut tab.news);
        if let Some(alert) = news.alert {
            match (tab.dialog(), news.alerts) {
                (Some(_), _) => {
                    output.warn(format!("Before it, an alert said {} and was closed.", quote(&alert.message)))
                }
                (None, 1) => output.set("dialog", alert),
                (None, count) => {
                    output.set("dialog", alert);
                    output.warn(format!(
                        "The page showed {count} alerts, which were closed. The dialog given is the last."
                    ));
                }
            }
        }
        output.extend("opened", news.opened);
        for download in news.downloads {
            match download.state {
                DownloadState::Failed(cause) => output.warn(format!(
                    "The download of {} failed and left no file: {cause}.",
                    quote(download.url.as_str())
                )),
                _ => output.extend("downloads", [serde_json::json!({"path": download.path, "bytes": download.bytes})]),
            }
        }
        output.extend("blocked", news.blocked);
        output.extend("warnings", news.warnings);
        Ok(output)
    }

    /// Repeats `attempt` as the page changes, for as long as it fails in a way that time may mend.
    pub async fn patiently<T, F: Future<Output = Result<T>>>(
        &self,
        locator: &Locator,
        attempt: impl Fn() -> F,
    ) -> Result<T> {
        loop {
            let error = match attempt().await {
                Err(error)
                    if error.code == Code::NotActionable
                        || (locator.is_query() && matches!(error.code, Code::NotFound | Code::StaleRef)) =>
                {
                    error
                }
                outcome => return outcome,
            };
            if self.time_left().is_zero() {
                let waited = self.timeout.as_millis();
                match error.code {
                    Code::NotActionable => fail!(
                        NotActionable,
                        "{}, and stayed so for {waited} ms. Deal with that first, or raise timeoutMs.",
                        error.message
                    ),
                    _ => fail!(
                        NotFound,
                        "Nothing matches {locator} after {waited} ms. Call browser_read to see what the page has, and use a ref."
                    ),
                }
            }
            self.next_change().await?;
        }
    }

    /// Returns when the page may have changed.
    pub async fn next_change(&self) -> Result<()> {
        let patience = self.time_left().min(Duration::from_millis(100)).as_millis();
        match self.run::<()>(&Frame::TOP, "nextChange", serde_json::json!({"patience": patience})).await {
            Err(error) if error.code != Code::StaleRef => Err(error),
            _ => Ok(()),
        }
    }
}

/// What keeps a tab's page from answering.
fn obstacle(tab: &Tab) -> Option<Error> {
    let crashed = tab.crashed.as_ref().map(|reason| Code::TabCrashed.because(format!("Tab {} has crashed: {reason}. Other tabs are unharmed. Reload it with browser_history, or navigate it elsewhere.", tab.id)));
    crashed.or_else(|| tab.dialog().map(dialog_open))
}

fn dialog_open(dialog: &Dialog) -> Error {
    Code::DialogOpen.because(format!(
        "The page waits for an answer to its dialog {}. Answer it with browser_dialog.",
        quote(&dialog.message)
    ))
}
