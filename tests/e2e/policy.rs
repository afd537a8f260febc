use hermes_tests::*;
use serde_json::json;

#[test]
fn each_mode_allows_what_it_says() {
    let env = TestEnv::default();
    let page = env.site.page(
        r#"<body onclick="report(event.target.textContent)">
        <button>More</button><button><b>Delete account</b></button><div
            style=cursor:pointer>결제하기</div>
        <form><input><p contenteditable>Hi</p><button>立即支付</button></form><label for=pay>Continue</label><input id=pay type=submit
        value="Pay now" hidden>"#,
    );
    let browser = env.serve(&["--mode", "agent"]);
    browser.open(&page).ok();
    browser.click("More").ok();
    for (tool, arguments) in [
        ("click", json!({"selector": "b"})),
        ("click", json!({"text": "결제하기"})),
        ("click", json!({"selector": "label"})),
        ("press", json!({"key": "Space", "text": "Delete account"})),
        ("type", json!({"selector": "form input", "text": "1", "submit": true})),
        ("type", json!({"selector": "form p", "text": "1", "submit": true})),
        ("batch", json!({"steps": [{"name": "browser_click", "args": {"selector": "b"}}]})),
        ("eval", json!({"code": "report(1)"})),
        ("navigate", json!({"url": "data:text/html,hello"})),
    ] {
        browser.call(tool, arguments).fails("needs_approval", "--mode auto");
    }
    browser.open("javascript:report(1)").fails("blocked", "browser_eval");
    assert_eq!(env.site.reports(), ["More"]);

    assert_eq!(env.run(&["ax", "--mode", "ask"]).0, 0);
    assert_has(&env.run(&["click", "More", "--mode", "ask"]).1, &["denied"]);
    assert_has(&env.run(&["click", "More", "--mode", "assist"]).1, &["needs_approval"]);
    assert_has(&env.run(&["eval", "report(1)", "--mode", "auto"]).1, &["cannot raise"]);
    assert_eq!(env.site.reports(), ["More"]);
}

#[test]
fn no_request_leaves_the_allowed_origins() {
    let env = TestEnv::default();
    let away = env.other.page("Away");
    let hop = env.site.route("/hop", Answer::redirect(&away));
    env.site.route(
        "/worker.js",
        Answer::new(200, format!("fetch('{away}').catch(() => postMessage('worker'))"))
            .header("content-type", "text/javascript"),
    );
    let browser = env.serve(&["--allow-origin", &env.site.origin]);
    browser.open(&away).fails("blocked", "--allow-origin");
    browser.open(&hop).fails("blocked", &env.other.origin);
    let page = env.site.page(&format!(
        r#"<img src=/hop><iframe src={away}></iframe><a href={away}>Link</a><a href={away}
            target=_blank>Popup</a><script>navigator.sendBeacon('{away}');
        new Worker('/worker.js').onmessage = (event) => report(event.data);
        new WebSocket('{away}'.replace('http', 'ws')).onerror = () => report('socket')</script>"#
    ));
    assert_has(&browser.open(&page).text("blocked"), &[&away]);
    env.site.await_report("worker");
    env.site.await_report("socket");
    let result = browser.click("Link").ok();
    assert_eq!(result["url"], page);
    assert_has(&result["blocked"].to_string(), &[&away]);
    let popup = browser.click("Popup").ok()["opened"][0].clone();
    assert_lacks(&browser.call("read", json!({"tabId": popup})).text("content"), &["Away"]);
    assert!(env.other.requests().is_empty());
    assert_has(&env.run(&["status", "--allow-origin", &env.other.origin]).1, &["whole browser"]);
}

#[test]
fn tools_and_pages_stay_inside_the_allowed_folders() {
    let env = TestEnv::default();
    let private = env.dir.join("private.html");
    std::fs::write(&private, "SECRET").unwrap();
    std::fs::write(
        env.files.join("page.html"),
        "<input type=file><iframe src=../private.html></iframe><a href=../private.html>Out</a>",
    )
    .unwrap();
    let file_url = |path| url::Url::from_file_path(path).unwrap().to_string();
    let browser = env.serve(&[]);
    browser.open(&file_url(private.clone())).fails("denied", "--files");
    assert_lacks(&browser.open(&file_url(env.files.join("page.html"))).text("content"), &["SECRET"]);
    assert_lacks(&browser.click("Out").ok().to_string(), &["SECRET"]);
    browser.fill("input", json!([private])).fails("denied", "--files");
    browser.call("screenshot", json!({"path": private})).fails("denied", "--files");
    browser.call("read", json!({"path": "../token.json"})).fails("denied", "--files");
    assert_eq!(std::fs::read_to_string(private).unwrap(), "SECRET");
}

#[test]
fn the_bridge_is_out_of_reach_of_pages() {
    let env = TestEnv::default();
    let browser = env.show("");
    for host in ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]", "a.localhost"] {
        let url = format!("http://{host}:{}/health", browser.port);
        browser.open(&url).fails("blocked", "bridge");
        assert_eq!(
            browser.eval(&format!("fetch('{url}', {{mode: 'no-cors'}}).then(() => 'reached', () => 'refused')")),
            "refused"
        );
    }
}
