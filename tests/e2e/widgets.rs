//! Ways of building a control that real applications use, each cut down to a few lines.

use hermes_tests::*;
use serde_json::json;

#[test]
fn a_field_that_is_redrawn_on_each_key_keeps_its_text() {
    let env = TestEnv::default();
    let browser =
        env.show(r#"<input oninput="model = this.value" onkeyup="this.value = model"><script>let model = ''</script>"#);
    assert_eq!(browser.call("type", json!({"selector": "input", "text": "Feed cat"})).text("value"), "Feed cat");
    assert_eq!(browser.eval("model"), "Feed cat");
}

#[test]
fn keys_that_the_page_swallows_are_not_a_success() {
    let env = TestEnv::default();
    let browser = env.show(r#"<input onkeydown="return event.key != 'i'">"#);
    browser.call("type", json!({"selector": "input", "text": "print"})).fails("value_rejected", "prnt");
}

#[test]
fn an_animation_on_an_interval_is_waited_for() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<button onclick="let steps = 0; const timer = setInterval(() => { if (++steps == 3) {
            clearInterval(timer); panel.hidden = false } }, 13)">Open</button>
        <button onclick="setInterval(() => {}, 13); panel.textContent = 'Running'">Start</button><p
        id=panel hidden>Calendar"#,
    );
    assert_has(&browser.click("Open").text("changes"), &["Calendar"]);
    assert_has(&browser.click("Start").text("changes"), &["Running"]);
}

#[test]
fn a_control_and_the_namesake_inside_it_are_one_target() {
    let env = TestEnv::default();
    let browser = env.show(
        r##"<div role=tab style="border: 2px solid; width: 20px"><a href=# style=display:block \
            onclick="report('tab')">3</a></div>
        <a title=Prev onclick="report('prev')"><span>Prev</span></a>"##,
    );
    browser.call("click", json!({"text": "3", "role": "tab"})).ok();
    browser.click("Prev").ok();
    assert_eq!(env.site.reports(), ["tab", "prev"]);
}

#[test]
fn a_slider_hidden_in_its_thumb_is_found_by_its_caption() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<p>Boxes</p><div style="width: 12px; height: 12px; background: red">
        <div style="position: absolute; clip: rect(0, 0, 0, 0); width: 1px; height: 1px; overflow: hidden">
        <input type=range aria-label="Boxes to order" max=10 onchange="report(this.value)"></div></div>"#,
    );
    browser.call("fill", json!({"text": "Boxes", "value": 7})).ok();
    env.site.await_report("7");
}

#[test]
fn a_code_editor_is_cleared_by_its_own_keys() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<div style="position: relative"><pre>old</pre><textarea aria-label=Source aria-roledescription=editor
          style="position: absolute; height: 0; padding: 0; border: 0"
          onkeydown="if (event.ctrlKey && event.key == 'a') report('all')"></textarea></div>"#,
    );
    assert_eq!(browser.call("fill", json!({"text": "Source", "value": "new"})).text("value"), "new");
    assert_eq!(env.site.reports(), ["all"]);
}

#[test]
fn a_hidden_copy_of_a_label_is_not_part_of_its_name() {
    let env = TestEnv::default();
    let browser = env.show("<style>b::before { content: 'Code'; visibility: hidden }</style><a href=/><b>Code</b></a>");
    assert_has(&browser.outline(), &["link \"Code\""]);
}

#[test]
fn a_slider_that_the_page_draws_is_moved_by_keys() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<div role=slider tabindex=0 aria-label=Volume aria-valuemin=0 aria-valuemax=100 aria-valuenow=50
          onkeydown="this.ariaValueNow = +this.ariaValueNow + (event.key == 'ArrowRight' ? 5 : -5)">o</div>"#,
    );
    assert_has(&browser.fill("div", 15).text("changes"), &["value=\"15\""]);
    browser.fill("div", 101).fails("value_rejected", "from 0 to 100");
    browser.fill("div", 42).fails("value_rejected", "to 40");
}

#[test]
fn an_item_dragged_onto_another_passes_its_middle() {
    let env = TestEnv::default();
    let browser = env
        .show(r#"<p style="height: 40px">First<p style="height: 40px" onmouseup="report(event.offsetY > 20)">Second"#);
    browser.call("drag", json!({"from": {"text": "First"}, "to": {"text": "Second"}})).ok();
    assert_eq!(env.site.reports(), ["true"]);
}
