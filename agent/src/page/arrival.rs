//! Follows a navigation until its page can be read, or until it is clear that none will come.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::{Frame, Page};
use crate::browser::{Phase, Tab};
use crate::engine::{DownloadState, Failure, FailureKind, RequestId, Response};
use crate::error::fail;
use crate::text::quote;
use crate::{Code, Error, Result};

/// A page that can be read is not waited for longer than this.
const SLOW_LOAD: Duration = Duration::from_secs(3);
/// How long a page that says it is leaving may take to ask for the next.
pub(super) const DEPARTURE: Duration = Duration::from_secs(1);
const MAX_SCRIPTED_REDIRECTS: usize = 10;

#[derive(Deserialize)]
struct Readiness {
    loaded: bool,
    readable: bool,
    leaving: bool,
    pending: Vec<String>,
}

impl Page<'_> {
    /// Waits for the navigation under way, and for any that its page starts while loading.
    /// Gives the HTTP status, if there was one.
    pub async fn arrive(&self, patience: Duration) -> Result<Option<u16>> {
        let (started, deadline) = (Instant::now(), Instant::now() + patience);
        for _ in 0..MAX_SCRIPTED_REDIRECTS {
            let settled = |tab: &Tab| {
                (!tab.is_navigating()).then(|| tab.navigation.as_ref().map(|navigation| navigation.phase.clone()))
            };
            let Some(phase) = self.until(deadline.saturating_duration_since(Instant::now()), settled).await? else {
                let url = self
                    .look(|tab| tab.navigation.as_ref().map(|navigation| navigation.url.to_string()))?
                    .unwrap_or_default();
                fail!(
                    Timeout,
                    "{} did not answer within {} ms. Try again with a larger timeoutMs.",
                    quote(&url),
                    patience.as_millis()
                );
            };
            match phase {
                Some(Phase::Answered(Response::Failed(failure))) => return Err(navigation_error(&failure)),
                Some(Phase::Answered(Response::Stopped)) => {
                    fail!(NavigationFailed, "The load was stopped before the page came. Try again.")
                }
                Some(Phase::Answered(Response::Empty { status })) => {
                    self.warn(format!(
                        "The server answered {status} with no page, so the tab shows what it did before."
                    ));
                    return Ok(Some(status));
                }
                Some(Phase::Answered(Response::Download { id, status })) => {
                    self.await_download(id, deadline).await;
                    return Ok(Some(status));
                }
                _ if self.await_load(started, deadline).await? => return self.look(|tab| tab.status),
                _ => {}
            }
        }
        fail!(NavigationFailed, "The page sent the tab on {MAX_SCRIPTED_REDIRECTS} times without coming to rest.")
    }

    /// Gives what is still loading, from before this call, a moment to finish. How that ends is not this call's to report.
    pub async fn let_arrive(&self) -> Result<()> {
        if self.look(Tab::is_navigating)? {
            self.until(SLOW_LOAD, |tab| (!tab.is_navigating()).then_some(())).await?;
        }
        if self.look(|tab| tab.loading && tab.documents > tab.memory.awaited)? {
            self.await_load(Instant::now(), Instant::now() + SLOW_LOAD)
                .await
                .or_else(|error| if error.code == Code::Timeout { Ok(true) } else { Err(error) })?;
        }
        Ok(())
    }

    /// Waits for the document shown to load. `false` means that it gave way to another.
    pub(super) async fn await_load(&self, started: Instant, deadline: Instant) -> Result<bool> {
        let (navigations, documents) = self.look(|tab| (tab.navigations(), tab.documents))?;
        let moved_on = |tab: &Tab| (tab.navigations() != navigations || tab.documents != documents).then_some(());
        self.note(|tab| tab.memory.awaited = documents)?;
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            let patience = SLOW_LOAD.saturating_sub(started.elapsed()).max(Duration::from_millis(500)).min(left);
            let readiness = match self
                .run_within::<Readiness>(
                    &Frame::TOP,
                    "ready",
                    json!({"patience": patience.as_millis()}),
                    left + super::LEAST_PATIENCE,
                )
                .await
            {
                Ok(answered) => answered.value,
                Err(error) if error.code == Code::StaleRef => {
                    return self.until(DEPARTURE, moved_on).await.map(|_| false);
                }
                Err(error) => return Err(error),
            };
            if self.until(if readiness.leaving { DEPARTURE } else { Duration::ZERO }, moved_on).await?.is_some() {
                return Ok(false);
            }
            if readiness.readable {
                let open = self.look(|tab| tab.requests.values().map(|request| request.url.to_string()).collect())?;
                match (readiness.loaded, readiness.pending) {
                    (false, _) => self.warn_of_pending("The page is still loading", open),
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
                    "The page began to arrive but has shown nothing yet. Wait with browser_wait, or try again with a larger timeoutMs."
                );
            }
        }
    }

    pub(super) fn warn_of_pending(&self, what: &str, urls: Vec<String>) {
        let urls: Vec<_> = urls.iter().take(3).map(|url| quote(url)).collect();
        let named = if urls.is_empty() { String::new() } else { format!(" ({})", urls.join(", ")) };
        self.warn(format!("{what}{named}, so more may appear. browser_wait can wait for it."));
    }

    async fn await_download(&self, id: RequestId, deadline: Instant) {
        let ended = self.call.browser.until(|state| {
            state
                .downloads
                .iter()
                .any(|download| download.id == id && download.state != DownloadState::Running)
                .then_some(())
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
            "{url} was not loaded: {cause}. If you trust its issuer, start the browser with --ca-file; browser_policy can make an exception for one origin."
        )),
        FailureKind::Network => Code::NavigationFailed
            .because(format!("{url} could not be loaded: {cause}. Check the address, and that the server is running.")),
    }
}
