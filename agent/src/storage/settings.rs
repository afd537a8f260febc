//! `settings.toml`: a lasting value for each command-line flag, and the window's preferences.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::provider::Provider;
use super::search_engines::{SearchEngine, search_engines_with};
use crate::base::origin::Origin;
use crate::base::profile::Profile;
use crate::base::stored;
use crate::base::stored::{Durability, StoreError};
use crate::base::text::decode;
use crate::policy::Mode;

const FILE: &str = "settings.toml";
const FORMAT: i64 = 1;
/// Without one of these the browser would allow more than the user meant, or use another profile.
const LIMITS: [&str; 5] = ["mode", "allow_origin", "proxy", "profile", "temp_profile"];

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct Settings {
    /// Read from the default profile only, where it points to another.
    pub profile: Option<PathBuf>,
    #[serde(alias = "temp-profile")]
    pub temp_profile: bool,
    pub port: Option<u16>,
    #[serde(alias = "remote-debugging-port")]
    pub remote_debugging_port: Option<u16>,
    pub mode: Option<Mode>,
    #[serde(alias = "allow-origin")]
    pub allow_origin: Vec<Origin>,
    pub files: Vec<PathBuf>,
    pub proxy: Option<String>,
    #[serde(alias = "ca-file")]
    pub ca_file: Option<PathBuf>,
    pub tools: Option<ToolSet>,
    pub theme: Theme,
    /// That of the window, as a tag such as `ko`. Without it, the system's.
    pub language: Option<String>,
    pub bookmarks_bar: Option<bool>,
    pub search_engine: Option<String>,
    pub engines: Vec<SearchEngine>,
    pub model_provider: Option<Provider>,
    pub model: Option<String>,
    pub model_base_url: Option<String>,
    pub model_sees: Option<bool>,
    pub model_context_tokens: Option<usize>,
    pub max_steps: Option<usize>,
    pub restore_tabs: Option<bool>,
    /// Whether a new tab offers to import from another browser.
    pub offer_import: Option<bool>,
    /// A content process that takes more is ended.
    pub page_memory_mb: Option<NonZeroU64>,
    /// Past this many, tabs that have been idle for `idle_tab_seconds` are unloaded.
    pub loaded_tabs: Option<usize>,
    pub idle_tab_seconds: Option<u64>,
    #[serde(flatten)]
    unknown: toml::Table,
}

/// Which tools are listed. All of them can always be called.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ToolSet {
    #[default]
    Default,
    All,
    /// A short list that does the usual jobs.
    Core,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    #[default]
    System,
    Light,
    Dark,
}

pub(crate) enum SettingsFile {
    Valid(Box<Settings>),
    Damaged(String),
}

impl Settings {
    /// The one that the user chose, or else the first.
    pub fn chosen_engine(&self) -> SearchEngine {
        let mut engines = search_engines_with(&self.engines);
        let chosen = engines.iter().position(|engine| Some(&engine.name) == self.search_engine.as_ref());
        engines.swap_remove(chosen.unwrap_or(0))
    }

    /// For the browser that owns the profile: the settings, and what to tell the user about them.
    pub fn load(profile: &Profile) -> Result<(Self, Vec<String>), StoreError> {
        match Self::read(profile)? {
            SettingsFile::Valid(settings) => {
                let notices = settings
                    .unknown
                    .keys()
                    .map(|key| format!("{FILE} has the unknown key {key:?}, which has no effect. Check its spelling."))
                    .collect();
                Ok((*settings, notices))
            }
            SettingsFile::Damaged(problem) => {
                Ok((Self::default(), vec![stored::set_aside(&profile.file(FILE), &problem)?]))
            }
        }
    }

    /// For any other process: the settings, leaving a damaged file for the owner to deal with.
    pub fn peek(profile: &Profile) -> Result<Self, StoreError> {
        Ok(match Self::read(profile)? {
            SettingsFile::Valid(settings) => *settings,
            SettingsFile::Damaged(_) => Self::default(),
        })
    }

    /// Sets one key, leaving the rest of the file, and its comments, as they are.
    pub fn store(profile: &Profile, key: &str, value: impl Serialize) -> Result<(), StoreError> {
        let path = profile.file(FILE);
        let invalid = |problem: String| StoreError::Damaged { path: path.clone(), problem };
        if let SettingsFile::Damaged(problem) = Self::read(profile)? {
            return Err(invalid(problem));
        }
        let bytes = stored::read_if_present(&path)?.unwrap_or_default();
        let mut document: toml_edit::DocumentMut =
            decode(&bytes).parse().map_err(|error| invalid(format!("{error}")))?;
        let value =
            toml::Value::try_from(value).ok().and_then(|value| value.to_string().parse::<toml_edit::Value>().ok());
        document["version"] = toml_edit::value(FORMAT);
        document[key] = value.map_or(toml_edit::Item::None, toml_edit::Item::Value);
        stored::replace(&path, document.to_string().as_bytes(), Durability::Synced)
    }

    /// What is wrong with the file, if anything is.
    pub fn problem(profile: &Profile) -> Option<String> {
        match Self::read(profile) {
            Ok(SettingsFile::Valid(_)) => None,
            Ok(SettingsFile::Damaged(problem)) => {
                Some(format!("{FILE} cannot be read ({problem}). Mend it, or the next start will set it aside."))
            }
            Err(error) => Some(error.to_string()),
        }
    }

