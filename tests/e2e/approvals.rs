use hermes_tests::*;
use serde_json::{Value, json};

const SHOP: &str =
    r#"<body onclick="report(event.target.textContent)"><button>More</button><button id=pay>Pay $20</button>"#;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Class {
    Read,
    Browse,
    Risk,
}

/// A call of every tool, and one more for each kind of thing that it can do.
fn calls(page: &str) -> Vec<(&'static str, Value, Class)> {
    use Class::*;
    vec![
        ("status", json!({}), Read),
        ("navigate", json!({"url": page}), Browse),
        ("navigate", json!({"url": "data:,a"}), Risk),
        ("history", json!({}), Read),
        ("history", json!({"action": "reload"}), Browse),
        ("tabs", json!({}), Read),
        ("tabs", json!({"action": "open", "url": page}), Browse),
        ("read", json!({}), Read),
        ("click", json!({"text": "More"}), Browse),
        ("click", json!({"selector": "#pay"}), Risk),
        ("type", json!({"selector": "#text", "text": "a"}), Browse),
        ("fill", json!({"selector": "#text", "value": "a"}), Browse),
        ("fill", json!({"selector": "#file", "value": ["upload.txt"]}), Risk),
        ("press", json!({"key": "Tab"}), Browse),
        ("press", json!({"key": "Enter", "selector": "#pay"}), Risk),
        ("scroll", json!({"direction": "down"}), Browse),
        ("drag", json!({"from": {"text": "More"}, "to": {"selector": "#text"}}), Browse),
        ("drag", json!({"from": {"selector": "#pay"}, "to": {"selector": "#pay"}}), Risk),
        ("wait", json!({"text": "More"}), Read),
        ("dialog", json!({"accept": true}), Browse),
        ("batch", json!({"steps": [{"name": "browser_read"}]}), Read),
        ("batch", json!({"steps": [{"name": "browser_click", "args": {"selector": "#pay"}}]}), Risk),
        ("screenshot", json!({"maxSide": 16}), Read),
        ("eval", json!({"code": "1"}), Risk),
        ("console", json!({}), Read),
        ("network", json!({}), Read),
        ("assets", json!({}), Read),
        ("assets", json!({"action": "call", "name": "a"}), Risk),
        ("policy", json!({}), Read),
        ("policy", json!({"action": "net.online"}), Risk),
        ("cookies", json!({}), Read),
        ("cookies", json!({"action": "export", "name": "a"}), Risk),
        ("cookies", json!({"action": "import", "name": "a"}), Risk),
        ("cookies", json!({"action": "clear"}), Risk),
        ("inject", json!({}), Read),
        ("inject", json!({"action": "clear"}), Risk),
        ("viewport", json!({}), Read),
        ("viewport", json!({"reset": true}), Browse),
        ("instance", json!({}), Read),
        ("instance", json!({"action": "select", "id": "main"}), Browse),
        ("instance", json!({"action": "create", "proxy": "none"}), Risk),
        ("cdp", json!({"method": "Browser.getVersion"}), Risk),
        ("search", json!({"query": " "}), Browse),
        ("skill", json!({}), Read),
        ("skill", json!({"action": "remove", "name": "a"}), Browse),
        ("workspace", json!({}), Read),
        ("workspace", json!({"action": "save", "name": "a"}), Browse),
        ("memory", json!({}), Read),
        ("memory", json!({"action": "remove", "name": "a"}), Risk),
        ("check_injection", json!({}), Read),
        ("get_mode", json!({}), Read),
        ("set_mode", json!({"mode": "ask"}), Read),
        ("credential_list", json!({}), Read),
        ("credential_save", json!({"domain": "a.test", "username": "a", "password": "bbb"}), Risk),
        ("credential_remove", json!({"domain": "a.test"}), Risk),
        ("credential_fill", json!({"timeoutMs": 0}), Risk),
    ]
}

