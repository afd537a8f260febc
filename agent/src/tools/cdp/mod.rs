//! The Chrome DevTools Protocol, which Servo lacks. `browser_cdp` and the debugging port send the same methods here.
//!
//! The files named after a domain carry out its methods. A [`Connection`] adds what only the port has: sessions, and
//! the events that follow from what the engine reports.

mod browser;
mod call;
mod capture;
mod connection;
mod cookies;
mod document;
mod fetch;
mod input;
mod names;
mod navigation;
mod network_events;
mod outbox;
mod page;
mod page_events;
mod session;
mod settings;
mod target;
mod targets;
pub(crate) mod tool;

pub use connection::{Approved, Connection, MAX_MESSAGE_BYTES, describe_browser, list_targets};
use futures_util::future::BoxFuture;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use self::call::Call;
use crate::Result;
use crate::base::error::fail;
use crate::base::text::{nearest, quote};

/// JSON that is passed on unread, since a page's values can be nested deeper than a parser goes.
type Reply = Box<RawValue>;

/// Methods that one file carries out.
struct Group {
    methods: &'static [&'static str],
    /// These need a session, or lead to events, and so are not for `browser_cdp`.
    port_methods: &'static [&'static str],
    answer: for<'c> fn(&'c Call<'c>) -> BoxFuture<'c, Result<Reply>>,
}

macro_rules! groups {
    ($($file:ident),+) => {
        [$(Group {
            methods: $file::METHODS,
            port_methods: $file::PORT_METHODS,
            answer: |call| Box::pin(async { $file::answer(call).await.map(IntoReply::into_reply) }),
        }),+]
    };
}

static GROUPS: [Group; 11] =
    groups![browser, capture, cookies, document, fetch, input, navigation, page, settings, switches, target];

trait IntoReply {
    fn into_reply(self) -> Reply;
}

impl IntoReply for Reply {
    fn into_reply(self) -> Reply {
        self
    }
}

impl IntoReply for Value {
    fn into_reply(self) -> Reply {
        serde_json::value::to_raw_value(&self).unwrap_or_default()
    }
}

/// Switches that have nothing to do here. `docs/cdp.md` says why for each.
mod switches {
    use super::{Call, Result, Value, json};

    pub const METHODS: &[&str] = &["DOM.enable", "DOM.disable", "Accessibility.enable", "Accessibility.disable"];
    pub const PORT_METHODS: &[&str] = &[
        "Audits.enable",
        "DOMSnapshot.enable",
        "Emulation.setFocusEmulationEnabled",
        "Inspector.enable",
        "Network.setBypassServiceWorker",
        "Performance.enable",
        "Security.enable",
    ];

    pub async fn answer(_: &Call<'_>) -> Result<Value> {
        Ok(json!({}))
    }
}

/// The methods of `browser_cdp`.
pub(crate) fn cdp_methods() -> impl Iterator<Item = &'static str> {
    GROUPS.iter().flat_map(|group| group.methods).copied()
}

fn is_method(method: &str) -> bool {
    GROUPS.iter().any(|group| group.methods.contains(&method) || group.port_methods.contains(&method))
}

async fn send(call: &Call<'_>) -> Result<Reply> {
    let method = call.method;
    for group in &GROUPS {
        if group.port_methods.contains(&method) {
            call.connection()?;
        } else if !group.methods.contains(&method) {
            continue;
        }
        return (group.answer)(call).await;
    }
    fail!(
        Unsupported,
        "{} is not among the CDP methods that this browser has. The nearest is {}; browser_status lists them.",
        quote(method),
        nearest(method, cdp_methods()).unwrap_or_default()
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_every_method() {
        let manual = include_str!("../../../../docs/cdp.md");
        for method in super::GROUPS.iter().flat_map(|group| group.methods.iter().chain(group.port_methods)) {
            let (domain, name) = method.split_once('.').unwrap();
            let in_row = |line: &str| line.starts_with(&format!("| {domain} |")) && line.contains(&format!("`{name}`"));
            assert!(
                manual.lines().any(in_row)
                    || manual.contains(&format!("| `{method}`"))
                    || manual.contains(&format!(", `{method}`")),
                "{method}"
            );
        }
    }
}
