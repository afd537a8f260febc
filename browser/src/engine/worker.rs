//! The engine's loop.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use anyhow::Context;
use hermes_agent::base::ids::{TabId, TabIds};
use hermes_agent::engine::{Command, EngineError, Event, EventSink, PageScript, Request};
use servo::{CreateNewWebViewRequest, Servo, ServoBuilder, UserScript, WebResourceLoad, WebViewId};

use super::clipboard::Clipboard;
use super::contexts::Contexts;
use super::cookies::Jar;
use super::damaged_storage::DamagedStorage;
use super::delegate::{Notice, Notices};
use super::graphics::Graphics;
use super::tab::Tab;
use super::trimming::Trimmer;
use super::{
    EngineMessage, Inbox, Mailbox, ProcessWatchdog, Setup, ViewSerial, accessibility, loading, page_commands, painting,
    preferences, scripts,
};
use crate::proxy::{Proxy, Purpose};

const MAX_FAVICON_SIDE: u32 = 512;

pub struct Worker {
    // Before `context`, since Servo stops only once the last view is gone.
    pub(super) tabs: HashMap<TabId, Tab>,
    /// The loads that wait for the last run's cookies. `None` once those are in.
    pub(super) held_loads: Option<Vec<(Option<WebViewId>, Box<WebResourceLoad>)>>,
    pub(super) context: EngineContext,
    pub(super) jar: Jar,
    tab_ids: TabIds,
    trimmer: Trimmer,
    damaged: DamagedStorage,
    last_request: Instant,
}

/// What every tab uses.
pub struct EngineContext {
    pub servo: Servo,
    pub graphics: Rc<Graphics>,
    pub notices: Rc<Notices>,
    pub clipboard: Rc<Clipboard>,
    pub watchdog: ProcessWatchdog,
    pub mailbox: Mailbox,
    pub proxy: Arc<Proxy>,
    pub events: EventSink,
    pub page_script: PageScript,
    pub injected: Vec<Rc<UserScript>>,
    pub contexts: Contexts,
    serials: Cell<u64>,
}

impl EngineContext {
    pub fn next_serial(&self) -> ViewSerial {
        ViewSerial(self.next_number())
    }

    pub fn next_number(&self) -> u64 {
        self.serials.replace(self.serials.get() + 1)
    }
}

/// Returns once Servo answers a question, which it does when it has started the first page's process.
fn await_constellation(servo: &Servo) {
    if let Some((sender, receiver)) = servo_base::generic_channel::oneshot() {
        let frame = servo_base::id::BrowsingContextId::new();
        servo.execute_webdriver_command(servo::WebDriverCommandMsg::IsBrowsingContextOpen(frame, sender));
        let _ = receiver.recv();
    }
}

impl Worker {
    pub fn new(setup: Setup) -> anyhow::Result<(Self, Inbox)> {
        let Setup { inbox, mailbox, mut watchdog, proxy, events, page_script, tab_ids, storage, has_window } = setup;
        watchdog.listen(mailbox.clone(), has_window.clone())?;
        let certificates = storage.join("proxy-roots.pem");
        std::fs::write(&certificates, proxy.roots_pem())
            .with_context(|| format!("cannot write {}", certificates.display()))?;

        let damaged = DamagedStorage::new(&storage);
        preferences::set_style_preferences();
        let builder = ServoBuilder::default()
            .opts(preferences::options(&storage, &certificates))
            .preferences(preferences::preferences(&proxy.proxy_url()));
        #[cfg(servo_patched)]
        let builder = {
            let origins = proxy.origins.clone();
            builder.unreachable_urls(move |url| !origins.allows(url))
        };
        let servo = builder.event_loop_waker(Box::new(mailbox.clone())).build();
        let notices = Rc::new(Notices::default());
        servo.set_delegate(notices.clone());
        servo.setup_logging();
        // No thread can start while the driver loads. So the first page's process goes first, and gets ready meanwhile.
        await_constellation(&servo);
        let graphics = Graphics::new(has_window.load(Ordering::Relaxed))?;

        let clipboard = Rc::new(Clipboard::new(has_window));
        let context = EngineContext {
            servo,
            graphics,
            notices,
            clipboard,
            watchdog,
            mailbox,
            proxy,
            events,
            page_script,
            injected: Vec::new(),
            contexts: Contexts::new(&storage),
            serials: Cell::new(0),
        };
        Ok((
            Self {
                tabs: HashMap::new(),
                held_loads: Some(Vec::new()),
                context,
                jar: Jar::default(),
                tab_ids,
                trimmer: Trimmer::start(),
                damaged,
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
                    EngineMessage::Wake => {}
                    EngineMessage::Request(request) => self.serve(request),
                    EngineMessage::Pinged { tab, view, liveness } => {
                        if let Some(tab) = self
                            .tabs
                            .get_mut(&tab)
                            .filter(|tab| tab.active.as_ref().is_some_and(|active| active.serial == view))
                        {
                            tab.handle_liveness(&self.context, liveness);
                        }
                    }
                    EngineMessage::WebDriver(command) => self.context.servo.execute_webdriver_command(*command),
                    EngineMessage::ProcessEnded { views } => {
                        let affected_tabs = self.tabs.values().filter(|tab| {
                            tab.active
                                .as_ref()
                                .is_some_and(|active| active.has_document && views.contains(&active.serial))
                        });
                        affected_tabs.for_each(|tab| scripts::ping(&self.context, tab));
                    }
                    EngineMessage::OverMemoryLimit { views, megabytes } => {
                        let all = self.tabs.values_mut().filter_map(|tab| tab.active.as_mut());
                        for active in all.filter(|active| views.contains(&active.serial)) {
                            active.end_cause = Some(format!(
                                "its page took over {megabytes} MB of memory, which is page_memory_mb in settings.toml"
                            ));
                        }
                    }
                    EngineMessage::PdfPicture { tab, number, png } => {
                        self.tabs.get_mut(&tab).into_iter().for_each(|tab| tab.send_pdf_picture(number, png.clone()));
                    }
                    EngineMessage::CookieSet(place) => self.jar.mark_changed(&place),
                    EngineMessage::Shutdown => return self.close_all(),
                }
            }
            self.context.servo.spin_event_loop();
            while let Some((view, notice)) = self.context.notices.pop() {
                self.handle_notice(view, notice);
            }
            for tab in self.tabs.values_mut() {
                tab.retry_load();
                if tab.inspector.pause_deadline().is_some_and(|deadline| deadline <= Instant::now()) {
                    tab.resume_popup(&self.context);
                }
                tab.paint_if_due(&self.context, self.last_request);
            }
            if self.jar.deadline().is_some_and(|deadline| deadline <= Instant::now()) {
                self.report_cookies();
            }
        }
    }

