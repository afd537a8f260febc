//! Tabs, prompts and agents in the window.

use hermes_tests::*;
use serde_json::json;

use super::{BLUE, GREEN, RED};

#[test]
fn a_user_browses_with_mouse_and_keyboard() {
    let (env, desktop) = (TestEnv::default(), Desktop::start());
    let next = env.site.page("<body style=background:#00f>");
    let page = env.site.page(&format!(
        r#"<body style="margin:0;background:#f00;height:5000px" onscroll="report('scrolled')"><input id=a
            style="width:300px;height:60px" oninput="report('a ' + value)" oncopy="report('copied')"><br>
        <input style="width:300px;height:60px" onfocus="report('in b')" oninput="report('b ' + value)"><br><select
        style="width:300px;height:60px" onchange="report(value)"><option>One<option>Two</select>
        <div style=height:60px onclick="report('said ' + prompt('Name?'))">Ask</div><a href={next}
        style="display:block;height:60px">Next</a>"#
    ));
    let browser = desktop.open(&env, &[&page]);
    desktop.shows(RED);
    desktop.take_keyboard_away();
    desktop.click(100, 115);
    desktop.write("Hi, there!");
    env.site.await_report("a Hi, there!");
    desktop.xdotool(&["key", "ctrl+a", "ctrl+c"]);
    env.site.await_report("copied");
    desktop.keys("Tab");
    env.site.await_report("in b");
    desktop.keys("ctrl+v");
    env.site.await_report("b Hi, there!");

    desktop.click(100, 245);
    desktop.await_covered(150, 310, RED);
    desktop.xdotool(&["key", "Down", "Return"]);
    env.site.await_report("Two");
    desktop.click(100, 305);
    desktop.find([0x2f, 0x5b, 0xe0], 200);
    desktop.write("Kim\n");
    env.site.await_report("said Kim");

    desktop.shows(RED);
    desktop.xdotool(&["mousemove", "100", "365"]);
    // The window shows a hovered link's address in its corner.
    desktop.await_covered(4, 815, RED);
    desktop.xdotool(&["click", "2"]);
    eventually("a tab behind", || (browser.tabs().len() == 2).then_some(()));
    desktop.xdotool(&["click", "5"]);
    env.site.await_report("scrolled");
    desktop.keys("ctrl+Tab");
    desktop.shows(BLUE);
    desktop.keys("ctrl+l");
    desktop.write(&(env.other.page("<body style=background:#0f0>") + "\n"));
    desktop.shows(GREEN);
    desktop.keys("alt+Left");
    desktop.shows(BLUE);
    desktop.keys("ctrl+w");
    desktop.shows(RED);
    desktop.keys("ctrl+shift+t");
    desktop.shows(BLUE);
}

#[test]
fn tabs_come_back_after_a_kill_and_load_when_looked_at() {
    let (env, desktop) = (TestEnv::default(), Desktop::start());
    let pages = ["#f00", "#00f"].map(|color| env.site.page(&format!("<body style=background:{color}>")));
    let browser = desktop.open(&env, &[&pages[0]]);
    assert_eq!(env.run(&[&pages[1]]).0, 0, "a second start hands its URL over");
    desktop.shows(BLUE);
    eventually("the tabs on disk", || {
        std::fs::read_to_string(env.profile.join("tabs.json"))
            .ok()
            .filter(|tabs| pages.iter().all(|page| tabs.contains(page)))
    });
    drop(browser);

    let loads_of_first = || env.site.requests().iter().filter(|request| request.path == "/page0").count();
    let _browser = desktop.open(&env, &[]);
    desktop.shows(BLUE);
    assert_eq!(loads_of_first(), 1);
    desktop.keys("ctrl+1");
    desktop.shows(RED);
    assert_eq!(loads_of_first(), 2);
}

