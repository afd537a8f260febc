//! Turns the calls that a client makes into steps that name no ref, no tab id and no password.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{RunTabs, inputs};
use crate::Result;
use crate::base::error::fail;
use crate::base::ids::TabId;
use crate::gate::{CallObserver, FinishedCall, Replay, Tool};
use crate::policy::Effect;
use crate::redact::Redactor;
use crate::storage::{ElementFingerprint, Skill, SkillStep};
use crate::tools::credentials::fill::FillLogin;

const MAX_STEPS: usize = 500;

#[derive(Clone, Default)]
pub(crate) struct Recording {
    steps: Vec<SkillStep>,
    tabs: RunTabs,
    entered: Vec<String>,
    remarks: BTreeSet<String>,
}

impl CallObserver for Recording {
    fn call_succeeded(&mut self, mut call: FinishedCall) {
        let (spec, secrets) = (call.spec, &call.log.typed_secrets);
        let can_replay = match spec.replay {
            Replay::Ignored => return,
            Replay::Wait => true,
            _ if call.effect == Effect::Read => return,
            Replay::Action => true,
            Replay::ActionWithoutSecret => secrets.is_empty(),
            Replay::Unsupported => false,
        };
        if !can_replay || self.steps.len() >= MAX_STEPS {
            self.remarks.insert(format!(
                "A call of {} was left out: a skill holds {MAX_STEPS} steps that act on pages, and no secret.",
                spec.name
            ));
            return;
        }

        let named = take_named_tab(&mut call);
        if self.steps.is_empty() {
            self.tabs.follow(&call.browser.tabs.lock(), call.began_in);
        }
        self.tabs.follow(&call.browser.tabs.lock(), call.current_tab);
        let tab = named.and_then(|id| self.tabs.0.iter().position(|known| *known == id));
        if named.is_some() && tab.is_none() {
            self.remarks.insert("A call in a tab that the run did not open was left out.".to_owned());
            return;
        }

        if secrets.is_empty() {
            return self.add_step(call, tab);
        }
        let arguments = json!({"submit": call.arguments["submit"] == true});
        if keep_parts_without_secret(&mut call) {
            self.add_step(call, tab);
        }
        let tool = FillLogin::SPEC.name;
        self.steps.push(SkillStep { tool: tool.to_owned(), arguments, targets: BTreeMap::new(), tab });
        self.remarks.insert(format!(
            "A password was typed. The skill has {tool} in its place, so save that login in the vault."
        ));
    }
}

impl Recording {
    fn add_step(&mut self, mut call: FinishedCall, tab: Option<usize>) {
        let targets = take_targets(&mut call);
        let step = SkillStep { tool: call.spec.name.to_owned(), arguments: call.arguments, targets, tab };
        if call.spec.replay != Replay::Wait {
            for text in inputs::plain_texts(&step) {
                if !text.is_empty() && !self.entered.contains(&text) {
                    self.entered.push(text);
                }
            }
        }
        self.steps.push(step);
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// The texts that were entered, which are what inputs are made of.
    pub fn entered(&self) -> &[String] {
        &self.entered
    }

    /// What the user should know before they rely on the skill.
    pub fn remarks(&self) -> impl Iterator<Item = &str> {
        self.remarks.iter().map(String::as_str)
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
            .map_err(|error| error.code.because(format!("{} What was entered: {:?}.", error.message, self.entered)))?;
        let skill = Skill { inputs, steps };
        if redactor.finds(&json!(skill).to_string()) {
            fail!(
                Denied,
                "The run has a password or a key in a step, which no skill may hold. Record it again, signing in with \
                 credential_fill."
            );
        }
        Ok(skill)
    }
}

/// Takes the argument that names a tab out of the call, and gives that tab.
fn take_named_tab(call: &mut FinishedCall) -> Option<TabId> {
    let arguments = call.arguments.as_object_mut()?;
    let index = call.spec.tab_index_arg.and_then(|name| arguments.shift_remove(name));
    match arguments.shift_remove("tabId") {
        Some(id) => serde_json::from_value(id).ok(),
        None => index.and(call.current_tab),
    }
}

/// In a call that sets a list of fields, drops those that were given a password. Gives whether any is left.
fn keep_parts_without_secret(call: &mut FinishedCall) -> bool {
    let is_secret = |value: &Value| {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        call.log.typed_secrets.iter().any(|secret| secret.expose() == text)
    };
    let mut is_any_left = false;
    for name in call.spec.target_args.iter().flat_map(|targets| targets.nested) {
        if let Some(Value::Array(parts)) = call.arguments.get_mut(name) {
            parts.retain(|part| !call.spec.typed_args.iter().any(|typed| is_secret(&part[typed])));
            is_any_left |= !parts.is_empty();
        }
    }
    is_any_left
}

/// Takes each target out of the arguments. Gives the element that it named, by the JSON pointer of its place.
fn take_targets(call: &mut FinishedCall) -> BTreeMap<String, ElementFingerprint> {
    let Some(target_args) = call.spec.target_args else { return BTreeMap::new() };
    let mut places = vec![String::new()];
    for name in target_args.nested {
        match &call.arguments[name] {
            Value::Array(parts) => places.extend((0..parts.len()).map(|at| format!("/{name}/{at}"))),
            _ => places.push(format!("/{name}")),
        }
    }
    let take = |place: String| {
        let holder = call.arguments.pointer_mut(&place)?;
        let fingerprint = call.log.fingerprints.get(&target_args.locator_in(holder)?.to_string())?;
        // With no name, what the client wrote says more: a point on a canvas, or a selector.
        if fingerprint.name.is_empty() && holder.get("ref").is_none() {
            return None;
        }
        target_args.remove_from(holder.as_object_mut()?);
        Some((place, fingerprint.clone()))
    };
    places.into_iter().filter_map(take).collect()
}
