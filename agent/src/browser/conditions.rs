//! What clients have made true of every page in an instance: policy, injected scripts and emulation.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Browser, State};
use crate::Result;
use crate::engine::{Command, Order, Policy, Script};
use crate::error::fail;
use crate::limits::Origin;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Conditions {
    pub policy: Policy,
    /// Each feature, for one origin or for all.
    pub permissions: BTreeSet<(String, Option<Origin>)>,
    /// Identifiers and their code, in the order they run.
    pub injections: Vec<(String, String)>,
    pub css: String,
    pub device: Option<&'static str>,
    pub has_touch: bool,
    /// In place of the window's theme.
    pub dark: Option<bool>,
}

impl Conditions {
    /// Whether every new document gets something of a caller's. CSS can read attributes out, by selector.
    pub fn tampers(&self) -> bool {
        !self.injections.is_empty() || !self.css.is_empty()
    }

    pub fn grants(&self, feature: &str, origin: Option<Origin>) -> bool {
        [None, origin].into_iter().any(|origin| self.permissions.contains(&(feature.to_owned(), origin)))
    }

    /// A few words for each thing that is not as usual.
    pub fn summary(&self) -> Vec<&'static str> {
        let policy = &self.policy;
        let kinds = [
            (policy.offline, "offline"),
            (!policy.rules.is_empty() || !policy.blocked.is_empty(), "request rules"),
            (!policy.headers.is_empty() || policy.user_agent.is_some(), "changed headers"),
            (!policy.unverified.is_empty(), "unchecked certificates"),
            (policy.downloads.is_some(), "another download folder"),
            (!self.permissions.is_empty(), "granted permissions"),
            (self.tampers(), "injected code"),
            (self.dark.is_some(), "a colour scheme"),
        ];
        kinds.into_iter().filter_map(|(holds, kind)| holds.then_some(kind)).collect()
    }

    /// What the page script must do about them, if anything.
    fn for_pages(&self) -> Option<Value> {
        (self.policy.offline || self.has_touch || !self.css.is_empty())
            .then(|| json!({"offline": self.policy.offline, "touch": self.has_touch, "css": self.css}))
    }
}

impl Browser {
    /// Changes the conditions, all or nothing, and waits until the engine acts on them.
    pub(crate) async fn change_conditions<T>(&self, change: impl FnOnce(&mut Conditions) -> Result<T>) -> Result<T> {
        let (result, applied) = self.update(|state| {
            let mut conditions = state.conditions.clone();
            let result = change(&mut conditions)?;
            state.permit_conditions(&conditions)?;
            Ok::<_, crate::Error>((result, state.set_conditions(conditions)))
        })?;
        if !applied.await {
            fail!(TabCrashed, "The engine has ended, so nothing was changed. Call browser_status.");
        }
        Ok(result)
    }
}

impl State {
    /// Takes effect now. The future says whether the engine was there to hear of it.
    pub fn set_conditions(&mut self, mut conditions: Conditions) -> impl Future<Output = bool> + use<> {
        conditions.policy.guards_login = self.conditions.policy.guards_login;
        let before = std::mem::replace(&mut self.conditions, conditions);
        let (now, script) = (&self.conditions, &self.page_script);
        let for_pages = now.for_pages();
        if for_pages != before.for_pages() {
            let source = format!(
                "typeof __hermes === \"function\" && {}",
                script.call("setConditions", for_pages.as_ref().unwrap_or(&json!({})), "null")
            );
            for tab in self.tabs.iter().filter(|tab| tab.documents > 0 && tab.crashed.is_none()) {
                self.engine.tell(
                    tab.id,
                    Command::Run(Script { frame: None, source: source.clone(), patience: std::time::Duration::ZERO }),
                );
            }
        }
        // The engine runs these again whenever a document parses another.
        let once = |identity: Value, code: &str| {
            format!("if ({}) {{ {code}\n}}", script.call("isFirstRun", &identity, "null"))
        };
        let scripts = for_pages
            .iter()
            .map(|conditions| once(json!({"name": ""}), &script.call("setConditions", conditions, "null")));
        let scripts = scripts
            .chain(now.injections.iter().map(|(name, code)| once(json!({"name": name, "code": code}), code)))
            .collect();
        drop(self.engine.order(Order::SetScripts(scripts)));
        if now.policy != before.policy {
            // What is cached would get past the new policy.
            drop(self.engine.order(Order::ClearCache));
        }
        let applied = self.engine.order(Order::SetPolicy(Box::new(now.policy.clone())));
        self.sync_views();
        async { applied.await.is_ok() }
    }
}
