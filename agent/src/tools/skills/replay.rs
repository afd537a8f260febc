//! Runs a skill's steps, each through the gate as if the client had called it.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};

use super::{RunTabs, inputs};
use crate::Result;
use crate::base::error::fail;
use crate::base::text::quote;
use crate::gate::{ToolContext, ToolOutput};
use crate::page::Page;
use crate::storage::{Skill, SkillStep};
use crate::tools::session::batch::step_failed;

const FIND_TIMEOUT: Duration = Duration::from_secs(5);

/// Gives each step's result, under its tool's name.
pub(crate) async fn replay(
    context: &ToolContext,
    Skill { inputs: mut values, steps }: Skill,
    given: BTreeMap<String, String>,
) -> Result<Vec<(String, ToolOutput)>> {
    if let Some(unknown) = given.keys().find(|name| !values.contains_key(*name)) {
        fail!(InvalidArgs, "The skill has no input {}. It has: {:?}.", quote(unknown), values.keys());
    }
    values.extend(given);
    let (count, mut tabs, mut results) = (steps.len(), RunTabs::default(), Vec::new());
    for (mut step, number) in steps.into_iter().zip(1..) {
        inputs::fill(&mut step, &values);
        let result = run_step(context, &step, &mut tabs)
            .await
            .map_err(|error| error.context(step_failed(number, count, &step.to_string())))?;
        results.push((step.tool, result));
    }
    Ok(results)
}

async fn run_step(context: &ToolContext, step: &SkillStep, tabs: &mut RunTabs) -> Result<ToolOutput> {
    let follow = |tabs: &mut RunTabs, tab| tabs.follow(&context.browser().tabs.lock(), tab);
    if tabs.0.is_empty() {
        follow(tabs, context.tabs().likely());
    }
    let mut arguments = step.arguments.clone();
    if !arguments.is_object() {
        fail!(InvalidArgs, "Its arguments in skills.json are not an object.");
    }
    let tab = match step.tab.map(|place| tabs.0.get(place)) {
        Some(Some(tab)) => {
            arguments["tabId"] = json!(tab);
            Some(*tab)
        }
        Some(None) => fail!(NotFound, "The tab that it was recorded in has not opened."),
        None => None,
    };
    for (place, fingerprint) in &step.targets {
        let page =
            Page::lock_ready(context.env(), tab.map_or_else(|| context.tabs().resolve(), Ok)?, FIND_TIMEOUT).await?;
        let reference = format!("e{}", page.ref_of(&page.find_by_fingerprint(fingerprint).await?)?);
        if let Some(Value::Object(holder)) = arguments.pointer_mut(place) {
            holder.insert("ref".to_owned(), reference.into());
        }
    }
    let result = context.run_step(&step.tool, arguments).await?;
    follow(tabs, context.tabs().current());
    Ok(result)
}
