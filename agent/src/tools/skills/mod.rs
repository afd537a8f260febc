//! Skills: a run of tool calls, recorded so that it can be replayed with no model.

mod inputs;
pub mod recording;
mod replay;
pub mod tool;

use crate::base::ids::TabId;
use crate::tabs::TabSet;

/// The tabs of one run, in the order they came, since their ids differ from one run to the next.
#[derive(Clone, Default)]
struct RunTabs(Vec<TabId>);

impl RunTabs {
    fn follow(&mut self, tabs: &TabSet, current: Option<TabId>) {
        self.0.extend(current.filter(|id| !self.0.contains(id)));
        for tab in tabs.all() {
            if !self.0.contains(&tab.id()) && tab.opener().is_some_and(|opener| self.0.contains(&opener)) {
                self.0.push(tab.id());
            }
        }
    }
}
