use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{ACTION_TIMEOUT, Handler, Shared, Spec};
use crate::error::fail;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::page::{Action, Locator, Target};
use crate::{Code, Result};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Fill {
    #[serde(flatten)]
    target: Target,
    /// Text; true or false; an option's label or value; a list of options or of file paths
    #[schemars(schema_with = "value_schema")]
    #[serde(default)]
    value: Option<Value>,
    /// Several controls at once, instead of a target and value
    #[serde(default)]
    fields: Vec<Field>,
}

#[derive(Deserialize, JsonSchema)]
struct Field {
    #[serde(flatten)]
    target: Target,
    #[schemars(schema_with = "value_schema")]
    value: Value,
}

fn value_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({"anyOf": [{"type": "string"}, {"type": "number"}, {"type": "boolean"}, {"type": "array", "items": {"type": "string"}}]})
}

impl Handler for Fill {
    const SPEC: Spec = Spec {
        name: "browser_fill",
        description: "Set form controls and check that the values stayed. It handles text, selects, checkboxes, radios, dates, sliders, rich text and file uploads.",
        effect: Effect::Browse,
        shared: &[Shared::Tab],
        words: &["target", "value"],
        returns: "`value`, or `values` for `fields`, as read back, and `changes`. A value that the page reformats is reported in `warnings`; one that it drops is `value_rejected`. Dates are written `2027-03-09`, times `14:30`, colours `#336699`. To upload, target a file input, hidden or not, or the button that opens its picker.",
    };

    async fn run(self, call: &Call) -> Result<Output> {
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
                "Give a target (\"ref\", \"selector\" or \"text\") with a \"value\", or else a list of those as \"fields\"."
            ),
        };
        let mut action = Action::begin(call.page(ACTION_TIMEOUT).await?).await?;
        let outcome = fill_each(&mut action, fields).await;
        let output = |mut values: Vec<Value>| {
            if is_single {
                Output::default().with("value", values.pop())
            } else {
                Output::default().with("values", json!(values))
            }
        };
        action.finish(outcome.map(output)).await
    }
}

async fn fill_each(action: &mut Action<'_>, fields: Vec<(Locator, Value)>) -> Result<Vec<Value>> {
    let count = fields.len();
    let mut values = Vec::new();
    for (at, (locator, value)) in fields.into_iter().enumerate() {
        action.remaining = count - at - 1;
        action.page.renew(ACTION_TIMEOUT);
        match action.fill(&locator.preferring_fields(), &value).await {
            Ok(value) => values.push(value),
            Err(error) if count > 1 && error.code != Code::DialogOpen => {
                return Err(error
                    .code
                    .because(format!("fields[{at}] failed; the {at} before it were filled. {}", error.message)));
            }
            Err(error) => return Err(error),
        }
    }
    Ok(values)
}
