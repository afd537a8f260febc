//! `history.sqlite`: the history and the bookmarks.

use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode, params, params_from_iter};
use rusqlite_migration::{M, Migrations};
use url::Url;

use crate::base::profile::Profile;
use crate::base::stored;
use crate::base::stored::StoreError;

const FILE: &str = "library.sqlite";
/// The format's version is the number of these. Add to the list; never edit it.
const MIGRATIONS: &[M] = &[M::up(
    "CREATE TABLE history (url TEXT PRIMARY KEY, title TEXT NOT NULL, visits INTEGER NOT NULL, time INTEGER NOT NULL);
     CREATE INDEX history_by_time ON history (time);
     CREATE TABLE bookmarks (url TEXT PRIMARY KEY, title TEXT NOT NULL, folder TEXT NOT NULL, time INTEGER NOT NULL);",
)];
const MAX_HISTORY: i64 = 100_000;
const MAX_URL_BYTES: usize = 4000;

pub struct HistoryDb {
    path: PathBuf,
    connection: Mutex<Connection>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct HistoryEntry {
    pub url: String,
    pub title: String,
    /// A bookmark's folders, joined by " / ".
    pub folder: String,
    /// Of the last visit, or of the bookmark's making, in seconds since 1970.
    pub time: i64,
    pub is_bookmark: bool,
}

/// A page in another browser's history.
pub struct Visited {
    pub url: String,
    pub title: String,
    pub visits: i64,
    pub time: i64,
}

/// Which entries to look among, and in what order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    History,
    Bookmarks,
    /// Both, the likeliest to be wanted first.
    Favourites,
}

impl HistoryDb {
    /// The database, and what to tell the user if the file was damaged.
    pub fn open(profile: &Profile) -> Result<(Self, Option<String>), StoreError> {
        let path = profile.file(FILE);
        let mut notice = None;
        match inspect(&path) {
            Ok((version, _)) if version > MIGRATIONS.len() as i64 => {
                stored::check_version(&path, version, MIGRATIONS.len() as i64)?
            }
            Ok((_, verdict)) if verdict == "ok" => {}
            Ok((_, problem)) => notice = Some(set_aside(&path, &problem)?),
            Err(error)
                if matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)) =>
            {
                notice = Some(set_aside(&path, &error)?)
            }
            Err(error) => return Err(failure(&path, error)),
        }
        let mut connection = Connection::open(&path).map_err(|error| failure(&path, error))?;
        Migrations::from_slice(MIGRATIONS).to_latest(&mut connection).map_err(|error| failure(&path, error))?;
        let history = Self { path, connection: Mutex::new(connection) };
        history.with(|connection| {
            connection
                .execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")?;
            connection.execute(
                "DELETE FROM history WHERE time < (SELECT time FROM history ORDER BY time DESC LIMIT 1 OFFSET ?)",
                [MAX_HISTORY],
            )
        })?;
        Ok((history, notice))
    }

    fn with<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T, StoreError> {
        work(&mut self.connection.lock()).map_err(|error| failure(&self.path, error))
    }

    /// `is_new` counts a visit; otherwise only the title has changed.
    pub fn record_visit(&self, url: &Url, title: &str, is_new: bool) -> Result<(), StoreError> {
        if url.as_str().len() > MAX_URL_BYTES {
            return Ok(());
        }
        let sql = "INSERT INTO history VALUES (?1, ?2, 1, unixepoch()) ON CONFLICT DO UPDATE SET title = iif(?2 = '', \
                   title, ?2), visits = visits + ?3, time = iif(?3, unixepoch(), time)";
        self.with(|connection| connection.execute(sql, params![url.as_str(), title, is_new])).map(drop)
    }

    /// The places whose address, title or folder holds every word of `query`.
    pub fn search(&self, source: Source, query: &str, limit: usize) -> Result<Vec<HistoryEntry>, StoreError> {
        let (source, order) = match source {
            Source::History => {
                ("SELECT url, title, '' AS folder, time, 0 AS marked, rowid AS id FROM history", "time DESC, id DESC")
            }
            Source::Bookmarks => ("SELECT url, title, folder, time, 1 AS marked FROM bookmarks", "folder, time DESC"),
            Source::Favourites => (
                "SELECT url, title, folder, time, 1 AS marked, 5 + coalesce((SELECT visits FROM history WHERE \
                 history.url = bookmarks.url), 0) AS score FROM bookmarks
                 UNION ALL SELECT url, title, '', time, 0, visits * 30.0 / (30 + (unixepoch() - time) / 86400) FROM \
                 history WHERE url NOT IN (SELECT url FROM bookmarks)",
                "score DESC, time DESC",
            ),
        };
        let words: Vec<_> = query.split_whitespace().take(10).collect();
        let conditions = " AND instr(lower(url || ' ' || title || ' ' || folder), lower(?))".repeat(words.len());
        let sql = format!(
            "SELECT url, title, folder, time, marked FROM ({source}) WHERE true{conditions} ORDER BY {order} LIMIT \
             {limit}"
        );
        self.with(|connection| {
            let entry = |row: &rusqlite::Row| {
                Ok(HistoryEntry {
                    url: row.get(0)?,
                    title: row.get(1)?,
                    folder: row.get(2)?,
                    time: row.get(3)?,
                    is_bookmark: row.get(4)?,
                })
            };
            connection.prepare_cached(&sql)?.query_map(params_from_iter(words), entry)?.collect()
        })
    }

    pub fn is_bookmarked(&self, url: &str) -> bool {
        self.with(|connection| connection.prepare_cached("SELECT 1 FROM bookmarks WHERE url = ?")?.exists([url]))
            .unwrap_or(false)
    }

    /// Gives `false`, and changes nothing, if another bookmark has the new address.
    pub fn edit_bookmark(&self, url: &str, edited: &HistoryEntry) -> Result<bool, StoreError> {
        let sql = "UPDATE OR IGNORE bookmarks SET url = ?, title = ?, folder = ? WHERE url = ?";
        self.with(|connection| connection.execute(sql, [&*edited.url, &edited.title, &edited.folder, url]))
            .map(|rows| rows > 0)
    }

    /// Differs once anything has been written, here or by another process, so that a list knows when to read again.
    pub fn revision(&self) -> (u64, i64) {
        let connection = self.connection.lock();
        (connection.total_changes(), connection.query_row("PRAGMA data_version", [], |row| row.get(0)).unwrap_or(0))
    }

    /// Gives how many of them were new. Those that were not are left as they are.
    pub fn add_bookmarks(&self, bookmarks: &[HistoryEntry]) -> Result<usize, StoreError> {
        self.with(|connection| {
            let transaction = connection.transaction()?;
            let mut added = 0;
            for HistoryEntry { url, title, folder, time, .. } in bookmarks {
                added += transaction
                    .prepare_cached("INSERT OR IGNORE INTO bookmarks VALUES (?, ?, ?, ?)")?
                    .execute(params![url, title, folder, time])?;
            }
            transaction.commit().map(|()| added)
        })
    }

    /// Adding the same again changes nothing.
    pub fn add_history(&self, pages: &[Visited]) -> Result<(), StoreError> {
        let sql = "INSERT INTO history VALUES (?1, ?2, ?3, ?4) \
                   ON CONFLICT DO UPDATE SET visits = max(visits, ?3), time = max(time, ?4)";
        self.with(|connection| {
            let transaction = connection.transaction()?;
            for Visited { url, title, visits, time } in pages {
                transaction.prepare_cached(sql)?.execute(params![url, title, visits, time])?;
            }
            transaction.commit()
        })
    }

    pub fn remove(&self, source: Source, url: &str) -> Result<(), StoreError> {
        let sql = if source == Source::Bookmarks {
            "DELETE FROM bookmarks WHERE url = ?"
        } else {
            "DELETE FROM history WHERE url = ?"
        };
        self.with(|connection| connection.execute(sql, [url])).map(drop)
    }

    pub fn clear_history(&self) -> Result<(), StoreError> {
        self.with(|connection| connection.execute_batch("DELETE FROM history; PRAGMA wal_checkpoint(TRUNCATE)"))
    }
}

