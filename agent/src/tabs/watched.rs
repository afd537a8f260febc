//! A value behind a lock, whose changes can be waited for.

use parking_lot::{Mutex, MutexGuard};
use tokio::sync::watch;

pub(crate) struct Watched<T> {
    value: Mutex<T>,
    changed: watch::Sender<()>,
}

impl<T> Watched<T> {
    pub fn new(value: T) -> Self {
        Self { value: Mutex::new(value), changed: watch::Sender::new(()) }
    }

    /// Another value with the same signal: whoever waits on one also wakes for the other.
    pub fn sharing_signal<U>(&self, value: U) -> Watched<U> {
        Watched { value: Mutex::new(value), changed: self.changed.clone() }
    }

    /// For reading, or for a change that nobody waits for.
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.value.lock()
    }

    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let result = change(&mut self.value.lock());
        self.notify();
        result
    }

    pub fn notify(&self) {
        self.changed.send_replace(());
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    /// Waits until `check` returns something.
    pub async fn until<R>(&self, mut check: impl FnMut(&T) -> Option<R>) -> R {
        let mut changes = self.changes();
        loop {
            if let Some(found) = check(&self.lock()) {
                return found;
            }
            // The sender lives in `self`, so this cannot fail.
            let _ = changes.changed().await;
        }
    }
}
