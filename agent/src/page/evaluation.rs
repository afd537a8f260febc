//! Runs a caller's code in a page. Nothing else does, so no page that holds a login gets any.

use serde_json::{Value, json};

use super::{Element, Frame, Page};
use crate::Result;
use crate::engine::{Command, Fault};
use crate::error::fail;

impl Page<'_> {
    /// The code's value. The element is in scope as `element`, and picks the frame.
    pub async fn run_code(&self, element: Option<&Element>, code: &str) -> Result<Value> {
        let frame = element.map_or(Frame::TOP, |element| element.frame.clone());
        self.tampering(&frame, self.try_readings(&frame, element, code)).await
    }

    /// Runs an operation that changes the page on a caller's behalf, or that is given its `code`.
    pub async fn tamper(&self, operation: &str, arguments: &Value, code: &str) -> Result<Result<Value, Fault>> {
        let source = self.call.browser.config.page_script.call(operation, arguments, code);
        self.tampering(&Frame::TOP, self.evaluate(&Frame::TOP, source, self.patience())).await
    }

    pub async fn check_compiles(&self, code: &str) -> Result<()> {
        let compiling = async {
            // A script is compiled whole before it runs, and this one stops at once.
            match self.evaluate(&Frame::TOP, format!("throw 0; {code}"), self.patience()).await? {
                Err(Fault::Syntax) => self.fail_to_compile(&Frame::TOP).await,
                _ => Ok(()),
            }
        };
        self.tampering(&Frame::TOP, compiling).await
    }

    async fn tampering<T>(&self, frame: &Frame, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.call.browser.update(|state| state.permit_tampering(self.tab))?;
        self.ask::<()>(frame, "beginEvaluation", json!({})).await?;
        // An empty gesture lets the code open tabs, as a click may.
        self.call.browser.engine.tell(self.tab, Command::Input(Vec::new()));
        let outcome = work.await;
        self.tell(frame, "endEvaluation", &json!({}));
        outcome
    }

    async fn fail_to_compile<T>(&self, frame: &Frame) -> Result<T> {
        let reason = self.ask::<Option<String>>(frame, "endEvaluation", json!({})).await?.value.unwrap_or_default();
        fail!(ScriptError, "The code does not compile: {reason}")
    }

    /// Tries each way of reading the code until one compiles. The engine compiles it, not `eval`, so
    /// the page's content security policy has no say.
    async fn try_readings(&self, frame: &Frame, element: Option<&Element>, code: &str) -> Result<Value> {
        let script = &self.call.browser.config.page_script;
        let arguments = element.map_or(json!({}), |element| element.bind(json!({})));
        let patience = self.time_left();
        let as_function = |body: String| script.call("evaluate", &arguments, &format!("async (element) => {body}"));

        let expression = as_function(format!("({}\n)", code.trim_end().trim_end_matches(';')));
        match self.evaluate(frame, expression, patience).await? {
            Err(Fault::Syntax) => {}
            reply => return Ok(self.open_envelope(reply)?.value),
        }

        // Only a script of its own has a last value, so the engine turns that one into JSON.
        let binding = element.map_or("undefined".to_owned(), |_| script.call("element", &arguments, "null"));
        self.ask::<()>(frame, "beginEvaluation", json!({})).await?;
        match self.evaluate(frame, format!("{{ const element = {binding}; {{ {code}\n}} }}"), patience).await? {
            Err(Fault::Syntax) => {}
            reply => return reply.map_err(|fault| self.explain(fault)),
        }

        self.ask::<()>(frame, "beginEvaluation", json!({})).await?;
        match self.evaluate(frame, as_function(format!("{{ {code}\n}}")), patience).await? {
            Err(Fault::Syntax) => self.fail_to_compile(frame).await,
            reply => Ok(self.open_envelope(reply)?.value),
        }
    }
}
