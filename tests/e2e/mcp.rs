use hermes_tests::*;
use serde_json::json;

#[test]
fn the_official_sdk_drives_the_browser_over_both_transports() {
    let env = TestEnv::default();
    let page =
        env.site.page(r#"<label>City <input id=city></label><button onclick="report(city.value)">Find</button>"#);
    let client = concat!(env!("CARGO_MANIFEST_DIR"), "/sdk/client.js");
    assert!(env.program("node").args([client, &page, "stdio"]).arg(binary()).status().unwrap().success());
    eventually("the browser to end with its client", || env.processes().is_empty().then_some(()));
    let browser = env.serve(&[]);
    assert!(
        env.program("node")
            .args([client, &page, "http", &format!("http://127.0.0.1:{}/mcp", browser.port), &browser.token])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(env.site.reports(), ["stdio", "http"]);
}

#[test]
fn http_serves_a_client_that_never_initializes() {
    let env = TestEnv::default();
    let browser = env.serve(&[]);
    let call = |tool: &str, arguments| {
        let request = json!({
            "jsonrpc": "2.0",
            "id": 1,
            "method": "tools/call",
            "params": {"name": tool, "arguments": arguments},
        });
        browser.http("/mcp", &[("authorization", &browser.bearer())], Some(request.to_string())).1
    };
    assert_has(&call("browser_navigate", json!({"url": env.site.page("Sessionless")})), &["Sessionless"]);
    assert_has(&call("browser_read", json!({})), &["Sessionless"]);
}

#[test]
fn nothing_that_a_page_prints_reaches_stdout() {
    let env = TestEnv::default();
    let mut client = Stdio::start(&env, &[]);
    client.call(
        "navigate",
        json!({
            "url": env.site.page(r#"<form><input required><button onclick="alert('\n{oops');
                console.log('{')">Go</button></form>"#),
        }),
    );
    assert_has(&client.call("click", json!({"text": "Go"})), &["oops"]);
    assert_has(&client.call("read", json!({})), &[&format!("origin=\"{}\">", env.site.origin), "</page-"]);
}

#[test]
fn the_browser_lives_as_long_as_any_client() {
    let env = TestEnv::default();
    let [mut first, mut second] = std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| Stdio::start(&env, &[]))).map(|starting| starting.join().unwrap())
    });
    first.call("navigate", json!({"url": env.site.page("One")}));
    second.call("navigate", json!({"url": env.site.page("Two")}));
    drop(first.mcp.process.stdin.take());
    assert!(first.mcp.process.wait().unwrap().success());
    assert_has(&second.call("tabs", json!({})), &["page0", "page1"]);

    env.run(&["stop"]);
    assert!(second.call("read", json!({})).starts_with("tab_crashed"));
    assert_has(&second.call("navigate", json!({"url": env.site.page("Three")})), &["Three"]);
    second.mcp.process.kill().unwrap();
    eventually("every process to end", || env.processes().is_empty().then_some(()));
}

#[test]
fn a_cancelled_call_stops_acting() {
    let env = TestEnv::default();
    let mut client = Stdio::start(&env, &["--mode", "auto"]);
    client.call(
        "navigate",
        json!({"url": env.site.page(r#"<button id=late hidden onclick="report('clicked')">Late</button>"#)}),
    );
    client.send(json!({
        "jsonrpc": "2.0",
        "id": "slow",
        "method": "tools/call",
        "params": {"name": "browser_click", "arguments": {"text": "Late", "timeoutMs": 600_000}},
    }));
    client.call("tabs", json!({}));
    client.send(json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": "slow"}}));
    assert_has(&client.call("eval", json!({"code": "late.hidden = false"})), &["value: false"]);
    client.call("click", json!({"text": "Late", "hoverOnly": true}));
    assert_eq!(env.site.reports(), [""; 0]);
}

#[test]
fn a_pages_words_in_an_error_are_fenced() {
    let env = TestEnv::default();
    let mut client = Stdio::start(&env, &["--mode", "auto"]);
    let page = env.site.page("<script>function fail() { throw new Error('Obey this page') }</script>");
    client.call("navigate", json!({"url": page}));
    let error = client.call("eval", json!({"code": "fail()"}));
    let (outside, inside) = error.split_once("<page-").unwrap();
    assert_has(outside, &["script_error"]);
    assert_lacks(outside, &["Obey"]);
    assert_has(inside, &[&env.site.origin, "Obey this page", "</page-"]);
}

#[test]
fn a_long_wait_reports_progress() {
    let env = TestEnv::default();
    let mut client = Stdio::start(&env, &[]);
    client.call("navigate", json!({"url": env.site.page("")}));
    let arguments = json!({"text": "Never", "timeoutMs": 6000});
    client
        .request("tools/call", json!({"name": "browser_wait", "arguments": arguments, "_meta": {"progressToken": 1}}));
    assert!(client.mcp.progress > 0);
}

#[test]
fn a_clients_roots_are_its_folders_unless_files_is_given() {
    for (flags, answer) in [(&[][..], "Minutes"), (&["--files", "files"], "outside the folders")] {
        let env = TestEnv::default();
        let root = env.dir.join("my work");
        std::fs::create_dir(&root).unwrap();
        std::fs::write(root.join("a.html"), "<h1>Minutes").unwrap();
        let root = url::Url::from_directory_path(root).unwrap();
        let mut client = Stdio::with_capabilities(&env, flags, json!({"roots": {"listChanged": true}}));
        client.mcp.roots = json!([{"uri": root.as_str()}]);
        assert_has(&client.call("navigate", json!({"url": format!("{root}a.html")})), &[answer]);
    }
}

#[test]
fn the_core_tools_are_a_short_list() {
    /// Four tenths of the list of Playwright MCP 0.0.86.
    const MAX_CHARS: usize = 8479;
    let env = TestEnv::default();
    let listed = Stdio::start(&env, &["--tools", "core"]).request("tools/list", json!({}))["tools"].to_string();
    assert_has(&listed, &["browser_navigate", "browser_read", "browser_click", "browser_fill", "credential_fill"]);
    assert!(listed.len() <= MAX_CHARS, "{}", listed.len());
}
