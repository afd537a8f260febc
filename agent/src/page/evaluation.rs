//! Runs a caller's code in a page. Nothing else does, so no page that holds a login gets any.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::Result;
use super::calls::handle_of;
use super::handle::Page;
use crate::base::error::fail;
use crate::engine::{Command, EngineError};
use crate::rpc::{DocumentOp, op_source, ops};
use crate::tabs::{Element, Frame};

impl Page<'_> {
    /// The code's value. The element is in scope as `element`, and picks the frame.
    pub async fn run_code(&self, element: Option<&Element>, code: &str) -> Result<Value> {
        let frame = element.map_or(Frame::TOP, |element| element.frame.clone());
        self.as_caller(&frame, self.run_any_form(&frame, element, code)).await
    }

    /// Runs an operation with which a caller can run code in the page, or change it.
    pub async fn call_as_caller<O: DocumentOp>(&self, op: O) -> Result<O::Reply> {
        Ok(self.as_caller(&Frame::TOP, self.call_once(&Frame::TOP, op)).await?.value)
    }

    /// Fails if a field of the page holds a saved password, which a caller's code could read.
    pub async fn check_takes_code(&self) -> Result<()> {
        self.as_caller(&Frame::TOP, async { Ok(()) }).await
    }

    pub async fn check_compiles(&self, code: &str) -> Result<()> {
        let compiling = async {
            // A script is compiled whole before it runs, and this one stops at once.
            match self.evaluate(&Frame::TOP, format!("throw 0; {code}"), self.reply_timeout()).await? {
                Err(EngineError::Syntax) => self.fail_to_compile(&Frame::TOP).await,
                _ => Ok(()),
            }
        };
        self.as_caller(&Frame::TOP, compiling).await
    }

    /// Taints the tab, and then does `work`.
    async fn as_caller<T>(&self, frame: &Frame, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.env.browser.tabs.update(|tabs| tabs.permit_callers_code(self.tab))?;
        self.call(frame, ops::BeginEvaluation {}).await?;
        // An empty gesture lets the code open tabs, as a click may.
        self.notify_engine(Command::Input(Vec::new()));
        let outcome = work.await;
        self.notify(frame, ops::EndEvaluation {});
        outcome
    }

    async fn fail_to_compile<T>(&self, frame: &Frame) -> Result<T> {
        let reason = self.call(frame, ops::EndEvaluation {}).await?.value.unwrap_or_default();
        fail!(ScriptError, "The code does not compile: {reason}")
    }

    /// Tries the code as an expression, as statements and as a function body, until one compiles.
    /// The engine compiles it rather than `eval`, so the page's content security policy does not apply.
    async fn run_any_form(&self, frame: &Frame, element: Option<&Element>, code: &str) -> Result<Value> {
        let script = &self.env.browser.config.page_script;
        let (handle, timeout) = (element.map(handle_of), self.time_left());
        let as_function =
            |body: String| op_source(script, &ops::Evaluate {}, handle, Some(&format!("async (element) => {body}")));

        let expression = as_function(format!("({}\n)", code.trim_end().trim_end_matches(';')));
        match self.evaluate(frame, expression, timeout).await? {
            Err(EngineError::Syntax) => {}
            outcome => return Ok(self.decode(outcome)?.value),
        }

        // Only a script of its own has a last value, so the engine turns that one into JSON.
        let binding = match handle {
            Some(_) => op_source(script, &ops::GetElement {}, handle, None),
            None => "undefined".to_owned(),
        };
        self.call(frame, ops::BeginEvaluation {}).await?;
        match self.evaluate(frame, format!("{{ const element = {binding}; {{ {code}\n}} }}"), timeout).await? {
            Err(EngineError::Syntax) => {}
            outcome => return outcome.map_err(|error| self.explain(error)),
        }

        // A script cannot `await`, and a function has no last value unless its last statement returns it.
        for (head, last) in last_statement_candidates(code) {
            self.call(frame, ops::BeginEvaluation {}).await?;
            match self.evaluate(frame, as_function(format!("{{ {head}\nreturn ({last}\n) }}")), timeout).await? {
                Err(EngineError::Syntax) => {}
                outcome => return Ok(self.decode(outcome)?.value),
            }
        }

        self.call(frame, ops::BeginEvaluation {}).await?;
        match self.evaluate(frame, as_function(format!("{{ {code}\n}}")), timeout).await? {
            Err(EngineError::Syntax) => self.fail_to_compile(frame).await,
            outcome => Ok(self.decode(outcome)?.value),
        }
    }
}

/// The places at which the code's last statement may begin, the latest first. The engine tells which one compiles.
fn last_statement_candidates(code: &str) -> impl Iterator<Item = (&str, &str)> {
    const MAX_CANDIDATES: usize = 20;
    static LAST_COMMENTS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?:\s+//[^\n'"`]*)+\s*$"#).expect("the pattern is a constant"));
    let code = &code[..LAST_COMMENTS.find(code).map_or(code.len(), |found| found.start())];
    let code = code.trim_end().trim_end_matches(';');
    let is_own_statement = |(head, last): &(&str, &str)| {
        let line = head.trim_end().lines().next_back().unwrap_or_default().trim_start();
        let is_ended = line.ends_with([';', '}']);
        let opens_loop = line.starts_with("for") || line.starts_with("while");
        let continues = last.trim_start().starts_with(['(', '[', '`', '+', '-', '/']) && !line.ends_with(';');
        !continues && (is_ended || !opens_loop)
    };
    let splits = code.rmatch_indices([';', '\n']).map(move |(at, _)| code.split_at(at + 1));
    splits.filter(is_own_statement).take(if code.contains("await") { MAX_CANDIDATES } else { 0 })
}
