//! The debugging port, with its usual clients and with a plain one.

use hermes_tests::*;
use serde_json::json;

const PORT: [&str; 2] = ["--remote-debugging-port", "0"];
const PASSWORD: &str = "low-tide-55";

fn serve(env: &TestEnv, flags: &[&str]) -> Browser {
    env.serve(&[&PORT, flags].concat())
}

/// Gives what the script prints.
fn run_client(script: &str) -> String {
    let env = TestEnv::default();
    let _browser = serve(&env, &[]);
    let mut node = env.program("node");
    node.arg(format!("{}/cdp/{script}", env!("CARGO_MANIFEST_DIR"))).env("FILES", &env.files);
    let output = node.env("ENDPOINT", format!("http://127.0.0.1:{}", env.debugging_port())).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{printed}{}", String::from_utf8_lossy(&output.stderr));
    printed
}

/// Opens a page with a tool, and attaches to its tab.
fn attached(env: &TestEnv, browser: &Browser, url: &str) -> Debugger {
    let tab = browser.open(url).text("tabId");
    let mut debugger = Debugger::connect(env);
    debugger.attach(&tab).unwrap();
    debugger
}

#[test]
fn playwright() {
    assert_has(&run_client("playwright.js"), &["fail 0"]);
}

#[test]
fn puppeteer() {
    assert_has(&run_client("puppeteer.js"), &["fail 0"]);
}

#[test]
fn events_come_in_chromiums_order() {
    assert_eq!(run_client("event-order.js"), include_str!("../cdp/chromium-events.txt"));
}

#[test]
fn the_port_is_off_unless_asked_for_and_admits_no_page() {
    let env = TestEnv::default();
    drop(env.serve(&[]));
    assert!(!env.profile.join("DevToolsActivePort").exists());

    let env = TestEnv::default();
    let browser = serve(&env, &[]);
    let refusal = |header| Debugger::connect_with(&env, &[header]).err();
    assert_eq!(refusal(("origin", "http://a.test")), Some(403));
    assert_eq!(refusal(("host", "a.test")), Some(403));
    assert_eq!(refusal(("sec-fetch-site", "none")), Some(401));
    Debugger::connect_with(&env, &[("sec-fetch-site", "none"), ("authorization", &browser.bearer())]).unwrap();
    browser.open(&format!("http://127.0.0.1:{}/json/list", env.debugging_port())).fails("blocked", "");
}

#[test]
fn connecting_needs_approval_and_is_logged_without_what_is_typed() {
    let env = TestEnv::default();
    let _browser = serve(&env, &["--mode", "agent"]);
    assert_eq!(Debugger::connect_with(&env, &[]).err(), Some(403));

    let env = TestEnv::default();
    let browser = serve(&env, &[]);
    let mut debugger = attached(&env, &browser, &env.site.page("<input autofocus>"));
    debugger.send("Input.insertText", json!({"text": "typed words"})).unwrap();
    let log = std::fs::read_to_string(env.profile.join("audit.jsonl")).unwrap();
    assert_has(&log, &["connect", "Input.insertText", "Debugging port"]);
    assert_lacks(&log, &["typed words"]);
}

#[test]
fn bad_messages_get_errors_and_one_past_the_limit_ends_the_connection() {
    let env = TestEnv::default();
    let _browser = serve(&env, &[]);
    let mut debugger = Debugger::connect(&env);
    assert_eq!(debugger.send("Tracing.start", json!({})).unwrap_err(), "'Tracing.start' wasn't found");
    assert_has(&debugger.send("Page.reload", json!({})).unwrap_err(), &["sessionId"]);
    assert_has(&debugger.send("Target.createTarget", json!({"url": 1})).unwrap_err(), &["params.url"]);
    debugger.socket.send("{".into()).unwrap();
    assert_eq!(debugger.receive()["error"]["code"], -32600);

    // The head of a text frame of 101 MiB.
    let head = [&[0x81, 0xff][..], &(101u64 << 20).to_be_bytes(), &[0; 4]].concat();
    std::io::Write::write_all(debugger.socket.get_mut(), &head).unwrap();
    assert_has(&format!("{:?}", debugger.socket.read()), &["100 MiB"]);
}

#[test]
fn allowed_origins_and_folders_hold() {
    let env = TestEnv::default();
    let browser = serve(&env, &["--allow-origin", &env.site.origin]);
    let (foreign, own) = (env.other.page(""), env.site.page(""));
    let mut debugger = attached(&env, &browser, &own);
    assert_has(&debugger.send("Page.navigate", json!({"url": foreign})).unwrap_err(), &["--allow-origin"]);
    assert_has(&debugger.send("Page.navigate", json!({"url": "file:///etc/hostname"})).unwrap_err(), &["--files"]);
    for behavior in ["allow", "allowAndName"] {
        let params = json!({"behavior": behavior, "downloadPath": env.dir});
        assert_has(&debugger.send("Browser.setDownloadBehavior", params).unwrap_err(), &["--files"]);
    }

    debugger.send("Fetch.enable", json!({})).unwrap();
    debugger.evaluate("void (outcome = fetch('/').then(() => 'sent', () => 'failed'))");
    let paused = debugger.event("Fetch.requestPaused");
    debugger.send("Fetch.continueRequest", json!({"requestId": paused["requestId"], "url": foreign})).unwrap();
    assert_eq!(debugger.evaluate("outcome"), "failed");
    assert!(env.other.requests().is_empty());
}

