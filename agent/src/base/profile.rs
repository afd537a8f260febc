//! The folder that holds everything a user has stored.

use std::io;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::stored;

#[derive(Clone, Debug)]
pub struct Profile {
    dir: PathBuf,
}

impl Profile {
    /// The platform's place for application data.
    pub fn default_dir() -> io::Result<PathBuf> {
        let base = etcetera::choose_base_strategy().map_err(io::Error::other)?;
        Ok(base.data_dir().join("hermes-browser"))
    }

    /// Opens the profile at `dir`, making it, for this user alone, if it is new.
    pub fn open(dir: &Path) -> io::Result<Self> {
        stored::create_private_dir(dir)?;
        Ok(Self { dir: dunce::canonicalize(dir)? })
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.dir.join(name)
    }

    pub fn downloads(&self) -> PathBuf {
        self.dir.join("downloads")
    }
}
