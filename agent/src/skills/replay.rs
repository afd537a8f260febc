//! Runs a skill's steps, each through the gate as if the client had called it.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{RunTabs, Skill, Step, inputs};
use crate::Result;
use crate::error::fail;
use crate::gate::Call;
use crate::output::Output;
use crate::page::Page;
use crate::text::quote;

const FINDING_TIME: Duration = Duration::from_secs(5);

/// Gives each step's result, under its tool's name.
pub(crate) async fn replay(
    call: &Call,
    Skill { inputs: mut values, steps }: Skill,
    given: BTreeMap<String, String>,
) -> Result<Vec<(String, Output)>> {
    if let Some(stranger) = given.keys().find(|name| !values.contains_key(*name)) {
        fail!(InvalidArgs, "The skill has no input {}. It has: {:?}.", quote(stranger), values.keys());
    }
    values.extend(given);
    let (count, mut tabs, mut results) = (steps.len(), RunTabs::default(), Vec::new());
    for (mut step, number) in steps.into_iter().zip(1..) {
        inputs::fill(&mut step, &values);
        let result = take(call, &step, &mut tabs).await.map_err(|error| {
            error.code.because(format!(
                "Step {number} of {count} ({step}) failed; those before it were done, those after it were not. {}",
                error.message
            ))
        })?;
        results.push((step.tool, result));
    }
    Ok(results)
}

async fn take(call: &Call, step: &Step, tabs: &mut RunTabs) -> Result<Output> {
    let follow = |tabs: &mut RunTabs, tab| tabs.follow(&call.browser.state(), tab);
    if tabs.0.is_empty() {
        follow(tabs, call.likely_tab());
    }
    let mut arguments = step.arguments.clone();
    if !arguments.is_object() {
        fail!(InvalidArgs, "Its arguments in skills.json are not an object.");
    }
    let tab = match step.tab.map(|place| tabs.0.get(place)) {
        Some(Some(tab)) => Some(*tab).inspect(|tab| arguments["tabId"] = tab.0.into()),
        Some(None) => fail!(NotFound, "The tab that it was recorded in has not opened."),
        None => None,
    };
    for (place, portrait) in &step.targets {
        let page = Page::take(call, tab.map_or_else(|| call.tab(), Ok)?, FINDING_TIME).await?;
        let reference = format!("e{}", page.ref_of(&page.find_portrayed(portrait).await?)?);
        arguments
            .pointer_mut(place)
            .and_then(|holder| holder.as_object_mut())
            .map(|holder| holder.insert("ref".to_owned(), reference.into()));
    }
    let result = call.step(&step.tool, arguments).await?;
    follow(tabs, call.current_tab());
    Ok(result)
}
