//! The process that owns a profile: how it starts, and what it tells the client that started it.

use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use hermes_agent::base::profile::Profile;
use hermes_agent::gate::Gate;
use hermes_agent::storage::Settings;
use tokio::sync::mpsc::UnboundedSender;
use url::Url;

pub use crate::control::{DesktopVariables, ShowRequest};
pub use crate::lifetime::Lifetime;
pub use crate::listeners::Listeners;
use crate::options::{Flags, Options, ProfileChoice};
use crate::platform;
use crate::profile_lock::{OWNED, READY, lock_with_retries, temporary_profile};

/// A request to be the browser.
pub struct Launch {
    pub(crate) flags: Flags,
    /// The URLs to show, if there is to be a window.
    pub window: Option<Vec<Url>>,
    pub(crate) lifetime: Lifetime,
    /// The profile was made for this run by the client that started it.
    pub(crate) discards_profile: bool,
    /// It keeps nothing, and takes only its settings, bookmarks and download folder from the profile.
    pub(crate) is_private: bool,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "A browser is already running on the profile {}. Use it as it is, end it with `hermes-browser stop`, or choose \
     another --profile.",
    .0.display()
)]
pub(crate) struct AlreadyOwned(PathBuf);

impl Launch {
    /// Whether a user waits for the window, rather than a client.
    pub fn is_for_user(&self) -> bool {
        self.window.is_some() && self.lifetime == Lifetime::UntilStopped
    }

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
    /// The profile that a private window was opened from.
    private_of: Option<Profile>,
    flags: Flags,
    options: Options,
    settings: Settings,
    notices: Vec<String>,
    lifetime: Lifetime,
    discards_profile: bool,
    _lock: File,
}

impl Owner {
    pub fn claim(launch: Launch) -> anyhow::Result<Self> {
        let (profile, is_temporary, private_of) = match launch.flags.profile_choice()? {
            ProfileChoice::Persistent(profile) if launch.is_private => (temporary_profile()?, true, Some(profile)),
            ProfileChoice::Persistent(profile) => (profile, false, None),
            ProfileChoice::Temporary => (temporary_profile()?, true, None),
        };
        let lock = lock_with_retries(&profile)?.ok_or_else(|| AlreadyOwned(profile.dir().to_owned()))?;
        let (settings, mut notices) = match &private_of {
            Some(users) => (Settings::peek(users)?, Vec::new()),
            None => Settings::load(&profile)?,
        };
        let flags = launch.flags.resolved()?;
        let mut options =
            Options::merge(flags.clone(), &settings, private_of.as_ref().unwrap_or(&profile), &mut notices)?;
        if launch.is_private {
            options.ports.clear();
            options.debugging_port = None;
        }
        platform::raise_descriptor_limit();
        Ok(Self {
            private_of: launch.is_private.then(|| private_of.unwrap_or_else(|| profile.clone())),
            profile,
            flags,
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

    pub fn is_private(&self) -> bool {
        self.private_of.is_some()
    }

    /// Where the settings, the bookmarks and the downloads are.
    pub fn users_profile(&self) -> &Profile {
        self.private_of.as_ref().unwrap_or(&self.profile)
    }

    /// The command line of a private window, which has this browser's proxy and limits.
    pub fn private_window_arguments(&self) -> Vec<OsString> {
        let own = ["--private".into(), "--profile".into(), self.users_profile().dir().into()];
        own.into_iter().chain(self.flags.for_browser()).collect()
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

    /// Binds the control socket and the HTTP bridge. `announce` is told what the user should know.
    pub async fn open_listeners(
        &self,
        gate: Gate,
        window: UnboundedSender<ShowRequest>,
        announce: impl Fn(String),
    ) -> anyhow::Result<Listeners> {
        Listeners::open(&self.profile, &self.options, self.lifetime, gate, window, announce).await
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
