//! Matches the requests that reach the proxy with the tabs that made them.
//!
//! The engine hears of each request, and its tab, just before Servo sends it, but cannot mark it.
//! So it leaves a `RequestInfo` under the URL. One that is served from the cache is never claimed, and expires.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use hermes_agent::base::ids::TabId;
use hermes_agent::engine::DownloadBehavior;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use url::{Position, Url};

const LIFETIME: Duration = Duration::from_secs(10);
const MAX_EXPECTED: usize = 2048;

#[derive(Clone)]
pub struct RequestInfo {
    pub tab: TabId,
    pub purpose: Purpose,
    /// For a document: cancelled by the engine to drop it, and by the proxy when none will come.
    pub navigation: CancellationToken,
    /// Cancelled when the tab closes. Servo would go on reading its responses.
    pub closed: CancellationToken,
    /// The `download` attribute of the link that was followed.
    pub download_as: Option<String>,
    /// The user wants it as a file. Whatever the answer, the page stays.
    pub is_only_saved: bool,
    /// The tab whose client must allow it, if it could change something.
    pub judged_by: Option<TabId>,
    /// What a debugging client wants done with a download.
    pub downloads: Option<DownloadBehavior>,
    pub(super) redirects: u8,
}

impl RequestInfo {
    pub fn new(tab: TabId, purpose: Purpose, navigation: &CancellationToken, closed: &CancellationToken) -> Self {
        Self {
            tab,
            purpose,
            navigation: navigation.clone(),
            closed: closed.clone(),
            download_as: None,
            is_only_saved: false,
            judged_by: None,
            downloads: None,
            redirects: 0,
        }
    }
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Purpose {
    Document,
    Frame,
    /// A script or a style sheet.
    Subresource,
    Other,
}

impl Purpose {
    pub fn is_navigation(self) -> bool {
        matches!(self, Self::Document | Self::Frame)
    }

    pub fn is_blocking(self) -> bool {
        matches!(self, Self::Frame | Self::Subresource)
    }
}

#[derive(Default)]
pub struct RequestMatcher(Mutex<VecDeque<(Instant, String, RequestInfo)>>);

impl RequestMatcher {
    pub fn expect(&self, url: &Url, info: RequestInfo) {
        let mut expected = self.0.lock();
        while expected.len() >= MAX_EXPECTED || expected.front().is_some_and(|(left, ..)| left.elapsed() > LIFETIME) {
            expected.pop_front();
        }
        expected.push_back((Instant::now(), key(url), info));
    }

    pub fn claim(&self, url: &Url, is_navigation: bool) -> Option<RequestInfo> {
        let (key, mut expected) = (key(url), self.0.lock());
        let is_for_url = |(left, expected_url, _): &(Instant, String, RequestInfo)| {
            *expected_url == key && left.elapsed() <= LIFETIME
        };
        // The newest first, since an older one is likelier to have been served from the cache.
        let alike =
            expected.iter().rposition(|entry| is_for_url(entry) && entry.2.purpose.is_navigation() == is_navigation);
        let position = alike
            .or_else(|| expected.iter().rposition(|entry| is_for_url(entry) && !entry.2.purpose.is_navigation()))?;
        expected.remove(position).map(|(.., info)| info)
    }
}

/// Without the scheme, which Servo may yet upgrade to https.
fn key(url: &Url) -> String {
    url[Position::BeforeHost..Position::AfterQuery].to_owned()
}
