//! The default mode asks about what an action sends, and holds the request until the answer.

use hermes_tests::*;
use serde_json::{Value, json};

const SEND: &str = "<script>const send = (method, path, body) => fetch(path, {method, body})
    .then((answer) => answer.text()).then((text) => document.body.append(text))</script>";

fn yes(_: &str) -> Value {
    json!({"action": "accept", "content": {"allow": true}})
}

fn no(_: &str) -> Value {
    json!({"action": "accept", "content": {"allow": false}})
}

fn changes(site: &Site) -> Vec<String> {
    let sent = site.requests().into_iter().filter(|request| !request.method.is_safe());
    sent.map(|request| format!("{} {}", request.method, request.path)).collect()
}

#[test]
fn every_route_to_a_consequential_request_is_held() {
    let env = TestEnv::default();
    let browser = env.serve(&["--mode", "agent"]);
    let click = || ("click", json!({"selector": "#c"}));
    let elsewhere = format!("send('DELETE', '{}/files/1')", env.other.origin);
    let cors = Answer::new(204, "").header("access-control-allow-origin", "*");
    env.other.route("/files/1", cors.header("access-control-allow-methods", "*"));
    for (html, (tool, arguments)) in [
        ("<form method=post action=/x><p>Send $20 to Kim?</p><button id=c>OK</button></form>".to_owned(), click()),
        ("<form method=post action=/x target=_blank><button id=c>Upgrade</button></form>".to_owned(), click()),
        (format!("<button id=c onclick=\"{elsewhere}\">×</button>"), click()),
        (
            "<button id=c onclick=\"const x = new XMLHttpRequest(); x.open('POST', '/x', false); x.send()\">Sell"
                .to_owned(),
            click(),
        ),
        (
            "<button id=c onclick=\"new Worker(window.URL.createObjectURL(new Blob([`fetch('${origin}/x', {method:
            'DELETE'})`]))); send('GET', '/slow')\">Hmm</button>"
                .to_owned(),
            click(),
        ),
        (
            "<select id=c aria-label=Role onchange=\"send('PATCH', '/x')\"><option>Guest<option>Admin".to_owned(),
            ("fill", json!({"selector": "#c", "value": "Admin"})),
        ),
        (
            "<li id=c tabindex=0 onkeydown=\"send('DELETE', '/x')\">A file".to_owned(),
            ("press", json!({"selector": "#c", "key": "Delete"})),
        ),
        (
            "<textarea id=c aria-label=Message onkeydown=\"event.key == 'Enter' && send('POST', '/x')\">".to_owned(),
            ("type", json!({"selector": "#c", "text": "hi\n"})),
        ),
        (
            "<p id=c draggable=true>A file<p ondragover='return false' ondrop=\"send('POST', '/x')\">Trash".to_owned(),
            ("drag", json!({"from": {"selector": "#c"}, "to": {"text": "Trash"}})),
        ),
    ] {
        env.site.route("/slow", Answer::new(200, "").after(1500));
        browser.call("navigate", json!({"url": env.site.page(&format!("{SEND}{html}")), "newTab": true})).ok();
        let reply = browser.call(tool, arguments).0;
        assert_eq!(reply["code"], "needs_approval", "{html}: {reply}");
    }
    browser.open(&env.site.page("<button onclick=\"confirm('Go on?') && fetch('/x', {method: 'DELETE'})\">×")).ok();
    browser.click("×").ok();
    browser.call("dialog", json!({"accept": true})).fails("needs_approval", "DELETE");
    assert_eq!([changes(&env.site), changes(&env.other)].concat(), [""; 0]);
}

#[test]
fn a_link_a_search_a_draft_a_cart_and_telemetry_do_not_ask() {
    let env = TestEnv::default();
    let browser = env.serve(&["--mode", "agent"]);
    let buttons = [("Find", "/api"), ("Save draft", "/posts/1"), ("Remove from cart", "/x"), ("Hmm", "/collect")];
    let html = buttons.map(|(label, path)| format!("<button onclick=\"send('POST', '{path}')\">{label}</button>"));
    browser.open(&env.site.page(&format!("{SEND}{}<a href=/help>Delete old files</a>", html.concat()))).ok();
    for label in buttons.map(|(label, _)| label).into_iter().chain(["Delete old files"]) {
        browser.click(label).ok();
    }
    assert_eq!(changes(&env.site), buttons.map(|(_, path)| format!("POST {path}")));
}

#[test]
fn the_question_shows_the_request_which_is_sent_only_after_a_yes() {
    let env = TestEnv::default();
    env.site.route("/t", Answer::new(200, "Moved"));
    env.site.route("/form", Answer::page("Paid"));
    let mut client = Stdio::eliciting(&env);
    let page = format!(
        r#"{SEND}<script>const go = () => send('POST', '/t', '{{"to": "kim"}}').catch(() => ++tries < 3 && go());
        let tries = 0</script><button onclick=go()>Confirm</button>
        <form method=post action=/form><input name=amount value=20><button>Pay</button></form>"#
    );
    client.call("navigate", json!({"url": env.site.page(&page)}));
    let (result, questions) = client.call_answering("click", json!({"text": "Confirm"}), no);
    assert_has(&result, &["denied", "was not sent"]);
    assert_has(&questions[0], &[&format!("POST {}/t with to=\"kim\"", env.site.origin), "\"Confirm\""]);
    eventually("the retries", || {
        (client.call("network", json!({})).matches("not approved").count() == 3).then_some(())
    });
    assert_eq!(changes(&env.site), [""; 0]);

    let (result, questions) = client.call_answering("click", json!({"text": "Confirm"}), yes);
    assert_eq!((result.contains("Moved"), questions.len()), (true, 1), "{result}");
    let (result, questions) = client.call_answering("click", json!({"text": "Pay"}), yes);
    assert_eq!((result.contains("Paid"), questions.len()), (true, 1), "{result}");
    assert_has(&questions[0], &["/form with amount=\"20\""]);
    assert_eq!(changes(&env.site), ["POST /t", "POST /form"]);
}

#[test]
fn an_action_in_two_steps_asks_once() {
    let env = TestEnv::default();
    let mut client = Stdio::eliciting(&env);
    let page = format!(
        "{SEND}<button id=a aria-expanded=false onclick='b.hidden = false'>Publish</button>
        <button id=b hidden onclick=\"send('POST', '/publish')\">Publish</button>
        <button id=c onclick='box.show()'>Delete</button>
        <dialog id=box><button id=d onclick=\"send('DELETE', '/1'); box.close()\">Delete</button></dialog>"
    );
    client.call("navigate", json!({"url": env.site.page(&page)}));
    let asked =
        ["#a", "#b", "#c", "#d", "#c"].map(|id| client.call_answering("click", json!({"selector": id}), yes).1.len());
    assert_eq!((asked, changes(&env.site).len()), ([0, 1, 1, 0, 1], 2));
}

#[test]
fn a_request_that_comes_after_the_action_is_refused_and_asked_about_next_time() {
    let env = TestEnv::default();
    let mut client = Stdio::eliciting(&env);
    let page = format!("{SEND}<button onclick=\"setTimeout(() => send('DELETE', '/1'), 1500)\">×</button>");
    client.call("navigate", json!({"url": env.site.page(&page)}));
    client.call("click", json!({"text": "×"}));
    eventually("the warning", || client.call("read", json!({})).contains("it was not sent").then_some(()));
    assert_eq!(changes(&env.site), [""; 0]);
    assert_eq!(client.call_answering("click", json!({"text": "×"}), yes).1.len(), 1);
    env.site.request_for("/1");
}

#[test]
fn a_sites_grant_does_not_cover_a_frame_that_comes_later() {
    let env = TestEnv::default();
    let mut client = Stdio::eliciting(&env);
    let frame = env.other.page("<button>Inner</button>");
    let page = format!("<button onclick=\"setTimeout(() => this.outerHTML = '<iframe src={frame}>', 1000)\">Outer");
    client.call("navigate", json!({"url": env.site.page(&page)}));
    client.call("set_mode", json!({"mode": "assist"}));
    let for_site = |_: &str| json!({"action": "accept", "content": {"allow": true, "forSite": true}});
    client.call_answering("click", json!({"text": "Outer"}), for_site);
    let (result, questions) = client.call_answering("click", json!({"text": "Inner"}), no);
    assert_has(&result, &["denied"]);
    assert_has(&questions.concat(), &[&env.other.origin]);
}
