use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::navigate::permitted_url;
use super::tabs::list_tabs;
use crate::Result;
use crate::base::error::fail;
use crate::base::text::check_name;
use crate::gate::{Replay, Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::policy::Effect;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Workspace {
    #[serde(default)]
    #[schemars(title = "What to do with the workspaces")]
    action: WorkspaceAction,
    #[schemars(title = "The workspace's name")]
    name: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum WorkspaceAction {
    #[default]
    List,
    Save,
    Open,
    Remove,
}

impl Tool for Workspace {
    const SPEC: Spec = Spec {
        name: "browser_workspace",
        description: "Save the open tabs under a name, or open such a set again.",
        effect: Effect::Browse,
        positional_args: &["action", "name"],
        returns: "`workspaces`: each `name` and its count of `tabs`. `open` adds the pages that are not open already, \
                  closes none, makes the one that was in front your current tab, and gives `tabs`.",
        example: r#"{"action": "save", "name": "research"}"#,
        group: ToolGroup::Navigation,
        replay: Replay::Action,
        ..Spec::DEFAULT
    };

    fn effect(&self) -> Effect {
        if self.action == WorkspaceAction::List { Effect::Read } else { Effect::Browse }
    }

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let (services, mut output) = (context.services(), ToolOutput::default());
        match (self.action, self.name) {
            (WorkspaceAction::List, _) => {}
            (_, None) => fail!(InvalidArgs, "This action of browser_workspace needs a \"name\"."),
            (WorkspaceAction::Save, Some(name)) => {
                check_name("name", &name)?;
                let front = context.tabs().likely();
                let open = context.browser().tabs.lock().saved(front).redacted(&services.secrets.storage_redactor());
                if open.tabs.is_empty() {
                    fail!(NotFound, "No tab shows a page, so there is nothing to save.");
                }
                output =
                    output.with_meta("replaced", services.workspaces.change(|all| all.insert(name, open).is_some())?);
            }
            (WorkspaceAction::Open, Some(name)) => return open(context, &name),
            (WorkspaceAction::Remove, Some(name)) => services.workspaces.remove(&name)?,
        }
        let rows =
            services.workspaces.all()?.into_iter().map(|(name, saved)| json!({"name": name, "tabs": saved.tabs.len()}));
        Ok(output.with("workspaces", rows.collect::<Vec<_>>()))
    }
}

fn open(context: &ToolContext, name: &str) -> Result<ToolOutput> {
    let (saved, mut output) = (context.services().workspaces.get(name)?, ToolOutput::default());
    let (mut front, mut refusal) = (None, None);
    for (at, page) in saved.tabs.into_iter().enumerate() {
        match permitted_url(context, page.url.as_str()) {
            Ok(_) => {
                let id = context.browser().tabs.update(|tabs| tabs.find_or_add(page, context.files().scope()));
                if front.is_none() || at == saved.active {
                    front = Some(id);
                }
            }
            Err(error) => output.warn(format!("A tab was left out. {}", refusal.insert(error).message)),
        }
    }
    match (front, refusal) {
        (Some(id), _) => context.tabs().select(id),
        (None, refusal) => refusal.map_or(Ok(()), Err)?,
    }
    Ok(output.with("tabs", list_tabs(context)))
}
