//! Completes a result with what every result about a page carries.

use serde_json::json;

use crate::Result;
use crate::base::text::quote;
use crate::engine::DownloadState;
use crate::gate::{TabInfo, ToolContext, ToolOutput};
use crate::page::{Action, Completion, Page, PageError};
use crate::tabs::TabEvents;

/// `output` with the page's tab, its open dialog, and what has happened there since its last result.
pub(super) fn report(context: &ToolContext, page: &Page<'_>, output: ToolOutput) -> Result<ToolOutput> {
    Ok(page.with_tab_mut(|tab| {
        let (url, title) = (tab.navigation.address().to_owned(), tab.navigation.title().to_owned());
        let mut output = output.with_tab(TabInfo { id: tab.id(), url, title });
        if let Some(dialog) = tab.prompts.dialog() {
            output = output.with("dialog", dialog);
            output.warn("The dialog is open and the page waits. Answer it with browser_dialog.");
        }
        if context.is_nested() {
            return output;
        }
        with_events(output, tab.pending.take(), tab.prompts.dialog().is_some())
    })?)
}

/// As [`report`], with what has changed on the page.
pub(super) async fn report_changes(context: &ToolContext, page: &Page<'_>, output: ToolOutput) -> Result<ToolOutput> {
    let changes = if context.is_nested() { None } else { page.changes().await? };
    report(context, page, output.with_changes(changes))
}

/// The result of an action that ended in `outcome`. A dialog that it raised is a result, and no error.
pub(super) async fn finish(
    context: &ToolContext,
    action: Action<'_>,
    outcome: Result<ToolOutput, PageError>,
) -> Result<ToolOutput> {
    match action.conclude(outcome)? {
        Completion::Done(output) => report_changes(context, &action.page, output).await,
        Completion::DialogOpened => report(context, &action.page, ToolOutput::default()),
        Completion::TabClosed => {
            let mut output = ToolOutput::default().with_meta("tabId", action.page.tab);
            output.warn("The tab closed during this action.");
            Ok(output)
        }
    }
}

fn with_events(mut output: ToolOutput, events: TabEvents, has_dialog: bool) -> ToolOutput {
    match events.alert {
        Some(alert) if has_dialog => {
            output.warn(format!("Before it, an alert said {} and was closed.", quote(&alert.message)))
        }
        Some(alert) => {
            output = output.with("dialog", alert);
            if let count @ 2.. = events.alerts {
                output
                    .warn(format!("The page showed {count} alerts, which were closed. The dialog given is the last."));
            }
        }
        None => {}
    }
    if !events.opened.is_empty() {
        output = output.with_meta("opened", events.opened);
    }
    let mut downloads = Vec::new();
    for download in events.downloads {
        match download.state {
            DownloadState::Failed(cause) => output
                .warn(format!("The download of {} failed and left no file: {cause}.", quote(download.url.as_str()))),
            _ => downloads.push(json!({"path": download.path, "bytes": download.bytes})),
        }
    }
    if !downloads.is_empty() {
        output = output.with("downloads", downloads);
    }
    if !events.blocked.is_empty() {
        output = output.with("blocked", events.blocked);
    }
    for warning in events.warnings {
        output.warn(warning);
    }
    output
}
