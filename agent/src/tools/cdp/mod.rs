//! The Chrome DevTools Protocol, which Servo lacks, translated into tools and the page script.

mod document;
mod input;
mod network;
mod page;
mod target;
pub mod tool;

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::base::error::fail;
use crate::base::ids::TabId;
use crate::base::text::{nearest, quote};
use crate::gate::{Tool, ToolContext, ToolOutput};
use crate::page::Page;
use crate::{Code, Result};

const TIMEOUT: Duration = Duration::from_secs(30);
/// Clients send these first, to start events. There are none to start.
const NO_OP_METHODS: &[&str] = &[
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

pub(crate) fn cdp_methods() -> impl Iterator<Item = &'static str> {
    [page::METHODS, document::METHODS, input::METHODS, network::METHODS, target::METHODS, NO_OP_METHODS]
        .into_iter()
        .flatten()
        .copied()
}

async fn send(context: &ToolContext, tab: TabId, method: &str, params: Value) -> Result<Value> {
    let command = CdpCommand { context, tab, method, params };
    match method {
        _ if page::METHODS.contains(&method) => page::answer(&command).await,
        _ if document::METHODS.contains(&method) => document::answer(&command).await,
        _ if input::METHODS.contains(&method) => input::answer(&command).await,
        _ if network::METHODS.contains(&method) => network::answer(&command).await,
        _ if target::METHODS.contains(&method) => target::answer(&command).await,
        _ if NO_OP_METHODS.contains(&method) => {
            command
                .observe()
                .warn("No CDP event is ever sent. browser_console and browser_network have what they would carry.");
            Ok(json!({}))
        }
        _ => fail!(
            Unsupported,
            "{} is not among the CDP methods that are translated. The nearest is {}; browser_status lists them all.",
            quote(method),
            nearest(method, cdp_methods()).unwrap_or_default()
        ),
    }
}

struct CdpCommand<'m> {
    context: &'m ToolContext,
    tab: TabId,
    method: &'m str,
    params: Value,
}

impl<'m> CdpCommand<'m> {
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

    async fn tool<T: Tool>(&self, arguments: Value) -> Result<ToolOutput> {
        self.context.run_preapproved::<T>(arguments).await
    }

    /// For a method whose reply is empty.
    async fn done_by<T: Tool>(&self, arguments: Value) -> Result<Value> {
        self.tool::<T>(arguments).await.map(|_| json!({}))
    }

    async fn page(&self) -> Result<Page<'m>> {
        Ok(Page::lock_ready(self.context.env(), self.tab, TIMEOUT).await?)
    }

    fn observe(&self) -> Page<'m> {
        self.context.observe(self.tab, TIMEOUT)
    }
}
