//! The window's handle on the tabs and on the agents.

use std::sync::Arc;
use std::time::Duration;

use keyboard_types::NamedKey;
use url::Url;

use super::logins::VaultView;
use super::view::WindowView;
use crate::base::ids::TabId;
use crate::engine::{Answer, Command, GlobalCommand, Input, Reply, RequestId, Script, Viewport};
use crate::gate::Gate;
use crate::import::ImportRequest;
use crate::page::PageEnv;
use crate::policy::{Consent, FileScope, Mode};
use crate::rpc::{DocumentOp, decode_reply, op_source, ops};
use crate::tabs::{Browser, Overrides, Tab, TabSet, Watched};

const SCRIPT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct UserController {
    pub(super) gate: Gate,
    pub(super) browser: Arc<Browser>,
    pub(super) vault: Arc<Watched<VaultView>>,
    pub(super) runtime: tokio::runtime::Handle,
}

impl UserController {
    /// Must be called inside the runtime.
    pub fn new(gate: Gate) -> Self {
        let browser = gate.services.main.clone();
        let vault = Arc::new(browser.supervision.sharing_signal(VaultView::default()));
        Self { gate, browser, vault, runtime: tokio::runtime::Handle::current() }
    }

    pub fn view(&self) -> WindowView {
        WindowView::of(self)
    }

    /// Calls `redraw` whenever the view may have changed.
    pub fn on_change(&self, redraw: impl Fn() + Send + 'static) {
        let mut changes = self.browser.tabs.changes();
        self.runtime.spawn(async move {
            while changes.changed().await.is_ok() {
                redraw();
            }
        });
    }

    /// The size of the page area, and whether pages should be dark.
    pub fn set_window(&self, viewport: Viewport, dark: bool) {
        if self.browser.tabs.lock().window() != (viewport, dark) {
            self.change(|tabs| tabs.set_window(viewport, dark));
        }
    }

    /// Imports in the background, and announces how it went.
    pub fn import(&self, request: ImportRequest) {
        let user = self.clone();
        self.runtime.spawn(async move {
            let report = crate::import::run(&user.gate, request).await;
            user.announce(report.map_or_else(|problem| problem, |lines| lines.join("\n")));
        });
    }

    /// Opens a tab at the end, in front.
    pub fn open_tab(&self, url: Option<Url>) -> TabId {
        let id = self.change(|tabs| {
            let id = tabs.open();
            tabs.activate(id);
            id
        });
        if let Some(url) = url {
            self.load(id, url);
        }
        id
    }

    /// Opens a link behind the tab that it is in.
    pub fn open_behind(&self, opener: TabId, url: Url) {
        let id = self.change(|tabs| tabs.open_beside(opener, None));
        self.load(id, url);
    }

    pub fn activate(&self, id: TabId) {
        self.change(|tabs| tabs.activate(id));
    }

    pub fn close_tab(&self, id: TabId) {
        self.change(|tabs| tabs.close(id));
    }

    pub fn reopen_closed_tab(&self) {
        self.change(TabSet::reopen);
    }

    pub fn move_tab(&self, id: TabId, to: usize) {
        self.change(|tabs| tabs.move_to(id, to));
    }

    pub fn load(&self, id: TabId, url: Url) {
        let files = FileScope::for_user_url(&url);
        self.change(|tabs| drop(tabs.load(id, url, files)));
    }

    /// Loads the page again, or the one that failed to come.
    pub fn reload(&self, id: TabId) {
        match self.change_tab(id, |tab| tab.navigation.failure().cloned()).flatten() {
            Some(failure) => self.load(id, failure.url),
            None => self.change(|tabs| drop(tabs.reload(id))),
        }
    }

    /// Back is -1. From an error page it leads to the page under that.
    pub fn go(&self, id: TabId, steps: i32) {
        let had_failure = self.change_tab(id, |tab| tab.navigation.take_failure()).flatten().is_some();
        if !had_failure || steps > 0 {
            self.change(|tabs| tabs.answer(id, Answer::Dismiss));
            self.browser.engine.notify(id, Command::Traverse { steps });
        }
    }

    pub fn stop_loading(&self, id: TabId) {
        self.browser.engine.notify(id, Command::Stop);
        if self.change_tab(id, |tab| tab.navigation.url().is_some()) == Some(true) {
            self.run(id, ops::StopLoading {}, |_, ()| {});
        }
    }

    pub fn set_zoom(&self, id: TabId, zoom: f32) {
        self.change_tab(id, |tab| tab.presentation.set_zoom(zoom));
    }

    /// Gives pages the window's size again, after a tool has set another.
    pub fn end_emulation(&self) {
        self.change(|tabs| tabs.emulate(None));
    }

    /// Undoes every rule, injected script and emulation.
    pub fn reset_overrides(&self) {
        self.change(|tabs| drop(tabs.set_overrides(Overrides::default())));
    }

