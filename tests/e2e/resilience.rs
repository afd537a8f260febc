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
