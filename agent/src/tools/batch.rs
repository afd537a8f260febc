use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{ACTION_TIMEOUT, Handler, Shared, Spec};
use crate::Result;
use crate::engine::TabId;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::page::Page;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Batch {
    steps: Vec<Step>,
}

#[derive(Deserialize, JsonSchema)]
struct Step {
    /// A tool, such as browser_click
    name: String,
    #[serde(default)]
    args: Option<Map<String, Value>>,
}

impl Handler for Batch {
    const SPEC: Spec = Spec {
        name: "browser_batch",
        description: "Run several tools in order, and return what changed at the end. It stops at the first error.",
        effect: Effect::Browse,
        shared: &[Shared::Tab],
        words: &["steps"],
        returns: "`steps`: each one's `name` and its own fields, such as `content` or `value`; and one `changes`. The last screenshot among the steps is the result's `data`. An error names its step, counted from 1. The batch's `tabId` and `timeoutMs` are each step's default.",
    };

    /// Each step is judged for itself.
    fn effect(&self) -> Effect {
        Effect::Read
    }

    async fn run(self, call: &Call) -> Result<Output> {
        let count = self.steps.len();
        let mut results = Vec::new();
        for (Step { name, args }, number) in self.steps.into_iter().zip(1..) {
            let result = call.step(&name, args.map_or(Value::Null, Value::Object)).await.map_err(|error| {
                let name = crate::text::shorten(&name, 40);
                error.code.because(format!(
                    "Step {number} of {count} ({name}) failed; those before it were done, those after it were not. {}",
                    error.message
                ))
            })?;
            results.push((name, result));
        }
        sum_up(call, results).await
    }
}

/// One result from those of several steps.
pub(super) async fn sum_up(call: &Call, steps: Vec<(String, Output)>) -> Result<Output> {
    let (mut output, mut results, mut last_tab) = (Output::default(), Vec::new(), None);
    for (name, mut result) in steps {
        last_tab = result.0.get("tabId").and_then(|id| TabId::deserialize(id).ok()).or(last_tab);
        if let Some(image) = result.0.shift_remove("data") {
            output.set("data", image);
        }
        result.0.retain(|field, _| !["tabId", "url", "title"].contains(&field.as_str()));
        result.0.shift_insert(0, "name".to_owned(), name.into());
        results.push(result);
    }
    output.set("steps", results);

    match last_tab.filter(|tab| call.browser.state().tab(*tab).is_ok()) {
        Some(tab) => {
            let page = Page::take_as_is(call, tab, ACTION_TIMEOUT).await?;
            page.add_changes(&mut output).await?;
            page.report(output)
        }
        None => Ok(output),
    }
}
