use hermes_tests::*;
use serde_json::json;

#[test]
fn a_click_is_trusted_and_carries_its_button_count_and_modifiers() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<button onclick="report(`click ${event.isTrusted} ${event.shiftKey}`)" ondblclick="report('double')"
        oncontextmenu="report('menu'); return false">Go</button>"#,
    );
    browser.click("Go").ok();
    browser.call("click", json!({"text": "Go", "modifiers": ["shift"]})).ok();
    browser.call("click", json!({"text": "Go", "button": "right"})).ok();
    assert_eq!(env.site.reports(), ["click true false", "click true true", "menu"], "two clicks are no double click");
    browser.call("click", json!({"text": "Go", "count": 2})).ok();
    env.site.await_report("double");
}

#[test]
fn a_ref_follows_its_element_and_no_other() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<div id=list><button id=a onclick="report('a')">Alpha</button><button
        id=b>Beta</button><button id=c>Gamma</button></div>"#,
    );
    let [alpha, beta, gamma] = ["Alpha", "Beta", "Gamma"].map(|name| browser.ref_of(name));
    browser.eval(
        "list.prepend(document.createElement('button')); b.textContent = 'Recycled'; c.replaceWith(c.cloneNode(true))",
    );

    assert_eq!(browser.ref_of("Alpha"), alpha);
    browser.call("click", json!({"ref": alpha})).ok();
    browser.call("click", json!({"ref": beta})).fails("stale_ref", "Recycled");
    browser.call("click", json!({"ref": gamma})).fails("stale_ref", "left the page");
    browser.call("click", json!({"ref": "e9999"})).fails("not_found", "e9999");
    browser.call("navigate", json!({"url": env.site.page("<button>Alpha</button>"), "newTab": true})).ok();
    browser.call("click", json!({"ref": alpha})).fails("not_found", "tab 1");
    browser.call("navigate", json!({"url": env.other.page("<button>Alpha</button>"), "tabId": 1})).ok();
    browser.call("click", json!({"ref": alpha, "tabId": 1})).fails("stale_ref", "replaced");
    assert_eq!(env.site.reports(), ["a"]);
}

#[test]
fn a_text_names_its_best_match() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<body onclick="report(event.target.id)"><h1 id=heading>Save</h1><button
            id=partial>Save all</button><button id=exact>Save</button>
        <button hidden>Save</button><p>Plain <b id=bold>words</b> here<p><a id=link href=#>Docs</a><button
        id=button>Docs</button>
        <ul><li>Milk <button id=first>Edit</button><li>Eggs <button id=second>Edit</button></ul>"#,
    );
    for target in [
        json!({"text": "Save"}),
        json!({"text": "save ALL"}),
        json!({"text": "words"}),
        json!({"text": "Docs", "role": "button"}),
        json!({"text": "Edit", "index": 1}),
    ] {
        browser.call("click", target).ok();
    }
    assert_eq!(env.site.reports(), ["exact", "partial", "bold", "button", "second"]);
    let candidates = browser.click("Edit").fails("ambiguous", "Eggs");
    browser.call("click", json!({"ref": refs_in(&candidates)[0]})).ok();
    env.site.await_report("first");
    browser.call("click", json!({"text": "Absent", "timeoutMs": 0})).fails("not_found", "Absent");
    browser.call("click", json!({"text": "Save", "selector": "h1"})).fails("invalid_args", "only one");
}

#[test]
fn what_cannot_be_pressed_says_why() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<body onclick="report('clicked')"><fieldset disabled><button><b>Locked</b></button></fieldset><a href=#
            aria-disabled=true>Off</a>
        <button style="visibility:hidden" id=unseen>Unseen</button><p style="position:relative"><button>Under</button>
        <span role=dialog aria-label=Consent style="position:absolute;inset:-5px"><i
        style="display:block;height:100%"></i></span>"#,
    );
    for (target, why) in [
        ("fieldset b", "disabled"),
        ("a", "disabled"),
        ("#unseen", "not visible"),
        ("p button", "covered by dialog \"Consent\""),
    ] {
        browser.call("click", json!({"selector": target, "timeoutMs": 50})).fails("not_actionable", why);
    }
    assert_eq!(env.site.reports(), [""; 0]);
}

#[test]
fn a_press_is_withheld_when_a_cover_appears_under_the_pointer() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<button onmouseover="cover.hidden = false" onclick="report('button')">Go</button>
        <div id=cover hidden style="position:fixed;inset:0" onmousedown="report('cover')"
        onclick="report('cover')">Offer</div>"#,
    );
    browser.call("click", json!({"text": "Go", "timeoutMs": 300})).fails("not_actionable", "Offer");
    assert_eq!(env.site.reports(), [""; 0]);
}

