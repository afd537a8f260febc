//! The sidebar in the window, with real keys and clicks.

use hermes_tests::*;
use serde_json::{Value, json};

const BUTTON: &str = r#"<button onclick="report('pressed')">Compare</button>"#;

/// The page must be red.
pub fn open_sidebar(desktop: &Desktop) {
    desktop.shows([255, 0, 0]);
    desktop.keys("ctrl+shift+a");
    desktop.await_covered(1100, 300, [255, 0, 0]);
}

pub fn await_in_chat(env: &TestEnv, text: &str) {
    eventually(text, || {
        env.files_holding(text).into_iter().find(|file| file.contains("chats") && file.ends_with(".json"))
    });
}

#[test]
fn a_request_typed_into_the_sidebar_is_approved_done_stopped_and_kept() {
    let (env, desktop) = (TestEnv::default(), Desktop::start());
    let click = |text: &str| ("browser_click", json!({"text": text, "timeoutMs": 60_000}).to_string());
    let model = ModelServer::start(&env, Format::Anthropic, move |turn, _| match turn {
        0 => Turn::Call(vec![click("Place order")]),
        2 => Turn::Call(vec![click("Absent"), click("Compare")]),
        _ => Turn::Say("It is ordered."),
    });
    let page = env.site.page(&format!(
        r#"<body style=background:#f00>{BUTTON}<button
        onclick="document.body.style.background = '#0f0'">Place order</button>"#
    ));
    let browser = desktop.open(&env, &[&page]);
    open_sidebar(&desktop);
    desktop.write("Order it\n");
    desktop.press_primary_button();
    desktop.shows([0, 255, 0]);
    await_in_chat(&env, "It is ordered.");

    desktop.write("And compare\n");
    eventually("the third turn", || (model.requests().len() == 3).then_some(()));
    let tab = browser.tabs()[0]["tabId"].clone();
    eventually("the click to hold the tab", || {
        let read = browser.call("read", json!({"tabId": tab, "timeoutMs": 0}));
        read.0.to_string().contains("Another call is still using").then_some(())
    });
    desktop.keys("Escape");
    await_in_chat(&env, "Stopped.");
    assert_eq!((env.site.reports().len(), model.requests().len()), (0, 3));
    drop(browser);

    let _browser = desktop.open(&env, &[]);
    open_sidebar(&desktop);
    desktop.write("Again\n");
    assert_has(
        &eventually("the fourth turn", || model.requests().get(3).map(Value::to_string)),
        &["Order it", "It is ordered.", "Stopped before it ended", "Again"],
    );
}

#[test]
fn after_an_approval_the_keys_steer_the_agent_and_never_reach_the_page() {
    let (env, desktop) = (TestEnv::default(), Desktop::start());
    let model = ModelServer::start(&env, Format::Compatible, |turn, _| match turn {
        0 => Turn::Call(vec![
            ("browser_click", json!({"text": "Delete account"}).to_string()),
            ("browser_click", json!({"selector": "input"}).to_string()),
            ("browser_click", json!({"text": "Place order"}).to_string()),
            ("browser_click", json!({"text": "Compare"}).to_string()),
        ]),
        _ => Turn::Say("I have held off."),
    });
    let page = env.site.page(&format!(
        r#"<body style=background:#f00 onkeypress="report('key')">{BUTTON}<button>Delete account</button>
        <form onsubmit="report('ordered'); return false"><input onfocus="report('focused')"><button>Place order</form>"#
    ));
    let _browser = desktop.open(&env, &[&page]);
    open_sidebar(&desktop);
    desktop.write("Order it\n");
    desktop.press_primary_button();
    env.site.await_report("focused");
    desktop.write("wait no\n");
    await_in_chat(&env, "I have held off.");
    assert_eq!(env.site.reports(), ["focused"]);
    let steered = model.requests().pop().unwrap();
    assert_has(&last_message(&steered), &["wait no"]);
    assert_has(&steered.to_string(), &["Not run, because"]);
}

#[test]
fn a_start_with_a_locked_vault_asks_before_any_page_loads() {
    let (env, desktop) = (TestEnv::default(), Desktop::start());
    let browser = env.serve(&[]);
    browser.open(&env.site.route("/in", Answer::page("").header("set-cookie", "sid=1; Max-Age=999"))).ok();
    env.run(&["stop"]);
    env.set_variable("HERMES_VAULT_PASSPHRASE", "");
    let _browser = desktop.open(&env, &[&env.site.route("/who", Answer::page(""))]);
    desktop.await_primary_button();
    desktop.write("test passphrase\n");
    assert_eq!(env.site.request_for("/who").headers["cookie"], "sid=1");
}
