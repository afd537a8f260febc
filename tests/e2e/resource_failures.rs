//! The browser on a machine that fails it, and with clients that ask too much or go away.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use hermes_tests::*;
use serde_json::json;

/// Every write then fails as on a full disk, which only root could make.
fn limit_file_size(browser: &Browser, limit: &str) {
    let (pid, limit) = (browser.process.id().to_string(), format!("--fsize={limit}:"));
    assert!(Command::new("prlimit").args(["--pid", &pid, &limit]).status().unwrap().success());
}

#[test]
fn a_full_disk_is_reported_and_loses_nothing() {
    let env = TestEnv::default();
    let mut command = env.program("sh");
    command.args(["-c", r#"trap '' XFSZ; exec "$0" serve --mode auto 2>/dev/null"#]).arg(binary());
    let browser = Browser::start(command, &env.profile);
    let save = |name: &str| {
        browser.call("credential_save", json!({"domain": "a.test", "username": name, "password": "low tide 55"}))
    };
    save("before").ok();
    browser.open(&env.site.page("<a href=/file download>Get</a>")).ok();
    browser.call("workspace", json!({"action": "save", "name": "before"})).ok();
    env.site.route("/file", Answer::new(200, "contents"));

    limit_file_size(&browser, "0");
    save("during").fails("vault_locked", "free space");
    browser.call("workspace", json!({"action": "save", "name": "during"})).fails("denied", "free space");
    browser.call("screenshot", json!({"path": "page.png"})).fails("denied", "free space");
    assert_has(&browser.click("Get").text("warnings"), &["failed and left no file"]);
    browser.eval("document.cookie = 'id=7; max-age=999'");
    eventually("the notice", || browser.call("status", json!({})).text("notices").contains("Cookies").then_some(()));
    assert_eq!(env.profile.join("downloads").read_dir().unwrap().count(), 0);

    limit_file_size(&browser, "unlimited");
    eventually("the cookies on disk", || env.profile.join("cookies.json").exists().then_some(()));
    drop(browser);
    let browser = env.show("");
    assert_eq!(browser.eval("document.cookie"), "id=7");
    for kept in [browser.call("credential_list", json!({})).ok(), browser.call("workspace", json!({})).ok()] {
        assert_has(&kept.to_string(), &["before"]);
        assert_lacks(&kept.to_string(), &["during"]);
    }
}

#[test]
fn a_read_only_profile_is_refused_untouched() {
    let env = TestEnv::default();
    std::fs::create_dir(&env.profile).unwrap();
    std::fs::write(env.profile.join("settings.toml"), "mode = 'ask'").unwrap();
    let set_mode = |mode| std::fs::set_permissions(&env.profile, PermissionsExt::from_mode(mode)).unwrap();
    set_mode(0o500);
    let is_root = std::fs::File::create(env.profile.join("probe")).is_ok();
    std::fs::remove_file(env.profile.join("probe")).ok();
    let mut command = env.program("setpriv");
    command.args(is_root.then_some("--bounding-set=-dac_override")).arg(binary()).arg("serve");
    let output = command.output().unwrap();
    set_mode(0o700);
    assert_eq!(output.status.code(), Some(1));
    assert_has(&String::from_utf8_lossy(&output.stderr), &["can be written", "--profile"]);
    assert_eq!(env.profile.read_dir().unwrap().count(), 1);
}

#[test]
fn a_missing_graphics_library_gets_advice() {
    let env = TestEnv::default();
    env.set_variable("__EGL_VENDOR_LIBRARY_DIRS", env.dir.to_str().unwrap());
    for (words, advice) in [(&["status"], "hermes-browser doctor"), (&["doctor"], "apt install libegl1")] {
        let (code, printed) = env.run(words);
        assert_eq!(code, 1);
        assert_has(&printed, &[advice]);
        assert_lacks(&printed, &["panicked"]);
    }
}

#[test]
fn a_call_whose_caller_has_gone_stops_acting() {
    let env = TestEnv::default();
    let browser = env.show(r#"<button id=late hidden onclick="report('clicked')">Late</button>"#);
    let click = json!({"text": "Late", "tabId": 1, "timeoutMs": 600_000});
    let is_busy = || browser.call("read", json!({"timeoutMs": 100})).0["ok"] == false;
    let cancelled = |count| env.run(&["log"]).1.matches("cancelled").count() == count;

    let body = json!({"name": "browser_click", "args": click}).to_string();
    let mut connection = std::net::TcpStream::connect(("127.0.0.1", browser.port)).unwrap();
    let head = format!("Host: 127.0.0.1:{}\r\nAuthorization: {}", browser.port, browser.bearer());
    write!(connection, "POST /mcp/tool HTTP/1.1\r\n{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    eventually("the call to begin", || is_busy().then_some(()));
    drop(connection);
    eventually("the HTTP call to end", || cancelled(1).then_some(()));

    let mut caller = env.command(&["call", "browser_click", &click.to_string()]).spawn().unwrap();
    eventually("the call to begin", || is_busy().then_some(()));
    caller.kill().and_then(|()| caller.wait()).unwrap();
    eventually("the command's call to end", || cancelled(2).then_some(()));

    browser.eval("late.hidden = false");
    browser.call("click", json!({"text": "Late", "hoverOnly": true})).ok();
    assert_eq!(env.site.reports(), [""; 0]);
}

#[test]
fn tools_cannot_open_tabs_without_end() {
    let env = TestEnv::default();
    let browser = env.serve(&[]);
    let open = || browser.call("tabs", json!({"action": "open"}));
    let opened = (0..300).take_while(|_| open().0["ok"] == true).count();
    assert_eq!(opened, 200);
    open().fails("too_large", "Close some");
}
