//! Runs scripts in any frame, through Servo's WebDriver commands.
//!
//! Their replies do not wake the event loop, and a page may need that loop before it can reply, so
//! each is awaited on a thread from the runtime's blocking pool.

use std::time::Duration;

use hermes_agent::engine::{EngineError, FrameId, Reply, Responder, Script};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use servo::{
    GenericSender, JSValue, JavaScriptEvaluationError, WebDriverCommandMsg, WebDriverFrameId, WebDriverJSResult,
    WebDriverScriptCommand,
};
use servo_base::generic_channel::{self, TryReceiveError};
use servo_base::id::BrowsingContextId;

use super::tab::{ActiveView, Tab};
use super::worker::EngineContext;
use super::{EngineMessage, Mailbox};

/// A page that does not turn its event loop for this long is taken to have hung.
const HANG_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq)]
pub enum Liveness {
    Alive,
    Hung,
    Dead,
}

/// A frame, from a thread that is not the engine's.
struct Remote {
    id: BrowsingContextId,
    mailbox: Mailbox,
}

impl Remote {
    fn of(context: &EngineContext, active: &ActiveView, frame: Option<&FrameId>) -> Option<Self> {
        let id = match frame {
            Some(FrameId(id)) => serde_json::from_str(id).ok()?,
            None => active.view.id().into(),
        };
        Some(Self { id, mailbox: context.mailbox.clone() })
    }

    /// Sends the script at once, in its turn among the engine's other commands. The closure awaits
    /// its outcome, and fails if the frame never gave one.
    fn start(
        &self,
        context: &EngineContext,
        source: String,
        timeout: Duration,
    ) -> impl FnOnce() -> Result<WebDriverJSResult, EngineError> + use<> {
        let receiver = generic_channel::channel().map(|(sender, receiver)| {
            let command = WebDriverScriptCommand::ExecuteScriptWithCallback(source, sender);
            context.servo.execute_webdriver_command(WebDriverCommandMsg::ScriptCommand(self.id, command));
            receiver
        });
        move || match receiver.ok_or_else(out_of_descriptors)?.try_recv_timeout(timeout) {
            Ok(result) => Ok(result),
            Err(TryReceiveError::Empty) => Err(EngineError::Timeout),
            Err(_) => Err(EngineError::Gone),
        }
    }

    /// There is no timeout: Servo's handler panics if its receiver has gone.
    fn native<T: DeserializeOwned + Serialize>(
        &self,
        command: impl FnOnce(GenericSender<T>) -> WebDriverScriptCommand,
    ) -> Result<T, EngineError> {
        let (sender, receiver) = generic_channel::channel().ok_or_else(out_of_descriptors)?;
        self.mailbox
            .post(EngineMessage::WebDriver(Box::new(WebDriverCommandMsg::ScriptCommand(self.id, command(sender)))));
        receiver.recv().map_err(|_| EngineError::Gone)
    }
}

fn out_of_descriptors() -> EngineError {
    EngineError::Unable("The browser has run out of file descriptors. Close some tabs.".to_owned())
}

/// Runs the script, and answers with what `finish` makes of its value.
fn answer_with(
    context: &EngineContext,
    active: &mut ActiveView,
    script: Script,
    responder: Responder,
    finish: fn(&Remote, JSValue) -> Result<Reply, EngineError>,
) {
    active.painting.record_use();
    let Some(remote) = Remote::of(context, active, script.frame.as_ref()) else { return };
    let value = remote.start(context, script.source, script.timeout);
    tokio::task::spawn_blocking(move || {
        responder.answer(value().and_then(|value| finish(&remote, value.map_err(engine_error)?)))
    });
}

pub fn run(context: &EngineContext, active: &mut ActiveView, script: Script, responder: Responder) {
    answer_with(context, active, script, responder, |_, value| Ok(Reply::Value(to_json(value))));
}

pub fn frame_of(context: &EngineContext, active: &mut ActiveView, script: Script, responder: Responder) {
    answer_with(context, active, script, responder, |remote, value| {
        let JSValue::Element(iframe) = value else { return Err(EngineError::Gone) };
        let found = remote
            .native(|reply| WebDriverScriptCommand::GetBrowsingContextId(WebDriverFrameId::Element(iframe), reply))?;
        let id = found.ok().and_then(|id| serde_json::to_string(&id).ok()).ok_or(EngineError::Gone)?;
        Ok(Reply::Frame(FrameId(id)))
    });
}

pub fn shadow_roots_of(context: &EngineContext, active: &mut ActiveView, script: Script, responder: Responder) {
    answer_with(context, active, script, responder, |remote, value| {
        let JSValue::Array(hosts) = value else { return Err(EngineError::Gone) };
        let mut roots = Vec::new();
        for host in hosts {
            if let JSValue::Element(host) = host {
                roots.extend(
                    remote.native(|reply| WebDriverScriptCommand::GetElementShadowRoot(host, reply))?.ok().flatten(),
                );
            }
        }
        Ok(Reply::ShadowRoots(roots))
    });
}

/// Finds out whether the tab's top frame still runs, and posts the answer to the engine.
pub fn ping(context: &EngineContext, tab: &Tab) {
    let Some((active, remote)) =
        tab.active.as_ref().and_then(|active| Some((active, Remote::of(context, active, None)?)))
    else {
        return;
    };
    let (tab, view, answer) = (tab.id, active.serial, remote.start(context, "0".to_owned(), HANG_TIMEOUT));
    tokio::task::spawn_blocking(move || {
        let liveness = match answer() {
            Err(EngineError::Timeout) => Liveness::Hung,
            Err(EngineError::Gone) => Liveness::Dead,
            _ => Liveness::Alive,
        };
        remote.mailbox.post(EngineMessage::Pinged { tab, view, liveness });
    });
}

fn engine_error(error: JavaScriptEvaluationError) -> EngineError {
    match error {
        JavaScriptEvaluationError::CompilationFailure => EngineError::Syntax,
        JavaScriptEvaluationError::EvaluationFailure(info) => {
            EngineError::Threw(info.map_or("The script threw.".to_owned(), |info| info.message))
        }
        JavaScriptEvaluationError::SerializationError(_) => EngineError::Threw(
            "The code ran, but its last value cannot be written as JSON. End it with `return` and the value."
                .to_owned(),
        ),
        JavaScriptEvaluationError::DocumentNotFound
        | JavaScriptEvaluationError::InternalError
        | JavaScriptEvaluationError::WebViewNotReady => EngineError::Gone,
    }
}

fn to_json(value: JSValue) -> Value {
    match value {
        JSValue::Undefined | JSValue::Null => Value::Null,
        JSValue::Boolean(truth) => truth.into(),
        JSValue::Number(number) if number.fract() == 0.0 && number.abs() < 2f64.powi(53) => (number as i64).into(),
        JSValue::Number(number) => number.into(),
        JSValue::String(text) => text.into(),
        JSValue::Element(_) => "[element]".into(),
        JSValue::ShadowRoot(_) => "[shadow root]".into(),
        JSValue::Frame(_) | JSValue::Window(_) => "[window]".into(),
        JSValue::Array(items) => items.into_iter().map(to_json).collect(),
        JSValue::Object(fields) => {
            let mut fields: serde_json::Map<_, _> =
                fields.into_iter().map(|(name, value)| (name, to_json(value))).collect();
            fields.sort_keys();
            fields.into()
        }
    }
}
