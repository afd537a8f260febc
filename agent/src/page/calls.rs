//! Sends the page script's operations and the engine's commands, and turns their failures into errors.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Result;
use super::error::PageError;
use super::handle::{Page, check_responsive};
use crate::Code;
use crate::base::error::fail;
use crate::base::origin::Origin;
use crate::base::text::shorten;
use crate::engine::{Command, EngineError, Reply, Script};
use crate::rpc::{
    DocumentOp, ElementOp, Evidence, Handle, Op, OpReply, decode_evidence, decode_reply, op_source,
    op_source_with_evidence, ops,
};
use crate::tabs::{Element, Frame};

const MAX_ATTEMPTS: usize = 3;
const MAX_EVIDENCE_ROUNDS: usize = 5;

/// The engine's answer to a script, before it is read as an operation's result.
pub(super) type ScriptOutcome = std::result::Result<Value, EngineError>;

impl Page<'_> {
    /// Runs an operation in whichever document the frame holds. If the top document is replaced meanwhile, it runs
    /// again.
    pub async fn call<O: DocumentOp>(&self, frame: &Frame, op: O) -> Result<OpReply<O::Reply>> {
        for _ in 0..MAX_ATTEMPTS {
            match self.run(frame, &op, None, self.reply_timeout()).await {
                Err(PageError::DocumentReplaced) if frame.is_top() => {}
                outcome => return outcome,
            }
        }
        // A crash looks the same at first, and is reported a moment later.
        self.until(Duration::from_millis(500), |_| None::<()>).await?;
        fail!(
            Timeout,
            "The page is replaced faster than it can be read. Wait for it with browser_wait, then try again."
        )
    }

    /// As [`Self::call`], with no second try.
    pub async fn call_once<O: DocumentOp>(&self, frame: &Frame, op: O) -> Result<OpReply<O::Reply>> {
        self.run(frame, &op, None, self.reply_timeout()).await
    }

    /// As [`Self::call_once`], with a timeout of its own.
    pub(super) async fn call_within<O: DocumentOp>(
        &self,
        frame: &Frame,
        op: O,
        timeout: Duration,
    ) -> Result<OpReply<O::Reply>> {
        self.run(frame, &op, None, timeout).await
    }

    pub async fn call_on<O: ElementOp>(&self, element: &Element, op: O) -> Result<O::Reply> {
        Ok(self.run(&element.frame, &op, Some(handle_of(element)), self.reply_timeout()).await?.value)
    }

    /// Runs an operation on `element`, or with none, on the document in `frame`.
    pub async fn call_scoped<O: DocumentOp + ElementOp>(
        &self,
        frame: &Frame,
        element: Option<&Element>,
        op: O,
    ) -> Result<OpReply<O::Reply>> {
        match element {
            Some(element) => Ok(OpReply { document: element.document, value: self.call_on(element, op).await? }),
            None => self.call(frame, op).await,
        }
    }

    /// Starts an operation whose outcome does not matter.
    pub fn notify(&self, frame: &Frame, op: impl DocumentOp) {
        self.notify_engine(Command::Run(self.script_for(frame, &op, None)));
    }

    /// Sends a command whose outcome does not matter.
    pub fn notify_engine(&self, command: Command) {
        self.env.browser.engine.notify(self.tab, command);
    }
    #[tracing::instrument(name = "op", level = "trace", skip_all, fields(name = O::NAME))]
    async fn run<O: Op>(
        &self,
        frame: &Frame,
        op: &O,
        element: Option<Handle>,
        timeout: Duration,
    ) -> Result<OpReply<O::Reply>> {
        let (script, redactor) = (&self.env.browser.config.page_script, self.env.secrets.output_redactor());
        if redactor.is_empty() || !ops::GIVE_EVIDENCE.contains(&O::NAME) {
            return self.decode(self.evaluate(frame, op_source(script, op, element, None), timeout).await?);
        }
        for _ in 0..MAX_EVIDENCE_ROUNDS {
            let outcome = self.evaluate(frame, op_source_with_evidence(script, op, element), timeout).await?;
            let Evidence { texts, values } = outcome.as_ref().map(decode_evidence).unwrap_or_default();
            let in_texts = texts.iter().chain(&values).flat_map(|text| redactor.secrets_in(text));
            let in_values = values.iter().map(String::as_str).filter(|value| redactor.holds_most_of_one(value));
            let secrets: Vec<_> = in_texts.chain(in_values).map(str::to_owned).collect();
            if secrets.is_empty() {
                return self.decode(outcome);
            }
            let learning = op_source(script, &ops::LearnSecrets { secrets }, None, None);
            self.decode::<()>(self.evaluate(frame, learning, timeout).await?)?;
        }
        fail!(Denied, "The page keeps showing a saved password in new forms, so it cannot be read. Load another page.")
    }

    /// For arguments that no other site may see, even if it has just taken the frame over.
    pub(super) async fn call_at_origin<O: ElementOp>(
        &self,
        element: &Element,
        origin: &Origin,
        op: O,
    ) -> Result<O::Reply> {
        let call = self.script_for(&element.frame, &op, Some(handle_of(element))).source;
        let source = format!("location.origin === {} ? ({call}) : null", json!(origin));
        match self.evaluate(&element.frame, source, self.reply_timeout()).await? {
            Ok(Value::Null) => Err(self.explain(EngineError::Gone)),
            outcome => Ok(self.decode(outcome)?.value),
        }
    }

    pub(super) fn decode<T: DeserializeOwned>(&self, outcome: ScriptOutcome) -> Result<OpReply<T>> {
        Ok(decode_reply(&outcome.map_err(|error| self.explain(error))?)?)
    }

    /// Runs a script as it is.
    pub(super) async fn evaluate(&self, frame: &Frame, source: String, timeout: Duration) -> Result<ScriptOutcome> {
        let running = self.command(Command::Run(Script { frame: frame.id(), source, timeout }), timeout);
        let reply = self.unless_removed(frame, running).await.unwrap_or(Ok(Err(EngineError::Gone)))?;
        Ok(reply.map(|reply| match reply {
            Reply::Value(value) => value,
            _ => Value::Null,
        }))
    }

    /// Sends a command and awaits its answer, unless something shows first that none will come.
    pub async fn command(
        &self,
        command: Command,
        timeout: Duration,
    ) -> Result<std::result::Result<Reply, EngineError>> {
        let documents = self.with_tab(|tab| tab.navigation.documents())?;
        let answer = self.env.browser.engine.call(self.tab, command);
        // A tab with no document yet keeps the command for its first one.
        let replaced =
            self.until(timeout, |tab| (documents > 0 && tab.navigation.documents() != documents).then_some(()));
        tokio::select! {
            biased;
            reply = answer => Ok(reply),
            replaced = replaced => Ok(Err(if replaced?.is_some() { EngineError::Gone } else { EngineError::Timeout })),
        }
    }

    pub fn explain(&self, error: EngineError) -> PageError {
        PageError::Failed(match error {
            EngineError::Gone => {
                return self.with_tab(check_responsive).flatten().err().unwrap_or(PageError::DocumentReplaced);
            }
            EngineError::Timeout => Code::Timeout.because(format!(
                "The page in tab {} did not answer in time; a script may be keeping it busy. Try again with a larger \
                 timeoutMs, or navigate or close the tab, which ends the script.",
                self.tab
            )),
            EngineError::Syntax => Code::ScriptError.because("The script does not compile."),
            EngineError::Threw(message) => Code::ScriptError.because("").with_page_data(shorten(&message, 2000)),
            EngineError::Undelivered => Code::NotActionable.because("The page has not been drawn yet"),
            EngineError::Unable(reason) => Code::Unsupported.because(reason),
        })
    }

    pub(super) fn script_for(&self, frame: &Frame, op: &impl Op, element: Option<Handle>) -> Script {
        let source = op_source(&self.env.browser.config.page_script, op, element, None);
        Script { frame: frame.id(), source, timeout: self.reply_timeout() }
    }
}

pub(super) fn handle_of(element: &Element) -> Handle {
    Handle { document: element.document, id: element.id }
}
