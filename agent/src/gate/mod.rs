//! The only way to run a tool: check the arguments, judge the effect, run, bound the result.

mod arguments;
mod call;
mod client;
mod paging;
mod risk;

use std::collections::VecDeque;
use std::sync::Arc;

pub(crate) use call::Call;
use client::Identity;
pub use client::{Client, ClientId, Terms};
use parking_lot::Mutex;
pub(crate) use risk::is_high_risk;

use crate::browser::Browser;

/// Named clients never say goodbye, so the one unused for longest makes room.
const MAX_NAMED_CLIENTS: usize = 256;

#[derive(Clone)]
pub struct Gate {
    browser: Arc<Browser>,
    named: Arc<Mutex<VecDeque<Arc<Identity>>>>,
}

impl Gate {
    pub fn new(browser: Arc<Browser>) -> Self {
        Self { browser, named: Arc::default() }
    }

    /// A client that lasts as long as its connection. Dropping it lets go of its tab.
    pub fn connect(&self, label: &str) -> Client {
        Client::new(Identity::new(self.browser.clone(), label))
    }

    /// The client that every caller who gives this name shares, from one call to the next.
    pub fn named(&self, name: &str) -> Client {
        let mut named = self.named.lock();
        let known =
            named.iter().position(|identity| *identity.name.lock() == name).and_then(|position| named.remove(position));
        let identity = known.unwrap_or_else(|| Identity::new(self.browser.clone(), name));
        named.push_front(identity.clone());
        named.truncate(MAX_NAMED_CLIENTS);
        Client::new(identity)
    }
}
