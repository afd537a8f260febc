//! Tries a step again as the page changes.

use std::time::Duration;

use crate::Code;
use crate::base::error::fail;
use crate::page::error::{PageError, unless_stale};
use crate::page::handle::Page;
use crate::page::locate::target::Locator;
use crate::page::{MIN_REPLY_TIMEOUT, Result};
use crate::rpc::ops;
use crate::tabs::Frame;

/// Styles and shadow roots change without the page script seeing it, so it looks again this often.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

impl Page<'_> {
    /// Repeats `attempt` for as long as its element is missing or cannot be acted on yet.
    pub async fn retry_until_timeout<T, F: Future<Output = Result<T>>>(
        &self,
        locator: &Locator,
        attempt: impl Fn() -> F,
    ) -> Result<T> {
        loop {
            let not_actionable = match attempt().await {
                Err(PageError::Failed(error)) if error.code == Code::NotActionable => Some(error.message),
                Err(error) if locator.is_query() && (error.is_stale() || error.code() == Code::NotFound) => None,
                outcome => return outcome,
            };
            let reason = not_actionable.as_deref().unwrap_or("nothing matches");
            tracing::debug!(reason = %self.env.secrets.storage_redactor().text(reason), "waiting for the target");
            if self.time_left().is_zero() {
                let waited = self.timeout().as_millis();
                match not_actionable {
                    Some(reason) => fail!(
                        NotActionable,
                        "{reason}, and stayed so for {waited} ms. Deal with that first, or raise timeoutMs."
                    ),
                    None => fail!(
                        NotFound,
                        "Nothing matches {locator} after {waited} ms. Call browser_read to see what the page has, and \
                         use a ref."
                    ),
                }
            }
            self.next_change().await?;
        }
    }

    /// Returns when the page may have changed.
    pub async fn next_change(&self) -> Result<()> {
        let wait = self.time_left().min(POLL_INTERVAL);
        let op = ops::NextChange { timeout: wait.as_millis() as u64 };
        unless_stale(self.call_within(&Frame::TOP, op, self.reply_timeout().max(wait + MIN_REPLY_TIMEOUT)).await)
            .map(drop)
    }
}
