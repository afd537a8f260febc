//! The frame around every action: note how the page stands, act, wait for what that caused, and
//! report what changed.

use serde::Deserialize;
use serde_json::json;

use super::focus::Focus;
use super::keys::Chord;
use super::settling::Marks;
use super::target::Located;
use super::{Element, Frame, Locator, Page, diff};
use crate::engine::{Command, Fault, Input};
use crate::error::fail;
use crate::gate::is_high_risk;
use crate::limits::Effect;
use crate::output::Output;
use crate::{Code, Result};

pub(crate) struct Action<'c> {
    pub page: Page<'c>,
    pub(super) before: Marks,
    /// Where the next input is aimed.
    pub(super) frame: Frame,
    /// Whether all that the call asked for has been sent to the page. Until then a dialog, or the
    /// tab's closing, has cut the action short; after it, they are its result.
    carried_out: bool,
    /// How many inputs are still to come after the next.
    pub remaining: usize,
    /// The control that the person has just allowed, by its document, its handle and its words.
    approved: Option<(u64, u32, Activation)>,
}

/// The control that an input would activate.
#[derive(Clone, Deserialize, PartialEq)]
pub(crate) struct Activation {
    label: String,
    words: Vec<String>,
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
        let before = page.look(Marks::of)?;
        Ok(Self { page, before, frame: Frame::TOP, carried_out: false, remaining: 0, approved: None })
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

    /// Sends a whole gesture and waits for the page to have handled it. `false` means that the
    /// pointer hit nothing, and so that nothing was done.
    pub async fn send(&self, gesture: Vec<Input>) -> Result<bool> {
        let handling = self.page.command(Command::Input(gesture), self.page.patience());
        let handled = self.page.unless_removed(&self.frame, handling);
        // The engine handles input with its next frame, which is up to 20 ms away unless the page asks for one.
        let hastened = async { self.page.tell(&Frame::TOP, "hasten", &json!({})) };
        let Some(handled) = tokio::join!(biased; handled, hastened).0 else {
            self.page.warn("The frame closed as the input was sent to it, and so could not confirm it.");
            return self.page.check_usable().map(|()| true);
        };
        match handled? {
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
                let (frame, element, focus) = self.page.focus(chord.key()).await?;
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
        match self.page.focus("").await? {
            (_, Some(element), Focus { label, .. }) => Ok(Locator::Known(Located { element, label, exactly: None })),
            _ => fail!(
                InvalidArgs,
                "No field has the focus, so a target is needed: \"ref\", \"selector\", \"label\", or \"x\" and \"y\"."
            ),
        }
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
