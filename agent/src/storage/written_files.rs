//! The files that tools have written. Their content is a caller's, and so is any script in them.

use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::base::profile::Profile;
use crate::base::stored::{self, StoreError};

const FORMAT: i64 = 1;

pub(crate) struct WrittenFiles(Mutex<PathBuf>);

#[derive(Default, Deserialize, Serialize)]
struct Listing {
    paths: Vec<PathBuf>,
}

impl WrittenFiles {
    pub fn new(profile: &Profile) -> Self {
        Self(profile.file("written-files.json").into())
    }

    pub fn contains(&self, path: &Path) -> Result<bool, StoreError> {
        Ok(read(&self.0.lock())?.paths.iter().any(|written| written == path))
    }

    pub fn add(&self, path: &Path) -> Result<(), StoreError> {
        let file = self.0.lock();
        let mut listing = read(&file)?;
        if listing.paths.iter().any(|written| written == path) {
            return Ok(());
        }
        listing.paths.retain(|written| written.exists());
        listing.paths.push(path.to_owned());
        stored::write_json(&file, FORMAT, &listing)
    }
}

fn read(file: &Path) -> Result<Listing, StoreError> {
    Ok(stored::read_json_or_set_aside(file, FORMAT)?.0)
}
