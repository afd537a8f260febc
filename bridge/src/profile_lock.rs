//! One browser owns a profile, by a lock that the system releases however the process ends.

use std::fs::{File, TryLockError};
use std::time::{Duration, Instant};

use anyhow::Context;
use hermes_agent::base::profile::Profile;

const LOCK_FILE: &str = "lock";

const LOCK_TIMEOUT: Duration = Duration::from_millis(300);

/// The first line that a browser started by a client prints for it.
pub(crate) const READY: &str = "ready";

pub(crate) const OWNED: &str = "owned";

pub(crate) fn temporary_profile() -> anyhow::Result<Profile> {
    let dir = std::env::temp_dir().join(format!("hermes-profile-{}", hermes_agent::base::text::random_hex(8)));
    Profile::open(&dir).context("Cannot make a temporary profile")
}

/// The profile's lock, or `None` if a browser holds it.
pub(crate) fn try_lock(profile: &Profile) -> anyhow::Result<Option<File>> {
    let path = profile.file(LOCK_FILE);
    let cannot = || {
        format!(
            "Cannot lock {}. Check that the profile can be written, or choose another with --profile",
            path.display()
        )
    };
    let file = File::options().create(true).truncate(false).write(true).open(&path).with_context(cannot)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error).with_context(cannot),
    }
}

/// A browser that was just killed, or a client that looks whether one runs, holds the lock for a moment.
pub(crate) fn lock_with_retries(profile: &Profile) -> anyhow::Result<Option<File>> {
    let deadline = Instant::now() + LOCK_TIMEOUT;
    loop {
        match try_lock(profile)? {
            None if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(10)),
            lock => return Ok(lock),
        }
    }
}
