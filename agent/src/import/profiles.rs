//! Finds the profiles of the other browsers on this machine.

use std::path::{Path, PathBuf};

use super::Source;

/// Each browser, and the folders under the home folder that hold its profiles on Linux, macOS and Windows.
const PLACES: [(&str, &[&str]); 5] = [
    (
        "Firefox",
        &[
            ".mozilla/firefox",
            ".config/mozilla/firefox",
            "snap/firefox/common/.mozilla/firefox",
            ".var/app/org.mozilla.firefox/.mozilla/firefox",
            "Library/Application Support/Firefox/Profiles",
            "AppData/Roaming/Mozilla/Firefox/Profiles",
        ],
    ),
    (
        "Chromium",
        &[
            ".config/chromium",
            "snap/chromium/common/chromium",
            "Library/Application Support/Chromium",
            "AppData/Local/Chromium/User Data",
        ],
    ),
    (
        "Chrome",
        &[
            ".config/google-chrome",
            "Library/Application Support/Google/Chrome",
            "AppData/Local/Google/Chrome/User Data",
        ],
    ),
    (
        "Edge",
        &[
            ".config/microsoft-edge",
            "Library/Application Support/Microsoft Edge",
            "AppData/Local/Microsoft/Edge/User Data",
        ],
    ),
    (
        "Brave",
        &[
            ".config/BraveSoftware/Brave-Browser",
            "Library/Application Support/BraveSoftware/Brave-Browser",
            "AppData/Local/BraveSoftware/Brave-Browser/User Data",
        ],
    ),
];
/// Chromium makes these for itself.
const NOT_THE_USERS: [&str; 2] = ["System Profile", "Guest Profile"];

#[derive(Clone)]
pub struct FoundProfile {
    pub browser: &'static str,
    pub folder: PathBuf,
}

/// It only looks at the names of files, and reads none.
pub fn find_profiles() -> Vec<FoundProfile> {
    let Some(home) = std::env::home_dir() else { return Vec::new() };
    let mut found = Vec::new();
    for (browser, places) in PLACES {
        let folders = places.iter().flat_map(|place| profiles_in(&home.join(place)));
        found.extend(folders.map(|folder| FoundProfile { browser, folder }));
    }
    found
}

fn profiles_in(parent: &Path) -> Vec<PathBuf> {
    let folders = parent.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut profiles: Vec<_> = folders
        .filter(|folder| source_at(folder).is_some() && !NOT_THE_USERS.iter().any(|name| folder.ends_with(name)))
        .collect();
    profiles.sort();
    profiles
}

fn source_at(folder: &Path) -> Option<Source> {
    let has_any = |names: &[&str]| names.iter().any(|name| folder.join(name).is_file());
    if has_any(&["places.sqlite", "cookies.sqlite"]) {
        return Some(Source::Firefox(folder.to_owned()));
    }
    has_any(&["History", "Cookies", "Network/Cookies"]).then(|| Source::Chromium(folder.to_owned()))
}

/// A profile, or the folder above a single one.
pub(super) fn identify(folder: &Path) -> Result<Source, String> {
    match (source_at(folder), &profiles_in(folder)[..]) {
        (Some(source), _) => Ok(source),
        (None, [only]) => identify(only),
        (None, []) => Err(format!(
            "{} is no profile of Firefox or Chromium. Their about:support and chrome://version show the folder.",
            folder.display()
        )),
        (None, several) => Err(format!("{} holds several profiles. Name one: {several:?}.", folder.display())),
    }
}
