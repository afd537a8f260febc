use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::recording::Recording;
use super::replay::replay;
use crate::Result;
use crate::base::error::fail;
use crate::base::text::check_name;
use crate::gate::{CommonArgs, Replay, Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::policy::Effect;
use crate::tools::session::batch::merge_steps;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Skills {
    #[serde(default)]
    #[schemars(title = "What to do with the skills")]
    action: SkillAction,
    #[schemars(title = "The skill's name")]
    name: Option<String>,
    /// save: name → the value typed; run: name → a new value
    inputs: Option<Map<String, Value>>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum SkillAction {
    #[default]
    List,
    Record,
    Save,
    Run,
    Remove,
}

impl Tool for Skills {
    const SPEC: Spec = Spec {
        name: "browser_skill",
        description: "Record your next actions, save them under a name, and replay them later in one call.",
        effect: Effect::Browse,
        common_args: &[CommonArgs::Tab],
        positional_args: &["action", "name"],
        returns: "`skills`: each `name`, its `inputs` with their recorded values, and its count of `steps`. `save` \
                  lists the `steps`; `run` gives what `browser_batch` does. See [Skills](skills.md).",
        example: r#"{"action": "run", "name": "order", "inputs": {"item": "kettle"}}"#,
        group: ToolGroup::Session,
        typed_args: &["inputs"],
        site_grant: true,
        replay: Replay::Ignored,
        ..Spec::DEFAULT
    };

    /// Each step of a run is judged for itself.
    fn effect(&self) -> Effect {
        if matches!(self.action, SkillAction::Save | SkillAction::Remove) { Effect::Browse } else { Effect::Read }
    }

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let (services, mut output) = (context.services(), ToolOutput::default());
        let session = context.client().session();
        let inputs = self.inputs.into_iter().flatten().map(|(name, value)| match value {
            Value::String(text) => Ok((name, text)),
            Value::Number(number) => Ok((name, number.to_string())),
            _ => fail!(InvalidArgs, "\"inputs.{name}\" must be a text."),
        });
        let inputs = inputs.collect::<Result<BTreeMap<_, _>>>()?;
        match (self.action, self.name) {
            (SkillAction::List, _) => {}
            (SkillAction::Record, _) => {
                session.set_observer(Some(Box::new(Recording::default())));
                return Ok(output.with_meta("recording", true));
            }
            (_, None) => fail!(InvalidArgs, "This action of browser_skill needs a \"name\"."),
            (SkillAction::Save, Some(name)) => {
                check_name("name", &name)?;
                let Some(recording) = session.with_observer(Recording::clone) else {
                    fail!(NotFound, "Nothing is being recorded. Call this with the action \"record\" first.")
                };
                let skill = recording.to_skill(inputs, &services.secrets.storage_redactor())?;
                output = output.with("steps", skill.steps.iter().map(ToString::to_string).collect::<Vec<_>>());
                recording.remarks().for_each(|remark| output.warn(remark));
                output = output
                    .with_meta("replaced", services.skills.change(|skills| skills.insert(name, skill).is_some())?);
                session.set_observer(None);
            }
            (SkillAction::Run, Some(name)) => {
                return merge_steps(context, replay(context, services.skills.get(&name)?, inputs).await?).await;
            }
            (SkillAction::Remove, Some(name)) => services.skills.remove(&name)?,
        }
        let rows = services
            .skills
            .all()?
            .into_iter()
            .map(|(name, skill)| json!({"name": name, "inputs": skill.inputs, "steps": skill.steps.len()}));
        Ok(output.with("skills", rows.collect::<Vec<_>>()))
    }
}
