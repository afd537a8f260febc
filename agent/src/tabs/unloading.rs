//! Which of the user's tabs may give up their pages to save memory. Such a tab loads again when it is next used.

use std::time::Duration;

use super::set::TabSet;
use super::tab::Tab;
use crate::base::ids::TabDocument;
use crate::engine::Command;

impl TabSet {
    /// The tab that has been idle longest, if more than `most_loaded` have a page and one has been idle for `idle`.
    pub fn next_to_unload(&self, most_loaded: usize, idle: Duration) -> Option<TabDocument> {
        if self.tabs.iter().filter(|tab| tab.navigation.has_page()).count() <= most_loaded {
            return None;
        }
        let allowed = self.tabs.iter().filter(|tab| self.may_unload(tab));
        let (since, tab) =
            allowed.filter_map(|tab| Some((tab.presentation.asleep_since()?, tab))).min_by_key(|(since, _)| *since)?;
        (since.elapsed() >= idle).then(|| tab.document())
    }

    /// Does nothing if the tab has gone on to another page, or has come into use.
    pub fn unload(&mut self, document: TabDocument, restoring_script: String) {
        if self.get(document.tab).is_ok_and(|tab| tab.document() == document && self.may_unload(tab))
            && let Ok(tab) = self.get_mut(document.tab)
        {
            tab.navigation.unloaded();
            self.engine.notify(document.tab, Command::Unload { restoring_script });
        }
    }

    fn may_unload(&self, tab: &Tab) -> bool {
        let surface = tab.presentation.surface();
        let has_client = tab.ownership.client_name().is_some() || tab.debugging.opened_by.is_some();
        // Whether a popup needs its opener can be asked only once it has a page.
        let awaits_popup = |other: &Tab| other.opener() == Some(tab.id()) && other.awaits_first_document();
        tab.presentation.asleep_since().is_some()
            && tab.navigation.can_be_loaded_again()
            && !(has_client || tab.is_pinned || surface.was_typed_in || surface.must_stay_loaded)
            && tab.prompts.open().is_none()
            && !self.tabs.iter().any(awaits_popup)
    }
}
