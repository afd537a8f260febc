use schemars::JsonSchema;
use serde::Deserialize;

use super::{ACTION_TIMEOUT, Handler, Shared, Spec};
use crate::error::fail;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::page::Target;
use crate::{Code, Result};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Eval {
    /// An expression, statements or a function. A target is in scope as `element`
    code: String,
    #[serde(flatten)]
    target: Target,
}

impl Handler for Eval {
    const SPEC: Spec = Spec {
        name: "browser_eval",
        description: "Run JavaScript in the page and return its value. Promises are awaited.",
        effect: Effect::HighRisk,
        shared: &[Shared::Tab, Shared::Paging, Shared::OutputPath],
        words: &["code", "target"],
        returns: "`value`, as JSON. Statements give their last value, or what they `return`; `await` works; a function is called with the target. A target also picks the frame. A value too large for `maxChars` comes in parts, as the text of its JSON.",
    };

    async fn run(self, call: &Call) -> Result<Output> {
        let locator = self.target.optional()?;
        let page = call.page(ACTION_TIMEOUT).await?;
        let element = match &locator {
            Some(locator) => Some(page.locate(locator).await?.element),
            None => None,
        };
        let outcome = page.run_code(element.as_ref(), &self.code).await;
        match outcome {
            Ok(value) => page.report(Output::default().with("value", value)),
            Err(error) if error.code == Code::DialogOpen => page.report(Output::default()),
            Err(error) if error.code == Code::StaleRef => {
                fail!(ScriptError, "The page was replaced before the code gave its value.")
            }
            Err(error) if error.code == Code::Timeout => fail!(
                Timeout,
                "The code gave no value within {} ms, and may still be running. Raise timeoutMs; if it loops forever, navigate or close the tab.",
                page.timeout().as_millis()
            ),
            Err(error) => Err(error),
        }
    }
}