    fn read(profile: &Profile) -> Result<SettingsFile, StoreError> {
        let path = profile.file(FILE);
        let bytes = stored::read_if_present(&path)?.unwrap_or_default();
        let (file, text) = (Self::parse(&path, &bytes)?, decode(&bytes));
        let problem = match &file {
            SettingsFile::Damaged(problem) => {
                keys_in(&text).any(|key| limit_like(key).is_some()).then(|| problem.clone())
            }
            SettingsFile::Valid(settings) => settings.unknown.keys().find_map(|key| {
                Some(format!("{}{key:?} is no setting; did you mean {}?", line_of(key, &text), limit_like(key)?))
            }),
        };
        match problem {
            Some(problem) => Err(StoreError::Limits { path, problem }),
            None => Ok(file),
        }
    }

    pub(crate) fn parse(path: &Path, bytes: &[u8]) -> Result<SettingsFile, StoreError> {
        let text = decode(bytes);
        let mut table: toml::Table = match text.parse() {
            Ok(table) => table,
            Err(error) => return Ok(SettingsFile::Damaged(describe(&error, &text))),
        };
        let version = table.remove("version").and_then(|version| version.as_integer());
        stored::check_version(path, version.unwrap_or(FORMAT), FORMAT)?;
        Ok(match table.clone().try_into() {
            Ok(settings) => SettingsFile::Valid(Box::new(settings)),
            Err(error) => {
                let is_wrong =
                    |entry: &(String, toml::Value)| toml::Table::from_iter([entry.clone()]).try_into::<Self>().is_err();
                let line = table.into_iter().find(is_wrong).map(|(key, _)| line_of(&key, &text)).unwrap_or_default();
                SettingsFile::Damaged(line + &describe(&error, &text))
            }
        })
    }
}

/// The first word of each line, which is its key if it has one.
fn keys_in(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .map(|line| line.trim_start().split(['=', ':', ' ', '\t']).next().unwrap_or_default().trim_matches(['"', '\'']))
}

fn line_of(key: &str, text: &str) -> String {
    keys_in(text).position(|found| found == key).map(|index| format!("line {}: ", index + 1)).unwrap_or_default()
}

/// The limit that `key` is, or is one slip away from.
fn limit_like(key: &str) -> Option<&'static str> {
    let key = key.to_lowercase().replace('-', "_");
    let is_near = |limit: &&str| strsim::damerau_levenshtein(&key, limit) <= (limit.len() / 4).max(1);
    if key == "model" || key.len() > 20 { None } else { LIMITS.into_iter().find(is_near) }
}

fn describe(error: &toml::de::Error, text: &str) -> String {
    match error.span().and_then(|span| text.get(..span.start)) {
        Some(before) => format!("line {}: {}", before.matches('\n').count() + 1, error.message()),
        None => error.to_string().split_whitespace().collect::<Vec<_>>().join(" "),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn profile_with(text: &str) -> (tempfile::TempDir, Profile) {
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(dir.path().join(FILE), text).unwrap();
        let profile = Profile::open(dir.path()).unwrap();
        (dir, profile)
    }

    #[test]
    fn a_hand_written_file_is_read() {
        let (_dir, profile) = profile_with("\u{feff}mode = 'ask'\r\nallow-origin = ['example.com']\r\nprot = 1\r\n");
        let (settings, notices) = Settings::load(&profile).unwrap();
        assert_eq!(settings.mode, Some(Mode::Ask));
        assert_eq!(settings.allow_origin[0].as_str(), "https://example.com");
        assert!(notices[0].contains("prot"));
    }

    #[test]
    fn storing_a_key_keeps_what_was_written_by_hand() {
        let (_dir, profile) = profile_with("# mine\nport = 1\n");
        Settings::store(&profile, "theme", Theme::Dark).unwrap();
        assert_eq!(
            std::fs::read_to_string(profile.file(FILE)).unwrap(),
            "# mine\nport = 1\nversion = 1\ntheme = \"dark\"\n"
        );
    }

    #[test]
    fn a_damaged_file_is_set_aside() {
        let (_dir, profile) = profile_with("port = 1\ntheme = ");
        let (settings, notices) = Settings::load(&profile).unwrap();
        assert_eq!(settings, Settings::default());
        assert!(notices[0].contains("line 2"), "{notices:?}");
        assert_eq!(std::fs::read_to_string(profile.file("settings.toml.damaged-1")).unwrap(), "port = 1\ntheme = ");
    }

    #[test]
    fn a_slip_never_loosens_a_limit() {
        for (text, line) in [
            ("mode = 'ask'\nport = 'many'", "line 2"),
            ("port = 1\n\nallow-origin = 'a.test'", "line 3"),
            ("mode: ask", "line 1"),
            ("port = 1\nallowed_origins = ['a.test']", "line 2"),
            ("Mode = 'ask'", "line 1"),
        ] {
            let (_dir, profile) = profile_with(text);
            let error = Settings::load(&profile).unwrap_err().to_string();
            assert!(error.contains(line), "{text}: {error}");
            assert_eq!(std::fs::read_to_string(profile.file(FILE)).unwrap(), text);
        }
    }

    #[test]
    fn a_newer_file_is_refused_untouched() {
        let (_dir, profile) = profile_with("version = 2\nmode = 7");
        assert!(matches!(Settings::load(&profile), Err(StoreError::Newer { found: 2, .. })));
        assert!(profile.file(FILE).exists());
    }
}
