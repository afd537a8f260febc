use hermes_tests::*;
use serde_json::json;

#[test]
fn an_action_follows_its_timers_requests_and_scripts() {
    let env = TestEnv::default();
    env.site.route("/slow", Answer::new(200, "answered").after(400));
    env.site.route(
        "/chunk.js",
        Answer::new(200, "out.append('loaded')").header("content-type", "text/javascript").after(400),
    );
    let browser = env.show(
        r#"<input oninput="clearTimeout(this.timer);
            this.timer = setTimeout(async () => out.textContent = await (await fetch('/slow')).text(), 300)">
        <button onclick="const x = new XMLHttpRequest; x.open('GET', '/slow');
        x.onload = () => setTimeout(() => out.textContent = 'by xhr', 50); x.send()">Xhr</button>
        <button onclick="document.head.append(Object.assign(document.createElement('script'),
        {src: '/chunk.js'}))">Script</button>
        <button onclick="faded.style.opacity = 1">Fade</button><p id=faded
        style="opacity:0;transition:opacity .2s .1s">Revealed<p id=out>"#,
    );
    assert_has(&browser.fill("input", "query").text("changes"), &["answered"]);
    assert_has(&browser.click("Xhr").text("changes"), &["by xhr"]);
    assert_has(&browser.click("Script").text("changes"), &["loaded"]);
    assert_has(&browser.click("Fade").text("changes"), &["Revealed"]);
}

#[test]
fn an_action_follows_what_it_adds_to_the_page_however_soon_that_comes() {
    let env = TestEnv::default();
    let script = |code| Answer::new(200, code).header("content-type", "text/javascript");
    env.site.route("/first.js", script("add('script', {src: '/second.js'})"));
    env.site.route("/second.js", script("out.append('chained')"));
    env.site.route("/module.js", script("out.append('imported')").after(400));
    env.site.route("/show.css", Answer::new(200, "#styled { display: block }").header("content-type", "text/css"));
    let browser = env.show(
        r#"<script>const add = (tag, attributes) => document.head.append(Object.assign(document.createElement(tag),
            attributes))</script>
        <button onclick="add('script', {src: '/first.js'})">Chain</button><button
        onclick="import('/module.js')">Import</button>
        <button onclick="add('link', {rel: 'stylesheet', href: '/show.css'})">Style</button><p
        id=styled hidden>Styled</p>
        <button onclick="add('script', {src: '/template', type: 'text/template'});
        out.append('inert')">Template</button><p id=out>"#,
    );
    for (button, effect) in [("Chain", "chained"), ("Import", "imported"), ("Style", "Styled"), ("Template", "inert")] {
        let result = browser.click(button).ok();
        assert_has(result["changes"].as_str().unwrap(), &[effect]);
        assert_eq!(result.get("warnings"), None, "{button}");
    }
}

#[test]
fn work_that_was_already_running_is_not_waited_for() {
    let env = TestEnv::default();
    env.site.route("/never", Answer::never());
    let browser = env.show(
        r#"<button onclick="setTimeout(() => this.after('toast'), 60000)">Go</button><button
            onclick="fetch('/never?mine')">Hang</button>
        <script>let polls = 0; setTimeout(function poll() { if (window.polling && polls++ < 50) fetch('/never');
        setTimeout(poll, 5) }, 100); onmousedown = () => window.polling = true</script>"#,
    );
    let result = browser.click("Go").ok();
    assert_eq!(result.get("warnings"), None, "an unanswered request that it waited for would be named");
    assert_has(&browser.call("click", json!({"text": "Hang", "timeoutMs": 100})).text("warnings"), &["/never?mine"]);
}

#[test]
fn a_page_that_polls_with_scripts_is_let_go() {
    let env = TestEnv::default();
    env.site.route("/poll.js", Answer::new(200, "").header("content-type", "text/javascript"));
    let browser = env.show(
        r#"<button onclick="this.after('pressed')">Go</button>
        <script>let polls = 0; onload = () => setInterval(() => document.body.append(
            ++polls > 1000 ? 'outlasted' : Object.assign(document.createElement('script'),
            {src: `/poll.js?${polls}`})), 40)</script>"#,
    );
    let changes = browser.call("click", json!({"text": "Go", "timeoutMs": 600_000})).text("changes");
    assert_has(&changes, &["pressed"]);
    assert_lacks(&changes, &["outlasted"]);
}

#[test]
fn an_action_may_replace_its_own_frame() {
    let env = TestEnv::default();
    let next = env.site.route("/next", Answer::page("<h1>Next step</h1>").after(200));
    let first = env.site.route("/first", Answer::page("<button onclick='parent.advance()'>Continue</button>"));
    let browser = env.show(&format!(
        "<iframe src={first}></iframe><script>advance = () => document.body.innerHTML = '<iframe \
         src={next}></iframe>'</script>"
    ));
    assert_has(&browser.click("Continue").text("changes"), &["Next step"]);
}

#[test]
fn an_embedded_dialog_may_close_itself() {
    let env = TestEnv::default();
    let dialog = Answer::page(
        "<script>dismiss = () => parent.postMessage('', '*')</script><input aria-label=Note onkeydown=dismiss()>
        <button onclick=dismiss()>Now</button><button onclick='setTimeout(dismiss, 50); setTimeout(() => {}, \
         450)'>Soon</button>",
    );
    let near = env.site.route("/dialog", dialog);
    let browser = env.serve(&[]);
    for source in [near.replace("127.0.0.1", "localhost"), near] {
        let page = format!(
            "<iframe src={source}></iframe><script>onmessage = () => document.body.innerHTML = 'Closed'</script>"
        );
        for (tool, arguments) in [
            ("click", json!({"text": "Now"})),
            ("click", json!({"text": "Soon"})),
            ("press", json!({"text": "Note", "key": "Escape"})),
        ] {
            browser.open(&env.site.page(&page)).ok();
            assert_has(&browser.call(tool, arguments).text("changes"), &["Closed"]);
        }
    }
}

#[test]
fn an_action_that_navigates_gives_the_new_page() {
    let env = TestEnv::default();
    let slow = env.other.route("/slow", Answer::page("<h1>Arrived</h1>").after(300));
    let inner = env.site.page(&format!("<a href={slow}>In frame</a>"));
    let browser = env.show(&format!(
        r#"<iframe src={inner}></iframe><button
        onclick="history.pushState(0, '', '/route')">Route</button><button
        onclick="setTimeout(() => location = '{slow}', 100)">Leave</button>"#
    ));
    assert_has(&browser.click("In frame").text("changes"), &["Arrived"]);
    assert_eq!(browser.click("Route").text("url"), format!("{}/route", env.site.origin));
    let result = browser.click("Leave").ok();
    assert_eq!((&result["url"], &result["changes"]), (&json!(slow), &json!("heading \"Arrived\" level=1\n")));
}

#[test]
fn waiting_ends_when_its_condition_holds_or_says_what_did_not() {
    let env = TestEnv::default();
    env.site.route("/slow", Answer::new(200, "").after(1500));
    let next = env.site.route(
        "/next",
        Answer::page(
            "<p id=busy>Working</p><script>fetch('/slow').then(() => busy.outerHTML = '<b>All  done</b>')</script>",
        ),
    );
    let browser = env.show(&format!("<script>setTimeout(() => location = '{next}', 300)</script>"));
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
