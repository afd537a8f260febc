use super::*;

#[test]
fn a_modal_dialog_is_above_everything_on_its_backdrop() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<style>dialog { margin: 0; border: 0; padding: 0; width: 100px; height: 100px; outline: 0 }
        #lower { background: red } #lower::backdrop { background: blue }
        #upper { background: lime; width: 50px } #upper::backdrop { background: none }</style>
        <button id=behind \
         style=position:fixed;inset:0;width:100%;height:100%;z-index:2147483647;background:black></button>
        <dialog id=upper></dialog>
        <div style='translate:200px;width:9px;height:9px;overflow:hidden;opacity:.5'><dialog id=lower></dialog></div>",
    );
    browser.eval("lower.showModal(); upper.showModal()");
    assert_colors(&browser, &[((20, 20), LIME), ((80, 20), RED), ((300, 300), BLUE)]);
    assert_eq!(
        browser.eval("behind.focus(); [document.activeElement == behind, document.elementFromPoint(300, 300).id]"),
        json!([false, "upper"])
    );
    browser.eval("upper.close(); lower.remove()");
    assert_colors(&browser, &[((20, 20), BLACK), ((300, 300), BLACK)]);
}

#[test]
fn escape_and_a_dialog_form_close_a_dialog() {
    let env = TestEnv::default();
    let browser = show(&env, "<dialog id=ask><form method=dialog><button value=yes>Agree</button></form></dialog>");
    let escape = || browser.call("press", json!({"key": "Escape"})).ok();
    browser.eval("ask.addEventListener('cancel', (event) => event.preventDefault(), { once: true }); ask.showModal()");
    escape();
    assert_eq!(browser.eval("ask.open"), true);
    escape();
    assert_eq!(browser.eval("ask.open"), false);
    browser.eval("ask.showModal()");
    browser.click("Agree").ok();
    assert_eq!(browser.eval("[ask.open, ask.returnValue]"), json!([false, "yes"]));
}

#[test]
fn a_popover_opens_from_its_button_and_closes_by_itself() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<style>#menu:popover-open { color: rgb(1, 2, 3) }</style><button
            popovertarget=menu>Menu</button><p>Outside</p>
        <div id=menu popover>First <button popovertarget=more>More</button></div><div id=more popover
        style=margin:0>Second</div>
        <script>const seen = []; menu.addEventListener('toggle', (event) => seen.push(event.newState))</script>"#,
    );
    assert_lacks(&browser.outline(), &["First"]);
    assert_has(&browser.click("Menu").text("changes"), &["First"]);
    assert_eq!(
        browser.eval("[menu.matches(':popover-open'), getComputedStyle(menu).color]"),
        json!([true, "rgb(1, 2, 3)"])
    );
    browser.click("More").ok();
    assert_has(&browser.outline(), &["First", "Second"]);
    browser.call("press", json!({"key": "Escape"})).ok();
    assert_eq!(browser.eval("[...document.querySelectorAll(':popover-open')].map((open) => open.id)"), json!(["menu"]));
    browser.click("Outside").ok();
    assert_lacks(&browser.outline(), &["First"]);
    assert_eq!(browser.eval("seen"), json!(["open", "closed"]));
}
