//! A chat as it is shown and stored. What the model is sent is made from this anew for each turn.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::text::shorten;

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Chat {
    pub entries: Vec<ChatEntry>,
    pub plan: Vec<PlanItem>,
    pub tokens_in: u64,
    pub tokens_out: u64,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum ChatEntry {
    Request {
        text: String,
        /// The page that the user was looking at.
        #[serde(skip)]
        page: String,
    },
    Reply {
        text: String,
        steps: Vec<Step>,
        /// As it came, with the reasoning that some providers want back.
        #[serde(skip)]
        native: Option<genai::chat::MessageContent>,
    },
    /// From the browser to the user: a retry, a failure, a stop.
    Notice { text: String, is_failure: bool },
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Step {
    pub id: String,
    pub tool: String,
    pub arguments: Value,
    /// `None` until it has ended.
    pub outcome: Option<Outcome>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Outcome {
    pub text: String,
    pub is_error: bool,
    /// A base64 PNG.
    #[serde(skip)]
    pub image: Option<String>,
}

#[derive(Clone, Deserialize, Serialize, schemars::JsonSchema)]
pub struct PlanItem {
    pub step: String,
    #[serde(default)]
    pub status: PlanStatus,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PlanStatus {
    #[default]
    Pending,
    #[serde(alias = "in_progress")]
    Active,
    #[serde(alias = "completed")]
    Done,
}

impl Chat {
    pub fn title(&self) -> String {
        let first = self
            .entries
            .iter()
            .find_map(|entry| if let ChatEntry::Request { text, .. } = entry { text.lines().next() } else { None });
        shorten(first.unwrap_or("New chat"), 80)
    }

    pub(super) fn steps_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Step> {
        self.entries
            .iter_mut()
            .flat_map(|entry| if let ChatEntry::Reply { steps, .. } = entry { steps.as_mut_slice() } else { &mut [] })
    }

    /// Every call must have a result before the chat can go on.
    pub(super) fn end_open_steps(&mut self) {
        for step in self.steps_mut() {
            step.outcome.get_or_insert_with(|| Outcome {
                text: "Stopped before it ended. It may not have been done.".to_owned(),
                is_error: true,
                image: None,
            });
        }
    }
}

impl Step {
    /// The tool, as a word for people.
    pub fn verb(&self) -> String {
        self.tool.trim_start_matches("browser_").replace('_', " ")
    }

    /// Its arguments in a line.
    pub fn subject(&self) -> String {
        let shown = self
            .arguments
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(name, _)| !["password", "totp"].contains(&name.as_str()));
        let words = shown.map(|(name, value)| match value {
            Value::String(text) => text.clone(),
            Value::Bool(true) => name.clone(),
            other => format!("{name}={other}"),
        });
        shorten(&words.collect::<Vec<_>>().join(" · ").replace(char::is_control, " "), 160)
    }
}
