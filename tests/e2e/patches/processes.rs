use super::*;

#[test]
#[cfg(target_os = "linux")]
fn an_upgrade_does_not_break_the_running_browser() {
    let env = TestEnv::default();
    // On the build's own disk, where a link can stand in for a copy.
    let folder = tempfile::tempdir_in(binary().parent().unwrap()).unwrap();
    let program = folder.path().join("hermes-browser");
    std::fs::hard_link(binary(), &program).unwrap();
    let mut command = env.program(&program);
    command.args(["serve", "--mode", "auto"]);
    let browser = Browser::start(command, &env.profile);
    std::fs::remove_file(&program).unwrap();
    std::fs::write(&program, "another version").unwrap();

    let opened = browser.call("navigate", json!({"url": env.site.page("Still here")}));
    assert_has(&opened.text("content"), &["Still here"]);
    browser.call("instance", json!({"action": "create", "url": env.other.page("Here too")})).ok();
}
