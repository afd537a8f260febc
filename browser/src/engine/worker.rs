//! The engine's loop.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Context;
use hermes_agent::browser::Events;
use hermes_agent::engine::{Bitmap, Command, Event, Fault, Request, TabId, TabIds};
use hermes_agent::page::PageScript;
use servo::{CreateNewWebViewRequest, PixelFormat, Servo, ServoBuilder, UserScript, WebResourceLoad, WebViewId};

use super::clipboard::PrivateClipboard;
use super::cookies::Jar;
use super::delegate::{Notice, Notices};
use super::graphics::Graphics;
use super::tab::Tab;
use super::trimming::Trimmer;
use super::{Inbox, Lifelines, Mailbox, Message, Setup, ViewSerial, accessibility, loading, preferences, scripts};
use crate::relay::Relay;

const MAX_FAVICON_SIDE: u32 = 512;

pub struct Worker {
    // Before `shared`, since Servo stops only once the last view is gone.
    pub(super) tabs: HashMap<TabId, Tab>,
    /// The loads that wait for the last run's cookies. `None` once those are in.
    pub(super) held_loads: Option<Vec<(Option<WebViewId>, Box<WebResourceLoad>)>>,
    pub(super) shared: Shared,
    pub(super) jar: Jar,
    tab_ids: TabIds,
    trimmer: Trimmer,
    last_request: Instant,
}

/// What every tab uses.
pub struct Shared {
    pub servo: Servo,
    pub graphics: Rc<Graphics>,
    pub notices: Rc<Notices>,
    pub private_clipboard: Option<Rc<PrivateClipboard>>,
    pub lifelines: Lifelines,
    pub mailbox: Mailbox,
    pub relay: Arc<Relay>,
    pub events: Events,
    pub page_script: PageScript,
    pub injected: Vec<Rc<UserScript>>,
    serials: Cell<u64>,
}

impl Shared {
    pub fn next_serial(&self) -> ViewSerial {
        ViewSerial(self.next_number())
    }

    pub fn next_number(&self) -> u64 {
        self.serials.replace(self.serials.get() + 1)
    }
}

impl Worker {
    pub fn new(setup: Setup) -> anyhow::Result<(Self, Inbox)> {
        let Setup { inbox, mailbox, mut lifelines, relay, events, page_script, tab_ids, storage, headed } = setup;
        lifelines.listen(mailbox.clone())?;
        let certificates = storage.join("relay-roots.pem");
        std::fs::write(&certificates, relay.roots_pem())
            .with_context(|| format!("cannot write {}", certificates.display()))?;

        preferences::set_style_preferences();
        let builder = ServoBuilder::default()
            .opts(preferences::options(&storage, &certificates))
            .preferences(preferences::preferences(&relay.proxy_url()));
        let servo = builder.event_loop_waker(Box::new(mailbox.clone())).build();
        let notices = Rc::new(Notices::default());
        servo.set_delegate(notices.clone());
        servo.setup_logging();
        // Second, so that Servo's own threads start up meanwhile.
        let graphics = Graphics::new(headed)?;

        let private_clipboard = (!headed).then(Rc::default);
        let shared = Shared {
            servo,
            graphics,
            notices,
            private_clipboard,
            lifelines,
            mailbox,
            relay,
            events,
            page_script,
            injected: Vec::new(),
            serials: Cell::new(0),
        };
        Ok((
            Self {
                tabs: HashMap::new(),
                held_loads: Some(Vec::new()),
                shared,
                jar: Jar::default(),
                tab_ids,
                trimmer: Trimmer::start(),
                last_request: Instant::now(),
            },
            inbox,
        ))
    }

