//! Where a key would go.

use serde::Deserialize;
use serde_json::{Value, json};

use super::action::Activation;
use super::{Element, Frame, LEAST_PATIENCE, Page};
use crate::{Code, Result};

const FOCUS_LOOKS: usize = 10;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Focus {
    id: Option<u32>,
    pub label: String,
    is_frame: bool,
    #[serde(default)]
    pub holds_secret: bool,
    pub activates: Option<Activation>,
    /// The document's iframes, if none of its elements has the focus.
    #[serde(default)]
    frames: Vec<u32>,
}

impl Page<'_> {
    /// The frame and the element that `key` would go to.
    pub(super) async fn focus(&self, key: &str) -> Result<(Frame, Option<Element>, Focus)> {
        let mut frame = Frame::TOP;
        loop {
            let answered = self.ask::<Focus>(&frame, "focused", json!({"key": key})).await?;
            let focus = answered.value;
            let element = |id: u32| Element { frame: frame.clone(), document: answered.document, id };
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
                let has_focus = self.run_within::<bool>(&frame, "hasFocus", json!({}), LEAST_PATIENCE).await?.value;
                Result::<Option<Frame>>::Ok(has_focus.then_some(frame))
            };
            match asking.await {
                Ok(None) => {}
                // A stuck advertisement must not keep keys from the page.
                Err(error) if matches!(error.code, Code::StaleRef | Code::Timeout | Code::ScriptError) => {}
                found => return found,
            }
        }
        Ok(None)
    }

    /// Runs an operation that focuses the element, and gives whether keys would now go to it. The frames around
    /// it hear of that a moment later, and until then a key would be judged by what they had in focus.
    pub async fn give_focus(&self, element: &Element, operation: &str, arguments: Value) -> Result<bool> {
        if !self.ask_element::<bool>(element, operation, arguments).await? {
            return Ok(false);
        }
        for _ in 0..FOCUS_LOOKS {
            if element.frame.owner().is_none() || self.focus("").await?.0.id() == element.frame.id() {
                return Ok(true);
            }
            self.next_change().await?;
        }
        Ok(false)
    }
}
