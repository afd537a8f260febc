use hermes_tests::*;
use serde_json::json;

#[test]
fn commands_share_one_browser_until_it_is_stopped() {
    let trial = Trial::default();
    std::fs::write(trial.dir.join("upload.txt"), "typed path").unwrap();
    let page = trial.site.page(r#"<form onsubmit="note(q.value); return false"><input id=q></form><input type=file onchange="this.files[0].text().then(note)">"#);
    let fields = refs_in(&trial.run(&["open", &page, "--mode", "auto"]).1);
    assert_eq!(trial.run(&["type", &fields[0], "two words", "--submit"]).0, 0);
    assert_eq!(trial.run(&["fill", &fields[1], "upload.txt"]).0, 0);
    trial.site.await_note("two words");
    trial.site.await_note("typed path");

    assert_eq!(trial.run(&["screenshot", "--out", "shot.png"]).0, 0);
    assert_eq!(image::open(trial.dir.join("shot.png")).unwrap().width(), 1280);
    let listed: serde_json::Value = serde_json::from_str(&trial.run(&["tabs", "--json"]).1).unwrap();
    assert_eq!(listed["tabs"][0]["url"], page);
    assert_has(&trial.run(&["call", "browser_read", &json!({"path": trial.dir.join("x")}).to_string()]).1, &["denied"]);

    assert_eq!(
        [
            trial.run(&["click", "e999"]).0,
            trial.run(&["click", "--nonsense"]).0,
            trial.run(&["call", "browser_read", "{"]).0
        ],
        [1, 2, 2]
    );
    assert_eq!(trial.run(&["stop"]).0, 0);
    eventually("every process to end", || trial.processes().is_empty().then_some(()));
}

#[test]
fn settings_stand_in_for_flags_and_a_newer_file_is_refused() {
    let trial = Trial::default();
    std::fs::create_dir(&trial.profile).unwrap();
    let settings = trial.profile.join("settings.toml");
    std::fs::write(&settings, "version = 99").unwrap();
    let (code, said) = trial.run(&["status"]);
    assert_eq!(
        (code, said.contains("newer"), std::fs::read_to_string(&settings).unwrap()),
        (1, true, "version = 99".to_owned())
    );
    std::fs::write(&settings, "mode = 'ask'").unwrap();
    assert_has(&trial.run(&["status"]).1, &["mode: ask"]);
}

#[test]
fn a_temporary_profile_is_deleted_and_a_deep_one_works() {
    let trial = Trial::default();
    trial.set_variable("TMPDIR", trial.files.to_str().unwrap());
    let page = trial.site.page("Shown");
    assert_has(&trial.run(&["open", &page, "--temp-profile"]).1, &["Shown"]);
    eventually("the profile to go", || (trial.files.read_dir().unwrap().count() == 0).then_some(()));
    assert_has(&trial.run(&["open", &page, "--profile", &"deep/".repeat(40)]).1, &["Shown"]);
}

#[test]
fn doctor_and_completions_need_no_browser() {
    let trial = Trial::default();
    let (code, report) = trial.run(&["doctor"]);
    assert_eq!(code, 0, "{report}");
    assert_has(&report, &["graphics", "not running"]);
    assert_lacks(&report, &["error:"]);
    assert_has(&trial.run(&["completions", "bash"]).1, &["--hover-only"]);
    assert_has(&trial.run(&["status", "--files", "absent"]).1, &["not a folder"]);
    assert!(trial.processes().is_empty());
}
