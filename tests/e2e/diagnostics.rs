//! What the browser tells of itself: `browser_status`, and the log that `HERMES_LOG` switches on.

use hermes_tests::*;
use serde_json::{Value, json};

fn capability(browser: &Browser, name: &str) -> Value {
    let status = browser.call("status", json!({})).ok();
    status["capabilities"].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap().clone()
}

#[test]
fn status_reports_this_engine_and_machine() {
    let env = TestEnv::default();
    let browser = env.show("<canvas>");
    assert_eq!(capability(&browser, "saved logins")["works"], true);
    assert_eq!(capability(&browser, "handing a tab to a person")["works"], false);
    assert_has(&capability(&browser, "screenshots").to_string(), &["true", "drawn by "]);
    let has_both = browser.eval("'serviceWorker' in navigator && 'RTCPeerConnection' in window");
    assert_eq!(capability(&browser, "service workers and WebRTC")["works"], has_both);
    let plays = browser.eval("new Audio().canPlayType('audio/wav') !== ''");
    assert_eq!(capability(&browser, "audio and video")["works"], plays);

    assert_eq!(capability(&browser, "WebSockets")["works"], true);
    browser.call("policy", json!({"action": "net.offline"})).ok();
    assert_has(&capability(&browser, "WebSockets").to_string(), &["false", "offline"]);
}

#[test]
fn status_says_what_is_broken_and_why() {
    let env = TestEnv::default();
    env.set_variable("HERMES_VAULT_PASSPHRASE", "");
    let browser = env.serve(&[]);
    std::fs::remove_dir(env.profile.join("downloads")).unwrap();
    std::fs::write(env.profile.join("downloads"), "a file, where the folder should be").unwrap();
    assert_has(&capability(&browser, "downloads").to_string(), &["false", "cannot be written to"]);
    assert_eq!(capability(&browser, "saved logins")["works"], false);
    assert_has(&capability(&browser, "cookies across restarts").to_string(), &["unencrypted"]);
}

fn log_of_a_failed_click(filter: Option<&str>) -> String {
    let env = TestEnv::default();
    let path = env.dir.join("stderr");
    let mut command = env.command(&["serve", "--mode", "auto"]);
    command.stderr(std::fs::File::create(&path).unwrap()).envs(filter.map(|filter| ("HERMES_LOG", filter)));
    let browser = Browser::start(command, &env.profile);
    browser.open(&env.site.page("<input type=password><button disabled>Send</button>")).ok();
    browser.fill("input", "typed-by-the-agent").ok();
    browser.call("click", json!({"text": "Send", "timeoutMs": 300})).fails("not_actionable", "disabled");
    std::fs::read_to_string(path).unwrap()
}

#[test]
fn the_log_has_each_call_and_what_it_waited_for_but_no_argument() {
    let log = log_of_a_failed_click(Some("trace"));
    assert_has(&log, &["browser_navigate", "browser_click", "wait_actionable", "settle", "not_actionable"]);
    assert_lacks(&log, &["typed-by-the-agent"]);
    assert_lacks(&log_of_a_failed_click(None), &["browser_click"]);
}
