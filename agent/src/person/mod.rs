//! What the person at the window can see and do. No tool and no surface holds this handle, so
//! nothing here passes the gate.

mod collections;
mod keeping;
mod logins;
mod view;

use std::sync::Arc;
use std::time::Duration;

pub use keeping::{keep_records, restore_tabs};
pub use logins::VaultView;
use serde_json::{Value, json};
use url::Url;
pub use view::{Found, Pointer, Surface, TabView, WindowView};

use crate::browser::{Browser, Conditions, State, Tab};
use crate::engine::{Answer, Command, Input, Order, Reply, RequestId, Script, TabId, Viewport};
use crate::gate::{Consent, Gate};
use crate::limits::{FileScope, Mode};

const SCRIPT_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Person {
    gate: Gate,
    browser: Arc<Browser>,
    runtime: tokio::runtime::Handle,
}

/// What a page that the person opens may load from disk.
pub(crate) fn files_for(url: &Url) -> FileScope {
    if url.scheme() == "file" { FileScope::Anywhere } else { FileScope::Within(Vec::new()) }
}

impl Person {
    /// Must be called inside the runtime.
    pub fn new(gate: Gate) -> Self {
        Self { browser: gate.commons.main.clone(), gate, runtime: tokio::runtime::Handle::current() }
    }

    pub fn view(&self) -> WindowView {
        let instances = self.gate.commons.instances.each(|instance| {
            let state = instance.browser.state();
            state
                .is_previewed
                .then(|| (instance.id.clone(), state.active.and_then(|id| state.tab(id).ok()).map(TabView::of)))
        });
        WindowView { instances, ..WindowView::of(&self.browser.state()) }
    }

    /// Calls `redraw` whenever the view may have changed.
    pub fn on_change(&self, redraw: impl Fn() + Send + 'static) {
        let mut changes = self.browser.changes();
        self.runtime.spawn(async move {
            while changes.changed().await.is_ok() {
                redraw();
            }
        });
    }

    /// The size of the page area, and whether pages should be dark.
    pub fn set_window(&self, viewport: Viewport, dark: bool) {
        let is_news = {
            let state = self.browser.state();
            (state.window, state.dark) != (viewport, dark)
        };
        if is_news {
            self.change(|state| (state.window, state.dark) = (viewport, dark));
        }
    }

    /// Opens a tab at the end, in front.
    pub fn open_tab(&self, url: Option<Url>) -> TabId {
        let id = self.change(|state| {
            let id = state.open_tab();
            *state.active.insert(id)
        });
        url.into_iter().for_each(|url| self.load(id, url));
        id
    }

    /// Opens a link behind the tab that it is in.
    pub fn open_behind(&self, opener: TabId, url: Url) {
        let id = self.change(|state| state.open_beside(opener, None));
        self.load(id, url);
    }

    pub fn activate(&self, id: TabId) {
        self.change(|state| state.active = state.position(id).map(|_| id).or(state.active));
    }

    pub fn close_tab(&self, id: TabId) {
        self.change(|state| state.close_tab(id));
    }

    pub fn reopen_closed_tab(&self) {
        self.change(State::reopen_tab);
    }

    pub fn move_tab(&self, id: TabId, to: usize) {
        self.change(|state| {
            if let Some(from) = state.position(id) {
                let tab = state.tabs.remove(from);
                state.tabs.insert(to.min(state.tabs.len()), tab);
            }
        });
    }

    pub fn load(&self, id: TabId, url: Url) {
        self.change(|state| drop(state.load(id, url.clone(), files_for(&url))));
    }

    /// Loads the page again, or the one that failed to come.
    pub fn reload(&self, id: TabId) {
        match self.change(|state| state.tab(id).ok().and_then(|tab| tab.failure.clone())) {
            Some(failure) => self.load(id, failure.url),
            None => self.change(|state| drop(state.reload(id))),
        }
    }

    /// Back is -1. From the notice of a failure it leads to the page under that.
    pub fn go(&self, id: TabId, steps: i32) {
        if self.change_tab(id, |tab| tab.failure.take()).flatten().is_none() || steps > 0 {
            self.change(|state| state.answer(id, Answer::Dismiss));
            self.browser.engine.tell(id, Command::Traverse { steps });
        }
    }

    pub fn stop_loading(&self, id: TabId) {
        self.browser.engine.tell(id, Command::Stop);
        if self.change_tab(id, |tab| tab.url().is_some()) == Some(true) {
            self.run(id, "stopLoading", json!({}), |_, _| {});
        }
    }

    pub fn set_zoom(&self, id: TabId, zoom: f32) {
        self.change_tab(id, |tab| tab.zoom = zoom);
    }

