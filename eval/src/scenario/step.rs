//! One tool call of a scenario, and what its result must say.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, ensure};
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::expect_text;
use crate::client::{Client, Reply};
use crate::variables::Variables;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub tool: String,
    #[serde(default)]
    args: Map<String, Value>,
    #[serde(default)]
    shows: Vec<String>,
    #[serde(default)]
    lacks: Vec<String>,
    /// The error code that the call must end in.
    fails: Option<String>,
    /// The browser must ask about this, and is told yes.
    approve: Option<String>,
    /// The browser must ask about this, and is told no.
    refuse: Option<String>,
    /// Variables to set, each from the first group of a pattern.
    #[serde(default)]
    keep: BTreeMap<String, String>,
}

impl Step {
    pub fn expects_something(&self) -> bool {
        !self.shows.is_empty() || !self.lacks.is_empty() || self.fails.is_some()
    }

    /// As part of a scenario's setup, in which every question gets a yes.
    pub fn prepare(&self, client: &mut Client, variables: &Variables) -> anyhow::Result<()> {
        let step = variables.expand_in(self)?;
        let text = client.attempt(&step.tool, &step.args.into(), true)?.into_result()?;
        expect_text(&text, &step.shows, &step.lacks)
    }

    pub fn take(&self, client: &mut Client, variables: &mut Variables) -> anyhow::Result<()> {
        let step = variables.expand_in(self)?;
        let reply = client.attempt(&step.tool, &step.args.clone().into(), step.approve.is_some())?;
        step.judge(&reply)?;
        for (name, pattern) in &step.keep {
            let found = Regex::new(pattern)?.captures(&reply.text).and_then(|groups| groups.get(1));
            variables
                .set(name, found.with_context(|| format!("No group of /{pattern}/ is in:\n{}", reply.text))?.as_str());
        }
        Ok(())
    }

    fn judge(&self, Reply { text, is_error, questions }: &Reply) -> anyhow::Result<()> {
        match self.approve.as_ref().or(self.refuse.as_ref()) {
            Some(subject) => ensure!(
                questions.iter().any(|question| question.contains(subject)),
                "The user was not asked about {subject:?}, but {questions:?}. The result was:\n{text}"
            ),
            None => ensure!(questions.is_empty(), "The user was asked {questions:?}"),
        }
        match &self.fails {
            Some(code) => ensure!(*is_error && text.starts_with(code), "It did not fail with {code}:\n{text}"),
            None => ensure!(!is_error, "{text}"),
        }
        expect_text(text, &self.shows, &self.lacks)
    }
}

/// With its placeholders, so that no secret is printed.
impl fmt::Display for Step {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.tool, Value::from(self.args.clone()))
    }
}
