use hermes_tests::*;
use serde_json::json;

#[test]
fn keys_move_the_focus_edit_and_activate() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<input value=abc><button onclick="report('pressed')">Go</button><input
        type=checkbox><script>onkeydown = (e) => { if (e.altKey && e.code == 'KeyK') report(e.key) }</script>"#,
    );
    browser.call("press", json!({"key": "ControlOrMeta+a", "selector": "input[value]"})).ok();
    assert_has(&browser.call("press", json!({"key": "x", "times": 2})).text("changes"), &["value=\"xx\""]);
    assert_has(&browser.call("press", json!({"key": "Tab"})).text("changes"), &["button \"Go\" focused"]);
    for key in ["Enter", "Space", "Alt+Shift+k"] {
        browser.call("press", json!({"key": key})).ok();
    }
    assert_eq!(env.site.reports(), ["pressed", "pressed", "K"]);
    assert_has(
        &browser.call("press", json!({"key": "Space", "selector": "[type=checkbox]"})).text("changes"),
        &["~ checkbox checked"],
    );
    browser.call("press", json!({"key": "Escap"})).fails("invalid_args", "Escape");
}

#[test]
fn hovering_opens_a_menu() {
    let env = TestEnv::default();
    let browser = env
        .show("<style>nav a { display: none } nav:hover a { display: block }</style><nav>Menu<a href=#>Item</a></nav>");
    assert_has(&browser.call("click", json!({"text": "Menu", "hoverOnly": true})).text("changes"), &["link \"Item\""]);
}

#[test]
fn scrolling_reports_where_it_ended_and_what_it_loaded() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<body style=margin:0><div id=pane style="height:100px;overflow:auto"><p
            style="margin:0;height:400px">Inside</div><div style=height:2000px></div><div id=end
            style=height:20px></div>
        <script>new IntersectionObserver(([entry]) => entry.isIntersecting && (end.textContent = 'More'))
            .observe(end)</script>"#,
    );
    let scroll = |arguments| {
        let result = browser.call("scroll", arguments).ok();
        (result["y"].as_i64().unwrap(), result["atEnd"] == true, result["changes"].as_str().unwrap().contains("More"))
    };
    assert_eq!(scroll(json!({"text": "Inside", "dy": 1000})), (300, true, false));
    assert_eq!(scroll(json!({"direction": "down", "amount": 500})), (500, false, false));
    assert_eq!(scroll(json!({"selector": "#end"})), (1400, true, true));
    assert_has(&browser.call("scroll", json!({"direction": "down"})).text("warnings"), &["Nothing moved"]);
}

#[test]
fn a_page_that_does_not_scroll_has_its_main_pane_scrolled() {
    let env = TestEnv::default();
    let browser =
        env.show(r#"<main style="position:fixed;inset:0;overflow:auto"><div style=height:3000px>Long</div></main>"#);
    assert_eq!(browser.call("scroll", json!({"direction": "down"})).ok()["y"], 648);
}

#[test]
fn a_mouse_drag_passes_through_the_points_between() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<p id=a onmousedown="moves = 0">From<div style=height:1200px></div><p id=b onmouseup="report(moves > 2)">To
        <script>let moves; onmousemove = (event) => moves += event.buttons</script>"#,
    );
    browser.call("drag", json!({"from": {"selector": "#a"}, "to": {"selector": "#b"}})).ok();
    assert_eq!(env.site.reports(), ["true"]);
}
