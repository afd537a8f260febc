use hermes_tests::*;
use serde_json::json;

#[test]
fn a_navigation_knows_its_status_and_where_it_ended() {
    let env = TestEnv::default();
    let browser = env.serve(&[]);
    let end = env.other.route("/end", Answer::page("<h1>End</h1>").status(201).header("cache-control", "max-age=600"));
    let scripted = env.site.page(&format!("<script>location.replace('{end}')</script>"));
    for start in [env.site.route("/hop", Answer::redirect(&end)), scripted, end.replace("http://", "")] {
        let result = browser.open(&start).ok();
        assert_eq!(
            (&result["url"], &result["status"], &result["content"]),
            (&json!(end), &json!(201), &json!("heading \"End\" level=1\n"))
        );
    }
    assert_eq!(browser.open(&format!("{}/absent", env.site.origin)).ok()["status"], 404);
    assert_eq!(browser.open("about:blank").text("url"), "about:blank");
}

#[test]
fn a_navigation_that_brings_no_page_says_why_and_keeps_the_old_one() {
    let env = TestEnv::default();
    let browser = env.serve(&[]);
    let closed = format!("http://{}/", std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    browser.open(&closed).fails("navigation_failed", "refused");
    browser.open(&env.site.page(&format!("<input><a href={closed}>Dead</a>"))).ok();
    browser.fill("input", "draft").ok();

    browser.open(&env.site.route("/loop", Answer::redirect("/loop"))).fails("navigation_failed", "too many times");
    browser
        .call("navigate", json!({"url": env.site.route("/never", Answer::never()), "timeoutMs": 200}))
        .fails("timeout", "/never");
    assert_eq!(browser.open(&env.site.route("/empty", Answer::new(204, ""))).ok()["status"], 204);
    browser.click("Dead").fails("navigation_failed", "refused");
    browser.open("127.0.0.1:9").fails("navigation_failed", "that port");
    browser.open(&env.site.route("/barred", Answer::redirect("http://127.0.0.1:9"))).fails("navigation_failed", "");
    browser.open("two words").fails("invalid_args", "url");
    assert_has(&browser.read("ax"), &["draft"]);
    assert_has(&browser.open(&env.site.page("Next")).text("content"), &["Next"]);
}

#[test]
fn https_is_verified() {
    let env = TestEnv::default();
    let secure = Site::start("https://localhost");
    let page = secure.page("Secure");
    env.serve(&[]).open(&page).fails("navigation_failed", "certificate");
    assert!(secure.requests().is_empty());

    std::fs::write(env.dir.join("ca.pem"), &secure.pem).unwrap();
    let browser = env.serve(&["--ca-file", "ca.pem"]);
    assert_has(&browser.open(&page).text("content"), &["Secure"]);
    browser.open(&page.replace("localhost", "127.0.0.1")).fails("navigation_failed", "another host");
}

#[test]
fn a_proxy_carries_the_traffic() {
    let env = TestEnv::default();
    env.other.route("/via", Answer::page("Proxied"));
    let browser = env.serve(&["--proxy", &env.other.origin.replace("//", "//kim:pw@")]);
    assert_has(&browser.open(&format!("{}/via", env.site.origin)).text("content"), &["Proxied"]);
    assert_eq!(env.other.request_for("/via").headers["proxy-authorization"], "Basic a2ltOnB3");
    assert!(env.site.requests().is_empty());
}

#[test]
fn a_page_that_never_finishes_loading_is_returned_with_a_warning() {
    let env = TestEnv::default();
    env.site.route("/never.png", Answer::never());
    let browser = env.serve(&[]);
    let result =
        browser.open(&env.site.page(r#"<button onclick="report('ok')">Here</button><img src=/never.png>"#)).ok();
    assert_has(&result["warnings"].to_string(), &["still loading", "never.png"]);
    browser.click("Here").ok();
    browser.call("screenshot", json!({})).ok();
    assert_eq!(env.site.reports(), ["ok"]);
}

#[test]
fn the_history_is_walked() {
    let env = TestEnv::default();
    let browser = env.serve(&[]);
    let pages = ["One", "Two", "<input>Three"].map(|html| env.site.page(html));
    for page in &pages {
        browser.open(page).ok();
    }
    browser.fill("input", "kept").ok();
    assert_has(&browser.open(&format!("{}#part", pages[2])).text("content"), &["kept"]);

    let go = |action: &str| browser.call("history", json!({"action": action}));
    for (action, text) in
        [("back", "Three"), ("back", "Two"), ("back", "One"), ("forward", "Two"), ("reload", "Two"), ("back", "One")]
    {
        assert_has(&go(action).text("content"), &[text]);
    }
    go("back").fails("not_found", "no earlier");
    assert_eq!(go("list").ok()["entries"][0], json!({"url": pages[0], "current": true}));
}

#[test]
fn a_file_is_downloaded_once_under_a_safe_new_name() {
    let env = TestEnv::default();
    let url = env
        .site
        .route("/file", Answer::new(200, "bytes").header("content-disposition", "attachment; filename=../r.bin"));
    let browser = env.show("<a href=/file>Get</a>");
    let paths = [browser.click("Get"), browser.open(&url)].map(|reply| reply.ok()["downloads"][0]["path"].clone());
    assert_eq!(paths, ["r.bin", "r (1).bin"].map(|name| json!(env.profile.join("downloads").join(name))));
    assert_eq!(std::fs::read_to_string(paths[1].as_str().unwrap()).unwrap(), "bytes");
    assert_eq!(browser.call("wait", json!({"download": true})).ok()["downloads"][0]["path"], paths[1]);
    assert_eq!(env.site.requests().iter().filter(|request| request.path == "/file").count(), 2);
}

#[test]
fn a_page_that_is_returned_to_has_its_frames_again() {
    let env = TestEnv::default();
    let frame = env.other.page("<button>Inside</button>");
    let browser = env.show(&format!("<input aria-label=Draft><iframe src={frame}></iframe><p>After"));
    browser.fill("input", "kept").ok();
    browser.open(&env.site.page("Away")).ok();
    browser.call("history", json!({"action": "back"})).ok();
    browser.call("wait", json!({"text": "Inside"})).ok();
    let outline = browser.outline();
    assert_has(&outline, &["value=\"kept\"", "button \"Inside\"\n\"After\""]);
}

#[test]
fn a_page_whose_body_comes_after_its_head_is_waited_for() {
    use std::io::{Read, Write};

    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        assert!(stream.read(&mut [0; 4096]).unwrap() > 0);
        stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\n\r\n").unwrap();
        std::thread::sleep(std::time::Duration::from_millis(700));
        stream.write_all(b"<h1>Late").unwrap();
    });
    let env = TestEnv::default();
    let browser = env.show(&format!("<a href={url}>Go</a>"));
    assert_has(&browser.click("Go").text("changes"), &["Late"]);
}
