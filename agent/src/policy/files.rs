//! `--files`: the only places on disk that tools may read and write.

use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use url::Url;

use crate::Result;
use crate::base::error::fail;
use crate::base::stored;
use crate::base::stored::{Durability, StoreError};

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub enum FileScope {
    /// What a user at the window may open.
    Anywhere,
    /// Real paths, with no symbolic link left in them.
    Within {
        folders: Vec<PathBuf>,
        /// It holds the token and the settings, so a folder around it does not cover it. One inside it counts.
        profile: Option<PathBuf>,
    },
}

impl FileScope {
    pub const NOWHERE: Self = Self::Within { folders: Vec::new(), profile: None };

    /// What a page that the user opens may load from disk.
    pub(crate) fn for_user_url(url: &Url) -> Self {
        if url.scheme() == "file" { Self::Anywhere } else { Self::NOWHERE }
    }

    /// The real path of an existing file that may be read.
    pub fn readable(&self, path: &Path) -> Result<PathBuf> {
        let real = self.admit(path)?;
        if !real.is_file() {
            fail!(NotFound, "There is no file at {}. Check the path.", path.display());
        }
        Ok(real)
    }

    /// The real path at which a file may be made or replaced.
    pub fn writable(&self, path: &Path) -> Result<PathBuf> {
        let real = self.admit(path)?;
        if real.is_dir() {
            fail!(InvalidArgs, "{} is a folder. Give a file name inside it.", path.display());
        }
        Ok(real)
    }

    /// The real path of a folder that may be written to. It need not exist yet.
    pub fn folder(&self, path: &Path) -> Result<PathBuf> {
        let real = self.admit(path)?;
        if real.exists() && !real.is_dir() {
            fail!(InvalidArgs, "{} is a file. Give a folder.", path.display());
        }
        Ok(real)
    }

    /// Refuses a `file:` URL outside the scope. Other URLs are not its concern.
    pub fn check_url(&self, url: &Url) -> Result<()> {
        match (url.scheme(), url.to_file_path()) {
            ("file", Ok(path)) => self.admit(&path).map(drop),
            ("file", Err(())) => fail!(Denied, "{url} is not a file on this machine."),
            _ => Ok(()),
        }
    }

    fn admit(&self, path: &Path) -> Result<PathBuf> {
        let Self::Within { folders: roots, profile } = self else {
            return Ok(path.to_owned());
        };
        let is_private = |real: &Path| {
            profile.as_ref().is_some_and(|profile| {
                let covers = |root: &PathBuf| root != profile && root.starts_with(profile) && real.starts_with(root);
                real.starts_with(profile) && !roots.iter().any(covers)
            })
        };
        match resolve(path) {
            Some(real) if is_private(&real) => {
                fail!(
                    Denied,
                    "{} is in the browser's profile, which no tool may use. Use a folder that --files names outside it.",
                    path.display()
                )
            }
            Some(real) if roots.iter().any(|root| real.starts_with(root)) => Ok(real),
            _ => {
                let roots: Vec<_> = roots.iter().map(|root| root.display().to_string()).collect();
                fail!(
                    Denied,
                    "{} is outside the folders that tools may use ({}). Use one of those, or add its folder with \
                     --files.",
                    path.display(),
                    roots.join(", ")
                )
            }
        }
    }
}

/// One client's folders, and the one that its relative paths start from.
#[derive(Clone)]
pub(crate) struct FileAccess {
    scope: FileScope,
    base: PathBuf,
}

impl FileAccess {
    pub fn new(scope: FileScope, base: PathBuf) -> Self {
        Self { scope, base }
    }

    pub fn scope(&self) -> &FileScope {
        &self.scope
    }

    pub fn readable(&self, path: &str) -> Result<PathBuf> {
        self.scope.readable(&self.base.join(path))
    }

    pub fn writable(&self, path: &str) -> Result<WritablePath> {
        self.scope.writable(&self.base.join(path)).map(WritablePath)
    }

    pub fn folder(&self, path: &str) -> Result<PathBuf> {
        self.scope.folder(&self.base.join(path))
    }
}

/// A path that has been checked against a client's folders. Tools write files only through this.
#[derive(Serialize)]
pub(crate) struct WritablePath(PathBuf);

impl WritablePath {
    pub fn as_path(&self) -> &Path {
        &self.0
    }
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        if let Some(folder) = self.0.parent() {
            std::fs::create_dir_all(folder).map_err(StoreError::io(&self.0))?;
        }
        Ok(stored::replace(&self.0, bytes, Durability::Cached)?)
    }
}

/// Whether a page could be made of the file, or run it as a script.
pub(crate) fn may_run(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    !["csv", "har", "jpeg", "jpg", "json", "md", "pdf", "png", "txt"].iter().any(|inert| extension == *inert)
}

/// `path` with its links resolved, though its last parts may not exist yet.
fn resolve(path: &Path) -> Option<PathBuf> {
    // A dangling link exists but has no real path, so it is refused rather than written through.
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    let mut real = dunce::canonicalize(existing).ok()?;
    for part in path.strip_prefix(existing).ok()?.components() {
        match part {
            Component::Normal(name) => real.push(name),
            _ => return None,
        }
    }
    Some(real)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::Code;

    #[test]
    fn no_spelling_leads_out_of_the_folder() {
        let top = tempfile::tempdir().unwrap();
        let top = top.path().canonicalize().unwrap();
        let inside = top.join("files");
        std::fs::create_dir(&inside).unwrap();
        std::fs::write(top.join("secret"), "").unwrap();
        std::os::unix::fs::symlink(top.join("secret"), inside.join("link")).unwrap();
        std::os::unix::fs::symlink(top.join("absent"), inside.join("dangling")).unwrap();
        let scope = FileScope::Within { folders: vec![inside.clone()], profile: None };

        assert_eq!(scope.writable(&inside.join("new/a.png")).unwrap(), inside.join("new/a.png"));
        assert_eq!(scope.readable(&inside.join("absent")).unwrap_err().code, Code::NotFound);
        for path in ["files/link", "files/dangling", "files/../secret", "files/new/../../secret", "files2/a"] {
            assert_eq!(scope.writable(&top.join(path)).unwrap_err().code, Code::Denied, "{path}");
        }
    }
}
