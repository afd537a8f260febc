//! The Chrome DevTools Protocol, which Servo lacks, translated into tools and the page script.

mod document;
mod input;
mod network;
mod page;
mod target;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::engine::TabId;
use crate::error::fail;
use crate::gate::Call;
use crate::output::Output;
use crate::page::Page;
use crate::text::{nearest, quote};
use crate::{Code, Result};

const PATIENCE: std::time::Duration = std::time::Duration::from_secs(30);
/// Clients send these first, to start events. There are none to start.
const SWITCHES: &[&str] = &[
    "Page.enable",
    "Page.disable",
    "Runtime.enable",
    "Runtime.disable",
    "DOM.enable",
    "DOM.disable",
    "Network.enable",
    "Network.disable",
    "Accessibility.enable",
    "Accessibility.disable",
];

pub(crate) fn methods() -> impl Iterator<Item = &'static str> {
    [page::METHODS, document::METHODS, input::METHODS, network::METHODS, target::METHODS, SWITCHES]
        .into_iter()
        .flatten()
        .copied()
}

pub(crate) async fn send(call: &Call, tab: TabId, method: &str, params: Value) -> Result<Value> {
    let message = Message { call, tab, method, params };
    match method {
        _ if page::METHODS.contains(&method) => page::answer(&message).await,
        _ if document::METHODS.contains(&method) => document::answer(&message).await,
        _ if input::METHODS.contains(&method) => input::answer(&message).await,
        _ if network::METHODS.contains(&method) => network::answer(&message).await,
        _ if target::METHODS.contains(&method) => target::answer(&message).await,
        _ if SWITCHES.contains(&method) => {
            message
                .watch()
                .warn("No CDP event is ever sent. browser_console and browser_network have what they would carry.");
            Ok(json!({}))
        }
        _ => fail!(
            Unsupported,
            "{} is not among the CDP methods that are translated. The nearest is {}; browser_status lists them all.",
            quote(method),
            nearest(method, methods()).unwrap_or_default()
        ),
    }
}

struct Message<'m> {
    call: &'m Call,
    tab: TabId,
    method: &'m str,
    params: Value,
}

impl<'m> Message<'m> {
    fn optional<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        serde_json::from_value(self.params[name].clone())
            .map_err(|error| self.invalid(name, &format!("does not fit: {error}")))
    }

    fn required<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        self.optional(name)?.ok_or_else(|| self.invalid(name, "is missing"))
    }

    fn invalid(&self, name: &str, problem: &str) -> crate::Error {
        Code::InvalidArgs.because(format!("\"params.{name}\" of {} {problem}.", self.method))
    }

    /// For what Chrome would do and this browser cannot. Leaving it out silently would be a false success.
    fn refuse<T>(&self, what: &str) -> Result<T> {
        fail!(Unsupported, "{} cannot {what} here, so nothing was done. Leave that out of \"params\".", self.method)
    }

    async fn tool(&self, name: &str, arguments: Value) -> Result<Output> {
        self.call.part(name, arguments).await
    }

    /// For a method whose reply is empty.
    async fn done_by(&self, name: &str, arguments: Value) -> Result<Value> {
        self.tool(name, arguments).await.map(|_| json!({}))
    }

    async fn page(&self) -> Result<Page<'m>> {
        Page::take(self.call, self.tab, PATIENCE).await
    }

    fn watch(&self) -> Page<'m> {
        Page::watch(self.call, self.tab, PATIENCE)
    }
}