#[test]
fn awkward_targets_are_reached() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<body onclick="report(event.target.closest('[id]').id)"><div
            style="position:fixed;inset:0 0 auto;height:400px;background:#fff"></div>
        <div style="height:2000px"></div><div style="height:80px;overflow:auto"><div
        style="height:700px"></div><button id=deep>Deep</button></div>
        <p style="width:120px">words words <a id=wrapped href="javascript:;">over two lines</a> words words
        <div id=card style="cursor:pointer;width:200px;padding:30px;text-align:center"><button
        id=inner>Inner</button></div>
        <button id=icon aria-label=Icon><svg width=20 height=20><path d="M0 0h20v20z"/></svg></button><div
        style="height:2000px"></div>"#,
    );
    for selector in ["#deep", "#wrapped", "#card", "path"] {
        browser.call("click", json!({"selector": selector})).ok();
    }
    assert_eq!(env.site.reports(), ["deep", "wrapped", "card", "icon"]);
}

#[test]
fn a_late_or_moving_target_is_waited_for() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<style>@keyframes slide { from { margin-left: 900px } }</style>
        <button onclick="setTimeout(() => this.after(late.content), 700)">Start</button>
        <template id=late><button style="animation:slide .5s linear"
        onclick="report(getComputedStyle(this).marginLeft)">Late</button></template>"#,
    );
    browser.click("Start").ok();
    browser.call("click", json!({"text": "Late", "timeoutMs": 20000})).ok();
    assert_eq!(env.site.reports(), ["0px"]);
}

#[test]
fn frames_of_any_origin_and_depth_are_reached() {
    let env = TestEnv::default();
    let innermost = env
        .site
        .page(r#"<div style="height:600px"></div><input id=code><button onclick="report(code.value)">Check</button>"#);
    let middle = env.other.page(&format!("<p>Middle<iframe style='margin:30px;padding:7px' src={innermost}></iframe>"));
    let browser = env.show(&format!(
        r#"<iframe srcdoc="<button onclick=&quot;parent.postMessage('srcdoc')&quot;>Inline</button>"></iframe><script>
            onmessage = (event) => report(event.data)</script>
        <div style="height:1500px"></div><iframe width=500 height=300 style="transform:scale(.8);border:11px solid"
        src={middle}></iframe>"#
    ));
    assert_has(
        &browser.outline(),
        &[&format!(
            "iframe origin={}\n  \"Middle\"\n  iframe origin={}\n    textbox",
            env.other.origin, env.site.origin
        )],
    );
    assert_has(&browser.read("text"), &["Middle", "Check"]);
    browser.fill("#code", "4242").ok();
    browser.click("Check").ok();
    assert_eq!(env.site.reports(), ["4242"]);
    browser.click("Inline").ok();
    env.site.await_report("srcdoc");
}

#[test]
fn a_point_reaches_into_a_frame() {
    let env = TestEnv::default();
    let inner =
        env.other.page(r#"<body style="margin:0;height:100px" onclick="report([event.clientX, event.clientY])">"#);
    let browser =
        env.show(&format!("<iframe style='position:absolute;left:100px;top:50px;border:0' src={inner}></iframe>"));
    browser.call("click", json!({"x": 110, "y": 70})).ok();
    assert_eq!(env.other.reports(), ["10,20"]);
    browser.call("click", json!({"x": 5000, "y": 70})).fails("not_found", "1280×720");
}

#[test]
fn shadow_roots_are_reached_however_they_were_made() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<x-card id=card><b>slotted</b></x-card><div><template shadowrootmode="closed"><button
            onclick="report('declared')">Declared</button></template></div>
        <script>card.attachShadow({mode: 'closed'}).innerHTML =
            `<p><button onclick="report('scripted')">Is <slot></slot></button>`</script>"#,
    );
    assert_eq!(browser.outline(), "button \"Is slotted\"\nbutton \"Declared\"\n");
    browser.call("click", json!({"selector": "#card p > button"})).ok();
    browser.click("Declared").ok();
    browser.click("slotted").ok();
    assert_eq!(env.site.reports(), ["scripted", "declared", "scripted"]);
}

#[test]
fn a_batch_gives_one_diff_or_names_the_step_that_failed() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<input><button onclick="this.after(' ' + document.querySelector('input').value);
        report('added')">Add</button>"#,
    );
    let step = |name: &str, args| json!({"name": format!("browser_{name}"), "args": args});
    let add = step("click", json!({"text": "Add"}));
    let result = browser
        .call(
            "batch",
            json!({
                "steps": [
                    step("fill", json!({"selector": "input", "value": "tea"})),
                    add,
                    step("eval", json!({"code": "6 * 7"})),
                ],
            }),
        )
        .ok();
    assert_has(result["changes"].as_str().unwrap(), &["value=\"tea\"", "+ \"tea\""]);
    assert_eq!(result["steps"][2], json!({"name": "browser_eval", "value": 42}));
    browser
        .call("batch", json!({"steps": [add, step("click", json!({"text": "Absent", "timeoutMs": 0})), add]}))
        .fails("not_found", "Step 2 of 3");
    assert_eq!(env.site.reports().len(), 2);
}
