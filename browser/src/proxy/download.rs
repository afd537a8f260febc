//! Saves a response that is a file rather than a page.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use hermes_agent::engine::{Download, DownloadBehavior, DownloadState, Event, InspectedEvent};
use http::{HeaderMap, Response, header};
use percent_encoding::percent_decode_str;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::body::{self, Body};
use super::exchange::Exchange;
use super::{Proxy, RequestInfo};

const PROGRESS_EVERY: Duration = Duration::from_millis(200);
/// Within every file system's limit, with room for a number.
const MAX_NAME_BYTES: usize = 200;

pub fn is_download(response: &Response<Body>, is_asked_for: bool) -> bool {
    let media_type = body::media_type(response.headers());
    let is_attachment = disposition(response.headers()).to_ascii_lowercase().starts_with("attachment");
    let is_shown = body::is_shown_by_servo(&media_type)
        || (media_type.starts_with("text/")
            && !["text/csv", "text/calendar", "text/vcard"].contains(&media_type.as_str()));
    let length = response.headers().get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    let is_shown = is_shown && !(media_type == body::PDF && length > Some(crate::pdf::MAX_BYTES));
    response.status().is_success()
        && ![204, 205].contains(&response.status().as_u16())
        && (is_asked_for || is_attachment || !is_shown)
}

/// `linked_name` is the page's suggestion, which the server's outranks.
pub fn start(exchange: Exchange, response: Response<Body>, linked_name: &str) {
    let (mut head, body) = response.into_parts();
    let reader = body::decoded(&mut head.headers, body);
    let total = head.headers.get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    let name = offered_name(&disposition(&head.headers), linked_name, &exchange.url);
    receive(exchange, &name, total, reader);
}

pub fn receive(
    exchange: Exchange,
    name: &str,
    total: Option<u64>,
    reader: impl AsyncRead + Send + Unpin + 'static,
) -> JoinHandle<()> {
    let behavior = exchange.info.as_ref().and_then(|info| info.downloads.clone());
    let began = InspectedEvent::DownloadBegan { id: exchange.id, url: exchange.url.clone(), name: safe_name(name) };
    exchange.emit(Event::Inspected(began));
    let (folder, name) = match &behavior {
        Some(DownloadBehavior::Save { folder, prefix }) => {
            (folder.clone(), prefix.as_ref().map_or(safe_name(name), |prefix| format!("{prefix}{}", exchange.id.0)))
        }
        _ => (
            exchange.proxy.policy().downloads.clone().unwrap_or_else(|| exchange.proxy.downloads.clone()),
            safe_name(name),
        ),
    };
    let mut download = Download {
        id: exchange.id,
        url: exchange.url.clone(),
        path: folder.join(name),
        bytes: 0,
        total,
        state: DownloadState::Running,
    };
    let cancel = CancellationToken::new();
    if behavior == Some(DownloadBehavior::Deny) {
        cancel.cancel();
    }
    exchange.proxy.running_downloads.lock().insert(exchange.id, cancel.clone());
    exchange.emit(Event::Download(download.clone()));
    tokio::spawn(async move {
        download.state = match cancel.run_until_cancelled(save(&exchange, &mut download, &folder, reader)).await {
            None => DownloadState::Failed("it was cancelled".to_owned()),
            Some(Ok(())) => DownloadState::Complete,
            Some(Err(error)) if matches!(error.kind(), io::ErrorKind::Other | io::ErrorKind::UnexpectedEof) => {
                DownloadState::Failed("the connection broke before it was whole".to_owned())
            }
            Some(Err(error)) => DownloadState::Failed(error.to_string()),
        };
        exchange.proxy.running_downloads.lock().remove(&exchange.id);
        exchange.emit(Event::Download(download));
    })
}

impl Proxy {
    /// Puts bytes that the browser has already among the downloads.
    pub fn save_file(self: &Arc<Self>, info: RequestInfo, url: Url, name: &str, bytes: Bytes) -> JoinHandle<()> {
        let exchange = Exchange::begin(self.clone(), &http::Method::GET, url, Some(info));
        receive(exchange, name, Some(bytes.len() as u64), io::Cursor::new(bytes))
    }

    /// Servo hands a PDF over without the headers that name it.
    pub(super) fn note_pdf(&self, url: &Url, headers: &HeaderMap) {
        const MAX_NOTED: usize = 32;
        let mut noted = self.last_pdfs.lock();
        noted.insert(0, (url.clone(), disposition(headers)));
        noted.truncate(MAX_NOTED);
    }

    pub fn name_of_pdf(&self, url: &Url) -> String {
        let noted = self.last_pdfs.lock().extract_if(.., |(noted, _)| url.as_str().starts_with(noted.as_str())).next();
        let name = offered_name(&noted.map(|(_, disposition)| disposition).unwrap_or_default(), "", url);
        match safe_name(if name.is_empty() { "document" } else { &name }) {
            name if name.to_lowercase().ends_with(".pdf") => name,
            name => name + ".pdf",
        }
    }
}

