//! Carries out the commands that are for the whole engine, and the page script's signals.

use std::rc::Rc;
use std::time::Instant;

use hermes_agent::base::ids::TabId;
use hermes_agent::engine::{EngineInfo, Event, GlobalCommand, Reply, Responder};
use serde::Deserialize;
use servo::{PrefValue, UserScript};
use url::Url;

use super::delegate::Notice;
use super::worker::Worker;
use crate::proxy::{PageFile, Purpose};

/// See `assets/page/document/signals.js`.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Signal {
    Cookie { origin: Url, path: String },
    Dialog { origin: String },
    Link { url: Url, name: String },
    File(PageFile),
    Chunk { id: u64, base64: String },
    Edited,
}

impl Worker {
    pub(super) fn handle_global(&mut self, tab: TabId, command: GlobalCommand, responder: Responder) {
        let (servo, proxy) = (self.context.servo.clone(), self.context.proxy.clone());
        match command {
            GlobalCommand::SetPolicy(policy) => {
                if policy.user_agent != proxy.policy().user_agent {
                    servo.set_preference(
                        "user_agent",
                        PrefValue::Str(policy.user_agent.clone().unwrap_or_else(super::preferences::user_agent)),
                    );
                }
                proxy.set_policy(*policy);
            }
            GlobalCommand::SetScripts(sources) => {
                let scripts = sources
                    .into_iter()
                    .map(|source| Rc::new(UserScript::new(source, Some("injected".into()))))
                    .collect();
                let before = std::mem::replace(&mut self.context.injected, scripts);
                for active in self.tabs.values().filter_map(|tab| tab.active.as_ref()) {
                    for script in &before {
                        active.scripts.remove_script(script.clone());
                    }
                    for script in &self.context.injected {
                        active.scripts.add_script(script.clone());
                    }
                }
            }
            GlobalCommand::ClearCache => servo.network_manager().clear_cache(),
            GlobalCommand::Cookies => {
                self.mark_open_pages_changed();
                return responder.answer(Ok(Reply::Cookies(self.jar.list(servo.site_data_manager()))));
            }
            GlobalCommand::SetCookies(cookies) => {
                match self.held_loads.take() {
                    Some(held) => {
                        self.jar.restore(servo.site_data_manager(), cookies);
                        for (view, load) in held {
                            self.handle_notice(view, Notice::Resource(load));
                        }
                    }
                    None => self.jar.set(servo.site_data_manager(), &cookies),
                }
                return responder.answer(Ok(Reply::Cookies(self.jar.list(servo.site_data_manager()))));
            }
            GlobalCommand::LocalStorage(host) => {
                let storage = super::local_storage::read(servo.site_data_manager(), host.as_deref());
                return responder.answer(Ok(Reply::LocalStorage(storage)));
            }
            GlobalCommand::SetLocalStorage(storage) => {
                let stored = super::local_storage::write(servo.site_data_manager(), storage);
                return responder.answer(Ok(Reply::LocalStorage(stored)));
            }
            GlobalCommand::NetworkLog(bodies) => {
                let entries = proxy.log.read(tab, bodies);
                tokio::spawn(async { responder.answer(Ok(Reply::NetworkLog(entries.await))) });
                return;
            }
            GlobalCommand::Describe => return responder.answer(Ok(Reply::Info(self.describe()))),
            GlobalCommand::Context(id, command) => {
                return responder.answer(self.context.contexts.carry_out(&servo, id, command));
            }
            GlobalCommand::CancelDownload(id) => proxy.cancel_download(id),
            GlobalCommand::DecideRequest { id, sends } => proxy.held.decide(id, sends),
        }
        responder.done();
    }

    fn describe(&self) -> EngineInfo {
        let preferences = servo::prefs::get();
        EngineInfo {
            renderer: self.context.graphics.renderer(),
            user_agent: preferences.user_agent.clone(),
            is_multiprocess: servo::opts::get().multiprocess,
            sandbox: crate::sandbox::describe(),
            has_service_workers: preferences.dom_serviceworker_enabled,
            has_webrtc: preferences.dom_webrtc_enabled,
            plays_media: true,
        }
    }

    pub(super) fn handle_signal(&mut self, tab: TabId, signal: &str) {
        let (Some(tab), Ok(signal)) = (self.tabs.get_mut(&tab), serde_json::from_str(signal)) else { return };
        match signal {
            Signal::Cookie { mut origin, path } => {
                origin.set_path(&path);
                self.jar.mark_changed(&origin);
            }
            Signal::Dialog { origin } => {
                tab.active.iter_mut().for_each(|active| active.dialog_origin = Some(origin.clone()))
            }
            Signal::Link { url, name } => tab.linked_download = Some((url, name, Instant::now())),
            Signal::File(file) => {
                if let Some(page) = tab.history.current() {
                    // An action waits for a subresource of its page, and so for this file.
                    self.context.proxy.begin_page_file(tab.request_info(Purpose::Subresource), page, file);
                }
            }
            Signal::Chunk { id, base64 } => self.context.proxy.continue_page_file(id, &base64),
            Signal::Edited => self.context.events.emit(tab.id, Event::Edited),
        }
    }

    /// A frame with no page script sets cookies without a signal.
    pub(super) fn mark_open_pages_changed(&mut self) {
        self.tabs.values().filter_map(|tab| tab.history.current()).for_each(|url| self.jar.mark_changed(url));
    }

    pub(super) fn report_cookies(&mut self) {
        if let Some(cookies) = self.jar.report(self.context.servo.site_data_manager()) {
            self.context.events.emit(TabId::NONE, Event::Cookies(cookies));
        }
    }
}
