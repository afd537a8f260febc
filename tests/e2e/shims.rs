use hermes_tests::*;
use serde_json::json;

#[test]
fn an_inline_handler_sees_its_own_element_and_form() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<form><input id=a name=first oninput="report(value)"><input id=b
            oninput="report(value + first.value)"></form>"#,
    );
    for (field, value) in [("#a", "1"), ("#b", "2"), ("#b", "3")] {
        browser.fill(field, value).ok();
    }
    assert_eq!(env.site.reports(), ["1", "21", "31"]);
}

#[test]
fn drag_and_drop_runs_its_events_in_order() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<p draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'card')">Card<p>Wall
        <p ondragover="event.preventDefault()" ondrop="report(event.dataTransfer.getData('text/plain'))">Zone
        <script>const seen = new Set; for (const type of ['dragstart',
        'dragover', 'drop', 'dragend']) addEventListener(type, () => seen.add(type))</script>"#,
    );
    browser.call("drag", json!({"from": {"text": "Card"}, "to": {"text": "Zone"}})).ok();
    assert_eq!(browser.eval("seen"), json!(["dragstart", "dragover", "drop", "dragend"]));
    browser
        .call("drag", json!({"from": {"text": "Card"}, "to": {"text": "Wall"}}))
        .fails("not_actionable", "did not accept");
    assert_eq!(env.site.reports(), ["card"]);
}

#[test]
fn a_range_has_a_rectangle_for_each_line_of_text_without_spaces() {
    let env = TestEnv::default();
    let browser = env.show(
        "<style>p { width: 4.5em; font: 20px/30px sans-serif }</style><p>春夏秋冬東西南北左右<p>가나다라마바
        <p style=word-break:keep-all>가나다라마바<p>春夏秋冬。東西南北",
    );
    let lines = "[...document.querySelectorAll('p')].map((p) => {
        const range = new Range();
        range.selectNodeContents(p.firstChild);
        return [range.getClientRects().length, p.offsetHeight / 30];
    })";
    assert_eq!(browser.eval(lines), json!([[3, 3], [2, 2], [1, 1], [3, 3]]));
}

#[test]
fn the_small_shims_behave_as_the_features_do() {
    let env = TestEnv::default();
    let browser =
        env.show("<p id=faint style=opacity:0>a<div hidden><p id=gone>b</div><svg id=art data-first-name=Kim></svg>");
    for (code, value) in [
        (
            "[faint.checkVisibility(), faint.checkVisibility({opacityProperty: true}), gone.checkVisibility()]",
            json!([true, false, false]),
        ),
        (
            "new Promise((done) => { cancelIdleCallback(requestIdleCallback(() => done('cancelled'))); \
             requestIdleCallback((idle) => done(idle.didTimeout)) })",
            json!(false),
        ),
        (
            "(art.dataset.lastName = 'Lee', [{...art.dataset}, art.getAttribute('data-last-name')])",
            json!([{"firstName": "Kim", "lastName": "Lee"}, "Lee"]),
        ),
        (
            "faint.spellcheck = false; faint.inputMode = 'tel'; [faint.spellcheck, gone.spellcheck, faint.getAttribute('inputmode')]",
            json!([false, true, "tel"]),
        ),
        (
            "WebAssembly.compileStreaming(new Response(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0))).then(String)",
            json!("[object WebAssembly.Module]"),
        ),
        (
            "[screen.orientation.type, screen.orientation.angle, await screen.orientation.lock('any').catch((it) => it.name)]",
            json!(["landscape-primary", 0, "NotSupportedError"]),
        ),
        ("[new WheelEvent('wheel', {deltaY: 100}).wheelDelta, navigator.maxTouchPoints]", json!([-120, 0])),
        (
            "await navigator.clipboard.write([new ClipboardItem({'text/plain': new Blob(['tide'], {type: 'text/plain'})})]);
            const [item] = await navigator.clipboard.read();
            return (await item.getType('text/plain')).text()",
            json!("tide"),
        ),
    ] {
        assert_eq!(browser.eval(code), value, "{code}");
    }
}

#[test]
fn the_engines_optional_features_are_on() {
    let env = TestEnv::default();
    let browser = env.show("<style>div:has(b) { color: rgb(1, 2, 3) }</style><div><b>x</b></div>");
    assert_eq!(browser.eval("getComputedStyle(document.querySelector('div')).color"), "rgb(1, 2, 3)");
    assert_eq!(
        browser.eval(
            "[crypto.subtle, IntersectionObserver, indexedDB, FontFace, document.adoptedStyleSheets].every(Boolean)"
        ),
        true
    );
    assert_eq!(
        browser.eval(
            "new Promise((done) => { let n = 0; (function frame() { document.body.style.marginLeft = n + 'px'; n++ < \
             20 ? requestAnimationFrame(frame) : done(n) })() })"
        ),
        21
    );
}

#[test]
fn what_is_inert_takes_neither_focus_nor_pointer() {
    let env = TestEnv::default();
    let browser = env.show(
        "<input id=first><p id=part><input id=within><button>Go</button></p><input id=last><script>part.inert = \
         true</script>",
    );
    assert_eq!(browser.eval("first.focus(); within.focus(); document.activeElement.id"), "first");
    browser.call("press", json!({"key": "Tab"})).ok();
    assert_eq!(browser.eval("document.activeElement.id"), "last");
    let corner = "const {x, y} = element.getBoundingClientRect(); ({x: x + 5, y: y + 5})";
    browser.eval("part.addEventListener('click', () => report('clicked'))");
    for selector in ["#within", "button"] {
        let point = browser.call("eval", json!({"code": corner, "selector": selector})).ok()["value"].clone();
        let clicked = browser.call("click", point);
        if selector == "#within" {
            clicked.fails("not_actionable", "did not reach");
        }
        assert_ne!(browser.eval("document.activeElement.id"), "within");
    }
    assert_eq!(env.site.reports(), [""; 0]);
}

