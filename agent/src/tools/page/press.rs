use schemars::JsonSchema;
use serde::Deserialize;

use crate::Result;
use crate::base::error::fail;
use crate::gate::{CommonArgs, Replay, SkillInput, Spec, TargetArgs, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::page::{Action, Chord, Target};
use crate::policy::Effect;
use crate::rpc::{Actionability, ops};
use crate::tools::ACTION_TIMEOUT;
use crate::tools::report::finish;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Press {
    /// Such as Enter, Tab, ArrowDown or Control+a
    key: String,
    #[schemars(range(min = 1, max = 200))]
    #[schemars(title = "How many times to press it")]
    times: Option<usize>,
    #[serde(flatten)]
    target: Target,
}

impl Tool for Press {
    const SPEC: Spec = Spec {
        name: "browser_press",
        description: "Press a key or a chord. A target, if given, is focused first.",
        effect: Effect::Browse,
        common_args: &[CommonArgs::Tab],
        positional_args: &["key", "target"],
        returns: "`changes`.",
        example: r#"{"key": "ArrowDown", "times": 3}"#,
        group: ToolGroup::Acting,
        target_args: Some(TargetArgs::PLAIN),
        site_grant: true,
        replay: Replay::Action,
        skill_inputs: &[SkillInput::Text("text")],
        is_core: true,
        ..Spec::DEFAULT
    };

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let (chord, locator) = (Chord::parse(&self.key)?, self.target.optional()?);
        let mut action = Action::begin(context.page(ACTION_TIMEOUT).await?).await?;
        let outcome = async {
            if let Some(locator) = &locator {
                let located = action.page.wait_actionable(locator, Actionability::FOR_KEYS).await?.located;
                if !action.page.give_focus(&located.element, ops::FocusElement {}).await? {
                    fail!(
                        NotActionable,
                        "{} cannot take the focus, so no key was pressed. Click it first, or leave the target out to \
                         press the key on the page.",
                        located.label
                    );
                }
            }
            action.press_key(&chord, self.times.unwrap_or(1)).await
        };
        let outcome = outcome.await;
        finish(context, action, outcome.map(|()| ToolOutput::default())).await
    }
}
