//! The rules that every stored file follows: written whole or not at all, refused untouched when it
//! is from a newer release, and set aside rather than overwritten when it is damaged.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{} is in format {found}, from a newer Hermes Browser; this one reads up to {known}. It was left untouched. Upgrade, or use another --profile.", path.display())]
    Newer { path: PathBuf, found: i64, known: i64 },
    #[error("{} is damaged ({problem}). It was left untouched.", path.display())]
    Damaged { path: PathBuf, problem: String },
    #[error("Cannot use {}: {cause}. Check the disk's free space and the folder's permissions.", path.display())]
    Io { path: PathBuf, cause: io::Error },
}

impl StoreError {
    pub fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }
}

pub fn check_version(path: &Path, found: i64, known: i64) -> Result<(), StoreError> {
    if found > known {
        return Err(StoreError::Newer { path: path.to_owned(), found, known });
    }
    Ok(())
}

/// The file's bytes, or `None` if there is no such file.
pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>, StoreError> {
    match std::fs::read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(StoreError::io(path)(error)),
    }
}

/// Whether a write must also survive a power cut, which costs a wait for the disk.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Durability {
    Synced,
    Cached,
}

/// Replaces `path` in one step with a file that only this user can read.
pub fn replace(path: &Path, bytes: &[u8], durability: Durability) -> Result<(), StoreError> {
    let write = || {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
        file.write_all(bytes)?;
        if durability == Durability::Synced {
            file.as_file().sync_all()?;
        }
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(StoreError::io(path))
}

/// Moves a damaged file to a free name beside it, and gives the message to show.
pub fn set_aside(path: &Path, problem: &dyn std::fmt::Display) -> Result<String, StoreError> {
    let mut number = 1;
    let aside = loop {
        let candidate = path.with_added_extension(format!("damaged-{number}"));
        if !candidate.exists() {
            break candidate;
        }
        number += 1;
    };
    std::fs::rename(path, &aside).map_err(StoreError::io(path))?;
    let name = path.file_name().unwrap_or_default().display();
    Ok(format!(
        "{name} could not be read ({problem}). It was kept as {}, and the browser started without it.",
        aside.display()
    ))
}

pub fn create_private_dir(dir: &Path) -> io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(dir)
}
