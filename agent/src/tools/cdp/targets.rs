//! The tabs that one connection is offered, and its sessions on them.
//!
//! It follows the tabs by their notices and not by their state, so that a reply agrees with the events before it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::time::Instant;

use super::browser::Downloads;
use super::capture::{Picture, Streams};
use super::names::{Filter, TargetName, context_name, no_such_session, no_such_target};
use super::navigation::NavigationSignal;
use super::outbox::Outbox;
use super::session::{Session, SessionId};
use crate::base::error::fail;
use crate::base::ids::{ClientId, TabId};
use crate::engine::{
    Command, ContextCommand, ContextId, DocumentEvent, Event, GlobalCommand, InspectCommand, InspectedEvent,
};
use crate::tabs::{Browser, FrameTree, Progress, SessionSettings, TabFacts, TabNotice};
use crate::{Code, Result};

pub(super) struct Targets {
    browser: Arc<Browser>,
    client: ClientId,
    outbox: Outbox,
    all: BTreeMap<TabId, Target>,
    pages: BTreeMap<SessionId, Session>,
    /// The sessions on the browser and on tabs, which only lead to others.
    holders: BTreeMap<SessionId, Attachment>,
    pub contexts: BTreeSet<ContextId>,
    /// By the session that has asked. `None` is the connection itself.
    pub discovery: HashMap<Option<SessionId>, Filter>,
    pub auto_attach: HashMap<Option<SessionId>, AutoAttach>,
    pub downloads: Downloads,
    pub streams: Streams,
    pub navigations: Vec<(TabId, mpsc::UnboundedSender<NavigationSignal>)>,
    /// Tabs that this connection has opened blank. Each is announced once that page has loaded.
    pub unannounced: BTreeSet<TabId>,
}

pub(super) struct Target {
    pub facts: TabFacts,
    pub has_crashed: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Attachment {
    pub target: TargetName,
    pub parent: Option<SessionId>,
}

pub(super) struct AutoAttach {
    pub filter: Filter,
    pub waits: bool,
}

impl Targets {
    pub fn new(browser: Arc<Browser>, client: ClientId, outbox: Outbox) -> Self {
        Self {
            downloads: Downloads::new(outbox.clone()),
            browser,
            client,
            outbox,
            all: BTreeMap::new(),
            pages: BTreeMap::new(),
            holders: BTreeMap::new(),
            contexts: BTreeSet::new(),
            discovery: HashMap::new(),
            auto_attach: HashMap::new(),
            streams: Streams::default(),
            navigations: Vec::new(),
            unannounced: BTreeSet::new(),
        }
    }

    /// Another connection's contexts stay its own.
    pub fn is_offered(&self, tab: TabId) -> bool {
        self.all.get(&tab).is_some_and(|Target { facts, .. }| {
            !facts.is_withheld && (facts.context.is_none() || facts.opened_by == Some(self.client))
        }) && !self.unannounced.contains(&tab)
    }

    pub fn offered(&self) -> Vec<TargetName> {
        let tabs = self.all.keys().filter(|tab| self.is_offered(**tab));
        [TargetName::Browser]
            .into_iter()
            .chain(tabs.flat_map(|tab| [TargetName::Tab(*tab), TargetName::Page(*tab)]))
            .collect()
    }

    pub fn running(&self, tab: TabId) -> Result<&Target> {
        match self.all.get(&tab).filter(|_| self.is_offered(tab)) {
            Some(target) if target.has_crashed => fail!(TabCrashed, "Target crashed"),
            Some(target) => Ok(target),
            None => fail!(NotFound, "Target closed"),
        }
    }

    pub fn describe(&self, target: TargetName) -> Value {
        let is_attached = target == TargetName::Browser || self.attachments().any(|(_, each)| each.target == target);
        target.describe(target.tab().and_then(|tab| Some(&self.all.get(&tab)?.facts)), is_attached)
    }

