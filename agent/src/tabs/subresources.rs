//! The scripts, styles and frames that a tab has asked for. The engine hears of each before the proxy does.

use std::time::{Duration, Instant};

/// One that has not reached the proxy in this time was served from the cache.
const TIME_TO_REACH_PROXY: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(super) struct Subresources {
    count: u64,
    in_transit: usize,
    last_requested: Option<Instant>,
}

impl Subresources {
    pub fn requested(&mut self) {
        if self.time_in_transit().is_zero() {
            self.in_transit = 0;
        }
        self.count += 1;
        self.in_transit += 1;
        self.last_requested = Some(Instant::now());
    }

    pub fn reached_proxy(&mut self) {
        self.in_transit = self.in_transit.saturating_sub(1);
    }

    /// For how much longer one may yet reach the proxy.
    pub fn time_in_transit(&self) -> Duration {
        match self.last_requested {
            Some(time) if self.in_transit > 0 => TIME_TO_REACH_PROXY.saturating_sub(time.elapsed()),
            _ => Duration::ZERO,
        }
    }

    pub fn count(&self) -> u64 {
        self.count
    }
}
