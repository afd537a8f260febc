//! The window's handle on the tabs and on the agents.

use std::sync::Arc;
use std::time::Duration;

use keyboard_types::{Key, Modifiers, NamedKey};
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use super::logins::VaultView;
use super::view::WindowView;
use crate::base::ids::{TabId, WindowId};
use crate::base::origin::Origin;
use crate::engine::{Answer, Command, Input, KeyInput, Reply, Script};
use crate::gate::Gate;
use crate::import::ImportRequest;
use crate::page::PageEnv;
use crate::policy::{Consent, FileScope, Mode};
use crate::rpc::{DocumentOp, decode_reply, op_source, ops};
use crate::storage::Geometry;
use crate::tabs::{Browser, Overrides, PageRequest, Tab, TabSet, Watched};

const SCRIPT_TIMEOUT: Duration = Duration::from_secs(10);
const KEY_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct UserController {
    pub(super) gate: Gate,
    pub(super) browser: Arc<Browser>,
    pub(super) vault: Arc<Watched<VaultView>>,
    pub(super) runtime: tokio::runtime::Handle,
    pub(super) geometry: Arc<Watched<Option<Geometry>>>,
}

impl UserController {
    /// Must be called inside the runtime.
    pub fn new(gate: Gate) -> Self {
        let browser = gate.services.main.clone();
        let vault = Arc::new(browser.supervision.sharing_signal(VaultView::default()));
        let geometry = Arc::new(browser.supervision.sharing_signal(None));
        Self { gate, browser, vault, geometry, runtime: tokio::runtime::Handle::current() }
    }

    pub fn view(&self, window: WindowId) -> WindowView {
        WindowView::of(self, window)
    }

    /// Calls `redraw` whenever the view may have changed.
    pub fn on_change(&self, redraw: impl Fn() + Send + 'static) -> AbortOnDropHandle<()> {
        let mut changes = self.browser.tabs.changes();
        AbortOnDropHandle::new(self.runtime.spawn(async move {
            while changes.changed().await.is_ok() {
                redraw();
            }
        }))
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
        let id = self.change(|tabs| tabs.open_beside(opener));
        self.load(id, url);
    }

    pub fn activate(&self, id: TabId) {
        self.change(|tabs| tabs.activate(id));
    }

    pub fn close_tab(&self, id: TabId) {
        self.if_pages_allow(vec![id], move |user| user.change(|tabs| tabs.close(id)));
    }

    pub fn reopen_closed_tab(&self) {
        self.change(TabSet::reopen);
    }

    pub fn set_pinned(&self, id: TabId, is_pinned: bool) {
        self.change(|tabs| tabs.set_pinned(id, is_pinned));
    }

    pub fn move_tab(&self, id: TabId, to: usize) {
        self.change(|tabs| tabs.move_to(id, to));
    }

    pub fn load(&self, id: TabId, url: Url) {
        let files = FileScope::for_user_url(&url);
        self.if_pages_allow(vec![id], move |user| user.change(|tabs| drop(tabs.load(id, url, files))));
    }

    /// Loads the page again, or the one that failed to come.
    pub fn reload(&self, id: TabId) {
        match self.change_tab(id, |tab| tab.navigation.failure().cloned()).flatten() {
            Some(failure) => self.load(id, failure.url),
            None => self.if_pages_allow(vec![id], move |user| user.change(|tabs| drop(tabs.reload(id)))),
        }
    }

    /// Back is -1. From an error page it leads to the page under that.
    pub fn go(&self, id: TabId, steps: i32) {
        let had_failure = self.change_tab(id, |tab| tab.navigation.take_failure()).flatten().is_some();
        if !had_failure || steps > 0 {
            let traverse = Command::Traverse { steps };
            self.if_pages_allow(vec![id], move |user| user.change(|tabs| drop(tabs.navigate(id, traverse))));
        }
    }

    pub fn stop_loading(&self, id: TabId) {
        self.browser.engine.notify(id, Command::Stop);
        if self.change_tab(id, |tab| tab.navigation.url().is_some()) == Some(true) {
            self.run(id, ops::StopLoading {}, |_, ()| {});
        }
    }