    fn next_deadline(&self) -> Option<Instant> {
        self.tabs
            .values()
            .flat_map(|tab| {
                [tab.paint_deadline(self.last_request), tab.load_deadline(), tab.inspector.pause_deadline()]
            })
            .chain([self.jar.deadline()])
            .flatten()
            .min()
    }

    fn close_all(&mut self) {
        if self.held_loads.is_none() {
            self.mark_open_pages_changed();
            self.report_cookies();
        }
        // Or Servo would write them to disk in the clear as it stops.
        self.context.servo.site_data_manager().clear_cookies(None);
        for tab in self.tabs.values_mut() {
            tab.close(&self.context);
        }
    }

    fn serve(&mut self, request: Request) {
        self.last_request = Instant::now();
        if matches!(request.command, Command::Close | Command::Unload { .. }) {
            self.trimmer.schedule();
        }
        let context = &self.context;
        let tab = match request.command {
            Command::Global(order) => return self.handle_global(request.tab, order, request.responder),
            Command::Configure(_) => {
                context.proxy.log.open_tab(request.tab);
                self.tabs.entry(request.tab).or_insert_with(|| Tab::new(request.tab))
            }
            Command::Close => {
                context.proxy.log.close_tab(request.tab);
                context.proxy.observer.close_tab(request.tab);
                if let Some(mut tab) = self.tabs.remove(&request.tab) {
                    tab.close(context);
                }
                return request.responder.done();
            }
            _ => match self.tabs.get_mut(&request.tab) {
                Some(tab) => tab,
                None => return,
            },
        };
        let needs_document = !matches!(
            request.command,
            Command::Configure(_)
                | Command::Load { .. }
                | Command::Reload
                | Command::Traverse { .. }
                | Command::Stop
                | Command::Unload { .. }
                | Command::Answer { .. }
                | Command::HoldRequests(_)
                | Command::Inspect(_)
        );
        if needs_document && !tab.active.as_ref().is_some_and(|active| active.has_document) {
            return tab.await_document(context, request);
        }

        let Request { command, responder, .. } = request;
        match (command, &mut tab.active) {
            (Command::Configure(config), _) => tab.configure(config),
            (Command::Load { url, files }, _) => {
                tab.files = files;
                tab.load(context, url, false);
            }
            (Command::Reload, _) => match tab.history.current().cloned() {
                Some(url) => tab.load(context, url, true),
                None => return responder.answer(Err(EngineError::Unable("The tab has no page to reload.".to_owned()))),
            },
            (Command::Stop, _) => tab.stop(context),
            (Command::Unload { restoring_script }, _) => tab.unload(context, restoring_script),
            (Command::Inspect(command), _) => tab.inspect(context, command),
            (Command::SaveUrl(url), _) => tab.save_url(url),
            (Command::SavePdf, _) => tab.save_pdf(context),
            (Command::SaveFile { name, bytes }, _) => {
                let Some(page) = tab.history.current().cloned() else { return };
                context.proxy.save_file(tab.request_info(Purpose::Other), page, &name, bytes.into());
            }
            (
                command @ (Command::PromptToUnload
                | Command::MarkText(_)
                | Command::SetPrinting(_)
                | Command::TextBoxes),
                Some(active),
            ) => return page_commands::send(context, active, command, responder),
            (Command::Answer { prompt, answer }, _) => tab.answer(context, prompt, answer),
            (Command::Traverse { steps }, _) => return tab.traverse(context, steps, responder),
            (Command::Run(script), Some(active)) => return scripts::run(context, active, script, responder),
            (Command::FrameOf(script), Some(active)) => return scripts::frame_of(context, active, script, responder),
            (Command::ShadowRootsOf(script), Some(active)) => {
                return scripts::shadow_roots_of(context, active, script, responder);
            }
            (Command::HoldRequests(holds), _) => tab.judged_by = holds.then_some(tab.id),
            (Command::Input(inputs), Some(active)) => return active.send_input(inputs, responder),
            (Command::OfferKey(key), Some(active)) => return active.offer_key(key, responder),
            (Command::Capture { timeout }, Some(active)) => return active.capture(timeout, responder),
            (Command::AccessibilityTree { stays_on }, Some(active)) => {
                return accessibility::request(active, stays_on, responder);
            }
            (Command::ActOnNode { node, clicks }, Some(active)) => accessibility::act(context, active, node, clicks),
            (Command::Close | Command::Global(_), _) | (_, None) => return,
        }
        responder.done();
    }

