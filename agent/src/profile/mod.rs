//! The folder that holds everything a user has stored.

mod bookmarks_html;
mod collection;
mod library;
mod saved_tabs;
mod settings;
pub mod stored;

use std::io;
use std::path::{Path, PathBuf};

pub use bookmarks_html::read_bookmarks_html;
pub use collection::Collection;
use etcetera::BaseStrategy;
pub use library::{Library, Place, Shelf};
pub use saved_tabs::{SavedTab, SavedTabs};
pub(crate) use settings::Reading;
pub use settings::{Settings, Theme, ToolSet};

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