    pub fn run(mut self, inbox: &Inbox) {
        loop {
            let first = match self.next_deadline() {
                Some(deadline) => inbox.0.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok(),
                None => inbox.0.recv().ok(),
            };
            for message in first.into_iter().chain(inbox.0.try_iter()) {
                match message {
                    Message::Wake => {}
                    Message::Request(request) => self.serve(request),
                    Message::Pinged { tab, view, pulse } => {
                        if let Some(tab) = self
                            .tabs
                            .get_mut(&tab)
                            .filter(|tab| tab.live.as_ref().is_some_and(|live| live.serial == view))
                        {
                            tab.take_pulse(&self.shared, pulse);
                        }
                    }
                    Message::WebDriver(command) => self.shared.servo.execute_webdriver_command(*command),
                    Message::ProcessEnded { views } => {
                        let bereaved = self.tabs.values().filter(|tab| {
                            tab.live.as_ref().is_some_and(|live| live.has_document && views.contains(&live.serial))
                        });
                        bereaved.for_each(|tab| scripts::ping(&self.shared, tab));
                    }
                    Message::CookieSet(place) => self.jar.note_change(&place),
                    Message::Shutdown => return self.close_all(),
                }
            }
            self.shared.servo.spin_event_loop();
            while let Some((view, notice)) = self.shared.notices.pop() {
                self.take_notice(view, notice);
            }
            for tab in self.tabs.values_mut() {
                tab.retry_load();
                tab.paint_if_due(&self.shared, self.last_request);
            }
            if self.jar.deadline().is_some_and(|deadline| deadline <= Instant::now()) {
                self.report_cookies();
            }
        }
    }

    fn next_deadline(&self) -> Option<Instant> {
        self.tabs
            .values()
            .flat_map(|tab| [tab.paint_deadline(self.last_request), tab.load_deadline()])
            .chain([self.jar.deadline()])
            .flatten()
            .min()
    }

    fn close_all(&mut self) {
        if self.held_loads.is_none() {
            self.note_open_pages();
            self.report_cookies();
        }
        // Or Servo would write them to disk in the clear as it stops.
        self.shared.servo.site_data_manager().clear_cookies(None);
        for tab in self.tabs.values_mut() {
            tab.close(&self.shared);
        }
    }

    fn serve(&mut self, request: Request) {
        self.last_request = Instant::now();
        let shared = &self.shared;
        let tab = match request.command {
            Command::Order(order) => return self.obey(request.tab, order, request.responder),
            Command::Configure(_) => {
                shared.relay.log.open_tab(request.tab);
                self.tabs.entry(request.tab).or_insert_with(|| Tab::new(request.tab))
            }
            Command::Close => {
                shared.relay.log.close_tab(request.tab);
                self.tabs.remove(&request.tab).into_iter().for_each(|mut tab| tab.close(shared));
                return request.responder.done();
            }
            _ => match self.tabs.get_mut(&request.tab) {
                Some(tab) => tab,
                None => return,
            },
        };
        let needs_document = !matches!(
            request.command,
            Command::Configure(_) | Command::Load { .. } | Command::Reload | Command::Stop | Command::Answer { .. }
        );
        if needs_document && !tab.live.as_ref().is_some_and(|live| live.has_document) {
            return tab.await_document(shared, request);
        }

        let Request { command, responder, .. } = request;
        match (command, &mut tab.live) {
            (Command::Configure(config), _) => tab.configure(config),
            (Command::Load { url, files }, _) => {
                tab.files = files;
                tab.load(shared, url, false);
            }
            (Command::Reload, _) => match tab.url.clone() {
                Some(url) => tab.load(shared, url, true),
                None => return responder.answer(Err(Fault::Unable("The tab has no page to reload.".to_owned()))),
            },
            (Command::Stop, _) => tab.stop(shared),
            (Command::Answer { prompt, answer }, _) => tab.answer(shared, prompt, answer),
            (Command::Traverse { steps }, _) => return tab.traverse(shared, steps, responder),
            (Command::Run(script), Some(live)) => return scripts::run(shared, live, script, responder),
            (Command::FrameOf(script), Some(live)) => return scripts::frame_of(shared, live, script, responder),
            (Command::ShadowRootsOf(script), Some(live)) => {
                return scripts::shadow_roots_of(shared, live, script, responder);
            }
            (Command::UrlOf(frame), Some(live)) => return scripts::url_of(shared, live, frame.as_ref(), responder),
            (Command::Input(inputs), Some(live)) => return live.send_input(inputs, responder),
            (Command::Capture { patience }, Some(live)) => return live.capture(patience, responder),
            (Command::AccessibilityTree, Some(live)) => return accessibility::request(live, responder),
            (Command::Close | Command::Order(_), _) | (_, None) => return,
        }
        responder.done();
    }

