//! A JSON file of things by name: skills, workspaces, notes.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::path::PathBuf;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::profile::Profile;
use crate::base::stored;
use crate::base::stored::StoreError;
use crate::base::text::quote;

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

pub(crate) enum CollectionEvent {
    Changed,
    /// The file was damaged. This is the notice for the user.
    SetAside(String),
}

/// It is read anew for each use, so a change made by hand counts at once.
pub struct Collection<T> {
    path: PathBuf,
    /// What one of them is called.
    noun: &'static str,
    on_event: Box<dyn Fn(CollectionEvent) + Send + Sync>,
    writing: Mutex<PhantomData<fn() -> T>>,
}

impl<T: DeserializeOwned + Serialize> Collection<T> {
    pub(crate) fn new(
        profile: &Profile,
        noun: &'static str,
        on_event: impl Fn(CollectionEvent) + Send + Sync + 'static,
    ) -> Self {
        Self {
            path: profile.file(&format!("{noun}s.json")),
            noun,
            on_event: Box::new(on_event),
            writing: Mutex::default(),
        }
    }

    pub fn all(&self) -> Result<BTreeMap<String, T>, StoreError> {
        let (File { entries }, notice) = stored::read_json_or_set_aside(&self.path, FORMAT)?;
        if let Some(notice) = notice {
            (self.on_event)(CollectionEvent::SetAside(notice));
        }
        Ok(entries)
    }

    pub fn change<R>(&self, change: impl FnOnce(&mut BTreeMap<String, T>) -> R) -> Result<R, StoreError> {
        let _writing = self.writing.lock();
        let mut entries = self.all()?;
        let result = change(&mut entries);
        stored::write_json(&self.path, FORMAT, &File { entries })?;
        (self.on_event)(CollectionEvent::Changed);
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
