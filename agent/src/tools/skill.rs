use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Handler, Shared, Spec, batch};
use crate::Result;
use crate::error::fail;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::skills::{Recording, replay};
use crate::text::check_name;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Skill {
    #[serde(default)]
    action: Deed,
    name: Option<String>,
    /// save: name → the value typed; run: name → a new value
    inputs: Option<Map<String, Value>>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Deed {
    #[default]
    List,
    Record,
    Save,
    Run,
    Remove,
}

impl Handler for Skill {
    const SPEC: Spec = Spec {
        name: "browser_skill",
        description: "Record your next actions, save them under a name, and replay them later in one call.",
        effect: Effect::Browse,
        shared: &[Shared::Tab],
        words: &["action", "name"],
        returns: "`skills`: each `name`, its `inputs` with their recorded values, and its count of `steps`. `save` lists the `steps`; `run` gives what `browser_batch` does. See [Skills](skills.md).",
    };

    /// Each step of a run is judged for itself.
    fn effect(&self) -> Effect {
        if matches!(self.action, Deed::Save | Deed::Remove) { Effect::Browse } else { Effect::Read }
    }

    async fn run(self, call: &Call) -> Result<Output> {
        let (commons, mut output) = (call.commons(), Output::default());
        let inputs = self.inputs.into_iter().flatten().map(|(name, value)| match value {
            Value::String(text) => Ok((name, text)),
            Value::Number(number) => Ok((name, number.to_string())),
            _ => fail!(InvalidArgs, "\"inputs.{name}\" must be a text."),
        });
        let inputs = inputs.collect::<Result<BTreeMap<_, _>>>()?;
        match (self.action, self.name) {
            (Deed::List, _) => {}
            (Deed::Record, _) => {
                *call.client.recording() = Some(Recording::default());
                return Ok(output.with("recording", true));
            }
            (_, None) => fail!(InvalidArgs, "This action of browser_skill needs a \"name\"."),
            (Deed::Save, Some(name)) => {
                check_name("name", &name)?;
                let mut recording = call.client.recording();
                let Some(recorded) = &*recording else {
                    fail!(NotFound, "Nothing is being recorded. Call this with the action \"record\" first.")
                };
                let skill = recorded.to_skill(inputs, &commons.secrets.for_records())?;
                output.set("steps", skill.steps.iter().map(ToString::to_string).collect::<Vec<_>>());
                output.extend("warnings", &recorded.remarks);
                output.set("replaced", commons.skills.change(|skills| skills.insert(name, skill).is_some())?);
                *recording = None;
            }
            (Deed::Run, Some(name)) => {
                return batch::sum_up(call, replay(call, commons.skills.get(&name)?, inputs).await?).await;
            }
            (Deed::Remove, Some(name)) => commons.skills.remove(&name)?,
        }
        let rows = commons
            .skills
            .all()?
            .into_iter()
            .map(|(name, skill)| json!({"name": name, "inputs": skill.inputs, "steps": skill.steps.len()}));
        Ok(output.with("skills", rows.collect::<Vec<_>>()))
    }
}
