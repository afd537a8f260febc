//! A tab's history, the document that it shows, and the load that is under way.

use url::Url;

use crate::base::origin::Origin;
use crate::base::text::shorten;
use crate::engine::{Failure, Response};
use crate::storage::SavedTab;

const MAX_TITLE_CHARS: usize = 300;

#[derive(Default)]
pub(crate) struct Navigation {
    title: String,
    history: Vec<Url>,
    current: usize,
    history_changes: u64,
    documents: u64,
    loads: u64,
    status: Option<u16>,
    /// The latest load, finished or not.
    latest: Option<(Url, LoadPhase)>,
    requested: Option<Url>,
    is_loading: bool,
    /// The page's process says that it has loaded, and another that it has been committed. Either may be first.
    has_loaded_uncommitted: bool,
    empty_error: Option<u16>,
    pdfs: Vec<Url>,
    /// Restored from an earlier run and not loaded yet, or unloaded to save memory.
    is_dormant: bool,
    /// Whether the latest load was answered to a POST.
    is_posted: bool,
    declares_closed_roots: bool,
    crash: Option<String>,
    failure: Option<Failure>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum LoadPhase {
    Fetching,
    Answered(Response),
    Committed,
}

/// What a change of the history meant for the document.
pub(super) enum DocumentChange {
    None,
    /// One that was kept from earlier has come back, with no fetch.
    Restored,
    Loaded,
}

impl Navigation {
    pub(super) fn dormant(SavedTab { url, title, .. }: SavedTab) -> Self {
        Self { title, history: vec![url], is_dormant: true, ..Self::default() }
    }

    pub fn url(&self) -> Option<&Url> {
        self.history.get(self.current)
    }

    pub fn address(&self) -> &str {
        self.url().map_or("about:blank", Url::as_str)
    }

    pub fn origin(&self) -> Option<Origin> {
        Origin::of(self.url()?)
    }

    pub fn title(&self) -> &str {
        &self.title
    }

    pub fn set_title(&mut self, title: &str) {
        self.title = shorten(title, MAX_TITLE_CHARS);
    }

    pub fn history(&self) -> &[Url] {
        &self.history
    }

    /// The place in the history of the page that is shown.
    pub fn current(&self) -> usize {
        self.current
    }

    /// Counts every change of the history, within a document or not.
    pub fn history_changes(&self) -> u64 {
        self.history_changes
    }

    /// Counts the documents that the top frame has shown.
    pub fn documents(&self) -> u64 {
        self.documents
    }

    /// Counts the loads that have begun.
    pub fn loads(&self) -> u64 {
        self.loads
    }

    /// The HTTP status of the document that is shown.
    pub fn status(&self) -> Option<u16> {
        self.status
    }

    pub fn phase(&self) -> Option<&LoadPhase> {
        self.latest.as_ref().map(|(_, phase)| phase)
    }

    /// The address of a new document that has been asked for and may still come.
    pub fn destination(&self) -> Option<&Url> {
        match &self.latest {
            Some((url, LoadPhase::Fetching | LoadPhase::Answered(Response::Document { .. }))) => Some(url),
            _ => None,
        }
    }

    pub fn is_navigating(&self) -> bool {
        self.destination().is_some()
    }

    pub fn is_loading(&self) -> bool {
        self.is_loading
    }

    /// Whether the markup declares closed shadow roots, which no script sees being made.
    pub fn declares_closed_roots(&self) -> bool {
        self.declares_closed_roots
    }

    /// Why the tab crashed, if it has.
    pub fn crash(&self) -> Option<&str> {
        self.crash.as_deref()
    }

    /// The load that failed last, for as long as the window should say so.
    pub fn failure(&self) -> Option<&Failure> {
        self.failure.as_ref()
    }

    pub fn take_failure(&mut self) -> Option<Failure> {
        self.failure.take()
    }
    /// The address that the user or a client has asked for, until its page comes.
    pub fn requested(&self) -> Option<&Url> {
        self.destination().filter(|destination| self.requested.as_ref() == Some(destination))
    }

