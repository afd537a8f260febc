//! The frame around every action: note how the page stands, act, wait for what that caused, and
//! report what changed.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::arrival::DEPARTURE;
use super::keys::Chord;
use super::target::Located;
use super::{Element, Frame, Locator, Page, diff};
use crate::browser::Tab;
use crate::engine::{Command, Fault, Input, RequestId};
use crate::error::fail;
use crate::gate::is_high_risk;
use crate::limits::Effect;
use crate::output::Output;
use crate::{Code, Result};

/// What a navigation set off by an action gets, unless the caller gave a timeout.
const LOAD_TIMEOUT: Duration = Duration::from_secs(30);
/// Even an action that used up its timeout on reaching its target waits this long for the effect.
const LEAST_SETTLING: Duration = Duration::from_millis(500);

pub(crate) struct Action<'c> {
    pub page: Page<'c>,
    before: Marks,
    /// Whether all that the call asked for has been sent to the page. Until then a dialog, or the
    /// tab's closing, has cut the action short; after it, they are its result.
    carried_out: bool,
    /// How many inputs are still to come after the next.
    pub remaining: usize,
    /// The control that the person has just allowed, by its document, its handle and its words.
    approved: Option<(u64, u32, Activation)>,
}

/// How far a tab had come when an input was sent.
#[derive(Clone, Copy)]
struct Marks {
    navigations: u64,
    documents: u64,
    request: RequestId,
}

impl Marks {
    fn of(tab: &Tab) -> Self {
        Self { navigations: tab.navigations(), documents: tab.documents, request: tab.latest_request }
    }
}

/// The control that an input would activate.
#[derive(Clone, Deserialize, PartialEq)]
pub(crate) struct Activation {
    label: String,
    words: Vec<String>,
}

#[derive(Default, Deserialize)]
struct Settled {
    leaving: bool,
    /// Why a form did not pass validation.
    refusal: Option<String>,
    pending: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Focus {
    id: Option<u32>,
    label: String,
    is_frame: bool,
    #[serde(default)]
    holds_secret: bool,
    activates: Option<Activation>,
}

impl<'c> Action<'c> {
    pub async fn begin(page: Page<'c>) -> Result<Self> {
        page.note(|tab| tab.last_download = None)?;
        let has_baseline = page.look(|tab| tab.memory.baseline.is_some() && tab.memory.baseline_at == tab.documents)?;
        if !has_baseline {
            page.snapshot().await?;
        }
        Self::resume(page)
    }

    /// For an action whose start was an earlier call's, such as the answer to a dialog.
    pub fn resume(page: Page<'c>) -> Result<Self> {
        Ok(Self { before: page.look(Marks::of)?, page, carried_out: false, remaining: 0, approved: None })
    }

    /// Asks the gate, if what is about to be activated pays, orders, deletes, sends or transfers.
    /// `true` means that the person was asked: the caller must look at the page anew, and ask again.
    pub async fn authorize(&mut self, element: &Element, activation: Option<&Activation>) -> Result<bool> {
        let Some(activation) = activation.filter(|activation| activation.words.iter().any(|words| is_high_risk(words)))
        else {
            return Ok(false);
        };
        let control = Some((element.document, element.id, activation.clone()));
        if self.approved == control || self.page.call.take_approval_of(&activation.label) {
            self.approved = control;
            return Ok(false);
        }
        let what = format!("activate {}", activation.label);
        let was_asked = self
            .page
            .authorize(Effect::HighRisk, "paying, ordering, deleting and sending", what, &element.frame)
            .await?;
        self.approved = control;
        Ok(was_asked)
    }

    /// Starts following what happens in `frame` from now on.
    pub async fn arm(&mut self, frame: &Frame) -> Result<()> {
        self.mark()?;
        self.page.ask::<()>(frame, "arm", json!({})).await.map(drop)
    }

    pub(super) fn mark(&mut self) -> Result<()> {
        self.before = self.page.look(Marks::of)?;
        Ok(())
    }

    /// Sends a whole gesture and waits for the page to have handled it. `false` means that the
    /// pointer hit nothing, and so that nothing was done.
    pub async fn send(&self, gesture: Vec<Input>) -> Result<bool> {
        let handled = self.page.command(Command::Input(gesture), self.page.patience());
        // The engine handles input with its next frame, which is up to 20 ms away unless the page asks for one.
        let hastened = async { self.page.tell(&Frame::TOP, "hasten", &json!({})) };
        match tokio::join!(biased; handled, hastened).0? {
            Ok(_) => Ok(true),
            Err(Fault::Undelivered) => Ok(false),
            Err(Fault::Gone) => {
                self.page.check_usable()?;
                fail!(
                    Timeout,
                    "The page was replaced before it confirmed the input, which may or may not have reached it. Call browser_read to see how things stand."
                )
            }
            Err(fault) => Err(self.page.explain(fault)),
        }
    }

    /// As [`Self::send`], for the input that the call is about.
    pub async fn commit(&mut self, gesture: Vec<Input>) -> Result<bool> {
        self.note_carried_out();
        let delivered = self.send(gesture).await?;
        self.carried_out &= delivered;
        Ok(delivered)
    }

    pub fn note_carried_out(&mut self) {
        self.carried_out = self.remaining == 0;
    }

