//! Enters frames and closed shadow roots, and finds out whose each frame is.

use std::time::Duration;

use super::calls::handle_of;
use super::handle::Page;
use super::{MAX_FRAME_DEPTH, MIN_REPLY_TIMEOUT, Result};
use crate::base::geometry::{FramePoint, FrameRect, ViewportPoint, ViewportRect};
use crate::base::origin::Origin;
use crate::engine::{Command, EngineError, Reply, Script};
use crate::policy::ApprovalRequest;
use crate::rpc::{DocumentOp, OpReply, ops};
use crate::tabs::{Element, Frame};

const REMOVAL_CHECK: Duration = Duration::from_millis(30);
/// Each round can uncover hosts that are nested in the roots of the last.
const SHADOW_ROOT_ROUNDS: usize = 4;

impl Page<'_> {
    /// The frame inside an `<iframe>` element.
    pub async fn enter(&self, iframe: &Element) -> Result<Frame> {
        let script = self.script_for(&iframe.frame, &ops::GetElement {}, Some(handle_of(iframe)));
        match self.command(Command::FrameOf(script), self.reply_timeout()).await? {
            Ok(Reply::Frame(id)) => Ok(Frame::inside(iframe.clone(), id)),
            Ok(_) => Err(self.explain(EngineError::Gone)),
            Err(error) => Err(self.explain(error)),
        }
    }

    /// Runs an operation in the top frame, and then in each frame that can be seen and answers.
    pub async fn call_in_every_frame<O: DocumentOp + Clone>(&self, op: O) -> Result<Vec<(Frame, OpReply<O::Reply>)>> {
        let mut replies = Vec::new();
        let mut left = vec![Frame::TOP];
        while let Some(frame) = left.pop() {
            let reply = match self.call(&frame, op.clone()).await {
                Err(error) if !frame.is_top() && error.is_stale() => continue,
                reply => reply?,
            };
            if frame.depth() < MAX_FRAME_DEPTH
                && let Ok(OpReply { document, value: iframes }) = self.call_once(&frame, ops::Frames {}).await
            {
                for id in iframes.into_iter().rev() {
                    left.extend(self.enter(&Element { frame: frame.clone(), document, id }).await);
                }
            }
            replies.push((frame, reply));
        }
        Ok(replies)
    }

    /// Gives `None` if the frame is removed first. The engine does not report that, and never answers for it again.
    pub(super) async fn unless_removed<T>(&self, frame: &Frame, work: impl Future<Output = T>) -> Option<T> {
        let removal = async {
            loop {
                tokio::time::sleep(REMOVAL_CHECK).await;
                let probe = Script { frame: frame.id(), source: "0".to_owned(), timeout: MIN_REPLY_TIMEOUT };
                if let Err(EngineError::Gone) = self.env.browser.engine.call(self.tab, Command::Run(probe)).await {
                    break;
                }
            }
        };
        tokio::select! {
            biased;
            outcome = work => Some(outcome),
            () = removal, if !frame.is_top() => None,
        }
    }
    /// The engine lets no script replace or forge `location`.
    pub async fn origin_of(&self, frame: &Frame) -> Result<Option<Origin>> {
        let address = self.evaluate(frame, "location.href".to_owned(), self.reply_timeout()).await?;
        let address = address.map_err(|error| self.explain(error))?;
        Ok(address.as_str().and_then(|address| address.parse().ok()).as_ref().and_then(Origin::of))
    }

    /// A call that was allowed on one site is asked about again if its target turns out to be in another's frame.
    pub(super) async fn authorize_frame(&self, frame: &Frame) -> Result<()> {
        let authorizer = &self.env.authorizer;
        let Some(approved) = authorizer.site_approval().filter(|_| !frame.is_top()) else { return Ok(()) };
        let origin = self.origin_of(frame).await?;
        if origin != approved.origin {
            let request = ApprovalRequest { origin, ..approved };
            authorizer.authorize(request.clone()).await?;
            authorizer.move_site_approval(request);
        }
        Ok(())
    }

    /// Converts a rectangle from a frame's viewport to the tab's.
    pub(super) async fn rect_in_viewport(&self, frame: &Frame, mut rect: FrameRect) -> Result<ViewportRect> {
        let mut owner = frame.owner();
        while let Some(iframe) = owner {
            rect = self.call_on(iframe, ops::LocateViewport {}).await?.to_parent(rect);
            owner = iframe.frame.owner();
        }
        Ok(rect.cast_unit())
    }

    /// Converts a point from a frame's viewport to the tab's, scrolling each frame on the way to show it.
    pub(super) async fn point_in_viewport(&self, frame: &Frame, mut point: FramePoint) -> Result<ViewportPoint> {
        let mut owner = frame.owner();
        while let Some(iframe) = owner {
            point = self.call_on(iframe, ops::PointInParent { point: point.into() }).await?.into();
            owner = iframe.frame.owner();
        }
        Ok(point.cast_unit())
    }

    /// Shows the page script the closed shadow roots that the parser made, if the markup declared any.
    pub(super) async fn find_declared_roots(&self, frame: &Frame) -> Result<()> {
        for _ in 0..SHADOW_ROOT_ROUNDS {
            if !self.with_tab(|tab| tab.navigation.declares_closed_roots())? {
                break;
            }
            let script = self.script_for(frame, &ops::PossibleHosts {}, None);
            let roots = match self.command(Command::ShadowRootsOf(script), self.reply_timeout()).await? {
                Ok(Reply::ShadowRoots(roots)) if !roots.is_empty() => roots,
                _ => break,
            };
            self.call_once(frame, ops::AdoptShadowRoots { roots }).await?;
        }
        Ok(())
    }
}