#[test]
fn damaged_files_are_set_aside_and_a_hung_page_freezes_nothing() {
    let (env, desktop) = (TestEnv::default(), Desktop::start());
    std::fs::create_dir(&env.profile).unwrap();
    let names = ["settings.toml", "tabs.json", "library.sqlite"];
    for name in &names {
        std::fs::write(env.profile.join(name), "= not what it should be").unwrap();
    }
    let browser =
        desktop.open(&env, &[&env.site.page("<body onload=\"report('in'); setTimeout(() => { for (;;); }, 200)\">")]);
    env.site.await_report("in");
    assert_has(&browser.call("status", json!({})).text("notices"), &names);
    for name in names {
        assert_eq!(std::fs::read(env.profile.join(format!("{name}.damaged-1"))).unwrap(), b"= not what it should be");
    }
    desktop.xdotool(&["sleep", "0.3", "key", "ctrl+t"]);
    desktop.write(&(env.other.page("<body style=background:#0f0>") + "\n"));
    desktop.shows(GREEN);
}

#[test]
fn the_user_approves_takes_over_and_stops_an_agent() {
    let (env, desktop) = (TestEnv::default(), Desktop::start());
    let browser = desktop.open(&env, &[]);
    browser
        .open(&env.site.page(r#"<body style=background:#f00><button onclick="report('paid')">Pay now</button>"#))
        .ok();
    desktop.shows(RED);
    browser.call_as("other", "navigate", json!({"url": env.other.page("<body style=background:#00f>")})).ok();
    desktop.shows(RED);

    std::thread::scope(|scope| {
        for (tool, arguments) in [("click", json!({"text": "Pay now"})), ("wait", json!({"person": "Solve this"}))] {
            let call = scope.spawn(|| browser.call(tool, arguments).ok());
            desktop.press_primary_button();
            call.join().unwrap();
            desktop.await_no_primary_button();
        }
        let waiting = scope.spawn(|| browser.call("wait", json!({"text": "Never", "timeoutMs": 60_000})));
        desktop.xdotool(&["sleep", "0.3", "key", "ctrl+shift+x"]);
        waiting.join().unwrap().fails("denied", "stopped");
    });
    browser.call_as("other", "read", json!({})).fails("denied", "stopped");
    assert_eq!(env.site.reports(), ["paid"]);
}

#[test]
fn a_login_that_the_user_types_is_hidden_from_agents_and_offered_for_saving() {
    let (env, desktop) = (TestEnv::default(), Desktop::start());
    env.site.route("/in", Answer::page("<body style=background:#0f0>Welcome"));
    let page = env.site.page(
        r#"<body style=background:#f00><form method=post action=/in><input
        name=user autofocus><input name=p type=password
        oninput="report(value.length)"><button>In</button></form><button
        onclick="forms[0].p.type = 'text'">Show</button>"#,
    );
    let browser = desktop.open(&env, &[&page]);
    desktop.shows(RED);
    desktop.click(60, 105);
    desktop.write("kim\tlow tide 55");
    env.site.await_report("11");
    desktop.write("\n");
    desktop.shows(GREEN);
    desktop.press_primary_button();
    eventually("the saved login", || {
        browser.call("credential_list", json!({})).text("credentials").contains("kim").then_some(())
    });
    let post = browser.call("network", json!({"filter": "/in"})).ok()["requests"][0]["id"].clone();
    assert_eq!(browser.call("network", json!({"id": post})).text("requestBody"), "user=kim&p=••••");
}

#[test]
fn the_wheel_scrolls_as_far_as_it_is_turned() {
    let (env, desktop) = (TestEnv::default(), Desktop::start());
    let page = env.site.page(
        "<body style=margin:0><div style=height:1000px;background:red></div><div style=height:9000px;background:blue></div>
        <script>let turned = 0;
        onwheel = (event) => { turned += event.deltaY };
        onscroll = () => { if (scrollY > 1000 && Math.abs(scrollY - turned) < 1) report('level') }</script>",
    );
    let _browser = desktop.open(&env, &[&page]);
    desktop.shows(RED);
    desktop.xdotool(&["mousemove", "600", "400", "click", "--repeat", "20", "--delay", "20", "5"]);
    env.site.await_report("level");
    desktop.shows(BLUE);
}
