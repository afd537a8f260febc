//! The most recent console messages of a tab.

use std::collections::VecDeque;

use serde::Serialize;

use crate::base::text::shorten;
use crate::engine::Level;

const MAX_MESSAGES: usize = 1000;
const MAX_MESSAGE_CHARS: usize = 2000;

#[derive(Clone, Serialize)]
pub(crate) struct ConsoleMessage {
    #[serde(skip)]
    pub number: u64,
    pub level: Level,
    pub text: String,
    /// How many times in a row the page said this.
    #[serde(skip_serializing_if = "is_one")]
    pub count: u64,
}

fn is_one(count: &u64) -> bool {
    *count == 1
}

#[derive(Default)]
pub(crate) struct ConsoleLog {
    messages: VecDeque<ConsoleMessage>,
    total: u64,
    /// The number of the newest message that was pushed out.
    last_dropped: u64,
}

impl ConsoleLog {
    pub fn push(&mut self, level: Level, text: &str) {
        self.total += 1;
        let text = shorten(text, MAX_MESSAGE_CHARS);
        if let Some(last) = self.messages.back_mut().filter(|last| last.level == level && last.text == text) {
            last.count += 1;
            last.number = self.total;
            return;
        }
        if self.messages.len() == MAX_MESSAGES {
            self.last_dropped = self.messages.pop_front().map_or(0, |oldest| oldest.number);
        }
        self.messages.push_back(ConsoleMessage { number: self.total, level, text, count: 1 });
    }

    pub fn after(&self, number: u64) -> impl Iterator<Item = &ConsoleMessage> {
        self.messages.iter().filter(move |message| message.number > number)
    }

    /// How many messages after `number` are no longer kept.
    pub fn lost_after(&self, number: u64) -> u64 {
        self.last_dropped.saturating_sub(number)
    }

    pub fn latest(&self) -> u64 {
        self.total
    }
}
