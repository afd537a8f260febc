use hermes_tests::*;
use serde_json::json;

#[test]
fn commands_share_one_browser_until_it_is_stopped() {
    let env = TestEnv::default();
    std::fs::write(env.dir.join("upload.txt"), "typed path").unwrap();
    let page = env.site.page(
        r#"<form onsubmit="report(q.value); return false"><input id=q></form><input type=file
        onchange="this.files[0].text().then(report)">"#,
    );
    let fields = refs_in(&env.run(&["open", &page, "--mode", "auto"]).1);
    assert_eq!(env.run(&["type", &fields[0], "two words", "--submit"]).0, 0);
    assert_eq!(env.run(&["fill", &fields[1], "upload.txt"]).0, 0);
    env.site.await_report("two words");
    env.site.await_report("typed path");

    assert_eq!(env.run(&["screenshot", "--out", "shot.png"]).0, 0);
    assert_eq!(image::open(env.dir.join("shot.png")).unwrap().width(), 1280);
    let listed: serde_json::Value = serde_json::from_str(&env.run(&["tabs", "--json"]).1).unwrap();
    assert_eq!(listed["tabs"][0]["url"], page);
    assert_has(&env.run(&["call", "browser_read", &json!({"path": env.dir.join("x")}).to_string()]).1, &["denied"]);

    assert_eq!(
        [env.run(&["click", "e999"]).0, env.run(&["click", "--nonsense"]).0, env.run(&["call", "browser_read", "{"]).0],
        [1, 2, 2]
    );
    assert_eq!(env.run(&["stop"]).0, 0);
    eventually("every process to end", || env.processes().is_empty().then_some(()));
}

#[test]
fn settings_stand_in_for_flags_and_a_newer_file_is_refused() {
    let env = TestEnv::default();
    std::fs::create_dir(&env.profile).unwrap();
    let settings = env.profile.join("settings.toml");
    std::fs::write(&settings, "version = 99").unwrap();
    let (code, said) = env.run(&["status"]);
    assert_eq!(
        (code, said.contains("newer"), std::fs::read_to_string(&settings).unwrap()),
        (1, true, "version = 99".to_owned())
    );
    std::fs::write(&settings, "mode = 'ask'").unwrap();
    assert_has(&env.run(&["status"]).1, &["mode: ask"]);
}

#[test]
fn a_temporary_profile_is_deleted_and_a_deep_one_works() {
    let env = TestEnv::default();
    env.set_variable("TMPDIR", env.files.to_str().unwrap());
    let page = env.site.page("Shown");
    assert_has(&env.run(&["open", &page, "--temp-profile"]).1, &["Shown"]);
    eventually("the profile to go", || (env.files.read_dir().unwrap().count() == 0).then_some(()));
    assert_has(&env.run(&["open", &page, "--profile", &"deep/".repeat(40)]).1, &["Shown"]);
}

#[test]
fn doctor_and_completions_need_no_browser() {
    let env = TestEnv::default();
    let (code, report) = env.run(&["doctor"]);
    assert_eq!(code, 0, "{report}");
    assert_has(&report, &["graphics", "not running"]);
    assert_lacks(&report, &["error:"]);
    assert_has(&env.run(&["completions", "bash"]).1, &["--hover-only"]);
    assert_has(&env.run(&["status", "--files", "absent"]).1, &["not a folder"]);
    assert!(env.processes().is_empty());
}
