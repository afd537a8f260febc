//! A Firefox profile's `cookies.sqlite` and `places.sqlite`.

use std::path::Path;

use super::database::DatabaseCopy;
use super::{Entries, bookmark, visited};
use crate::base::cookie::{Cookie, SameSite};
use crate::storage::{HistoryEntry, Visited};

/// Newer versions count an expiry in milliseconds. No cookie lasts until this many seconds, in the year 5138.
const MAX_SECONDS: i64 = 100_000_000_000;

pub(super) fn cookies(profile: &Path) -> Entries<Cookie> {
    let query = "SELECT name, value, host, path, expiry, isSecure, isHttpOnly, sameSite, originAttributes \
                 FROM moz_cookies";
    DatabaseCopy::of(&profile.join("cookies.sqlite"))?.rows(query, |row| {
        let (Ok(name), Ok(value)) = (row.get(0), row.get::<_, String>(1)) else { return Ok(Err("are not text")) };
        if !row.get::<_, String>(8)?.is_empty() {
            return Ok(Err("belong to a container, or to a site inside another"));
        }
        let (host, expiry, secure): (String, i64, bool) = (row.get(2)?, row.get(4)?, row.get(5)?);
        Ok(Ok(Cookie {
            name,
            value: value.into(),
            host_only: !host.starts_with('.'),
            domain: host.trim_start_matches('.').to_owned(),
            path: row.get(3)?,
            secure,
            http_only: row.get(6)?,
            same_site: match row.get(7)? {
                // Older versions write 0 also where the site said nothing.
                0 if secure => Some(SameSite::None),
                1 => Some(SameSite::Lax),
                2 => Some(SameSite::Strict),
                _ => None,
            },
            expires: Some(if expiry > MAX_SECONDS { expiry / 1000 } else { expiry }),
        }))
    })
}

pub(super) fn bookmarks(profile: &Path) -> Entries<HistoryEntry> {
    // Tags are folders too, which repeat the bookmarks.
    let query = "WITH RECURSIVE folders(id, path) AS (
            SELECT id, '' FROM moz_bookmarks
            WHERE guid IN ('menu________', 'toolbar_____', 'unfiled_____', 'mobile______')
            UNION ALL
            SELECT child.id, iif(path = '', '', path || ' / ') || coalesce(child.title, '')
            FROM moz_bookmarks AS child JOIN folders ON child.parent = folders.id WHERE child.type = 2
        )
        SELECT url, coalesce(mark.title, ''), path, coalesce(mark.dateAdded, 0) / 1000000
        FROM moz_bookmarks AS mark JOIN folders ON mark.parent = folders.id JOIN moz_places ON moz_places.id = mark.fk";
    DatabaseCopy::of(&profile.join("places.sqlite"))?
        .rows(query, |row| Ok(bookmark(&row.get::<_, String>(0)?, row.get(1)?, row.get(2)?, row.get(3)?)))
}

pub(super) fn history(profile: &Path) -> Entries<Visited> {
    let query = "SELECT url, title, visit_count, last_visit_date / 1000000 FROM moz_places \
                 WHERE NOT hidden AND last_visit_date IS NOT NULL";
    DatabaseCopy::of(&profile.join("places.sqlite"))?.rows(query, visited)
}
