//! The rules that every stored file follows: written whole or not at all, refused untouched when it
//! is from a newer release, and set aside rather than overwritten when it is damaged.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(
        "{} is in format {found}, from a newer Hermes Browser; this one reads up to {known}. It was left untouched. \
         Upgrade, or use another --profile.",
        path.display()
    )]
    Newer { path: PathBuf, found: i64, known: i64 },
    #[error("{} is damaged ({problem}). It was left untouched.", path.display())]
    Damaged { path: PathBuf, problem: String },
    #[error("{} sets limits, and cannot be read ({problem}). Correct it, and start again.", path.display())]
    Limits { path: PathBuf, problem: String },
    #[error("Cannot use {}: {cause}. Check the disk's free space and the folder's permissions.", path.display())]
    Io { path: PathBuf, cause: io::Error },
}

impl StoreError {
    pub fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }
}

impl From<StoreError> for crate::Error {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Newer { .. } => crate::Code::Unsupported.because(error.to_string()),
            _ => crate::Code::Denied.because(error.to_string()),
        }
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

/// A JSON file with a `version` of at most `known`, or `None` if there is no such file.
pub fn read_json<T: DeserializeOwned>(path: &Path, known: i64) -> Result<Option<T>, StoreError> {
    let Some(bytes) = read_if_present(path)? else { return Ok(None) };
    // An editor may have put a byte order mark in front, which also says the encoding.
    let json = serde_json::from_str::<serde_json::Value>(&encoding_rs::UTF_8.decode(&bytes).0);
    check_version(path, json.as_ref().ok().and_then(|json| json["version"].as_i64()).unwrap_or(known), known)?;
    json.and_then(serde_json::from_value)
        .map(Some)
        .map_err(|error| StoreError::Damaged { path: path.to_owned(), problem: error.to_string() })
}

/// As [`read_json`], setting a damaged file aside and giving the message about that.
pub fn read_json_or_set_aside<T: Default + DeserializeOwned>(
    path: &Path,
    known: i64,
) -> Result<(T, Option<String>), StoreError> {
    match read_json(path, known) {
        Err(StoreError::Damaged { problem, .. }) => Ok((T::default(), Some(set_aside(path, &problem)?))),
        read => Ok((read?.unwrap_or_default(), None)),
    }
}

/// Writes an object's fields, after a `version`.
pub fn write_json(path: &Path, version: i64, object: &impl Serialize) -> Result<(), StoreError> {
    #[derive(Serialize)]
    struct Versioned<T> {
        version: i64,
        #[serde(flatten)]
        object: T,
    }
    let json = serde_json::to_vec_pretty(&Versioned { version, object })
        .map_err(io::Error::other)
        .map_err(StoreError::io(path))?;
    replace(path, &json, Durability::Synced)
}

/// Tells one state of a file from the next, without reading it.
#[derive(Clone, Copy, Eq, PartialEq)]
pub struct Stamp(std::time::SystemTime, u64);

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self(metadata.modified().ok()?, metadata.len()))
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
    replace_through(&tempfile::Builder::new(), path, bytes, durability)
}

/// As [`replace`], for the file's only writer. The draft has a fixed name, so kills do not pile drafts up.
pub fn replace_alone(path: &Path, bytes: &[u8], durability: Durability) -> Result<(), StoreError> {
    let draft = path.with_added_extension("new");
    // Usually there is none.
    let _ = std::fs::remove_file(&draft);
    replace_through(
        tempfile::Builder::new().prefix(draft.file_name().unwrap_or_default()).rand_bytes(0),
        path,
        bytes,
        durability,
    )
}

fn replace_through(
    draft: &tempfile::Builder,
    path: &Path,
    bytes: &[u8],
    durability: Durability,
) -> Result<(), StoreError> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let write = || {
        let mut file = draft.tempfile_in(folder)?;
        file.write_all(bytes)?;
        if durability == Durability::Synced {
            file.as_file().sync_all()?;
        }
        file.persist(path).map_err(|failure| failure.error)?;
        if durability == Durability::Synced {
            // Not every system can sync a folder, and the file is whole either way.
            let _ = std::fs::File::open(folder).and_then(|folder| folder.sync_all());
        }
        Ok(())
    };
    // The draft's own errors name its random path, which would make each one a new message.
    write().map_err(|error: io::Error| StoreError::io(path)(error.kind().into()))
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

/// Options under which a new file is for this user alone.
pub fn private_file() -> std::fs::OpenOptions {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

pub fn create_private_dir(dir: &Path) -> io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(dir)
}
