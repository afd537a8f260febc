//! What has happened in a tab since the last result about it.

use url::Url;

use crate::base::ids::TabId;
use crate::base::text::shorten;
use crate::engine::{Dialog, Download};

/// How many events of each kind wait for the next result.
const MAX_PENDING: usize = 10;

#[derive(Default)]
pub(crate) struct PendingEvents(TabEvents);

#[derive(Default)]
pub(crate) struct TabEvents {
    /// The last alert that was closed, and how many there were.
    pub alert: Option<Dialog>,
    pub alerts: usize,
    pub opened: Vec<TabId>,
    pub downloads: Vec<Download>,
    pub blocked: Vec<String>,
    pub warnings: Vec<String>,
}

impl PendingEvents {
    pub fn take(&mut self) -> TabEvents {
        std::mem::take(&mut self.0)
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        push_distinct(&mut self.0.warnings, warning.into());
    }

    pub fn opened(&self) -> &[TabId] {
        &self.0.opened
    }

    pub(super) fn forget_tab(&mut self, id: TabId) {
        self.0.opened.retain(|opened| *opened != id);
    }

    pub fn last_download(&self) -> Option<&Download> {
        self.0.downloads.last()
    }

    pub fn push_download(&mut self, download: Download) {
        if self.0.downloads.len() == MAX_PENDING {
            self.0.downloads.remove(0);
        }
        self.0.downloads.push(download);
    }

    pub fn pop_download(&mut self) {
        self.0.downloads.pop();
    }

    pub(super) fn alert_closed(&mut self, alert: Dialog) {
        self.0.alert = Some(alert);
        self.0.alerts += 1;
    }

    pub(super) fn tab_opened(&mut self, id: TabId) {
        push_distinct(&mut self.0.opened, id);
    }

    pub(super) fn request_blocked(&mut self, url: &Url) {
        push_distinct(&mut self.0.blocked, shorten(url.as_str(), 200));
    }
}

/// Adds `item` unless the list has it or is full.
pub(super) fn push_distinct<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if list.len() < MAX_PENDING && !list.contains(&item) {
        list.push(item);
    }
}
