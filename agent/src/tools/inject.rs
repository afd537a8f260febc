use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{ACTION_TIMEOUT, Handler, Shared, Spec};
use crate::Result;
use crate::error::fail;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::text::{check_name, quote, random_hex, shorten};

const MAX_SCRIPTS: usize = 50;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Inject {
    #[serde(default)]
    action: Deed,
    code: Option<String>,
    identifier: Option<String>,
    #[serde(default)]
    reload: bool,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Deed {
    #[default]
    List,
    Add,
    Remove,
    Clear,
}

impl Handler for Inject {
    const SPEC: Spec = Spec {
        name: "browser_inject",
        description: "Run a script at the start of every later document, before the page's own.",
        effect: Effect::HighRisk,
        shared: &[Shared::Tab],
        words: &["action", "code"],
        returns: "`identifier`, and `scripts`: each `identifier` and the start of its `code`. It holds for the instance, frames included, and runs once a document, inside a block: `var` and `function` make globals, `let` and `const` do not. `add` with a known `identifier` replaces that script. `reload` loads the tab again afterwards.",
    };

    fn effect(&self) -> Effect {
        if self.action == Deed::List && !self.reload { Effect::Read } else { Effect::HighRisk }
    }

    async fn run(self, call: &Call) -> Result<Output> {
        let browser = &call.browser;
        let mut output = Output::default();
        match (self.action, self.code, self.identifier) {
            (Deed::Add, Some(code), identifier) => {
                let identifier = identifier.unwrap_or_else(|| format!("s{}", random_hex(3)));
                check_name("identifier", &identifier)?;
                call.page(ACTION_TIMEOUT).await?.check_compiles(&code).await?;
                browser
                    .change_conditions(|conditions| {
                        conditions.injections.retain(|(known, _)| *known != identifier);
                        if conditions.injections.len() == MAX_SCRIPTS {
                            fail!(TooLarge, "{MAX_SCRIPTS} scripts are injected, which is the most. Remove one first.");
                        }
                        conditions.injections.push((identifier.clone(), code));
                        Ok(())
                    })
                    .await?;
                output.set("identifier", identifier);
            }
            (Deed::Add, None, _) => fail!(InvalidArgs, "To add a script, give its \"code\"."),
            (_, Some(_), _) => fail!(InvalidArgs, "\"code\" goes only with the action \"add\"."),
            (Deed::Remove, _, None) => fail!(InvalidArgs, "To remove a script, give its \"identifier\"."),
            (Deed::Remove, _, Some(identifier)) => {
                browser
                    .change_conditions(|conditions| {
                        match conditions.injections.extract_if(.., |(known, _)| *known == identifier).count() {
                            0 => fail!(
                                NotFound,
                                "No script has the identifier {}. The action \"list\" shows them.",
                                quote(&identifier)
                            ),
                            _ => Ok(()),
                        }
                    })
                    .await?;
                output.set("identifier", identifier);
            }
            (Deed::Clear, ..) => browser
                .change_conditions(|conditions| Ok(std::mem::take(&mut conditions.injections)))
                .await
                .map(drop)?,
            (Deed::List, ..) => {}
        }
        let scripts: Vec<_> = browser
            .state()
            .conditions
            .injections
            .iter()
            .map(|(identifier, code)| json!({"identifier": identifier, "code": shorten(code, 120)}))
            .collect();
        output.set("scripts", scripts);
        if self.reload {
            let reloaded = call.hand_to("browser_history", json!({"action": "reload"})).await;
            output.0.extend(
                reloaded
                    .map_err(|error| {
                        error.code.because(format!(
                            "The scripts were changed, but the page was not loaded again. {}",
                            error.message
                        ))
                    })?
                    .0,
            );
        }
        Ok(output)
    }
}
