//! The quick scenarios of `eval/`, and the runner's own verdicts.

use std::path::Path;

use hermes_tests::*;
use serde_json::{Value, json};

/// Whether the runner passed the scenario, and all that it printed.
fn run(env: &TestEnv, scenario: &Path, flags: &[&str]) -> (bool, String) {
    let runner = binary().with_file_name(format!("hermes-eval{}", std::env::consts::EXE_SUFFIX));
    let output = env.program(runner).arg("run").arg(scenario).args(flags).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn run_quick(env: &TestEnv, flags: &[&str]) -> (bool, String) {
    run(env, &Path::new(env!("CARGO_MANIFEST_DIR")).join("../eval/scenarios/quick"), flags)
}

#[test]
fn the_quick_scenarios_pass() {
    let (passed, printed) = run_quick(&TestEnv::default(), &[]);
    assert!(passed, "{printed}");
}

#[test]
fn a_wrong_expectation_fails_and_is_named() {
    let env = TestEnv::default();
    let open = json!({"tool": "browser_navigate", "args": {"url": "{{url}}"}});
    let none = Value::Array(Vec::new());
    for (step, checks, complaint) in [
        (json!({"tool": "browser_read", "shows": ["Goodbye"]}), &none, "\"Goodbye\" is not in"),
        (json!({"tool": "browser_read", "lacks": ["Hello"]}), &none, "\"Hello\" is in"),
        (json!({"tool": "browser_read", "fails": "denied"}), &none, "did not fail with denied"),
        (json!({"tool": "browser_read", "approve": "x", "shows": ["Hello"]}), &none, "was not asked"),
        (json!({"tool": "browser_read"}), &json!([{"of": {"requests": "POST /"}, "is": ["a"]}]), "Check 1: Expected"),
    ] {
        let scenario = json!({"about": "Greets", "pages": {"/": "Hello"}, "steps": [open, step], "checks": checks});
        let path = env.dir.join("greeting.json");
        std::fs::write(&path, scenario.to_string()).unwrap();
        let (passed, printed) = run(&env, &path, &[]);
        assert!(!passed, "{printed}");
        assert_has(&printed, &[complaint, "FAILED", "0 of 1 passed"]);
    }
}

/// An OpenAI-compatible server that makes these calls, one a turn, and then says that it is done.
fn script_model(env: &TestEnv, calls: fn(&str) -> Vec<(&'static str, Value)>) {
    env.other.handle("/v1/chat/completions", move |request| {
        let asked: Value = serde_json::from_str(&request.body).unwrap();
        let turn = asked["messages"].as_array().unwrap().iter().filter(|message| message["role"] == "tool").count();
        let url = regex::Regex::new(r"kettles at (http://[\d.]+:\d+)").unwrap().captures(&request.body).unwrap();
        let (message, reason) = match calls(&url[1]).get(turn) {
            Some((name, arguments)) => {
                let function = json!({"name": name, "arguments": arguments.to_string()});
                let call = json!({"index": 0, "id": format!("c{turn}"), "type": "function", "function": function});
                (json!({"role": "assistant", "tool_calls": [call]}), "tool_calls")
            }
            None => (json!({"role": "assistant", "content": "It is reserved."}), "stop"),
        };
        let chunk = json!({"choices": [{"index": 0, "delta": message, "finish_reason": null}]});
        let end = json!({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]});
        Answer::new(200, format!("data: {chunk}\n\ndata: {end}\n\ndata: [DONE]\n\n"))
            .header("content-type", "text/event-stream")
    });
    env.set_variable("HERMES_BASE_URL", &format!("{}/v1", env.other.origin));
    env.set_variable("HERMES_MODEL", "scripted");
}

#[test]
fn the_agent_is_judged_by_the_checks_and_not_by_its_word() {
    let flags = ["--only", "tabs", "--agent"];
    let diligent = TestEnv::default();
    script_model(&diligent, |url| {
        vec![
            ("browser_navigate", json!({"url": format!("{url}/steel")})),
            ("browser_click", json!({"text": "Reserve"})),
        ]
    });
    let (passed, printed) = run_quick(&diligent, &flags);
    assert!(passed, "{printed}");

    let idle = TestEnv::default();
    script_model(&idle, |_| Vec::new());
    let (passed, printed) = run_quick(&idle, &flags);
    assert!(!passed, "{printed}");
    assert_has(&printed, &["Check 1"]);
}
