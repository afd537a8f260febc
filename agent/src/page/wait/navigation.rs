//! Follows a navigation until its page can be read, or until it is clear that none will come.

use std::time::Duration;

use tokio::time::Instant;
use url::Url;

use crate::base::error::fail;
use crate::base::text::quote;
use crate::engine::{DownloadState, Failure, FailureKind, RequestId, Response};
use crate::page::handle::Page;
use crate::page::{MIN_REPLY_TIMEOUT, Result};
use crate::rpc::ops;
use crate::tabs::{Frame, LoadPhase, Tab};
use crate::{Code, Error};

/// A page that can be read is not waited for longer than this.
const SLOW_LOAD: Duration = Duration::from_secs(3);
/// How long a page that says it is leaving may take to ask for the next.
pub(super) const NAVIGATION_START_TIMEOUT: Duration = Duration::from_secs(1);
const MAX_SCRIPTED_REDIRECTS: usize = 10;

impl Page<'_> {
    /// Waits for the navigation under way, and for any that its page starts while loading.
    /// Gives the HTTP status, if there was one.
    #[tracing::instrument(level = "debug", skip_all)]
    pub async fn wait_for_navigation(&self, timeout: Duration) -> Result<Option<u16>> {
        let (started, deadline) = (Instant::now(), Instant::now() + timeout);
        for _ in 0..MAX_SCRIPTED_REDIRECTS {
            let settled = |tab: &Tab| (!tab.navigation.is_navigating()).then(|| tab.navigation.phase().cloned());
            let Some(phase) = self.until(deadline.saturating_duration_since(Instant::now()), settled).await? else {
                let url = self.with_tab(|tab| tab.navigation.destination().map(Url::to_string))?.unwrap_or_default();
                fail!(
                    Timeout,
                    "{} did not answer within {} ms. Try again with a larger timeoutMs.",
                    quote(&url),
                    timeout.as_millis()
                );
            };
            match phase {
                Some(LoadPhase::Answered(Response::Failed(failure))) => return Err(navigation_error(&failure).into()),
                Some(LoadPhase::Answered(Response::Stopped)) => {
                    fail!(NavigationFailed, "The load was stopped before the page came. Try again.")
                }
                Some(LoadPhase::Answered(Response::Empty { status })) => {
                    self.warn(format!(
                        "The server answered {status} with no page, so the tab shows what it did before."
                    ));
                    return Ok(Some(status));
                }
                Some(LoadPhase::Answered(Response::Download { id, status })) => {
                    self.await_download(id, deadline).await;
                    return Ok(Some(status));
                }
                _ if self.await_load(started, deadline).await? => return self.with_tab(|tab| tab.navigation.status()),
                _ => {}
            }
        }
        fail!(NavigationFailed, "The page sent the tab on {MAX_SCRIPTED_REDIRECTS} times without coming to rest.")
    }

    /// Gives what is still loading, from before this call, a moment to finish. How that ends is not this call's to
    /// report.
    pub async fn wait_for_pending_load(&self) -> Result<()> {
        if self.with_tab(|tab| tab.navigation.is_navigating())? {
            self.until(SLOW_LOAD, |tab| (!tab.navigation.is_navigating()).then_some(())).await?;
        }
        if self
            .with_tab(|tab| tab.navigation.is_loading() && !tab.memory.has_awaited_load(tab.navigation.documents()))?
        {
            match self.await_load(Instant::now(), Instant::now() + SLOW_LOAD).await {
                Err(error) if error.code() != Code::Timeout => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    /// Waits for the document shown to load. `false` means that it gave way to another.
    #[tracing::instrument(level = "debug", skip_all)]
    pub(super) async fn await_load(&self, started: Instant, deadline: Instant) -> Result<bool> {
        let (loads, documents) = self.with_tab(|tab| (tab.navigation.loads(), tab.navigation.documents()))?;
        let moved_on =
            |tab: &Tab| (tab.navigation.loads() != loads || tab.navigation.documents() != documents).then_some(());
        self.with_tab_mut(|tab| tab.memory.set_awaited_load(documents))?;
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            let timeout = SLOW_LOAD.saturating_sub(started.elapsed()).max(Duration::from_millis(500)).min(left);
            let op = ops::Ready { timeout: timeout.as_millis() as u64 };
            let readiness = match self.call_within(&Frame::TOP, op, left + MIN_REPLY_TIMEOUT).await {
                Ok(reply) => reply.value,
                Err(error) if error.is_stale() => {
                    return self.until(NAVIGATION_START_TIMEOUT, moved_on).await.map(|_| false);
                }
                Err(error) => return Err(error),
            };
            if self
                .until(if readiness.leaving { NAVIGATION_START_TIMEOUT } else { Duration::ZERO }, moved_on)
                .await?
                .is_some()
            {
                return Ok(false);
            }
            if readiness.readable {
                let open = self.with_tab(|tab| tab.network.open_urls().map(Url::to_string).collect())?;
                match (readiness.loaded, readiness.pending) {
                    (false, _) => self.warn_of_pending("The page is still loading", open),
                    _ if readiness.blank => self.warn_of_pending("The page is still blank", open),
                    (true, pending) if !pending.is_empty() => {
                        self.warn_of_pending("The page still waits for an answer", pending)
                    }
                    _ => {}
                }
                return Ok(true);
            }
            if Instant::now() >= deadline {
                fail!(
                    Timeout,
                    "The page began to arrive but has shown nothing yet. Wait with browser_wait, or try again with a \
                     larger timeoutMs."
                );
            }
        }
    }

    pub(super) fn warn_of_pending(&self, what: &str, urls: Vec<String>) {
        let urls: Vec<_> = urls.iter().take(3).map(|url| quote(url)).collect();
        let named = if urls.is_empty() { String::new() } else { format!(" ({})", urls.join(", ")) };
        self.warn(format!("{what}{named}, so more may appear. browser_wait can wait for it."));
    }

    #[tracing::instrument(level = "debug", skip_all)]
    async fn await_download(&self, id: RequestId, deadline: Instant) {
        let ended = self.env.browser.tabs.until(|tabs| {
            tabs.downloads().any(|download| download.id == id && download.state != DownloadState::Running).then_some(())
        });
        if tokio::time::timeout_at(deadline, ended).await.is_err() {
            self.warn("A download has begun and is still running. browser_wait with download waits for it.");
        }
    }
}

fn navigation_error(Failure { url, kind, cause }: &Failure) -> Error {
    let url = quote(url.as_str());
    match kind {
        FailureKind::Blocked => Code::Blocked.because(format!("{url} is blocked: {cause}.")),
        FailureKind::Certificate => Code::NavigationFailed.because(format!(
            "{url} was not loaded: {cause}. If you trust its issuer, start the browser with --ca-file; browser_policy \
             can make an exception for one origin."
        )),
        FailureKind::Network => Code::NavigationFailed
            .because(format!("{url} could not be loaded: {cause}. Check the address, and that the server is running.")),
    }
}
