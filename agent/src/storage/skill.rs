//! A skill as it is stored: a run of tool calls that can be replayed with no model.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::text::quote;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Skill {
    /// Each with the value that was recorded. In the steps one stands as `{{name}}`.
    pub inputs: BTreeMap<String, String>,
    pub steps: Vec<SkillStep>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct SkillStep {
    pub tool: String,
    /// Without its targets.
    pub arguments: Value,
    /// By the JSON pointer of the object in `arguments` that each belongs to.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub targets: BTreeMap<String, ElementFingerprint>,
    /// Which of the run's tabs it named, counted in the order they came.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tab: Option<usize>,
}

impl std::fmt::Display for SkillStep {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let targets: String = self.targets.values().map(|target| format!(" {target}")).collect();
        let words = ["url", "query", "text", "value", "key"].iter().find_map(|name| self.arguments.get(name));
        write!(
            formatter,
            "{}{targets}{}",
            self.tool.trim_start_matches("browser_"),
            words.map(|words| format!(" {}", crate::base::text::shorten(&words.to_string(), 120))).unwrap_or_default()
        )
    }
}

/// What tells an element from the others, on a page that may have changed since.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default)]
pub struct ElementFingerprint {
    pub role: String,
    pub name: String,
    /// Its `name` or `id` attribute, and the words near it. They count only where role and name do not decide.
    pub field: String,
    pub around: String,
    /// How many elements had this role and name.
    pub among: usize,
}

impl std::fmt::Display for ElementFingerprint {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} {}", self.role, quote(if self.name.is_empty() { &self.field } else { &self.name }))
    }
}
