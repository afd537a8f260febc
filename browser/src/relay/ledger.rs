//! Matches the requests that reach the relay with the tabs that made them.
//!
//! The engine hears of each request, and its tab, just before Servo sends it, but cannot mark it.
//! So it leaves a ticket under the URL. One that is served from the cache is never claimed, and expires.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use hermes_agent::engine::TabId;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use url::{Position, Url};

const LIFETIME: Duration = Duration::from_secs(10);
const MAX_TICKETS: usize = 2048;

#[derive(Clone)]
pub struct Ticket {
    pub tab: TabId,
    pub purpose: Purpose,
    /// For a document: cancelled by the engine to drop it, and by the relay when none will come.
    pub navigation: CancellationToken,
    /// The `download` attribute of the link that was followed.
    pub download_as: Option<String>,
    pub(super) redirects: u8,
}

impl Ticket {
    pub fn new(tab: TabId, purpose: Purpose, navigation: &CancellationToken) -> Self {
        Self { tab, purpose, navigation: navigation.clone(), download_as: None, redirects: 0 }
    }
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Purpose {
    Document,
    Frame,
    /// A script or a style sheet.
    PagePart,
    Other,
}

impl Purpose {
    pub fn is_navigation(self) -> bool {
        matches!(self, Self::Document | Self::Frame)
    }

    pub fn builds_page(self) -> bool {
        matches!(self, Self::Frame | Self::PagePart)
    }
}

#[derive(Default)]
pub struct Ledger(Mutex<VecDeque<(Instant, String, Ticket)>>);

impl Ledger {
    pub fn expect(&self, url: &Url, ticket: Ticket) {
        let mut tickets = self.0.lock();
        while tickets.len() >= MAX_TICKETS || tickets.front().is_some_and(|(left, ..)| left.elapsed() > LIFETIME) {
            tickets.pop_front();
        }
        tickets.push_back((Instant::now(), key(url), ticket));
    }

    pub fn claim(&self, url: &Url, is_navigation: bool) -> Option<Ticket> {
        let (key, mut tickets) = (key(url), self.0.lock());
        let is_for_url =
            |(left, ticketed, _): &(Instant, String, Ticket)| *ticketed == key && left.elapsed() <= LIFETIME;
        // The newest first, since an older one is likelier to have been served from the cache.
        let alike =
            tickets.iter().rposition(|entry| is_for_url(entry) && entry.2.purpose.is_navigation() == is_navigation);
        let position = alike
            .or_else(|| tickets.iter().rposition(|entry| is_for_url(entry) && !entry.2.purpose.is_navigation()))?;
        tickets.remove(position).map(|(.., ticket)| ticket)
    }
}

/// Without the scheme, which Servo may yet upgrade to https.
fn key(url: &Url) -> String {
    url[Position::BeforeHost..Position::AfterQuery].to_owned()
}
