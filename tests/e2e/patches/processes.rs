use super::*;

#[test]
fn an_upgrade_does_not_break_the_running_browser() {
    let env = TestEnv::default();
    // On the build's own disk, where a link can stand in for a copy.
    let folder = tempfile::tempdir_in(binary().parent().unwrap()).unwrap();
    let program = folder.path().join("hermes-browser");
    std::fs::hard_link(binary(), &program).unwrap();
    let mut command = env.program(&program);
    command.args(["serve", "--mode", "auto"]);
    let browser = Browser::start(command, &env.profile);
    // The first page's process has been started already.
    browser.open(&env.other.page("First")).ok();
    std::fs::remove_file(&program).unwrap();
    std::fs::write(&program, "another version").unwrap();

    let opened = browser.call("navigate", json!({"url": env.site.page("Still here")}));
    assert_has(&opened.text("content"), &["Still here"]);
    browser.call("instance", json!({"action": "create", "url": env.other.page("Here too")})).ok();
}

#[test]
fn the_first_page_gets_the_process_that_waits_or_else_a_new_one() {
    for is_killed in [false, true] {
        let env = TestEnv::default();
        let browser = env.serve(&[]);
        let waiting = eventually("a process", || Some(env.content_processes()).filter(|all| !all.is_empty()));
        if is_killed {
            env.kill(&waiting);
            // Its channels stay open until its last thread has gone.
            let threads = || std::fs::read_dir(format!("/proc/{}/task", waiting[0])).map_or(0, Iterator::count);
            eventually("its end", || (threads() <= 1 && env.content_processes().is_empty()).then_some(()));
        }
        assert_has(&browser.open(&env.site.page("First")).text("content"), &["First"]);
        assert_eq!(env.content_processes() == waiting, !is_killed);
    }
}

#[test]
fn a_process_that_ends_as_it_starts_costs_only_its_page() {
    let env = TestEnv::default();
    let browser = env.show("First");
    // New processes inherit the limit, and cannot even be loaded on the small stack.
    let limit_stack = |bytes: u32| {
        let arguments = [format!("--pid={}", browser.process.id()), format!("--stack={bytes}:")];
        assert!(std::process::Command::new("prlimit").args(arguments).status().unwrap().success());
    };
    limit_stack(8 << 10);
    let never = browser.call("tabs", json!({"action": "open", "url": env.other.page("Never"), "timeoutMs": 1000}));
    assert_eq!(never.0["code"], "timeout", "{}", never.0);
    limit_stack(8 << 20);
    browser.call("tabs", json!({"action": "open"})).ok();
    assert_has(&browser.open(&env.other.page("Second")).text("content"), &["Second"]);
}

#[test]
fn only_a_frame_that_may_load_gets_a_process() {
    for is_allowed in [false, true] {
        let env = TestEnv::default();
        let allowed = if is_allowed { &env.other.origin } else { &env.site.origin };
        let browser = env.serve(&["--allow-origin", &env.site.origin, "--allow-origin", allowed]);
        let frame = env.other.page("Inside");
        let shown = browser.open(&env.site.page(&format!("Around <iframe src='{frame}'></iframe>"))).text("content");
        assert_eq!(shown.contains("Inside"), is_allowed, "{shown}");
        assert_eq!(browser.eval("document.querySelector('iframe').contentDocument"), json!(null));
        assert_eq!(env.content_processes().len(), 1 + usize::from(is_allowed));
    }
}