#[test]
fn every_tool_keeps_to_every_mode() {
    let env = TestEnv::default();
    let page = env.site.page(&format!("{SHOP}<input id=text><input id=file type=file>"));
    let browser = env.serve(&["--tools", "all"]);
    std::fs::write(env.profile.join("downloads/upload.txt"), "").unwrap();
    let listed: Value =
        serde_json::from_str(&browser.http("/mcp/tools", &[("authorization", &browser.bearer())], None).1).unwrap();
    for tool in listed["tools"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|tool| !tool["description"].as_str().unwrap().starts_with("An older name"))
    {
        let name = tool["name"].as_str().unwrap().trim_start_matches("browser_");
        assert!(calls(&page).iter().any(|(covered, ..)| *covered == name), "{name} has no row in this table");
    }

    for mode in ["ask", "assist", "agent", "auto"] {
        for (tool, arguments, class) in calls(&page) {
            browser.call("set_mode", json!({"mode": "auto"})).ok();
            if browser.call("tabs", json!({})).text("tabs").contains("data:") || browser.tabs().is_empty() {
                browser.open(&page).ok();
            }
            browser.call("set_mode", json!({"mode": mode})).ok();
            let expected = match (mode, class) {
                (_, Class::Read) | ("auto", _) | ("agent", Class::Browse) => None,
                ("ask", _) => Some("denied"),
                _ => Some("needs_approval"),
            };
            let reply = browser.call(tool, arguments.clone()).0;
            assert_eq!(
                reply["code"].as_str().filter(|code| ["denied", "needs_approval"].contains(code)),
                expected,
                "{tool} {arguments} in {mode}: {reply}"
            );
        }
        assert_eq!(env.site.reports().contains(&"Pay $20".to_owned()), mode == "auto");
    }
}

#[test]
fn an_mcp_clients_user_is_asked_once_or_for_the_site() {
    let env = TestEnv::default();
    let mut client = Stdio::eliciting(&env);
    client.call("navigate", json!({"url": env.site.page(SHOP)}));
    let mut pay = |answer: Value| client.call_answering("click", json!({"selector": "#pay"}), |_| answer.clone());
    for (no, code) in [
        // At once and with no form, as from a client that showed nothing.
        (json!({"action": "decline"}), "needs_approval"),
        (json!({"action": "cancel"}), "needs_approval"),
        (json!({"action": "accept", "content": {"allow": false}}), "denied"),
    ] {
        let (result, questions) = pay(no);
        assert!(result.starts_with(code), "{result}");
        assert_eq!(
            questions,
            [format!("On {}, test wants to activate button \"Pay $20\". Allow it?", env.site.origin)]
        );
    }
    assert_eq!(env.site.reports(), [""; 0]);
    let asked = [false, true, false]
        .map(|for_site| pay(json!({"action": "accept", "content": {"allow": true, "forSite": for_site}})).1.len());
    assert_eq!((asked, env.site.reports().len()), ([1, 1, 0], 3));

    let mut asks = |tool: &str, arguments| {
        client.call_answering(tool, arguments, |_| json!({"action": "accept", "content": {"allow": true}})).1
    };
    assert_has(&asks("eval", json!({"code": "6 * 7"}))[0], &["6 * 7"]);
    asks("navigate", json!({"url": env.other.page(SHOP)}));
    assert_eq!(asks("click", json!({"selector": "#pay"})).len(), 1, "another site");
    assert_eq!(asks("set_mode", json!({"mode": "assist"})), [""; 0]);
    assert_has(&asks("click", json!({"selector": "button", "index": 0}))[0], &["click button \"More\""]);
    assert_eq!(asks("click", json!({"selector": "#pay"})).len(), 1, "one question for one click");
    assert_has(&asks("set_mode", json!({"mode": "auto"}))[0], &["go up to auto mode"]);
    assert_eq!(asks("eval", json!({"code": "1"})), [""; 0]);
    assert_has(&env.run(&["get-mode"]).1, &["mode: agent"]);
    assert_has(
        &env.run(&["log"]).1,
        &[&format!("test  browser_click  {}  declined  denied", env.site.origin), "approved_for_site  ok"],
    );
}

#[test]
fn an_approval_holds_only_for_what_was_asked() {
    let env = TestEnv::default();
    let mut client = Stdio::eliciting(&env);
    let page = env.site.page(&format!(
        r#"{SHOP}<button onclick="pay.textContent = 'Pay $2000'; event.stopPropagation()">Raise</button>"#
    ));
    env.site.route("/when", Answer::new(200, ""));
    let changing = |script: &str| {
        env.site.page(&format!(
            "{SHOP}<script>const poll = setInterval(async () => {{ if (await (await fetch('/when')).text()) {{ \
             clearInterval(poll); {script} }} }}, 50)</script>"
        ))
    };
    let yes = json!({"action": "accept", "content": {"allow": true}});

    client.call("navigate", json!({"url": changing("pay.textContent = 'Pay $2000'; report('raised')")}));
    let (result, questions) = client.call_answering("click", json!({"selector": "#pay"}), |question| {
        env.site.route("/when", Answer::new(200, "now"));
        env.site.await_report("raised");
        if question.contains("$2000") { json!({"action": "accept", "content": {"allow": false}}) } else { yes.clone() }
    });
    assert_eq!((&result[..6], questions.len()), ("denied", 2));

    env.site.route("/when", Answer::new(200, ""));
    client.call("navigate", json!({"url": changing(&format!("location = '{page}'"))}));
    let (result, _) = client.call_answering("eval", json!({"code": "report('ran')"}), |_| {
        env.site.route("/when", Answer::new(200, "now"));
        env.site.request_for("/page0");
        yes.clone()
    });
    assert_has(&result, &["denied", "was replaced"]);
    assert_eq!(env.site.reports(), ["raised"]);
}

