use hermes_tests::*;
use serde_json::json;

#[test]
fn code_is_understood_in_each_form_that_people_write() {
    let env = TestEnv::default();
    let inner = env.other.page("<p>Inner");
    let browser = env.show(&format!(
        "<h1>Title</h1><iframe src={inner}></iframe><script>onerror = (message) => report(message)</script>"
    ));
    for (code, value) in [
        ("({b: 1, a: [undefined, NaN]}) // a comment", json!({"b": 1, "a": [null, "NaN"]})),
        ("const x = 2; x * 21", json!(42)),
        ("const x = await Promise.resolve(3); return x;", json!(3)),
        ("async () => new Map([['k', new Set([1])]])", json!({"k": [1]})),
        ("(() => { const loop = {}; loop.self = loop; return loop })()", json!({"self": "[circular]"})),
        ("document.querySelector('h1')", json!("[heading \"Title\"]")),
    ] {
        assert_eq!(browser.eval(code), value, "{code}");
    }
    assert_eq!(
        browser.call("eval", json!({"code": "element.localName + location.origin", "text": "Inner"})).text("value"),
        format!("p{}", env.other.origin)
    );
    for (code, message) in [
        ("missing()", "missing"),
        ("let a; throw Error('thrown')", "thrown"),
        ("Promise.reject('refused')", "refused"),
        ("1 +* 2", "expected"),
    ] {
        browser.call("eval", json!({"code": code})).fails("script_error", message);
    }
    browser.call("eval", json!({"code": "new Promise(() => {})", "timeoutMs": 100})).fails("timeout", "100 ms");
    assert_eq!(env.site.reports(), [""; 0], "the page hears of none of these errors");
}

#[test]
fn the_console_is_filtered_resumed_and_bounded() {
    let env = TestEnv::default();
    let browser = env.show(
        "<script>console.log('plain'); console.warn('twice'); console.warn('twice'); new RTCPeerConnection</script>",
    );
    let result = browser.call("console", json!({"level": "warn"})).ok();
    assert_eq!(result["messages"][0], json!({"level": "warn", "text": "twice", "count": 2}));
    assert_has(&result["messages"][1].to_string(), &["error", "RTCPeerConnection"]);

    browser.eval("for (let i = 0; i < 1500; i++) console.log(i)");
    let later = eventually("the last message", || {
        let later = browser.call("console", json!({"cursor": result["cursor"], "maxChars": 100_000})).ok();
        later["messages"].to_string().contains("1499").then_some(later)
    });
    assert_eq!(later["messages"].as_array().unwrap().len(), 1000);
    assert_has(&later["warnings"].to_string(), &["500 earlier"]);
}

#[test]
fn a_feature_that_the_engine_lacks_is_named() {
    let env = TestEnv::default();
    let browser = env.show(r#"<button onclick="new RTCPeerConnection">Call</button>"#);
    assert_has(&browser.click("Call").text("warnings"), &["WebRTC"]);
}

#[test]
fn a_tools_own_script_error_is_not_the_pages() {
    let env = TestEnv::default();
    let browser = env.show("");
    browser.call("eval", json!({"code": "1 +* 2"})).fails("script_error", "");
    browser.eval("const one = 1; return one");
    assert_eq!(browser.call("console", json!({})).ok()["messages"], json!([]));
}
