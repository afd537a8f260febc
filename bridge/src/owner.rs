//! One browser owns a profile, by a lock that the system lets go of however the process ends.

use std::fs::{File, TryLockError};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Context;
use hermes_agent::gate::Gate;
use hermes_agent::profile::{Profile, Settings};
use url::Url;

pub use crate::lifetime::Lifetime;
use crate::options::{Flags, Options, Place};
use crate::platform;
pub use crate::surfaces::Surfaces;

const LOCK_FILE: &str = "lock";
const LOCK_PATIENCE: Duration = Duration::from_millis(300);
/// The first line that a browser started by a client prints for it.
pub(crate) const READY: &str = "ready";
pub(crate) const OWNED: &str = "owned";

/// Brings the window to the front, with a new tab for each URL.
pub type ShowInWindow = Box<dyn Fn(Vec<Url>) + Send + Sync>;

/// A request to be the browser.
pub struct Launch {
    pub(crate) flags: Flags,
    /// The URLs to show, if there is to be a window.
    pub window: Option<Vec<Url>>,
    pub(crate) lifetime: Lifetime,
    /// The profile was made for this run by the client that started it.
    pub(crate) discards_profile: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("A browser is already running on the profile {}. Use it as it is, end it with `hermes-browser stop`, or choose another --profile.", .0.display())]
pub(crate) struct AlreadyOwned(PathBuf);

impl Launch {
    pub fn reporter(&self) -> Reporter {
        Reporter { client_waits: self.lifetime != Lifetime::UntilStopped }
    }
}

/// Tells whoever started the browser how that went.
pub struct Reporter {
    client_waits: bool,
}

impl Reporter {
    pub fn ready(&mut self) {
        self.tell_client(READY);
    }

    pub fn fail(&mut self, error: &anyhow::Error) -> ExitCode {
        let is_race_lost = error.is::<AlreadyOwned>() && self.client_waits;
        if !is_race_lost {
            eprintln!("hermes-browser: {error:#}");
        }
        self.tell_client(&if is_race_lost { OWNED.to_owned() } else { format!("{error:#}").replace('\n', " ") });
        ExitCode::FAILURE
    }

    fn tell_client(&mut self, line: &str) {
        if std::mem::take(&mut self.client_waits) {
            // A client that has died needs no telling.
            let _ = writeln!(std::io::stdout(), "{line}");
        }
        // The engine prints now and then, and the pipe may have no reader by then.
        platform::send_stdout_to_stderr();
    }
}

pub struct Owner {
    profile: Profile,
    options: Options,
    settings: Settings,
    notices: Vec<String>,
    lifetime: Lifetime,
    discards_profile: bool,
    _lock: File,
}

impl Owner {
    pub fn claim(launch: Launch) -> anyhow::Result<Self> {
        let (profile, is_temporary) = match launch.flags.place()? {
            Place::Lasting(profile) => (profile, false),
            Place::Temporary => (temporary_profile()?, true),
        };
        let lock = lock_soon(&profile)?.ok_or_else(|| AlreadyOwned(profile.dir().to_owned()))?;
        let (settings, mut notices) = Settings::load(&profile)?;
        let options = Options::merge(launch.flags.resolved()?, &settings, &profile, &mut notices)?;
        platform::raise_descriptor_limit();
        Ok(Self {
            profile,
            options,
            settings,
            notices,
            lifetime: launch.lifetime,
            discards_profile: is_temporary || launch.discards_profile,
            _lock: lock,
        })
    }

    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    pub fn is_temporary(&self) -> bool {
        self.discards_profile
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// Binds the control socket and the HTTP bridge. `announce` is told what the person should know.
    pub async fn open_surfaces(
        &self,
        gate: Gate,
        window: Option<ShowInWindow>,
        announce: impl Fn(String),
    ) -> anyhow::Result<Surfaces> {
        Surfaces::open(&self.profile, &self.options, self.lifetime, gate, window, announce).await
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        if self.discards_profile
            && let Err(error) = std::fs::remove_dir_all(self.profile.dir())
        {
            eprintln!(
                "hermes-browser: the temporary profile {} could not be deleted: {error}",
                self.profile.dir().display()
            );
        }
    }
}

pub(crate) fn temporary_profile() -> anyhow::Result<Profile> {
    let dir = std::env::temp_dir().join(format!("hermes-profile-{}", hermes_agent::text::random_hex(8)));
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
fn lock_soon(profile: &Profile) -> anyhow::Result<Option<File>> {
    let give_up = Instant::now() + LOCK_PATIENCE;
    loop {
        match try_lock(profile)? {
            None if Instant::now() < give_up => std::thread::sleep(Duration::from_millis(10)),
            lock => return Ok(lock),
        }
    }
}
