//! Skills: a run of tool calls, recorded so that it can be replayed with no model.

mod inputs;
mod recording;
mod replay;

use std::collections::BTreeMap;

pub(crate) use recording::{Done, Recording};
pub(crate) use replay::replay;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::browser::State;
use crate::engine::TabId;
use crate::page::Portrait;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Skill {
    /// Each with the value that was recorded. In the steps one stands as `{{name}}`.
    pub inputs: BTreeMap<String, String>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Step {
    pub tool: String,
    /// Without its targets.
    pub arguments: Value,
    /// By the JSON pointer of the object in `arguments` that each belongs to.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub targets: BTreeMap<String, Portrait>,
    /// Which of the run's tabs it named, counted in the order they came.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tab: Option<usize>,
}

impl std::fmt::Display for Step {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let targets: String = self.targets.values().map(|target| format!(" {target}")).collect();
        let words = ["url", "query", "text", "value", "key"].iter().find_map(|name| self.arguments.get(name));
        write!(
            formatter,
            "{}{targets}{}",
            self.tool.trim_start_matches("browser_"),
            words.map(|words| format!(" {}", crate::text::shorten(&words.to_string(), 120))).unwrap_or_default()
        )
    }
}

/// The tabs of one run, in the order they came, since their ids differ from one run to the next.
#[derive(Default)]
struct RunTabs(Vec<TabId>);

impl RunTabs {
    fn follow(&mut self, state: &State, current: Option<TabId>) {
        self.0.extend(current.filter(|id| !self.0.contains(id)));
        for tab in &state.tabs {
            if !self.0.contains(&tab.id) && tab.opener.is_some_and(|opener| self.0.contains(&opener)) {
                self.0.push(tab.id);
            }
        }
    }
}
