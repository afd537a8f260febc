//! What is known about one tab.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use url::Url;

use super::console::Console;
use super::parts::Parts;
use super::trust::Trust;
use crate::engine::{Bitmap, Dialog, Download, Failure, Prompt, PromptId, RequestId, Response, TabId, View};
use crate::gate::ClientId;
use crate::page::PageMemory;
use crate::person::Surface;
use crate::profile::SavedTab;

/// How many items of each kind of news wait for the next result.
const MAX_NEWS: usize = 10;

pub(crate) struct Tab {
    pub id: TabId,
    pub opener: Option<TabId>,
    /// The client whose current tab this is.
    pub holder: Option<ClientId>,
    /// The name of the client that last held it or acted in it.
    pub driver: String,
    /// What a client that has handed the tab over asks of the person.
    pub handover: Option<String>,
    /// The person has pressed something here since the last tool call.
    pub person_acted_last: bool,
    /// Restored from an earlier run, and not loaded yet.
    pub is_dormant: bool,
    /// How many tool calls are acting on the page now.
    pub acting: usize,
    /// Held by a call for as long as it needs the page to itself.
    pub turn: Arc<tokio::sync::Mutex<()>>,
    pub title: String,
    pub favicon: Option<Arc<Bitmap>>,
    pub history: Vec<Url>,
    pub current: usize,
    /// Counts every change of the history, within a document or not.
    pub history_changes: u64,
    /// Counts the documents that the top frame has shown.
    pub documents: u64,
    /// The HTTP status of the document shown.
    pub status: Option<u16>,
    /// The latest navigation, finished or not.
    pub navigation: Option<Navigation>,
    pub loading: bool,
    pub animating: bool,
    pub declares_closed_roots: bool,
    pub crashed: Option<String>,
    /// The load that failed last, while the window should say so.
    pub failure: Option<Failure>,
    pub surface: Surface,
    pub zoom: f32,
    /// What the engine was last told, to tell it only of changes.
    pub view: Option<View>,
    pub prompt: Option<(PromptId, Prompt)>,
    /// Files waiting for the picker that a tool is about to open.
    pub upload: Option<Upload>,
    pub requests: BTreeMap<RequestId, OpenRequest>,
    pub latest_request: RequestId,
    pub parts: Parts,
    /// The download that has ended since the last action began, if one has.
    pub last_download: Option<Download>,
    pub console: Console,
    pub news: News,
    pub memory: PageMemory,
    pub trust: Trust,
}

#[derive(Clone)]
pub(crate) struct Navigation {
    pub number: u64,
    pub url: Url,
    pub phase: Phase,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Phase {
    Fetching,
    Answered(Response),
    Committed,
}

pub(crate) struct OpenRequest {
    pub url: Url,
    /// A script, style sheet or frame: something the page cannot be complete without.
    pub builds_page: bool,
}

pub(crate) enum Upload {
    Offered(Vec<PathBuf>),
    Taken,
    /// The picker takes one file, and several were offered.
    TooMany,
}

/// What has happened in a tab since the last result that mentioned it.
#[derive(Default)]
pub(crate) struct News {
    pub alert: Option<Dialog>,
    pub alerts: usize,
    pub opened: Vec<TabId>,
    pub downloads: Vec<Download>,
    pub blocked: Vec<String>,
    pub warnings: Vec<String>,
}

impl News {
    pub fn warn(&mut self, warning: impl Into<String>) {
        Self::note(&mut self.warnings, warning.into());
    }

    pub fn note<T: PartialEq>(list: &mut Vec<T>, item: T) {
        if list.len() < MAX_NEWS && !list.contains(&item) {
            list.push(item);
        }
    }

    pub fn note_download(&mut self, download: Download) {
        if self.downloads.len() == MAX_NEWS {
            self.downloads.remove(0);
        }
        self.downloads.push(download);
    }
}

impl Tab {
    pub fn new(id: TabId) -> Self {
        Self {
            id,
            opener: None,
            holder: None,
            driver: String::new(),
            handover: None,
            person_acted_last: false,
            is_dormant: false,
            acting: 0,
            turn: Arc::default(),
            title: String::new(),
            favicon: None,
            history: Vec::new(),
            current: 0,
            history_changes: 0,
            documents: 0,
            status: None,
            navigation: None,
            loading: false,
            animating: false,
            declares_closed_roots: false,
            crashed: None,
            failure: None,
            surface: Surface::default(),
            zoom: 1.0,
            view: None,
            prompt: None,
            upload: None,
            requests: BTreeMap::new(),
            latest_request: RequestId(0),
            parts: Parts::default(),
            last_download: None,
            console: Console::default(),
            news: News::default(),
            memory: PageMemory::default(),
            trust: Trust::new(id),
        }
    }

    pub fn url(&self) -> Option<&Url> {
        self.history.get(self.current)
    }

    pub fn address(&self) -> &str {
        self.url().map_or("about:blank", Url::as_str)
    }

    /// What is kept of it in the history, or to open it again.
    pub fn saved(&self) -> Option<SavedTab> {
        let url = self.url().filter(|url| ["http", "https", "file"].contains(&url.scheme()))?;
        Some(SavedTab { url: url.clone(), title: self.title.clone() })
    }

    pub fn navigations(&self) -> u64 {
        self.navigation.as_ref().map_or(0, |navigation| navigation.number)
    }

    /// Whether a new document has been asked for and may still come.
    pub fn is_navigating(&self) -> bool {
        self.navigation.as_ref().is_some_and(|navigation| {
            matches!(navigation.phase, Phase::Fetching | Phase::Answered(Response::Document { .. }))
        })
    }

    /// The dialog that has stopped the page, if one has.
    pub fn dialog(&self) -> Option<&Dialog> {
        match &self.prompt {
            Some((_, Prompt::Dialog(dialog))) => Some(dialog),
            _ => None,
        }
    }
}
