//! Puts a call into words, for the person who is asked about it and for the audit log.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::time::Instant;

use super::call::Progress;
use super::{AuditEntry, Call, Client, Decision, Deed};
use crate::Result;
use crate::limits::{Effect, Origin};
use crate::output::Output;
use crate::page::{Page, Target, address};
use crate::secrets::MASK;
use crate::text::shorten;
use crate::tools::Shared;

const MAX_ASKED_CHARS: usize = 4000;
const MAX_LOGGED_CHARS: usize = 500;
const MAX_ERROR_CHARS: usize = 4000;
const ALWAYS_SECRET: [&str; 6] = ["password", "totp", "cookie", "set-cookie", "authorization", "proxy-authorization"];
/// Secret if they went into a password field, or might have been meant to.
const TYPED: [&str; 5] = ["value", "promptText", "inputs", "params", "args"];

impl Call {
    /// The site that the call goes to, or else the one that its tab shows.
    pub(super) fn origin_of(&self, arguments: &Value) -> Option<Origin> {
        let is_about_a_tab = self.tool.spec.shared.contains(&Shared::Tab);
        match arguments["url"].as_str().filter(|_| self.tool.spec.effect != Effect::Read) {
            Some(url) => Origin::of(&address::parse(url)?),
            None => self
                .likely_tab()
                .filter(|_| is_about_a_tab)
                .and_then(|tab| Origin::of(self.browser.state().tab(tab).ok()?.url()?)),
        }
    }
}

/// The call as a deed, and the element that this names.
pub(super) async fn describe(call: &Call, effect: Effect, arguments: &Value) -> Result<(Deed, Option<String>)> {
    let name = call.tool.spec.name;
    let (mut rest, mut origin, mut label) =
        (arguments.as_object().cloned().unwrap_or_default(), call.origin_of(arguments), None);
    rest.retain(|argument, _| !["tabId", "timeoutMs", "maxChars"].contains(&argument.as_str()));

    let target = Target::among(name, arguments).filter(|_| call.tool.spec.words.contains(&"target"));
    // A target that is not there yet is named as the client gave it.
    if let Some(((locator, spelling), tab)) = target.zip(call.likely_tab()) {
        let page = Page::watch(call, tab, Duration::ZERO);
        page.check_usable()?;
        if let Ok(located) = page.locate_now(&locator).await {
            rest.retain(|argument, _| !spelling.contains(&argument.as_str()));
            (origin, label) = (page.origin_of(&located.element.frame).await?, Some(located.label));
        }
    }

    let mut rest = Value::Object(rest);
    mask(&mut rest, &ALWAYS_SECRET);
    let details: Vec<_> =
        rest.as_object().into_iter().flatten().map(|(argument, value)| format!("{argument}={value}")).collect();
    let details = details.join(" ");
    let unshown = details.chars().count().saturating_sub(MAX_ASKED_CHARS);
    let details = shorten(&details, MAX_ASKED_CHARS)
        + &if unshown > 0 { format!(" and {unshown} characters more") } else { String::new() };
    let what = match (name.strip_prefix("browser_"), &label) {
        (Some(verb @ ("click" | "fill")), Some(label)) => format!("{verb} {label} {details}"),
        (_, Some(label)) => format!("use {name} on {label} {details}"),
        (_, None) => format!("use {name} {details}"),
    };
    // What holds for the whole browser is no one site's to allow.
    let kind = (call.tool.spec.shared.contains(&Shared::Tab) && !["browser_inject", "browser_cdp"].contains(&name))
        .then_some(if effect == Effect::Browse { "browsing and filling in" } else { name });
    Ok((Deed { effect, what: what.trim_end().to_owned(), origin, kind }, label))
}

fn mask(value: &mut Value, names: &[&str]) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| mask(item, names)),
        Value::Object(fields) => {
            for (name, field) in fields {
                if names.iter().any(|secret| secret.eq_ignore_ascii_case(name)) {
                    *field = MASK.into()
                } else {
                    mask(field, names)
                }
            }
        }
        // The gate takes JSON in a string for the object that it spells.
        Value::String(text) if text.starts_with(['{', '[']) => {
            if let Ok(spelled) = serde_json::from_str(text) {
                *value = spelled;
                mask(value, names);
            }
        }
        _ => {}
    }
}

/// Writes a call into the audit log however it ends, also when it is dropped half way.
pub(super) struct Receipt {
    client: Client,
    tool: String,
    arguments: Value,
    began: Instant,
    outcome: String,
    pub origin: Option<Origin>,
    pub progress: Arc<Mutex<Progress>>,
}

impl Receipt {
    pub fn begin(client: &Client, tool: &str, arguments: &Value) -> Self {
        Self {
            client: client.clone(),
            tool: shorten(tool, 60),
            arguments: arguments.clone(),
            began: Instant::now(),
            outcome: "cancelled".to_owned(),
            origin: None,
            progress: Arc::default(),
        }
    }

    pub fn refused(self, error: crate::Error) -> Result<Output> {
        self.progress.lock().decision = Decision::Refused;
        self.end(Err(error))
    }

    pub fn end(mut self, outcome: Result<Output>) -> Result<Output> {
        self.outcome = outcome.as_ref().map_or_else(|error| error.code.to_string(), |_| "ok".to_owned());
        outcome.map_err(|error| {
            let redactor = self.client.identity.commons.secrets.for_results();
            error.code.because(shorten(&redactor.text(&error.message), MAX_ERROR_CHARS))
        })
    }
}

impl Drop for Receipt {
    fn drop(&mut self) {
        let (commons, progress) = (&self.client.identity.commons, self.progress.lock());
        mask(&mut self.arguments, &ALWAYS_SECRET);
        // A proxy's address may hold its password, and a cookie's value is a secret.
        mask(&mut self.arguments, if self.tool == "browser_cdp" { &["value"] } else { &["proxy"] });
        if !progress.typed_secrets.is_empty() || self.outcome != "ok" {
            mask(&mut self.arguments, &TYPED);
            if self.tool == "browser_type" {
                mask(&mut self.arguments, &["text"]);
            }
        }
        // Each step has a line of its own, and a call that did not fit may hold a password under any name.
        if self.tool == "browser_batch" || ["invalid_args", "unknown_tool"].contains(&self.outcome.as_str()) {
            self.arguments =
                self.arguments.as_object().into_iter().flat_map(|arguments| arguments.keys().cloned()).collect();
        }
        let redactor = commons.secrets.for_records();
        let entry = AuditEntry {
            time: chrono::Utc::now(),
            client: self.client.name(),
            tool: redactor.text(&self.tool).into_owned(),
            arguments: shorten(&redactor.text(&self.arguments.to_string()), MAX_LOGGED_CHARS),
            origin: self.origin.as_ref().map(|origin| redactor.text(origin.as_str()).into_owned()),
            decision: progress.decision,
            outcome: std::mem::take(&mut self.outcome),
            milliseconds: self.began.elapsed().as_millis() as u64,
        };
        if let Err(error) = commons.audit.write(&entry) {
            commons.main.announce(format!("Calls are missing from the audit log. {error}"));
        }
    }
}