/// The file gets its name only when it is whole, so a broken transfer leaves nothing that looks it.
async fn save(
    exchange: &Exchange,
    download: &mut Download,
    folder: &Path,
    mut reader: impl AsyncRead + Unpin,
) -> io::Result<()> {
    tokio::fs::create_dir_all(folder).await?;
    let (file, mut partial) = tempfile::Builder::new().prefix(".").suffix(".part").tempfile_in(folder)?.into_parts();
    let (mut file, mut chunk, mut reported) = (tokio::fs::File::from_std(file), vec![0; 256 << 10], Instant::now());
    while let length @ 1.. = reader.read(&mut chunk).await? {
        file.write_all(&chunk[..length]).await?;
        download.bytes += length as u64;
        if reported.elapsed() > PROGRESS_EVERY {
            reported = Instant::now();
            exchange.emit(Event::Download(download.clone()));
        }
    }
    file.flush().await?;
    for number in 0.. {
        let path = numbered(&download.path, number);
        match partial.persist_noclobber(&path) {
            Ok(()) => {
                download.path = path;
                break;
            }
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => partial = taken.path,
            Err(failure) => return Err(failure.error),
        }
    }
    Ok(())
}

fn disposition(headers: &HeaderMap) -> String {
    headers
        .get(header::CONTENT_DISPOSITION)
        .map(|given| String::from_utf8_lossy(given.as_bytes()).trim().to_owned())
        .unwrap_or_default()
}

fn offered_name(disposition: &str, linked_name: &str, url: &Url) -> String {
    let parameter = |name: &str| {
        let value = disposition[disposition.to_ascii_lowercase().find(name)? + name.len()..].trim_start();
        value.strip_prefix('"').map_or_else(|| value.split(';').next(), |quoted| quoted.split('"').next())
    };
    let extended = parameter("filename*=").and_then(|value| value.splitn(3, '\'').last());
    match extended.or(parameter("filename=")) {
        None if !linked_name.is_empty() => linked_name.to_owned(),
        name => percent_decode_str(name.or(url.path_segments().and_then(Iterator::last)).unwrap_or_default())
            .decode_utf8_lossy()
            .into_owned(),
    }
}

/// A name that stays in its folder, hides nothing, and is legal on every system.
fn safe_name(offered: &str) -> String {
    let last = offered.rsplit(['/', '\\']).next().unwrap_or_default();
    // These reverse the letters after them, which can make one extension look like another.
    let is_bidi_control = |character: char| matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let options = sanitize_filename::Options { windows: false, truncate: false, replacement: "_" };
    let name = sanitize_filename::sanitize_with_options(last.trim_matches('.').replace(is_bidi_control, "_"), options);
    let name = name.trim_matches(|character: char| character == '.' || character.is_whitespace());
    let (stem, extension) = name
        .rsplit_once('.')
        .filter(|(_, extension)| extension.len() <= 16)
        .map_or((name, String::new()), |(stem, extension)| (stem, format!(".{extension}")));
    let stem = &stem[..stem.floor_char_boundary(MAX_NAME_BYTES)];
    let for_windows = sanitize_filename::OptionsForCheck { windows: true, truncate: false };
    let is_device = !sanitize_filename::is_sanitized_with_options(name, for_windows);
    match stem {
        "" => "download".to_owned(),
        _ if is_device => format!("_{stem}{extension}"),
        _ => format!("{stem}{extension}"),
    }
}

fn numbered(path: &Path, number: u32) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let split = name.rfind(".tar.").or(name.rfind('.')).unwrap_or(name.len());
    if number == 0 {
        path.to_owned()
    } else {
        path.with_file_name(format!("{} ({number}){}", &name[..split], &name[split..]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_chooses_the_name_but_not_the_place() {
        let url = Url::parse("https://a.test/files/%ED%91%9C.csv?x=1").unwrap();
        for (disposition, name) in [
            ("", "표.csv"),
            ("attachment; filename=\"../../r.bin\"", "r.bin"),
            ("attachment; FileName=a b.txt; size=3", "a b.txt"),
            ("attachment; filename=\"x\"; filename*=UTF-8''%E7%8C%AB%2F..%2F%E7%8C%AB.png", "猫.png"),
            ("attachment; filename=\"..\\.bashrc\"", "bashrc"),
            ("attachment; filename=\"a\u{202e}gnp.exe\"", "a_gnp.exe"),
            ("attachment; filename=NUL.txt", "_NUL.txt"),
            ("attachment; filename=..", "download"),
            ("attachment; filename*=UTF-8''Ann's%20CV.pdf", "Ann's CV.pdf"),
            ("attachment; filename=com.example.app.apk", "com.example.app.apk"),
        ] {
            assert_eq!(safe_name(&offered_name(disposition, "", &url)), name);
        }
        assert_eq!(numbered(Path::new("d/a.tar.gz"), 2), Path::new("d/a (2).tar.gz"));
    }
}
