//! Korean and Chinese, typed through IBus.

use std::process::Stdio;

use hermes_tests::*;

use super::{RED, User, watching};

fn choose_engine(user: &User, engine: &str) {
    let ibus = |words: &[&str]| user.env.program("ibus").args(words).env("DISPLAY", &user.desktop.display).output();
    eventually(engine, || {
        ibus(&["engine", engine]).unwrap();
        ibus(&["engine"]).unwrap().stdout.starts_with(engine.as_bytes()).then_some(())
    });
}

#[test]
fn korean_and_chinese_are_composed() {
    let mut user = User::default();
    let home = user.env.dir.to_str().unwrap();
    let variables = [("HOME", home), ("GSETTINGS_BACKEND", "memory"), ("XMODIFIERS", "@im=ibus"), ("LANG", "C.UTF-8")];
    variables.into_iter().for_each(|(name, value)| user.env.set_variable(name, value));
    let mut daemon = user.env.program("dbus-run-session");
    daemon.args(["ibus-daemon", "--xim", "--panel=disable", "--emoji-extension=disable"]).env("NO_AT_BRIDGE", "1");
    let mut daemon = daemon.env("DISPLAY", &user.desktop.display).stderr(Stdio::null()).spawn().unwrap();
    choose_engine(&user, "hangul");
    let model = ModelServer::start(&user.env, Format::Anthropic, |_, _| Turn::Say("Yes."));
    let html = "<input id=field class=box><div id=rich class=box contenteditable></div>";
    user.start(&[&user.env.site.page(&watching(html, "[field.value.trim(), rich.textContent.trim()]"))]);
    user.desktop.shows(RED);
    let compose = |keys: &str| user.desktop.xdotool(&["sleep", "0.5", "type", "--delay", "80", keys]);

    user.click(200, 30);
    user.act("sleep 0.5 key shift+space");
    compose("gksrmf ");
    user.sees("한글,");
    user.click(200, 90);
    compose("dkssud ");
    user.sees("한글,안녕");
    user.keys("ctrl+l");
    compose("tjdnf ");
    // IBus hands over the last syllable in its own time, and it would replace a selection.
    user.act("sleep 0.5 key ctrl+a sleep 0.2 key ctrl+c");
    user.await_clipboard("서울 ");
    user.keys("Escape");

    choose_engine(&user, "libpinyin");
    user.click(200, 30);
    compose("nihao ");
    user.sees("한글 你好,안녕");
    compose("shijie");
    user.keys("Escape");
    user.click(200, 90);
    compose("beijing ");
    eventually("the rich text", || {
        user.env.site.reports().pop().filter(|last| last.replace('\u{a0}', " ") == "한글 你好,안녕 北京")
    });
    crate::sidebar::open_sidebar(&user.desktop);
    compose("xiexie \n");
    let request = eventually("the request", || model.requests().pop());
    assert_has(&format!("{request:?}"), &["谢谢"]);
    daemon.kill().unwrap();
    daemon.wait().unwrap();
}
