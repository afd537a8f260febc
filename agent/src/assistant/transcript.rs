//! A chat as it is shown and stored. What the model is sent is made from this anew for each turn.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::provider::Reasoning;
use crate::base::text::shorten;

static REF_ARGUMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""ref":"(e\d+)""#).expect("a constant"));
static ROLE_AND_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"[a-z]+( "([^"\\]|\\.)*")?"#).expect("a constant"));

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Chat {
    pub entries: Vec<ChatEntry>,
    pub plan: Vec<PlanItem>,
    pub tokens_in: u64,
    pub tokens_out: u64,
    /// What the user has written during the task, and the model has not been sent yet.
    #[serde(skip)]
    pub unread: Vec<String>,
    /// How many of the first entries no longer fit the model's context.
    #[serde(skip)]
    pub(super) omitted: usize,
    /// Where the latest task begins in `entries`.
    #[serde(skip)]
    pub(super) task_start: usize,
    /// The model that signed the reasoning in it.
    #[serde(skip)]
    pub(super) signed_by: String,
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
        #[serde(default, skip_serializing_if = "Reasoning::is_empty")]
        reasoning: Reasoning,
    },
    /// From the browser to the user: a retry, a failure, a stop.
    Notice { text: String, is_failure: bool },
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Step {
    pub id: String,
    pub tool: String,
    pub arguments: Value,
    /// The role and name of the element behind each ref in the arguments.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub elements: BTreeMap<String, String>,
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
    /// The model is no longer sent the text.
    #[serde(skip)]
    pub(super) is_dropped: bool,
}

impl Outcome {
    pub fn new(text: String, is_error: bool) -> Self {
        Self { text, is_error, image: None, is_dropped: false }
    }

    /// Down to what is worth showing later. The fence around a page's text stays closed.
    pub(super) fn truncate(&mut self) {
        const KEPT_CHARS: usize = 4000;
        let end = self.text.rfind("\n</page-").map(|at| self.text[at..].to_owned()).unwrap_or_default();
        if self.text.chars().count() > KEPT_CHARS + end.len() + 1 {
            self.text = shorten(&self.text, KEPT_CHARS) + &end;
        }
        self.image = None;
    }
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
        self.fail_open_steps("Stopped before it ended. It may not have been done.");
    }

    pub(super) fn fail_open_steps(&mut self, why: &str) {
        for step in self.steps_mut() {
            step.outcome.get_or_insert_with(|| Outcome::new(why.to_owned(), true));
        }
    }

    pub(super) fn push(&mut self, entry: ChatEntry) {
        const MAX_ENTRIES: usize = 2000;
        let excess = self.entries.len().saturating_sub(MAX_ENTRIES);
        self.entries.drain(..excess);
        self.omitted = self.omitted.saturating_sub(excess);
        self.task_start = self.task_start.saturating_sub(excess);
        self.entries.push(entry);
    }

    /// Makes requests of the messages that came during the task.
    pub(super) fn take_unread(&mut self) {
        for text in std::mem::take(&mut self.unread) {
            self.push(ChatEntry::Request { text, page: String::new() });
        }
    }

    /// Takes back the last answer or failure, so that the model is asked again. No step is taken back.
    pub(super) fn rewind(&mut self) {
        let is_kept = |entry: &ChatEntry| match entry {
            ChatEntry::Request { .. } => true,
            ChatEntry::Reply { steps, .. } => !steps.is_empty(),
            ChatEntry::Notice { .. } => false,
        };
        self.entries.truncate(self.entries.iter().rposition(is_kept).map_or(0, |at| at + 1));
        self.omitted = self.omitted.min(self.entries.len().saturating_sub(1));
    }

    pub(super) fn drop_signatures(&mut self) {
        for entry in &mut self.entries {
            if let ChatEntry::Reply { reasoning, .. } = entry {
                reasoning.drop_signatures();
            }
        }
    }

    /// The role and name of each element that the arguments give a ref for, from the latest snapshot that has it.
    pub(super) fn elements_in(&self, arguments: &Value) -> BTreeMap<String, String> {
        let snapshots = self.entries.iter().flat_map(|entry| match entry {
            ChatEntry::Request { page, .. } => vec![page],
            ChatEntry::Reply { steps, .. } => {
                steps.iter().filter_map(|step| Some(&step.outcome.as_ref()?.text)).collect()
            }
            ChatEntry::Notice { .. } => Vec::new(),
        });
        let element = |name: &str| {
            let mark = format!("[{name}]");
            let line = snapshots.clone().rev().find_map(|text| text.lines().rfind(|line| line.contains(&mark)))?;
            Some((name.to_owned(), ROLE_AND_NAME.find(line)?.as_str().to_owned()))
        };
        REF_ARGUMENT.captures_iter(&arguments.to_string()).filter_map(|found| element(&found[1])).collect()
    }
}

impl Step {
    /// The tool, as a word for people.
    pub fn verb(&self) -> String {
        self.tool.trim_start_matches("browser_").replace('_', " ")
    }

    /// Its arguments in a line.
    pub fn subject(&self) -> String {
        shorten(&self.words(&self.arguments).replace(char::is_control, " "), 160)
    }

    fn words(&self, arguments: &Value) -> String {
        let shown = arguments.as_object().into_iter().flatten();
        let shown = shown.filter(|(name, _)| !["password", "totp"].contains(&name.as_str()));
        let words = shown.map(|(name, value)| match value {
            Value::String(text) if name == "ref" => self.elements.get(text).unwrap_or(text).clone(),
            Value::String(text) => text.clone(),
            Value::Bool(true) => name.clone(),
            Value::Object(_) => self.words(value),
            Value::Array(items) if items.iter().all(Value::is_object) => {
                items.iter().map(|item| self.words(item)).collect::<Vec<_>>().join(", ")
            }
            other => format!("{name}={other}"),
        });
        words.collect::<Vec<_>>().join(" · ")
    }
}
