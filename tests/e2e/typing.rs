//! Text goes in as a user would put it, and a result never says that it did when it did not.

use hermes_tests::*;
use serde_json::json;

#[test]
fn focus_handlers_are_waited_for_and_a_swapped_field_is_followed() {
    let env = TestEnv::default();
    let browser = env.show(
        "<input id=late value='old words' onfocus='setTimeout(() => this.setSelectionRange(99, 99))'>
        <p id=cell><input aria-label=Budget value=$1,000></p><script>cell.firstChild.onfocus = ({ target }) => {
          const editor = Object.assign(document.createElement('input'), { value: '1000' });
          target.replaceWith(editor);
          editor.focus() }</script>",
    );
    assert_eq!(browser.fill("#late", "new").text("value"), "new");
    assert_eq!(browser.fill("#cell input", "2500").text("value"), "2500");
    assert_eq!(browser.eval("[late.value, cell.firstChild.value]"), json!(["new", "2500"]));
}

#[test]
fn an_empty_block_gets_no_backspace_and_a_caret_is_not_moved() {
    let env = TestEnv::default();
    let browser = env.show(
        "<p id=empty contenteditable onkeydown=\"event.key === 'Backspace' && report('merged')\">&#xfeff;</p>
        <p id=letter contenteditable>Dear, welcome</p>",
    );
    assert_eq!(browser.call("type", json!({"selector": "#empty", "text": "Two"})).text("value"), "Two");
    assert!(env.site.reports().is_empty());
    browser.eval("letter.focus(); getSelection().collapse(letter.firstChild, 4)");
    assert_eq!(browser.call("type", json!({"text": "est", "clear": false})).text("value"), "Dearest, welcome");
}

#[test]
fn text_added_to_rich_text_goes_on_its_empty_last_line() {
    let env = TestEnv::default();
    let browser = env.show("<div id=note contenteditable><p>one</p><p><br></p></div>");
    let typed = browser.call("type", json!({"selector": "#note", "text": "two", "clear": false}));
    assert_eq!(typed.ok().get("warnings"), None);
    assert_eq!(browser.eval("[...note.children].map((line) => line.textContent)"), json!(["one", "two"]));
}

#[test]
fn a_line_break_never_sends() {
    let env = TestEnv::default();
    let browser = env.show(
        "<textarea></textarea><div contenteditable style=min-height:20px></div>
        <script>onkeydown = (event) => { if (event.key === 'Enter') report('sent') }</script>",
    );
    for field in ["textarea", "div"] {
        let typed = browser.call("type", json!({"selector": field, "text": "Dear Ann,\nhello"}));
        assert_eq!(typed.text("value"), "Dear Ann,\nhello");
    }
    assert!(env.site.reports().is_empty());
}

#[test]
fn an_editor_with_a_hidden_field_is_listed_and_read_back_from_its_drawing() {
    let env = TestEnv::default();
    let browser = env.show(
        "<div style=position:relative><div style='position:relative;overflow:hidden;width:3px;height:0'>
        <textarea id=sink style=position:absolute></textarea></div><pre id=code style=height:90px></pre></div><script>
        let isLocked = false;
        sink.oninput = () => { if (!isLocked) code.textContent += sink.value; sink.value = '' };
        sink.onpaste = (event) => { code.textContent = event.clipboardData.getData('text/plain'); return false }
        </script>",
    );
    assert_has(&browser.outline(), &["textbox"]);
    assert_eq!(browser.call("type", json!({"selector": "#sink", "text": "select 1"})).text("value"), "select 1");
    let source = "if (ready) {\n    go();\n}";
    assert_eq!(browser.fill("#sink", source).text("value"), source);
    assert_eq!(browser.eval("isLocked = true; code.textContent"), source);
    browser.fill("#sink", "drop table").fails("value_rejected", "did not keep");
}

