//! The scripts, styles and frames that a tab has asked for. The engine hears of each before the relay does.

use std::time::{Duration, Instant};

use url::Url;

use crate::engine::RequestId;

/// One that has not reached the relay in this time was served from the cache.
const WAY_TO_RELAY: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(crate) struct Parts {
    pub asked: u64,
    /// The one that the relay finished last, which the page may not have yet.
    pub last_fetched: Option<(RequestId, Url)>,
    on_the_way: usize,
    last_asked: Option<Instant>,
}

impl Parts {
    pub fn note_asked(&mut self) {
        if self.time_on_the_way().is_zero() {
            self.on_the_way = 0;
        }
        self.asked += 1;
        self.on_the_way += 1;
        self.last_asked = Some(Instant::now());
    }

    pub fn note_at_relay(&mut self) {
        self.on_the_way = self.on_the_way.saturating_sub(1);
    }

    /// For how much longer one may yet reach the relay.
    pub fn time_on_the_way(&self) -> Duration {
        let asked = self.last_asked.filter(|_| self.on_the_way > 0);
        asked.map_or(Duration::ZERO, |asked| WAY_TO_RELAY.saturating_sub(asked.elapsed()))
    }
}
