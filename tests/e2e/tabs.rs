use hermes_tests::*;
use serde_json::json;

#[test]
fn a_popup_is_reported_and_can_be_driven_from_the_background() {
    let env = TestEnv::default();
    let popup =
        env.other.page(r#"<button onclick="opener.postMessage('signed in', '*'); window.close()">Finish</button>"#);
    let browser = env.show(&format!(
        r#"<button
        onclick="window.open('{popup}')">Open</button><script>onmessage = (event) => report(event.data)</script>"#
    ));
    let opened = browser.click("Open").ok()["opened"][0].clone();
    assert_has(&browser.read("ax"), &["Open"]);
    browser.call("click", json!({"text": "Finish", "tabId": opened})).ok();
    env.site.await_report("signed in");
    eventually("the popup to close", || (browser.tabs().len() == 1).then_some(()));
}

#[test]
fn one_action_opens_at_most_five_tabs() {
    let env = TestEnv::default();
    let browser = env.show(r#"<button onclick="for (let i = 0; i < 20; i++) window.open()">Flood</button>"#);
    let result = browser.click("Flood").ok();
    assert_eq!(result["opened"].as_array().unwrap().len(), 5);
    assert_has(&result["warnings"].to_string(), &["refused"]);
}

#[test]
fn tabs_are_opened_switched_and_closed() {
    let env = TestEnv::default();
    let browser = env.show("One");
    assert_has(&browser.call("tabs", json!({"action": "open", "url": env.site.page("Two")})).text("content"), &["Two"]);
    browser.call("tabs", json!({"action": "open"})).ok();
    assert_eq!(browser.read("ax"), "");
    browser.call("tabs", json!({"action": "activate", "index": 0})).ok();
    assert_eq!(browser.read("text"), "One\n");
    browser.call("tabs", json!({"action": "close", "tabId": 3})).ok();
    assert_eq!(browser.call("tabs", json!({"action": "close"})).ok()["tabs"][0]["current"], true);
    assert_eq!(browser.read("text"), "Two\n");
    browser.call("read", json!({"tabId": 1})).fails("not_found", "no tab 1");
}

#[test]
fn each_client_has_its_own_tab_and_is_told_when_that_is_closed() {
    let env = TestEnv::default();
    let browser = env.serve(&[]);
    let page = env.site.page(r#"<input id=field><button onclick="report(location.search + field.value)">Go</button>"#);
    std::thread::scope(|scope| {
        for name in ["a", "b", "c"] {
            let (browser, page) = (&browser, &page);
            scope.spawn(move || {
                browser.call_as(name, "navigate", json!({"url": format!("{page}?{name}")})).ok();
                browser.call_as(name, "type", json!({"selector": "input", "text": name, "timeoutMs": 20000})).ok();
                browser.call_as(name, "click", json!({"text": "Go", "timeoutMs": 20000})).ok();
            });
        }
    });
    let mut reports = env.site.reports();
    reports.sort();
    assert_eq!(reports, ["?aa", "?bb", "?cc"]);

    let theirs = browser.call_as("a", "read", json!({})).ok()["tabId"].clone();
    browser.call_as("b", "tabs", json!({"action": "close", "tabId": theirs})).ok();
    browser.call_as("a", "click", json!({"text": "Go"})).fails("not_found", "has been closed");
}

#[test]
fn the_viewport_and_the_zoom_reach_the_page() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<style>@media (width > 500px) { b { display: none } }</style><b>Narrow</b><button
        style="margin:100px" onclick="report('hit')">Go</button>"#,
    );
    assert_eq!(browser.eval("[innerWidth, innerHeight]"), json!([1280, 720]));
    assert_has(&browser.call("viewport", json!({"width": 800, "height": 600, "zoom": 2})).text("changes"), &["Narrow"]);
    browser.click("Go").ok();
    assert_eq!(env.site.reports(), ["hit"]);
    browser.call("viewport", json!({"reset": true})).ok();
    assert_eq!(browser.eval("innerWidth"), 1280);
}
