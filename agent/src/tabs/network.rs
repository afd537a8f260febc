//! The requests that a tab has open, and its latest download.

use std::collections::BTreeMap;
use std::time::Duration;

use url::Url;

use super::subresources::Subresources;
use crate::engine::{Download, RequestId};

#[derive(Default)]
pub(crate) struct NetworkActivity {
    open: BTreeMap<RequestId, OpenRequest>,
    latest: RequestId,
    subresources: Subresources,
    /// The blocking request that the proxy finished last, which the page may not have yet.
    last_fetched: Option<(RequestId, Url)>,
    last_download: Option<Download>,
}

struct OpenRequest {
    url: Url,
    /// It is for a script, a style sheet or a frame, without which the page is not complete.
    is_blocking: bool,
}

impl NetworkActivity {
    pub fn open_urls(&self) -> impl Iterator<Item = &Url> {
        self.open.values().map(|request| &request.url)
    }

    pub fn is_idle(&self) -> bool {
        self.open.is_empty()
    }

    pub fn latest_request(&self) -> RequestId {
        self.latest
    }

    pub fn is_open(&self, id: RequestId) -> bool {
        self.open.contains_key(&id)
    }

    pub fn has_open_after(&self, since: RequestId) -> bool {
        self.open.keys().any(|id| *id > since)
    }

    pub fn has_blocking_after(&self, since: RequestId) -> bool {
        self.open.iter().any(|(id, request)| *id > since && request.is_blocking)
    }

    pub fn last_fetched_after(&self, since: RequestId) -> Option<&Url> {
        self.last_fetched.as_ref().filter(|(id, _)| *id > since).map(|(_, url)| url)
    }

    pub fn subresources_requested(&self) -> u64 {
        self.subresources.count()
    }

    /// For how much longer a subresource that the page has asked for may yet reach the proxy.
    pub fn time_in_transit(&self) -> Duration {
        self.subresources.time_in_transit()
    }

    /// The download that has ended since the last action or navigation began.
    pub fn last_download(&self) -> Option<&Download> {
        self.last_download.as_ref()
    }

    pub fn forget_download(&mut self) {
        self.last_download = None;
    }

    pub(super) fn download_ended(&mut self, download: Download) {
        self.last_download = Some(download);
    }

    pub(super) fn subresource_requested(&mut self) {
        self.subresources.requested();
    }

    pub(super) fn request_started(&mut self, id: RequestId, url: Url, is_blocking: bool) {
        if is_blocking {
            self.subresources.reached_proxy();
        }
        self.latest = self.latest.max(id);
        self.open.insert(id, OpenRequest { url, is_blocking });
    }

    pub(super) fn request_ended(&mut self, id: RequestId) {
        if let Some(OpenRequest { url, is_blocking: true }) = self.open.remove(&id) {
            self.last_fetched = Some((id, url));
        }
    }

    /// A new document does not wait for what the last one left open.
    pub(super) fn forget_requests(&mut self) {
        self.open.clear();
    }
}
