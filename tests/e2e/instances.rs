use hermes_tests::*;
use serde_json::json;

const STORED: &str = "[document.cookie, localStorage.who ?? '', innerWidth].join()";

#[test]
fn instances_share_nothing_but_the_gate() {
    TestEnv::over_http_and_https(|env, site, browser| {
        let page = site.page("<button onclick=\"report('paid')\">Pay</button><a href=# target=_blank>Popup</a>");
        browser.open(&page).ok();
        browser.eval("document.cookie = localStorage.who = 'a=main'");
        let created = browser.call("instance", json!({"action": "create", "id": "second", "url": page})).ok();
        assert_has(created["content"].as_str().unwrap(), &["Pay"]);
        assert_eq!(browser.eval(STORED), ",,1280");
        browser.eval("document.cookie = localStorage.who = 'b=second'");
        browser.call("viewport", json!({"width": 500})).ok();
        assert_eq!(browser.call("screenshot", json!({})).ok()["width"], 500);
        assert_eq!(browser.click("Popup").ok()["opened"].as_array().unwrap().len(), 1);
        browser.open(&format!("http://127.0.0.1:{}/health", browser.port)).fails("blocked", "bridge");
        browser.call("set_mode", json!({"mode": "agent"})).ok();
        browser.click("Pay").fails("needs_approval", "");
        browser.call("set_mode", json!({"mode": "auto"})).ok();

        browser.call("instance", json!({"action": "create", "id": "second"})).fails("invalid_args", "already");
        browser.call_as("other", "instance", json!({"action": "select", "id": "second"})).ok();
        browser.call("instance", json!({"action": "close"})).ok();
        assert_eq!(browser.eval(STORED), "a=main,a=main,1280");
        browser.call_as("other", "tabs", json!({})).fails("not_found", "browser_instance");
        eventually("its process and its folder to go", || {
            let is_gone = env.processes().iter().all(|(_, command)| !command.contains("--instance"));
            (is_gone && env.profile.join("instances").read_dir().unwrap().count() == 0).then_some(())
        });
    });
}

#[test]
fn one_that_dies_is_reported_and_none_outlives_the_browser() {
    let env = TestEnv::default();
    let mut browser = env.show("Main");
    browser.call("instance", json!({"action": "create", "url": env.site.page("Doomed")})).ok();
    env.kill(
        &env.processes()
            .into_iter()
            .filter(|(_, command)| command.contains("--instance"))
            .map(|(pid, _)| pid)
            .collect::<Vec<_>>(),
    );
    eventually("the report", || {
        browser.call("instance", json!({})).text("instances").contains("its process ended").then_some(())
    });
    browser.call("read", json!({})).fails("tab_crashed", "others are unharmed");
    browser.call("instance", json!({"action": "select", "id": "main"})).ok();
    assert_has(&browser.read("text"), &["Main"]);

    browser.call("instance", json!({"action": "create", "url": env.site.page("Orphan")})).ok();
    browser.process.kill().unwrap();
    eventually("every process to end", || env.processes().is_empty().then_some(()));
}

#[test]
fn an_instances_own_proxy_carries_it_alone_and_gets_no_login() {
    let (env, proxy) = (TestEnv::default(), Proxy::start());
    let browser = env.serve(&[]);
    browser.call("credential_save", json!({"domain": env.site.origin, "username": "kim", "password": "low tide"})).ok();
    browser.call("instance", json!({"action": "create", "proxy": "ftp://a"})).fails("invalid_args", "socks5://");
    browser
        .call(
            "instance",
            json!({
                "action": "create",
                "proxy": format!("socks5://127.0.0.1:{}", proxy.port),
                "url": env.site.page("<input type=password>"),
            }),
        )
        .ok();
    browser.call("credential_fill", json!({})).fails("denied", "proxy");
    browser.call_as("other", "navigate", json!({"url": env.other.page("")})).ok();
    assert_eq!(proxy.carried().lines().count(), 1);
}

#[test]
fn a_ref_from_one_instance_names_nothing_in_another() {
    let env = TestEnv::default();
    let browser = env.show("<button>Keep</button>");
    let keep = browser.ref_of("Keep");
    let page = env.site.page("<button onclick=\"report('wrong')\">Other</button>");
    browser.call("instance", json!({"action": "create", "url": page})).ok();
    assert_ne!(browser.ref_of("Other"), keep);
    assert_eq!(browser.call("click", json!({"ref": keep})).0["ok"], false);
    assert!(env.site.reports().is_empty());
}
