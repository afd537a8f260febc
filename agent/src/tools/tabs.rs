use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Handler, LOAD_TIMEOUT, Shared, Spec, navigate};
use crate::Result;
use crate::engine::TabId;
use crate::error::fail;
use crate::gate::Call;
use crate::limits::Effect;
use crate::output::Output;
use crate::page::Page;
use crate::text::shorten;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Tabs {
    #[serde(default)]
    action: Deed,
    /// For open
    url: Option<String>,
    /// A place in the list, from 0, instead of tabId
    index: Option<usize>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Deed {
    #[default]
    List,
    Open,
    Activate,
    Close,
}

impl Handler for Tabs {
    const SPEC: Spec = Spec {
        name: "browser_tabs",
        description: "List, open, activate or close tabs. The tab you open or activate becomes your current one.",
        effect: Effect::Browse,
        shared: &[Shared::Tab],
        words: &["action", "tab"],
        returns: "`tabs`: each `tabId`, `url`, `title`, and whether it is this client's `current` one. `open` with a `url` also gives what `browser_navigate` does. `close` with no tab named closes the current one.",
    };

    fn effect(&self) -> Effect {
        if self.action == Deed::List { Effect::Read } else { Effect::Browse }
    }

    async fn run(self, call: &Call) -> Result<Output> {
        if self.url.is_some() && self.action != Deed::Open {
            fail!(InvalidArgs, "\"url\" goes only with the action \"open\".");
        }
        let report = |tab| Page::watch(call, tab, LOAD_TIMEOUT).report(Output::default());
        let output = match (self.action, self.chosen(call)?) {
            (Deed::List, _) => Output::default(),
            (Deed::Open, _) => match self.url.map(|url| navigate::permitted_url(call, &url)).transpose()? {
                Some(url) => navigate::go(call, call.open_tab()?, url).await?,
                None => report(call.open_tab()?)?,
            },
            (Deed::Activate, None) => fail!(InvalidArgs, "To activate a tab, give its \"tabId\" or \"index\"."),
            (Deed::Activate, Some(tab)) => {
                call.browser.update(|state| call.make_current(state, tab));
                report(tab)?
            }
            (Deed::Close, chosen) => {
                let tab = chosen.map_or_else(|| call.tab(), Ok)?;
                call.browser.update(|state| {
                    state.close_tab(tab);
                    call.leave_closed_tabs(state);
                });
                Output::default().with("closed", tab)
            }
        };
        Ok(output.with("tabs", list(call)))
    }
}

impl Tabs {
    fn chosen(&self, call: &Call) -> Result<Option<TabId>> {
        let state = call.browser.state();
        match (call.named_tab(), self.index) {
            (Some(_), Some(_)) => fail!(InvalidArgs, "Give \"tabId\" or \"index\", not both."),
            (Some(id), None) => state.tab(id).map(|tab| Some(tab.id)),
            (None, Some(index)) => match state.tabs.get(index) {
                Some(tab) => Ok(Some(tab.id)),
                None => {
                    fail!(NotFound, "No tab has the index {index}: there are {}, counted from 0.", state.tabs.len())
                }
            },
            (None, None) => Ok(None),
        }
    }
}

pub(super) fn list(call: &Call) -> Vec<Value> {
    let state = call.browser.state();
    let current = call.current_tab().or_else(|| state.free_active_tab());
    state.tabs.iter().map(|tab| json!({"tabId": tab.id, "url": shorten(tab.address(), 500), "title": tab.title, "current": Some(tab.id) == current})).collect()
}
