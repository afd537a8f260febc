use hermes_tests::*;
use serde_json::json;

fn sent(site: &Site, browser: &Browser, path: &str) -> String {
    browser.open(&site.route(path, Answer::page(""))).ok();
    let header = site
        .request_for(path)
        .headers
        .get("cookie")
        .map_or(String::new(), |cookies| cookies.to_str().unwrap().to_owned());
    let mut cookies: Vec<_> = header.split("; ").collect();
    cookies.sort();
    cookies.join(" ")
}

#[test]
fn a_jar_brings_a_login_back_and_shows_no_value() {
    TestEnv::over_http_and_https(|env, site, browser| {
        browser
            .open(
                &site.route(
                    "/in",
                    Answer::page("<script>document.cookie = 'deep=value-2; path=/far/away'</script>")
                        .header("set-cookie", "sid=value-1; HttpOnly; Max-Age=999; SameSite=Lax"),
                ),
            )
            .ok();
        let mut said = browser.call("cookies", json!({"action": "export", "name": "work"})).text("cookies");
        assert_has(&said, &[r#""name":"sid""#, r#""httpOnly":true"#, r#""sameSite":"Lax""#, "/far/away"]);
        assert_eq!(browser.call("cookies", json!({"action": "clear", "url": "other.test"})).ok()["count"], 0);
        assert_eq!(browser.call("cookies", json!({"action": "clear"})).ok()["count"], 2);
        assert_eq!(sent(site, browser, "/far/away/1"), "");
        browser.call("cookies", json!({"action": "import", "name": "play"})).fails("not_found", "work");
        said += &browser.call("cookies", json!({"action": "import", "name": "work"})).text("cookies");
        assert_eq!(sent(site, browser, "/far/away/2"), "deep=value-2 sid=value-1");
        said += &browser.call("cdp", json!({"method": "Network.getAllCookies"})).text("value");
        env.run(&["stop"]);
        assert_lacks(&said, &["value-"]);
        assert_eq!(env.files_holding("value-"), [""; 0]);
    });
}

#[test]
fn cookies_and_storage_survive_a_kill_with_or_without_a_vault() {
    for (passphrase, file) in [("phrase", "cookies.json"), ("", "cookies-plain.json")] {
        let (env, site) = (TestEnv::default(), Site::start("http://www.shop.localhost"));
        env.set_variable("HERMES_VAULT_PASSPHRASE", passphrase);
        let browser = env.serve(&[]);
        let script = "<script>localStorage.draft = 'kept'; document.cookie = 'all=2; domain=shop.localhost'; \
                      document.cookie = 'gone=3'; document.cookie = 'gone=; max-age=0'</script>";
        browser.open(&site.route("/in", Answer::page(script).header("set-cookie", "own=1; HttpOnly"))).ok();
        eventually("the cookies on disk", || env.profile.join(file).exists().then_some(()));
        drop(browser);

        let browser = env.serve(&[]);
        assert_eq!(sent(&site, &browser, "/who"), "all=2 own=1");
        assert_eq!(browser.eval("[localStorage.draft, document.cookie]"), json!(["kept", "all=2"]));
        assert_eq!(sent(&Site::start("http://sub.www.shop.localhost"), &browser, "/who"), "all=2");
    }
}

#[test]
fn a_files_faulty_entries_are_named_and_the_rest_imported() {
    let env = TestEnv::default();
    let browser = env.serve(&[]);
    let import = |text: &str| {
        std::fs::write(env.dir.join("cookies.txt"), text).unwrap();
        env.run(&["cookies", "import", "--path", "cookies.txt"])
    };
    let (code, said) = import("127.0.0.1\tFALSE\t/\tFALSE\t0\tfirst\t1\nbroken");
    assert_eq!((code, import("broken").0), (0, 1));
    assert_has(&said, &["count: 1", "line 2"]);
    assert_has(
        &import(
            "127.0.0.1\tFALSE\t/\tFALSE\t0\ta\t1\n127.0.0.1\tFALSE\t/\tFALSE\t5\told\t1\n\
             127.0.0.1\tFALSE\t/\tFALSE\t0\t__Secure-b\t1",
        )
        .1,
        &["count: 1", "have expired: \"old\"", "\"__Secure-b\""],
    );
    assert_eq!(sent(&env.site, &browser, "/who"), "a=1 first=1");
    browser
        .call("cookies", json!({"action": "import", "path": env.dir.join("cookies.txt")}))
        .fails("denied", "--files");
}