    pub fn context_named(&self, name: &str) -> Result<ContextId> {
        let found = self.contexts.iter().find(|context| context_name(Some(**context)) == name);
        found
            .copied()
            .ok_or_else(|| Code::InvalidArgs.because(format!("Failed to find browser context with id {name}")))
    }

    /// Closes the context's tabs, and deletes its data.
    pub fn dispose(&mut self, context: ContextId) {
        self.contexts.remove(&context);
        self.downloads.forget(context);
        let closed = self.browser.tabs.update(|tabs| {
            let inside = tabs.all().iter().filter(|tab| tab.debugging.context == Some(context));
            let inside: Vec<_> = inside.map(|tab| tab.id()).collect();
            inside.iter().for_each(|tab| tabs.close(*tab));
            tabs.debuggers.grants.remove(&context);
            inside
        });
        drop(self.browser.engine.global(GlobalCommand::Context(context, ContextCommand::Dispose)));
        closed.into_iter().for_each(|tab| drop(self.handle(tab, TabNotice::Closed)));
    }

    fn attachments(&self) -> impl Iterator<Item = (SessionId, Attachment)> {
        let pages = self.pages.iter().map(|(id, session)| (*id, session.attachment()));
        pages.chain(self.holders.iter().map(|(id, attachment)| (*id, *attachment)))
    }

    pub fn target_of(&self, session: Option<SessionId>) -> TargetName {
        self.attachments().find(|(id, _)| Some(*id) == session).map_or(TargetName::Browser, |(_, each)| each.target)
    }

    /// Also gives the tab, if it is a page's session.
    pub fn session_named(&self, name: &str) -> Result<(SessionId, Option<TabId>)> {
        let id = SessionId::parse(name).filter(|id| self.pages.contains_key(id) || self.holders.contains_key(id));
        id.map(|id| (id, self.pages.get(&id).map(|session| session.tab))).ok_or_else(no_such_session)
    }

    pub fn session_mut(&mut self, id: SessionId) -> Result<(&mut Session, &FrameTree)> {
        let session = self.pages.get_mut(&id).ok_or_else(no_such_session)?;
        let target = self.all.get(&session.tab).ok_or_else(no_such_session)?;
        Ok((session, &target.facts.frames))
    }

    pub fn attach(&mut self, target: TargetName, parent: Option<SessionId>, waits: bool) -> Result<SessionId> {
        let id = SessionId::unique();
        let facts = match target.tab() {
            Some(tab) if !self.is_offered(tab) => return Err(no_such_target()),
            tab => tab.and_then(|tab| self.all.get(&tab)).map(|target| &target.facts),
        };
        let is_waiting = waits && facts.is_some_and(|facts| facts.is_paused);
        if let (TargetName::Page(tab), Some(facts)) = (target, facts) {
            let is_own = facts.opened_by == Some(self.client);
            let downloads = self.downloads.behavior(facts.context).filter(|_| is_own);
            let settings = SessionSettings { pauses_popups: waits, downloads, ..SessionSettings::default() };
            self.browser.tabs.update(|tabs| tabs.attach(tab, id.0, settings))?;
            if facts.frames.top().is_none() && !facts.is_paused {
                // Any command that needs a document gives a blank one to a tab that has none coming.
                let waking = self.browser.engine.call(tab, Command::Input(Vec::new()));
                tokio::spawn(waking);
            }
            self.pages.insert(id, Session::new(id, tab, parent, facts, is_own, self.outbox.clone()));
        } else {
            self.holders.insert(id, Attachment { target, parent });
        }
        let params =
            json!({"sessionId": id.to_string(), "targetInfo": self.describe(target), "waitingForDebugger": is_waiting});
        self.outbox.event(parent, "Target.attachedToTarget", params);
        Ok(id)
    }

