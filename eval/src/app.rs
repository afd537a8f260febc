//! A real application, described by the `app.json` in its folder, running on loopback with fresh data.

use std::collections::BTreeMap;
use std::fs::File;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use hermes_tests::Site;
use serde::Deserialize;

use crate::package::{Package, complete};
use crate::process_tree::ProcessTree;
use crate::site::{self, Pages};
use crate::variables::Variables;

const START_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct App {
    package: Package,
    /// Further packages, installed in the same folder.
    #[serde(default)]
    with: Vec<Package>,
    #[serde(default)]
    environment: BTreeMap<String, String>,
    /// Commands that make its data.
    #[serde(default)]
    prepare: Vec<Vec<String>>,
    serve: Serve,
    #[serde(rename = "firstScreen")]
    pub first_screen: Option<FirstScreen>,
    #[serde(skip)]
    folder: PathBuf,
}

/// What the benchmark opens, and a text that shows once that can be used.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FirstScreen {
    pub path: String,
    pub shows: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Serve {
    /// Listens on `{{port}}` until it is killed.
    Command(Vec<String>),
    /// Static files, behind those of the application's own folder.
    Folder(String),
}

/// What a scenario's browser talks to.
pub enum Server {
    Site(Site),
    Process { child: Child, descendants: ProcessTree, origin: String },
}

impl App {
    pub fn load(folder: &Path) -> anyhow::Result<Self> {
        let path = folder.join("app.json");
        let read = || Ok::<Self, anyhow::Error>(serde_json::from_slice(&std::fs::read(&path)?)?);
        Ok(Self { folder: folder.to_owned(), ..read().with_context(|| format!("Cannot read {}", path.display()))? })
    }

    pub fn install(&self) -> anyhow::Result<PathBuf> {
        self.package.install_with(&self.with)
    }

    /// Copies the application's folder to `work`, with its placeholders filled in, and starts it there.
    pub fn start(&self, work: &Path, pages: Pages, variables: &Variables) -> anyhow::Result<Server> {
        let home = self.install()?;
        let [address, helpers @ ..] = free_addresses()?;
        let mut variables = variables.clone();
        variables.set_path("home", &home);
        variables.set("port", address.port());
        variables.set("port2", helpers[0].port());
        variables.set("port3", helpers[1].port());
        for entry in std::fs::read_dir(&self.folder)? {
            let entry = entry?;
            std::fs::write(work.join(entry.file_name()), variables.expand(&std::fs::read_to_string(entry.path())?)?)?;
        }

        let command = |words: &Vec<String>| {
            let words = variables.expand_in(words)?;
            let (program, arguments) = words.split_first().context("A command is empty")?;
            let inherited = std::env::var_os("PATH").unwrap_or_default();
            let path = std::env::join_paths([home.join("bin")].into_iter().chain(std::env::split_paths(&inherited)))?;
            let mut command = Command::new(program);
            // With nothing of the user's environment, it finds none of their settings and writes to none.
            command.args(arguments).current_dir(work).env_clear().env("PATH", path).env("HOME", work);
            command.env("LANG", "C.UTF-8").envs(variables.expand_in(&self.environment)?);
            anyhow::Ok(command)
        };
        for words in &self.prepare {
            complete(&mut command(words)?)?;
        }
        match &self.serve {
            Serve::Folder(folder) => {
                Ok(Server::Site(site::serve(pages, vec![work.to_owned(), variables.expand(folder)?.into()])))
            }
            Serve::Command(words) => {
                ensure!(pages.is_empty(), "An application that is its own server cannot be given pages");
                Server::spawn(command(words)?, address, &work.join("server.log"))
            }
        }
    }
}

fn free_addresses() -> std::io::Result<[SocketAddr; 3]> {
    let listen = || TcpListener::bind("127.0.0.1:0");
    let listeners = [listen()?, listen()?, listen()?];
    Ok([listeners[0].local_addr()?, listeners[1].local_addr()?, listeners[2].local_addr()?])
}

impl Server {
    fn spawn(mut command: Command, address: SocketAddr, log: &Path) -> anyhow::Result<Self> {
        let output = File::create(log)?;
        let descendants = ProcessTree::of(&mut command);
        let child = command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output).spawn()?;
        let mut server = Self::Process { child, descendants, origin: format!("http://{address}") };
        let deadline = Instant::now() + START_TIMEOUT;
        while TcpStream::connect(address).is_err() {
            if server.has_ended() || Instant::now() > deadline {
                bail!("The application did not start:\n{}", std::fs::read_to_string(log)?.trim_end());
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        Ok(server)
    }

    fn has_ended(&mut self) -> bool {
        match self {
            Self::Site(_) => false,
            Self::Process { child, .. } => !matches!(child.try_wait(), Ok(None)),
        }
    }

    pub fn origin(&self) -> &str {
        match self {
            Self::Site(site) => &site.origin,
            Self::Process { origin, .. } => origin,
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Self::Process { child, descendants, .. } = self {
            descendants.kill();
            let _ = child.wait();
        }
    }
}
