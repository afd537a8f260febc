//! `tests/cdp/chromium.json` holds what a real Chromium answered to the same script.

use std::collections::BTreeSet;

use hermes_tests::*;
use serde_json::{Value, json};

/// What Chromium sends and this browser does not: fields that the protocol makes optional or experimental.
const LEFT_OUT: &[&str] = &[
    "scriptId",
    "stackTrace",
    "internalProperties",
    "frameId",
    "chromeRole",
    "ignoredReasons",
    "name.sources",
    "adFrameStatus",
    "securityOriginDetails",
];

fn shape_of(value: &Value, path: &str, shape: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(fields) => {
            for (name, field) in fields {
                shape_of(field, &format!("{path}.{name}"), shape);
            }
            return;
        }
        Value::Array(items) => {
            for item in items {
                shape_of(item, &format!("{path}[]"), shape);
            }
            "list"
        }
        Value::String(_) => "string",
        Value::Number(_) => "number",
        Value::Bool(_) => "boolean",
        Value::Null => "null",
    };
    shape.insert(format!("{path}: {kind}"));
}

#[test]
fn replies_have_the_shapes_that_chromium_gives() {
    let [script, chromium]: [Value; 2] = [include_str!("../cdp/script.json"), include_str!("../cdp/chromium.json")]
        .map(|json| serde_json::from_str(json).unwrap());
    TestEnv::over_http_and_https(|env, site, browser| {
        std::fs::write(env.files.join("upload"), "").unwrap();
        let page = site.route(
            "/page",
            Answer::new(200, format!("<!doctype html>{}", script["page"].as_str().unwrap()))
                .header("content-type", "text/html; charset=utf-8"),
        );
        let mut kept = vec![("page".to_owned(), json!(page)), ("upload".to_owned(), json!(env.files.join("upload")))];
        let mut differences = Vec::new();
        for (step, expected) in script["steps"].as_array().unwrap().iter().zip(chromium["replies"].as_array().unwrap())
        {
            assert_eq!(step["method"], expected["method"], "run tests/cdp/record.js again");
            let params = kept.iter().fold(step["params"].to_string(), |params, (name, value)| {
                params.replace(&format!("\"${name}\""), &value.to_string())
            });
            let reply = browser
                .call(
                    "cdp",
                    json!({"method": step["method"], "params": serde_json::from_str::<Value>(&params).unwrap()}),
                )
                .ok()["value"]
                .clone();
            kept.extend(
                step["keep"]
                    .as_object()
                    .into_iter()
                    .flatten()
                    .map(|(name, pointer)| (name.clone(), reply.pointer(pointer.as_str().unwrap()).unwrap().clone())),
            );
            if step["same"] == true {
                assert_eq!(reply, expected["reply"], "{step}");
                continue;
            }
            let (mut ours, theirs) =
                (BTreeSet::new(), serde_json::from_value::<BTreeSet<String>>(expected["shape"].clone()).unwrap());
            shape_of(&reply, "", &mut ours);
            differences.extend(ours.difference(&theirs).map(|path| format!("{} has {path}", step["method"])));
            differences.extend(
                theirs
                    .difference(&ours)
                    .filter(|path| !LEFT_OUT.iter().any(|field| path.contains(field)))
                    .map(|path| format!("{} lacks {path}", step["method"])),
            );
        }
        assert!(differences.is_empty(), "{}", differences.join("\n"));
        assert_eq!(site.request_for("/page").headers["x-extra"], "1");
    });
}

#[test]
fn what_needs_an_event_in_chrome_works_and_the_rest_is_refused_clearly() {
    let env = TestEnv::default();
    let browser = env.show("<button onclick=\"report(prompt())\">Ask</button>");
    let cdp = |method: &str, params| browser.call("cdp", json!({"method": method, "params": params}));
    browser.click("Ask").ok();
    cdp("Page.handleJavaScriptDialog", json!({"accept": true, "promptText": "yes"})).ok();
    assert_eq!(env.site.reports(), ["yes"]);
    let id = browser.call("network", json!({})).ok()["requests"][0]["id"].to_string();
    assert_has(
        &cdp("Network.getResponseBody", json!({"requestId": id})).text("value"),
        &["prompt()", r#""base64Encoded":false"#],
    );

    cdp("Page.navigat", json!({})).fails("unsupported", "Page.navigate");
    cdp("Page.navigate", json!({})).fails("invalid_args", "params.url");
    cdp("Page.navigate", json!({"url": "javascript:report(1)"})).fails("blocked", "");
    cdp("Page.navigate", json!({"url": "file:///etc/hostname"})).fails("denied", "--files");
    cdp("DOM.getOuterHTML", json!({"nodeId": -1})).fails("not_found", "DOM.getDocument");
    cdp("Network.emulateNetworkConditions", json!({"offline": false, "latency": 100}))
        .fails("unsupported", "nothing was done");
    cdp("Page.close", json!({})).ok();
    assert!(browser.tabs().is_empty());
}
