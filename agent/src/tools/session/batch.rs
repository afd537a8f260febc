use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::Result;
use crate::base::text::shorten;
use crate::gate::{CommonArgs, Replay, Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::page::Page;
use crate::policy::Effect;
use crate::tools::ACTION_TIMEOUT;
use crate::tools::report::report;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Batch {
    #[schemars(title = "The calls to make, each with its name and args")]
    steps: Vec<BatchStep>,
}

#[derive(Deserialize, JsonSchema)]
struct BatchStep {
    /// A tool, such as browser_click
    name: String,
    #[serde(default)]
    args: Option<Map<String, Value>>,
}

impl Tool for Batch {
    const SPEC: Spec = Spec {
        name: "browser_batch",
        description: "Run several tools in order, and return what changed at the end. It stops at the first error.",
        effect: Effect::Browse,
        common_args: &[CommonArgs::Tab],
        positional_args: &["steps"],
        returns: "`steps`: each one's `name` and its own fields, such as `content` or `value`; and one `changes`. The \
                  last screenshot among the steps is the result's `data`. An error names its step, counted from 1. \
                  The batch's `tabId` and `timeoutMs` are each step's default.",
        example: r#"{"steps": [{"name": "browser_click", "args": {"ref": "e5"}}, {"name": "browser_read"}]}"#,
        group: ToolGroup::Acting,
        // Each step has a line of its own in the audit log.
        logs_arguments: false,
        replay: Replay::Ignored,
        ..Spec::DEFAULT
    };

    /// Each step is judged for itself.
    fn effect(&self) -> Effect {
        Effect::Read
    }

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let count = self.steps.len();
        let mut results = Vec::new();
        for (BatchStep { name, args }, number) in self.steps.into_iter().zip(1..) {
            let result = context.run_step(&name, args.map_or(Value::Null, Value::Object)).await.map_err(|error| {
                let name = shorten(&name, 40);
                error.context(step_failed(number, count, &name))
            })?;
            results.push((name, result));
        }
        merge_steps(context, results).await
    }
}

pub(crate) fn step_failed(number: usize, count: usize, step: &str) -> String {
    format!("Step {number} of {count} ({step}) failed; those before it were done, those after it were not.")
}

/// One result from those of several steps, each under its tool's name.
pub(crate) async fn merge_steps(context: &ToolContext, steps: Vec<(String, ToolOutput)>) -> Result<ToolOutput> {
    let last_tab = steps.iter().rev().find_map(|(_, result)| result.tab());
    let last_image = steps.iter().rev().find_map(|(_, result)| result.image()).map(str::to_owned);
    let rows = steps.into_iter().map(|(name, result)| {
        let mut row = result.into_fields();
        row.shift_insert(0, "name".to_owned(), name.into());
        row
    });
    let output = ToolOutput::default().with("steps", rows.collect::<Vec<_>>()).with_image(last_image);
    let Some(tab) = last_tab.filter(|tab| context.browser().tabs.lock().contains(*tab)) else { return Ok(output) };
    let page = Page::lock(context.env(), tab, ACTION_TIMEOUT).await?;
    report(context, &page, output.with_changes(page.changes().await?))
}
