//! Keeps the open tabs and the history on disk as they change, so that even a kill loses neither.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use super::Person;
use crate::engine::TabId;
use crate::profile::stored::StoreError;
use crate::profile::{Library, Profile, SavedTab, SavedTabs};

/// Changes that come faster than this are written together.
const PAUSE: Duration = Duration::from_millis(250);

/// Brings back the tabs of the last run. None loads until it is looked at or driven.
pub fn restore_tabs(person: &Person, saved: SavedTabs) {
    // Not `change`, which would wake the first before the last active one is known.
    person.browser.update(|state| {
        let ids: Vec<_> = saved.tabs.into_iter().map(|tab| state.add_dormant(state.tabs.len(), tab)).collect();
        state.active = ids.get(saved.active).or(ids.last()).copied();
    });
}

/// Records until it is dropped, and once more then.
pub async fn keep_records(person: Person, profile: Profile, library: Arc<Library>) {
    let mut changes = person.browser.changes();
    let mut keeper = Keeper { person, profile, library, saved: None, visited: HashMap::new(), has_complained: false };
    while changes.changed().await.is_ok() {
        tokio::task::block_in_place(|| keeper.keep());
        tokio::time::sleep(PAUSE).await;
    }
}

struct Keeper {
    person: Person,
    profile: Profile,
    library: Arc<Library>,
    saved: Option<SavedTabs>,
    visited: HashMap<TabId, SavedTab>,
    has_complained: bool,
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.keep();
    }
}

impl Keeper {
    fn keep(&mut self) {
        if let Err(error) = self.write()
            && !std::mem::replace(&mut self.has_complained, true)
        {
            self.person.announce(format!("Tabs and history are not being saved. {error}"));
        }
    }

    fn write(&mut self) -> Result<(), StoreError> {
        let redactor = self.person.gate.secrets().for_records();
        let (open, shown) = {
            let state = self.person.browser.state();
            let shown: HashMap<_, _> = state
                .tabs
                .iter()
                .filter(|tab| tab.documents > 0)
                .filter_map(|tab| Some((tab.id, tab.saved()?.redacted(&redactor))))
                .collect();
            (state.saved_tabs(state.active).redacted(&redactor), shown)
        };
        if self.saved.as_ref() != Some(&open) {
            open.save(&self.profile)?;
            self.saved = Some(open);
        }
        for (id, page) in &shown {
            match self.visited.get(id) {
                Some(last) if last == page => {}
                last => {
                    self.library.note_visit(&page.url, &page.title, last.is_none_or(|last| last.url != page.url))?
                }
            }
        }
        self.visited = shown;
        Ok(())
    }
}