    /// For every page of the tab's site, now and later.
    pub fn set_zoom(&self, id: TabId, zoom: f32) {
        self.change(|tabs| {
            let Ok(tab) = tabs.get_mut(id) else { return };
            tab.presentation.emulated_zoom = None;
            if let Some(url) = tab.navigation.url().cloned() {
                tabs.sites.set_zoom(&url, zoom);
            }
        });
    }

    /// The sites that may open tabs with no gesture.
    pub fn popup_sites(&self) -> Vec<Origin> {
        self.browser.tabs.lock().sites.popups.iter().cloned().collect()
    }

    pub fn allow_popups(&self, origin: Origin, allows: bool) {
        self.change(|tabs| if allows { tabs.sites.popups.insert(origin) } else { tabs.sites.popups.remove(&origin) });
    }

    pub fn dismiss_blocked_popup(&self, id: TabId) {
        self.change_tab(id, |tab| tab.presentation.surface_mut().has_blocked_popup = false);
    }

    pub fn take_page_request(&self, id: TabId) {
        self.change_tab(id, |tab| tab.presentation.surface_mut().request = None);
    }

    /// Loads the page that failed, and from now on takes any certificate from its site.
    pub fn accept_certificate(&self, id: TabId, url: Url) {
        if let Some(origin) = Origin::of(&url) {
            self.change(|tabs| tabs.accept_certificate(origin));
            self.load(id, url);
        }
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
    pub fn send_input(&self, id: TabId, inputs: Vec<Input>) {
        let mut may_send_form = false;
        if let Ok(tab) = self.browser.tabs.lock().get_mut(id) {
            let surface = tab.presentation.surface_mut();
            for input in &inputs {
                match input {
                    Input::MouseDown(..) => may_send_form |= surface.was_typed_in,
                    // It may be the start of one of the window's shortcuts.
                    Input::KeyDown(KeyInput {
                        key: Key::Named(NamedKey::Control | NamedKey::Shift | NamedKey::Alt | NamedKey::Meta),
                        ..
                    }) => continue,
                    Input::KeyDown(input) => {
                        surface.was_typed_in |= enters_text(input);
                        may_send_form |= input.key == Key::Named(NamedKey::Enter);
                    }
                    Input::Composition(_) => surface.was_typed_in = true,
                    Input::Wheel { .. } => {
                        (surface.invalid_field, surface.tooltip) = (None, None);
                        continue;
                    }
                    _ => continue,
                }
                (surface.was_used, surface.invalid_field, surface.tooltip) = (true, None, None);
                tab.ownership.user_acted();
            }
        }
        if may_send_form {
            self.watch_sign_in(id);
        }
        self.browser.engine.notify(id, Command::Input(inputs));
    }

    /// Lets the page have a shortcut of the window's first.
    pub fn offer_key(&self, id: TabId, key: KeyInput, shortcut: usize) {
        let (user, reply) = (self.clone(), self.browser.engine.call(id, Command::OfferKey(key)));
        self.runtime.spawn(async move {
            if !matches!(tokio::time::timeout(KEY_TIMEOUT, reply).await, Ok(Ok(Reply::Value(taken))) if taken == true) {
                user.change_tab(id, |tab| {
                    tab.presentation.surface_mut().request = Some(PageRequest::Shortcut(shortcut))
                });
            }
        });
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

    /// Marks every match of `text`, and selects the one that is `step` matches on from the one selected.
    pub fn find(&self, id: TabId, text: &str, step: i32) {
        let op = ops::FindInPage { text: text.to_owned(), step };
        self.run(id, op, |tab, found| tab.presentation.surface_mut().found = Some(found));
        self.browser.engine.notify(id, Command::MarkText(text.to_owned()));
    }

    /// The selection stays.
    pub fn end_find(&self, id: TabId) {
        if self.change_tab(id, |tab| tab.presentation.surface_mut().found.take()).flatten().is_some() {
            self.browser.engine.notify(id, Command::MarkText(String::new()));
        }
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

    pub(super) fn change_tab<T>(&self, id: TabId, change: impl FnOnce(&mut Tab) -> T) -> Option<T> {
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

/// A character or a paste. A space alone may only scroll.
fn enters_text(input: &KeyInput) -> bool {
    let is_shortcut = input.modifiers.intersects(Modifiers::CONTROL | Modifiers::META);
    matches!(&input.key, Key::Character(text) if text != " " && (!is_shortcut || text == "v"))
}
