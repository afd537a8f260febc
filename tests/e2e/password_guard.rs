//! A saved password is guarded by its value, in documents that it was never filled into.

use hermes_tests::*;
use serde_json::json;

const PASSWORD: &str = "Kq7vR2xm!Lw9tide";

fn show_with_login(env: &TestEnv, html: &str) -> Browser {
    let browser = env.show(html);
    browser.call("credential_save", json!({"domain": env.site.origin, "username": "kim", "password": PASSWORD})).ok();
    browser
}

#[test]
fn no_target_depends_on_a_passwords_characters() {
    let env = TestEnv::default();
    let (head, tail) = PASSWORD.split_at(4);
    let html = format!(
        "<input type=hidden value='{PASSWORD}'><p>It is {PASSWORD}.<p><b>{head}</b>{tail}
        <button aria-label='Copy {PASSWORD}'></button><a href=/>{PASSWORD}</a>"
    );
    let browser = show_with_login(&env, &html);
    let url = browser.tabs()[0]["url"].as_str().unwrap().to_owned();
    for guess in ["Kq", "Kz", "9tide", "9tidy"] {
        for selector in [format!("[value^='{guess}']"), format!(r"html:has([\76 alue*='{guess}' i])")] {
            browser.open(&url).ok();
            browser.call("read", json!({"selector": selector, "timeoutMs": 0})).fails("denied", "saved password");
        }
        browser.open(&url).ok();
        browser.call("read", json!({"text": guess, "timeoutMs": 0})).fails("not_found", guess);
    }
    browser.call("read", json!({"text": "It is"})).ok();
}

#[test]
fn a_field_that_holds_a_password_or_most_of_one_is_locked_and_masked() {
    let env = TestEnv::default();
    let most = &PASSWORD[..12];
    let html =
        format!("<input id=a value='{PASSWORD}'><input id=b value='{most}'><div id=c contenteditable>{PASSWORD}");
    let browser = show_with_login(&env, &html);
    for selector in ["#a", "#b", "#c"] {
        browser.call("press", json!({"selector": selector, "key": "Backspace"})).fails("denied", "holds a password");
        browser.call("type", json!({"selector": selector, "text": "x", "clear": false})).fails("denied", "password");
    }
    browser.call("eval", json!({"code": "a.value[0]"})).fails("denied", "saved password");
    for mode in ["ax", "text", "tree"] {
        assert_lacks(&browser.read(mode), &[&PASSWORD[..5]]);
    }
    assert_eq!(browser.fill("#b", "other").text("value"), "other");
    assert_has(&browser.read("ax"), &["other"]);
}

#[test]
fn a_part_of_a_password_cannot_be_copied() {
    let env = TestEnv::default();
    let browser = show_with_login(
        &env,
        &format!(
            "<p id=p>{PASSWORD}</p><input id=i><button onclick=\"getSelection().setBaseAndExtent(p.firstChild, 0,
            p.firstChild, 5)\">Select</button>"
        ),
    );
    browser.click("Select").ok();
    browser.call("press", json!({"key": "Control+c"})).ok();
    browser.call("press", json!({"selector": "#i", "key": "Control+v"})).ok();
    assert_lacks(&browser.read("ax"), &[&PASSWORD[..5]]);
}

#[test]
fn no_cut_of_a_request_shows_the_start_of_a_password() {
    let env = TestEnv::default();
    let browser = show_with_login(&env, "");
    browser.open(&format!("{}/in?p={PASSWORD}", env.site.origin)).ok();
    let requests = browser.call("network", json!({"filter": "/in?"})).ok();
    for limit in (300..500).step_by(10) {
        let mut part = browser.call("network", json!({"id": requests["requests"][0]["id"], "maxChars": limit})).ok();
        let mut text = part["request"].to_string();
        while part["next"].is_string() {
            part = browser.call("network", json!({"cursor": part["next"]})).ok();
            text += &part["request"].to_string();
        }
        assert_lacks(&text, &["p=K"]);
    }
}
