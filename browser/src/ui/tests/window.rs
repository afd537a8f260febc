//! A window for tests. The engine's place is taken by a list of what it is told, and the tests report its events.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui::{self, Key, Modifiers};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use hermes_agent::assistant::Sidebar;
use hermes_agent::base::ids::TabIds;
use hermes_agent::base::profile::Profile;
use hermes_agent::engine::{Engine, Event, EventSink, Response};
use hermes_agent::gate::Gate;
use hermes_agent::policy::Mode;
use hermes_agent::redact::Secrets;
use hermes_agent::storage::{HistoryDb, Settings};
use hermes_agent::tabs::{Browser, Config};
use hermes_agent::user::UserController;
use hermes_agent::vault::Vault;
use parking_lot::Mutex;
use serde_json::json;

use crate::ui::chrome::Chrome;
use crate::ui::context::Services;

pub struct Window {
    pub ui: Harness<'static, Option<Chrome>>,
    pub user: UserController,
    pub gate: Gate,
    events: EventSink,
    told: Arc<Mutex<String>>,
    pub dir: tempfile::TempDir,
    pub runtime: tokio::runtime::Runtime,
}

impl Window {
    pub fn open() -> Self {
        let (dir, runtime, told) =
            (tempfile::tempdir().unwrap(), crate::runtime::build().unwrap(), Arc::<Mutex<String>>::default());
        let (profile, log, _inside) = (Profile::open(dir.path()).unwrap(), told.clone(), runtime.handle().clone());
        let _inside = _inside.enter();
        let config = Config {
            mode: Mode::Agent,
            origins: Default::default(),
            files: Vec::new(),
            headed: true,
            has_proxy: false,
            page_script: Default::default(),
            tab_ids: TabIds::new(1, 1),
        };
        let browser =
            Browser::new(config, Engine::new(move |request| *log.lock() += &format!("{}\n", json!(request.command))));
        let gate = Gate::new(
            browser.clone(),
            profile.clone(),
            Secrets::new(Vault::new(&profile, Some("phrase".into()))),
            hermes_agent::tools::registry(),
        )
        .unwrap();
        let (user, history) = (UserController::new(gate.clone()), Arc::new(HistoryDb::open(&profile).unwrap().0));
        let mut services = Some(Services {
            user: user.clone(),
            sidebar: Sidebar::new(gate.clone(), HashMap::new(), Default::default()),
            history,
            profile,
            settings: Settings::default(),
            bridge: Some((8780, "token".to_owned())),
            exit: Default::default(),
            is_private: false,
            outlives_window: false,
            private_window_arguments: Vec::new(),
        });
        // The fonts that it installs can be used from the next frame.
        let show = move |ui: &mut egui::Ui, chrome: &mut Option<Chrome>| match services.take() {
            Some(services) => *chrome = Some(Chrome::new(ui.ctx(), services)),
            None => chrome.as_mut().unwrap().show(ui),
        };
        let ui = Harness::builder()
            .with_size([1280.0, 820.0])
            .with_os(egui::os::OperatingSystem::Nix)
            .allow_missing_glyphs()
            .build_ui_state(show, None);
        let mut window = Self { ui, user, gate, events: browser.events(), told, dir, runtime };
        window.settle();
        window
    }

    pub fn settle(&mut self) {
        self.ui.run_steps(4);
    }

    pub fn emit(&mut self, event: Event) {
        self.events.emit(self.user.view(Default::default()).active.unwrap(), event);
        self.settle();
    }

    pub fn arrive(&mut self, url: &str, title: &str) {
        let url: url::Url = url.parse().unwrap();
        for event in [
            Event::NavigationStarted { url: url.clone() },
            Event::NavigationAnswered(Response::Document { status: 200 }),
            Event::History { entries: vec![url], current: 0 },
            Event::Title(title.to_owned()),
            Event::Loaded,
        ] {
            self.emit(event);
        }
    }

    /// Waits for a widget, since the vault and the gate work on other threads.
    #[track_caller]
    pub fn shows(&mut self, label: &str) {
        let deadline = Instant::now() + Duration::from_secs(30);
        while self.ui.query_all_by_label_contains(label).next().is_none() {
            assert!(Instant::now() < deadline, "nothing is labelled {label:?}");
            std::thread::sleep(Duration::from_millis(10));
            self.ui.step();
        }
        self.settle();
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) {
        self.shows(label);
        self.ui.get_all_by_label(label).next_back().unwrap().click();
        self.settle();
    }

    #[track_caller]
    pub fn write(&mut self, label: &str, text: &str) {
        self.shows(label);
        self.ui.get_all_by_label(label).next_back().unwrap().focus();
        self.settle();
        self.ui.event(egui::Event::Text(text.to_owned()));
        self.settle();
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.ui.key_press_modifiers(modifiers, key);
        self.settle();
    }

    pub fn go_to(&mut self, screen: &str) {
        self.click("Menu");
        self.click(screen);
    }

    #[track_caller]
    pub fn has_notice(&self, command: &str) {
        let told = std::mem::take(&mut *self.told.lock());
        assert!(told.contains(command), "{command} is not in:\n{told:.2000}");
    }

    pub fn titles(&self) -> Vec<String> {
        self.user.view(Default::default()).tabs.iter().map(|tab| tab.label()).collect()
    }

    pub fn file(&self, name: &str) -> String {
        std::fs::read_to_string(self.dir.path().join(name)).unwrap()
    }
}
