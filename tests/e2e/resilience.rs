use hermes_tests::*;
use serde_json::json;

#[test]
fn an_endless_script_costs_only_its_tab() {
    let env = TestEnv::default();
    let browser = env.show("<input value=unsaved>");
    let before = env.content_processes();
    let spinner = env.site.page(r#"<button onclick="for (;;);">Spin</button>"#);
    browser.call("navigate", json!({"url": spinner, "newTab": true})).ok();
    browser.call("click", json!({"text": "Spin", "timeoutMs": 100})).fails("timeout", "busy");
    assert_has(&browser.open(&spinner).text("content"), &["Spin"]);
    browser.call("click", json!({"text": "Spin", "timeoutMs": 100})).fails("timeout", "busy");
    browser.call("tabs", json!({"action": "close"})).ok();
    eventually("the spinning processes to end", || (env.content_processes() == before).then_some(()));
    assert_has(&browser.read("ax"), &["unsaved"]);
}

#[test]
fn a_crashed_tab_says_so_and_can_be_reloaded() {
    let env = TestEnv::default();
    let browser = env.show("<h1>Page</h1>");
    let doomed = env.content_processes();
    browser.call_as("other", "navigate", json!({"url": env.other.page("Bystander")})).ok();
    env.kill(&doomed);
    eventually("the crash to be noticed", || {
        (browser.call("read", json!({})).0["code"] == "tab_crashed").then_some(())
    });
    browser.call("read", json!({})).fails("tab_crashed", "its process ended");
    assert_has(&browser.call_as("other", "read", json!({})).text("content"), &["Bystander"]);
    assert_has(&browser.call("history", json!({"action": "reload"})).text("content"), &["Page"]);
}

#[test]
fn a_killed_browser_leaves_no_process_and_no_lock() {
    let env = TestEnv::default();
    let mut browser = env.show("<script>setTimeout(() => { for (;;); }, 500)</script>");
    assert_has(&env.run(&["serve"]).1, &["already running"]);
    browser.process.kill().unwrap();
    browser.process.wait().unwrap();
    eventually("its content processes to end", || env.processes().is_empty().then_some(()));
    assert_has(&env.show("Again").read("text"), &["Again"]);
}

#[test]
fn cookies_and_storage_outlast_a_stop() {
    let env = TestEnv::default();
    let mut browser = env.show("<script>document.cookie = 'id=7; max-age=999'; localStorage.draft = 'kept'</script>");
    assert_eq!(env.run(&["stop"]).0, 0);
    assert!(browser.process.wait().unwrap().success());
    assert!(!env.profile.join("bridge.json").exists());
    assert_eq!(env.show("").eval("[document.cookie, localStorage.draft]"), json!(["id=7", "kept"]));
}

#[test]
fn damaged_site_storage_is_set_aside() {
    let env = TestEnv::default();
    let page = env.site.page(
        "<script>localStorage.visits = Number(localStorage.visits ?? 0) + 1;
        const opening = indexedDB.open('notes');
        opening.onupgradeneeded = () => opening.result.createObjectStore('all');
        opening.onsuccess = () => report(`visit ${localStorage.visits}`)</script>",
    );
    let browser = env.serve(&[]);
    browser.open(&page).ok();
    env.site.await_report("visit 1");
    env.run(&["stop"]);
    drop(browser);
    let databases = env.files_holding("SQLite format 3");
    let stores =
        databases.iter().filter(|path| path.ends_with("webstorage.sqlite") || path.ends_with("indexeddb.sqlite"));
    for path in stores {
        std::fs::write(path, "no database ".repeat(500)).unwrap();
        std::fs::remove_file(format!("{path}-wal")).ok();
    }

    let browser = env.serve(&[]);
    browser.open(&page).ok();
    eventually("the second visit", || (env.site.reports() == ["visit 1", "visit 1"]).then_some(()));
    browser.open(&page).ok();
    env.site.await_report("visit 2");
    assert_has(&browser.call("status", json!({})).0.to_string(), &["stored data was damaged"]);
    assert_eq!(env.files_holding("no database").len(), 2);
}

#[test]
#[cfg(target_os = "linux")]
fn a_page_that_takes_too_much_memory_loses_its_tab() {
    let env = TestEnv::default();
    std::fs::create_dir(&env.profile).unwrap();
    std::fs::write(env.profile.join("settings.toml"), "page_memory_mb = 300").unwrap();
    let browser = env
        .show("<button onclick='setTimeout(() => window.kept = new Uint8Array(400 << 20).fill(1), 600)'>Grow</button>");
    browser.click("Grow").ok();
    let reply =
        eventually("the crash", || Some(browser.call("read", json!({}))).filter(|reply| reply.0["ok"] == false));
    reply.fails("tab_crashed", "over 300 MB");
    browser.call("history", json!({"action": "reload"})).ok();
}
