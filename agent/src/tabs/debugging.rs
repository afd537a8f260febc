//! The debugging sessions of each tab, and the notices that their connections follow the tabs by.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use tokio::sync::mpsc;

use super::frame_tree::{FrameTree, Progress, TreeFrame};
use super::session_settings::SessionSettings;
use super::set::TabSet;
use super::tab::Tab;
use crate::Result;
use crate::base::error::fail;
use crate::base::ids::{ClientId, TabId};
use crate::base::origin::Origin;
use crate::engine::{
    Answer, Command, ContextId, DocumentEvent, Event, InspectCommand, InspectedEvent, Inspection, Prompt,
};
use crate::rpc::{DocumentSettings, op_source, ops};

#[derive(Default)]
pub(crate) struct Debugging {
    pub context: Option<ContextId>,
    /// The connection that opened the tab, or its opener.
    pub opened_by: Option<ClientId>,
    pub frames: FrameTree,
    sessions: BTreeMap<u64, SessionSettings>,
    /// All of `sessions` in one.
    settings: SessionSettings,
    /// Whether connections were last told that it holds a login.
    is_withheld: bool,
}

/// What the connections of one browser share.
#[derive(Default)]
pub(crate) struct Debuggers {
    followers: Vec<mpsc::UnboundedSender<(TabId, TabNotice)>>,
    /// The permissions that each context has granted, to one origin or to all.
    pub grants: HashMap<ContextId, BTreeSet<(String, Option<Origin>)>>,
}

#[derive(Clone)]
pub(crate) enum TabNotice {
    Opened(TabFacts),
    Closed,
    /// Whether the tab holds a login. If so, its sessions have ended.
    Withheld(bool),
    DialogAnswered(Answer),
    Engine(Event),
}

#[derive(Clone)]
pub(crate) struct TabFacts {
    pub opener: Option<TabId>,
    pub context: Option<ContextId>,
    pub opened_by: Option<ClientId>,
    pub address: String,
    pub title: String,
    pub frames: FrameTree,
    pub is_withheld: bool,
    /// A popup that waits to be resumed.
    pub is_paused: bool,
}

impl Debugging {
    pub fn is_attached(&self) -> bool {
        !self.sessions.is_empty()
    }

    pub fn settings(&self) -> &SessionSettings {
        &self.settings
    }

    fn for_documents(&self) -> DocumentSettings {
        self.settings.for_documents(self.sessions.keys().copied().collect(), self.opened_by.is_some())
    }

    fn for_new_documents(&self) -> DocumentSettings {
        DocumentSettings { scripts: Some(self.settings.scripts.values().cloned().collect()), ..self.for_documents() }
    }
}

impl Tab {
    pub fn facts(&self) -> TabFacts {
        TabFacts {
            opener: self.opener(),
            context: self.debugging.context,
            opened_by: self.debugging.opened_by,
            address: self.navigation.address().to_owned(),
            title: self.navigation.title().to_owned(),
            frames: self.debugging.frames.clone(),
            is_withheld: self.isolation.holds_login(),
            is_paused: false,
        }
    }
}

impl TabSet {
    /// The notices begin with one for each tab that is open.
    pub fn follow(&mut self) -> mpsc::UnboundedReceiver<(TabId, TabNotice)> {
        let (sender, notices) = mpsc::unbounded_channel();
        for tab in self.all() {
            let _ = sender.send((tab.id(), TabNotice::Opened(tab.facts())));
        }
        self.debuggers.followers.push(sender);
        notices
    }

    pub(super) fn tell_followers(&mut self, id: TabId, notice: impl FnOnce(&Self) -> Option<TabNotice>) {
        self.debuggers.followers.retain(|follower| !follower.is_closed());
        if let Some((last, others)) = self.debuggers.followers.split_last()
            && let Some(notice) = notice(self)
        {
            others.iter().for_each(|follower| drop(follower.send((id, notice.clone()))));
            let _ = last.send((id, notice));
        }
    }

    pub(super) fn tell_of_new_tab(&mut self, id: TabId, is_paused: bool) {
        self.tell_followers(id, |tabs| Some(TabNotice::Opened(TabFacts { is_paused, ..tabs.get(id).ok()?.facts() })));
    }

    /// Starts a session. From now on the tab counts as scripted by a caller.
    pub fn attach(&mut self, id: TabId, session: u64, settings: SessionSettings) -> Result<()> {
        self.permit_callers_code(id)?;
        self.get_mut(id)?.debugging.sessions.insert(session, settings);
        self.apply_sessions(id);
        Ok(())
    }

