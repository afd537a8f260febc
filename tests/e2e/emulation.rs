use hermes_tests::*;
use serde_json::json;

#[test]
fn injected_code_runs_first_and_once_in_every_frame() {
    TestEnv::over_http_and_https(|env, site, browser| {
        let counting = "<script>new DOMParser().parseFromString('<p>', 'text/html'); report(window.runs)</script>";
        browser.open(&site.page(&format!("{counting}<iframe src={}></iframe>", site.page(counting)))).ok();
        browser.call("inject", json!({"action": "add", "code": "} ) oops"})).fails("script_error", "does not compile");
        let added = browser
            .call(
                "inject",
                json!({"action": "add", "code": "var runs = (window.runs ?? 0) + 1 // counted", "reload": true}),
            )
            .ok();
        browser.call("navigate", json!({"url": env.other.page(counting), "newTab": true})).ok();
        browser.call("inject", json!({"action": "remove", "identifier": "absent"})).fails("not_found", "list");
        assert_eq!(
            browser
                .call("inject", json!({"action": "remove", "identifier": added["identifier"], "reload": true}))
                .text("scripts"),
            "[]"
        );
        assert_eq!(
            [site.reports(), env.other.reports()].concat(),
            ["undefined", "undefined", "1", "1", "1", "undefined"]
        );
    });
}

#[test]
fn devices_schemes_and_css_hold_until_reset() {
    TestEnv::over_http_and_https(|_, site, browser| {
        let facts = "[innerWidth, devicePixelRatio, /iPhone/.test(navigator.userAgent), navigator.maxTouchPoints > 0, \
                     matchMedia('(prefers-color-scheme: dark)').matches, \
                     getComputedStyle(document.body).marginTop].join()";
        let page = site.route("/", Answer::page("Page").header("content-security-policy", "style-src 'none'"));
        browser.open(&page).ok();
        let usual = browser.eval(facts);
        browser.call("viewport", json!({"device": "iphon"})).fails("invalid_args", "\"iphone\"");
        browser
            .call(
                "viewport",
                json!({"device": "iPhone", "landscape": true, "colorScheme": "dark", "css": "body { margin: 3px }"}),
            )
            .ok();
        assert_eq!(browser.eval(facts), "852,3,true,true,true,3px");
        browser.call("navigate", json!({"url": page, "newTab": true})).ok();
        assert_eq!(browser.eval(facts), "852,3,true,true,true,3px");
        assert_has(site.request_for("/").headers["user-agent"].to_str().unwrap(), &["iPhone"]);
        browser.call("viewport", json!({"reset": true})).ok();
        assert_eq!(browser.eval(facts), usual);
    });
}
