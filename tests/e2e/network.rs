use hermes_tests::*;
use serde_json::{Value, json};

/// "squeezed", gzipped.
const GZIPPED: [u8; 28] =
    [31, 139, 8, 0, 0, 0, 0, 0, 2, 3, 43, 46, 44, 77, 77, 173, 74, 77, 1, 0, 222, 38, 20, 0, 8, 0, 0, 0];
const PIXEL: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>"#;

fn fetched(browser: &Browser, url: &str) -> Value {
    browser.eval(&format!("fetch('{url}').then((response) => response.text(), () => 'failed')"))
}

fn policy(browser: &Browser, action: &str, mut arguments: Value) -> Reply {
    arguments["action"] = action.into();
    browser.call("policy", arguments)
}

#[test]
fn the_log_has_every_request_and_no_cookie_value() {
    TestEnv::over_http_and_https(|env, site, browser| {
        site.route(
            "/api",
            Answer::new(201, GZIPPED)
                .header("content-encoding", "gzip")
                .header("set-cookie", "sid=long-session-id; Path=/"),
        );
        site.handle("/echo", |request| Answer::new(200, request.headers["cookie"].as_bytes()));
        site.route(
            "/events",
            Answer::new(200, "data: first\n\n").header("content-type", "text/event-stream").streamed(1, Ending::Never),
        );
        browser.open(&site.page("")).ok();
        assert_eq!(
            browser.eval(
                "fetch('/api', {method: 'POST', body: 'order=9', headers: {authorization: 'Bearer \
                 long-token'}}).then((response) => response.text())"
            ),
            "squeezed"
        );
        assert_eq!(fetched(browser, "/echo"), "sid=long-session-id");
        assert_eq!(
            browser.eval(
                "new Promise((resolve) => { new EventSource('/events').onmessage = (event) => resolve(event.data) })"
            ),
            "first"
        );

        let log = browser.call("network", json!({})).ok();
        let rows: Vec<_> = log["requests"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| format!("{} {} {}", row["method"], row["status"], row["pending"]))
            .collect();
        assert_eq!(rows, [r#""GET" 200 null"#, r#""POST" 201 null"#, r#""GET" 200 null"#, r#""GET" 200 true"#]);
        assert_eq!((&log["domains"][0]["requests"], &log["requests"][1]["size"]), (&json!(4), &json!(GZIPPED.len())));
        let detail = browser.call("network", json!({"id": log["requests"][1]["id"]})).ok();
        assert_eq!(
            [&detail["requestBody"], &detail["responseBody"], &detail["request"]["responseHeaders"]["set-cookie"]],
            ["order=9", "squeezed", "sid=••••; Path=/"]
        );
        assert_eq!(browser.call("network", json!({"filter": "POST"})).ok()["requests"].as_array().unwrap().len(), 1);
        browser.call("network", json!({"id": 999})).fails("not_found", "list");

        browser.call("network", json!({"har": env.files.join("log.har")})).ok();
        let text = std::fs::read_to_string(env.files.join("log.har")).unwrap();
        assert_lacks(&text, &["long-session-id", "long-token"]);
        assert_has(&text, &[if site.pem.is_empty() { "HTTP/1.1" } else { "HTTP/2" }]);
        assert!(
            env.program("node")
                .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/sdk/har.js"))
                .arg(env.files.join("log.har"))
                .status()
                .unwrap()
                .success()
        );
        assert!(
            site.requests().iter().all(|request| request.peer == site.requests()[0].peer),
            "one connection serves them all"
        );
    });
}

#[test]
fn assets_say_what_really_loaded_and_page_tools_are_called() {
    TestEnv::over_http_and_https(|_, site, browser| {
        site.route("/good.svg", Answer::new(200, PIXEL).header("content-type", "image/svg+xml"));
        site.route("/corrupt.png", Answer::new(200, "no picture").header("content-type", "image/png"));
        site.route("/moved.js", Answer::redirect("/absent.js"));
        browser
            .open(&site.page(
                r#"<img src=/good.svg><img src=/corrupt.png><script src=/moved.js></script><p id=p
                style="background:url(/good.svg?b)">0<script>
            navigator.modelContext.registerTool({name: 'add', description: 'Adds', inputSchema: {type: 'object'},
            execute: async ({a, b}) => ({sum: p.textContent = a + b})});
            navigator.modelContext.registerTool({name: 'broken', execute() { throw new Error('no stock') }})</script>"#,
            ))
            .ok();
        let assets = browser.call("assets", json!({})).ok()["assets"]
            .as_array()
            .unwrap()
            .iter()
            .map(|asset| format!("{} {}", asset["kind"], asset["loaded"]))
            .collect::<Vec<_>>();
        assert_eq!(assets, [r#""image" true"#, r#""image" false"#, r#""script" false"#, r#""background" true"#]);
        assert_eq!(
            browser.call("assets", json!({"action": "tools"})).ok()["tools"][0],
            json!({"name": "add", "description": "Adds", "inputSchema": {"type": "object"}})
        );
        let called = browser.call("assets", json!({"action": "call", "name": "add", "args": {"a": 2, "b": 3}})).ok();
        assert!(called["value"] == json!({"sum": 5}) && called["changes"].as_str().unwrap().contains('5'), "{called}");
        browser.call("assets", json!({"action": "call", "name": "broken"})).fails("script_error", "no stock");
        browser.call("assets", json!({"action": "call", "name": "absent"})).fails("not_found", "add");
    });
}

#[test]
fn rules_outrank_the_cache_and_a_bad_one_changes_nothing() {
    TestEnv::over_http_and_https(|env, site, browser| {
        for name in ["a", "b", "c", "d"] {
            site.route(
                &format!("/{name}"),
                Answer::new(200, format!("real {name}")).header("cache-control", "max-age=999"),
            );
        }
        let all = || json!(["/a", "/b", "/c", "/d"].map(|path| fetched(browser, path)));
        browser.open(&site.page("<body onoffline=\"document.title = navigator.onLine\">")).ok();
        let real = all();
        let rules = json!([
            {"url": "*/a", "type": "mock", "body": {"n": 1}},
            {"url": "*/b", "type": "redirect", "to": format!("{}/d", site.origin)},
            {"url": "*/c", "type": "block"},
            {"url": "*", "type": "header", "headers": {"X-Rule": 1}},
        ]);
        policy(browser, "intercept.enable", json!({"rules": rules})).ok();
        for (action, arguments, saying) in [
            (
                "intercept.enable",
                json!({"rules": [{"url": "*", "type": "block"}, {"url": "*", "type": "redirect"}]}),
                "rules[1]",
            ),
            ("intercept.enable", json!({"rules": [{"url": "example.com", "type": "block"}]}), "can match no URL"),
            ("net.headers", json!({"headers": {"X": "a\r\nY: b"}}), "one line"),
            ("net.block", json!({"origin": "a.test"}), "no meaning"),
            ("permissions.grant", json!({"permissions": ["notification"]}), "\"notifications\""),
        ] {
            policy(browser, action, arguments).fails("invalid_args", saying);
        }
        assert_eq!(all(), json!([r#"{"n":1}"#, "real d", "failed", "real d"]));
        assert_eq!(site.request_for("/d").headers["x-rule"], "1");
        assert_eq!(
            browser.eval(&format!(
                "fetch('{}/a', {{method: 'PUT'}}).then((response) => response.json())",
                env.other.origin
            )),
            json!({"n": 1})
        );
        policy(browser, "intercept.disable", json!({})).ok();
        assert_eq!(all(), real);

        policy(browser, "net.block", json!({"urls": ["*/a", "*/b"]})).ok();
        assert_eq!(policy(browser, "net.unblock", json!({"urls": ["*/b"]})).text("blockList"), r#"["*/a"]"#);
        browser.open(&format!("{}/a", site.origin)).fails("blocked", "block list");
        assert_eq!(
            policy(browser, "net.headers", json!({"headers": {"Authorization": "Bearer long-token"}})).ok()["headers"]
                ["authorization"],
            "••••"
        );
        assert_eq!(fetched(browser, "/b"), "real b");
        assert_eq!(site.request_for("/b").headers["authorization"], "Bearer long-token");
        policy(browser, "net.offline", json!({})).ok();
        assert_eq!([fetched(browser, "/b"), browser.eval("document.title")], ["failed", "false"]);
        browser.open(&site.page("")).fails("navigation_failed", "offline");
        policy(browser, "net.online", json!({})).ok();
        assert_eq!(fetched(browser, "/b"), "real b");

        policy(browser, "permissions.grant", json!({"permissions": ["notifications"], "origin": site.origin})).ok();
        assert_eq!(browser.eval("Notification.requestPermission()"), "granted");
        policy(browser, "permissions.reset", json!({})).ok();
        browser.open(&site.page("")).ok();
        assert_eq!(browser.eval("Notification.requestPermission()"), "denied");
        assert_eq!(env.files_holding("long-token"), [""; 0]);
    });
}

#[test]
fn a_certificate_exception_is_for_one_origin_and_can_be_taken_back() {
    let (env, [excepted, other]) = (TestEnv::default(), [(); 2].map(|()| Site::start("https://localhost")));
    let browser = env.serve(&[]);
    policy(&browser, "cert.ignore", json!({"origin": excepted.origin})).ok();
    browser.open(&excepted.page("")).ok();
    browser.open(&other.page("")).fails("navigation_failed", "certificate");
    policy(&browser, "cert.reset", json!({})).ok();
    browser.open(&excepted.page("")).fails("navigation_failed", "certificate");
}

#[test]
fn a_proxy_carries_everything_and_nothing_goes_round_it() {
    for (scheme, plain, secure) in [
        ("http://kim:pw@", "GET http://far.test", "CONNECT localhost"),
        ("socks5://", "SOCKS far.test", "SOCKS localhost"),
    ] {
        let (env, site, proxy) = (TestEnv::default(), Site::start("https://localhost"), Proxy::start());
        std::fs::write(env.dir.join("ca.pem"), &site.pem).unwrap();
        let browser = env.serve(&["--ca-file", "ca.pem", "--proxy", &format!("{scheme}127.0.0.1:{}", proxy.port)]);
        assert_has(&browser.open(&site.page("Secure")).text("content"), &["Secure"]);
        // Only the proxy knows where this name leads.
        assert_has(&browser.open(&env.site.page("Far").replace("127.0.0.1", "far.test")).text("content"), &["Far"]);
        let socket = env.other.origin.replace("http", "ws");
        assert_eq!(
            browser.eval(&format!(
                "new Promise((resolve) => {{ new WebSocket('{socket}').onerror = () => resolve('refused') }})"
            )),
            "refused"
        );
        assert!(env.other.requests().is_empty());
        assert_has(&proxy.carried(), &[plain, secure, if scheme.contains('@') { "a2ltOnB3" } else { "" }]);
    }

    let (env, proxy) = (TestEnv::default(), Proxy::start());
    env.set_variable("HTTP_PROXY", &format!("http://127.0.0.1:{}", proxy.port));
    let browser = env.show("Loopback goes direct");
    assert_eq!(proxy.carried(), "");
    assert_has(&browser.open(&env.site.page("Far").replace("127.0.0.1", "far.test")).text("content"), &["Far"]);
}

#[test]
fn an_ipv6_site_loads() {
    if std::net::TcpListener::bind("[::1]:0").is_err() {
        return eprintln!("This machine has no IPv6 loopback.");
    }
    let (env, site) = (TestEnv::default(), Site::start("http://[::1]"));
    assert_has(&env.serve(&[]).open(&site.page("Six")).text("content"), &["Six"]);
}

#[test]
fn a_body_is_read_in_the_charset_that_it_declares() {
    let env = TestEnv::default();
    let korean = Answer::new(200, [0xc7, 0xd1, 0xb1, 0xdb]).header("content-type", "text/plain; charset=euc-kr");
    let url = env.site.route("/korean", korean);
    let browser = env.show("");
    fetched(&browser, &url);
    let listed = browser.call("network", json!({"filter": "/korean"})).ok();
    assert_has(&browser.call("network", json!({"id": listed["requests"][0]["id"]})).ok().to_string(), &["한글"]);
}

#[test]
fn large_response_headers_come_through_http2() {
    let (env, site) = (TestEnv::default(), Site::start("https://localhost"));
    let page = site.route("/large", Answer::page("Arrived").header("x-policy", &"a".repeat(200_000)));
    assert_has(&env.serve_trusting(&site).open(&page).text("content"), &["Arrived"]);
}
