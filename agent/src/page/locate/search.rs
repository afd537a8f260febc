//! Finds the element that a locator names, in any frame.

use std::time::{Duration, Instant};

use futures_util::future::{BoxFuture, join_all};

use super::target::{Located, Locator};
use crate::Code;
use crate::base::error::fail;
use crate::base::geometry::{FramePoint, ViewportPoint};
use crate::page::error::PageError;
use crate::page::handle::Page;
use crate::page::{MAX_FRAME_DEPTH, MIN_REPLY_TIMEOUT, Result};
use crate::rpc::{FindResult, FoundElement, Query, ops};
use crate::tabs::{Element, Frame};

const MAX_CANDIDATES: usize = 10;
/// No match that can be seen has a rank this high.
const HIDDEN_RANK: i32 = 50;
const FADE_IN_TIMEOUT: Duration = Duration::from_secs(1);

/// The best matches in a frame and the frames under it.
struct Matches {
    rank: i32,
    total: usize,
    first: Vec<(Element, FoundElement)>,
}

impl Page<'_> {
    /// The element, once it is there.
    pub async fn locate(&self, locator: &Locator) -> Result<Located> {
        self.retry_until_timeout(locator, || self.locate_now(locator)).await
    }

    pub async fn locate_now(&self, locator: &Locator) -> Result<Located> {
        let located = match locator {
            Locator::Ref(number) => self.recall(*number).await?,
            Locator::Query(query, index) => self.choose(locator, query, *index).await?,
            Locator::Point(point) => self.element_at(*point).await?,
            Locator::Known(located) => return Ok(located.clone()),
        };
        self.authorize_frame(&located.element.frame).await?;
        if self.env.logs_targets {
            let fingerprint = self.call_on(&located.element, ops::Fingerprint {}).await?;
            self.env.log.lock().fingerprints.insert(locator.to_string(), fingerprint);
        }
        Ok(located)
    }

    /// Whether anything that a user could see matches.
    pub async fn is_shown(&self, selector: &str) -> Result<bool> {
        let query = Query { selector: Some(selector.to_owned()), ..Query::default() };
        Ok(self.search(Frame::TOP, &query, 1).await?.rank < HIDDEN_RANK)
    }

    /// Many pages copy a field's value into an attribute, where it could be matched letter by letter.
    fn check_selector(&self, selector: &str) -> Result<()> {
        if ["^=", "$=", "*=", "~=", "|="].iter().any(|operator| selector.contains(operator))
            && self.with_tab(|tab| tab.isolation.holds_login())?
        {
            fail!(
                Denied,
                "This page holds a saved login, so a selector may not match part of an attribute. Use a ref or a text."
            );
        }
        Ok(())
    }

    async fn recall(&self, number: u32) -> Result<Located> {
        let stale = |error: PageError| PageError::Failed(error.naming(&format!("e{number}")));
        if let Some(element) = self.with_tab(|tab| tab.memory.element(number).cloned())? {
            let found = self.call_on(&element, ops::Recall {}).await.map_err(stale)?;
            return Ok(Located { element, label: found.label, exactly: None });
        }
        let browser = &self.env.browser;
        if let Some(other) = browser.tabs.lock().all().iter().find(|tab| tab.memory.element(number).is_some()) {
            fail!(
                NotFound,
                "e{number} is in tab {}, not tab {}. Pass that tabId, or call browser_read here.",
                other.id(),
                self.tab
            );
        }
        if !browser.ref_counter.has_issued(number) {
            fail!(NotFound, "No element has the ref e{number}. Call browser_read to see the page's refs.");
        }
        Err(stale(PageError::DocumentReplaced))
    }

    async fn element_at(&self, point: ViewportPoint) -> Result<Located> {
        let mut frame = Frame::TOP;
        let mut point: FramePoint = point.cast_unit();
        loop {
            let reply = self.call(&frame, ops::ElementAt { point: point.into() }).await?;
            let element = Element { frame, document: reply.document, id: reply.value.id };
            match reply.value.frame {
                Some(inside) if element.frame.depth() < MAX_FRAME_DEPTH => {
                    point = inside.to_child(point);
                    frame = self.enter(&element).await?;
                }
                _ => return Ok(Located { element, label: reply.value.label, exactly: Some(point) }),
            }
        }
    }

    async fn choose(&self, locator: &Locator, query: &Query, index: Option<usize>) -> Result<Located> {
        let take = index.map_or(MAX_CANDIDATES, |index| index.saturating_add(1));
        let mut matches = self.search(Frame::TOP, query, take).await?;
        // Of several that cannot be seen, one may be in a dialog that is fading in.
        let deadline = Instant::now() + self.time_left().min(FADE_IN_TIMEOUT);
        while matches.total > 1 && index.is_none() && matches.rank >= HIDDEN_RANK && Instant::now() < deadline {
            self.next_change().await?;
            matches = self.search(Frame::TOP, query, take).await?;
        }
        let Matches { total, first, .. } = matches;
        if total > 1 && index.is_none() {
            let mut list = String::new();
            for (index, (element, found)) in first.iter().take(MAX_CANDIDATES).enumerate() {
                let around = found.around.as_deref().unwrap_or_default();
                list += &format!("\n{index}: {} [e{}]{around}", found.label, self.ref_of(element)?);
            }
            let message = format!("{total} elements match {locator}. Pass one's ref, or its index:");
            return Err(Code::Ambiguous.because(message).with_page_data(list).into());
        }
        match first.into_iter().nth(index.unwrap_or(0)) {
            Some((element, found)) => Ok(Located { element, label: found.label, exactly: None }),
            None => fail!(NotFound, "Nothing matches {locator}."),
        }
    }

    fn search<'a>(&'a self, frame: Frame, query: &'a Query, take: usize) -> BoxFuture<'a, Result<Matches>> {
        Box::pin(async move {
            self.check_selector(query.selector.as_deref().unwrap_or_default())?;
            self.find_declared_roots(&frame).await?;
            let op = ops::Find { query: query.clone(), take };
            let reply = match frame.owner() {
                None => self.call(&frame, op).await?,
                Some(_) => self.call_within(&frame, op, MIN_REPLY_TIMEOUT).await?,
            };
            let FindResult { rank, total, matches, frames } = reply.value;
            let element = |id| Element { frame: frame.clone(), document: reply.document, id };
            let mut best =
                Matches { rank, total, first: matches.into_iter().map(|found| (element(found.id), found)).collect() };

            let iframes = if frame.depth() < MAX_FRAME_DEPTH { frames } else { Vec::new() };
            let searches: Vec<_> = iframes
                .into_iter()
                .map(element)
                .map(|iframe| async move { self.search(self.enter(&iframe).await?, query, take).await })
                .collect();
            // A frame that cannot be searched has no match to offer.
            for inner in join_all(searches).await.into_iter().flatten() {
                if inner.rank < best.rank {
                    best = inner;
                } else if inner.rank == best.rank {
                    best.total += inner.total;
                    best.first.extend(inner.first);
                }
            }
            Ok(best)
        })
    }
}
