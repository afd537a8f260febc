//! Saves a file that a page has made itself, which its script sends over in pieces.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::sync::mpsc;
use tokio_util::io::StreamReader;
use url::Url;

use super::exchange::Exchange;
use super::{Proxy, RequestInfo, download};

const MAX_AT_ONCE: usize = 32;
/// A page that has gone sends no more.
const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PageFile {
    id: u64,
    name: String,
    media_type: String,
    size: u64,
}

#[derive(Default)]
pub struct PageFiles(Mutex<HashMap<u64, mpsc::UnboundedSender<Bytes>>>);

impl Proxy {
    pub fn begin_page_file(
        self: &Arc<Self>,
        info: RequestInfo,
        page: &Url,
        PageFile { id, name, media_type, size }: PageFile,
    ) {
        let (sender, pieces) = mpsc::unbounded_channel::<Bytes>();
        let mut open = self.page_files.0.lock();
        open.retain(|_, sender| !sender.is_closed());
        let is_taken = open.len() < MAX_AT_ONCE;
        open.extend(is_taken.then_some((id, sender)));

        let pieces = futures_util::stream::try_unfold((pieces, size), move |(mut pieces, left)| async move {
            if left == 0 {
                return Ok(None);
            }
            let cause =
                if is_taken { "the page stopped sending it" } else { "the page is saving too many files at once" };
            let piece = tokio::time::timeout(TIMEOUT, pieces.recv())
                .await
                .ok()
                .flatten()
                .ok_or_else(|| io::Error::new(io::ErrorKind::TimedOut, cause))?;
            let left = left.saturating_sub(piece.len() as u64);
            Ok::<_, io::Error>(Some((piece, (pieces, left))))
        });
        let name = match usual_extension(&media_type) {
            Some(extension) if !name.contains('.') => {
                format!("{}.{extension}", if name.is_empty() { "download" } else { &name })
            }
            _ => name,
        };
        let url = Url::parse(&format!("blob:{}", page.origin().ascii_serialization())).unwrap_or_else(|_| page.clone());
        download::receive(
            Exchange::begin(self.clone(), &http::Method::GET, url, Some(info)),
            &name,
            Some(size),
            StreamReader::new(Box::pin(pieces)),
        );
    }

    pub fn continue_page_file(&self, id: u64, base64: &str) {
        let mut open = self.page_files.0.lock();
        if BASE64_STANDARD.decode(base64).ok().and_then(|piece| open.get(&id)?.send(piece.into()).ok()).is_none() {
            open.remove(&id);
        }
    }
}

fn usual_extension(media_type: &str) -> Option<&'static str> {
    let media_type: mime_guess::Mime = media_type.parse().ok()?;
    if media_type.subtype() == "octet-stream" {
        return None;
    }
    let known = mime_guess::get_mime_extensions_str(media_type.essence_str())?;
    // The list is in alphabetical order, with nothing to mark the usual one.
    let usual = known.iter().find(|extension| ["txt", media_type.subtype().as_str()].contains(extension));
    usual.or(known.first()).copied()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_with_no_extension_gets_its_types_usual_one() {
        let types =
            ["text/plain;charset=utf-8", "text/csv", "image/svg+xml", "text/calendar", "application/octet-stream", ""];
        assert_eq!(types.map(super::usual_extension), [Some("txt"), Some("csv"), Some("svg"), Some("ics"), None, None]);
    }
}
