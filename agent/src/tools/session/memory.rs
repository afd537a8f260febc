use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::Result;
use crate::base::error::fail;
use crate::base::text::check_name;
use crate::gate::{Replay, Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::policy::{ApprovalRequest, Effect};

const MAX_NOTES: usize = 100;
const MAX_NOTE_CHARS: usize = 500;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Memory {
    #[serde(default)]
    #[schemars(title = "What to do with the notes")]
    action: MemoryAction,
    /// A few words that say what the note is about
    name: Option<String>,
    #[schemars(title = "The note to save")]
    text: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum MemoryAction {
    #[default]
    List,
    Save,
    Remove,
}

impl Tool for Memory {
    const SPEC: Spec = Spec {
        name: "browser_memory",
        description: "Keep a note for later tasks, such as a preference of the person's. They are asked about every \
                      change.",
        effect: Effect::HighRisk,
        positional_args: &["action", "name", "text"],
        returns: "`notes`: each `name` and `text`. The built-in agent is given them with every task, so a change is \
                  put to the person in every mode, `auto` too. There can be 100, of 500 characters.",
        example: r#"{"action": "save", "name": "units", "text": "Use metric units."}"#,
        group: ToolGroup::Session,
        authorizes_itself: true,
        // The notes are the built-in agent's, and would only take room in another's context.
        listed_by_default: false,
        replay: Replay::Ignored,
        ..Spec::DEFAULT
    };

    fn effect(&self) -> Effect {
        if self.action == MemoryAction::List { Effect::Read } else { Effect::HighRisk }
    }

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let services = context.services();
        let ask = |what| context.approvals().ask(ApprovalRequest::once(what));
        match (self.action, self.name, self.text) {
            (MemoryAction::List, ..) => {}
            (MemoryAction::Save, Some(name), Some(text)) => {
                check_name("name", &name)?;
                let all = services.notes.all()?;
                if text.chars().count() > MAX_NOTE_CHARS || (all.len() >= MAX_NOTES && !all.contains_key(&name)) {
                    fail!(
                        TooLarge,
                        "There can be {MAX_NOTES} notes of {MAX_NOTE_CHARS} characters. Shorten this one, or remove \
                         another."
                    );
                }
                if services.secrets.storage_redactor().finds(&format!("{name} {text}")) {
                    fail!(Denied, "A note cannot hold a password or a key. Use credential_save.");
                }
                ask(format!("remember, for all later tasks, {}: {}", json!(name), json!(text))).await?;
                services.notes.change(|notes| notes.insert(name, text))?;
            }
            (MemoryAction::Remove, Some(name), _) => {
                ask(format!("forget {}: {}", json!(name), json!(services.notes.get(&name)?))).await?;
                services.notes.remove(&name)?;
            }
            _ => fail!(InvalidArgs, "\"save\" needs a \"name\" and a \"text\", and \"remove\" a \"name\"."),
        }
        Ok(ToolOutput::default().with_meta(
            "notes",
            services
                .notes
                .all()?
                .into_iter()
                .map(|(name, text)| json!({"name": name, "text": text}))
                .collect::<Vec<_>>(),
        ))
    }
}
