use schemars::JsonSchema;
use serde::Deserialize;

use super::{ACTION_TIMEOUT, Handler, Shared, Spec};
use crate::Result;
use crate::engine::Button;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::page::{Action, Modifier, Press, Target};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Click {
    #[serde(flatten)]
    target: Target,
    #[serde(default)]
    button: Button,
    /// 2 double-clicks
    #[schemars(range(min = 1, max = 3))]
    count: Option<usize>,
    #[serde(default)]
    modifiers: Vec<Modifier>,
    #[serde(default)]
    hover_only: bool,
}

impl Handler for Click {
    const SPEC: Spec = Spec {
        name: "browser_click",
        description: "Click or hover over a target, and return what changed. A target is one of ref (from a snapshot), selector (CSS), text (a name or visible text), or x and y; role narrows it and index picks a match.",
        effect: Effect::Browse,
        shared: &[Shared::Tab],
        words: &["target"],
        returns: "`changes`.",
    };

    async fn run(self, call: &Call) -> Result<Output> {
        let locator = self.target.required()?;
        let press = Press {
            button: self.button,
            count: if self.hover_only { 0 } else { self.count.unwrap_or(1) },
            modifiers: self.modifiers,
        };
        let mut action = Action::begin(call.page(ACTION_TIMEOUT).await?).await?;
        let outcome = action.press(&locator, &press).await;
        action.finish(outcome.map(|_| Output::default())).await
    }
}
