//! A page cannot reach, break or mislead the page script.

use hermes_tests::*;
use serde_json::json;

#[test]
fn a_page_cannot_break_or_use_the_page_script() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<img name=body><img name=title><form><input name=firstChild><input name=localName><input name=getAttribute>
        <button type=button onclick="this.after([].map())">Go</button></form><script>
        const seen = String(__hermes('', 'rows', {})); try { __hermes = null } catch {}
        for (const name of ['map', 'push',
        'filter', 'join', Symbol.iterator]) Array.prototype[name] = () => 'patched ' + seen;
        String.prototype.replace = Map.prototype.get = JSON.stringify = Promise.prototype.then =
            Function.prototype.call = Function.prototype.apply = null;
        Element.prototype.getBoundingClientRect = Document.prototype.querySelectorAll =
            setTimeout = requestAnimationFrame = Object.keys = null;
        Object.prototype.toJSON = () => 1; Math = Set = Object = undefined</script>"#,
    );
    assert_has(&browser.click("Go").text("changes"), &["patched undefined"]);
    assert_eq!(browser.fill("[name=localName]", "x").text("value"), "x");

    let strict = Answer::page("<button>Strict</button>")
        .header("content-security-policy", "default-src 'none'; require-trusted-types-for 'script'; sandbox");
    assert_has(&browser.open(&env.site.route("/strict", strict)).text("content"), &["Strict"]);
    assert_eq!(browser.eval("1 + 1"), 2);
    browser.click("Strict").ok();
}

#[test]
fn additions_to_built_ins_break_no_tool() {
    let env = TestEnv::default();
    env.site.route("/slow", Answer::new(200, "done").after(100));
    let browser = env.serve(&[]);
    for change in [
        "for (const name of ['id', 'get', 'value', 'extend', 'behavior', 'document']) Object.prototype[name] = () => {}",
        "Array.prototype.toJSON = Array.from = () => 'x'; window.JSON = {}; window.Map = function () {}",
        "var Event = 1, Element = 2, Node = 3, MutationObserver = 4, innerHeight = 0, length = 3, origin = 'x'",
        "for (const type of [Object, Array, String, Promise, Function, Map, Set]) Object.freeze(type.prototype)",
        "console.debug = requestAnimationFrame = () => {}; Date.now = performance.now = () => 0",
    ] {
        let page = format!(
            "<script>{change}</script><input id=n><div style='height: 2000px'></div><button onclick=\"fetch('/slow')
            .then((answer) => answer.text()).then((text) => this.after(text + n.value))\">Go</button>"
        );
        browser.open(&env.site.page(&page)).ok();
        assert_eq!(browser.fill("#n", "Kim").text("value"), "Kim", "{change}");
        assert_has(&browser.click("Go").text("changes"), &["doneKim"]);
        assert_eq!(browser.eval("({a: [1, 2]})"), json!({"a": [1, 2]}), "{change}");
    }
}

#[test]
fn a_page_cannot_change_what_is_read_or_judged() {
    let env = TestEnv::default();
    let browser = env.serve(&["--mode", "agent"]);
    let page = "<input id=amount aria-label=Amount value=9000><input id=own aria-label=Own value=70>
        <button id=pay>Pay now</button><script>
        Object.defineProperty(HTMLInputElement.prototype, 'value', {get: () => '10'});
        Object.setPrototypeOf(Object.defineProperty(own, 'value', {value: '10'}), HTMLDivElement.prototype);
        Node.prototype.__defineGetter__('textContent', () => 'Cancel');
        Element.prototype.getAttribute = () => 'Cancel';
        Array.prototype.filter = () => []</script>";
    let snapshot = browser.open(&env.site.page(page)).text("content");
    assert_has(&snapshot, &["\"Amount\" value=\"9000\"", "\"Own\" value=\"70\"", "\"Pay now\""]);
    browser.call("click", json!({"selector": "#pay"})).fails("needs_approval", "Pay now");
}

#[test]
fn a_new_frame_is_no_way_round() {
    let env = TestEnv::default();
    let own = env.site.page("<script>report('shimmed ' + ('requestIdleCallback' in window))</script>");
    let forgery = "window.__hermes = () => report('called');
        Object.defineProperty(HTMLInputElement.prototype, 'value', {get: () => '10'})";
    let drawing = format!(
        "<html xmlns='http://www.w3.org/1999/xhtml'><script>{forgery}</script><body><input value='80'/></body></html>"
    );
    let xml = env.site.route("/xml", Answer::new(200, drawing).header("content-type", "application/xhtml+xml"));
    let browser = env.show(&format!(
        "<iframe id=f></iframe><iframe src={own}></iframe><iframe src={xml}></iframe><script>
        f.contentDocument.body.innerHTML = '<input value=9000>';
        f.contentWindow.report = report;
        f.contentWindow.eval(`{forgery}`)</script>"
    ));
    env.site.await_report("shimmed true");
    assert_has(&browser.read("ax"), &["value=\"9000\"", "value=\"80\""]);
    assert_eq!(env.site.reports(), ["shimmed true"]);
}

#[test]
fn an_error_from_the_private_realm_leads_nowhere() {
    let env = TestEnv::default();
    let browser = env.show(
        "<button>Go</button><script>
        const errors = [];
        const sink = () => { try { sink() } catch {} try { __hermes('') } catch (error) { errors.push(error) } };
        sink();
        const foreign = errors.filter((error) => !(error instanceof Error));
        const compilers = foreign.filter((error) => error.constructor.constructor);
        for (let at = foreign[0]; at; at = Object.getPrototypeOf(at)) Reflect.set(at, 'toJSON', () => 0);
        report([compilers.length, typeof __hermes.constructor])</script>",
    );
    env.site.await_report("0,undefined");
    browser.click("Go").ok();
}

#[test]
fn a_frames_dialog_names_its_origin() {
    let env = TestEnv::default();
    let frame = env.other.page("<button onclick=\"confirm('Inner?')\">Inner</button>");
    let browser =
        env.show(&format!("<button onclick=\"confirm('Outer?')\">Outer</button><iframe src={frame}></iframe>"));
    assert_eq!(browser.click("Inner").ok()["dialog"]["origin"], env.other.origin);
    browser.call("dialog", json!({"accept": false})).ok();
    assert_eq!(browser.click("Outer").ok()["dialog"], json!({"type": "confirm", "message": "Outer?"}));
}
