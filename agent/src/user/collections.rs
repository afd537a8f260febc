//! The user's own use of workspaces, skills and notes.

use super::controller::UserController;
use crate::base::stored::StoreError;
use crate::policy::FileScope;
use crate::storage::{Collection, SavedTabs, Skill};

impl UserController {
    pub fn skills(&self) -> &Collection<Skill> {
        &self.gate.services.skills
    }

    pub fn notes(&self) -> &Collection<String> {
        &self.gate.services.notes
    }

    pub fn workspaces(&self) -> &Collection<SavedTabs> {
        &self.gate.services.workspaces
    }

    /// Gives how many tabs it has. With none, nothing is saved.
    pub fn save_workspace(&self, name: &str) -> Result<usize, StoreError> {
        let open = self.change(|tabs| tabs.saved(tabs.active())).redacted(&self.gate.secrets().storage_redactor());
        let count = open.tabs.len();
        if count > 0 {
            self.workspaces().change(|all| all.insert(name.to_owned(), open))?;
        }
        Ok(count)
    }

    pub fn open_workspace(&self, saved: SavedTabs) {
        self.change(|tabs| {
            let ids: Vec<_> = saved
                .tabs
                .into_iter()
                .map(|page| tabs.find_or_add(page.clone(), &FileScope::for_user_url(&page.url)))
                .collect();
            if let Some(front) = ids.get(saved.active).or(ids.first()) {
                tabs.activate(*front);
            }
        });
    }
}
