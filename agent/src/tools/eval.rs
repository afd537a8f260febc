use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{ACTION_TIMEOUT, Handler, Shared, Spec};
use crate::engine::{Command, Fault};
use crate::error::fail;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::page::{Element, Frame, Page, Target};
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
        let frame = element.as_ref().map_or(Frame::TOP, |element| element.frame.clone());
        call.browser.update(|state| state.permit_tampering(page.tab, Self::SPEC.name))?;
        page.ask::<()>(&frame, "beginEvaluation", json!({})).await?;
        // An empty gesture lets the code open tabs, as a click may.
        call.browser.engine.tell(page.tab, Command::Input(Vec::new()));
        let outcome = evaluate(&page, &frame, element.as_ref(), &self.code).await;
        page.tell(&frame, "endEvaluation", &json!({}));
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

/// Tries each way of reading the code until one compiles. The engine compiles it, not `eval`, so
/// the page's content security policy has no say.
async fn evaluate(page: &Page<'_>, frame: &Frame, element: Option<&Element>, code: &str) -> Result<Value> {
    let script = &page.call.browser.config.page_script;
    let arguments = element.map_or(json!({}), |element| element.bind(json!({})));
    let patience = page.time_left();
    let as_function = |body: String| script.call("evaluate", &arguments, &format!("async (element) => {body}"));

    let expression = as_function(format!("({}\n)", code.trim_end().trim_end_matches(';')));
    match page.evaluate(frame, expression, patience).await? {
        Err(Fault::Syntax) => {}
        reply => return Ok(page.open_envelope(reply)?.value),
    }

    // Only a script of its own has a last value, so the engine turns that one into JSON.
    let binding = element.map_or("undefined".to_owned(), |_| script.call("element", &arguments, "null"));
    page.ask::<()>(frame, "beginEvaluation", json!({})).await?;
    match page.evaluate(frame, format!("{{ const element = {binding}; {{ {code}\n}} }}"), patience).await? {
        Err(Fault::Syntax) => {}
        reply => return reply.map_err(|fault| page.explain(fault)),
    }

    page.ask::<()>(frame, "beginEvaluation", json!({})).await?;
    match page.evaluate(frame, as_function(format!("{{ {code}\n}}")), patience).await? {
        Err(Fault::Syntax) => {
            let reason = page.ask::<Option<String>>(frame, "endEvaluation", json!({})).await?.value.unwrap_or_default();
            fail!(ScriptError, "The code does not compile: {reason}")
        }
        reply => Ok(page.open_envelope(reply)?.value),
    }
}
