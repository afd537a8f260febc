//! How `mcp` and the command line reach the browser that owns a profile: lines of JSON over a
//! socket that only this user can open. It is private, and works with the HTTP bridge off.

mod connection;
mod connector;
mod server;

use std::path::PathBuf;

pub(crate) use connection::Connection;
pub(crate) use connector::Connector;
use futures_util::{SinkExt, StreamExt};
use hermes_agent::base::secret::Secret;
use hermes_agent::gate::{ClientOptions, ToolOutput};
use hermes_agent::import::ImportRequest;
use hermes_agent::policy::{AllowedOrigins, Consent, Question};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub(crate) use server::Server;
pub use server::{DesktopVariables, ShowRequest};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::codec::{Framed, LinesCodec};
use url::Url;

/// Raised whenever a message changes, since a client may meet a browser of an earlier release.
const PROTOCOL: u32 = 3;

#[derive(Deserialize, Serialize)]
enum ToBrowser {
    Hello(Box<Hello>),
    Call {
        id: u64,
        tool: String,
        arguments: Value,
        /// The client has a way to put a question to its user.
        can_ask: bool,
    },
    /// `None` if the question could not be put after all.
    Answer {
        id: u64,
        consent: Option<Consent>,
    },
    Cancel {
        id: u64,
    },
    Rename(String),
    /// An MCP client's roots, for the calls that follow.
    Roots(Vec<PathBuf>),
    /// In place of a hello: the user's command to bring another browser's data over.
    Import(ImportRequest),
    /// In place of a hello: a second start hands its URLs to the window.
    Show {
        urls: Vec<Url>,
        /// The variables that lead to its display, for a browser that has no window yet.
        desktop: DesktopVariables,
    },
    /// In place of a hello: the vault's passphrase, or with none, another try at the keychain.
    Unlock(Option<Secret>),
    /// Needs no hello, so that any release can stop any other.
    Stop,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Hello {
    protocol: u32,
    pub name: String,
    /// Whether the name alone says who the client is, from one connection to the next.
    pub is_named: bool,
    pub options: ClientOptions,
    /// What can only hold for a whole browser, and so must be so already.
    origins: AllowedOrigins,
    proxy: Option<String>,
    ca_file: Option<PathBuf>,
    debugging_port: Option<u16>,
}

#[derive(Deserialize, Serialize)]
enum ToClient {
    Welcome,
    Refused(String),
    Imported(Vec<String>),
    Ask { id: u64, question: Question },
    Result { id: u64, outcome: hermes_agent::Result<ToolOutput> },
}

trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

struct Wire(Framed<Box<dyn Stream>, LinesCodec>);

impl Wire {
    fn new(stream: impl Stream + 'static) -> Self {
        Self(Framed::new(Box::new(stream), LinesCodec::new()))
    }

    /// `None` if the other side has gone.
    async fn send(&mut self, message: &impl Serialize) -> Option<()> {
        self.0.send(serde_json::to_string(message).ok()?).await.ok()
    }

    async fn receive<T: DeserializeOwned>(&mut self) -> Option<T> {
        serde_json::from_str(&self.0.next().await?.ok()?).ok()
    }
}