#[test]
fn the_profiles_cookies_stay_masked_and_with_their_site() {
    let env = TestEnv::default();
    let browser = serve(&env, &[]);
    let page = env.site.route("/", Answer::page("").header("set-cookie", "id=cookie-value; HttpOnly"));
    let mut debugger = attached(&env, &browser, &page);
    debugger.send("Network.enable", json!({})).unwrap();
    debugger.send("Fetch.enable", json!({})).unwrap();
    debugger.evaluate("void (done = fetch('/').then(() => 0))");
    let (extra, paused) = (debugger.event("Network.requestWillBeSentExtraInfo"), debugger.event("Fetch.requestPaused"));
    let shown = json!([extra, paused, debugger.send("Storage.getCookies", json!({})).unwrap()]).to_string();
    assert_has(&shown, &["id="]);
    assert_lacks(&shown, &["cookie-value"]);

    let elsewhere = env.other.route("/taken", Answer::page(""));
    debugger.send("Fetch.continueRequest", json!({"requestId": paused["requestId"], "url": elsewhere})).unwrap();
    debugger.evaluate("done");
    assert!(!env.other.request_for("/taken").headers.contains_key("cookie"));
}

#[test]
fn a_login_and_a_client_never_share_a_tab() {
    let env = TestEnv::default();
    let browser = serve(&env, &[]);
    let form = env.site.page("<form><input name=u><input type=password></form>");
    browser.call("credential_save", json!({"domain": env.site.origin, "username": "kim", "password": PASSWORD})).ok();
    let tab = browser.open(&form).text("tabId");
    browser.call("credential_fill", json!({})).ok();
    let mut debugger = Debugger::connect(&env);
    assert_eq!(debugger.send("Target.getTargets", json!({})).unwrap()["targetInfos"], json!([]));
    assert_has(&debugger.attach(&tab).unwrap_err(), &["No target"]);

    browser.open(&env.site.page(&format!("<p>{PASSWORD}"))).ok();
    eventually("the tab to be offered", || debugger.attach(&tab).ok());
    assert_lacks(&debugger.evaluate("document.body.innerText").to_string(), &[PASSWORD]);
    browser.open(&form).ok();
    browser.call("credential_fill", json!({})).fails("denied", "debugging port");
    drop(debugger);
    eventually("a login", || {
        (browser.open(&form).0["ok"] == true && browser.call("credential_fill", json!({})).0["ok"] == true)
            .then_some(())
    });
}

#[test]
fn a_client_that_vanishes_leaves_nothing_behind() {
    let env = TestEnv::default();
    let browser = serve(&env, &[]);
    let page = env.site.page("");
    let mut debugger = attached(&env, &browser, &page);
    let context = debugger.send("Target.createBrowserContext", json!({})).unwrap()["browserContextId"].take();
    debugger.send("Target.createTarget", json!({"url": page, "browserContextId": context})).unwrap();
    assert_eq!(
        Debugger::connect(&env).send("Target.getTargets", json!({})).unwrap()["targetInfos"].as_array().unwrap().len(),
        1
    );
    debugger.send("Page.enable", json!({})).unwrap();
    debugger.send("Fetch.enable", json!({})).unwrap();
    debugger.send("Page.addScriptToEvaluateOnNewDocument", json!({"source": "early = 1"})).unwrap();
    debugger.post("Runtime.evaluate", json!({"expression": "confirm(); report('free')"}));
    debugger.event("Page.javascriptDialogOpening");
    drop(debugger);

    env.site.await_report("free");
    assert_eq!(browser.tabs().len(), 1);
    browser.open(&page).ok();
    assert_eq!(browser.eval("typeof early"), "undefined");
    let contexts = env.profile.join("engine/contexts");
    eventually("the context's files to go", || contexts.read_dir().unwrap().next().is_none().then_some(()));
}

#[test]
fn a_client_that_does_not_read_is_disconnected() {
    let env = TestEnv::default();
    let browser = serve(&env, &[]);
    let mut debugger = attached(&env, &browser, &env.site.page(""));
    debugger.send("Fetch.enable", json!({})).unwrap();
    debugger.evaluate("void report('held')");
    for _ in 0..12 {
        debugger.post("Runtime.evaluate", json!({"expression": "'x'.repeat(8e6)"}));
    }
    env.site.await_report("held");
}

#[test]
fn a_blank_page_and_its_first_site_share_a_process() {
    let env = TestEnv::default();
    let browser = serve(&env, &[]);
    browser.open("about:blank").ok();
    let blank = env.content_processes();
    browser.open(&env.site.page("")).ok();
    assert_eq!(env.content_processes(), blank);
}
