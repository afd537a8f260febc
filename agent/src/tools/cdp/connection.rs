//! One client of the debugging port. A single task takes its commands and the tabs' notices, so both keep their order.

use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use futures_util::stream::FuturesUnordered;
use futures_util::{Sink, Stream, StreamExt};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::{Notify, mpsc};
use tokio::time::Instant;

use super::call::{Call, PortSender};
use super::outbox::Outbox;
use super::session::SessionId;
use super::targets::{Target, Targets};
use super::tool::Cdp;
use super::{IntoReply, Reply};
use crate::Result;
use crate::base::ids::TabId;
use crate::gate::{ApprovedConnection, Client, Gate, Tool};
use crate::tabs::TabNotice;

pub const MAX_MESSAGE_BYTES: usize = 100 << 20;
/// Past this, a command is refused. Each may wait for a promise that never settles.
const MAX_OPEN_COMMANDS: usize = 10_000;

pub struct Connection {
    pub(super) gate: ApprovedConnection,
    pub(super) targets: Mutex<Targets>,
    pub(super) outbox: Outbox,
    /// Woken after each notice.
    changed: Notify,
}

/// A client that the user has let in, and that has yet to be served.
pub struct Approved(ApprovedConnection);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Command {
    id: i64,
    method: String,
    params: Option<Reply>,
    session_id: Option<String>,
}

/// The answer to `/json/version`, but for the socket's address.
pub async fn describe_browser(gate: &Gate) -> Result<Value> {
    let version = super::browser::version(&gate.services.main).await?;
    Ok(
        json!({"Browser": version["product"], "Protocol-Version": version["protocolVersion"], "User-Agent": version["userAgent"]}),
    )
}

/// The answer to `/json/list`: the profile's own tabs, without those that hold a login.
pub fn list_targets(gate: &Gate) -> Value {
    let tabs = gate.services.main.tabs.lock();
    let offered = tabs.all().iter().filter(|tab| !tab.isolation.holds_login() && tab.debugging.context.is_none());
    let describe = |tab: &crate::tabs::Tab| {
        let (title, url) = (tab.navigation.title(), tab.navigation.address());
        json!({"description": "", "id": tab.id().to_string(), "title": title, "type": "page", "url": url})
    };
    let mut list = offered.map(describe).collect();
    gate.secrets().output_redactor().value(&mut list);
    list
}

impl Approved {
    /// Ends when either side does. The client's sessions and browser contexts end with it.
    pub async fn serve(self, commands: impl Stream<Item = String>, socket: impl Sink<String> + Send + 'static) {
        let context = self.0.context_for(None);
        let outbox = Outbox::open(context.secrets().clone(), socket);
        let browser = context.env().browser.clone();
        let mut notices = browser.tabs.lock().follow();
        let mut targets = Targets::new(browser, self.0.client().id(), outbox.clone());
        while let Ok((tab, notice)) = notices.try_recv() {
            targets.handle(tab, notice);
        }
        let connection =
            Arc::new(Connection { gate: self.0, targets: Mutex::new(targets), outbox, changed: Notify::new() });
        let _closes = connection.outbox.closed.clone().drop_guard();
        tokio::select! {
            () = connection.run(commands, notices) => {}
            () = connection.outbox.closed.cancelled() => {}
            () = connection.gate.revoked() => {}
        }
    }
}

impl Connection {
    /// Asks the user, unless the client's mode allows high risk.
    pub async fn approve(client: Client) -> Result<Approved> {
        const WHAT: &str = "control this browser through the debugging port: read, script and click in every tab that holds no saved login";
        ApprovedConnection::open(client, &Cdp::SPEC, WHAT, &json!({"method": "connect"})).await.map(Approved)
    }

    async fn run(
        self: &Arc<Self>,
        commands: impl Stream<Item = String>,
        mut notices: mpsc::UnboundedReceiver<(TabId, TabNotice)>,
    ) {
        let (mut commands, mut open) = (pin!(commands), FuturesUnordered::new());
        loop {
            let deadline = self.targets.lock().next_deadline();
            tokio::select! {
                // A reply that is ready goes out before the events that came after it.
                biased;
                Some(()) = open.next() => {}
                Some((tab, notice)) = notices.recv() => {
                    let picture = self.targets.lock().handle(tab, notice);
                    self.changed.notify_waiters();
                    picture.into_iter().for_each(|picture| super::capture::send_picture(self, picture));
                }
                text = commands.next() => {
                    let Some(text) = text else { return };
                    let mut command = Box::pin(self.carry_out(text, open.len() >= MAX_OPEN_COMMANDS));
                    // Its first step is taken now, so that commands reach the engine in the order that they came.
                    if futures_util::poll!(&mut command) == Poll::Pending {
                        open.push(command);
                    }
                }
                () = tokio::time::sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => {
                    self.targets.lock().report_due_events();
                }
            }
        }
    }

    async fn carry_out(self: &Arc<Self>, text: String, is_overloaded: bool) {
        let Command { id, method, params, session_id } = match serde_json::from_str(&text) {
            Ok(command) => command,
            Err(error) => {
                let message =
                    format!("A message must be a JSON object with an integer 'id' and a string 'method': {error}");
                return self.outbox.error(None, None, -32600, &message);
            }
        };
        drop(text);
        let found = session_id.map(|name| self.targets.lock().session_named(&name));
        let Ok(found) = found.transpose() else {
            return self.outbox.error(None, Some(id), -32001, "Session with given id not found.");
        };
        let (session, tab) = (found.map(|(session, _)| session), found.and_then(|(_, tab)| tab));
        if !super::is_method(&method) {
            self.outbox.error(session, Some(id), -32601, &format!("'{method}' wasn't found"));
        } else if is_overloaded {
            self.outbox.error(session, Some(id), -32000, &format!("{MAX_OPEN_COMMANDS} commands are open already."));
        } else {
            let params = params.unwrap_or_else(|| json!({}).into_reply());
            self.outbox.reply(session, id, self.answer(&method, &params, session, tab).await);
        }
    }

    async fn answer(
        self: &Arc<Self>,
        method: &str,
        params: &RawValue,
        session: Option<SessionId>,
        tab: Option<TabId>,
    ) -> Result<Reply> {
        let context = self.gate.context_for(tab);
        let call = Call::new(&context, method, params, tab, Some(PortSender { connection: self, session }))?;
        if let Some((tab, session)) = tab.zip(session) {
            context.browser().tabs.lock().check_attached(tab, session.0)?;
        }
        let is_routine =
            [".enable", ".disable", ".releaseObject", ".screencastFrameAck"].iter().any(|end| method.ends_with(end));
        if is_routine {
            return super::send(&call).await;
        }
        // The parameters are left out, since they hold whatever the client types.
        self.gate.audited(&context, &json!({"method": method, "tabId": tab}), super::send(&call)).await
    }

    /// Waits until `check` finds something in the state of the targets.
    pub(super) async fn until<T>(&self, mut check: impl FnMut(&mut Targets) -> Option<T>) -> T {
        loop {
            let changed = self.changed.notified();
            if let Some(found) = check(&mut self.targets.lock()) {
                return found;
            }
            changed.await;
        }
    }

    /// Like [`Self::until`], for one tab. It fails if the tab goes or crashes.
    pub(super) async fn until_in<T>(&self, tab: TabId, mut check: impl FnMut(&Target) -> Option<T>) -> Result<T> {
        self.until(|targets| targets.running(tab).map(&mut check).transpose()).await
    }
}