    pub fn detach(&mut self, id: TabId, session: u64) {
        if self.get_mut(id).ok().and_then(|tab| tab.debugging.sessions.remove(&session)).is_none() {
            return;
        }
        // A document that is on its way may still get the session's scripts.
        let _ = self.permit_callers_code(id);
        self.apply_sessions(id);
        let is_left_waiting = self.get(id).is_ok_and(|tab| {
            !tab.debugging.settings.handles_dialogs
                && matches!(tab.prompts.open(), Some((_, Prompt::Dialog(_) | Prompt::Leave)))
        });
        if is_left_waiting && !self.headed {
            self.answer(id, Answer::Dismiss);
        }
    }

    /// The tabs that a connection has opened in the profile stay, as the user's.
    pub fn release_debugged(&mut self, client: ClientId) {
        self.all_mut().iter_mut().for_each(|tab| {
            tab.debugging.opened_by.take_if(|opener| *opener == client);
        });
        self.release(client);
    }

    pub fn check_attached(&self, id: TabId, session: u64) -> Result<()> {
        if !self.get(id)?.debugging.sessions.contains_key(&session) {
            fail!(NotFound, "Session with given id not found.");
        }
        Ok(())
    }

    pub fn change_session<T>(
        &mut self,
        id: TabId,
        session: u64,
        change: impl FnOnce(&mut SessionSettings) -> T,
    ) -> Result<T> {
        self.check_attached(id, session)?;
        let changed = change(self.get_mut(id)?.debugging.sessions.entry(session).or_default());
        self.apply_sessions(id);
        Ok(changed)
    }

    fn apply_sessions(&mut self, id: TabId) {
        let script = self.page_script.clone();
        let Ok(Tab { debugging, .. }) = self.get_mut(id) else { return };
        debugging.settings = debugging.sessions.values().fold(SessionSettings::default(), SessionSettings::merge);
        let settings = &debugging.settings;
        let inspection = debugging.is_attached().then(|| {
            let at_start = ops::ConfigureInspector { settings: debugging.for_new_documents(), place: None };
            Box::new(Inspection {
                script: op_source(&script, &at_start, None, None),
                network: settings.for_network(),
                downloads: settings.downloads.clone(),
                records: settings.records,
                pauses_popups: settings.pauses_popups,
            })
        });
        let frames = debugging.frames.clone();
        self.engine.notify(id, Command::Inspect(InspectCommand::Configure(inspection)));
        frames.all().iter().for_each(|frame| self.configure_document(id, frame, Debugging::for_documents));
        self.sync_views();
    }

    fn configure_document(&self, id: TabId, frame: &TreeFrame, settings: fn(&Debugging) -> DocumentSettings) {
        let Ok(tab) = self.get(id) else { return };
        let op = ops::ConfigureInspector { settings: settings(&tab.debugging), place: Some(frame.place(id)) };
        let source = op_source(&self.page_script, &op, None, None);
        self.engine.notify(id, Command::Inspect(InspectCommand::Run { document: frame.id.clone(), source }));
    }

    /// Ends the sessions of each tab that has come to hold a login, and says which tabs may be offered again.
    pub(super) fn withhold_tabs_with_logins(&mut self) {
        let changed = self.all().iter().filter(|tab| tab.debugging.is_withheld != tab.isolation.holds_login());
        for id in changed.map(Tab::id).collect::<Vec<_>>() {
            let Ok(Tab { debugging, .. }) = self.get_mut(id) else { continue };
            debugging.is_withheld = !debugging.is_withheld;
            let is_withheld = debugging.is_withheld;
            if is_withheld && !std::mem::take(&mut debugging.sessions).is_empty() {
                self.apply_sessions(id);
            }
            self.tell_followers(id, |_| Some(TabNotice::Withheld(is_withheld)));
        }
    }

    pub(super) fn apply_inspected(&mut self, id: TabId, event: InspectedEvent) {
        if let InspectedEvent::Document { frame, document, event } = &event
            && let Ok(tab) = self.get_mut(id)
        {
            tab.debugging.frames.apply(frame, document, event);
            // The history says so too, but only after a client could have run code in the document.
            if matches!(event, DocumentEvent::Shown(shown) if shown.is_restored) {
                tab.isolation.document_restored();
                self.sync_isolation(id);
            }
            let attached = self.get(id).ok().filter(|tab| tab.debugging.is_attached());
            if matches!(event, DocumentEvent::Shown(_) | DocumentEvent::StaysBlank)
                && let Some(frame) = attached.and_then(|tab| tab.debugging.frames.showing(document))
                && frame.progress != Progress::Initial
            {
                // This may come before the user script, and a document without a head runs none.
                let is_restored = matches!(event, DocumentEvent::Shown(shown) if shown.is_restored);
                let settings = if is_restored { Debugging::for_documents } else { Debugging::for_new_documents };
                self.configure_document(id, frame, settings);
            }
        }
        self.tell_followers(id, |_| Some(TabNotice::Engine(Event::Inspected(event))));
    }
}
