//! A site on loopback that serves pages given as text, and folders.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use hermes_tests::{Answer, Site};

/// Bodies by path. A path's extension gives its type; with none, it is JSON if it reads as that, else HTML.
pub type Pages = BTreeMap<String, String>;

/// The first of `folders` that has a file serves it.
pub fn serve(pages: Pages, folders: Vec<PathBuf>) -> Site {
    let site = Site::start("http://127.0.0.1");
    site.handle_others(move |request| {
        let path = percent_encoding::percent_decode_str(&request.path).decode_utf8_lossy();
        match pages.get(&*path).map(|page| page.clone().into_bytes()).or_else(|| read_file(&folders, &path)) {
            Some(body) => {
                let content_type = content_type(&path, &body);
                Answer::new(200, body).header("content-type", &content_type)
            }
            None => Answer::new(404, ""),
        }
    });
    site
}

fn content_type(path: &str, body: &[u8]) -> String {
    let kind = match mime_guess::from_path(path).first_raw() {
        Some(kind) => kind,
        None if serde_json::from_slice::<serde_json::Value>(body).is_ok() => "application/json",
        None => "text/html",
    };
    let charset = if kind.starts_with("text/") { "; charset=utf-8" } else { "" };
    format!("{kind}{charset}")
}

fn read_file(folders: &[PathBuf], path: &str) -> Option<Vec<u8>> {
    let relative = inside(path.trim_start_matches('/'))?;
    let relative = if path.ends_with('/') { relative.join("index.html") } else { relative.to_owned() };
    folders.iter().find_map(|folder| std::fs::read(folder.join(&relative)).ok())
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
