use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Handler, Spec, navigate, tabs};
use crate::Result;
use crate::error::fail;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::text::check_name;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Workspace {
    #[serde(default)]
    action: Deed,
    name: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Deed {
    #[default]
    List,
    Save,
    Open,
    Remove,
}

impl Handler for Workspace {
    const SPEC: Spec = Spec {
        name: "browser_workspace",
        description: "Save the open tabs under a name, or open such a set again.",
        effect: Effect::Browse,
        shared: &[],
        words: &["action", "name"],
        returns: "`workspaces`: each `name` and its count of `tabs`. `open` adds the pages that are not open already, closes none, makes the one that was in front your current tab, and gives `tabs`.",
    };

    fn effect(&self) -> Effect {
        if self.action == Deed::List { Effect::Read } else { Effect::Browse }
    }

    async fn run(self, call: &Call) -> Result<Output> {
        let (commons, mut output) = (call.commons(), Output::default());
        match (self.action, self.name) {
            (Deed::List, _) => {}
            (_, None) => fail!(InvalidArgs, "This action of browser_workspace needs a \"name\"."),
            (Deed::Save, Some(name)) => {
                check_name("name", &name)?;
                let front = call.likely_tab();
                let open = call.browser.state().saved_tabs(front).redacted(&commons.secrets.for_records());
                if open.tabs.is_empty() {
                    fail!(NotFound, "No tab shows a page, so there is nothing to save.");
                }
                output.set("replaced", commons.workspaces.change(|all| all.insert(name, open).is_some())?);
            }
            (Deed::Open, Some(name)) => return open(call, &name),
            (Deed::Remove, Some(name)) => commons.workspaces.remove(&name)?,
        }
        let rows =
            commons.workspaces.all()?.into_iter().map(|(name, saved)| json!({"name": name, "tabs": saved.tabs.len()}));
        Ok(output.with("workspaces", rows.collect::<Vec<_>>()))
    }
}

fn open(call: &Call, name: &str) -> Result<Output> {
    let (saved, mut output) = (call.commons().workspaces.get(name)?, Output::default());
    let (mut front, mut refusal) = (None, None);
    for (at, page) in saved.tabs.into_iter().enumerate() {
        match navigate::permitted_url(call, page.url.as_str()) {
            Ok(_) => {
                let id = call.browser.update(|state| state.find_or_add(page, &call.client.files()));
                front = front.filter(|_| at != saved.active).or(Some(id));
            }
            Err(error) => output.warn(format!("A tab was left out. {}", refusal.insert(error).message)),
        }
    }
    match (front, refusal) {
        (Some(id), _) => call.browser.update(|state| call.make_current(state, id)),
        (None, refusal) => refusal.map_or(Ok(()), Err)?,
    }
    Ok(output.with("tabs", tabs::list(call)))
}
