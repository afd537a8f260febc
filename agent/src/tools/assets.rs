use std::collections::{HashMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Handler, READ_TIMEOUT, Shared, Spec};
use crate::Result;
use crate::engine::Bodies;
use crate::error::fail;
use crate::gate::Call;
use crate::limits::Effect;
use crate::network::transfers;
use crate::output::Output;
use crate::page::{Action, Frame, Page};
use crate::text::shorten;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Assets {
    #[serde(default)]
    action: Deed,
    name: Option<String>,
    args: Option<Map<String, Value>>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Deed {
    #[default]
    List,
    Tools,
    Call,
}

#[derive(Deserialize, Serialize)]
struct Asset {
    url: String,
    kind: String,
    /// `None` where neither the page nor the log can tell.
    loaded: Option<bool>,
}

impl Handler for Assets {
    const SPEC: Spec = Spec {
        name: "browser_assets",
        description: "List the page's images, scripts and styles and whether each loaded; or list or call its WebMCP tools.",
        effect: Effect::HighRisk,
        shared: &[Shared::Tab, Shared::Paging],
        words: &["action", "name", "args"],
        returns: "`assets`: each `url`, `kind` and `loaded`. An image counts as loaded once it has been decoded; the rest go by the network log, and are `null` where that has no entry. `tools`: each `name`, `description` and `inputSchema` that the top frame registered with `navigator.modelContext`. `value` and `changes` of a `call`, which alone is high risk.",
    };

    fn effect(&self) -> Effect {
        if self.action == Deed::Call { Effect::HighRisk } else { Effect::Read }
    }

    async fn run(self, call: &Call) -> Result<Output> {
        let page = call.page(READ_TIMEOUT).await?;
        match (self.action, self.name) {
            (Deed::Call, Some(name)) => {
                let mut action = Action::begin(page).await?;
                let outcome = async {
                    action.arm(&Frame::TOP).await?;
                    action.note_carried_out();
                    let value = action
                        .page
                        .run::<Value>(
                            &Frame::TOP,
                            "callPageTool",
                            json!({"name": name, "input": self.args.unwrap_or_default()}),
                        )
                        .await?
                        .value;
                    action.settle(&Frame::TOP, false).await.map(|()| Output::default().with("value", value))
                };
                let outcome = outcome.await;
                action.finish(outcome).await
            }
            (Deed::Call, None) => {
                fail!(InvalidArgs, "To call a tool, give its \"name\". The action \"tools\" lists them.")
            }
            (_, Some(_)) => fail!(InvalidArgs, "\"name\" goes only with the action \"call\"."),
            (Deed::Tools, _) => page.report(
                Output::default().with("tools", page.ask::<Value>(&Frame::TOP, "pageTools", json!({})).await?.value),
            ),
            (Deed::List, _) => page.report(Output::default().with("assets", list(&page).await?)),
        }
    }
}

async fn list(page: &Page<'_>) -> Result<Vec<Asset>> {
    let frames = page.ask_every_frame::<Vec<Asset>>("assets", json!({})).await?;
    let log = transfers(page.call, page.tab, Bodies::None).await?;
    let latest: HashMap<_, _> = log.iter().map(|transfer| (transfer.url.as_str(), transfer)).collect();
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