#[test]
fn a_date_goes_into_its_segments_in_their_order() {
    let env = TestEnv::default();
    let segment = |name, max| {
        format!("<span role=spinbutton contenteditable aria-label='{name}, Arrival' aria-valuemax={max}>--</span>")
    };
    let browser = env.show(&format!(
        "<p role=group aria-label=Arrival>{}.{}.{}</p><script>
        let typed = '';
        addEventListener('focusin', () => typed = '');
        addEventListener('beforeinput', (event) => {{
          event.preventDefault();
          event.target.textContent = Math.min(typed += event.data, event.target.ariaValueMax);
        }})</script>",
        segment("day", 31),
        segment("month", 12),
        segment("year", 9999)
    ));
    let fill = |value| browser.call("fill", json!({"text": "Arrival", "value": value}));
    assert_eq!(fill("2027-03-09").text("value"), "9.3.2027");
    fill("9/14/2027").fails("value_rejected", "9 12 2027");
    fill("March").fails("value_rejected", "3 parts");
}

#[test]
fn a_code_is_spread_over_its_boxes() {
    let env = TestEnv::default();
    let boxes = "<input maxlength=1>".repeat(4);
    let browser = env.show(&format!("<p oninput=event.target.nextElementSibling?.focus()>{boxes}</p>"));
    assert_eq!(browser.call("type", json!({"selector": "input", "index": 0, "text": "4821"})).text("value"), "4821");
}

#[test]
fn scrambled_appended_or_undone_text_is_rejected() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<input id=scrambles onkeydown="if (value.length === 1) setSelectionRange(0, 0)">
        <input id=digits onkeypress="return /\d/.test(event.key)">
        <input id=appends value=1000 onkeydown=setSelectionRange(99,99)>
        <input id=size value=Small onblur="value = 'Small'"><input id=who>"#,
    );
    for (field, text) in [("#scrambles", "First line"), ("#digits", "12.50"), ("#appends", "2500")] {
        browser.fill(field, text).fails("value_rejected", "did not keep");
    }
    let fields = json!([{"selector": "#size", "value": "Large"}, {"selector": "#who", "value": "Ada"}]);
    browser.call("fill", json!({"fields": fields})).fails("value_rejected", "holds \"Small\"");
}

#[test]
fn one_options_label_that_is_anothers_value_is_ambiguous() {
    let env = TestEnv::default();
    let browser = env.show("<select><option value=0>1<option value=1>2<option value=2>3</select>");
    browser.fill("select", "1").fails("ambiguous", "label=1");
    assert_eq!(browser.fill("select", "value=1").text("value"), "2");
    assert_eq!(browser.fill("select", "label=1").text("value"), "1");
    assert_eq!(browser.fill("select", "3").text("value"), "3");
}

#[test]
fn a_drop_zone_takes_files_and_a_page_that_only_cancels_drops_does_not() {
    let env = TestEnv::default();
    std::fs::write(env.files.join("scan.txt"), "page one").unwrap();
    let browser = env.show(
        "<p id=zone ondrop='event.dataTransfer.files[0].text().then(report); return false'>Drop here</p>
        <p id=plain>Nothing</p><script>ondrop = () => false</script>",
    );
    let files = json!([env.files.join("scan.txt")]);
    assert_eq!(browser.fill("#zone", files.clone()).ok()["value"], json!(["scan.txt"]));
    env.site.await_report("page one");
    browser.fill("#plain", files).fails("not_actionable", "took no drop");
}

#[test]
fn a_sign_in_step_may_ask_only_for_a_number() {
    let env = TestEnv::default();
    let browser =
        env.show("<form method=post action=/next><label>Tax number <input type=number name=n></label></form>");
    browser
        .call("credential_save", json!({"domain": env.site.origin, "username": "4071", "password": "harbour-7"}))
        .ok();
    browser.call("credential_fill", json!({"submit": true})).ok();
    assert_eq!(env.site.request_for("/next").body, "n=4071");
}
