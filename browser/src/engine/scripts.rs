//! Runs scripts in any frame, through Servo's WebDriver commands.
//!
//! Their replies do not wake the event loop, and a page may need that loop before it can reply, so
//! each is awaited on a thread from the runtime's blocking pool.

use std::time::Duration;

use hermes_agent::engine::{Fault, FrameId, Reply, Responder, Script};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use servo::{
    GenericSender, JSValue, JavaScriptEvaluationError, WebDriverCommandMsg, WebDriverFrameId, WebDriverJSResult,
    WebDriverScriptCommand,
};
use servo_base::generic_channel::{self, TryReceiveError};
use servo_base::id::BrowsingContextId;

use super::tab::{Live, Tab};
use super::worker::Shared;
use super::{Mailbox, Message};

/// A page that does not turn its event loop for this long is taken to have hung.
const HANG: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq)]
pub enum Pulse {
    Alive,
    Hung,
    Dead,
}

/// A frame, from a thread that is not the engine's.
struct Remote {
    context: BrowsingContextId,
    mailbox: Mailbox,
}

impl Remote {
    fn of(shared: &Shared, live: &Live, frame: Option<&FrameId>) -> Option<Self> {
        let context = match frame {
            Some(FrameId(id)) => serde_json::from_str(id).ok()?,
            None => live.view.id().into(),
        };
        Some(Self { context, mailbox: shared.mailbox.clone() })
    }

    /// Sends the script at once, in its turn among the engine's other commands. The closure awaits
    /// its outcome, and fails if the frame never gave one.
    fn start(
        &self,
        shared: &Shared,
        source: String,
        patience: Duration,
    ) -> impl FnOnce() -> Result<WebDriverJSResult, Fault> + use<> {
        let receiver = generic_channel::channel().map(|(sender, receiver)| {
            let command = WebDriverScriptCommand::ExecuteScriptWithCallback(source, sender);
            shared.servo.execute_webdriver_command(WebDriverCommandMsg::ScriptCommand(self.context, command));
            receiver
        });
        move || match receiver.ok_or_else(out_of_descriptors)?.try_recv_timeout(patience) {
            Ok(result) => Ok(result),
            Err(TryReceiveError::Empty) => Err(Fault::Timeout),
            Err(_) => Err(Fault::Gone),
        }
    }

    /// There is no timeout: Servo's handler panics if its receiver has gone.
    fn native<T: DeserializeOwned + Serialize>(
        &self,
        command: impl FnOnce(GenericSender<T>) -> WebDriverScriptCommand,
    ) -> Result<T, Fault> {
        let (sender, receiver) = generic_channel::channel().ok_or_else(out_of_descriptors)?;
        self.mailbox
            .post(Message::WebDriver(Box::new(WebDriverCommandMsg::ScriptCommand(self.context, command(sender)))));
        receiver.recv().map_err(|_| Fault::Gone)
    }
}

fn out_of_descriptors() -> Fault {
    Fault::Unable("The browser has run out of file descriptors. Close some tabs.".to_owned())
}

/// Runs the script, and answers with what `finish` makes of its value.
fn answer_with(
    shared: &Shared,
    live: &mut Live,
    script: Script,
    responder: Responder,
    finish: fn(&Remote, JSValue) -> Result<Reply, Fault>,
) {
    live.painting.note_use();
    let Some(remote) = Remote::of(shared, live, script.frame.as_ref()) else { return };
    let value = remote.start(shared, script.source, script.patience);
    tokio::task::spawn_blocking(move || {
        responder.answer(value().and_then(|value| finish(&remote, value.map_err(fault)?)))
    });
}

pub fn run(shared: &Shared, live: &mut Live, script: Script, responder: Responder) {
    answer_with(shared, live, script, responder, |_, value| Ok(Reply::Value(to_json(value))));
}

pub fn frame_of(shared: &Shared, live: &mut Live, script: Script, responder: Responder) {
    answer_with(shared, live, script, responder, |remote, value| {
        let JSValue::Element(iframe) = value else { return Err(Fault::Gone) };
        let context = remote
            .native(|reply| WebDriverScriptCommand::GetBrowsingContextId(WebDriverFrameId::Element(iframe), reply))?;
        let id = context.ok().and_then(|context| serde_json::to_string(&context).ok()).ok_or(Fault::Gone)?;
        Ok(Reply::Frame(FrameId(id)))
    });
}

pub fn shadow_roots_of(shared: &Shared, live: &mut Live, script: Script, responder: Responder) {
    answer_with(shared, live, script, responder, |remote, value| {
        let JSValue::Array(hosts) = value else { return Err(Fault::Gone) };
        let mut roots = Vec::new();
        for host in hosts {
            if let JSValue::Element(host) = host {
                roots.extend(
                    remote.native(|reply| WebDriverScriptCommand::GetElementShadowRoot(host, reply))?.ok().flatten(),
                );
            }
        }
        Ok(Reply::Value(roots.into()))
    });
}

pub fn url_of(shared: &Shared, live: &Live, frame: Option<&FrameId>, responder: Responder) {
    if let Some(remote) = Remote::of(shared, live, frame) {
        tokio::task::spawn_blocking(move || {
            responder.answer(remote.native(WebDriverScriptCommand::GetUrl).map(|url| Reply::Value(json!(url))))
        });
    }
}

/// Finds out whether the tab's top frame still runs, and posts the answer to the engine.
pub fn ping(shared: &Shared, tab: &Tab) {
    let Some((live, remote)) = tab.live.as_ref().and_then(|live| Some((live, Remote::of(shared, live, None)?))) else {
        return;
    };
    let (tab, view, answer) = (tab.id, live.serial, remote.start(shared, "0".to_owned(), HANG));
    tokio::task::spawn_blocking(move || {
        let pulse = match answer() {
            Err(Fault::Timeout) => Pulse::Hung,
            Err(Fault::Gone) => Pulse::Dead,
            _ => Pulse::Alive,
        };
        remote.mailbox.post(Message::Pinged { tab, view, pulse });
    });
}

fn fault(error: JavaScriptEvaluationError) -> Fault {
    match error {
        JavaScriptEvaluationError::CompilationFailure => Fault::Syntax,
        JavaScriptEvaluationError::EvaluationFailure(info) => {
            Fault::Threw(info.map_or("The script threw.".to_owned(), |info| info.message))
        }
        JavaScriptEvaluationError::SerializationError(_) => Fault::Threw(
            "The code ran, but its last value cannot be written as JSON. End it with `return` and the value."
                .to_owned(),
        ),
        JavaScriptEvaluationError::DocumentNotFound
        | JavaScriptEvaluationError::InternalError
        | JavaScriptEvaluationError::WebViewNotReady => Fault::Gone,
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
