//! What concerns every frame of a page, and whose each one is.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::script::Answered;
use super::snapshot::MAX_FRAME_DEPTH;
use super::{Element, Frame, Page};
use crate::engine::{Command, Fault, Reply};
use crate::gate::{Call, Deed};
use crate::limits::{Effect, Origin};
use crate::{Code, Result};

const REMOVAL_CHECK: Duration = Duration::from_millis(30);

impl Page<'_> {
    /// Runs an operation in the top frame, and then in each that can be seen and answers.
    pub async fn ask_every_frame<T: DeserializeOwned>(
        &self,
        operation: &str,
        arguments: Value,
    ) -> Result<Vec<(Frame, Answered<T>)>> {
        let (mut answers, mut left) = (Vec::new(), vec![Frame::TOP]);
        while let Some(frame) = left.pop() {
            let answered = match self.ask(&frame, operation, arguments.clone()).await {
                Err(error) if frame.owner().is_some() && error.code == Code::StaleRef => continue,
                answered => answered?,
            };
            if let Ok(Answered { document, value: iframes }) = self.run::<Vec<u32>>(&frame, "frames", json!({})).await {
                for id in iframes.into_iter().rev().filter(|_| frame.depth() < MAX_FRAME_DEPTH) {
                    left.extend(self.enter(&Element { frame: frame.clone(), document, id }).await);
                }
            }
            answers.push((frame, answered));
        }
        Ok(answers)
    }

    /// Gives `None` if the frame is removed first. The engine does not report that, and never answers for it again.
    pub(super) async fn unless_removed<T>(&self, frame: &Frame, work: impl Future<Output = T>) -> Option<T> {
        let removal = async {
            loop {
                tokio::time::sleep(REMOVAL_CHECK).await;
                if let Err(Fault::Gone) = self.call.browser.engine.ask(self.tab, Command::UrlOf(frame.id())).await {
                    break;
                }
            }
        };
        tokio::select! {
            biased;
            outcome = work => Some(outcome),
            () = removal, if frame.owner().is_some() => None,
        }
    }

    /// From the engine, which no script can sway.
    pub async fn origin_of(&self, frame: &Frame) -> Result<Option<Origin>> {
        match self.command(Command::UrlOf(frame.id()), self.patience()).await?.map_err(|fault| self.explain(fault))? {
            Reply::Value(Value::String(url)) => Ok(url.parse().ok().as_ref().and_then(Origin::of)),
            _ => Ok(None),
        }
    }

    /// Lets a deed in `frame` go ahead if it is allowed and the page is still the one that was asked
    /// about. `true` means that the person was asked just now.
    pub async fn authorize(&self, effect: Effect, kind: &'static str, what: String, frame: &Frame) -> Result<bool> {
        if !self.call.would_ask(effect, kind)? {
            return Ok(false);
        }
        let (documents, origin) = (self.look(|tab| tab.documents)?, self.origin_of(frame).await?);
        let origin = origin.or(self.look(|tab| tab.url().and_then(Origin::of))?);
        let was_asked = self.call.authorize(Deed { effect, what, origin, kind: Some(kind) }).await?;
        if self.look(|tab| tab.documents)? == documents { Ok(was_asked) } else { Err(Call::page_changed()) }
    }
}
