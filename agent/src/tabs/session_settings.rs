//! What a debugging session has set for its tab. It all ends with the session.

use std::collections::BTreeMap;

use serde_json::{Map, json};

use crate::engine::{DownloadBehavior, NetworkSettings, Viewport};
use crate::rpc::{Binding, DocumentSettings, EarlyScript, EngineOptions, Position};

#[derive(Clone, Default)]
pub(crate) struct SessionSettings {
    /// By their identifiers, which count up.
    pub scripts: BTreeMap<u64, EarlyScript>,
    pub bindings: Vec<Binding>,
    pub engine: EngineOptions,
    pub viewport: Option<Viewport>,
    pub dark: Option<bool>,
    pub user_agent: Option<String>,
    pub languages: Option<String>,
    pub touch_points: Option<u32>,
    pub position: Option<Position>,
    pub network: NetworkSettings,
    pub downloads: Option<DownloadBehavior>,
    pub handles_dialogs: bool,
    pub intercepts_file_choosers: bool,
    pub records: bool,
    pub pauses_popups: bool,
}

impl SessionSettings {
    /// Where two sessions of a tab disagree, the later one wins.
    pub(super) fn merge(mut self, later: &Self) -> Self {
        let Self {
            scripts,
            bindings,
            engine,
            viewport,
            dark,
            user_agent,
            languages,
            touch_points,
            network,
            downloads,
            ..
        } = later.clone();
        self.scripts.extend(scripts);
        self.bindings.extend(bindings);
        if engine != EngineOptions::default() {
            self.engine = engine;
        }
        self.viewport = viewport.or(self.viewport);
        self.dark = dark.or(self.dark);
        self.user_agent = user_agent.or(self.user_agent);
        self.languages = languages.or(self.languages);
        self.touch_points = touch_points.or(self.touch_points);
        self.position = later.position.or(self.position);
        self.downloads = downloads.or(self.downloads);
        self.network.headers.extend(network.headers);
        self.network.blocked.extend(network.blocked);
        self.network.patterns.extend(network.patterns);
        self.network.offline |= network.offline;
        self.network.bypasses_cache |= network.bypasses_cache;
        self.network.ignores_certificates |= network.ignores_certificates;
        self.network.pauses_sign_ins |= network.pauses_sign_ins;
        self.handles_dialogs |= later.handles_dialogs;
        self.intercepts_file_choosers |= later.intercepts_file_choosers;
        self.records |= later.records;
        self.pauses_popups |= later.pauses_popups;
        self
    }

    pub(super) fn for_network(&self) -> NetworkSettings {
        let emulated = [("user-agent", &self.user_agent), ("accept-language", &self.languages)];
        let emulated = emulated.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value.clone()?)));
        NetworkSettings { headers: emulated.chain(self.network.headers.clone()).collect(), ..self.network.clone() }
    }

    /// Without the early scripts, which only a new document runs.
    pub(super) fn for_documents(&self, sessions: Vec<u64>, is_automated: bool) -> DocumentSettings {
        let languages = self
            .languages
            .as_ref()
            .map(|list| list.split(',').filter_map(|entry| entry.split(';').next()).map(str::trim).collect::<Vec<_>>());
        let navigator = [
            ("userAgent", json!(self.user_agent)),
            ("language", json!(languages.as_ref().and_then(|languages| languages.first()))),
            ("languages", json!(languages)),
            ("maxTouchPoints", json!(self.touch_points)),
            ("onLine", json!(self.network.offline.then_some(false))),
            ("webdriver", json!(is_automated.then_some(true))),
        ];
        let given = navigator.into_iter().filter(|(_, value)| !value.is_null());
        DocumentSettings {
            sessions,
            scripts: None,
            bindings: self.bindings.clone(),
            navigator: given.map(|(name, value)| (name.to_owned(), value)).collect::<Map<_, _>>(),
            position: self.position,
            engine: self.engine.clone(),
            intercepts_file_choosers: self.intercepts_file_choosers,
        }
    }
}
