//! Waits for what an action has caused, with the page script and with what the engine reports.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;
use url::Url;

use super::Frame;
use super::action::Action;
use super::arrival::DEPARTURE;
use crate::browser::Tab;
use crate::engine::RequestId;
use crate::{Code, Result};

/// What a navigation set off by an action gets, unless the caller gave a timeout.
const LOAD_TIMEOUT: Duration = Duration::from_secs(30);
/// Even an action that used up its timeout on reaching its target waits this long for the effect.
const LEAST_SETTLING: Duration = Duration::from_millis(500);
/// A script that has already come may not have run yet, and may fetch another. A page that polls so is let go.
const ROUNDS_FOR_QUICK_PARTS: usize = 4;

/// How far a tab had come when an input was sent.
#[derive(Clone, Copy)]
pub(super) struct Marks {
    navigations: u64,
    documents: u64,
    request: RequestId,
    parts: u64,
}

impl Marks {
    pub fn of(tab: &Tab) -> Self {
        Self {
            navigations: tab.navigations(),
            documents: tab.documents,
            request: tab.latest_request,
            parts: tab.parts.asked,
        }
    }
}

#[derive(Default, Deserialize)]
struct Settled {
    leaving: bool,
    /// Why a form did not pass validation.
    refusal: Option<String>,
    pending: Vec<String>,
}

impl Action<'_> {
    /// Starts following what happens in `frame` from now on.
    pub async fn arm(&mut self, frame: &Frame) -> Result<()> {
        self.mark(frame)?;
        self.page.ask::<()>(frame, "arm", json!({})).await.map(drop)
    }

    pub(super) fn mark(&mut self, frame: &Frame) -> Result<()> {
        (self.before, self.frame) = (self.page.look(Marks::of)?, frame.clone());
        Ok(())
    }

    /// Waits for what the last input caused: requests, timers, motion, a navigation.
    pub async fn settle(&mut self, frame: &Frame, needs_frame: bool) -> Result<()> {
        let deadline = Instant::now() + self.page.time_left().max(LEAST_SETTLING);
        let (mut frame, mut needs_frame, mut fetched) = (frame, needs_frame, None);
        for round in 0.. {
            let left = deadline.saturating_duration_since(Instant::now());
            let settling = self.page.run::<Settled>(
                frame,
                "settle",
                json!({"patience": left.as_millis(), "needsFrame": needs_frame, "fetched": fetched}),
            );
            let mut outer = None;
            let (document, settled) = match settling.await {
                Ok(answered) => (answered.document, answered.value),
                Err(error) if error.code == Code::StaleRef => {
                    outer = frame.owner().map(|iframe| &iframe.frame);
                    (0, Settled { leaving: outer.is_none(), ..Settled::default() })
                }
                Err(error) => return Err(error),
            };
            if settled.leaving && frame.owner().is_some() {
                self.follow_frame(frame, document, deadline).await?;
            }
            if self.follow_navigation(settled.leaving && frame.owner().is_none()).await? {
                return self.mark(&Frame::TOP);
            }
            if let Some(refusal) = settled.refusal {
                self.page.warn(format!("A form failed validation, and so was not sent: {refusal}."));
            }
            if !settled.pending.is_empty() {
                self.page.warn_of_pending("A request that this action made has not been answered", settled.pending);
                return Ok(());
            }
            let (is_building, has_asked) =
                self.page.look(|tab| (is_building(tab, self.before), tab.parts.asked != self.before.parts))?;
            // An action that removes its own frame goes on in the one around it.
            frame = outer.unwrap_or(frame);
            let wants_round = outer.is_some() || is_building || has_asked && round < ROUNDS_FOR_QUICK_PARTS;
            if !wants_round || Instant::now() >= deadline {
                break;
            }
            fetched = self.await_parts(frame, deadline).await?;
            needs_frame = true;
        }
        Ok(())
    }

    /// The page script sees no module being fetched, and waits only briefly for a script, a style or a frame.
    /// Returns the last one that came.
    async fn await_parts(&mut self, frame: &Frame, deadline: Instant) -> Result<Option<Url>> {
        let before = self.before;
        self.mark(frame)?;
        match self.page.ask::<()>(frame, "arm", json!({"resumes": true})).await {
            Err(error) if error.code != Code::StaleRef => return Err(error),
            _ => {}
        }
        let on_the_way = self.page.look(|tab| tab.parts.time_on_the_way())?;
        self.page.until(on_the_way, |tab| tab.parts.time_on_the_way().is_zero().then_some(())).await?;
        let left = deadline.saturating_duration_since(Instant::now());
        self.page.until(left, |tab| (!is_building(tab, before)).then_some(())).await?;
        self.page.look(|tab| tab.parts.last_fetched.clone().filter(|(id, _)| *id > before.request).map(|(_, url)| url))
    }

    /// Whether the tab went to another document, which has then arrived.
    async fn follow_navigation(&self, is_expected: bool) -> Result<bool> {
        let before = self.before;
        let began = |tab: &Tab| {
            (tab.navigations() != before.navigations || tab.documents != before.documents)
                .then(|| tab.navigations() != before.navigations)
        };
        let Some(fetches) = self.page.until(if is_expected { DEPARTURE } else { Duration::ZERO }, began).await? else {
            return Ok(false);
        };
        let patience = self.page.call.timeout(LOAD_TIMEOUT);
        let arrival = match fetches || !self.page.await_load(Instant::now(), Instant::now() + patience).await? {
            true => self.page.arrive(patience).await,
            false => Ok(None),
        };
        match arrival {
            Ok(Some(status)) if status >= 400 => {
                self.page.warn(format!("The new page came with HTTP status {status}."))
            }
            Ok(_) => {}
            Err(error) if error.code == Code::Blocked => {
                self.page.warn(format!("The page stayed where it was. {}", error.message))
            }
            Err(error) if matches!(error.code, Code::NavigationFailed | Code::Timeout) => {
                return Err(error
                    .code
                    .because(format!("The action was carried out and started a navigation. {}", error.message)));
            }
            Err(error) => return Err(error),
        }
        Ok(true)
    }

    /// Waits for a frame that is leaving `document` to load its next one.
    async fn follow_frame(&self, frame: &Frame, document: u64, deadline: Instant) -> Result<()> {
        let since = self.before.request;
        let mut give_up = Instant::now() + DEPARTURE;
        while Instant::now() < give_up.min(deadline) {
            if self.page.look(|tab| tab.requests.keys().any(|id| *id > since))? {
                give_up = Instant::now() + DEPARTURE;
            }
            match self.page.run::<serde_json::Value>(frame, "document", json!({})).await {
                Ok(answered) if answered.document != document && answered.value["loaded"] == true => break,
                Err(error) if error.code != Code::StaleRef => return Err(error),
                _ => self.page.next_change().await?,
            }
        }
        Ok(())
    }
}

fn is_building(tab: &Tab, since: Marks) -> bool {
    tab.requests.iter().any(|(id, request)| *id > since.request && request.builds_page)
}