/// The file's version, and SQLite's verdict on it.
fn inspect(path: &Path) -> rusqlite::Result<(i64, String)> {
    let connection = Connection::open(path)?;
    Ok((
        connection.query_row("PRAGMA user_version", [], |row| row.get(0))?,
        connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?,
    ))
}

fn set_aside(path: &Path, problem: &dyn std::fmt::Display) -> Result<String, StoreError> {
    // Its log must not be played into the new file.
    let log = path.with_file_name(format!("{FILE}-wal"));
    if log.exists() {
        stored::set_aside(&log, problem)?;
    }
    stored::set_aside(path, problem)
}

fn failure(path: &Path, error: impl std::error::Error + Send + Sync + 'static) -> StoreError {
    StoreError::io(path)(std::io::Error::other(error))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn profile() -> (tempfile::TempDir, Profile) {
        let dir = tempfile::tempdir().unwrap();
        let profile = Profile::open(dir.path()).unwrap();
        (dir, profile)
    }

    #[test]
    fn entries_are_found_by_any_of_their_words_and_ranked_by_use() {
        let (_dir, profile) = profile();
        let (history, _) = HistoryDb::open(&profile).unwrap();
        for (url, title) in [("https://a.test/", "Tide 표"), ("https://b.test/", "Tide 100%"), ("https://a.test/", "")]
        {
            history.record_visit(&url.parse().unwrap(), title, true).unwrap();
        }
        let titles = |query| {
            history
                .search(Source::Favourites, query, 9)
                .unwrap()
                .into_iter()
                .map(|entry| entry.title)
                .collect::<Vec<_>>()
        };
        assert_eq!(titles("TIDE"), ["Tide 표", "Tide 100%"]);
        assert_eq!(titles("표 a.test"), ["Tide 표"]);
        assert_eq!(titles("%"), ["Tide 100%"]);
        assert!(titles("' OR 1").is_empty());
        history.clear_history().unwrap();
        assert!(titles("").is_empty());
    }

    #[test]
    fn a_damaged_file_is_set_aside_and_a_newer_one_refused() {
        let (_dir, profile) = profile();
        std::fs::write(profile.file(FILE), "not a database, but long enough to be looked at").unwrap();
        assert!(HistoryDb::open(&profile).unwrap().1.unwrap().contains("library.sqlite.damaged-1"));

        Connection::open(profile.file(FILE)).unwrap().execute_batch("PRAGMA user_version = 99").unwrap();
        let before = std::fs::read(profile.file(FILE)).unwrap();
        assert!(matches!(HistoryDb::open(&profile), Err(StoreError::Newer { found: 99, .. })));
        assert_eq!(std::fs::read(profile.file(FILE)).unwrap(), before);
    }
}
