//! Waits for what an action has caused, with the page script and with what the engine reports.

use std::time::Duration;

use tokio::time::Instant;
use url::Url;

use super::navigation::NAVIGATION_START_TIMEOUT;
use crate::Code;
use crate::base::ids::TabId;
use crate::base::text::quote;
use crate::engine::{RequestId, missing_feature};
use crate::page::act::action::Action;
use crate::page::error::{PageError, unless_stale};
use crate::page::{LOAD_TIMEOUT, MIN_REPLY_TIMEOUT, Result};
use crate::rpc::{Settled, ops};
use crate::tabs::{Frame, Tab};

/// Even an action that used up its timeout on reaching its target waits this long for the effect.
const MIN_SETTLE_TIMEOUT: Duration = Duration::from_millis(500);
const POPUP_TIMEOUT: Duration = Duration::from_secs(1);
/// A script that has already come may not have run yet, and may fetch another. A page that polls so is let go.
const MAX_SUBRESOURCE_ROUNDS: usize = 4;

/// How far a tab had come when an input was sent.
#[derive(Clone, Copy)]
pub(in crate::page) struct Checkpoint {
    loads: u64,
    documents: u64,
    request: RequestId,
    subresources: u64,
}

impl Checkpoint {
    pub fn of(tab: &Tab) -> Self {
        Self {
            loads: tab.navigation.loads(),
            documents: tab.navigation.documents(),
            request: tab.network.latest_request(),
            subresources: tab.network.subresources_requested(),
        }
    }
}

