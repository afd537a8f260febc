//! Calls into the page script: the operations in `assets/page/operations.js`.

use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Page;
use crate::engine::{Command, Fault, FrameId, Reply, Script};
use crate::error::fail;
use crate::limits::Origin;
use crate::text::{random_hex, shorten};
use crate::{Code, Error, Result};

const BUNDLE: &str = include_str!(concat!(env!("OUT_DIR"), "/page.js"));
/// Held in the bundle's scope, since a page may replace the globals.
const GLOBALS: &str = "Array, Boolean, Error, JSON, Map, Math, Number, Object, Promise, Proxy, RegExp, Set, String, Symbol, WeakMap, WeakSet, CSS, HTMLElement, Node";

/// The script that every document runs first, and the key to its entry point.
#[derive(Clone, Deserialize, Serialize)]
#[serde(from = "String", into = "String")]
pub struct PageScript {
    key: String,
    source: Arc<str>,
}

impl Default for PageScript {
    fn default() -> Self {
        Self::from(random_hex(16))
    }
}

impl From<PageScript> for String {
    fn from(script: PageScript) -> Self {
        script.key
    }
}

impl From<String> for PageScript {
    fn from(key: String) -> Self {
        // The engine runs it again for every parsed `<head>`, so it checks for itself first.
        let source = format!(
            "if (typeof __hermes !== \"function\") (function (ENTRY_KEY) {{ \"use strict\";\nconst {{ {GLOBALS} }} = window;\n{BUNDLE}}})(\"{key}\");\n"
        );
        Self { key, source: source.into() }
    }
}

impl PageScript {
    pub fn source(&self) -> &str {
        &self.source
    }

    /// What the script has told the engine, if this console message is that and not the page's.
    pub fn signal_in<'m>(&self, message: &'m str) -> Option<&'m str> {
        message.trim_start().strip_prefix(&self.key)
    }

    /// JSON is a JavaScript literal, so `arguments` stay data. `code` is passed as it is.
    pub(crate) fn call(&self, operation: &str, arguments: &Value, code: &str) -> String {
        format!("__hermes(\"{}\", \"{operation}\", {arguments}, {code})", self.key)
    }
}

/// A browsing context: the top one, or the one inside an `<iframe>` element.
#[derive(Clone)]
pub(crate) struct Frame(Option<Arc<(FrameId, Element)>>);

impl Frame {
    pub const TOP: Self = Self(None);

    pub fn id(&self) -> Option<FrameId> {
        self.0.as_ref().map(|nested| nested.0.clone())
    }

    /// The `<iframe>` that holds this frame.
    pub fn owner(&self) -> Option<&Element> {
        self.0.as_ref().map(|nested| &nested.1)
    }

    pub fn depth(&self) -> usize {
        self.owner().map_or(0, |owner| owner.frame.depth() + 1)
    }
}

/// An element, by the handle that its document gave it.
#[derive(Clone)]
pub(crate) struct Element {
    pub frame: Frame,
    pub document: u64,
    pub id: u32,
}

impl Element {
    pub fn sibling(&self, id: u32) -> Self {
        Self { id, ..self.clone() }
    }

    /// `arguments`, tied to this element and its document.
    pub fn bind(&self, mut arguments: Value) -> Value {
        arguments["id"] = self.id.into();
        arguments["document"] = self.document.into();
        arguments
    }
}

/// What an operation gave, and the document that gave it.
pub(crate) struct Answered<T> {
    pub document: u64,
    pub value: T,
}

#[derive(Deserialize)]
struct Envelope {
    document: u64,
    value: Value,
    error: Option<Error>,
}

