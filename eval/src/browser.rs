//! The binary under test, and a run of it in a scratch profile.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use tempfile::TempDir;

use crate::client::Client;

pub struct Program {
    path: PathBuf,
    pub verbose: bool,
}

impl Program {
    pub fn find(given: Option<PathBuf>, verbose: bool) -> anyhow::Result<Self> {
        let beside = std::env::current_exe()?.with_file_name(format!("hermes-browser{}", std::env::consts::EXE_SUFFIX));
        let path = std::path::absolute(given.unwrap_or(beside))?;
        ensure!(path.is_file(), "{} is not there. Run `make build`, or pass --browser.", path.display());
        Ok(Self { path, verbose })
    }

    pub fn command(&self, subcommand: &str) -> Command {
        let mut command = Command::new(&self.path);
        command.arg(subcommand).env_remove("HERMES_PROFILE").stdin(Stdio::null());
        command
    }
}

/// A headless browser that reaches one origin, and nothing of the user's profile or keychain.
pub struct Browser<'p> {
    pub client: Client,
    profile: Profile<'p>,
}

pub struct Launch<'a> {
    pub origin: &'a str,
    pub mode: &'a str,
    pub files: Option<&'a Path>,
    /// The text of `settings.toml`.
    pub settings: &'a str,
}

impl<'p> Browser<'p> {
    pub fn start(program: &'p Program, launch: &Launch) -> anyhow::Result<Self> {
        let profile = Profile { program, folder: tempfile::tempdir()?, passphrase: crate::variables::random_word() };
        std::fs::write(profile.folder.path().join("settings.toml"), launch.settings)?;
        let mut command = profile.command("mcp");
        command.args(["--port", "0", "--mode", launch.mode, "--allow-origin", launch.origin]);
        if let Some(files) = launch.files {
            command.arg("--files").arg(files);
        }
        Ok(Self { client: Client::start(command, program.verbose)?, profile })
    }

    pub fn downloads(&self) -> PathBuf {
        self.profile.folder.path().join("downloads")
    }

    /// Hands a task to the built-in agent, and gives its answer.
    pub fn ask(&self, task: &str) -> anyhow::Result<String> {
        let output = self.profile.command("ask").args(["--", task]).output().context("Cannot start the agent")?;
        ensure!(output.status.success(), "The agent gave up: {}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

struct Profile<'p> {
    program: &'p Program,
    folder: TempDir,
    passphrase: String,
}

impl Profile<'_> {
    fn command(&self, subcommand: &str) -> Command {
        let mut command = self.program.command(subcommand);
        command.env("HERMES_PROFILE", self.folder.path()).env("HERMES_VAULT_PASSPHRASE", &self.passphrase);
        command
    }
}

impl Drop for Profile<'_> {
    fn drop(&mut self) {
        // The browser would end by itself, but could still be writing to the folder as that is deleted.
        let _ = self.command("stop").output();
    }
}