    pub(super) fn take_notice(&mut self, view: Option<WebViewId>, notice: Notice) {
        let shared = &self.shared;
        let tab = self.tabs.values_mut().find(|tab| tab.live.as_ref().is_some_and(|live| Some(live.view.id()) == view));
        let (tab, notice) = match (tab, notice) {
            (tab, Notice::Resource(load)) => {
                return match &mut self.held_loads {
                    Some(held) => held.push((view, load)),
                    None => loading::admit(shared, tab, *load),
                };
            }
            (Some(tab), notice) => (tab, notice),
            (None, _) => return,
        };
        let Some(live) = &mut tab.live else { return };
        match notice {
            Notice::Event(Event::Console { ref text, .. }) if let Some(signal) = shared.page_script.signal_in(text) => {
                let tab = tab.id;
                self.take_signal(tab, signal);
            }
            Notice::Event(event) => shared.events.emit(tab.id, event),
            Notice::History { entries, current } => {
                self.trimmer.note_document();
                for request in tab.note_history(shared, entries, current) {
                    shared.mailbox.post(Message::Request(request));
                }
            }
            Notice::Traversed(id) => live
                .traversals
                .extract_if(.., |(started, _)| *started == id)
                .for_each(|(_, responder)| responder.done()),
            Notice::Navigation(request) => tab.permit_navigation(shared, request),
            Notice::Popup(_) if live.popups_left == 0 => shared.events.emit(tab.id, Event::PopupRefused),
            Notice::Popup(request) => {
                live.popups_left -= 1;
                let opener = tab.id;
                self.open_popup(opener, request);
            }
            Notice::FrameReady => live.painting.note_frame(),
            Notice::Favicon => live
                .view
                .favicon()
                .as_deref()
                .and_then(bitmap)
                .into_iter()
                .for_each(|icon| shared.events.emit(tab.id, Event::Favicon(icon))),
            Notice::InputHandled(id, result) => live.gestures.acknowledge(id, result),
            Notice::Control(control) => tab.show_control(shared, control),
            Notice::ControlHidden(id) => tab.hide_control(shared, id),
            Notice::Authentication(request) => tab.ask_to_sign_in(shared, request),
            Notice::Permission(request) => tab.ask_permission(shared, request),
            Notice::Tree(update) => accessibility::deliver(live, &update),
            Notice::Crashed(reason) => tab.crash(shared, &reason),
            Notice::Resource(_) => {}
        }
    }

    fn open_popup(&mut self, opener: TabId, request: CreateNewWebViewRequest) {
        let Some(parent) = self.tabs.get(&opener) else { return };
        let id = self.tab_ids.next();
        let mut tab = Tab { config: parent.config, files: parent.files.clone(), ..Tab::new(id) };
        tab.create_view(&self.shared, |canvas| request.builder(canvas)).is_fresh_popup = true;
        self.tabs.insert(id, tab);
        self.shared.relay.log.open_tab(id);
        self.shared.events.emit(id, Event::Opened { opener });
    }
}

fn bitmap(image: &servo::Image) -> Option<Bitmap> {
    if image.width.max(image.height) > MAX_FAVICON_SIDE {
        return None;
    }
    let rgba: Vec<u8> = match image.format {
        PixelFormat::RGBA8 => image.data().to_vec(),
        PixelFormat::BGRA8 => {
            image.data().chunks_exact(4).flat_map(|pixel| [pixel[2], pixel[1], pixel[0], pixel[3]]).collect()
        }
        PixelFormat::RGB8 => {
            image.data().chunks_exact(3).flat_map(|pixel| [pixel[0], pixel[1], pixel[2], 255]).collect()
        }
        PixelFormat::KA8 => {
            image.data().chunks_exact(2).flat_map(|pixel| [pixel[0], pixel[0], pixel[0], pixel[1]]).collect()
        }
        PixelFormat::K8 => image.data().iter().flat_map(|grey| [*grey, *grey, *grey, 255]).collect(),
    };
    (rgba.len() as u32 == image.width * image.height * 4).then_some(Bitmap {
        width: image.width,
        height: image.height,
        rgba,
    })
}