impl Page<'_> {
    /// Runs an operation in whichever document the frame holds, asking again if that is replaced meanwhile.
    pub async fn ask<T: DeserializeOwned>(
        &self,
        frame: &Frame,
        operation: &str,
        arguments: Value,
    ) -> Result<Answered<T>> {
        for _ in 0..3 {
            match self.run(frame, operation, arguments.clone()).await {
                Err(error)
                    if error.code == Code::StaleRef
                        && arguments.get("document").is_none()
                        && frame.owner().is_none() => {}
                outcome => return outcome,
            }
        }
        self.until(Duration::from_millis(500), |_| None::<()>).await?;
        fail!(
            Timeout,
            "The page is replaced faster than it can be read. Wait for it with browser_wait, then try again."
        )
    }

    pub async fn ask_element<T: DeserializeOwned>(
        &self,
        element: &Element,
        operation: &str,
        arguments: Value,
    ) -> Result<T> {
        Ok(self.run(&element.frame, operation, element.bind(arguments)).await?.value)
    }

    /// Runs an operation once. A document that is replaced before it answers is `stale_ref`.
    pub async fn run<T: DeserializeOwned>(
        &self,
        frame: &Frame,
        operation: &str,
        arguments: Value,
    ) -> Result<Answered<T>> {
        // An operation that waits is given its time, and then some to answer in.
        let waits =
            arguments["patience"].as_u64().map(|patience| Duration::from_millis(patience) + super::LEAST_PATIENCE);
        self.run_within(frame, operation, arguments, waits.unwrap_or_default().max(self.patience())).await
    }

    pub async fn run_within<T: DeserializeOwned>(
        &self,
        frame: &Frame,
        operation: &str,
        arguments: Value,
        patience: Duration,
    ) -> Result<Answered<T>> {
        let script = &self.call.browser.config.page_script;
        let call = self.script_for(frame, operation, &arguments).source;
        let mut reply = self.evaluate(frame, call.clone(), patience).await?;
        if reply == Ok(Value::Null) {
            // The engine injects nothing into a document without a `<head>`, nor into a frame's first blank one.
            reply = self.evaluate(frame, format!("{}{call}", script.source), patience).await?;
        }
        self.open_envelope(reply)
    }

    /// For arguments that no other site may see, even if it has just taken the frame over and made its
    /// own entry point: `location` is the one thing that a page cannot forge.
    pub(super) async fn run_at_origin(
        &self,
        element: &Element,
        origin: &Origin,
        operation: &str,
        arguments: Value,
    ) -> Result<()> {
        let call = self.script_for(&element.frame, operation, &element.bind(arguments)).source;
        match self
            .evaluate(
                &element.frame,
                format!("location.origin === {} ? ({call}) : null", json!(origin)),
                self.patience(),
            )
            .await?
        {
            Ok(Value::Null) => Err(self.explain(Fault::Gone)),
            reply => self.open_envelope::<()>(reply).map(drop),
        }
    }

    /// Starts an operation whose outcome does not matter.
    pub fn tell(&self, frame: &Frame, operation: &str, arguments: &Value) {
        self.call.browser.engine.tell(self.tab, Command::Run(self.script_for(frame, operation, arguments)));
    }

    pub fn open_envelope<T: DeserializeOwned>(&self, reply: Result<Value, Fault>) -> Result<Answered<T>> {
        let reply = reply.map_err(|fault| self.explain(fault))?;
        let garbled = |error: serde_json::Error| {
            Code::ScriptError.because(format!("The page garbled the browser's own script ({error}). Try browser_read with mode \"tree\", or a screenshot."))
        };
        let envelope: Envelope = serde_json::from_str(reply.as_str().unwrap_or_default()).map_err(garbled)?;
        match envelope.error {
            Some(error) => Err(error),
            None => {
                Ok(Answered { document: envelope.document, value: T::deserialize(envelope.value).map_err(garbled)? })
            }
        }
    }

    /// Runs a script as it is.
    pub async fn evaluate(&self, frame: &Frame, source: String, patience: Duration) -> Result<Result<Value, Fault>> {
        let running = self.command(Command::Run(Script { frame: frame.id(), source, patience }), patience);
        let reply = self.unless_removed(frame, running).await.unwrap_or(Ok(Err(Fault::Gone)))?;
        Ok(reply.map(|reply| match reply {
            Reply::Value(value) => value,
            _ => Value::Null,
        }))
    }

    /// Sends a command and awaits its answer, unless something shows first that none will come.
    pub async fn command(&self, command: Command, patience: Duration) -> Result<Result<Reply, Fault>> {
        let documents = self.look(|tab| tab.documents)?;
        let answer = self.call.browser.engine.ask(self.tab, command);
        // A tab with no document yet keeps the command for its first one.
        let replaced = self.until(patience, |tab| (documents > 0 && tab.documents != documents).then_some(()));
        tokio::select! {
            biased;
            reply = answer => Ok(reply),
            replaced = replaced => Ok(Err(if replaced?.is_some() { Fault::Gone } else { Fault::Timeout })),
        }
    }

    pub fn explain(&self, fault: Fault) -> Error {
        match fault {
            Fault::Gone => self.look(super::obstacle).unwrap_or_else(Some).unwrap_or_else(|| Code::StaleRef.because("its page has been replaced")),
            Fault::Timeout => Code::Timeout.because(format!("The page in tab {} did not answer in time; a script may be keeping it busy. Try again with a larger timeoutMs, or navigate or close the tab, which ends the script.", self.tab)),
            Fault::Syntax => Code::ScriptError.because("The script does not compile."),
            Fault::Threw(message) => Code::ScriptError.because(shorten(&message, 2000)),
            Fault::Undelivered => Code::NotActionable.because("The page has not been drawn yet"),
            Fault::Unable(reason) => Code::Unsupported.because(reason),
        }
    }

    /// The frame inside an `<iframe>` element.
    pub async fn enter(&self, iframe: &Element) -> Result<Frame> {
        let script = self.script_for(&iframe.frame, "element", &iframe.bind(json!({})));
        match self.command(Command::FrameOf(script), self.patience()).await? {
            Ok(Reply::Frame(id)) => Ok(Frame(Some(Arc::new((id, iframe.clone()))))),
            Ok(_) => Err(self.explain(Fault::Gone)),
            Err(fault) => Err(self.explain(fault)),
        }
    }

    /// Shows the page script the closed shadow roots that the parser made, if the markup declared any.
    pub(super) async fn find_declared_roots(&self, frame: &Frame) -> Result<()> {
        // Each round can uncover hosts nested in the roots of the last.
        for _ in 0..4 {
            if !self.look(|tab| tab.declares_closed_roots)? {
                break;
            }
            let script = self.script_for(frame, "possibleHosts", &json!({}));
            match self.command(Command::ShadowRootsOf(script), self.patience()).await? {
                Ok(Reply::Value(Value::Array(roots))) if !roots.is_empty() => {
                    self.run::<()>(frame, "adoptShadowRoots", json!({"roots": roots})).await?
                }
                _ => break,
            };
        }
        Ok(())
    }

    fn script_for(&self, frame: &Frame, operation: &str, arguments: &Value) -> Script {
        let call = self.call.browser.config.page_script.call(operation, arguments, "null");
        Script {
            frame: frame.id(),
            source: format!("typeof __hermes === \"function\" ? {call} : null"),
            patience: self.patience(),
        }
    }
}