    /// Attaches what a session's `Target.setAutoAttach` asks for, of these targets.
    pub fn attach_automatically(&mut self, parent: Option<SessionId>, targets: &[TargetName]) {
        let holder = self.target_of(parent);
        let Some(AutoAttach { filter, waits }) = self.auto_attach.get(&parent) else { return };
        let is_wanted = |target: &&TargetName| {
            let is_inside = match (holder, **target) {
                (TargetName::Tab(outer), TargetName::Page(inner)) => outer == inner,
                (TargetName::Browser, TargetName::Tab(tab)) => !filter.allows(TargetName::Page(tab)),
                (holder, target) => holder == TargetName::Browser && target != TargetName::Browser,
            };
            let is_attached = self.attachments().any(|(_, each)| each.target == **target && each.parent == parent);
            is_inside && filter.allows(**target) && !is_attached
        };
        let (wanted, waits): (Vec<_>, _) = (targets.iter().filter(is_wanted).copied().collect(), *waits);
        // A tab may have been closed, or given a login, since it was last heard of.
        wanted.into_iter().for_each(|target| drop(self.attach(target, parent, waits)));
    }

    pub fn detach(&mut self, id: SessionId) {
        let inner: Vec<_> = self.attachments().filter(|(_, each)| each.parent == Some(id)).collect();
        inner.into_iter().for_each(|(inner, _)| self.detach(inner));
        self.discovery.remove(&Some(id));
        self.auto_attach.remove(&Some(id));
        let ended = self.pages.remove(&id).map(|session| session.attachment()).or_else(|| self.holders.remove(&id));
        let Some(Attachment { target, parent }) = ended else { return };
        if let TargetName::Page(tab) = target {
            self.browser.tabs.update(|tabs| tabs.detach(tab, id.0));
            self.resume(tab);
        }
        self.outbox.event(
            parent,
            "Target.detachedFromTarget",
            json!({"sessionId": id.to_string(), "targetId": target.id()}),
        );
    }

    pub fn resume(&mut self, tab: TabId) {
        if self.all.get_mut(&tab).is_some_and(|target| std::mem::take(&mut target.facts.is_paused)) {
            self.browser.engine.notify(tab, Command::Inspect(InspectCommand::Resume));
        }
    }

    /// Applies what `Browser.setDownloadBehavior` has said to the tabs that the client has opened or used.
    pub fn apply_download_behavior(&self) {
        for (id, session) in self.pages.iter().filter(|(_, session)| session.is_in_use) {
            let behavior = self.downloads.behavior(session.context);
            self.browser.tabs.update(|tabs| {
                if tabs.get(session.tab).is_ok_and(|tab| tab.debugging.settings().downloads != behavior) {
                    let _ = tabs.change_session(session.tab, id.0, |settings| settings.downloads = behavior);
                }
            });
        }
    }

    pub fn announce_to(&self, session: Option<SessionId>, method: &str, target: TargetName) {
        if self.discovery.get(&session).is_some_and(|filter| filter.allows(target)) {
            let params = match method {
                "Target.targetDestroyed" => json!({"targetId": target.id()}),
                _ => json!({"targetInfo": self.describe(target)}),
            };
            self.outbox.event(session, method, params);
        }
    }

    fn announce(&self, method: &str, tab: TabId) {
        for session in self.discovery.keys() {
            self.announce_to(*session, method, TargetName::Tab(tab));
            self.announce_to(*session, method, TargetName::Page(tab));
        }
    }

    /// Makes a change, and tells the client if the tab is offered now and was not, or the other way round.
    fn change_offer(&mut self, tab: TabId, change: impl FnOnce(&mut Self)) {
        let was_offered = self.is_offered(tab);
        change(self);
        if self.is_offered(tab) && !was_offered {
            self.announce("Target.targetCreated", tab);
            for parent in self.auto_attach.keys().copied().collect::<Vec<_>>() {
                self.attach_automatically(parent, &[TargetName::Tab(tab), TargetName::Page(tab)]);
            }
        } else if was_offered && !self.is_offered(tab) {
            let ended: Vec<_> = self.attachments().filter(|(_, each)| each.target.tab() == Some(tab)).collect();
            ended.into_iter().for_each(|(id, _)| self.detach(id));
            self.navigations.retain(|(navigated, _)| *navigated != tab);
            self.announce("Target.targetDestroyed", tab);
        }
    }

