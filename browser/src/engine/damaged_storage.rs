//! Notices when the engine has set a damaged database of site storage aside.

use std::path::{Path, PathBuf};

pub struct DamagedStorage {
    folder: PathBuf,
    known: usize,
}

impl DamagedStorage {
    pub fn new(storage: &Path) -> Self {
        let mut damaged = Self { folder: storage.join("damaged"), known: 0 };
        damaged.take_notice();
        damaged
    }

    /// What to tell the user, if more has been set aside since the last call.
    pub fn take_notice(&mut self) -> Option<String> {
        let count = self.folder.read_dir().map_or(0, Iterator::count);
        (count > std::mem::replace(&mut self.known, count)).then(|| {
            format!(
                "A site's stored data was damaged, so the site starts afresh. The damaged file is kept in {}.",
                self.folder.display()
            )
        })
    }
}
