//! Sign-ins and bookmarks that come from another browser or tool.

use std::path::{Path, PathBuf};

use hermes_tests::*;
use serde_json::json;

/// The fixtures hold only the tables that are read.
const NO_KEYS: &str = "PRAGMA foreign_keys = OFF;";

/// Makes the profile that the browser's fixtures were dumped from, where that browser keeps it.
fn install(env: &TestEnv, browser: &str, place: &str) -> PathBuf {
    let profile = env.dir.join(place);
    std::fs::create_dir_all(&profile).unwrap();
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(browser).read_dir().unwrap().flatten() {
        let (name, text) = (entry.file_name().into_string().unwrap(), std::fs::read_to_string(entry.path()).unwrap());
        match name.strip_suffix(".sql") {
            Some(name) => rusqlite::Connection::open(profile.join(name))
                .unwrap()
                .execute_batch(&(NO_KEYS.to_owned() + &text))
                .unwrap(),
            None => std::fs::write(profile.join(name), text).unwrap(),
        }
    }
    env.set_variable("HOME", env.dir.to_str().unwrap());
    profile
}

fn contents(folder: &Path) -> Vec<Vec<u8>> {
    folder.read_dir().unwrap().map(|entry| std::fs::read(entry.unwrap().path()).unwrap()).collect()
}

#[test]
fn a_profile_of_firefox_or_chromium_brings_its_sign_ins_bookmarks_and_history() {
    for (name, place) in [("firefox", ".mozilla/firefox/a.default"), ("chromium", ".config/chromium/Default")] {
        let env = TestEnv::default();
        let theirs = install(&env, name, place);
        let before = contents(&theirs);
        assert_has(&env.run(&["import"]).1, &[name, place]);
        assert_has(&env.run(&["import", "files"]).1, &["is no profile"]);
        assert_eq!(
            env.run(&["import", name]).1.trim(),
            "Cookies: 2 imported.\nBookmarks: 1 imported; 1 left out, as they are not web pages.\nHistory: 1 imported."
        );
        assert_has(&env.run(&["import", place, "--only", "bookmarks"]).1, &["0 imported", "are here already"]);
        assert_eq!(contents(&theirs), before);

        env.run(&["stop"]);
        let browser = env.serve(&[]);
        browser.open(&env.site.route("/who", Answer::page(""))).ok();
        assert_has(env.site.request_for("/who").headers["cookie"].to_str().unwrap(), &["sid=signed-in", "theme=dark"]);
        assert_eq!(browser.eval("document.cookie"), "theme=dark");
        let library = rusqlite::Connection::open(env.profile.join("library.sqlite")).unwrap();
        let text = |query: &str| library.query_row(query, [], |row| row.get::<_, String>(0)).unwrap();
        assert_eq!(text("SELECT folder || ' ' || title || ' ' || url FROM bookmarks"), "요리 Tea https://a.test/tea");
        assert_eq!(text("SELECT title || date(time, 'unixepoch') FROM history"), "Tea 떡2026-12-29");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_new_tab_offers_the_import_once() {
    let (env, desktop) = (TestEnv::default(), Desktop::start());
    install(&env, "firefox", ".mozilla/firefox/a.default");
    let browser = desktop.open(&env, &[]);
    eventually("the cookies", || {
        // The card's only row.
        desktop.click(640, 486);
        (browser.call("cookies", json!({})).ok()["count"] == 2).then_some(())
    });
    assert_has(&std::fs::read_to_string(env.profile.join("settings.toml")).unwrap(), &["offer_import = false"]);
}

#[test]
fn a_jar_and_a_storage_state_carry_local_storage() {
    let env = TestEnv::default();
    let browser = env.serve(&["--mode", "auto", "--files", "files"]);
    let item = |value: String| json!([{"name": "token", "value": value}]);
    let state = json!({"cookies": [{"name": "", "value": "shop", "domain": "a.test"}], "origins": [
        {"origin": env.site.origin, "localStorage": item("value-1".to_owned())},
        {"origin": "https://full.test", "localStorage": item("x".repeat(6 << 20))},
    ]});
    std::fs::write(env.files.join("state.json"), state.to_string()).unwrap();
    let said = browser.call("cookies", json!({"action": "import", "path": env.files.join("state.json")})).ok();
    assert_eq!(said["localStorage"], json!([env.site.origin]));
    assert_has(&said["warnings"].to_string(), &["cookie 1 has no name", "full.test"]);

    browser.open(&env.site.page("")).ok();
    assert_eq!(browser.eval("localStorage.token"), "value-1");
    let said = browser.call("cookies", json!({"action": "export", "name": "work"})).ok();
    assert_lacks(&said.to_string(), &["value-1"]);
    browser.eval("localStorage.clear()");
    browser.call("cookies", json!({"action": "import", "name": "work"})).ok();
    assert_eq!(browser.eval("localStorage.token"), "value-1");
}
