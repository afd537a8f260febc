//! A client's end of the control socket.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};

use hermes_agent::base::profile::Profile;
use hermes_agent::base::secret::Secret;
use hermes_agent::gate::ToolOutput;
use hermes_agent::import::ImportRequest;
use hermes_agent::policy::Approver;
use hermes_agent::{Code, Result};
use serde_json::Value;
use tokio::sync::mpsc;

use super::{Hello, ToBrowser, ToClient, Wire};
use crate::platform;

/// An MCP client starts its servers with few of these, or none.
const DESKTOP_VARIABLES: [&str; 12] = [
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_RUNTIME_DIR",
    "XDG_CURRENT_DESKTOP",
    "DBUS_SESSION_BUS_ADDRESS",
    "XMODIFIERS",
    "LANG",
    "LANGUAGE",
    "LC_ALL",
    "LC_CTYPE",
    "LC_MESSAGES",
];

/// Takes a call's questions, and then its result.
type Reply = mpsc::UnboundedSender<ToClient>;

pub(crate) struct Connection {
    outbox: mpsc::UnboundedSender<(ToBrowser, Option<Reply>)>,
    calls: AtomicU64,
}

impl Connection {
    /// `None` if no browser is listening. An error is the browser's refusal.
    pub async fn open(profile: &Profile, hello: &Hello) -> anyhow::Result<Option<Self>> {
        let Ok(stream) = platform::connect_control(profile).await else { return Ok(None) };
        let mut wire = Wire::new(stream);
        wire.send(&ToBrowser::Hello(Box::new(hello.clone()))).await;
        match wire.receive().await {
            Some(ToClient::Welcome) => {
                let (outbox, queued) = mpsc::unbounded_channel();
                tokio::spawn(pump_messages(wire, queued));
                Ok(Some(Self { outbox, calls: AtomicU64::new(0) }))
            }
            Some(ToClient::Refused(reason)) => Err(anyhow::Error::msg(reason)),
            // It was shutting down.
            _ => Ok(None),
        }
    }

    /// Asks the browser to stop. `false` if none is listening.
    pub async fn stop(profile: &Profile) -> bool {
        let Ok(stream) = platform::connect_control(profile).await else { return false };
        Wire::new(stream).send(&ToBrowser::Stop).await.is_some()
    }

    /// Hands `urls` to the running browser's window, which it opens if it has none. `false` if no browser is listening.
    pub async fn show(profile: &Profile, urls: Vec<url::Url>) -> anyhow::Result<bool> {
        let desktop = DESKTOP_VARIABLES.map(|name| (name.to_owned(), std::env::var(name).ok())).into();
        Self::request(profile, ToBrowser::Show { urls, desktop }).await
    }

    /// Has the running browser open the vault. `false` if none is listening.
    pub async fn unlock(profile: &Profile, passphrase: Option<Secret>) -> anyhow::Result<bool> {
        Self::request(profile, ToBrowser::Unlock(passphrase)).await
    }

    /// Has the running browser import another one's profile. Gives its report.
    pub async fn import(profile: &Profile, request: ImportRequest) -> anyhow::Result<Vec<String>> {
        let mut wire = Wire::new(platform::connect_control(profile).await?);
        wire.send(&ToBrowser::Import(request)).await;
        match wire.receive().await {
            Some(ToClient::Imported(report)) => Ok(report),
            Some(ToClient::Refused(reason)) => Err(anyhow::Error::msg(reason)),
            _ => anyhow::bail!("The browser ended during the import. Run the command again."),
        }
    }

    async fn request(profile: &Profile, request: ToBrowser) -> anyhow::Result<bool> {
        let Ok(stream) = platform::connect_control(profile).await else { return Ok(false) };
        let mut wire = Wire::new(stream);
        wire.send(&request).await;
        match wire.receive().await {
            Some(ToClient::Refused(reason)) => Err(anyhow::Error::msg(reason)),
            answer => Ok(answer.is_some()),
        }
    }

    pub fn rename(&self, name: String) {
        let _ = self.outbox.send((ToBrowser::Rename(name), None));
    }

    pub fn set_roots(&self, roots: Vec<std::path::PathBuf>) {
        let _ = self.outbox.send((ToBrowser::Roots(roots), None));
    }

    pub fn is_closed(&self) -> bool {
        self.outbox.is_closed()
    }

    /// Dropping the future cancels the call in the browser.
    pub async fn call(&self, tool: &str, arguments: Value, approver: Option<Approver>) -> Result<ToolOutput> {
        let id = self.calls.fetch_add(1, Ordering::Relaxed);
        let (reply, mut replies) = mpsc::unbounded_channel();
        // If the connection has closed, the reply is dropped with the message.
        let _ = self
            .outbox
            .send((ToBrowser::Call { id, tool: tool.to_owned(), arguments, can_ask: approver.is_some() }, Some(reply)));
        let mut cancel = CancelOnDrop(Some((self, id)));
        let mut message = replies.recv().await;
        while let (Some(ToClient::Ask { question, .. }), Some(approver)) = (&message, &approver) {
            message = tokio::select! {
                consent = approver(question.clone()) => {
                    let _ = self.outbox.send((ToBrowser::Answer { id, consent }, None));
                    replies.recv().await
                }
                // The browser has stopped waiting.
                message = replies.recv() => message,
            };
        }
        cancel.0 = None;
        match message {
            Some(ToClient::Result { outcome, .. }) => outcome,
            _ => Err(Code::TabCrashed
                .because("The browser ended during this call, and its tabs are gone. The next call starts it again.")),
        }
    }
}

struct CancelOnDrop<'c>(Option<(&'c Connection, u64)>);

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if let Some((connection, id)) = self.0 {
            let _ = connection.outbox.send((ToBrowser::Cancel { id }, None));
        }
    }
}

async fn pump_messages(mut wire: Wire, mut queued: mpsc::UnboundedReceiver<(ToBrowser, Option<Reply>)>) -> Option<()> {
    let mut waiting = HashMap::new();
    loop {
        tokio::select! {
            next = queued.recv() => {
                let (message, reply) = next?;
                match (&message, reply) {
                    (ToBrowser::Call { id, .. }, Some(reply)) => { waiting.insert(*id, reply); }
                    (ToBrowser::Cancel { id }, _) => { waiting.remove(id); }
                    _ => {}
                }
                wire.send(&message).await?;
            }
            message = wire.receive() => {
                let message = message?;
                let reply = match &message {
                    ToClient::Ask { id, .. } => waiting.get(id).cloned(),
                    ToClient::Result { id, .. } => waiting.remove(id),
                    _ => None,
                };
                reply.and_then(|reply: Reply| reply.send(message).ok());
            }
        }
    }
}
