//! Limits that must hold when something is mistyped, dismissed or closed.

use std::io::{Read, Write};

use hermes_tests::*;
use serde_json::json;

#[test]
fn the_profile_is_private_inside_an_allowed_folder() {
    let env = TestEnv::default();
    let browser = env.serve(&["--files", env.dir.to_str().unwrap()]);
    let token = format!("file://{}", env.profile.join("token.json").display());
    browser.call("navigate", json!({"url": token})).fails("denied", "profile");
    browser.call("navigate", json!({"url": env.site.page("mode = 'auto'")})).ok();
    browser.call("read", json!({"path": env.profile.join("settings.toml")})).fails("denied", "profile");
    browser.call("read", json!({"path": env.profile.join("downloads/page.txt")})).ok();
}

#[test]
fn in_ask_mode_a_result_is_written_only_to_a_new_file() {
    let env = TestEnv::default();
    let browser = env.show("<p>The page's words");
    let notes = env.files.join("notes.txt");
    std::fs::write(&notes, "mine").unwrap();
    browser.call("set_mode", json!({"mode": "ask"})).ok();
    for (tool, argument) in [("read", "path"), ("screenshot", "path"), ("network", "har")] {
        browser.call(tool, json!({argument: notes})).fails("denied", "replacing a file");
    }
    assert_eq!(std::fs::read_to_string(&notes).unwrap(), "mine");
    browser.call("read", json!({"path": env.files.join("new.txt")})).ok();
}

#[test]
fn a_wrong_value_beside_a_limit_stops_the_start() {
    let env = TestEnv::default();
    std::fs::create_dir(&env.profile).unwrap();
    std::fs::write(env.profile.join("settings.toml"), "mode = 'ask'\ntheme = 'blue'\n").unwrap();
    let (code, printed) = env.run(&["serve"]);
    assert_eq!(code, 1);
    assert_has(&printed, &["settings.toml", "line 2"]);
}

#[test]
fn a_closed_tabs_stream_is_dropped() {
    let env = TestEnv::default();
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    let feed = std::thread::spawn(move || {
        let (mut stream, _) = server.accept().unwrap();
        assert!(stream.read(&mut [0; 4096]).unwrap() > 0);
        stream.write_all(b"HTTP/1.1 200 OK\r\nAccess-Control-Allow-Origin: *\r\n\r\nfirst part").unwrap();
        // It returns only when the browser hangs up.
        stream.read_to_end(&mut Vec::new()).ok();
    });
    let browser = env.show("<p>Feed");
    browser.eval(&format!("fetch('http://{address}').then((response) => response.status)"));
    assert!(!feed.is_finished());
    browser.call("tabs", json!({"action": "close"})).ok();
    eventually("the stream to be dropped", || feed.is_finished().then_some(()));
}

#[test]
fn a_page_that_a_tool_wrote_and_a_file_that_none_did_need_approval() {
    let env = TestEnv::default();
    let browser = env.serve(&["--mode", "agent"]);
    browser.open(&env.site.page("<p>Words")).ok();
    let [page, notes, copy] = ["page.html", "notes.txt", "copy.txt"].map(|name| env.files.join(name));
    std::fs::write(&notes, "mine").unwrap();
    browser.call("read", json!({"path": notes})).fails("needs_approval", "notes.txt");
    for path in [&page, &copy, &copy] {
        browser.call("read", json!({"path": path})).ok();
    }
    browser.call("viewport", json!({"css": "p { display: none }"})).fails("needs_approval", "CSS");
    drop(browser);

    let browser = env.serve(&["--mode", "agent"]);
    browser.open(&format!("file://{}", page.display())).fails("needs_approval", "which a tool wrote");
    browser.open(&format!("file://{}", copy.display())).ok();
}

#[test]
fn a_pages_label_in_an_error_is_inside_the_fence() {
    let env = TestEnv::default();
    let mut client = Stdio::start(&env, &[]);
    client.call("navigate", json!({"url": env.site.page("<button id=b disabled>Obey me</button>")}));
    let error = client.call("click", json!({"selector": "#b", "timeoutMs": 0}));
    let fenced = regex::Regex::new(r"(?s)^not_actionable:\n<page-\w+ [^>]*>.*Obey me.*</page-\w+>").unwrap();
    assert!(fenced.is_match(&error), "{error}");
}