    pub(super) fn request(&mut self, url: Url) {
        self.requested = Some(url);
    }

    /// The status of a document that has no content to explain it.
    pub fn empty_error(&self) -> Option<u16> {
        self.empty_error
    }

    pub(super) fn set_empty_error(&mut self, status: u16) {
        self.empty_error = Some(status);
    }

    pub fn shows_pdf(&self) -> bool {
        let without_fragment = |url: &Url| url[..url::Position::AfterQuery].to_owned();
        self.url().is_some_and(|url| self.pdfs.iter().any(|pdf| without_fragment(pdf) == without_fragment(url)))
    }

    pub(super) fn pdf_shown(&mut self, url: Url) {
        self.pdfs.retain(|pdf| *pdf != url && self.history.contains(pdf));
        self.pdfs.push(url);
    }

    /// Whether it shows a page from the web, which a plain request for its address would bring back.
    pub(super) fn can_be_loaded_again(&self) -> bool {
        let is_shown = self.phase() == Some(&LoadPhase::Committed) && !self.is_loading && self.has_page();
        let is_on_web = self.url().is_some_and(|url| matches!(url.scheme(), "http" | "https"));
        is_shown && is_on_web && !self.is_posted
    }

    pub fn has_page(&self) -> bool {
        self.documents > 0 && !self.is_dormant && self.crash.is_none()
    }

    pub(super) fn unloaded(&mut self) {
        self.is_dormant = true;
    }

    pub(super) fn posted(&mut self) {
        self.is_posted = true;
    }

    /// The page to load, if the tab was dormant.
    pub(super) fn wake(&mut self) -> Option<Url> {
        if std::mem::take(&mut self.is_dormant) { self.url().cloned() } else { None }
    }

    pub(super) fn begin(&mut self, url: Url) {
        self.loads += 1;
        self.latest = Some((url, LoadPhase::Fetching));
        self.is_loading = true;
        self.is_posted = false;
        self.declares_closed_roots = false;
        self.has_loaded_uncommitted = false;
        self.empty_error = None;
        self.failure = None;
    }

    pub(super) fn answered(&mut self, response: Response) {
        if let Response::Failed(failure) = &response {
            self.failure = Some(failure.clone());
        }
        self.is_loading = matches!(response, Response::Document { .. });
        if let Some((_, phase)) = &mut self.latest {
            *phase = LoadPhase::Answered(response);
        }
    }

    pub(super) fn loaded(&mut self) {
        self.is_loading = self.is_navigating();
        self.has_loaded_uncommitted = matches!(self.phase(), Some(LoadPhase::Answered(Response::Document { .. })));
    }

    pub(super) fn closed_roots_declared(&mut self) {
        self.declares_closed_roots = true;
    }

    pub(super) fn crashed(&mut self, reason: &str) {
        self.crash = Some(shorten(reason, 200));
        self.answered(Response::Stopped);
    }

    pub(super) fn clear_crash(&mut self) {
        self.crash = None;
    }

    pub(super) fn set_history(&mut self, entries: Vec<Url>, current: usize) -> DocumentChange {
        // A move within one document looks the same. Counting one document too many does no harm.
        let is_restored = current != self.current && entries == self.history && !self.is_navigating();
        self.history = entries;
        self.current = current;
        self.history_changes += 1;
        if is_restored {
            self.documents += 1;
            self.status = None;
            self.empty_error = None;
            return DocumentChange::Restored;
        }
        let Some((url, phase)) = &mut self.latest else { return DocumentChange::None };
        self.status = match phase {
            LoadPhase::Answered(Response::Document { status }) => Some(*status),
            // What does not pass the proxy, such as a file, is never answered.
            LoadPhase::Fetching if self.history.get(current) == Some(url) => None,
            _ => return DocumentChange::None,
        };
        *phase = LoadPhase::Committed;
        self.documents += 1;
        self.crash = None;
        self.is_loading &= !self.has_loaded_uncommitted;
        DocumentChange::Loaded
    }
}
