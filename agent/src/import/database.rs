//! Reads another browser's SQLite file from a copy. That browser may be running, and its own file is never opened
//! by SQLite, which would write to it.

use std::path::{Path, PathBuf};

use anyhow::Context;
use rusqlite::{Connection, Row};
use tempfile::TempDir;

pub(super) struct DatabaseCopy {
    connection: Connection,
    original: PathBuf,
    _folder: TempDir,
}

impl DatabaseCopy {
    pub fn of(original: &Path) -> anyhow::Result<Self> {
        let folder = tempfile::tempdir()?;
        crate::base::stored::create_private_dir(&folder.path().join("private"))?;
        let copy = folder.path().join("private/copy");
        std::fs::copy(original, &copy).with_context(|| format!("cannot read {}", original.display()))?;
        // The latest changes are still in these.
        for ending in ["-wal", "-journal"] {
            let [from, to] = [original, &copy].map(|file| PathBuf::from(format!("{}{ending}", file.display())));
            if from.exists() {
                std::fs::copy(from, to)?;
            }
        }
        Ok(Self { connection: Connection::open(copy)?, original: original.to_owned(), _folder: folder })
    }

    pub fn rows<T>(&self, query: &str, read: impl FnMut(&Row) -> rusqlite::Result<T>) -> anyhow::Result<Vec<T>> {
        let rows: rusqlite::Result<_> =
            self.connection.prepare(query).and_then(|mut query| query.query_map([], read)?.collect());
        rows.with_context(|| format!("{} is damaged, or from a version that is not known", self.original.display()))
    }
}