    /// Presses a key wherever the focus is.
    pub async fn press_key(&mut self, chord: &Chord, times: usize) -> Result<()> {
        // With a window the clipboard is the person's own, and may hold a password.
        if chord.pastes() && self.page.call.browser.config.headed {
            self.page
                .authorize(Effect::HighRisk, "pasting", "paste what you last copied".to_owned(), &Frame::TOP)
                .await?;
        }
        // The first press may move the focus to a control that the next would activate.
        let (rounds, at_once) = if chord.activates() { (times, 1) } else { (1, times) };
        for round in 1..=rounds {
            self.remaining = rounds - round;
            let frame = loop {
                let (frame, element, focus) = self.focus(chord.key()).await?;
                // Part of a password is a secret that no redaction knows.
                if focus.holds_secret && !["Enter", "Tab", "Escape"].contains(&chord.key()) {
                    fail!(
                        Denied,
                        "{} holds a password, so it takes only Enter, Tab and Escape. browser_type can replace its value.",
                        focus.label
                    );
                }
                match element {
                    Some(element) if self.authorize(&element, focus.activates.as_ref()).await? => {}
                    _ => break frame,
                }
            };
            self.approved = None;
            self.arm(&frame).await?;
            self.commit(chord.gesture(at_once)).await?;
            self.settle(&frame, false).await?;
        }
        Ok(())
    }

    /// The field that has the focus.
    pub async fn focused_field(&self) -> Result<Locator> {
        match self.focus("").await? {
            (_, Some(element), Focus { label, .. }) => Ok(Locator::Known(Located { element, label, exactly: None })),
            _ => fail!(
                InvalidArgs,
                "No field has the focus, so a target is needed: \"ref\", \"selector\", \"label\", or \"x\" and \"y\"."
            ),
        }
    }

    /// The frame and the element that `key` would go to.
    async fn focus(&self, key: &str) -> Result<(Frame, Option<Element>, Focus)> {
        let mut frame = Frame::TOP;
        loop {
            let answered = self.page.ask::<Focus>(&frame, "focused", json!({"key": key})).await?;
            match answered.value.id.map(|id| Element { frame: frame.clone(), document: answered.document, id }) {
                Some(iframe) if answered.value.is_frame => frame = self.page.enter(&iframe).await?,
                element => return Ok((frame, element, answered.value)),
            }
        }
    }

    /// Waits for what the last input caused: requests, timers, motion, a navigation.
    pub async fn settle(&mut self, frame: &Frame, needs_frame: bool) -> Result<()> {
        let deadline = Instant::now() + self.page.time_left().max(LEAST_SETTLING);
        let mut needs_frame = needs_frame;
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            let settling = self.page.run::<Settled>(
                frame,
                "settle",
                json!({"patience": left.as_millis(), "needsFrame": needs_frame}),
            );
            let (document, settled) = match settling.await {
                Ok(answered) => (answered.document, answered.value),
                Err(error) if error.code == Code::StaleRef => {
                    (0, Settled { leaving: frame.owner().is_none(), ..Settled::default() })
                }
                Err(error) => return Err(error),
            };
            if settled.leaving && frame.owner().is_some() {
                self.follow_frame(frame, document, deadline).await?;
            }
            if self.follow_navigation(settled.leaving && frame.owner().is_none()).await? {
                return self.mark();
            }
            if let Some(refusal) = settled.refusal {
                self.page.warn(format!("A form failed validation, and so was not sent: {refusal}."));
            }
            if !settled.pending.is_empty() {
                self.page.warn_of_pending("A request that this action made has not been answered", settled.pending);
                return Ok(());
            }
            // Scripts, styles and frames are fetched out of the page script's sight.
            let since = self.before.request;
            let is_building =
                move |tab: &Tab| tab.requests.iter().any(|(id, request)| *id > since && request.builds_page);
            if !self.page.look(is_building)? || Instant::now() >= deadline {
                return Ok(());
            }
            self.arm(frame).await?;
            self.page
                .until(deadline.saturating_duration_since(Instant::now()), |tab| (!is_building(tab)).then_some(()))
                .await?;
            needs_frame = true;
        }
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

    /// The result of an action that ended in `outcome`. A dialog that it raised is a result, not an error.
    pub async fn finish(self, outcome: Result<Output>) -> Result<Output> {
        let mut output = match outcome {
            Ok(output) => output,
            Err(error) if error.code == Code::DialogOpen && self.carried_out => {
                return self.page.report(Output::default());
            }
            Err(error) if error.code == Code::DialogOpen => {
                fail!(DialogOpen, "A dialog opened before the action was complete. {}", error.message)
            }
            Err(_) if self.carried_out && self.page.look(|_| ()).is_err() => {
                return Ok(Output::default()
                    .with("tabId", self.page.tab)
                    .with("warnings", ["The tab closed during this action."]));
            }
            Err(error) if error.code == Code::StaleRef && !error.message.ends_with('.') => {
                fail!(StaleRef, "The target is stale: {}. Call browser_read for fresh refs.", error.message)
            }
            Err(error) => return Err(error),
        };
        if !self.page.call.is_step {
            self.page.add_changes(&mut output).await?;
        }
        self.page.report(output)
    }
}

impl Page<'_> {
    /// Adds `changes`: the difference from the last snapshot, or all of a new document.
    pub async fn add_changes(&self, output: &mut Output) -> Result<()> {
        let baseline = self.look(|tab| tab.memory.baseline.clone())?;
        let now = match self.check_usable() {
            Ok(()) => self.snapshot().await,
            Err(error) => Err(error),
        };
        let document = self.look(|tab| tab.memory.baseline.as_ref().map(|(document, _)| *document))?;
        match (now, baseline) {
            (Ok(now), Some((before_in, before))) if Some(before_in) == document => {
                output.set("changes", diff::changes(&before, &now))
            }
            (Ok(now), _) => output.set("changes", now),
            (Err(error), _) if error.code == Code::DialogOpen => {}
            (Err(error), _) if error.code == Code::TabCrashed => return Err(error),
            (Err(error), _) => output.warn(format!(
                "The action was carried out, but the page could not be read afterwards. {}",
                error.message
            )),
        }
        Ok(())
    }
}
