use std::fs::read_to_string;
use std::path::Path;

use super::*;

#[test]
fn every_patch_is_described_tested_and_listed() {
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let manual = read_to_string(project.join("docs/patches.md")).unwrap();
    let files = project.join("browser/patches").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let patches: Vec<_> = files.filter(|path| path.extension().is_some_and(|ending| ending == "patch")).collect();
    assert!(!patches.is_empty());
    for path in patches {
        let (_, name) = path.file_stem().unwrap().to_str().unwrap().split_once('-').unwrap();
        let patch = read_to_string(&path).unwrap();
        let field = |field: &str| {
            let value = patch.lines().find_map(|line| line.strip_prefix(field)).filter(|value| !value.is_empty());
            value.unwrap_or_else(|| panic!("{name} has no {field}"))
        };
        assert_has(&manual, &[&format!("| `{name}` | {} |", field("Subject: "))]);
        assert!(field("Spec: ").starts_with("https://") || field("Spec: ") == "none", "{name}");
        let (module, test) = field("Test: ").rsplit_once("::").unwrap();
        let tests = read_to_string(project.join(format!("tests/e2e/{}.rs", module.replace("::", "/")))).unwrap();
        assert!(tests.contains(&format!("fn {test}()")), "{name} names a test that does not exist");
    }
}

#[test]
fn status_and_doctor_name_the_engine() {
    let env = TestEnv::default();
    assert_has(&env.run(&["doctor"]).1, &["Servo 0.7.0, patched"]);
    assert_eq!(env.serve(&[]).call("status", json!({})).text("engine"), "Servo 0.7.0, patched");
}
