use keyboard_types::NamedKey;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Result;
use crate::gate::{CommonArgs, Replay, SkillInput, Spec, TargetArgs, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::page::{Action, Chord, Locator, Target, Typing};
use crate::policy::Effect;
use crate::rpc::Caret;
use crate::tools::ACTION_TIMEOUT;
use crate::tools::report::finish;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Type {
    /// What to type
    text: String,
    #[serde(rename = "ref")]
    #[schemars(title = "The field's ref from a snapshot, such as e5")]
    reference: Option<String>,
    #[schemars(title = "The field's CSS selector")]
    selector: Option<String>,
    /// The field's name or label
    label: Option<String>,
    #[schemars(title = "Match only elements with this role, such as textbox")]
    role: Option<String>,
    #[schemars(title = "Which of several matches to take, from 0")]
    index: Option<usize>,
    #[schemars(title = "The field's distance from the viewport's left edge, in CSS pixels")]
    x: Option<f32>,
    #[schemars(title = "The field's distance from the viewport's top edge, in CSS pixels")]
    y: Option<f32>,
    /// Replace what is there (the default)
    clear: Option<bool>,
    /// Press Enter afterwards
    #[serde(default)]
    submit: bool,
}

impl Tool for Type {
    const SPEC: Spec = Spec {
        name: "browser_type",
        description: "Type into a text field with real key presses. With no target, the focused field is used.",
        effect: Effect::Browse,
        common_args: &[CommonArgs::Tab],
        positional_args: &["target", "text"],
        returns: "`value`, as read back from the field before any `submit`, and `changes`. With `clear` false the \
                  text goes at the end of the target, or with no target at the caret. A line break goes in with no \
                  key. Only one that ends the text of a `<textarea>` is typed, as Shift+Enter.",
        example: r#"{"label": "Search", "text": "kettle", "submit": true}"#,
        group: ToolGroup::Acting,
        target_args: Some(TargetArgs { text: "label", prefers_fields: true, nested: &[] }),
        typed_args: &["text"],
        site_grant: true,
        replay: Replay::Action,
        skill_inputs: &[SkillInput::Text("text")],
        ..Spec::DEFAULT
    };

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let Self { text, reference, selector, label, role, index, x, y, clear, submit } = self;
        let locator =
            Target { reference, selector, text: label, role, index, x, y }.optional()?.map(Locator::preferring_fields);
        let mut action = Action::begin(context.page(ACTION_TIMEOUT).await?).await?;
        let outcome = async {
            let caret = match (clear.unwrap_or(true), &locator) {
                (true, _) => Caret::OverAll,
                (false, Some(_)) => Caret::AtEnd,
                (false, None) => Caret::Unmoved,
            };
            let locator = match locator {
                Some(locator) => locator,
                None => action.focused_field().await?,
            };
            action.remaining = submit.into();
            let value = action.type_into(&locator, &text, Typing { caret, by_key: true }).await?;
            // A field that has left the page has no Enter to press.
            if submit && (!value.is_null() || action.is_editor_focused().await?) {
                action.page.renew(ACTION_TIMEOUT);
                action.press_key(&Chord::named(NamedKey::Enter), 1).await?;
            } else if submit {
                action.page.warn("Enter was not pressed.");
            }
            Ok(ToolOutput::default().with_value(value))
        };
        let outcome = outcome.await;
        finish(context, action, outcome).await
    }
}
