use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::navigate::{navigate_tab, permitted_url};
use crate::Result;
use crate::base::error::fail;
use crate::base::ids::TabId;
use crate::base::text::shorten;
use crate::gate::{Alias, CommonArgs, Replay, SkillInput, Spec, Tool, ToolContext, ToolGroup, ToolOutput};
use crate::page::LOAD_TIMEOUT;
use crate::policy::Effect;
use crate::tabs::Tab;
use crate::tools::report::report;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Tabs {
    #[serde(default)]
    #[schemars(title = "What to do with the tabs")]
    action: TabsAction,
    /// For open
    url: Option<String>,
    /// A place in the list, from 0, instead of tabId
    index: Option<usize>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum TabsAction {
    #[default]
    List,
    Open,
    Activate,
    Close,
}

impl Tool for Tabs {
    const SPEC: Spec = Spec {
        name: "browser_tabs",
        description: "List, open, activate or close tabs. The tab you open or activate becomes your current one.",
        effect: Effect::Browse,
        common_args: &[CommonArgs::Tab],
        positional_args: &["action", "tab"],
        returns: "`tabs`: each `tabId`, `url`, `title`, and whether it is this client's `current` one. `open` with a \
                  `url` also gives what `browser_navigate` does. `close` with no tab named closes the current one.",
        example: r#"{"action": "activate", "tabId": 2}"#,
        group: ToolGroup::Navigation,
        destination_arg: Some("url"),
        tab_index_arg: Some("index"),
        site_grant: true,
        replay: Replay::Action,
        skill_inputs: &[SkillInput::Url("url")],
        aliases: &[
            Alias { name: "browser_open_tab", fixed: Some(("action", "open")) },
            Alias { name: "browser_switch_tab", fixed: Some(("action", "activate")) },
            Alias { name: "browser_close_tab", fixed: Some(("action", "close")) },
            Alias { name: "browser_get_tabs", fixed: Some(("action", "list")) },
        ],
        is_core: true,
        ..Spec::DEFAULT
    };

    fn effect(&self) -> Effect {
        if self.action == TabsAction::List { Effect::Read } else { Effect::Browse }
    }

    async fn run(self, context: &ToolContext) -> Result<ToolOutput> {
        if self.url.is_some() && self.action != TabsAction::Open {
            fail!(InvalidArgs, "\"url\" goes only with the action \"open\".");
        }
        let report_tab = |tab| report(context, &context.observe(tab, LOAD_TIMEOUT), ToolOutput::default());
        let output = match (self.action, self.chosen(context)?) {
            (TabsAction::List, _) => ToolOutput::default(),
            (TabsAction::Open, _) => match self.url.map(|url| permitted_url(context, &url)).transpose()? {
                Some(url) => navigate_tab(context, context.tabs().open()?, url).await?,
                None => report_tab(context.tabs().open()?)?,
            },
            (TabsAction::Activate, None) => fail!(InvalidArgs, "To activate a tab, give its \"tabId\" or \"index\"."),
            (TabsAction::Activate, Some(tab)) => {
                context.tabs().select(tab);
                report_tab(tab)?
            }
            (TabsAction::Close, chosen) => {
                let tab = chosen.map_or_else(|| context.tabs().resolve(), Ok)?;
                context.tabs().close(tab);
                ToolOutput::default().with_meta("closed", tab)
            }
        };
        Ok(output.with("tabs", list_tabs(context)))
    }
}

impl Tabs {
    fn chosen(&self, context: &ToolContext) -> Result<Option<TabId>> {
        let tabs = context.browser().tabs.lock();
        match (context.tabs().named(), self.index) {
            (Some(_), Some(_)) => fail!(InvalidArgs, "Give \"tabId\" or \"index\", not both."),
            (Some(id), None) => tabs.get(id).map(|tab| Some(tab.id())),
            (None, Some(index)) => match tabs.all().get(index) {
                Some(tab) => Ok(Some(tab.id())),
                None => {
                    fail!(NotFound, "No tab has the index {index}: there are {}, counted from 0.", tabs.all().len())
                }
            },
            (None, None) => Ok(None),
        }
    }
}

pub(crate) fn list_tabs(context: &ToolContext) -> Vec<Value> {
    let tabs = context.browser().tabs.lock();
    let current = context.tabs().current().or_else(|| tabs.unowned_active());
    let row = |tab: &Tab| {
        let (url, title) = (shorten(tab.navigation.address(), 500), tab.navigation.title());
        json!({"tabId": tab.id(), "url": url, "title": title, "current": Some(tab.id()) == current})
    };
    tabs.all().iter().map(row).collect()
}
