//! What every action does: it notes how the page stands, sends input, and waits for what that caused.

use super::keys::Chord;
use crate::Code;
use crate::base::error::fail;
use crate::engine::{Command, EngineError, Input};
use crate::page::Result;
use crate::page::handle::Page;
use crate::page::locate::target::Locator;
use crate::page::wait::settling::Checkpoint;
use crate::policy::{Activation, Trigger};
use crate::rpc::ops;
use crate::tabs::Frame;

pub(crate) struct Action<'e> {
    pub page: Page<'e>,
    pub(in crate::page) before: Checkpoint,
    /// Where the next input is aimed.
    pub(in crate::page) frame: Frame,
    /// Whether all that the call asked for has been sent to the page. Until then a dialog, or the
    /// tab's closing, has cut the action short. After that, they are its result.
    dispatched: bool,
    /// How many inputs are still to come after the next.
    pub remaining: usize,
    /// The control that the user has just allowed.
    pub(super) approved: Option<ApprovedControl>,
    /// The last action, if it was approved and sent nothing. It may have opened a dialog that only asks again.
    pub(super) unconfirmed: Option<Activation>,
}

/// Its document and its handle, if it is an element, and its words.
type ApprovedControl = (Option<(u64, u32)>, Vec<String>);

/// How an action that was carried out has ended.
pub(crate) enum Completion<T> {
    Done(T),
    DialogOpened,
    TabClosed,
}

impl<'e> Action<'e> {
    pub async fn begin(page: Page<'e>) -> Result<Self> {
        let has_baseline = page.with_tab_mut(|tab| {
            tab.network.forget_download();
            tab.memory.baseline().is_some_and(|baseline| baseline.documents == tab.navigation.documents())
        })?;
        if !has_baseline {
            page.snapshot().await?;
        }
        Self::resume(page)
    }

    /// For an action that an earlier call began, such as the answer to a dialog.
    pub fn resume(page: Page<'e>) -> Result<Self> {
        let before = page.with_tab(Checkpoint::of)?;
        let unconfirmed = page.with_tab(|tab| tab.requests.unconfirmed(tab.navigation.documents()))?;
        let action =
            Self { page, before, frame: Frame::TOP, dispatched: false, remaining: 0, approved: None, unconfirmed };
        action.watch(Activation::default());
        Ok(action)
    }
    /// Sends a whole gesture and waits until the page has handled it. `false` means that the pointer
    /// hit nothing, and so that nothing was done.
    #[tracing::instrument(name = "input", level = "debug", skip_all)]
    pub async fn send(&self, gesture: Vec<Input>) -> Result<bool> {
        let handling = self.page.command(Command::Input(gesture), self.page.reply_timeout());
        let handled = self.page.unless_removed(&self.frame, handling);
        // The engine handles input with its next frame, which is up to 20 ms away unless the page asks for one.
        let frame_requested = async { self.page.notify(&Frame::TOP, ops::RequestFrame {}) };
        let handling = async { tokio::join!(biased; handled, frame_requested).0 };
        // A page that waits for its request in the handler confirms nothing until that has been answered.
        let handled = tokio::select! {
            biased;
            handled = handling => handled,
            () = self.request_held() => return self.ask_about_held_requests().await.map(|()| true),
        };
        let Some(handled) = handled else {
            self.page.warn("The frame closed as the input was sent to it, and so could not confirm it.");
            return self.page.check_usable().map(|()| true);
        };
        match handled? {
            Ok(_) => Ok(true),
            Err(EngineError::Undelivered) => Ok(false),
            Err(EngineError::Gone) => {
                self.page.check_usable()?;
                fail!(
                    Timeout,
                    "The page was replaced before it confirmed the input, which may or may not have reached it. Call \
                     browser_read to see how things stand."
                )
            }
            Err(EngineError::Timeout) => Err(self
                .page
                .explain(EngineError::Timeout)
                .context("The input was sent, and the page may still act on it.")),
            Err(error) => Err(self.page.explain(error)),
        }
    }

    /// As [`Self::send`], for the input that the call is about.
    pub async fn commit(&mut self, gesture: Vec<Input>) -> Result<bool> {
        self.mark_dispatched();
        let delivered = self.send(gesture).await?;
        self.dispatched &= delivered;
        Ok(delivered)
    }

    pub fn mark_dispatched(&mut self) {
        self.dispatched = self.remaining == 0;
    }

    /// Presses a key wherever the focus is.
    pub async fn press_key(&mut self, chord: &Chord, times: usize) -> Result<()> {
        // With a window the clipboard is the user's own, and may hold a password.
        if chord.pastes() && self.page.env.browser.has_window() {
            self.authorize_high_risk("pasting", "paste what you last copied".to_owned(), &Frame::TOP).await?;
        }
        // The first press may move the focus to a control that the next would activate.
        let (rounds, at_once) = if chord.activates() { (times, 1) } else { (1, times) };
        for round in 1..=rounds {
            self.remaining = rounds - round;
            let frame = self.authorize_key(chord).await?;
            self.approved = None;
            self.start_tracking(&frame).await?;
            self.commit(chord.gesture(at_once)).await?;
            self.settle(&frame, false).await?;
        }
        Ok(())
    }

    /// Gives the frame that the key would go to, once what it would do there is allowed.
    pub(super) async fn authorize_key(&mut self, chord: &Chord) -> Result<Frame> {
        loop {
            let (frame, element, focus) = self.page.focus(&chord.key().to_string()).await?;
            // Editing would leave a part of the password, which no redaction knows.
            if focus.holds_secret && !chord.only_leaves_field() {
                fail!(
                    Denied,
                    "{} holds a password, so it takes only Enter, Tab and Escape. browser_type can replace its value.",
                    focus.label
                );
            }
            self.page.authorize_frame(&frame).await?;
            let shortcut = || Activation::new(Trigger::Choice, format!("the key {}", chord.key()), Vec::new());
            if !self.authorize(element.as_ref(), Some(&focus.activates.unwrap_or_else(shortcut))).await? {
                return Ok(frame);
            }
        }
    }

    /// Whether keys would go to the hidden field of a code editor or a terminal.
    pub async fn is_editor_focused(&self) -> Result<bool> {
        let (_, Some(element), _) = self.page.focus("").await? else { return Ok(false) };
        Ok(self.page.call_on(&element, ops::InspectField {}).await?.drawn_text.is_some())
    }

    /// The field that has the focus.
    pub async fn focused_field(&self) -> Result<Locator> {
        match self.page.focus("").await? {
            (_, Some(element), focus) => Ok(Locator::known(&element, &focus.label)),
            _ => fail!(
                InvalidArgs,
                "No field has the focus, so a target is needed: \"ref\", \"selector\", \"label\", or \"x\" and \"y\"."
            ),
        }
    }

    /// Tells a failure of the action from one that only shows what the action caused.
    pub fn conclude<T>(&self, outcome: Result<T>) -> Result<Completion<T>> {
        match outcome {
            Ok(value) => Ok(Completion::Done(value)),
            Err(error) if error.code() == Code::DialogOpen && self.dispatched => Ok(Completion::DialogOpened),
            Err(error) if error.code() == Code::DialogOpen => {
                Err(error.context("A dialog opened before the action was complete."))
            }
            Err(_) if self.dispatched && self.page.is_closed() => Ok(Completion::TabClosed),
            Err(error) => Err(error),
        }
    }
}
