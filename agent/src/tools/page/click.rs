use schemars::JsonSchema;
use serde::Deserialize;

use crate::Result;
use crate::engine::Button;
use crate::gate::{
    CommonArgs, Replay, Shorthand, SkillInput, Spec, TargetArgs, Tool, ToolContext, ToolGroup, ToolOutput,
};
use crate::page::{Action, Modifier, MousePress, Target};
use crate::policy::Effect;
use crate::tools::ACTION_TIMEOUT;
use crate::tools::report::finish;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Click {
    #[serde(flatten)]
    target: Target,
    #[serde(default)]
    #[schemars(title = "The mouse button")]
    button: Button,
    /// 2 double-clicks
    #[schemars(range(min = 1, max = 3))]
    count: Option<usize>,
    #[serde(default)]
    #[schemars(title = "Keys to hold down")]
    modifiers: Vec<Modifier>,
    #[serde(default)]
    #[schemars(title = "Move the pointer there, and press nothing")]
    hover_only: bool,
}

impl Tool for Click {
    const SPEC: Spec = Spec {
        name: "browser_click",
        description: "Click or hover over a target, and return what changed. A target is one of ref (from a \
                      snapshot), selector (CSS), text (a name or visible text), or x and y; role narrows it and index \
                      picks a match.",
        effect: Effect::Browse,
        common_args: &[CommonArgs::Tab],
        positional_args: &["target"],
        returns: "`changes`.",
        example: r#"{"text": "Sign in", "role": "button"}"#,
        group: ToolGroup::Acting,
        target_args: Some(TargetArgs::PLAIN),
        approval_verb: Some("click"),
        site_grant: true,
        replay: Replay::Action,
        skill_inputs: &[SkillInput::Text("text")],
        shorthands: &[Shorthand {
            verb: "hover",
            fixed: r#"{"hoverOnly": true}"#,
            about: "Move the pointer over a target",
        }],
        is_core: true,
        ..Spec::DEFAULT
    };

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let locator = self.target.required()?;
        let press = MousePress {
            button: self.button,
            count: if self.hover_only { 0 } else { self.count.unwrap_or(1) },
            modifiers: self.modifiers,
        };
        let mut action = Action::begin(context.page(ACTION_TIMEOUT).await?).await?;
        let outcome = action.press(&locator, &press).await;
        finish(context, action, outcome.map(|_| ToolOutput::default())).await
    }
}
