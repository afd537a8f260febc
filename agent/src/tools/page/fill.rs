use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::base::error::fail;
use crate::gate::{
    CommonArgs, FileArg, Replay, SkillInput, Spec, TargetArgs, Tool, ToolContext, ToolGroup, ToolOutput,
};
use crate::page::{Action, Locator, PageError, Target};
use crate::policy::Effect;
use crate::tools::ACTION_TIMEOUT;
use crate::tools::report::finish;
use crate::{Code, Result};

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Fill {
    #[serde(flatten)]
    target: Target,
    /// Text; true or false; an option's label or value; a list of options or of file paths
    #[schemars(schema_with = "value_schema")]
    #[serde(default)]
    value: Option<Value>,
    /// Several controls at once, instead of a target and value
    #[serde(default)]
    fields: Vec<FillField>,
}

#[derive(Deserialize, JsonSchema)]
struct FillField {
    #[serde(flatten)]
    target: Target,
    #[schemars(schema_with = "value_schema")]
    value: Value,
}

fn value_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({"anyOf": [
        {"type": "string"},
        {"type": "number"},
        {"type": "boolean"},
        {"type": "array", "items": {"type": "string"}},
    ]})
}

impl Tool for Fill {
    const SPEC: Spec = Spec {
        name: "browser_fill",
        description: "Set form controls and check that the values stayed. It handles text, selects, checkboxes, \
                      radios, dates, sliders, rich text and file uploads.",
        effect: Effect::Browse,
        common_args: &[CommonArgs::Tab],
        positional_args: &["target", "value"],
        returns: "`value`, or `values` for `fields`, as read back, and `changes`. A value that the page reformats is \
                  reported in `warnings`; one that it drops, scrambles or turns into another number is \
                  `value_rejected`. With `fields`, each is read again after the last. Dates are written `2027-03-09`, \
                  times `14:30`, colours `#336699`. To upload, target a file input, hidden or not, the button that \
                  opens its picker, or a drop zone.",
        example: r#"{"fields": [{"text": "Name", "value": "Kim"}, {"text": "Gift wrap", "value": true}]}"#,
        group: ToolGroup::Acting,
        target_args: Some(TargetArgs { text: "text", prefers_fields: true, nested: &["fields"] }),
        file_args: &[FileArg::Reads("value")],
        typed_args: &["value"],
        approval_verb: Some("fill"),
        site_grant: true,
        replay: Replay::Action,
        skill_inputs: &[SkillInput::Text("text"), SkillInput::Text("value")],
        is_core: true,
        ..Spec::DEFAULT
    };

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let is_single = self.fields.is_empty();
        let fields = match (self.target.optional()?, self.value, is_single) {
            (Some(locator), Some(value), true) => vec![(locator, value)],
            (None, None, false) => self
                .fields
                .into_iter()
                .map(|field| Ok((field.target.required()?, field.value)))
                .collect::<Result<_>>()?,
            (Some(_), None, true) => fail!(InvalidArgs, "browser_fill needs the argument \"value\"."),
            _ => fail!(
                InvalidArgs,
                "Give a target (\"ref\", \"selector\" or \"text\") with a \"value\", or else a list of those as \
                 \"fields\"."
            ),
        };
        let mut action = Action::begin(context.page(ACTION_TIMEOUT).await?).await?;
        let outcome = fill_each(&mut action, fields).await;
        let output = |mut values: Vec<Value>| {
            if is_single {
                ToolOutput::default().with_value(values.pop().unwrap_or_default())
            } else {
                ToolOutput::default().with("values", values)
            }
        };
        finish(context, action, outcome.map(output)).await
    }
}

async fn fill_each(action: &mut Action<'_>, fields: Vec<(Locator, Value)>) -> Result<Vec<Value>, PageError> {
    let count = fields.len();
    let mut filled = Vec::new();
    for (at, (locator, value)) in fields.into_iter().enumerate() {
        action.remaining = count - at - 1;
        action.page.renew(ACTION_TIMEOUT);
        match action.fill(&locator.preferring_fields(), &value).await {
            Ok(field) => filled.push(field),
            Err(error) if count > 1 && error.code() != Code::DialogOpen => {
                return Err(error.context(format!("fields[{at}] failed; the {at} before it were filled.")));
            }
            Err(error) => return Err(error),
        }
    }
    for at in 0..count - 1 {
        let (earlier, later) = filled.split_at_mut(at + 1);
        action.check_again(&mut earlier[at], later).await?;
    }
    Ok(filled.into_iter().map(|field| field.value).collect())
}