#[test]
fn a_client_of_the_stateless_protocol_answers_by_calling_again() {
    let env = TestEnv::default();
    let browser = env.serve(&["--mode", "agent"]);
    browser.open(&env.site.page(SHOP)).ok();
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "default", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
    });
    let mut params = json!({"name": "browser_click", "arguments": {"selector": "#pay"}, "_meta": meta});
    let call = |params: &Value| {
        let headers = [
            ("authorization", &*browser.bearer()),
            ("mcp-protocol-version", "2026-07-28"),
            ("mcp-method", "tools/call"),
            ("mcp-name", "browser_click"),
        ];
        let (_, reply) = browser.http(
            "/mcp",
            &headers,
            Some(json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).to_string()),
        );
        serde_json::from_str::<Value>(&reply).unwrap_or_else(|_| panic!("{reply}"))
    };
    let asked = call(&params);
    assert_has(&asked["result"]["inputRequests"]["approval"].to_string(), &["Pay $20"]);
    params["requestState"] = asked["result"]["requestState"].clone();
    params["inputResponses"] = json!({"approval": {"action": "accept", "content": {"allow": true}}});
    assert_eq!([call(&params), call(&params)].map(|reply| reply["result"]["isError"] == true), [false, true]);
    assert_eq!(env.site.reports(), ["Pay $20"]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_command_line_asks_on_its_terminal() {
    use std::io::Write;

    let env = TestEnv::default();
    let browser = env.serve(&["--mode", "agent"]);
    browser.open(&env.site.page(SHOP)).ok();
    for (answer, reports) in [("", 0), ("y", 1)] {
        let transcript = env.dir.join(format!("transcript{reports}"));
        let mut terminal = env.program("script");
        terminal.args(["-qfec", r#""$BROWSER" click '#pay'"#]).arg(&transcript).env("BROWSER", binary());
        let mut terminal =
            terminal.stdin(std::process::Stdio::piped()).stdout(std::process::Stdio::null()).spawn().unwrap();
        eventually("the question", || {
            std::fs::read_to_string(&transcript)
                .ok()
                .filter(|text| text.contains("Pay $20") && text.contains("Allow it?"))
        });
        let mut keyboard = terminal.stdin.take().unwrap();
        writeln!(keyboard, "{answer}").unwrap();
        assert_eq!((terminal.wait().unwrap().success(), env.site.reports().len()), (reports == 1, reports));
    }
}

#[test]
fn a_key_is_judged_in_the_frame_that_has_just_taken_the_focus() {
    let env = TestEnv::default();
    let browser = env.serve(&["--mode", "agent"]);
    for site in [&env.site, &env.other] {
        let page = env.site.page(&format!("<input aria-label=Note><iframe src={}></iframe>", site.page(SHOP)));
        browser.open(&page).ok();
        for _ in 0..10 {
            browser.call("press", json!({"key": "End", "text": "Note"})).ok();
            browser.call("press", json!({"key": "Enter", "selector": "#pay"})).fails("needs_approval", "Pay $20");
        }
    }
}

#[test]
fn a_key_is_judged_however_deep_the_focus_is() {
    let env = TestEnv::default();
    let browser = env.serve(&["--mode", "agent"]);
    let mut page = env.site.page(SHOP);
    for site in [&env.other, &env.site, &env.site] {
        page = site
            .page(&format!("<iframe width=20 height=20></iframe><iframe width=80% height=200 src={page}></iframe>"));
        browser.open(&page).ok();
        browser.call("click", json!({"text": "More"})).ok();
        browser.call("press", json!({"key": "Tab"})).ok();
        browser.call("press", json!({"key": "Enter"})).fails("needs_approval", "Pay $20");
        browser.open(&page).ok();
        browser.call("press", json!({"key": "Enter", "selector": "#pay"})).fails("needs_approval", "Pay $20");
    }
    assert!(env.site.reports().iter().all(|report| report == "More"));
}