#[test]
fn a_mouse_event_says_how_far_it_moved_and_where_in_its_layer() {
    let env = TestEnv::default();
    let browser = env.show(
        "<div style='position: absolute; left: 50px; top: 50px; width: 99px; height: 99px'
            onmousemove='seen = [event.movementX, event.movementY, event.layerX, event.layerY]'></div>",
    );
    for (x, y) in [(60, 60), (75, 55)] {
        browser.call("click", json!({"x": x, "y": y, "hoverOnly": true})).ok();
    }
    assert_eq!(browser.eval("seen"), json!([15, -5, 25, 5]));
}

#[test]
fn keys_move_the_caret_in_rich_text() {
    let env = TestEnv::default();
    let browser = env.show("<h1>Outside</h1><div contenteditable><p>one <b>two</b></p><p>x👍</p></div>");
    browser.call("type", json!({"selector": "div", "text": "!", "clear": false})).ok();
    for key in ["ArrowLeft", "ArrowLeft", "1", "ArrowUp", "2", "End", "Control+Shift+ArrowLeft"] {
        browser.call("press", json!({"key": key})).ok();
    }
    assert_eq!(
        browser.eval("[document.querySelector('div').textContent, `${getSelection()}`]"),
        json!(["on2e twox1👍!", "two"])
    );
    browser.call("press", json!({"key": "ControlOrMeta+a"})).ok();
    assert_lacks(browser.eval("`${getSelection()}`").as_str().unwrap(), &["Outside"]);
}

#[test]
fn rich_text_matches_read_write() {
    let env = TestEnv::default();
    let browser = env.show(
        "<div id=a contenteditable><b id=b>x</b><i id=c contenteditable=false>y</i></div><input id=d><p id=e \
         title=:read-write>",
    );
    let ids = |selector: &str| {
        browser.eval(&format!("[...document.querySelectorAll({})].map((found) => found.id).join('')", json!(selector)))
    };
    assert_eq!([ids(":read-write"), ids("[id]:read-only"), ids("[title=':read-write']")], ["abd", "ce", "e"]);
}

#[test]
fn a_page_hears_once_that_it_is_being_left() {
    let env = TestEnv::default();
    let next = env.site.page("Next");
    let page = format!(
        "<a href={next}>On</a><script>addEventListener('beforeunload', () => localStorage.left = (localStorage.left \
         ?? '') + 'x')</script>"
    );
    let browser = env.show(&page);
    browser.open(&env.site.page(&page)).ok();
    browser.click("On").ok();
    assert_eq!(browser.eval("localStorage.left"), "xx");
}

#[test]
fn a_gap_with_no_shim_is_named_when_a_page_hits_it() {
    let env = TestEnv::default();
    let browser =
        env.show("<button onclick=\"CSS.highlights.clear()\">Mark</button><button onclick=\"typo()\">Slip</button>");
    assert_has(&browser.click("Mark").text("warnings"), &["CSS custom highlights"]);
    assert_lacks(&browser.click("Slip").text("warnings"), &["CSS custom highlights"]);
}

/// The engine does place a span, so the same words with one around them are the measure.
#[test]
fn a_range_of_text_is_where_the_engine_draws_it() {
    let env = TestEnv::default();
    let browser = env.show("<body style='font: 16px/24px sans-serif'><p style='width: 150px; padding: 7px'></p>");
    for (style, before) in [
        ("", ""),
        ("", "one <b>two</b> "),
        ("", "several short words that wrap on "),
        ("", "first<br>then "),
        ("text-align: center", "a "),
        ("white-space: pre", "a\n  b "),
    ] {
        let code = format!(
            "const [style, before] = {}, block = document.querySelector('p');
            block.style.cssText += style; block.innerHTML = `${{before}}<span>mark</span>`;
            const drawn = block.querySelector('span').getBoundingClientRect();
            block.innerHTML = `${{before}}mark`;
            const text = block.lastChild, range = new Range();
            range.setStart(text, text.length - 4); range.setEnd(text, text.length);
            const found = range.getBoundingClientRect(), caret = document.caretPositionFromPoint(drawn.x + 1, drawn.y \
             + 8);
            return [...['x', 'y', 'width', 'height'].filter((side) => Math.abs(found[side] - drawn[side]) > 1.5), \
             text.length - caret.offset]",
            json!([style, before])
        );
        assert_eq!(browser.eval(&code), json!([4]), "{style} {before}");
    }
}

#[test]
fn leaving_a_page_cancels_no_timer_of_the_next() {
    let env = TestEnv::default();
    let browser = env.show("First");
    let next = "<script>let fired = 0; for (let i = 0; i < 20; i++) setTimeout(() => { if (++fired == 20) \
                report('all') }, 200)</script>";
    browser.open(&env.site.page(next)).ok();
    env.site.await_report("all");
}

#[test]
fn controls_are_dark_only_on_a_page_that_asks() {
    let env = TestEnv::default();
    let browser = env.serve(&[]);
    browser.call("viewport", json!({"colorScheme": "dark"})).ok();
    let text_colors = ["", "<meta name=color-scheme content='light dark'>", "<style>html{color-scheme:dark}</style>"]
        .map(|head| {
            browser.open(&env.site.page(&format!("{head}<button id=b>Go</button>"))).ok();
            browser.eval("parseInt(getComputedStyle(b).color.slice(4)) > 127")
        });
    assert_eq!(text_colors, [false, true, true]);
}
