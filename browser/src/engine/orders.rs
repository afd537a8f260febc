//! Carries out what is no one tab's: orders from the seam, and the page script's signals.

use std::rc::Rc;
use std::time::Instant;

use hermes_agent::engine::{Event, Order, Reply, Responder, TabId};
use serde::Deserialize;
use servo::{PrefValue, Preferences, UserScript};
use url::Url;

use super::delegate::Notice;
use super::worker::Worker;
use crate::relay::{PageFile, Purpose, Ticket};

/// See `assets/page/signals.js`.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Signal {
    Cookie { origin: Url, path: String },
    Link { url: Url, name: String },
    File(PageFile),
    Chunk { id: u64, base64: String },
}

impl Worker {
    pub(super) fn obey(&mut self, tab: TabId, order: Order, responder: Responder) {
        let (servo, relay) = (self.shared.servo.clone(), self.shared.relay.clone());
        match order {
            Order::SetPolicy(policy) => {
                if policy.user_agent != relay.policy().user_agent {
                    servo.set_preference(
                        "user_agent",
                        PrefValue::Str(policy.user_agent.clone().unwrap_or_else(|| Preferences::default().user_agent)),
                    );
                }
                relay.set_policy(*policy);
            }
            Order::SetScripts(sources) => {
                let scripts = sources
                    .into_iter()
                    .map(|source| Rc::new(UserScript::new(source, Some("injected".into()))))
                    .collect();
                let before = std::mem::replace(&mut self.shared.injected, scripts);
                for live in self.tabs.values().filter_map(|tab| tab.live.as_ref()) {
                    before.iter().for_each(|script| live.scripts.remove_script(script.clone()));
                    self.shared.injected.iter().for_each(|script| live.scripts.add_script(script.clone()));
                }
            }
            Order::ClearCache => servo.network_manager().clear_cache(),
            Order::Cookies => {
                self.note_open_pages();
                return responder.answer(Ok(Reply::Cookies(self.jar.list(servo.site_data_manager()))));
            }
            Order::SetCookies(cookies) => {
                match self.held_loads.take() {
                    Some(held) => {
                        self.jar.restore(servo.site_data_manager(), cookies);
                        held.into_iter().for_each(|(view, load)| self.take_notice(view, Notice::Resource(load)));
                    }
                    None => self.jar.set(servo.site_data_manager(), &cookies),
                }
                return responder.answer(Ok(Reply::Cookies(self.jar.list(servo.site_data_manager()))));
            }
            Order::Transfers(bodies) => {
                let transfers = relay.log.read(tab, bodies);
                return drop(tokio::spawn(async { responder.answer(Ok(Reply::Transfers(transfers.await))) }));
            }
            Order::CancelDownload(id) => relay.cancel_download(id),
        }
        responder.done();
    }

    pub(super) fn take_signal(&mut self, tab: TabId, signal: &str) {
        let (Some(tab), Ok(signal)) = (self.tabs.get_mut(&tab), serde_json::from_str(signal)) else { return };
        match signal {
            Signal::Cookie { mut origin, path } => {
                origin.set_path(&path);
                self.jar.note_change(&origin);
            }
            Signal::Link { url, name } => tab.linked_download = Some((url, name, Instant::now())),
            Signal::File(file) => {
                if let Some(page) = &tab.url {
                    // An action waits for a part of its page, and so for this file.
                    self.shared.relay.begin_page_file(
                        Ticket::new(tab.id, Purpose::PagePart, &tab.navigation),
                        page,
                        file,
                    );
                }
            }
            Signal::Chunk { id, base64 } => self.shared.relay.continue_page_file(id, &base64),
        }
    }

    /// A frame with no page script sets cookies without a signal.
    pub(super) fn note_open_pages(&mut self) {
        self.tabs.values().filter_map(|tab| tab.url.as_ref()).for_each(|url| self.jar.note_change(url));
    }

    pub(super) fn report_cookies(&mut self) {
        if let Some(cookies) = self.jar.report(self.shared.servo.site_data_manager()) {
            self.shared.events.emit(TabId::NONE, Event::Cookies(cookies));
        }
    }
}
