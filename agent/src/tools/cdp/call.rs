//! One method of the protocol, with its parameters and its sender.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::connection::Connection;
use super::session::{Session, SessionId};
use crate::base::error::fail;
use crate::base::ids::TabId;
use crate::engine::{Command, ContextId, InspectCommand};
use crate::gate::{Tool, ToolContext, ToolOutput};
use crate::page::Page;
use crate::tabs::{FrameTree, SessionSettings};
use crate::{Code, Result};

const TIMEOUT: Duration = Duration::from_secs(30);

pub(super) struct Call<'c> {
    pub context: &'c ToolContext,
    pub method: &'c str,
    pub params: &'c RawValue,
    fields: HashMap<String, &'c RawValue>,
    /// `None` for a method that is sent to the browser, and not to a page.
    tab: Option<TabId>,
    /// `None` for `browser_cdp`.
    pub port: Option<PortSender<'c>>,
}

#[derive(Clone, Copy)]
pub(super) struct PortSender<'c> {
    pub connection: &'c Arc<Connection>,
    pub session: Option<SessionId>,
}

impl<'c> Call<'c> {
    pub fn new(
        context: &'c ToolContext,
        method: &'c str,
        params: &'c RawValue,
        tab: Option<TabId>,
        port: Option<PortSender<'c>>,
    ) -> Result<Self> {
        let fields = serde_json::from_str(params.get())
            .map_err(|_| Code::InvalidArgs.because("\"params\" must be an object."))?;
        Ok(Self { context, method, params, fields, tab, port })
    }

    pub fn optional<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        serde_json::from_str(self.fields.get(name).map_or("null", |field| field.get()))
            .map_err(|error| self.invalid(name, &format!("does not fit: {error}")))
    }

    pub fn required<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        self.optional(name)?.ok_or_else(|| self.invalid(name, "is missing"))
    }

    pub fn or_default<T: Default + DeserializeOwned>(&self, name: &str) -> Result<T> {
        self.optional(name).map(Option::unwrap_or_default)
    }

    pub fn invalid(&self, name: &str, problem: &str) -> crate::Error {
        Code::InvalidArgs.because(format!("\"params.{name}\" of {} {problem}.", self.method))
    }

    /// For what Chrome would do and this browser cannot. Leaving it out silently would be a false success.
    pub fn refuse<T>(&self, what: &str) -> Result<T> {
        fail!(Unsupported, "{} cannot {what} here, so nothing was done. Leave that out of \"params\".", self.method)
    }

    pub fn tab(&self) -> Result<TabId> {
        self.tab.ok_or_else(|| {
            Code::InvalidArgs.because(format!("{} is for a page. Send it with the sessionId of one.", self.method))
        })
    }

    pub fn connection(&self) -> Result<&'c Arc<Connection>> {
        self.port.map(|port| port.connection).ok_or_else(|| {
            Code::Unsupported.because(format!(
                "{} needs a session. Start the browser with --remote-debugging-port, and send it there.",
                self.method
            ))
        })
    }

    pub fn session_id(&self) -> Result<SessionId> {
        self.tab()?;
        self.port.and_then(|port| port.session).ok_or_else(super::names::no_such_session)
    }

    pub fn with_session<T>(&self, change: impl FnOnce(&mut Session, &FrameTree) -> T) -> Result<T> {
        let id = self.session_id()?;
        let mut targets = self.connection()?.targets.lock();
        let (session, frames) = targets.session_mut(id)?;
        Ok(change(session, frames))
    }

    pub fn change_settings<T>(&self, change: impl FnOnce(&mut SessionSettings) -> T) -> Result<T> {
        let (tab, session) = (self.tab()?, self.session_id()?);
        self.context.browser().tabs.update(|tabs| tabs.change_session(tab, session.0, change))
    }

    /// The tab's frames, as far as the sender has been told of them.
    pub fn with_frames<T>(&self, read: impl FnOnce(&FrameTree) -> T) -> Result<T> {
        match self.port {
            Some(_) => self.with_session(|_, frames| read(frames)),
            None => Ok(read(&self.context.browser().tabs.lock().get(self.tab()?)?.debugging.frames)),
        }
    }

    /// The browser context that the parameters name, or else that of the session's tab. `None` is the profile's.
    pub fn browser_context(&self) -> Result<Option<ContextId>> {
        match (self.optional::<String>("browserContextId")?, self.tab) {
            (Some(name), _) if name == super::names::DEFAULT_CONTEXT => Ok(None),
            (Some(name), _) => self.connection()?.targets.lock().context_named(&name).map(Some),
            (None, Some(tab)) if self.port.is_some() => {
                Ok(self.context.browser().tabs.lock().get(tab)?.debugging.context)
            }
            (None, _) => Ok(None),
        }
    }

    /// From now on the tab's downloads go where the client has said.
    pub fn mark_in_use(&self) -> Result<()> {
        if !self.with_session(|session, _| std::mem::replace(&mut session.is_in_use, true))? {
            self.connection()?.targets.lock().apply_download_behavior();
        }
        Ok(())
    }

    pub fn inspect(&self, command: InspectCommand) -> Result<()> {
        self.context.browser().engine.notify(self.tab()?, Command::Inspect(command));
        Ok(())
    }

    pub async fn tool<T: Tool>(&self, arguments: Value) -> Result<ToolOutput> {
        self.context.run_preapproved::<T>(arguments).await
    }

    /// For a method whose reply is empty.
    pub async fn done_by<T: Tool>(&self, arguments: Value) -> Result<Value> {
        self.tool::<T>(arguments).await.map(|_| json!({}))
    }

    /// `browser_cdp` takes its turn with other tools, and waits for a load. A client of the port orders its own calls.
    pub async fn page(&self) -> Result<Page<'c>> {
        match self.port {
            Some(_) => self.observe(),
            None => Ok(Page::lock_ready(self.context.env(), self.tab()?, TIMEOUT).await?),
        }
    }

    pub fn observe(&self) -> Result<Page<'c>> {
        Ok(self.context.observe(self.tab()?, TIMEOUT))
    }
}
