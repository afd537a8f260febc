use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::error::fail;
use crate::gate::{CommonArgs, Replay, SkillInput, Spec, TargetArgs, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::page::Target;
use crate::policy::Effect;
use crate::tools::ACTION_TIMEOUT;
use crate::tools::report::report;
use crate::{Code, Result};

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Eval {
    /// An expression, statements or a function. A target is in scope as `element`
    code: String,
    #[serde(flatten)]
    target: Target,
}

impl Tool for Eval {
    const SPEC: Spec = Spec {
        name: "browser_eval",
        description: "Run JavaScript in the page and return its value. Promises are awaited.",
        effect: Effect::HighRisk,
        common_args: &[CommonArgs::Tab, CommonArgs::Paging, CommonArgs::OutputPath],
        positional_args: &["code", "target"],
        returns: "`value`, as JSON. Statements give their last value, or what they `return`; `await` works; a \
                  function is called with the target. A target also picks the frame. A value too large for `maxChars` \
                  comes in parts, as the text of its JSON.",
        example: r##"{"code": "element.value", "selector": "#total"}"##,
        group: ToolGroup::Developer,
        target_args: Some(TargetArgs::PLAIN),
        site_grant: true,
        replay: Replay::Action,
        skill_inputs: &[SkillInput::Text("text")],
        ..Spec::DEFAULT
    };

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let locator = self.target.optional()?;
        let page = context.page(ACTION_TIMEOUT).await?;
        let element = match &locator {
            Some(locator) => Some(page.locate(locator).await?.element),
            None => None,
        };
        let outcome = page.run_code(element.as_ref(), &self.code).await;
        match outcome {
            Ok(value) => report(context, &page, ToolOutput::default().with_value(value)),
            Err(error) if error.code() == Code::DialogOpen => report(context, &page, ToolOutput::default()),
            Err(error) if error.is_stale() => {
                fail!(ScriptError, "The page was replaced before the code gave its value.")
            }
            Err(error) if error.code() == Code::Timeout => fail!(
                Timeout,
                "The code gave no value within {} ms, and may still be running. Raise timeoutMs; if it loops forever, \
                 navigate or close the tab.",
                page.timeout().as_millis()
            ),
            Err(error) => Err(error.into()),
        }
    }
}