    pub(super) fn handle_notice(&mut self, view: Option<WebViewId>, notice: Notice) {
        let context = &self.context;
        let tab =
            self.tabs.values_mut().find(|tab| tab.active.as_ref().is_some_and(|active| Some(active.view.id()) == view));
        let (tab, notice) = match (tab, notice) {
            (tab, Notice::Resource(load)) => {
                return match &mut self.held_loads {
                    Some(held) => held.push((view, load)),
                    None => loading::admit(context, tab, *load),
                };
            }
            #[cfg(servo_patched)]
            (_, Notice::LoadProgress(tag, progress)) => return super::observed_loads::report(context, &tag, progress),
            (Some(tab), notice) => (tab, notice),
            (None, _) => return,
        };
        let Some(active) = &mut tab.active else { return };
        match notice {
            Notice::Event(Event::Console { ref text, .. })
                if let Some(signal) = context.page_script.signal_in(text) =>
            {
                let tab = tab.id;
                self.handle_signal(tab, signal);
            }
            Notice::Event(event) => {
                if matches!(event, Event::Loaded) {
                    tab.end_restoring();
                    if let Some(notice) = self.damaged.take_notice() {
                        context.events.emit(tab.id, Event::Notice(notice));
                    }
                }
                context.events.emit(tab.id, event);
            }
            Notice::History { entries, current } => {
                self.trimmer.schedule();
                for request in tab.record_history(context, entries, current) {
                    context.mailbox.post(EngineMessage::Request(request));
                }
            }
            Notice::Traversed(id) => active
                .traversals
                .extract_if(.., |(started, _)| *started == id)
                .for_each(|(_, responder)| responder.done()),
            Notice::Navigation(request) => tab.permit_navigation(context, request),
            Notice::Popup(request) => {
                if !active.popups.take(!tab.config.allows_popups) {
                    return context.events.emit(tab.id, Event::PopupRefused);
                }
                let opener = tab.id;
                self.open_popup(opener, request);
            }
            Notice::FrameReady => active.painting.record_frame(),
            Notice::Favicon => active
                .view
                .favicon()
                .as_deref()
                .filter(|icon| icon.width.max(icon.height) <= MAX_FAVICON_SIDE)
                .and_then(painting::bitmap_of)
                .into_iter()
                .for_each(|icon| context.events.emit(tab.id, Event::Favicon(icon))),
            Notice::InputHandled(id, result) => active.gestures.acknowledge(id, result),
            Notice::Control(control) => tab.show_control(context, control),
            Notice::ControlHidden(id) => tab.hide_control(context, id),
            Notice::Authentication(request) => tab.ask_to_sign_in(context, request),
            Notice::Permission(request) => tab.ask_permission(context, request),
            Notice::Unload(request) => tab.ask_to_leave(context, request),
            Notice::Pdf(url, bytes, html) => tab.present_pdf(context, url, bytes, html),
            Notice::Tree(update) => accessibility::deliver(active, &update),
            Notice::Crashed(reason) => tab.crash(context, &reason),
            #[cfg(servo_patched)]
            Notice::Document(event) => {
                let event = super::document_events::translate(context, tab.id, active.view.id(), event);
                context.events.emit(tab.id, Event::Inspected(event));
            }
            #[cfg(servo_patched)]
            Notice::LoadProgress(..) => {}
            Notice::Resource(_) => {}
        }
    }

    fn open_popup(&mut self, opener: TabId, request: CreateNewWebViewRequest) {
        let Some(parent) = self.tabs.get(&opener) else { return };
        let id = self.tab_ids.next();
        let mut tab =
            Tab { config: parent.config, files: parent.files.clone(), judged_by: parent.judged_by, ..Tab::new(id) };
        let is_paused = parent.inspector.settings.as_ref().is_some_and(|settings| settings.pauses_popups);
        tab.inspector.pause_popup(request);
        if !is_paused {
            tab.resume_popup(&self.context);
        }
        self.tabs.insert(id, tab);
        self.context.proxy.log.open_tab(id);
        self.context.events.emit(id, Event::Opened { opener, is_paused });
    }
}
