use hermes_tests::*;
use serde_json::json;

#[test]
fn a_question_waits_for_its_answer_and_an_alert_does_not() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<button onclick="if (confirm('Sure?')) this.after(prompt('Who?',
        'Kim'))">Ask</button><button onclick="alert('Saved'); this.after('past')">Tell</button>"#,
    );
    assert_eq!(browser.click("Ask").ok()["dialog"], json!({"type": "confirm", "message": "Sure?"}));
    for (tool, arguments) in
        [("read", json!({})), ("click", json!({"text": "Tell"})), ("navigate", json!({"url": "about:blank"}))]
    {
        browser.call(tool, arguments).fails("dialog_open", "Sure?");
    }
    assert_eq!(browser.call("dialog", json!({"accept": true})).ok()["dialog"]["default"], "Kim");
    assert_has(&browser.call("dialog", json!({"accept": true, "promptText": "Lee"})).text("changes"), &["Lee"]);
    browser.call("dialog", json!({"accept": true})).fails("not_found", "No dialog");

    let result = browser.click("Tell").ok();
    assert_eq!(result["dialog"]["message"], "Saved");
    assert_has(result["changes"].as_str().unwrap(), &["past"]);
}

#[test]
fn a_dialog_during_loading_is_the_navigations_result() {
    let env = TestEnv::default();
    let browser = env.serve(&[]);
    let page = env.site.page("<body><script>document.write('Answer ' + confirm('Enter?'))</script>");
    assert_eq!(browser.open(&page).ok()["dialog"]["message"], "Enter?");
    assert_has(&browser.call("dialog", json!({"accept": false})).text("changes"), &["Answer false"]);
}

#[test]
fn a_dialog_half_way_through_a_form_is_not_success() {
    let env = TestEnv::default();
    let browser = env.show(r#"<input type=checkbox id=a onclick="confirm('Really?')"><input id=b>"#);
    browser
        .call("fill", json!({"fields": [{"selector": "#a", "value": true}, {"selector": "#b", "value": "x"}]}))
        .fails("dialog_open", "before the action was complete");
}

#[test]
fn http_sign_in_is_a_dialog() {
    let env = TestEnv::default();
    let url = env.site.handle("/private", |request| match request.headers.get("authorization") {
        Some(given) if given == "Basic a2ltOnA6dw==" => Answer::page("Welcome"),
        _ => Answer::page("Refused").status(401).header("www-authenticate", "Basic realm=test"),
    });
    let browser = env.serve(&[]);
    assert_eq!(browser.open(&url).ok()["dialog"]["type"], "auth");
    browser.call("dialog", json!({"accept": true})).fails("invalid_args", "user:password");
    let result = browser.call("dialog", json!({"accept": true, "promptText": "kim:p:w"})).ok();
    assert_eq!((&result["changes"], &result["url"]), (&json!("\"Welcome\"\n"), &json!(url)));
}

#[test]
fn a_dialog_that_may_not_be_accepted_does_not_hold_the_tab() {
    let env = TestEnv::default();
    let browser = env.serve(&["--mode", "agent"]);
    let page = env.site.page(r#"<button onclick="report(confirm('Delete all photos?'))">More</button>"#);
    browser.open(&page).ok();
    browser.click("More").ok();
    browser.call("dialog", json!({"accept": true})).fails("needs_approval", "Delete all photos");
    browser.open(&page).ok();
    assert_lacks(&env.site.reports().concat(), &["true"]);
}