    pub fn close_instance(&self, id: &str) {
        // A client may have closed it first.
        let _ = self.gate.services.instances.close(id);
    }

    pub fn cancel_download(&self, id: RequestId) {
        drop(self.browser.engine.global(GlobalCommand::CancelDownload(id)));
    }

    pub fn send_input(&self, id: TabId, inputs: Vec<Input>) {
        let mut may_send_form = false;
        if let Ok(tab) = self.browser.tabs.lock().get_mut(id) {
            let was_typed_in = &mut tab.presentation.surface_mut().was_typed_in;
            for input in &inputs {
                match input {
                    Input::MouseDown(..) => may_send_form |= *was_typed_in,
                    Input::KeyDown(input) => {
                        *was_typed_in = true;
                        may_send_form |= input.key == keyboard_types::Key::Named(NamedKey::Enter);
                    }
                    _ => continue,
                }
                tab.ownership.user_acted();
            }
        }
        if may_send_form {
            self.watch_sign_in(id);
        }
        self.browser.engine.notify(id, Command::Input(inputs));
    }

    pub fn consent(&self, question: u64, consent: Consent) {
        self.browser.supervision.update(|supervision| supervision.answer(question, consent));
    }

    pub fn answer(&self, id: TabId, answer: Answer) {
        if let Answer::SignIn { password, .. } = &answer {
            self.gate.secrets().register(password.as_str().into());
        }
        self.change(|tabs| tabs.answer(id, answer));
    }

    /// Selects a match of `text`, `step` matches on from the one selected.
    pub fn find(&self, id: TabId, text: &str, step: i32) {
        let op = ops::FindInPage { text: text.to_owned(), step };
        self.run(id, op, |tab, found| tab.presentation.surface_mut().found = Some(found));
    }

    pub fn leave_fullscreen(&self, id: TabId) {
        self.change_tab(id, |tab| tab.presentation.surface_mut().is_fullscreen = false);
        self.run(id, ops::LeaveFullscreen {}, |_, ()| {});
    }

    /// Fetches the page's accessibility tree into the view, for a screen reader.
    pub fn read_tree(&self, id: TabId) {
        let (user, tree) = (self.clone(), self.browser.engine.call(id, Command::AccessibilityTree { stays_on: true }));
        self.runtime.spawn(async move {
            if let Ok(Ok(Reply::Tree(nodes))) = tokio::time::timeout(SCRIPT_TIMEOUT, tree).await {
                user.change_tab(id, |tab| tab.presentation.surface_mut().tree = nodes.into());
            }
        });
    }

    /// Focuses a node of that tree, or presses it.
    pub fn act_on_node(&self, id: TabId, node: u64, clicks: bool) {
        self.change_tab(id, |tab| tab.ownership.user_acted());
        self.browser.engine.notify(id, Command::ActOnNode { node, clicks });
    }

    /// Ends every running call and refuses new ones, or lets clients go on again.
    pub fn set_agents_stopped(&self, stopped: bool) {
        self.browser.supervision.update(|supervision| supervision.set_agents_stopped(stopped));
    }

    pub fn set_mode(&self, mode: Mode) {
        self.browser.supervision.update(|supervision| supervision.set_mode(mode));
    }

    /// Tells the client that handed the tab over to go on.
    pub fn hand_back(&self, id: TabId) {
        self.change_tab(id, |tab| tab.ownership.end_handover());
    }

    pub fn announce(&self, notice: String) {
        self.browser.announce(notice);
    }

    pub fn dismiss_notice(&self, notice: &str) {
        self.browser.supervision.update(|supervision| supervision.dismiss_notice(notice));
    }

    pub(super) fn page_env(&self) -> PageEnv {
        PageEnv::for_user(self.browser.clone(), self.gate.secrets().clone())
    }

    pub(super) fn change<T>(&self, change: impl FnOnce(&mut TabSet) -> T) -> T {
        self.browser.tabs.update(|tabs| {
            let result = change(tabs);
            tabs.sync_views();
            result
        })
    }

    fn change_tab<T>(&self, id: TabId, change: impl FnOnce(&mut Tab) -> T) -> Option<T> {
        self.change(|tabs| tabs.get_mut(id).ok().map(change))
    }

    /// Sends an operation to the top frame now, so that several keep their order, and applies its result later.
    fn run<O: DocumentOp + 'static>(&self, id: TabId, op: O, apply: fn(&mut Tab, O::Reply)) {
        let script = &self.browser.config.page_script;
        let source = op_source(script, &op, None, None);
        let reply = self.browser.engine.call(id, Command::Run(Script { frame: None, source, timeout: SCRIPT_TIMEOUT }));
        let user = self.clone();
        self.runtime.spawn(async move {
            if let Ok(Reply::Value(reply)) = reply.await
                && let Ok(reply) = decode_reply(&reply)
            {
                user.change_tab(id, |tab| apply(tab, reply.value));
            }
        });
    }
}
