//! Where a key would go.

use crate::Code;
use crate::page::handle::Page;
use crate::page::{MIN_REPLY_TIMEOUT, Result};
use crate::rpc::{ElementOp, Focus, ops};
use crate::tabs::{Element, Frame};

const MAX_FOCUS_CHECKS: usize = 10;

impl Page<'_> {
    /// The frame and the element that `key` would go to.
    pub(super) async fn focus(&self, key: &str) -> Result<(Frame, Option<Element>, Focus)> {
        let mut frame = Frame::TOP;
        loop {
            let reply = self.call(&frame, ops::Focused { key: key.to_owned() }).await?;
            let focus = reply.value;
            let element = |id: u32| Element { frame: frame.clone(), document: reply.document, id };
            let inner = match focus.id {
                Some(iframe) if focus.is_frame => Some(self.enter(&element(iframe)).await?),
                _ => self.focused_among(focus.frames.iter().copied().map(element).collect()).await?,
            };
            match inner {
                Some(inner) => frame = inner,
                None => return Ok((frame.clone(), focus.id.map(element), focus)),
            }
        }
    }

    /// When the focus moves two frames down at once, the engine does not tell the documents above which iframe has it.
    async fn focused_among(&self, iframes: Vec<Element>) -> Result<Option<Frame>> {
        for iframe in iframes {
            let asking = async {
                let frame = self.enter(&iframe).await?;
                let has_focus = self.call_within(&frame, ops::HasFocus {}, MIN_REPLY_TIMEOUT).await?.value;
                Result::<Option<Frame>>::Ok(has_focus.then_some(frame))
            };
            match asking.await {
                Ok(None) => {}
                // A stuck advertisement must not keep keys from the page.
                Err(error) if matches!(error.code(), Code::StaleRef | Code::Timeout | Code::ScriptError) => {}
                found => return found,
            }
        }
        Ok(None)
    }

    /// Runs an operation that focuses the element, and gives whether keys would now go to it. The frames around
    /// it hear of that a moment later, and until then a key would be judged by what they had in focus.
    pub async fn give_focus(&self, element: &Element, op: impl ElementOp<Reply = bool>) -> Result<bool> {
        if !self.call_on(element, op).await? {
            return Ok(false);
        }
        for _ in 0..MAX_FOCUS_CHECKS {
            if element.frame.owner().is_none() || self.focus("").await?.0.id() == element.frame.id() {
                return Ok(true);
            }
            self.next_change().await?;
        }
        Ok(false)
    }
}
