//! Asks the user at the terminal for an approval.

use std::io::IsTerminal;
use std::sync::Arc;

use hermes_agent::base::text::printable;
use hermes_agent::policy::{Approver, Consent, Question};
use tokio::sync::Mutex;
use tokio::task::JoinHandle;

use crate::platform;

/// A read of stdin cannot be called off, so one that a withdrawn question left serves the next.
static READING: Mutex<Option<JoinHandle<Option<String>>>> = Mutex::const_new(None);

/// `None` if nobody is typing there.
pub(crate) fn approver() -> Option<Approver> {
    let is_attended = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
    let approver: Approver = Arc::new(|question| Box::pin(ask(question)));
    is_attended.then_some(approver)
}

async fn ask(question: Question) -> Option<Consent> {
    let mut reading = READING.lock().await;
    if !platform::take_terminal() {
        return None;
    }
    // What was typed before the question is no answer to it.
    reading.take_if(|read| read.is_finished());
    let for_site = question
        .kind
        .as_ref()
        .map(|kind| format!(", s for {kind} on this site until the browser closes"))
        .unwrap_or_default();
    eprint!("\n{}\nAllow it? y for once{for_site}, n for no [n]: ", printable(&question.to_string()));
    let line =
        reading.get_or_insert_with(|| tokio::task::spawn_blocking(|| std::io::stdin().lines().next()?.ok())).await;
    *reading = None;
    Some(match line.ok()??.trim().to_lowercase().as_str() {
        "y" | "yes" => Consent::Once,
        "s" if question.kind.is_some() => Consent::ForSite,
        _ => Consent::No,
    })
}