    /// Gives the pictures that a screencast wants.
    pub fn handle(&mut self, tab: TabId, notice: TabNotice) -> Vec<Picture> {
        match notice {
            TabNotice::Opened(facts) => {
                self.change_offer(tab, |this| drop(this.all.insert(tab, Target { facts, has_crashed: false })));
            }
            TabNotice::Closed => self.change_offer(tab, |this| {
                this.all.remove(&tab);
                this.unannounced.remove(&tab);
            }),
            TabNotice::Withheld(is_withheld) => self.change_offer(tab, |this| {
                this.all.entry(tab).and_modify(|target| target.facts.is_withheld = is_withheld);
            }),
            TabNotice::DialogAnswered(answer) => {
                self.sessions_of(tab).for_each(|(session, _)| session.dialog_closed(&answer))
            }
            TabNotice::Engine(Event::Inspected(InspectedEvent::Painted(bitmap))) => {
                return self.sessions_of(tab).filter_map(|(session, _)| session.offer_picture(&bitmap)).collect();
            }
            TabNotice::Engine(event) => self.handle_event(tab, event),
        }
        Vec::new()
    }

    fn handle_event(&mut self, tab: TabId, event: Event) {
        if let Some(signal) = NavigationSignal::of(&event) {
            self.navigations.retain(|(navigated, sender)| *navigated != tab || sender.send(signal.clone()).is_ok());
        }
        let is_offered = self.is_offered(tab);
        let Some(target) = self.all.get_mut(&tab) else { return };
        let before = (target.facts.frames.top().map(|top| top.url().clone()), target.facts.title.clone());
        let changes = match &event {
            Event::Inspected(InspectedEvent::Document { frame, document, event }) => {
                if matches!(event, DocumentEvent::Shown(_)) {
                    (target.has_crashed, target.facts.is_paused) = (false, false);
                }
                target.facts.frames.apply(frame, document, event)
            }
            Event::Crashed { .. } => {
                target.has_crashed = true;
                target.facts.frames.clear()
            }
            Event::Title(title) => {
                title.clone_into(&mut target.facts.title);
                Vec::new()
            }
            _ => Vec::new(),
        };
        let (facts, has_crashed) = (&target.facts, target.has_crashed);
        let has_changed = before != (facts.frames.top().map(|top| top.url().clone()), facts.title.clone());
        let is_ready = has_crashed || facts.frames.top().is_some_and(|top| top.progress == Progress::Loaded);
        let is_used = self.pages.values().any(|session| session.tab == tab && session.is_in_use);
        self.downloads.handle(tab, &event, is_used, facts.context);

        for (session, frames) in self.sessions_of(tab) {
            changes.iter().for_each(|change| session.frame_changed(change));
            session.handle(&event, frames);
        }
        if is_offered && has_changed {
            self.announce("Target.targetInfoChanged", tab);
        } else if is_ready && self.unannounced.contains(&tab) {
            self.change_offer(tab, |this| this.unannounced.retain(|waiting| *waiting != tab));
        }
    }

    fn sessions_of(&mut self, tab: TabId) -> impl Iterator<Item = (&mut Session, &FrameTree)> {
        let frames = self.all.get(&tab).map(|target| &target.facts.frames);
        self.pages
            .values_mut()
            .filter(move |session| session.tab == tab)
            .filter_map(move |session| Some((session, frames?)))
    }

    pub fn next_deadline(&self) -> Option<Instant> {
        self.pages.values().filter_map(|session| session.network.next_deadline()).min()
    }

    pub fn report_due_events(&mut self) {
        for session in self.pages.values_mut() {
            self.all.get(&session.tab).into_iter().for_each(|target| session.report_due_events(&target.facts.frames));
        }
    }
}

impl Drop for Targets {
    fn drop(&mut self) {
        self.contexts.clone().into_iter().for_each(|context| self.dispose(context));
        self.pages.keys().copied().collect::<Vec<_>>().into_iter().for_each(|id| self.detach(id));
        self.browser.tabs.update(|tabs| tabs.release_debugged(self.client));
    }
}
