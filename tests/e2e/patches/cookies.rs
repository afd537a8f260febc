use super::*;

/// A browser that has one cookie of each kind from `site`, whose pages report what their scripts see.
fn signed_in(env: &TestEnv, site: &Site) -> Browser {
    let cookies = ["strict=1; SameSite=Strict", "lax=1; SameSite=Lax", "default=1", "none=1; SameSite=None; Secure"];
    let sign_in = cookies.iter().fold(Answer::page("In"), |answer, cookie| answer.header("set-cookie", cookie));
    let browser = env.serve_trusting(site);
    browser.call("navigate", json!({"url": site.route("/in", sign_in)})).ok();
    site.handle_others(|_| Answer::page("<script>report(location.pathname + ' ' + document.cookie)</script>"));
    browser
}

fn sent_to(site: &Site, path: &str) -> String {
    site.request_for(path).headers.get("cookie").map_or("", |value| value.to_str().unwrap()).replace("=1", "")
}

#[test]
fn a_cookie_goes_only_where_its_same_site_allows() {
    let (env, site) = (TestEnv::default(), Site::start("https://localhost"));
    let browser = signed_in(&env, &site);
    let home = &site.origin;
    let detour = env.site.route("/detour", Answer::redirect(&format!("{home}/redirected")));
    let form =
        |path| format!("<form method=post action={home}{path}></form><script>document.forms[0].submit()</script>");
    for (html, path, expected) in [
        (format!("<img src={home}/image>"), "/image", "none"),
        (format!("<script>fetch('{home}/fetch', {{credentials: 'include'}})</script>"), "/fetch", "none"),
        (format!("<iframe src={home}/frame></iframe>"), "/frame", "none"),
        (format!("<script>location = '{home}/link'</script>"), "/link", "lax; default; none"),
        (format!("<script>location = '{detour}'</script>"), "/redirected", "lax; default; none"),
        // A cookie that says nothing goes with a form for its first two minutes.
        (form("/post"), "/post", "default; none"),
    ] {
        browser.call("navigate", json!({"url": env.site.page(&html)})).ok();
        assert_eq!(sent_to(&site, path), expected, "{html}");
    }
    site.await_report("/frame none=1");

    browser.call("navigate", json!({"url": site.page("<img src=/own><iframe src=/own-frame></iframe>")})).ok();
    browser.call("navigate", json!({"url": format!("{home}/typed")})).ok();
    for path in ["/own", "/own-frame", "/typed"] {
        assert_eq!(sent_to(&site, path), "strict; lax; default; none", "{path}");
    }
}

#[test]
fn a_frame_of_another_site_sets_no_cookie_unless_it_is_for_all_sites() {
    let (env, site) = (TestEnv::default(), Site::start("https://localhost"));
    let browser = env.serve_trusting(&site);
    let frame = Answer::page("<script>document.cookie = 'script=1'; report('set')</script>")
        .header("set-cookie", "header=1")
        .header("set-cookie", "none=1; SameSite=None; Secure");
    let html = format!("<iframe src={}></iframe>", site.route("/frame", frame));
    browser.call("navigate", json!({"url": env.site.page(&html)})).ok();
    site.await_report("set");
    browser.call("navigate", json!({"url": site.route("/later", Answer::page("Later"))})).ok();
    assert_eq!(sent_to(&site, "/later"), "none");
}

#[test]
fn a_frame_that_is_redirected_back_to_its_parents_site_has_its_cookies() {
    let env = TestEnv::default();
    let back = env.site.route("/back", Answer::page("<script>report(document.cookie)</script>"));
    let frame = format!("<iframe src={}></iframe>", env.other.route("/provider", Answer::redirect(&back)));
    let page = env.site.route("/app", Answer::page(&frame).header("set-cookie", "lax=1; SameSite=Lax"));
    let browser = env.serve(&[]);
    browser.call("navigate", json!({"url": page})).ok();
    assert_eq!(sent_to(&env.site, "/back"), "lax");
}
