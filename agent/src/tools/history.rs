use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::navigate::{arrived, shown};
use super::{Handler, LOAD_TIMEOUT, Shared, Spec};
use crate::browser::Tab;
use crate::engine::Command;
use crate::error::fail;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::page::{Action, Frame, Page};
use crate::text::shorten;
use crate::{Code, Result};

#[derive(Deserialize, JsonSchema)]
pub(super) struct History {
    #[serde(default)]
    action: Move,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Move {
    #[default]
    List,
    Back,
    Forward,
    Reload,
}

impl Handler for History {
    const SPEC: Spec = Spec {
        name: "browser_history",
        description: "Go back or forward, reload, or list the tab's history.",
        effect: Effect::Browse,
        shared: &[Shared::Tab],
        words: &["action"],
        returns: "`entries`: each `url`, and whether it is `current`. A move also gives `content` (the snapshot), and `status` if the page was fetched.",
    };

    fn effect(&self) -> Effect {
        if self.action == Move::List { Effect::Read } else { Effect::Browse }
    }

    async fn run(self, call: &Call) -> Result<Output> {
        let tab = call.tab()?;
        let output = match self.action {
            Move::List => Page::watch(call, tab, LOAD_TIMEOUT).report(Output::default())?,
            Move::Reload => reload(Page::take_as_is(call, tab, LOAD_TIMEOUT).await?).await?,
            Move::Back => traverse(Page::take_as_is(call, tab, LOAD_TIMEOUT).await?, -1).await?,
            Move::Forward => traverse(Page::take_as_is(call, tab, LOAD_TIMEOUT).await?, 1).await?,
        };
        Ok(output.with("entries", entries(call.browser.state().tab(tab)?, self.action == Move::List)))
    }
}

/// After a move, only the entries around the current one are worth their space.
fn entries(tab: &Tab, all: bool) -> Vec<serde_json::Value> {
    let near = tab.history.iter().enumerate().filter(|(at, _)| all || at.abs_diff(tab.current) <= 3);
    near.map(|(at, url)| json!({"url": shorten(url.as_str(), 500), "current": at == tab.current})).collect()
}

async fn reload(page: Page<'_>) -> Result<Output> {
    page.check_no_dialog()?;
    if page.look(|tab| tab.url().is_none())? {
        fail!(NotFound, "The tab has no page to reload. Open one with browser_navigate.");
    }
    let begun = page.call.browser.update(|state| state.reload(page.tab));
    begun.await.map_err(|fault| page.explain(fault))?;
    arrived(&page).await
}

async fn traverse(page: Page<'_>, steps: i32) -> Result<Output> {
    page.check_usable()?;
    let (destination, navigations) = page.look(|tab| {
        (tab.current.checked_add_signed(steps as isize).and_then(|at| tab.history.get(at).cloned()), tab.navigations())
    })?;
    let Some(destination) = destination else {
        fail!(NotFound, "The tab's history has no {} page.", if steps < 0 { "earlier" } else { "later" });
    };
    page.call.client.files().check_url(&destination)?;
    let mut action = Action::resume(page)?;
    action.arm(&Frame::TOP).await?;

    let page = &action.page;
    let done = page.call.browser.engine.ask(page.tab, Command::Traverse { steps });
    let fetches = page.until(page.time_left(), |tab| (tab.navigations() != navigations).then_some(()));
    let outcome = tokio::select! {
        done = done => done.map(drop).map_err(|fault| page.explain(fault)),
        fetches = fetches => fetches.and_then(|began| began.ok_or_else(|| Code::Timeout.because("The move through the history did not finish in time. Try again."))),
    };
    if outcome.is_ok() && page.look(Tab::navigations)? != navigations {
        return arrived(page).await;
    }
    // The same document, or one kept alive: its own script redraws it.
    let mut action = Action::resume(action.page)?;
    match if outcome.is_ok() { action.settle(&Frame::TOP, true).await } else { outcome } {
        Err(error) if error.code != Code::DialogOpen => Err(error),
        _ => shown(&action.page, None).await,
    }
}
