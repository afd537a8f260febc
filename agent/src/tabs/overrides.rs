//! What clients have made true of every page in an instance: policy, injected scripts and emulation.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::json;

use super::browser::Browser;
use super::set::TabSet;
use crate::base::error::fail;
use crate::base::origin::Origin;
use crate::engine::{Command, GlobalCommand, Policy, Script};
use crate::rpc::{op_source, ops};
use crate::{Error, Result};

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Overrides {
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

impl Overrides {
    /// Whether every new document gets something of a caller's. CSS can read attributes out, by selector.
    pub fn taints_pages(&self) -> bool {
        !self.injections.is_empty() || !self.css.is_empty()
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
            (self.taints_pages(), "injected code"),
            (self.dark.is_some(), "a colour scheme"),
        ];
        kinds.into_iter().filter_map(|(holds, kind)| holds.then_some(kind)).collect()
    }

    /// The part that the page script carries out, if there is any.
    fn for_pages(&self) -> Option<ops::SetOverrides> {
        let is_needed = self.policy.offline || self.has_touch || !self.css.is_empty();
        is_needed.then(|| ops::SetOverrides {
            offline: self.policy.offline,
            touch: self.has_touch,
            css: self.css.clone(),
        })
    }
}

impl Browser {
    /// Changes the overrides, all or nothing, and waits until the engine acts on them.
    pub(crate) async fn change_overrides<T>(&self, change: impl FnOnce(&mut Overrides) -> Result<T>) -> Result<T> {
        let (result, applied) = self.tabs.update(|tabs| {
            let mut overrides = tabs.overrides.clone();
            let result = change(&mut overrides)?;
            tabs.permit_overrides(&overrides)?;
            Ok::<_, Error>((result, tabs.set_overrides(overrides)))
        })?;
        if !applied.await {
            fail!(TabCrashed, "The engine has ended, so nothing was changed. Call browser_status.");
        }
        Ok(result)
    }
}

impl TabSet {
    pub fn overrides(&self) -> &Overrides {
        &self.overrides
    }

    /// Takes effect now. The future says whether the engine was still running.
    pub fn set_overrides(&mut self, mut overrides: Overrides) -> impl Future<Output = bool> + use<> {
        overrides.policy.protects_login = self.overrides.policy.protects_login;
        overrides.policy.accepted_by_user.clone_from(&self.overrides.policy.accepted_by_user);
        let before = std::mem::replace(&mut self.overrides, overrides);
        if json!(self.overrides.for_pages()) != json!(before.for_pages()) {
            self.update_open_pages();
        }
        drop(self.engine.global(GlobalCommand::SetScripts(self.scripts_for_new_documents())));
        if self.overrides.policy != before.policy {
            // What is cached would get past the new policy.
            drop(self.engine.global(GlobalCommand::ClearCache));
        }
        let applied = self.engine.global(GlobalCommand::SetPolicy(Box::new(self.overrides.policy.clone())));
        self.sync_views();
        async { applied.await.is_ok() }
    }

    /// Until the browser ends.
    pub fn accept_certificate(&mut self, origin: Origin) {
        self.overrides.policy.accepted_by_user.insert(origin);
        drop(self.engine.global(GlobalCommand::SetPolicy(Box::new(self.overrides.policy.clone()))));
    }

    fn update_open_pages(&self) {
        let op = self.overrides.for_pages().unwrap_or(ops::SetOverrides {
            offline: false,
            touch: false,
            css: String::new(),
        });
        let source = op_source(&self.page_script, &op, None, None);
        for tab in self.all() {
            if tab.navigation.documents() > 0 && tab.navigation.crash().is_none() {
                let script = Script { frame: None, source: source.clone(), timeout: Duration::ZERO };
                self.engine.notify(tab.id(), Command::Run(script));
            }
        }
    }

    fn scripts_for_new_documents(&self) -> Vec<String> {
        // The engine runs these again whenever a document parses another.
        let once = |check: ops::IsFirstRun, code: &str| {
            format!("if ({}) {{ {code}\n}}", op_source(&self.page_script, &check, None, None))
        };
        let mut scripts = Vec::new();
        if let Some(op) = self.overrides.for_pages() {
            scripts.push(once(ops::IsFirstRun { name: String::new() }, &op_source(&self.page_script, &op, None, None)));
        }
        for (name, code) in &self.overrides.injections {
            scripts.push(once(ops::IsFirstRun { name: name.clone() }, code));
        }
        scripts
    }
}
