use std::io::Write;
use std::process::Stdio as Pipe;

use hermes_tests::*;
use serde_json::json;

fn add(env: &TestEnv, username: &str) -> std::process::Child {
    let mut adding = env
        .command(&["vault", "add", "example.com", username])
        .stdin(Pipe::piped())
        .stdout(Pipe::null())
        .spawn()
        .unwrap();
    writeln!(adding.stdin.take().unwrap(), "password of {username}").unwrap();
    adding
}

#[test]
fn logins_are_imported_exported_and_seen_by_a_running_browser() {
    let env = TestEnv::default();
    let browser = env.show("The password of kim, and a,\"b\" c");
    assert!(add(&env, "kim").wait().unwrap().success());
    std::fs::write(
        env.dir.join("in.csv"),
        "name,url,username,password\nA,https://a.test/in,ann,\"a,\"\"b\"\" c\"\nNote,,,\nK,example.com,kim,another\n",
    )
    .unwrap();
    let (code, report) = env.run(&["vault", "import", "in.csv"]);
    assert_eq!(code, 0);
    assert_has(
        &report,
        &["Imported 1 login.", "line 3 \"Note\": it has no password", "\"kim\" on example.com: the vault has another"],
    );
    assert_eq!(browser.read("text"), "The ••••, and ••••\n");

    assert_eq!(env.run(&["vault", "export", "out.csv"]).0, 0);
    assert_has(
        &std::fs::read_to_string(env.dir.join("out.csv")).unwrap(),
        &["https://example.com,kim,password of kim", "ann,\"a,\"\"b\"\" c\""],
    );
    assert_has(&env.run(&["vault", "export", "in.csv"]).1, &["does not exist yet"]);
    assert_eq!(env.run(&["vault", "remove", "example.com", "kim"]).0, 0);
    assert_eq!(env.run(&["vault", "list"]).1, "https://a.test\tann\n");
}

#[test]
fn a_locked_vault_says_how_to_unlock_it_and_loses_nothing() {
    let env = TestEnv::default();
    env.set_variable("HERMES_VAULT_PASSPHRASE", "");
    env.serve(&[]).call("credential_list", json!({})).fails("vault_locked", "no keychain");
    env.set_variable("HERMES_VAULT_PASSPHRASE", "right");
    assert!(add(&env, "kim").wait().unwrap().success());
    let who = env.site.route("/who", Answer::page("").header("set-cookie", "early=sealed-value; Max-Age=999"));
    let browser = env.serve(&[]);
    browser.open(&who).ok();
    assert!(
        env.processes_knowing("HERMES_VAULT_PASSPHRASE=right")
            .iter()
            .all(|(_, command)| !command.contains("--content-process"))
    );
    env.run(&["stop"]);

    env.set_variable("HERMES_VAULT_PASSPHRASE", "wrong");
    let browser = env.serve(&[]);
    browser
        .call("credential_save", json!({"domain": "a.test", "username": "a", "password": "b"}))
        .fails("vault_locked", "vault unlock");
    assert_eq!(browser.call("status", json!({})).text("vault"), "locked");
    browser.open(&env.site.page("<script>document.cookie = 'late=plain-value'</script>")).ok();
    eventually("the cookie on disk", || env.files_holding("plain-value").pop());

    env.set_variable("HERMES_VAULT_PASSPHRASE", "right");
    assert_has(&env.run(&["vault", "unlock"]).1, &["running browser's vault is unlocked"]);
    assert_has(&browser.call("credential_list", json!({})).text("credentials"), &["kim"]);
    eventually("both cookies, and neither in the clear", || {
        (browser.call("cookies", json!({})).ok()["count"] == 2 && env.files_holding("-value").is_empty()).then_some(())
    });
}

#[test]
fn the_key_lives_in_a_real_secret_service() {
    let env = TestEnv::default();
    env.set_variable("HERMES_VAULT_PASSPHRASE", "");
    let in_session = |script: &str| {
        let mut session = env.program("dbus-run-session");
        session
            .args([
                "--",
                "sh",
                "-ec",
                &format!("printf login | gnome-keyring-daemon --unlock --components=secrets >/dev/null; {script}"),
            ])
            .arg(binary());
        let output = session
            .env("HOME", &env.dir)
            .env("XDG_DATA_HOME", &env.dir)
            .env("XDG_RUNTIME_DIR", &env.dir)
            .stderr(Pipe::null())
            .output()
            .unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    assert_has(
        &in_session(r#"echo 'low tide 55' | "$0" vault add example.com kim; "$0" doctor"#),
        &["Saved", "opens with the system's keychain"],
    );
    assert_has(&env.run(&["vault", "list"]).1, &["keychain did not give"]);
    assert_has(
        &in_session(r#""$0" credential-list; "$0" stop; echo phrase | "$0" vault passphrase"#),
        &["kim", "now opens with a passphrase"],
    );
    assert_eq!(env.files_holding("low tide"), [""; 0]);
    env.set_variable("HERMES_VAULT_PASSPHRASE", "phrase");
    assert_has(&env.run(&["vault", "list"]).1, &["kim"]);
}

#[cfg(target_os = "linux")]
#[test]
fn two_hundred_kills_during_writes_lose_nothing() {
    let env = TestEnv::default();
    let rows: String = (0..300).map(|number| format!("s{number}.test,u,password {number}\n")).collect();
    std::fs::write(env.dir.join("many.csv"), format!("url,username,password\n{rows}")).unwrap();
    assert_eq!(env.run(&["vault", "import", "many.csv"]).0, 0);

    let (draft, mut saved, mut kills) = (env.profile.join("vault.json.new"), Vec::new(), 0);
    for round in 0.. {
        std::fs::remove_file(&draft).ok();
        let mut writer = add(&env, &format!("user{round}"));
        // The draft exists from the first byte written until the rename.
        while !draft.exists() && writer.try_wait().unwrap().is_none() {}
        std::thread::sleep(std::time::Duration::from_micros(round % 8 * 100));
        writer.kill().unwrap();
        match writer.wait().unwrap().code() {
            None => kills += 1,
            Some(0) => saved.push(format!("example.com\tuser{round}\n")),
            Some(code) => panic!("after {kills} kills a writer ended with {code}"),
        }
        if kills == 200 {
            break;
        }
    }
    let (code, list) = env.run(&["vault", "list"]);
    assert_eq!((code, list.matches(".test\tu\n").count()), (0, 300));
    assert_has(&list, &saved.iter().map(String::as_str).collect::<Vec<_>>());
}
