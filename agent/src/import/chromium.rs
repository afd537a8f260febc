//! The `Cookies`, `Bookmarks` and `History` of a profile of Chromium, or of a browser built on it.

use std::path::Path;

use anyhow::Context;
use serde_json::Value;

use super::chromium_key::CookieKeys;
use super::database::DatabaseCopy;
use super::{Entries, bookmark, visited};
use crate::base::cookie::{Cookie, SameSite};
use crate::storage::{HistoryEntry, Visited};

/// Chromium counts microseconds from the year 1601.
const SECONDS_BEFORE_1970: i64 = 11_644_473_600;

fn unix_time(microseconds: i64) -> i64 {
    microseconds / 1_000_000 - SECONDS_BEFORE_1970
}

pub(super) fn cookies(profile: &Path) -> Entries<Cookie> {
    let file = Some(profile.join("Network/Cookies")).filter(|file| file.exists());
    let query = "SELECT name, value, encrypted_value, host_key, path, is_secure, is_httponly, samesite, expires_utc, \
                 top_frame_site_key FROM cookies";
    let keys = CookieKeys::of(profile);
    DatabaseCopy::of(&file.unwrap_or(profile.join("Cookies")))?.rows(query, |row| {
        if !row.get::<_, String>(9)?.is_empty() {
            return Ok(Err("belong to a site inside another"));
        }
        let (host, encrypted, expires): (String, _, i64) = (row.get(3)?, row.get_ref(2)?.as_bytes()?, row.get(8)?);
        let value = if encrypted.is_empty() { Ok(row.get(1)?) } else { keys.decrypt(encrypted, &host) };
        let value = match value {
            Ok(value) => value,
            Err(why) => return Ok(Err(why)),
        };
        Ok(Ok(Cookie {
            name: row.get(0)?,
            value: value.into(),
            host_only: !host.starts_with('.'),
            domain: host.trim_start_matches('.').to_owned(),
            path: row.get(4)?,
            secure: row.get(5)?,
            http_only: row.get(6)?,
            same_site: match row.get(7)? {
                0 => Some(SameSite::None),
                1 => Some(SameSite::Lax),
                2 => Some(SameSite::Strict),
                _ => None,
            },
            expires: (expires != 0).then(|| unix_time(expires)),
        }))
    })
}

pub(super) fn bookmarks(profile: &Path) -> Entries<HistoryEntry> {
    let mut found = Vec::new();
    // The second holds those of a signed-in account. Neither is written until it has a bookmark.
    for file in ["Bookmarks", "AccountBookmarks"].map(|name| profile.join(name)).iter().filter(|file| file.exists()) {
        let json: Value =
            serde_json::from_slice(&std::fs::read(file)?).with_context(|| format!("{} is damaged", file.display()))?;
        for root in json["roots"].as_object().into_iter().flat_map(|roots| roots.values()) {
            collect(root, &[], &mut found);
        }
    }
    anyhow::ensure!(
        !found.is_empty() || !profile.join("EncryptedBookmarks2").exists() || profile.join("Bookmarks").exists(),
        "they are encrypted. Export them as HTML, and import that file under Bookmarks"
    );
    Ok(found)
}

fn collect(folder: &Value, path: &[&str], found: &mut Vec<Result<HistoryEntry, &'static str>>) {
    for child in folder["children"].as_array().into_iter().flatten() {
        let name = child["name"].as_str().unwrap_or_default();
        let added = child["date_added"].as_str().and_then(|time| time.parse().ok()).map_or(0, unix_time);
        match child["url"].as_str() {
            Some(url) => found.push(bookmark(url, name.to_owned(), path.join(" / "), added)),
            None => collect(child, &[path, &[name]].concat(), found),
        }
    }
}

pub(super) fn history(profile: &Path) -> Entries<Visited> {
    let query = format!(
        "SELECT url, title, visit_count, last_visit_time / 1000000 - {SECONDS_BEFORE_1970} FROM urls \
         WHERE NOT hidden AND last_visit_time > 0"
    );
    DatabaseCopy::of(&profile.join("History"))?.rows(&query, visited)
}
