//! The messages on their way to a client. Nothing waits for the client to read them.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::{Sink, SinkExt};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::Reply;
use super::session::SessionId;
use crate::redact::Secrets;
use crate::{Code, Result};

/// A client that falls this far behind, or takes this long over one message, is disconnected.
const MAX_UNREAD_BYTES: usize = 64 << 20;
const READ_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub(super) struct Outbox {
    sender: mpsc::UnboundedSender<String>,
    unread: Arc<AtomicUsize>,
    secrets: Arc<Secrets>,
    /// Cancelled when the connection is to end.
    pub closed: CancellationToken,
}

impl Outbox {
    pub fn open(secrets: Arc<Secrets>, socket: impl Sink<String> + Send + 'static) -> Self {
        let (sender, mut messages) = mpsc::unbounded_channel::<String>();
        let outbox = Self { sender, unread: Arc::default(), secrets, closed: CancellationToken::new() };
        let (unread, closed) = (outbox.unread.clone(), outbox.closed.clone());
        tokio::spawn(async move {
            let _closes = closed.clone().drop_guard();
            let mut socket = std::pin::pin!(socket);
            while let Some(message) = messages.recv().await {
                unread.fetch_sub(message.len(), Ordering::Relaxed);
                // What the socket takes at once still goes out when the connection is ending.
                let is_sent = tokio::select! {
                    biased;
                    sent = tokio::time::timeout(READ_TIMEOUT, socket.send(message)) => matches!(sent, Ok(Ok(()))),
                    () = closed.cancelled() => false,
                };
                if !is_sent {
                    return;
                }
            }
        });
        outbox
    }

    pub fn event(&self, session: Option<SessionId>, method: &str, params: impl serde::Serialize) {
        let params = self.masked(serde_json::to_string(&params).unwrap_or_default());
        self.push(session, format!(r#"{{"method":{},"params":{params}"#, json!(method)));
    }

    pub fn reply(&self, session: Option<SessionId>, id: i64, outcome: Result<Reply>) {
        match outcome {
            Ok(result) => {
                self.push(session, format!(r#"{{"id":{id},"result":{}"#, self.masked(Box::<str>::from(result).into())))
            }
            Err(error) if error.code == Code::InvalidArgs => self.error(session, Some(id), -32602, &error.text()),
            Err(error) => self.error(session, Some(id), -32000, &error.text()),
        }
    }

    /// `code` is one of JSON-RPC's.
    pub fn error(&self, session: Option<SessionId>, id: Option<i64>, code: i32, message: &str) {
        let error = self.masked(json!({"code": code, "message": message}).to_string());
        let id = id.map(|id| format!(r#""id":{id},"#)).unwrap_or_default();
        self.push(session, format!(r#"{{{id}"error":{error}"#));
    }

    fn masked(&self, json: String) -> String {
        let redactor = self.secrets.output_redactor();
        if redactor.is_empty() || !redactor.finds(&json) {
            return json;
        }
        // Masking the text itself could break a number that happens to hold a secret's digits.
        let Ok(mut value) = serde_json::from_str::<Value>(&json) else { return redactor.text(&json).into_owned() };
        redactor.value(&mut value);
        value.to_string()
    }

    /// Takes a message that lacks its closing brace.
    fn push(&self, session: Option<SessionId>, mut message: String) {
        message += &session.map_or("}".to_owned(), |session| format!(r#","sessionId":"{session}"}}"#));
        // One message may be larger than the limit, if those before it have been read.
        if self.unread.fetch_add(message.len(), Ordering::Relaxed) > MAX_UNREAD_BYTES
            || self.sender.send(message).is_err()
        {
            self.closed.cancel();
        }
    }
}