    /// Gives the size of pages back to the window, after a tool has set it.
    pub fn end_emulation(&self) {
        self.change(|state| state.emulated = None);
    }

    /// Undoes every rule, injected script and emulation.
    pub fn reset_conditions(&self) {
        self.change(|state| drop(state.set_conditions(Conditions::default())));
    }

    pub fn close_instance(&self, id: &str) {
        // A client may have closed it first.
        let _ = self.gate.commons.instances.close(id);
    }

    pub fn cancel_download(&self, id: RequestId) {
        drop(self.browser.engine.order(Order::CancelDownload(id)));
    }

    pub fn send_input(&self, id: TabId, inputs: Vec<Input>) {
        let mut may_send_form = false;
        if let Ok(tab) = self.browser.state().tab_mut(id) {
            for input in &inputs {
                tab.person_acted_last |= matches!(input, Input::MouseDown(..) | Input::KeyDown(_));
                tab.surface.was_typed_in |= matches!(input, Input::KeyDown(_));
                may_send_form |= tab.surface.was_typed_in
                    && (matches!(input, Input::MouseDown(..))
                        || matches!(input, Input::KeyDown(key) if key.key == "Enter"));
            }
        }
        if may_send_form {
            self.watch_sign_in(id);
        }
        self.browser.engine.tell(id, Command::Input(inputs));
    }

    pub fn consent(&self, question: u64, consent: Consent) {
        self.change(|state| {
            for open in state.questions.extract_if(.., |open| open.number == question) {
                // Its call may have been cancelled this moment.
                let _ = open.answer.send(consent);
            }
        });
    }

    pub fn answer(&self, id: TabId, answer: Answer) {
        if let Answer::SignIn { password, .. } = &answer {
            self.gate.secrets().meet(password.as_str().into());
        }
        self.change(|state| state.answer(id, answer));
    }

    /// Selects a match of `text`, `step` matches on from the one selected.
    pub fn find(&self, id: TabId, text: &str, step: i32) {
        self.run(id, "findInPage", json!({"text": text, "step": step}), |tab, found| {
            tab.surface.found = serde_json::from_value(found).ok()
        });
    }

    pub fn leave_fullscreen(&self, id: TabId) {
        self.change_tab(id, |tab| tab.surface.is_fullscreen = false);
        self.run(id, "leaveFullscreen", json!({}), |_, _| {});
    }

    /// Fetches the page's accessibility tree into the view, for a screen reader.
    pub fn read_tree(&self, id: TabId) {
        let (person, tree) = (self.clone(), self.browser.engine.ask(id, Command::AccessibilityTree));
        self.runtime.spawn(async move {
            if let Ok(Ok(Reply::Tree(nodes))) = tokio::time::timeout(SCRIPT_PATIENCE, tree).await {
                person.change_tab(id, |tab| tab.surface.tree = nodes.into());
            }
        });
    }

    /// Ends every running call and refuses new ones, or lets clients go on again.
    pub fn set_agents_stopped(&self, stopped: bool) {
        self.change(|state| state.agents_stopped = stopped);
    }

    pub fn set_mode(&self, mode: Mode) {
        self.change(|state| state.mode = mode);
    }

    /// Tells the client that handed the tab over to go on.
    pub fn hand_back(&self, id: TabId) {
        self.change_tab(id, |tab| tab.handover = None);
    }

    pub fn announce(&self, notice: String) {
        self.browser.announce(notice);
    }

    pub fn dismiss_notice(&self, notice: &str) {
        self.change(|state| state.notices.retain(|kept| kept != notice));
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        self.browser.update(|state| {
            let result = change(state);
            state.sync_views();
            result
        })
    }

    fn change_tab<T>(&self, id: TabId, change: impl FnOnce(&mut Tab) -> T) -> Option<T> {
        self.change(|state| state.tab_mut(id).ok().map(change))
    }

    /// Runs an operation of the page script in the top frame, and notes its value when that comes.
    fn run(&self, id: TabId, operation: &str, arguments: Value, note: fn(&mut Tab, Value)) {
        let script = &self.browser.config.page_script;
        let source = format!("{}{}", script.source(), script.call(operation, &arguments, "null"));
        let (person, reply) = (
            self.clone(),
            self.browser.engine.ask(id, Command::Run(Script { frame: None, source, patience: SCRIPT_PATIENCE })),
        );
        self.runtime.spawn(async move {
            if let Ok(Reply::Value(Value::String(envelope))) = reply.await
                && let Ok(mut envelope) = serde_json::from_str::<Value>(&envelope)
            {
                person.change_tab(id, |tab| note(tab, envelope["value"].take()));
            }
        });
    }
}
