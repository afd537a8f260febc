use hermes_tests::*;
use serde_json::json;

#[test]
fn an_action_follows_its_timers_requests_and_scripts() {
    let trial = Trial::default();
    trial.site.route("/slow", Answer::new(200, "answered").after(400));
    trial.site.route(
        "/chunk.js",
        Answer::new(200, "out.append('loaded')").header("content-type", "text/javascript").after(400),
    );
    let browser = trial.show(
        r#"<input oninput="clearTimeout(this.timer); this.timer = setTimeout(async () => out.textContent = await (await fetch('/slow')).text(), 300)">
        <button onclick="const x = new XMLHttpRequest; x.open('GET', '/slow'); x.onload = () => setTimeout(() => out.textContent = 'by xhr', 50); x.send()">Xhr</button>
        <button onclick="document.head.append(Object.assign(document.createElement('script'), {src: '/chunk.js'}))">Script</button>
        <button onclick="faded.style.opacity = 1">Fade</button><p id=faded style="opacity:0;transition:opacity .2s .1s">Revealed<p id=out>"#,
    );
    assert_has(&browser.fill("input", "query").text("changes"), &["answered"]);
    assert_has(&browser.click("Xhr").text("changes"), &["by xhr"]);
    assert_has(&browser.click("Script").text("changes"), &["loaded"]);
    assert_has(&browser.click("Fade").text("changes"), &["Revealed"]);
}

#[test]
fn work_that_was_already_running_is_not_waited_for() {
    let trial = Trial::default();
    trial.site.route("/never", Answer::never());
    let browser = trial.show(
        r#"<button onclick="setTimeout(() => this.after('toast'), 60000)">Go</button><button onclick="fetch('/never?mine')">Hang</button>
        <script>let polls = 0; setTimeout(function poll() { if (window.polling && polls++ < 50) fetch('/never'); setTimeout(poll, 5) }, 100); onmousedown = () => window.polling = true</script>"#,
    );
    let result = browser.click("Go").ok();
    assert_eq!(result.get("warnings"), None, "an unanswered request that it waited for would be named");
    assert_has(&browser.call("click", json!({"text": "Hang", "timeoutMs": 100})).text("warnings"), &["/never?mine"]);
}

#[test]
fn an_action_that_navigates_gives_the_new_page() {
    let trial = Trial::default();
    let slow = trial.other.route("/slow", Answer::page("<h1>Arrived</h1>").after(300));
    let inner = trial.site.page(&format!("<a href={slow}>In frame</a>"));
    let browser = trial.show(&format!(r#"<iframe src={inner}></iframe><button onclick="history.pushState(0, '', '/route')">Route</button><button onclick="setTimeout(() => location = '{slow}', 100)">Leave</button>"#));
    assert_has(&browser.click("In frame").text("changes"), &["Arrived"]);
    assert_eq!(browser.click("Route").text("url"), format!("{}/route", trial.site.origin));
    let result = browser.click("Leave").ok();
    assert_eq!((&result["url"], &result["changes"]), (&json!(slow), &json!("heading \"Arrived\" level=1\n")));
}

#[test]
fn waiting_ends_when_its_condition_holds_or_says_what_did_not() {
    let trial = Trial::default();
    trial.site.route("/slow", Answer::new(200, "").after(1500));
    let next = trial.site.route(
        "/next",
        Answer::page(
            "<p id=busy>Working</p><script>fetch('/slow').then(() => busy.outerHTML = '<b>All  done</b>')</script>",
        ),
    );
    let browser = trial.show(&format!("<script>setTimeout(() => location = '{next}', 300)</script>"));
    assert_eq!(browser.call("wait", json!({"url": "*/next"})).text("url"), next);
    browser.call("wait", json!({"idle": true})).ok();
    assert_eq!(browser.read("text"), "All done\n");
    browser.call("wait", json!({"text": "all done", "textGone": "Working", "selector": "b"})).ok();
    for (condition, unmet) in [("text", "does not show"), ("selector", "nothing visible"), ("url", "still")] {
        browser.call("wait", json!({condition: "absent", "timeoutMs": 50})).fails("timeout", unmet);
    }
    browser.call("wait", json!({})).fails("invalid_args", "textGone");
    browser.call("wait", json!({"person": "Help"})).fails("unsupported", "no window");
}
