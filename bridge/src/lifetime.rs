//! When a browser that a client started ends by itself.

use std::time::Duration;

use tokio::sync::watch;

const IDLE_LIMIT: Duration = Duration::from_secs(30 * 60);
/// How long the client that started the browser has to connect.
const FIRST_CLIENT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, clap::ValueEnum)]
pub enum Lifetime {
    #[default]
    UntilStopped,
    /// Until its last client has gone.
    WhileClients,
    /// Until it has been unused for half an hour.
    WhileUsed,
}

#[derive(Clone, Copy, Default)]
struct Use {
    present: usize,
    ever_used: bool,
    stop: bool,
}

/// Counts who is using the browser.
#[derive(Clone, Default)]
pub(crate) struct Usage(watch::Sender<Use>);

/// One connection, one HTTP call, or a window that was opened later.
pub struct UsageGuard(Usage);

impl Drop for UsageGuard {
    fn drop(&mut self) {
        self.0.0.send_modify(|usage| usage.present -= 1);
    }
}

impl Usage {
    pub fn enter(&self) -> UsageGuard {
        self.0.send_modify(|usage| {
            usage.present += 1;
            usage.ever_used = true;
        });
        UsageGuard(self.clone())
    }

    pub fn stop(&self) {
        self.0.send_modify(|usage| usage.stop = true);
    }

    pub async fn ended(&self, lifetime: Lifetime) {
        let mut changes = self.0.subscribe();
        loop {
            let now = *changes.borrow_and_update();
            let timeout = match lifetime {
                _ if now.stop => return,
                Lifetime::WhileClients if now.present == 0 && now.ever_used => return,
                Lifetime::WhileClients if now.present == 0 => FIRST_CLIENT,
                Lifetime::WhileUsed if now.present == 0 => IDLE_LIMIT,
                _ => Duration::MAX,
            };
            if tokio::time::timeout(timeout, changes.changed()).await.is_err() {
                return;
            }
        }
    }
}
