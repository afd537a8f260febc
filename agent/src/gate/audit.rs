//! `audit.jsonl`: a line for every call. When it is full it becomes `audit.1.jsonl`, in place of the last.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use chrono::{DateTime, Local, Utc};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::base::profile::Profile;
use crate::base::stored;
use crate::base::stored::StoreError;

const FILE: &str = "audit.jsonl";
const FORMAT: i64 = 1;
const MAX_BYTES: u64 = 2 << 20;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct AuditEntry {
    pub time: DateTime<Utc>,
    pub client: String,
    pub tool: String,
    /// As JSON, masked and shortened.
    pub arguments: String,
    pub origin: Option<String>,
    pub decision: Decision,
    /// `ok`, `cancelled`, or an error's code.
    pub outcome: String,
    pub milliseconds: u64,
}

/// What the gate made of a call.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// By the mode.
    #[default]
    Allowed,
    Approved,
    ApprovedForSite,
    Refused,
    Declined,
    Unanswered,
    NobodyToAsk,
}

impl std::fmt::Display for Decision {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

impl std::fmt::Display for AuditEntry {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { client, tool, arguments, decision, outcome, .. } = self;
        let (time, origin) = (self.time.with_timezone(&Local).format("%F %T"), self.origin.as_deref().unwrap_or("-"));
        let line = format!("{time}  {client}  {tool}  {origin}  {decision}  {outcome}  {arguments}");
        formatter.write_str(&line.replace(char::is_control, "\u{fffd}"))
    }
}

pub struct AuditLog {
    path: PathBuf,
    /// The file and its length, once there has been something to write.
    open: Mutex<Option<(File, u64)>>,
}

impl AuditLog {
    pub(super) fn open(profile: &Profile) -> Result<Self, StoreError> {
        let path = profile.file(FILE);
        lines(&path).map(drop)?;
        Ok(Self { path, open: Mutex::default() })
    }

    /// Oldest first. A line that a crash cut short is passed over.
    pub fn read(profile: &Profile) -> Result<Vec<AuditEntry>, StoreError> {
        let path = profile.file(FILE);
        Ok(lines(&earlier(&path))?.chain(lines(&path)?).filter_map(|line| serde_json::from_slice(&line).ok()).collect())
    }

    pub(super) fn write(&self, entry: &AuditEntry) -> Result<(), StoreError> {
        let mut open = self.open.lock();
        let mut append = || {
            if open.take_if(|(_, length)| *length > MAX_BYTES).is_some() {
                std::fs::rename(&self.path, earlier(&self.path))?;
            }
            let (mut file, length) = open.take().map_or_else(|| begin(&self.path), Ok)?;
            let line = format!("{}\n", json!(entry));
            file.write_all(line.as_bytes())?;
            *open = Some((file, length + line.len() as u64));
            Ok(())
        };
        append().map_err(StoreError::io(&self.path))
    }
}

fn earlier(path: &Path) -> PathBuf {
    path.with_extension("1.jsonl")
}

fn begin(path: &Path) -> std::io::Result<(File, u64)> {
    let mut file = stored::private_file().create(true).append(true).open(path)?;
    let length = file.metadata()?.len();
    // The last run may have ended in the middle of a line.
    file.write_all(if length == 0 { format!("{}\n", json!({"version": FORMAT})) } else { "\n".to_owned() }.as_bytes())?;
    Ok((file, length))
}

/// The lines after the one that gives the version.
fn lines(path: &Path) -> Result<impl Iterator<Item = Vec<u8>> + use<>, StoreError> {
    let mut lines =
        File::open(path).into_iter().flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok));
    let version = lines.next().and_then(|line| serde_json::from_slice::<Value>(&line).ok()?["version"].as_i64());
    stored::check_version(path, version.unwrap_or(FORMAT), FORMAT)?;
    Ok(lines)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_is_bounded_and_keeps_the_newest() {
        let dir = tempfile::tempdir().unwrap();
        let profile = Profile::open(dir.path()).unwrap();
        let log = AuditLog::open(&profile).unwrap();
        for milliseconds in 0..70 {
            log.write(&AuditEntry {
                time: Utc::now(),
                client: String::new(),
                tool: String::new(),
                arguments: "x".repeat(100_000),
                origin: None,
                decision: Decision::Allowed,
                outcome: String::new(),
                milliseconds,
            })
            .unwrap();
        }
        let kept: Vec<_> = AuditLog::read(&profile).unwrap().iter().map(|entry| entry.milliseconds).collect();
        assert_eq!(kept, (42..70).collect::<Vec<_>>());

        std::fs::write(profile.file(FILE), "{\"version\":2}\n").unwrap();
        assert!(matches!(AuditLog::open(&profile), Err(StoreError::Newer { .. })));
    }
}
