use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{ACTION_TIMEOUT, Handler, Shared, Spec};
use crate::Result;
use crate::error::fail;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::page::{Action, Chord, Needs, Target};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Press {
    /// Such as Enter, Tab, ArrowDown or Control+a
    key: String,
    #[schemars(range(min = 1, max = 200))]
    times: Option<usize>,
    #[serde(flatten)]
    target: Target,
}

impl Handler for Press {
    const SPEC: Spec = Spec {
        name: "browser_press",
        description: "Press a key or a chord. A target, if given, is focused first.",
        effect: Effect::Browse,
        shared: &[Shared::Tab],
        words: &["key", "target"],
        returns: "`changes`.",
    };

    async fn run(self, call: &Call) -> Result<Output> {
        let (chord, locator) = (Chord::parse(&self.key)?, self.target.optional()?);
        let mut action = Action::begin(call.page(ACTION_TIMEOUT).await?).await?;
        let outcome = async {
            if let Some(locator) = &locator {
                let located = action
                    .page
                    .reach(locator, Needs { enabled: true, for_keys: true, ..Needs::default() })
                    .await?
                    .located;
                if !action.page.give_focus(&located.element, "focus", json!({})).await? {
                    fail!(
                        NotActionable,
                        "{} cannot take the focus, so no key was pressed. Click it first, or leave the target out to press the key on the page.",
                        located.label
                    );
                }
            }
            action.press_key(&chord, self.times.unwrap_or(1)).await
        };
        let outcome = outcome.await;
        action.finish(outcome.map(|()| Output::default())).await
    }
}
