//! Unloads the user's idle tabs once there are many.

use std::time::Duration;

use serde_json::{Value, json};

use super::controller::UserController;
use crate::base::ids::TabId;
use crate::engine::{Command, Reply, Script};
use crate::storage::Settings;
use crate::tabs::Tab;

const DEFAULT_LOADED_TABS: usize = 10;
const DEFAULT_IDLE_SECONDS: u64 = 60;
const TIMEOUT: Duration = Duration::from_secs(5);
const SAVE: &str = include_str!("../../../assets/unloading/save.js");
const RESTORE: &str = include_str!("../../../assets/unloading/restore.js");

impl UserController {
    /// Runs until it is dropped.
    pub async fn unload_idle_tabs(self, settings: Settings) {
        let most_loaded = settings.loaded_tabs.unwrap_or(DEFAULT_LOADED_TABS);
        let idle = Duration::from_secs(settings.idle_tab_seconds.unwrap_or(DEFAULT_IDLE_SECONDS));
        loop {
            let next = self.browser.tabs.lock().next_to_unload(most_loaded, idle);
            let Some(document) = next else {
                tokio::time::sleep((idle / 4).max(Duration::from_millis(250))).await;
                continue;
            };
            self.change_tab(document.tab, |tab| tab.presentation.surface_mut().is_being_unloaded = true);
            let state = tokio::time::timeout(TIMEOUT, self.state_to_keep(document.tab)).await.ok().flatten();
            self.change_tab(document.tab, |tab| {
                let surface = tab.presentation.surface_mut();
                surface.is_being_unloaded = false;
                surface.must_stay_loaded |= state.is_none();
            });
            if let Some(state) = state {
                self.change(|tabs| tabs.unload(document, format!("({RESTORE})({})", json!(state))));
            }
        }
    }

    /// `None` if the page has something that would be lost.
    async fn state_to_keep(&self, id: TabId) -> Option<String> {
        let engine = &self.browser.engine;
        let run = |id, source: &str| {
            engine.call(id, Command::Run(Script { frame: None, source: source.to_owned(), timeout: TIMEOUT }))
        };
        // A popup and its opener may be speaking to each other, as in a sign-in.
        let is_related = |tab: &&Tab| tab.navigation.has_page() && (tab.id() == id || tab.opener() == Some(id));
        let related: Vec<_> = self.browser.tabs.lock().all().iter().filter(is_related).map(Tab::id).collect();
        for tab in related {
            if !matches!(run(tab, "!opener || opener.closed").await, Ok(Reply::Value(Value::Bool(true)))) {
                return None;
            }
        }
        let Ok(Reply::Value(Value::String(state))) = run(id, &format!("({SAVE})()")).await else { return None };
        // As in other browsers, only a page that the user has used may object.
        let may_object = self.browser.tabs.lock().get(id).ok()?.presentation.surface().was_used;
        if may_object && matches!(engine.call(id, Command::PromptToUnload).await, Ok(Reply::Value(Value::Bool(false))))
        {
            return None;
        }
        Some(state)
    }
}
