//! What must hold of each parser written here, whatever it is given. The fuzz target and a property test call this.

use std::path::Path;

use url::Url;

use crate::base::address;
use crate::base::origin::Origin;
use crate::base::text::glob_matches;
use crate::engine::Input;
use crate::page::Chord;
use crate::storage::{Settings, SettingsFile, read_bookmarks_html, read_cookie_file};
use crate::tools::checked_glob;
use crate::vault::{Login, Seed, read_export, write_export};

/// Panics if a parser does, or if it accepts something that it should not.
pub fn check_parsers(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    cookies_can_be_set(bytes);
    logins_survive_an_export(bytes);
    settings_are_usable_or_explained(bytes);
    bookmarks_run_no_script(bytes);
    a_chord_releases_its_keys(&text);
    a_glob_matches_itself(&text);
    an_address_reads_back(&text);
}

fn cookies_can_be_set(bytes: &[u8]) {
    for cookie in read_cookie_file(bytes).map(|file| file.cookies).unwrap_or_default() {
        assert!(cookie.url().is_some() && cookie.path.starts_with('/'));
        assert!(!cookie.name.contains([';', '=', '\n']) && !cookie.value.expose().contains([';', '\n']));
    }
}

fn logins_survive_an_export(bytes: &[u8]) {
    let Ok(import) = read_export(bytes) else { return };
    assert!(import.logins.iter().all(|login| !login.password.expose().is_empty()));
    // An export spells a bare host and a one-time key as addresses, so those are compared by what they mean.
    let essence = |logins: Vec<Login>| -> Vec<_> {
        let code = |seed: Option<Seed>| seed.and_then(|seed| seed.code_at(1));
        logins.into_iter().map(|login| (login.site.url(), login.username, login.password, code(login.totp))).collect()
    };
    assert_eq!(
        read_export(&write_export(&import.logins)).map(|again| essence(again.logins)),
        Ok(essence(import.logins))
    );
}

fn settings_are_usable_or_explained(bytes: &[u8]) {
    match Settings::parse(Path::new("settings.toml"), bytes) {
        Ok(SettingsFile::Valid(settings)) => {
            settings.chosen_engine();
        }
        Ok(SettingsFile::Damaged(problem)) => assert!(!problem.is_empty()),
        Err(newer) => assert!(newer.to_string().contains("untouched")),
    }
}

fn bookmarks_run_no_script(bytes: &[u8]) {
    for place in read_bookmarks_html(bytes).bookmarks {
        assert!(Url::parse(&place.url).is_ok_and(|url| url.scheme() != "javascript"));
    }
}

fn a_chord_releases_its_keys(text: &str) {
    let Ok(chord) = Chord::parse(text) else { return };
    let gesture = chord.gesture(1);
    assert_eq!(gesture.iter().filter(|input| matches!(input, Input::KeyDown(_))).count() * 2, gesture.len());
}

fn a_glob_matches_itself(text: &str) {
    let Ok(glob) = checked_glob("url", text) else { return };
    assert!(glob.is_ascii() && glob_matches(&glob, &glob) && glob_matches(&glob, &glob.replace('*', "")));
}

fn an_address_reads_back(text: &str) {
    if let Some(url) = address::typed(text) {
        assert!(["http", "https", "file", "data", "about"].contains(&url.scheme()));
    }
    if let Some(url) = address::parse(text).filter(|url| ["http", "https"].contains(&url.scheme())) {
        assert_eq!(address::parse(url.as_str()).as_ref().map(Url::origin), Some(url.origin()));
    }
    if let Ok(origin) = text.parse::<Origin>() {
        assert_eq!(origin.as_str().parse::<Origin>().ok(), Some(origin));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{Index, select};

    const SAMPLES: [&str; 8] = [
        include_str!("../../tests/fuzz/seeds/address"),
        include_str!("../../tests/fuzz/seeds/bookmarks.html"),
        include_str!("../../tests/fuzz/seeds/chord"),
        include_str!("../../tests/fuzz/seeds/cookies.txt"),
        include_str!("../../tests/fuzz/seeds/glob"),
        include_str!("../../tests/fuzz/seeds/logins.csv"),
        include_str!("../../tests/fuzz/seeds/settings"),
        include_str!("../../tests/fuzz/seeds/storage-state"),
    ];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 1000, ..crate::seeded() })]

        #[test]
        fn every_parser_stands_a_damaged_sample(
            sample in select(&SAMPLES[..]),
            edits in prop::collection::vec((any::<Index>(), 0..4_usize, "[\t\r\n\"',;=+*/:.0a 한]{0,2}"), 0..4),
        ) {
            let mut bytes = sample.as_bytes().to_vec();
            for (at, removed, inserted) in edits {
                let at = at.index(bytes.len() + 1);
                bytes.splice(at..bytes.len().min(at + removed), inserted.into_bytes());
            }
            super::check_parsers(&bytes);
        }
    }
}
