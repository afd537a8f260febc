use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::Result;
use crate::base::error::fail;
use crate::base::text::{check_name, quote, random_hex, shorten};
use crate::gate::{CommonArgs, Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::policy::Effect;
use crate::tools::ACTION_TIMEOUT;
use crate::tools::navigation::history::History;

const MAX_SCRIPTS: usize = 50;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Inject {
    #[serde(default)]
    #[schemars(title = "What to do with the injected scripts")]
    action: InjectAction,
    #[schemars(title = "The script to add")]
    code: Option<String>,
    #[schemars(title = "The script's name; one is made up if left out")]
    identifier: Option<String>,
    #[serde(default)]
    #[schemars(title = "Load the tab again afterwards")]
    reload: bool,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum InjectAction {
    #[default]
    List,
    Add,
    Remove,
    Clear,
}

impl Tool for Inject {
    const SPEC: Spec = Spec {
        name: "browser_inject",
        description: "Run a script at the start of every later document, before the page's own.",
        effect: Effect::HighRisk,
        common_args: &[CommonArgs::Tab],
        positional_args: &["action", "code"],
        returns: "`identifier`, and `scripts`: each `identifier` and the start of its `code`. It holds for the \
                  instance, frames included, and runs once a document, inside a block: `var` and `function` make \
                  globals, `let` and `const` do not. `add` with a known `identifier` replaces that script. `reload` \
                  loads the tab again afterwards.",
        example: r#"{"action": "add", "code": "window.testing = true"}"#,
        group: ToolGroup::Developer,
        ..Spec::DEFAULT
    };

    fn effect(&self) -> Effect {
        if self.action == InjectAction::List && !self.reload { Effect::Read } else { Effect::HighRisk }
    }

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let browser = context.browser();
        let mut changed = None;
        match (self.action, self.code, self.identifier) {
            (InjectAction::Add, Some(code), identifier) => {
                let identifier = identifier.unwrap_or_else(|| format!("s{}", random_hex(3)));
                check_name("identifier", &identifier)?;
                context.page(ACTION_TIMEOUT).await?.check_compiles(&code).await?;
                browser
                    .change_overrides(|overrides| {
                        overrides.injections.retain(|(known, _)| *known != identifier);
                        if overrides.injections.len() == MAX_SCRIPTS {
                            fail!(TooLarge, "{MAX_SCRIPTS} scripts are injected, which is the most. Remove one first.");
                        }
                        overrides.injections.push((identifier.clone(), code));
                        Ok(())
                    })
                    .await?;
                changed = Some(identifier);
            }
            (InjectAction::Add, None, _) => fail!(InvalidArgs, "To add a script, give its \"code\"."),
            (_, Some(_), _) => fail!(InvalidArgs, "\"code\" goes only with the action \"add\"."),
            (InjectAction::Remove, _, None) => fail!(InvalidArgs, "To remove a script, give its \"identifier\"."),
            (InjectAction::Remove, _, Some(identifier)) => {
                browser
                    .change_overrides(|overrides| {
                        match overrides.injections.extract_if(.., |(known, _)| *known == identifier).count() {
                            0 => fail!(
                                NotFound,
                                "No script has the identifier {}. The action \"list\" shows them.",
                                quote(&identifier)
                            ),
                            _ => Ok(()),
                        }
                    })
                    .await?;
                changed = Some(identifier);
            }
            (InjectAction::Clear, ..) => {
                browser.change_overrides(|overrides| Ok(std::mem::take(&mut overrides.injections))).await.map(drop)?
            }
            (InjectAction::List, ..) => {}
        }
        let scripts: Vec<_> = browser
            .tabs
            .lock()
            .overrides()
            .injections
            .iter()
            .map(|(identifier, code)| json!({"identifier": identifier, "code": shorten(code, 120)}))
            .collect();
        let mut output = ToolOutput::default();
        if self.reload {
            let reloaded = context.delegate::<History>(json!({"action": "reload"})).await;
            output = reloaded
                .map_err(|error| error.context("The scripts were changed, but the page was not loaded again."))?;
        }
        if let Some(identifier) = changed {
            output = output.with_meta("identifier", identifier);
        }
        Ok(output.with_meta("scripts", scripts))
    }
}
