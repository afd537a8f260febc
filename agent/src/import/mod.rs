//! Brings cookies, bookmarks and history over from the user's Firefox or Chromium. It is no tool: only the user's
//! own command reaches it.

mod chromium;
mod chromium_key;
mod database;
mod firefox;
mod profiles;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use profiles::{FoundProfile, find_profiles};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::base::cookie::Cookie;
use crate::gate::Gate;
use crate::storage::{HistoryDb, HistoryEntry, Visited};

#[derive(Clone, Deserialize, Serialize)]
pub struct ImportRequest {
    /// The other browser's profile.
    pub folder: PathBuf,
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub enum Part {
    Cookies,
    Bookmarks,
    History,
}

impl Part {
    pub const ALL: [Self; 3] = [Self::Cookies, Self::Bookmarks, Self::History];
}

/// Entries of one kind, each either read or left out for a reason.
type Entries<T> = anyhow::Result<Vec<Result<T, &'static str>>>;

/// Gives a line for each part: how much came, and what was left out and why. Fails only if nothing could be read.
pub async fn run(gate: &Gate, request: ImportRequest) -> Result<Vec<String>, String> {
    let source = profiles::identify(&request.folder)?;
    let mut outcomes = Vec::new();
    for part in request.parts {
        let outcome = match part {
            Part::Cookies => cookies(gate, source.clone()).await,
            Part::Bookmarks | Part::History => places(gate, source.clone(), part).await,
        };
        outcomes.push(outcome.map(|tally| format!("{part:?}: {tally}.")).map_err(|why| format!("{part:?}: {why:#}.")));
    }
    let has_any = outcomes.iter().any(Result::is_ok);
    let lines: Vec<_> = outcomes.into_iter().map(|(Ok(line) | Err(line))| line).collect();
    if has_any { Ok(lines) } else { Err(format!("Nothing was imported. {}", lines.join(" "))) }
}

async fn cookies(gate: &Gate, source: Source) -> anyhow::Result<Tally> {
    let read = tokio::task::spawn_blocking(move || match source {
        Source::Firefox(folder) => firefox::cookies(&folder),
        Source::Chromium(folder) => chromium::cookies(&folder),
    });
    let is_live = |cookie: Cookie| match cookie {
        _ if cookie.has_expired() => Err("have expired"),
        _ if cookie.name.is_empty() => Err("have no name"),
        _ => Ok(cookie),
    };
    let (cookies, mut tally) = Tally::of(read.await??.into_iter().map(|cookie| cookie.and_then(is_live)));
    let refused = gate.services.main.set_cookies(cookies).await.map_err(|error| anyhow::anyhow!(error.message))?;
    tally.leave_out(refused.len(), "break the rules for their name or domain");
    Ok(tally)
}

async fn places(gate: &Gate, source: Source, part: Part) -> anyhow::Result<Tally> {
    let profile = gate.services.profile.clone();
    let import = move || {
        let (library, _) = HistoryDb::open(&profile)?;
        if part == Part::History {
            let visited = match &source {
                Source::Firefox(folder) => firefox::history(folder),
                Source::Chromium(folder) => chromium::history(folder),
            };
            let (visited, tally) = Tally::of(visited?.into_iter());
            library.add_history(&visited)?;
            return Ok(tally);
        }
        let bookmarks = match &source {
            Source::Firefox(folder) => firefox::bookmarks(folder),
            Source::Chromium(folder) => chromium::bookmarks(folder),
        };
        let (bookmarks, mut tally) = Tally::of(bookmarks?.into_iter());
        tally.leave_out(bookmarks.len() - library.add_bookmarks(&bookmarks)?, "are here already");
        Ok(tally)
    };
    tokio::task::spawn_blocking(import).await?
}

#[derive(Clone)]
enum Source {
    Firefox(PathBuf),
    Chromium(PathBuf),
}

struct Tally {
    taken: usize,
    left_out: BTreeMap<&'static str, usize>,
}

impl Tally {
    fn of<T>(entries: impl Iterator<Item = Result<T, &'static str>>) -> (Vec<T>, Self) {
        let mut left_out = BTreeMap::new();
        let taken: Vec<_> =
            entries.filter_map(|entry| entry.map_err(|why| *left_out.entry(why).or_default() += 1).ok()).collect();
        let tally = Self { taken: taken.len(), left_out };
        (taken, tally)
    }

    fn leave_out(&mut self, count: usize, why: &'static str) {
        self.taken -= count;
        self.left_out.extend((count > 0).then_some((why, count)));
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, line: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(line, "{} imported", self.taken)?;
        self.left_out.iter().try_for_each(|(why, count)| write!(line, "; {count} left out, as they {why}"))
    }
}

fn page_url(url: &str) -> Result<String, &'static str> {
    let url = Url::parse(url).ok().filter(crate::base::address::is_page);
    url.map(String::from).ok_or("are not web pages")
}

fn bookmark(url: &str, title: String, folder: String, time: i64) -> Result<HistoryEntry, &'static str> {
    Ok(HistoryEntry { url: page_url(url)?, title, folder, time, is_bookmark: true })
}

/// From a row of address, title, count of visits and Unix time.
fn visited(row: &rusqlite::Row) -> rusqlite::Result<Result<Visited, &'static str>> {
    let (url, title, visits, time): (String, Option<String>, _, _) = row.try_into()?;
    Ok(page_url(&url).map(|url| Visited { url, title: title.unwrap_or_default(), visits, time }))
}
