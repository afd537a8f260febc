use schemars::JsonSchema;
use serde::Deserialize;

use super::{ACTION_TIMEOUT, Handler, Shared, Spec};
use crate::Result;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::page::{Action, Chord, Locator, Target, Typing};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Type {
    /// What to type
    text: String,
    #[serde(rename = "ref")]
    reference: Option<String>,
    selector: Option<String>,
    /// The field's name or label
    label: Option<String>,
    role: Option<String>,
    index: Option<usize>,
    x: Option<f32>,
    y: Option<f32>,
    /// Replace what is there (the default)
    clear: Option<bool>,
    /// Press Enter afterwards
    #[serde(default)]
    submit: bool,
}

impl Handler for Type {
    const SPEC: Spec = Spec {
        name: "browser_type",
        description: "Type into a text field with real key presses. With no target, the focused field is used.",
        effect: Effect::Browse,
        shared: &[Shared::Tab],
        words: &["target", "text"],
        returns: "`value`, as read back from the field before any `submit`, and `changes`.",
    };

    async fn run(self, call: &Call) -> Result<Output> {
        let Self { text, reference, selector, label, role, index, x, y, clear, submit } = self;
        let locator =
            Target { reference, selector, text: label, role, index, x, y }.optional()?.map(Locator::preferring_fields);
        let mut action = Action::begin(call.page(ACTION_TIMEOUT).await?).await?;
        let outcome = async {
            let locator = match locator {
                Some(locator) => locator,
                None => action.focused_field().await?,
            };
            action.remaining = submit.into();
            let value =
                action.type_into(&locator, &text, Typing { clear: clear.unwrap_or(true), by_key: true }).await?;
            // A field that has left the page has no Enter to press.
            if submit && !value.is_null() {
                action.page.renew(ACTION_TIMEOUT);
                action.press_key(&Chord::named("Enter"), 1).await?;
            } else if submit {
                action.page.warn("Enter was not pressed.");
            }
            Ok(Output::default().with("value", value))
        };
        let outcome = outcome.await;
        action.finish(outcome).await
    }
}
