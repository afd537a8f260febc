//! A web server on loopback, for pages given as text and for folders. It remembers what it was asked.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;

use crate::RUNTIME;

/// Bodies by path. A path's extension gives its type; with none, it is JSON if it reads as that, else HTML.
pub type Pages = BTreeMap<String, String>;

pub struct Site {
    pub origin: String,
    content: Arc<Content>,
    server: tokio::task::JoinHandle<std::io::Result<()>>,
}

#[derive(Clone)]
pub struct Request {
    /// Such as `POST /pets?name=Rex`.
    pub line: String,
    pub body: String,
}

struct Content {
    pages: Pages,
    /// The first that has a file serves it.
    folders: Vec<PathBuf>,
    requests: Mutex<Vec<Request>>,
}

impl Site {
    pub fn start(pages: Pages, folders: Vec<PathBuf>) -> anyhow::Result<Self> {
        let listener = RUNTIME.block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))?;
        let origin = format!("http://{}", listener.local_addr()?);
        let content = Arc::new(Content { pages, folders, requests: Mutex::default() });
        let router = axum::Router::new().fallback(respond).with_state(content.clone());
        Ok(Self { origin, content, server: RUNTIME.spawn(axum::serve(listener, router).into_future()) })
    }

    pub fn requests(&self) -> Vec<Request> {
        self.content.requests.lock().clone()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn respond(State(content): State<Arc<Content>>, method: Method, uri: Uri, body: Bytes) -> Response {
    let request = Request { line: format!("{method} {uri}"), body: String::from_utf8_lossy(&body).into_owned() };
    content.requests.lock().push(request);
    let path = percent_encoding::percent_decode_str(uri.path()).decode_utf8_lossy();
    let Some(body) = content.pages.get(&*path).map(|page| page.clone().into_bytes()).or_else(|| content.file(&path))
    else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let is_json = || serde_json::from_slice::<serde_json::Value>(&body).is_ok();
    let kind = match mime_guess::from_path(&*path).first_raw() {
        Some(kind) => kind,
        None if is_json() => "application/json",
        None => "text/html",
    };
    let charset = if kind.starts_with("text/") { "; charset=utf-8" } else { "" };
    ([(header::CONTENT_TYPE, format!("{kind}{charset}"))], body).into_response()
}

impl Content {
    fn file(&self, path: &str) -> Option<Vec<u8>> {
        let relative = inside(path.trim_start_matches('/'))?;
        let relative = if path.ends_with('/') { relative.join("index.html") } else { relative.to_owned() };
        self.folders.iter().find_map(|folder| std::fs::read(folder.join(&relative)).ok())
    }
}

/// The path, if joining it to a folder stays in that folder.
pub fn inside(path: &str) -> Option<&Path> {
    Some(Path::new(path)).filter(|path| path.components().all(|part| matches!(part, Component::Normal(_))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_cannot_leave_its_folder() {
        assert!(inside("a/b.js").is_some());
        assert!(["../a", "a/../../b", "/etc"].into_iter().all(|path| inside(path).is_none()));
    }
}
