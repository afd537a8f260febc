#![cfg(target_os = "linux")]

use hermes_tests::*;
use serde_json::json;

#[test]
fn a_confined_process_has_no_files_sockets_or_programs() {
    let env = TestEnv::default();
    std::fs::write(env.files.join("private"), "mine").unwrap();
    let (code, printed) = env.run(&["--sandbox-probe", env.files.to_str().unwrap()]);
    assert_eq!(code, 0, "{printed}");
    let allowed: Vec<_> = printed.lines().filter_map(|line| line.strip_suffix(": allowed")).collect();
    assert_eq!(allowed, ["read a library folder", "start a thread"], "{printed}");
    assert_eq!(printed.matches(": denied").count(), 10, "{printed}");
}

#[test]
fn every_thread_of_a_content_process_is_confined_and_the_status_says_so() {
    let env = TestEnv::default();
    let browser = env.show("<p>Page");
    let filters = |task: &std::path::Path| {
        let status = std::fs::read_to_string(task.join("status")).ok()?;
        status.lines().find_map(|line| line.strip_prefix("Seccomp_filters:")?.trim().parse::<u32>().ok())
    };
    let own = filters("/proc/self".as_ref()).unwrap();
    let threads = env.content_processes().into_iter().flat_map(|pid| std::fs::read_dir(format!("/proc/{pid}/task")));
    let counts: Vec<_> = threads.flatten().filter_map(|thread| filters(&thread.ok()?.path())).collect();
    assert!(!counts.is_empty() && counts.iter().all(|count| *count == own + 1), "{counts:?}");

    assert_has(&browser.call("status", json!({})).ok()["capabilities"].to_string(), &["Landlock and seccomp"]);
    assert_has(&env.run(&["doctor"]).1, &["Landlock and seccomp"]);
}

#[test]
fn a_redirect_reaches_no_file() {
    let env = TestEnv::default();
    std::fs::write(env.dir.join("private.js"), "report('read')").unwrap();
    let file = format!("file://{}/private.js", env.dir.display());
    let redirect = env.site.route("/away", Answer::redirect(&file));
    let browser = env.show(&format!("<script src={redirect} onerror=\"report('refused')\"></script>"));
    env.site.await_report("refused");
    browser.open(&redirect).fails("navigation_failed", "not on the web");
}
