//! A JSON file of things by name: skills, workspaces, notes.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Profile;
use super::stored::{self, StoreError};
use crate::browser::Browser;
use crate::text::quote;

const FORMAT: i64 = 1;

#[derive(Deserialize, Serialize)]
struct File<T> {
    entries: BTreeMap<String, T>,
}

impl<T> Default for File<T> {
    fn default() -> Self {
        Self { entries: BTreeMap::new() }
    }
}

/// It is read anew for each use, so a change made by hand counts at once.
pub struct Collection<T> {
    path: PathBuf,
    /// What one of them is called.
    noun: &'static str,
    /// Hears of a damaged file, and of each change.
    browser: Arc<Browser>,
    writing: Mutex<PhantomData<fn() -> T>>,
}

impl<T: DeserializeOwned + Serialize> Collection<T> {
    pub(crate) fn new(profile: &Profile, noun: &'static str, browser: Arc<Browser>) -> Self {
        Self { path: profile.file(&format!("{noun}s.json")), noun, browser, writing: Mutex::default() }
    }

    pub fn all(&self) -> Result<BTreeMap<String, T>, StoreError> {
        let (File { entries }, notice) = stored::read_json_or_set_aside(&self.path, FORMAT)?;
        notice.into_iter().for_each(|notice| self.browser.announce(notice));
        Ok(entries)
    }

    pub fn change<R>(&self, change: impl FnOnce(&mut BTreeMap<String, T>) -> R) -> Result<R, StoreError> {
        let _writing = self.writing.lock();
        let mut entries = self.all()?;
        let result = change(&mut entries);
        stored::write_json(&self.path, FORMAT, &File { entries })?;
        self.browser.update(|state| state.collection_changes += 1);
        Ok(result)
    }

    pub(crate) fn get(&self, name: &str) -> crate::Result<T> {
        let mut all = self.all()?;
        all.remove(name).ok_or_else(|| {
            crate::Code::NotFound.because(format!(
                "There is no {} {}. There are: {:?}.",
                self.noun,
                quote(name),
                all.keys()
            ))
        })
    }

    pub(crate) fn remove(&self, name: &str) -> crate::Result<()> {
        self.get(name)?;
        Ok(self.change(|entries| drop(entries.remove(name)))?)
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
