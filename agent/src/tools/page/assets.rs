use std::collections::{HashMap, HashSet};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::Result;
use crate::base::error::fail;
use crate::base::text::shorten;
use crate::engine::Bodies;
use crate::gate::{CommonArgs, Replay, SkillInput, Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::page::{Action, Page};
use crate::policy::Effect;
use crate::rpc::{Asset, ops};
use crate::tabs::Frame;
use crate::tools::READ_TIMEOUT;
use crate::tools::network::log::network_log;
use crate::tools::report::{finish, report};

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Assets {
    #[serde(default)]
    #[schemars(title = "List the assets, list the WebMCP tools, or call one")]
    action: AssetsAction,
    #[schemars(title = "The WebMCP tool to call")]
    name: Option<String>,
    #[schemars(title = "That tool's arguments")]
    args: Option<Map<String, Value>>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum AssetsAction {
    #[default]
    List,
    Tools,
    Call,
}

impl Tool for Assets {
    const SPEC: Spec = Spec {
        name: "browser_assets",
        description: "List the page's images, scripts and styles and whether each loaded; or list or call its WebMCP \
                      tools.",
        effect: Effect::HighRisk,
        common_args: &[CommonArgs::Tab, CommonArgs::Paging],
        positional_args: &["action", "name", "args"],
        returns: "`assets`: each `url`, `kind` and `loaded`. An image counts as loaded once it has been decoded; the \
                  rest go by the network log, and are `null` where that has no entry. `tools`: each `name`, \
                  `description` and `inputSchema` that the top frame registered with `navigator.modelContext`. \
                  `value` and `changes` of a `call`, which alone is high risk.",
        example: r#"{"action": "tools"}"#,
        group: ToolGroup::Developer,
        typed_args: &["args"],
        site_grant: true,
        replay: Replay::Action,
        skill_inputs: &[SkillInput::Text("args"), SkillInput::Url("url")],
        ..Spec::DEFAULT
    };

    fn effect(&self) -> Effect {
        if self.action == AssetsAction::Call { Effect::HighRisk } else { Effect::Read }
    }

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let page = context.page(READ_TIMEOUT).await?;
        match (self.action, self.name) {
            (AssetsAction::Call, Some(name)) => {
                let mut action = Action::begin(page).await?;
                let outcome = async {
                    action.start_tracking(&Frame::TOP).await?;
                    action.mark_dispatched();
                    let value = action
                        .page
                        .call_once(&Frame::TOP, ops::CallPageTool { name, input: self.args.unwrap_or_default() })
                        .await?
                        .value;
                    action.settle(&Frame::TOP, false).await.map(|()| ToolOutput::default().with_value(value))
                };
                let outcome = outcome.await;
                finish(context, action, outcome).await
            }
            (AssetsAction::Call, None) => {
                fail!(InvalidArgs, "To call a tool, give its \"name\". The action \"tools\" lists them.")
            }
            (_, Some(_)) => fail!(InvalidArgs, "\"name\" goes only with the action \"call\"."),
            (AssetsAction::Tools, _) => {
                let mut tools = page.call(&Frame::TOP, ops::PageTools {}).await?.value;
                context.secrets().output_redactor().foreign_value(&mut tools);
                report(context, &page, ToolOutput::default().with("tools", tools))
            }
            (AssetsAction::List, _) => {
                report(context, &page, ToolOutput::default().with("assets", list(context, &page).await?))
            }
        }
    }
}

async fn list(context: &ToolContext, page: &Page<'_>) -> Result<Vec<Asset>> {
    let frames = page.call_in_every_frame(ops::Assets {}).await?;
    let log = network_log(context, page.tab, Bodies::None).await?;
    let latest: HashMap<_, _> = log.iter().map(|entry| (entry.url.as_str(), entry)).collect();
    let arrived = |url: &str| {
        let first = latest.get(url.split('#').next()?)?;
        let hops = std::iter::successors(Some(first), |hop| {
            latest.get(hop.url.join(hop.response.header("location")?).ok()?.as_str())
        });
        hops.take(20).last().map(|last| {
            last.took.is_some()
                && last.failure.is_none()
                && last.status.is_some_and(|status| status < 300 || status == 304)
        })
    };
    let mut seen = HashSet::new();
    let assets = frames.into_iter().flat_map(|(_, assets)| assets.value).filter(|asset| seen.insert(asset.url.clone()));
    Ok(assets
        .map(|asset| Asset {
            loaded: asset.loaded.or_else(|| arrived(&asset.url)),
            url: shorten(&asset.url, if asset.url.starts_with("data:") { 60 } else { 500 }),
            ..asset
        })
        .collect())
}
