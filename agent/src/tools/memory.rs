use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Handler, Spec};
use crate::Result;
use crate::error::fail;
use crate::gate::{Call, Deed};
use crate::limits::Effect;
use crate::output::Output;
use crate::text::check_name;

const MAX_NOTES: usize = 100;
const MAX_NOTE_CHARS: usize = 500;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Memory {
    #[serde(default)]
    action: Change,
    /// A few words that say what the note is about
    name: Option<String>,
    text: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Change {
    #[default]
    List,
    Save,
    Remove,
}

impl Handler for Memory {
    const SPEC: Spec = Spec {
        name: "browser_memory",
        description: "Keep a note for later tasks, such as a preference of the person's. They are asked about every change.",
        effect: Effect::HighRisk,
        shared: &[],
        words: &["action", "name", "text"],
        returns: "`notes`: each `name` and `text`. The built-in agent is given them with every task, so a change is put to the person in every mode, `auto` too. There can be 100, of 500 characters.",
    };
    const ASKS_FOR_ITSELF: bool = true;

    fn effect(&self) -> Effect {
        if self.action == Change::List { Effect::Read } else { Effect::HighRisk }
    }

    async fn run(self, call: &Call) -> Result<Output> {
        let commons = call.commons();
        let ask = |what| call.ask(Deed { effect: Effect::HighRisk, what, origin: None, kind: None });
        match (self.action, self.name, self.text) {
            (Change::List, ..) => {}
            (Change::Save, Some(name), Some(text)) => {
                check_name("name", &name)?;
                let all = commons.notes.all()?;
                if text.chars().count() > MAX_NOTE_CHARS || (all.len() >= MAX_NOTES && !all.contains_key(&name)) {
                    fail!(
                        TooLarge,
                        "There can be {MAX_NOTES} notes of {MAX_NOTE_CHARS} characters. Shorten this one, or remove another."
                    );
                }
                if commons.secrets.for_records().finds(&format!("{name} {text}")) {
                    fail!(Denied, "A note cannot hold a password or a key. Use credential_save.");
                }
                ask(format!("remember, for all later tasks, {}: {}", json!(name), json!(text))).await?;
                commons.notes.change(|notes| notes.insert(name, text))?;
            }
            (Change::Remove, Some(name), _) => {
                ask(format!("forget {}: {}", json!(name), json!(commons.notes.get(&name)?))).await?;
                commons.notes.remove(&name)?;
            }
            _ => fail!(InvalidArgs, "\"save\" needs a \"name\" and a \"text\", and \"remove\" a \"name\"."),
        }
        Ok(Output::default().with(
            "notes",
            commons
                .notes
                .all()?
                .into_iter()
                .map(|(name, text)| json!({"name": name, "text": text}))
                .collect::<Vec<_>>(),
        ))
    }
}
