//! The person's own use of workspaces, skills and notes.

use super::{Person, files_for};
use crate::profile::stored::StoreError;
use crate::profile::{Collection, SavedTabs};
use crate::skills::Skill;

impl Person {
    pub fn skills(&self) -> &Collection<Skill> {
        &self.gate.commons.skills
    }

    pub fn notes(&self) -> &Collection<String> {
        &self.gate.commons.notes
    }

    pub fn workspaces(&self) -> &Collection<SavedTabs> {
        &self.gate.commons.workspaces
    }

    /// Gives how many tabs it has. With none, nothing is saved.
    pub fn save_workspace(&self, name: &str) -> Result<usize, StoreError> {
        let open = self.change(|state| state.saved_tabs(state.active)).redacted(&self.gate.secrets().for_records());
        let count = open.tabs.len();
        if count > 0 {
            self.workspaces().change(|all| all.insert(name.to_owned(), open))?;
        }
        Ok(count)
    }

    pub fn open_workspace(&self, saved: SavedTabs) {
        self.change(|state| {
            let ids: Vec<_> =
                saved.tabs.into_iter().map(|page| state.find_or_add(page.clone(), &files_for(&page.url))).collect();
            state.active = ids.get(saved.active).or(ids.first()).copied().or(state.active);
        });
    }
}
