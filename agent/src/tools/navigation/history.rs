use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::navigate::{report_document, report_navigation};
use crate::base::error::fail;
use crate::base::text::shorten;
use crate::engine::Command;
use crate::gate::{CommonArgs, Replay, Shorthand, Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::page::{Action, LOAD_TIMEOUT, Page, unless_dialog};
use crate::policy::Effect;
use crate::tabs::{Frame, Tab};
use crate::tools::report::report;
use crate::{Code, Result};

#[derive(Deserialize, JsonSchema)]
pub(crate) struct History {
    #[serde(default)]
    #[schemars(title = "Where to move, or list the history")]
    action: HistoryAction,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum HistoryAction {
    #[default]
    List,
    Back,
    Forward,
    Reload,
}

impl Tool for History {
    const SPEC: Spec = Spec {
        name: "browser_history",
        description: "Go back or forward, reload, or list the tab's history.",
        effect: Effect::Browse,
        common_args: &[CommonArgs::Tab],
        positional_args: &["action"],
        returns: "`entries`: each `url`, and whether it is `current`. A move also gives `content` (the snapshot), and \
                  `status` if the page was fetched.",
        example: r#"{"action": "back"}"#,
        group: ToolGroup::Navigation,
        site_grant: true,
        replay: Replay::Action,
        shorthands: &[
            Shorthand { verb: "back", fixed: r#"{"action": "back"}"#, about: "Go back" },
            Shorthand { verb: "forward", fixed: r#"{"action": "forward"}"#, about: "Go forward" },
            Shorthand { verb: "reload", fixed: r#"{"action": "reload"}"#, about: "Load the page again" },
        ],
        ..Spec::DEFAULT
    };

    fn effect(&self) -> Effect {
        if self.action == HistoryAction::List { Effect::Read } else { Effect::Browse }
    }

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        let tab = context.tabs().resolve()?;
        let output = match self.action {
            HistoryAction::List => report(context, &context.observe(tab, LOAD_TIMEOUT), ToolOutput::default())?,
            HistoryAction::Reload => reload(context, Page::lock(context.env(), tab, LOAD_TIMEOUT).await?).await?,
            HistoryAction::Back => traverse(context, Page::lock(context.env(), tab, LOAD_TIMEOUT).await?, -1).await?,
            HistoryAction::Forward => traverse(context, Page::lock(context.env(), tab, LOAD_TIMEOUT).await?, 1).await?,
        };
        Ok(output.with("entries", entries(context.browser().tabs.lock().get(tab)?, self.action == HistoryAction::List)))
    }
}

/// After a move, only the entries around the current one are worth their space.
fn entries(tab: &Tab, all: bool) -> Vec<serde_json::Value> {
    let near =
        tab.navigation.history().iter().enumerate().filter(|(at, _)| all || at.abs_diff(tab.navigation.current()) <= 3);
    near.map(|(at, url)| json!({"url": shorten(url.as_str(), 500), "current": at == tab.navigation.current()}))
        .collect()
}

async fn reload(context: &ToolContext, page: Page<'_>) -> Result<ToolOutput> {
    page.check_no_dialog()?;
    if page.with_tab(|tab| tab.navigation.url().is_none())? {
        fail!(NotFound, "The tab has no page to reload. Open one with browser_navigate.");
    }
    let begun = context.browser().tabs.update(|tabs| tabs.reload(page.tab));
    begun.await.map_err(|error| page.explain(error))?;
    report_navigation(context, &page).await
}

async fn traverse(context: &ToolContext, page: Page<'_>, steps: i32) -> Result<ToolOutput> {
    page.check_usable()?;
    let (destination, loads) = page.with_tab(|tab| {
        (
            tab.navigation
                .current()
                .checked_add_signed(steps as isize)
                .and_then(|at| tab.navigation.history().get(at).cloned()),
            tab.navigation.loads(),
        )
    })?;
    let Some(destination) = destination else {
        fail!(NotFound, "The tab's history has no {} page.", if steps < 0 { "earlier" } else { "later" });
    };
    context.files().scope().check_url(&destination)?;
    let mut action = Action::resume(page)?;
    action.start_tracking(&Frame::TOP).await?;

    let page = &action.page;
    let done = context.browser().engine.call(page.tab, Command::Traverse { steps });
    let fetches = page.until(page.time_left(), |tab| (tab.navigation.loads() != loads).then_some(()));
    let timed_out = Code::Timeout.because("The move through the history did not finish in time. Try again.");
    let outcome = tokio::select! {
        done = done => done.map(drop).map_err(|error| page.explain(error)),
        fetches = fetches => fetches.and_then(|began| began.ok_or_else(|| timed_out.into())),
    };
    if outcome.is_ok() && page.with_tab(|tab| tab.navigation.loads())? != loads {
        return report_navigation(context, page).await;
    }
    // The same document, or one kept alive: its own script redraws it.
    let mut action = Action::resume(action.page)?;
    if unless_dialog(outcome)?.is_some() {
        unless_dialog(action.settle(&Frame::TOP, true).await)?;
    }
    report_document(context, &action.page, None).await
}
