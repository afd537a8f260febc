//! Joins the browser that owns a profile, starting one first if there is none.

use std::io::BufRead;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use clap::ValueEnum;
use hermes_agent::base::profile::Profile;
use hermes_agent::gate::ClientOptions;

use super::{Connection, Hello, PROTOCOL};
use crate::lifetime::Lifetime;
use crate::options::{Flags, ProfileChoice};
use crate::platform;
use crate::profile_lock::{self, OWNED, READY};

/// How long a browser that holds the lock may take to start listening, or to end.
const TIMEOUT: Duration = Duration::from_secs(20);
const RETRY: Duration = Duration::from_millis(15);
const LOG_FILE: &str = "browser.log";
const MAX_LOG_BYTES: u64 = 1 << 20;

pub(crate) struct Connector {
    flags: Flags,
    pub profile: Profile,
    is_temporary: bool,
    lifetime: Lifetime,
    /// Whether a browser that it starts has a window.
    pub headed: bool,
    pub hello: Hello,
}

impl Connector {
    /// `lifetime` is for a browser that this client has to start.
    pub fn new(flags: Flags, lifetime: Lifetime) -> anyhow::Result<Self> {
        let flags = flags.resolved()?;
        let (profile, is_temporary) = match flags.profile_choice()? {
            ProfileChoice::Persistent(profile) => (profile, false),
            ProfileChoice::Temporary => (profile_lock::temporary_profile()?, true),
        };
        let hello = Hello {
            protocol: PROTOCOL,
            options: ClientOptions { mode: flags.mode, files: flags.files.clone(), working_dir: None },
            origins: flags.allow_origin.iter().cloned().collect(),
            proxy: flags.proxy.clone(),
            ca_file: flags.ca_file.clone(),
            debugging_port: flags.remote_debugging_port,
            ..Hello::default()
        };
        // No other client could find a temporary profile's browser.
        let lifetime = if is_temporary { Lifetime::WhileClients } else { lifetime };
        Ok(Self { flags, profile, is_temporary, lifetime, headed: false, hello })
    }

    pub async fn join(&self) -> anyhow::Result<Connection> {
        let deadline = Instant::now() + TIMEOUT;
        loop {
            if let Some(connection) = Connection::open(&self.profile, &self.hello).await? {
                return Ok(connection);
            }
            if Instant::now() > deadline {
                bail!(
                    "A browser holds the profile {} but does not answer. End its process, or choose another --profile.",
                    self.profile.dir().display()
                );
            }
            // A temporary profile is deleted by the browser that used it.
            Profile::open(self.profile.dir())?;
            let is_free = profile_lock::try_lock(&self.profile)?.is_some();
            if !is_free || !self.start_browser().await? {
                tokio::time::sleep(RETRY).await;
            }
        }
    }

    /// `false` if another client's browser got the profile first.
    async fn start_browser(&self) -> anyhow::Result<bool> {
        let log_path = self.profile.file(LOG_FILE);
        if log_path.metadata().is_ok_and(|log| log.len() > MAX_LOG_BYTES) {
            std::fs::remove_file(&log_path)?;
        }
        let log = std::fs::File::options()
            .create(true)
            .append(true)
            .open(&log_path)
            .with_context(|| format!("Cannot write {}", log_path.display()))?;
        let lifetime = self.lifetime.to_possible_value().context("every lifetime has a name")?;

        let mut command = Command::new(std::env::current_exe()?);
        command
            .args((!self.headed).then_some("serve"))
            .args(["--lifetime", lifetime.get_name(), "--profile"])
            .arg(self.profile.dir())
            .args(self.flags.for_browser());
        command.args(self.is_temporary.then_some("--discard-profile"));
        command.current_dir(std::env::temp_dir()).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log);
        platform::detach(&mut command);
        let mut browser = command.spawn().context("Cannot start the browser")?;

        let (report, first_line) = tokio::sync::oneshot::channel();
        std::thread::spawn(move || {
            let line = browser.stdout.take().and_then(|stdout| std::io::BufReader::new(stdout).lines().next()?.ok());
            let _ = report.send(line);
            // So that it does not linger as a zombie if it ends before this client does.
            let _ = browser.wait();
        });
        match first_line.await.ok().flatten().as_deref() {
            Some(READY) => Ok(true),
            Some(OWNED) => Ok(false),
            Some(reason) => bail!("{reason}"),
            None => {
                bail!("The browser ended as it started. See {}, and run `hermes-browser doctor`.", log_path.display())
            }
        }
    }
}
