//! Gives freed memory back to the system once a process has gone quiet. The allocator would keep what the largest page
//! took.

use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;

const QUIET: Duration = Duration::from_secs(1);
/// A process that is never quiet is trimmed after this many documents.
const MAX_DOCUMENTS_UNTRIMMED: usize = 20;

pub struct Trimmer(SyncSender<()>);

impl Trimmer {
    pub fn start() -> Self {
        let (sender, documents) = mpsc::sync_channel(1);
        std::thread::spawn(move || {
            while documents.recv().is_ok() {
                let _ = (0..MAX_DOCUMENTS_UNTRIMMED).try_for_each(|_| documents.recv_timeout(QUIET));
                crate::platform::release_freed_memory();
            }
        });
        Self(sender)
    }

    /// Called whenever a document comes or goes.
    pub fn schedule(&self) {
        // If the channel is full, the thread has yet to hear of an earlier one.
        let _ = self.0.try_send(());
    }
}