impl Action<'_> {
    /// Starts following what happens in `frame` from now on.
    pub async fn start_tracking(&mut self, frame: &Frame) -> Result<()> {
        self.checkpoint(frame)?;
        self.page.call(frame, ops::StartTracking { resumes: false }).await.map(drop)
    }

    pub(in crate::page) fn checkpoint(&mut self, frame: &Frame) -> Result<()> {
        self.before = self.page.with_tab(Checkpoint::of)?;
        self.frame = frame.clone();
        Ok(())
    }

    /// Waits for what the last input caused: requests, timers, motion, a navigation.
    #[tracing::instrument(level = "debug", skip_all)]
    pub async fn settle(&mut self, frame: &Frame, needs_frame: bool) -> Result<()> {
        loop {
            let held = self.request_held();
            tokio::select! {
                biased;
                () = held => {}
                settled = self.wait_for_effects(frame, needs_frame) => return settled,
            }
            self.ask_about_held_requests().await?;
        }
    }

    async fn wait_for_effects(&mut self, frame: &Frame, needs_frame: bool) -> Result<()> {
        let deadline = Instant::now() + self.page.time_left().max(MIN_SETTLE_TIMEOUT);
        let (mut frame, mut needs_frame, mut fetched) = (frame, needs_frame, None);
        for round in 0.. {
            let left = deadline.saturating_duration_since(Instant::now());
            let op = ops::Settle { timeout: left.as_millis() as u64, needs_frame, fetched: fetched.take() };
            let settling = self.page.call_within(frame, op, left + MIN_REPLY_TIMEOUT);
            let mut outer = None;
            let (document, settled) = match settling.await {
                Ok(reply) => (reply.document, reply.value),
                Err(error) if error.is_stale() => {
                    outer = frame.owner().map(|iframe| &iframe.frame);
                    (0, Settled { leaving: outer.is_none(), ..Settled::default() })
                }
                Err(error) if error.code() == Code::Timeout => return Err(error.context("The action was carried out.")),
                Err(error) => return Err(error),
            };
            // A missing feature has a warning of its own.
            for error in settled.errors.iter().filter(|error| missing_feature(error).is_none()) {
                self.page.warn(format!("The page's script threw an error during this action: {}.", quote(error)));
            }
            for message in &settled.messages {
                self.page.warn(format!("The page showed this message, which has gone again: {}.", quote(message)));
            }
            if settled.leaving && frame.owner().is_some() {
                self.follow_frame(frame, document, deadline).await?;
            }
            if self.follow_navigation(settled.leaving && frame.owner().is_none()).await? {
                return self.checkpoint(&Frame::TOP);
            }
            if let Some(refusal) = settled.refusal {
                self.page.warn(format!("A form failed validation, and so was not sent: {refusal}."));
            }
            if !settled.pending.is_empty() {
                self.page.warn_of_pending("A request that this action made has not been answered", settled.pending);
                return Ok(());
            }
            let (is_blocked, has_asked) = self.page.with_tab(|tab| {
                (
                    tab.network.has_blocking_after(self.before.request),
                    tab.network.subresources_requested() != self.before.subresources,
                )
            })?;
            // An action that removes its own frame goes on in the one around it.
            frame = outer.unwrap_or(frame);
            let wants_round = outer.is_some() || is_blocked || has_asked && round < MAX_SUBRESOURCE_ROUNDS;
            if !wants_round || Instant::now() >= deadline {
                break;
            }
            fetched = self.await_subresources(frame, deadline).await?;
            needs_frame = true;
        }
        self.await_popups(deadline).await
    }

    /// A new tab may turn out to hold a download, which is then this action's result.
    async fn await_popups(&self, deadline: Instant) -> Result<()> {
        let opened = self.page.with_tab(|tab| tab.pending.opened().to_vec())?;
        let answered = self.page.env.browser.tabs.until(|tabs| {
            let is_waiting = |id: &TabId| tabs.get(*id).is_ok_and(Tab::awaits_first_document);
            (!opened.iter().any(is_waiting)).then_some(())
        });
        let _ = tokio::time::timeout_at(deadline.min(Instant::now() + POPUP_TIMEOUT), answered).await;
        Ok(())
    }

    /// The page script sees no module being fetched, and waits only briefly for a script, a style or a frame.
    /// Returns the last one that came.
    #[tracing::instrument(level = "debug", skip_all)]
    async fn await_subresources(&mut self, frame: &Frame, deadline: Instant) -> Result<Option<String>> {
        let before = self.before;
        self.checkpoint(frame)?;
        unless_stale(self.page.call(frame, ops::StartTracking { resumes: true }).await)?;
        let in_transit = self.page.with_tab(|tab| tab.network.time_in_transit())?;
        self.page.until(in_transit, |tab| tab.network.time_in_transit().is_zero().then_some(())).await?;
        let left = deadline.saturating_duration_since(Instant::now());
        self.page.until(left, |tab| (!tab.network.has_blocking_after(before.request)).then_some(())).await?;
        self.page.with_tab(|tab| tab.network.last_fetched_after(before.request).map(Url::to_string))
    }

    /// Whether the tab went to another document, which has then loaded.
    async fn follow_navigation(&self, is_expected: bool) -> Result<bool> {
        let before = self.before;
        let began = |tab: &Tab| {
            (tab.navigation.loads() != before.loads || tab.navigation.documents() != before.documents)
                .then(|| tab.navigation.loads() != before.loads)
        };
        let Some(fetches) =
            self.page.until(if is_expected { NAVIGATION_START_TIMEOUT } else { Duration::ZERO }, began).await?
        else {
            return Ok(false);
        };
        let timeout = self.page.env.timeout_or(LOAD_TIMEOUT);
        let is_loaded = !fetches && self.page.await_load(Instant::now(), Instant::now() + timeout).await?;
        let arrival = if is_loaded { Ok(None) } else { self.page.wait_for_navigation(timeout).await };
        match arrival {
            Ok(Some(status)) if status >= 400 => {
                self.page.warn(format!("The new page came with HTTP status {status}."))
            }
            Ok(_) => {}
            Err(PageError::Failed(error)) if error.code == Code::Blocked => {
                self.page.warn(format!("The page stayed where it was. {}", error.message))
            }
            Err(error) if matches!(error.code(), Code::NavigationFailed | Code::Timeout) => {
                return Err(error.context("The action was carried out and started a navigation."));
            }
            Err(error) => return Err(error),
        }
        Ok(true)
    }

    /// Waits for a frame that is leaving `document` to load its next one.
    #[tracing::instrument(level = "debug", skip_all)]
    async fn follow_frame(&self, frame: &Frame, document: u64, deadline: Instant) -> Result<()> {
        let since = self.before.request;
        let mut start_deadline = Instant::now() + NAVIGATION_START_TIMEOUT;
        while Instant::now() < start_deadline.min(deadline) {
            if self.page.with_tab(|tab| tab.network.has_open_after(since))? {
                start_deadline = Instant::now() + NAVIGATION_START_TIMEOUT;
            }
            match self.page.call_once(frame, ops::IsLoaded {}).await {
                Ok(reply) if reply.document != document && reply.value => break,
                Err(error) if !error.is_stale() => return Err(error),
                _ => self.page.next_change().await?,
            }
        }
        Ok(())
    }
}
