//! One test's scratch folder, sites and processes.

use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::Mutex;

use serde_json::json;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::{Browser, Site};

/// The browser that was built beside this test.
pub fn binary() -> PathBuf {
    let path = std::env::current_exe()
        .unwrap()
        .parent()
        .unwrap()
        .with_file_name(format!("hermes-browser{}", std::env::consts::EXE_SUFFIX));
    assert!(path.exists(), "{} is not built; run `make test`", path.display());
    path
}

pub struct TestEnv {
    pub site: Site,
    /// Another site, and so another process.
    pub other: Site,
    pub dir: PathBuf,
    pub profile: PathBuf,
    /// The folder given as `--files`.
    pub files: PathBuf,
    variables: Mutex<Vec<(String, String)>>,
    _scratch: tempfile::TempDir,
}

impl Default for TestEnv {
    fn default() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let dir = scratch.path().canonicalize().unwrap();
        std::fs::create_dir(dir.join("files")).unwrap();
        Self {
            site: Site::start("http://127.0.0.1"),
            other: Site::start("http://localhost"),
            profile: dir.join("profile"),
            files: dir.join("files"),
            dir,
            variables: Mutex::default(),
            _scratch: scratch,
        }
    }
}

impl TestEnv {
    /// Runs a test twice, each time with a fresh browser: against a plain site, and against one on https and HTTP/2.
    pub fn over_http_and_https(test: impl Fn(&Self, &Site, &Browser)) {
        let env = Self::default();
        test(&env, &env.site, &env.serve(&[]));
        let (env, site) = (Self::default(), Site::start("https://localhost"));
        test(&env, &site, &env.serve_trusting(&site));
    }

    pub fn set_variable(&self, name: &str, value: &str) {
        self.variables.lock().unwrap().push((name.to_owned(), value.to_owned()));
    }

    /// A program that knows nothing of this machine's display, proxy, keychain or profile.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        let is_foreign = |name: &str| {
            name.starts_with("HERMES_")
                || name.ends_with("DISPLAY")
                || name.ends_with("_API_KEY")
                || name.to_lowercase().ends_with("_proxy")
        };
        for (name, _) in std::env::vars().filter(|(name, _)| is_foreign(name)) {
            command.env_remove(name);
        }
        command
            .env("HERMES_PROFILE", &self.profile)
            .env("HERMES_MCP_PORT", "0")
            .env("HERMES_VAULT_PASSPHRASE", "test passphrase")
            .env("DBUS_SESSION_BUS_ADDRESS", "unix:path=/nonexistent");
        command.envs(self.variables.lock().unwrap().clone()).current_dir(&self.dir).stdin(Stdio::null());
        command
    }

    pub fn command(&self, words: &[&str]) -> Command {
        let mut command = self.program(binary());
        command.args(words);
        command
    }

    /// The exit code, and all that was printed.
    pub fn run(&self, words: &[&str]) -> (i32, String) {
        let Output { status, stdout, stderr } = self.command(words).output().unwrap();
        (status.code().unwrap_or(-1), String::from_utf8([stdout, stderr].concat()).unwrap())
    }

    /// `hermes-browser serve`, in auto mode unless `flags` say otherwise.
    pub fn serve(&self, flags: &[&str]) -> Browser {
        let mut command = self.command(&["serve", "--files", self.files.to_str().unwrap()]);
        command.args(flags).args(if flags.contains(&"--mode") { &[][..] } else { &["--mode", "auto"] });
        Browser::start(command, &self.profile)
    }

    /// A browser that trusts the certificate of an https site.
    pub fn serve_trusting(&self, site: &Site) -> Browser {
        std::fs::write(self.dir.join("ca.pem"), &site.pem).unwrap();
        self.serve(&["--ca-file", "ca.pem"])
    }

    /// The files of the profile that hold this text in the clear.
    pub fn files_holding(&self, text: &str) -> Vec<String> {
        let (mut left, mut found) = (vec![self.profile.clone()], Vec::new());
        while let Some(path) = left.pop() {
            left.extend(path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
            if path.is_file() && String::from_utf8_lossy(&std::fs::read(&path).unwrap_or_default()).contains(text) {
                found.push(path.display().to_string());
            }
        }
        found
    }

    /// A browser that shows `html`.
    pub fn show(&self, html: &str) -> Browser {
        let browser = self.serve(&[]);
        browser.call("navigate", json!({"url": self.site.page(html)})).ok();
        browser
    }

    /// The live processes that this test started, directly or not, with their command lines.
    pub fn processes(&self) -> Vec<(Pid, String)> {
        self.processes_knowing("")
    }

    /// Those of them with a variable that begins so.
    pub fn processes_knowing(&self, variable: &str) -> Vec<(Pid, String)> {
        let mark = std::ffi::OsString::from(format!("HERMES_PROFILE={}", self.profile.display()));
        let system = snapshot();
        let knows = |process: &&sysinfo::Process| {
            process.environ().iter().any(|set| set.to_string_lossy().starts_with(variable))
        };
        let ours = system.processes().values().filter(|process| process.environ().contains(&mark)).filter(knows);
        ours.map(|process| (process.pid(), process.cmd().join(" ".as_ref()).to_string_lossy().into_owned())).collect()
    }

    pub fn content_processes(&self) -> Vec<Pid> {
        self.processes()
            .into_iter()
            .filter(|(_, command)| command.contains("--content-process"))
            .map(|(pid, _)| pid)
            .collect()
    }

    pub fn kill(&self, pids: &[Pid]) {
        let system = snapshot();
        for process in pids.iter().filter_map(|pid| system.process(*pid)) {
            process.kill();
        }
    }
}

fn snapshot() -> System {
    let mut system = System::new();
    let what =
        ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always).with_cmd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, what);
    system
}

impl Drop for TestEnv {
    fn drop(&mut self) {
        self.kill(&self.processes().into_iter().map(|(pid, _)| pid).collect::<Vec<_>>());
    }
}
