use hermes_tests::*;
use serde_json::json;

#[test]
fn change_fires_once_when_an_edit_is_committed() {
    let trial = Trial::default();
    let browser = trial.show(r#"<input onchange="note(this.value)"><button>Away</button>"#);
    browser.call("type", json!({"selector": "input", "text": "left"})).ok();
    assert_eq!(trial.site.notes(), [""; 0]);
    browser.click("Away").ok();
    browser.call("type", json!({"selector": "input", "text": "entered", "submit": true})).ok();
    browser.fill("input", "filled").ok();
    browser.click("Away").ok();
    assert_eq!(trial.site.notes(), ["left", "entered", "filled"]);
}

#[test]
fn drag_and_drop_runs_its_events_in_order() {
    let trial = Trial::default();
    let browser = trial.show(
        r#"<p draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'card')">Card<p>Wall
        <p ondragover="event.preventDefault()" ondrop="note(event.dataTransfer.getData('text/plain'))">Zone
        <script>const seen = new Set; for (const type of ['dragstart', 'dragover', 'drop', 'dragend']) addEventListener(type, () => seen.add(type))</script>"#,
    );
    browser.call("drag", json!({"from": {"text": "Card"}, "to": {"text": "Zone"}})).ok();
    assert_eq!(browser.eval("seen"), json!(["dragstart", "dragover", "drop", "dragend"]));
    browser
        .call("drag", json!({"from": {"text": "Card"}, "to": {"text": "Wall"}}))
        .fails("not_actionable", "did not accept");
    assert_eq!(trial.site.notes(), ["card"]);
}

#[test]
fn the_small_shims_behave_as_the_features_do() {
    let trial = Trial::default();
    let browser =
        trial.show("<p id=faint style=opacity:0>a<div hidden><p id=gone>b</div><svg id=art data-first-name=Kim></svg>");
    for (code, value) in [
        (
            "[faint.checkVisibility(), faint.checkVisibility({opacityProperty: true}), gone.checkVisibility()]",
            json!([true, false, false]),
        ),
        (
            "new Promise((done) => { cancelIdleCallback(requestIdleCallback(() => done('cancelled'))); requestIdleCallback((idle) => done(idle.didTimeout)) })",
            json!(false),
        ),
        (
            "(art.dataset.lastName = 'Lee', [{...art.dataset}, art.getAttribute('data-last-name')])",
            json!([{"firstName": "Kim", "lastName": "Lee"}, "Lee"]),
        ),
        ("[faint.getAnimations(), document.getAnimations()]", json!([[], []])),
    ] {
        assert_eq!(browser.eval(code), value, "{code}");
    }
}

#[test]
fn the_engines_optional_features_are_on() {
    let trial = Trial::default();
    let browser = trial.show("<style>div:has(b) { color: rgb(1, 2, 3) }</style><div><b>x</b></div>");
    assert_eq!(browser.eval("getComputedStyle(document.querySelector('div')).color"), "rgb(1, 2, 3)");
    assert_eq!(
        browser.eval(
            "[crypto.subtle, IntersectionObserver, indexedDB, FontFace, document.adoptedStyleSheets].every(Boolean)"
        ),
        true
    );
    assert_eq!(browser.eval("new Promise((done) => { let n = 0; (function frame() { document.body.style.marginLeft = n + 'px'; n++ < 20 ? requestAnimationFrame(frame) : done(n) })() })"), 21);
}
