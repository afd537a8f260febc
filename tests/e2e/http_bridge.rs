use hermes_tests::*;
use serde_json::json;

#[test]
fn only_the_owners_programs_get_in() {
    let env = TestEnv::default();
    let browser = env.serve(&[]);
    let bearer = browser.bearer();
    let (token, call) = (("authorization", bearer.as_str()), Some(json!({"name": "browser_status"}).to_string()));
    assert_eq!(browser.http("/health", &[], None).0, 200);
    assert_eq!(env.run(&["token"]).1.trim(), browser.token);
    if cfg!(target_os = "linux") {
        assert_has(&browser.http("/auth/token", &[], None).1, &[&browser.token]);
    }
    assert_eq!(browser.http("/auth/token", &[("sec-fetch-site", "none")], None).0, 403);
    for path in ["/mcp/tool", "/mcp"] {
        for (headers, status) in [
            (vec![], 401),
            (vec![("authorization", "Bearer no")], 401),
            (vec![token, ("origin", "null")], 403),
            (vec![token, ("host", "localhost.example")], 403),
        ] {
            assert_eq!(browser.http(path, &headers, call.clone()).0, status, "{path} {headers:?}");
        }
        assert_eq!(browser.http(path, &[token], Some(" ".repeat((4 << 20) + 1))).0, 413);
    }
    assert_eq!(browser.http("/mcp/tool", &[token], Some("{".to_owned())).0, 400);
    assert_has(&browser.http("/mcp/tool", &[token], call).1, &["requestId", "capabilities"]);
}

#[test]
fn every_surface_lists_the_same_tools() {
    let env = TestEnv::default();
    let browser = env.serve(&["--tools", "all"]);
    let get = |path| {
        serde_json::from_str::<serde_json::Value>(&browser.http(path, &[("authorization", &browser.bearer())], None).1)
            .unwrap()
    };
    let (rest, openapi, help) = (get("/mcp/tools"), get("/openapi.json"), env.run(&["--help"]).1);
    let over_mcp = Stdio::start(&env, &["--tools", "all"]).request("tools/list", json!({}));
    let reference = env.run(&["reference"]).1;
    assert_eq!(rest["tools"].as_array().unwrap().len(), over_mcp["tools"].as_array().unwrap().len());
    for (tool, same) in rest["tools"].as_array().unwrap().iter().zip(over_mcp["tools"].as_array().unwrap()) {
        let name = tool["name"].as_str().unwrap();
        assert_eq!((&tool["name"], &tool["inputSchema"]), (&same["name"], &same["inputSchema"]));
        assert_eq!(openapi["components"]["schemas"][name]["properties"]["args"], tool["inputSchema"]);
        assert_has(&reference, &[name]);
        if !tool["description"].as_str().unwrap().starts_with("An older name") {
            assert_has(&help, &[&format!("\n  {} ", name.trim_start_matches("browser_").replace('_', "-"))]);
        }
    }
    assert!(reference == include_str!("../../docs/tools.md"), "docs/tools.md is out of date; run `make docs`");
}

#[test]
fn the_older_names_are_callable_though_unlisted() {
    let env = TestEnv::default();
    let browser = env.serve(&[]);
    assert_lacks(&browser.http("/mcp/tools", &[("authorization", &browser.bearer())], None).1, &["browser_open"]);
    let first = browser.call("open", json!({"url": env.site.page("Older")})).ok()["tabId"].clone();
    browser.call("open_tab", json!({"url": env.site.page("Newer")})).ok();
    browser.call("switch_tab", json!({"tabId": first})).ok();
    for name in ["get_visible_text", "inspect_page", "read_page"] {
        assert_has(&browser.call(name, json!({})).text("content"), &["Older"]);
    }
    browser.call("close_tab", json!({"index": 1})).ok();
    assert_eq!(browser.call("get_tabs", json!({})).ok()["tabs"].as_array().unwrap().len(), 1);
    assert_eq!(browser.call("take_screenshot", json!({})).ok()["width"], 1280);
    browser.call("clik", json!({})).fails("unknown_tool", "browser_click");
}

#[test]
fn the_bridge_moves_past_a_taken_port_or_stays_off() {
    let env = TestEnv::default();
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let first = taken.local_addr().unwrap().port();
    env.set_variable("HERMES_MCP_PORT", &first.to_string());
    assert!((first + 1..first + 10).contains(&env.serve(&[]).port));

    env.set_variable("HERMES_MCP_BRIDGE", "off");
    assert_has(&env.run(&["open", &env.site.page("No bridge")]).1, &["No bridge"]);
    assert!(!env.profile.join("bridge.json").exists());
}
