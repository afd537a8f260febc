//! The window beside the clients of the same profile.

use hermes_tests::*;
use serde_json::json;

use super::{BLUE, GREEN, RED, User, watching};

#[test]
fn the_window_opens_on_a_clients_browser_and_the_client_keeps_its_tab() {
    let user = User::default();
    let mut client = Stdio::start(&user.env, &[]);
    let page = user.env.site.page(&watching("<input id=field class=box>", "field.value"));
    client.call("navigate", json!({"url": page}));
    client.call("fill", json!({"selector": "input", "value": "agent"}));
    for (typed, value) in [("1", "agent1"), ("2", "agent12")] {
        assert!(user.env.command(&[]).env("DISPLAY", &user.desktop.display).status().unwrap().success());
        user.desktop.focus("Hermes Browser");
        user.desktop.shows(RED);
        user.click(250, 30);
        user.write(typed);
        user.sees(value);
        user.keys("ctrl+q");
        eventually("the window to close", || user.desktop.windows("Hermes Browser").is_empty().then_some(()));
        assert_has(&client.call("read", json!({"mode": "ax"})), &[value]);
    }
}

#[test]
fn a_refusal_to_start_is_shown_in_a_window() {
    let user = User::default();
    std::fs::create_dir(&user.env.profile).unwrap();
    std::fs::write(user.env.profile.join("tabs.json"), r#"{"version": 99}"#).unwrap();
    let mut command = user.env.command(&[]);
    let mut process =
        command.env("DISPLAY", &user.desktop.display).stderr(std::process::Stdio::null()).spawn().unwrap();
    user.desktop.press_primary_button();
    assert!(!process.wait().unwrap().success());
}

#[test]
fn an_agents_first_navigation_leaves_typed_text_alone() {
    let user = User::at("<input id=field class=box>", "field.value");
    user.click(100, 30);
    user.write("draft");
    user.sees("draft");
    user.browser().open(&user.env.other.page("<body style=background:#00f>")).ok();
    user.await_tabs(2);
    user.keys("ctrl+2");
    user.desktop.shows(BLUE);
    user.keys("ctrl+1");
    user.desktop.shows(RED);
    user.click(200, 30);
    user.write("s");
    user.sees("drafts");
    user.go(&user.env.site.page("<body style=background:#0f0>"));
    user.desktop.shows(GREEN);
}
