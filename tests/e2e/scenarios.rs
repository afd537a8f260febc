//! The quick scenarios of `eval/`, and the runner's own verdicts.

use std::path::Path;

use hermes_tests::*;
use serde_json::{Value, json};

/// Whether the runner passed the scenario, and all that it printed.
fn run(trial: &Trial, scenario: &Path, flags: &[&str]) -> (bool, String) {
    let runner = binary().with_file_name(format!("hermes-eval{}", std::env::consts::EXE_SUFFIX));
    let output = trial.program(runner).arg("run").arg(scenario).args(flags).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn run_quick(trial: &Trial, flags: &[&str]) -> (bool, String) {
    run(trial, &Path::new(env!("CARGO_MANIFEST_DIR")).join("../eval/scenarios/quick"), flags)
}

#[test]
fn the_quick_scenarios_pass() {
    let (passed, printed) = run_quick(&Trial::default(), &[]);
    assert!(passed, "{printed}");
}

#[test]
fn a_wrong_expectation_fails_and_is_named() {
    let trial = Trial::default();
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
        let path = trial.dir.join("greeting.json");
        std::fs::write(&path, scenario.to_string()).unwrap();
        let (passed, printed) = run(&trial, &path, &[]);
        assert!(!passed, "{printed}");
        assert_has(&printed, &[complaint, "FAILED", "0 of 1 passed"]);
    }
}
