//! The browser's end of the control socket.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use hermes_agent::Code;
use hermes_agent::gate::{Client, Gate};
use hermes_agent::policy::AllowedOrigins;
use tokio::sync::{mpsc, oneshot};
use tokio::task::{AbortHandle, JoinSet};

use super::{Hello, PROTOCOL, ToBrowser, ToClient, Wire};
use crate::approver::forwarding;
use crate::lifetime::{Usage, UsageGuard};
use crate::options::Options;
use crate::platform::ControlListener;

const PANIC_MESSAGE: &str = "The call hit a bug in the browser; its log has the details.";

/// Each with its value, or with `None` if it is not set.
pub type DesktopVariables = Vec<(String, Option<String>)>;

/// A second start asks for the window, with a new tab for each URL.
pub struct ShowRequest {
    pub urls: Vec<url::Url>,
    pub desktop: DesktopVariables,
    /// Takes the reason if there can be no window.
    pub outcome: oneshot::Sender<Result<(), String>>,
    /// A browser that a client started does not end while this is held.
    pub usage: UsageGuard,
}
pub(crate) struct Server {
    gate: Gate,
    usage: Usage,
    window: mpsc::UnboundedSender<ShowRequest>,
    origins: AllowedOrigins,
    proxy: Option<String>,
    ca_file: Option<PathBuf>,
    debugging_port: Option<u16>,
}

impl Server {
    pub fn new(gate: Gate, usage: Usage, window: mpsc::UnboundedSender<ShowRequest>, options: &Options) -> Self {
        Self {
            window,
            gate,
            usage,
            origins: options.origins.clone(),
            proxy: options.proxy.clone(),
            ca_file: options.ca_file.clone(),
            debugging_port: options.debugging_port,
        }
    }

    pub async fn serve(self: Arc<Self>, mut listener: ControlListener) {
        loop {
            match listener.accept().await {
                Ok(stream) => {
                    tokio::spawn(self.clone().serve_client(Wire::new(stream)));
                }
                Err(_) => tokio::time::sleep(crate::ACCEPT_PAUSE).await,
            }
        }
    }

    async fn serve_client(self: Arc<Self>, mut wire: Wire) -> Option<()> {
        let _usage = self.usage.enter();
        let hello = match wire.receive().await? {
            ToBrowser::Hello(hello) => hello,
            ToBrowser::Stop => {
                self.usage.stop();
                return None;
            }
            ToBrowser::Show { urls, desktop } => {
                let (outcome, shown) = oneshot::channel();
                self.window.send(ShowRequest { urls, desktop, outcome, usage: self.usage.enter() }).ok()?;
                return wire.send(&shown.await.ok()?.map_or_else(ToClient::Refused, |()| ToClient::Welcome)).await;
            }
            ToBrowser::Unlock(passphrase) => {
                let unlocked = self.gate.secrets().with_vault(|vault| vault.unlock(passphrase)).await;
                return wire
                    .send(&unlocked.map_or_else(|error| ToClient::Refused(error.to_string()), |()| ToClient::Welcome))
                    .await;
            }
            ToBrowser::Import(request) => {
                let report = hermes_agent::import::run(&self.gate, request).await;
                return wire.send(&report.map_or_else(ToClient::Refused, ToClient::Imported)).await;
            }
            _ => return None,
        };
        let client = match self.admit(*hello) {
            Ok(client) => client,
            Err(reason) => return wire.send(&ToClient::Refused(reason)).await,
        };
        wire.send(&ToClient::Welcome).await?;

        // Dropping the set, as when the client goes, stops every call in it.
        let mut calls = JoinSet::new();
        let mut running: HashMap<u64, AbortHandle> = HashMap::new();
        let (asker, mut questions) = mpsc::unbounded_channel();
        let (mut asked, mut roots) = (HashMap::new(), Vec::new());
        loop {
            tokio::select! {
                message = wire.receive() => match message? {
                    ToBrowser::Answer { id, consent } => {
                        if let Some((answer, consent)) = asked.remove(&id).zip(consent) {
                            let _ = oneshot::Sender::send(answer, consent);
                        }
                    }
                    ToBrowser::Call { id, tool, arguments, can_ask } => {
                        let approver = can_ask.then(|| forwarding(id, asker.clone()));
                        let client = client.clone().with_roots(&roots).with_approver(approver);
                        running.insert(id, calls.spawn(async move { (id, client.call(&tool, arguments).await) }));
                    }
                    ToBrowser::Cancel { id } => { if let Some(call) = running.remove(&id) { call.abort(); } }
                    ToBrowser::Rename(name) => client.rename(&name),
                    ToBrowser::Roots(listed) => roots = listed,
                    _ => return None,
                },
                Some((id, question, answer)) = questions.recv() => {
                    asked.retain(|_, answer| !oneshot::Sender::is_closed(answer));
                    asked.insert(id, answer);
                    wire.send(&ToClient::Ask { id, question }).await?;
                }
                Some(ended) = calls.join_next() => {
                    let (id, outcome) = match ended {
                        Ok(ended) => ended,
                        Err(failure) => match running.iter().find(|(_, call)| call.id() == failure.id()) {
                            Some((id, _)) => (*id, Err(Code::Unsupported.because(PANIC_MESSAGE))),
                            None => continue,
                        },
                    };
                    running.remove(&id);
                    wire.send(&ToClient::Result { id, outcome }).await?;
                }
            }
        }
    }

    fn admit(&self, hello: Hello) -> Result<Client, String> {
        const HOW_TO_PROCEED: &str = "End it with `hermes-browser stop`, or use --temp-profile or another --profile";
        if hello.protocol != PROTOCOL {
            return Err(format!(
                "The running browser is another release ({}). {HOW_TO_PROCEED}.",
                hermes_agent::VERSION
            ));
        }
        let mismatch = if !hello.origins.is_unlimited() && hello.origins != self.origins {
            Some(format!("--allow-origin holds for a whole browser, and the running one allows {}", self.origins))
        } else if hello.proxy.is_some() && hello.proxy != self.proxy {
            Some("--proxy holds for a whole browser, and the running one was not started with that one".to_owned())
        } else if hello.ca_file.is_some() && hello.ca_file != self.ca_file {
            Some("--ca-file holds for a whole browser, and the running one was not started with that one".to_owned())
        } else if hello.debugging_port.is_some() && hello.debugging_port != self.debugging_port {
            Some(
                "--remote-debugging-port holds for a whole browser, and the running one was not started with that one"
                    .to_owned(),
            )
        } else {
            None
        };
        if let Some(mismatch) = mismatch {
            return Err(format!("{mismatch}. {HOW_TO_PROCEED}."));
        }
        let client = if hello.is_named { self.gate.named(&hello.name) } else { self.gate.connect(&hello.name) };
        client.with_options(hello.options).map_err(|error| error.message)
    }
}
