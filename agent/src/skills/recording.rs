//! Turns the calls that a client makes into steps that name no ref, no tab id and no password.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{RunTabs, Skill, Step, inputs};
use crate::Result;
use crate::browser::State;
use crate::engine::TabId;
use crate::error::fail;
use crate::limits::Effect;
use crate::page::{Portrait, Target};
use crate::secrets::Redactor;
use crate::vault::Secret;

const MAX_STEPS: usize = 500;
const REPLAYED: [&str; 17] = [
    "browser_navigate",
    "browser_search",
    "browser_history",
    "browser_tabs",
    "browser_click",
    "browser_type",
    "browser_fill",
    "browser_press",
    "browser_scroll",
    "browser_drag",
    "browser_wait",
    "browser_dialog",
    "browser_eval",
    "browser_assets",
    "browser_viewport",
    "browser_workspace",
    "credential_fill",
];
/// They are about the recording or the client, and their absence from a skill needs no remark.
const BESIDE_THE_POINT: [&str; 3] = ["browser_skill", "browser_batch", "browser_memory"];

/// A call that has succeeded.
pub(crate) struct Done<'d> {
    pub tool: &'static str,
    pub effect: Effect,
    pub arguments: Value,
    /// The tab that it began in.
    pub tab: Option<TabId>,
    pub portraits: &'d [(String, Portrait)],
    pub secrets: &'d [Secret],
}

#[derive(Default)]
pub(crate) struct Recording {
    pub steps: Vec<Step>,
    tabs: RunTabs,
    /// What the person should know before they rely on the skill.
    pub remarks: BTreeSet<String>,
}

impl Recording {
    pub fn add(&mut self, done: Done, state: &State, current: Option<TabId>) {
        let Done { tool, effect, mut arguments, tab, portraits, secrets } = done;
        if (effect == Effect::Read && tool != "browser_wait") || BESIDE_THE_POINT.contains(&tool) {
            return;
        }
        if !REPLAYED.contains(&tool)
            || self.steps.len() >= MAX_STEPS
            || (tool == "browser_dialog" && !secrets.is_empty())
        {
            self.remarks.insert(format!(
                "A call of {tool} was left out: a skill holds {MAX_STEPS} steps that act on pages, and no secret."
            ));
            return;
        }
        self.tabs.follow(state, tab.filter(|_| self.steps.is_empty()));
        let fields = arguments.as_object_mut().into_iter().next();
        let named = fields.and_then(|fields| {
            let by_index = (tool == "browser_tabs").then(|| fields.shift_remove("index")).flatten().and(current);
            fields.shift_remove("tabId").and_then(|id| serde_json::from_value(id).ok()).or(by_index)
        });
        self.tabs.follow(state, current);
        let tab = named.and_then(|id| self.tabs.0.iter().position(|known| *known == id));
        if named.is_some() && tab.is_none() {
            self.remarks.insert("A call in a tab that the run did not open was left out.".to_owned());
            return;
        }

        let is_secret = |value: &Value| {
            secrets.iter().any(|secret| {
                value.as_str() == Some(secret.expose())
                    || serde_json::from_str::<Value>(secret.expose()).is_ok_and(|number| number == *value)
            })
        };
        let sign_in = (!secrets.is_empty()).then(|| Step {
            tool: "credential_fill".to_owned(),
            arguments: json!({"submit": arguments["submit"] == true}),
            targets: BTreeMap::new(),
            tab,
        });
        let others = arguments.get_mut("fields").and_then(Value::as_array_mut).map(|fields| {
            fields.retain(|field| !is_secret(&field["value"]));
            fields.len()
        });
        if sign_in.is_none() || others > Some(0) {
            let targets = take_targets(tool, &mut arguments, portraits);
            self.steps.push(Step { tool: tool.to_owned(), arguments, targets, tab });
        }
        if let Some(sign_in) = sign_in {
            self.remarks.insert(
                "A password was typed. The skill has credential_fill in its place, so save that login in the vault."
                    .to_owned(),
            );
            self.steps.push(sign_in);
        }
    }

    /// The texts that were entered, which are what inputs are made of.
    pub fn typed(&self) -> Vec<String> {
        let mut typed: Vec<String> = Vec::new();
        for arguments in self.steps.iter().filter(|step| step.tool != "browser_wait").map(|step| &step.arguments) {
            let fields = std::iter::once(arguments).chain(arguments["fields"].as_array().into_iter().flatten());
            for text in fields.flat_map(|field| ["text", "value", "query"].map(|name| field[name].as_str())).flatten() {
                if !text.is_empty() && !typed.iter().any(|known| known == text) {
                    typed.push(text.to_owned());
                }
            }
        }
        typed
    }

    pub fn to_skill(&self, inputs: BTreeMap<String, String>, redactor: &Redactor) -> Result<Skill> {
        if self.steps.is_empty() {
            fail!(NotFound, "Nothing has been recorded yet: only calls that act on a page, and succeed, are.");
        }
        let mut steps = self.steps.clone();
        steps
            .iter_mut()
            .flat_map(|step| step.targets.values_mut())
            .for_each(|target| redactor.string(&mut target.around));
        inputs::name(&mut steps, &inputs)
            .map_err(|error| error.code.because(format!("{} What was entered: {:?}.", error.message, self.typed())))?;
        let skill = Skill { inputs, steps };
        if redactor.finds(&json!(skill).to_string()) {
            fail!(
                Denied,
                "The run has a password or a key in a step, which no skill may hold. Record it again, signing in with credential_fill."
            );
        }
        Ok(skill)
    }
}

/// Takes each target out of the arguments, and gives what it named instead.
fn take_targets(tool: &str, arguments: &mut Value, portraits: &[(String, Portrait)]) -> BTreeMap<String, Portrait> {
    let fields = (0..arguments["fields"].as_array().map_or(0, Vec::len)).map(|at| format!("/fields/{at}"));
    let places: Vec<_> = ["", "/from", "/to"].map(String::from).into_iter().chain(fields).collect();
    let take = |place: String| {
        let holder = arguments.pointer_mut(&place)?;
        let (locator, spelling) = Target::among(tool, holder)?;
        let (_, portrait) = portraits.iter().find(|(written, _)| *written == locator.to_string())?;
        // With no name, what the client wrote says more: a point on a canvas, or a selector.
        if portrait.name.is_empty() && holder.get("ref").is_none() {
            return None;
        }
        holder.as_object_mut()?.retain(|argument, _| !spelling.contains(&argument.as_str()));
        Some((place, portrait.clone()))
    };
    places.into_iter().filter_map(take).collect()
}
