//! Other people's software, installed once into the user's cache folder at a pinned version.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use etcetera::BaseStrategy;
use serde::Deserialize;

/// Written last, so that an install that was cut short is done again.
const MARK: &str = ".installed";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Package {
    pub from: Source,
    pub name: String,
    /// A Debian package has none.
    #[serde(default = "system_version")]
    pub version: String,
}

fn system_version() -> String {
    "system".to_owned()
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    /// With its dependencies, in a virtual environment.
    Pypi,
    /// Only the files of its wheel.
    PypiFiles,
    Npm,
    /// Unless a program of its name is on `PATH`.
    CondaForge,
    /// Only the files of the version that the system offers, with no service started.
    Debian,
}

impl Package {
    /// Gives the folder that it is in. Its programs are in `bin` there, or on `PATH`.
    pub fn install(&self) -> anyhow::Result<PathBuf> {
        self.install_with(&[])
    }

    /// The `others` go into the same folder.
    pub fn install_with(&self, others: &[Package]) -> anyhow::Result<PathBuf> {
        let cache = etcetera::choose_base_strategy()?.cache_dir();
        let home = cache.join("hermes-browser").join("apps").join(self.folder_name()?);
        let mark = others.iter().map(Self::folder_name).collect::<anyhow::Result<Vec<_>>>()?.join("\n");
        let is_installed = std::fs::read_to_string(home.join(MARK)).is_ok_and(|written| written == mark);
        if is_installed || (self.from == Source::CondaForge && is_on_path(&self.name)) {
            return Ok(home);
        }
        if home.exists() {
            std::fs::remove_dir_all(&home)?;
        }
        for package in std::iter::once(self).chain(others) {
            package.fetch(&home).with_context(|| format!("Cannot install {} {}", package.name, package.version))?;
        }
        std::fs::write(home.join(MARK), mark)?;
        Ok(home)
    }

    fn folder_name(&self) -> anyhow::Result<String> {
        let Self { name, version, .. } = self;
        let is_plain = |word: &str| {
            word.starts_with(|first: char| first.is_ascii_alphanumeric())
                && word.chars().all(|each| each.is_ascii_alphanumeric() || "._-".contains(each))
        };
        // An npm package may have a scope, as in "@scope/name".
        let plain_name = name.strip_prefix('@').map_or(name.clone(), |scoped| scoped.replacen('/', "-", 1));
        ensure!(is_plain(&plain_name) && is_plain(version), "{name:?} {version:?} is not a package's name and version");
        Ok(format!("{plain_name}-{version}"))
    }

    fn fetch(&self, home: &Path) -> anyhow::Result<()> {
        let Self { from, name, version } = self;
        let pinned = format!("{name}=={version}");
        match from {
            Source::Pypi | Source::PypiFiles => {
                complete(Command::new("python3").args(["-m", "venv"]).arg(home))?;
                let mut pip = Command::new(home.join("bin").join("pip"));
                pip.args(["install", &pinned]);
                if *from == Source::PypiFiles {
                    pip.args(["--no-deps", "--target"]).arg(home.join("files"));
                }
                complete(&mut pip)
            }
            Source::Npm => complete(
                Command::new("npm")
                    .args(["install", "--ignore-scripts", &format!("{name}@{version}"), "--prefix"])
                    .arg(home),
            ),
            Source::Debian => unpack_debian(name, home),
            Source::CondaForge => {
                let conda = ["micromamba", "mamba", "conda"].into_iter().find(|program| is_on_path(program));
                let conda = conda.with_context(|| format!("Put {name}, micromamba or conda on PATH"))?;
                let create =
                    ["create", "--yes", "--override-channels", "--channel", "conda-forge", &pinned, "--prefix"];
                complete(Command::new(conda).args(create).arg(home))
            }
        }
    }
}

fn unpack_debian(name: &str, home: &Path) -> anyhow::Result<()> {
    let downloads = tempfile::tempdir()?;
    complete(Command::new("apt-get").args(["download", name]).current_dir(&downloads))?;
    std::fs::create_dir_all(home)?;
    for archive in std::fs::read_dir(&downloads)? {
        complete(Command::new("dpkg").arg("--extract").arg(archive?.path()).arg(home))?;
    }
    Ok(())
}

fn is_on_path(program: &str) -> bool {
    find_on_path(program).is_some()
}

pub fn find_on_path(program: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&folders).map(|folder| folder.join(program)).find(|path| path.is_file())
}

/// Runs a command to its end. If it fails, the error holds what it printed.
pub fn complete(command: &mut Command) -> anyhow::Result<()> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::null()).output().with_context(|| format!("Cannot run {program}"))?;
    let printed = [output.stdout, output.stderr].concat();
    ensure!(output.status.success(), "{program} failed:\n{}", String::from_utf8_lossy(&printed).trim_end());
    Ok(())
}
