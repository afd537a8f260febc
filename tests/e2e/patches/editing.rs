use super::*;

fn press(browser: &Browser, keys: &[&str]) {
    for key in keys {
        browser.call("press", json!({"key": key})).ok();
    }
}

fn type_at_caret(browser: &Browser, text: &str) {
    browser.call("type", json!({"text": text, "clear": false})).ok();
}

#[test]
fn keypress_carries_its_character() {
    let env = TestEnv::default();
    let browser = env.show(
        "<input id=first onkeydown=\"event.key === 'x' && second.focus()\"><input id=second><script>const seen = [];
        onkeypress = (event) => { seen.push([event.charCode, event.keyCode, event.which].join()) };
        first.focus()</script>",
    );
    press(&browser, &[".", "a", "Enter", "ControlOrMeta+e", "x"]);
    assert_eq!(browser.eval("seen"), json!(["46,46,46", "97,97,97", "13,13,13", "120,120,120"]));
    assert_eq!(browser.eval("[first.value, second.value]"), json!([".a", "x"]));
}

#[test]
fn an_edit_fires_its_events_in_order() {
    let env = TestEnv::default();
    let browser = env.show(
        "<input><textarea></textarea><div contenteditable style=min-height:20px></div><script>const seen = [];
        for (const type of ['keydown', 'beforeinput', 'textInput', 'input', 'change'])
          addEventListener(type, (event) => {
            if (event.isTrusted) seen.push([type, event.inputType, event.data].filter(Boolean).join(' '));
            if (event.data === '!') event.preventDefault();
          })</script>",
    );
    for field in ["input", "textarea", "div"] {
        browser.call("click", json!({"selector": field})).ok();
        browser.eval("seen.length = 0");
        type_at_caret(&browser, "ab");
        press(&browser, &["!", "Backspace"]);
        let typed = |key| format!("keydown,beforeinput insertText {key},textInput {key},input insertText {key}");
        let deleted = "keydown,beforeinput deleteContentBackward,input deleteContentBackward";
        let expected = format!("{},{},keydown,beforeinput insertText !,{deleted}", typed('a'), typed('b'));
        assert_eq!(browser.eval("seen.join()"), expected, "{field}");
        assert_eq!(browser.eval("document.activeElement.value ?? document.activeElement.textContent"), "a");
    }
    browser.call("press", json!({"selector": "input", "key": "c"})).ok();
    browser.eval("seen.length = 0");
    press(&browser, &["Tab"]);
    assert_eq!(browser.eval("seen"), json!(["keydown", "change"]));
}

#[test]
fn long_text_goes_into_any_field_in_one_piece() {
    let env = TestEnv::default();
    let browser = env.show(
        "<textarea></textarea><div contenteditable style=min-height:20px></div>
        <script>let edits = 0; oninput = () => { edits++ }</script>",
    );
    let text = "A line of some length.\n".repeat(20) + "End";
    for field in ["textarea", "div"] {
        assert_eq!(browser.fill(field, text.as_str()).text("value"), text);
    }
    assert_eq!(browser.eval("edits"), 2);
}

#[test]
fn spaces_are_kept_as_the_style_says() {
    let env = TestEnv::default();
    let browser = env.show(
        "<div contenteditable style=white-space:break-spaces>a</div><p contenteditable \
         style=white-space:pre-wrap>a</p>
        <h1 contenteditable>a</h1>",
    );
    for (field, expected) in [("div", "a b "), ("p", "a b "), ("h1", "a b\u{a0}")] {
        browser.call("type", json!({"selector": field, "text": " b ", "clear": false})).ok();
        assert_eq!(browser.eval("document.activeElement.textContent"), expected, "{field}");
    }
}

#[test]
fn replaced_text_keeps_its_style() {
    let env = TestEnv::default();
    let browser = env.show("<div id=rich contenteditable style=font-size:15px></div>");
    for (before, after) in [("old", "new text"), ("<b>old</b>", "<b>new text</b>")] {
        browser.eval(&format!("rich.innerHTML = '{before}'"));
        browser.call("fill", json!({"selector": "#rich", "value": "new text"})).ok();
        assert_eq!(browser.eval("rich.innerHTML"), after);
    }
}

#[test]
fn enter_splits_a_line_that_is_in_no_paragraph() {
    let env = TestEnv::default();
    let browser = env.show("<div id=rich contenteditable></div><h1 id=heading contenteditable></h1>");
    for (host, before, after) in [("rich", "abcd", "<div>ab</div><div>zcd</div>"), ("heading", "abcd", "ab<br>zcd")] {
        browser.eval(&format!("{host}.innerHTML = '{before}'; {host}.focus()"));
        browser.eval(&format!("getSelection().collapse(document.createTreeWalker({host}, 4).nextNode(), 2)"));
        press(&browser, &["Enter", "z"]);
        assert_eq!(browser.eval(&format!("{host}.innerHTML")), after);
    }
}

#[test]
fn a_deletion_takes_one_thing() {
    let env = TestEnv::default();
    let browser = env.show("<div id=rich contenteditable></div>");
    for (middle, after) in
        [("<br>", "azb"), ("<br><br>", "a<br>zb"), ("😀", "azb"), ("<b contenteditable=false>kim</b>", "azb")]
    {
        browser.eval(&format!("rich.innerHTML = 'a{middle}b'; rich.focus()"));
        browser.eval("getSelection().collapse(rich.lastChild, rich.lastChild.length - 1)");
        press(&browser, &["Backspace", "z"]);
        assert_eq!(browser.eval("rich.innerHTML"), after, "Backspace after {middle}");

        browser.eval(&format!("rich.innerHTML = 'a{middle}b'; getSelection().collapse(rich.firstChild, 1)"));
        press(&browser, &["Delete"]);
        assert_eq!(browser.eval("rich.innerHTML"), after.replace('z', ""), "Delete before {middle}");
    }
}

#[test]
fn a_color_command_takes_any_spelling() {
    let env = TestEnv::default();
    let browser = env.show("<div id=rich contenteditable></div>");
    for color in ["red", "#f00", "rgb(255 0 0)", "ff0000"] {
        browser.eval("rich.innerHTML = 'tide'; rich.focus(); getSelection().selectAllChildren(rich)");
        browser.eval(&format!("document.execCommand('foreColor', false, '{color}')"));
        assert_eq!(browser.eval("rich.innerHTML"), r##"<font color="#ff0000">tide</font>"##, "{color}");
    }
}

#[test]
fn rich_text_is_cut_and_pasted() {
    let env = TestEnv::default();
    let browser = env.show(
        "<p>Outside</p><div id=rich contenteditable>tide</div><input id=code value=code-7>
        <button onclick=\"code.select(); report(document.execCommand('copy'))\">Copy</button>
        <script>const seen = []; oninput = (event) => { seen.push(event.inputType) };
        report(document.execCommand('copy')); rich.focus()</script>",
    );
    press(&browser, &["ControlOrMeta+a", "ControlOrMeta+x"]);
    assert_eq!(browser.eval("rich.textContent"), "");
    press(&browser, &["ControlOrMeta+v", "ControlOrMeta+v"]);
    assert_eq!(browser.eval("rich.textContent"), "tidetide");
    assert_eq!(browser.eval("seen"), json!(["deleteByCut", "insertFromPaste", "insertFromPaste"]));

    browser.click("Copy").ok();
    assert_eq!(env.site.reports(), ["false", "true"]);
    browser.eval("rich.focus(); document.execCommand('selectAll')");
    press(&browser, &["ControlOrMeta+v"]);
    assert_eq!(browser.eval("rich.textContent"), "code-7");
}

#[test]
fn edits_are_undone_and_redone() {
    let env = TestEnv::default();
    let browser = env.show("<input value=Dear><div contenteditable><p id=line>Dear</p></div>");
    let content = "document.activeElement.value ?? document.activeElement.textContent";
    for field in ["input", "div"] {
        browser.call("type", json!({"selector": field, "text": " Ann", "clear": false})).ok();
        press(&browser, &["ControlOrMeta+z"]);
        assert_eq!(browser.eval(content), "Dear", "{field}");
        press(&browser, &["Control+Shift+z"]);
        assert_eq!(browser.eval(content), "Dear Ann", "{field}");
    }
    browser.eval("window.before = line");
    press(&browser, &["ControlOrMeta+a", "ControlOrMeta+b"]);
    assert_eq!(browser.eval("line.innerHTML"), "<b>Dear Ann</b>");
    press(&browser, &["ControlOrMeta+z"]);
    assert_eq!(browser.eval("[line.innerHTML, line === before]"), json!(["Dear Ann", true]));
}

#[test]
fn commands_format_whole_lines() {
    let env = TestEnv::default();
    let browser = env.show("<div id=rich contenteditable></div><textarea id=plain>ad</textarea>");
    for (before, command, value, after) in [
        ("<p>a</p>", "formatBlock", "<h2>", "<h2>a</h2>"),
        ("a", "formatBlock", "h1", "<h1>a</h1>"),
        ("<div>a</div><div>b</div>", "insertUnorderedList", "", "<ul><li>a</li><li>b</li></ul>"),
        ("<ul><li>a</li><li>b</li></ul>", "insertOrderedList", "", "<ol><li>a</li><li>b</li></ol>"),
        ("<ol><li>a</li><li>b</li></ol>", "insertOrderedList", "", "<div>a</div><div>b</div>"),
        ("<blockquote><p>a</p></blockquote>", "outdent", "", "<p>a</p>"),
        ("<p>a</p>", "justifyCenter", "", "<p style=\"text-align: center;\">a</p>"),
        ("a", "insertHTML", "<i>b</i><script>report('ran')</script>", "<i>b</i><script>report('ran')</script>"),
    ] {
        let [before, command, value] = [before, command, value].map(Value::from);
        let select = format!("rich.innerHTML = {before}; rich.focus(); getSelection().selectAllChildren(rich)");
        let html = browser.eval(&format!("{select}; document.execCommand({command}, false, {value}); rich.innerHTML"));
        assert_eq!(html, after, "{command}");
    }
    assert!(env.site.reports().is_empty());
    let insert = "plain.focus(); plain.setSelectionRange(1, 1); document.execCommand('insertText', false, 'bc')";
    assert_eq!(browser.eval(&format!("{insert}; plain.value")), "abcd");
}

#[test]
fn a_document_in_design_mode_takes_text() {
    let env = TestEnv::default();
    let browser =
        env.show("<iframe id=reply srcdoc='<p>Draft</p>' onload=\"this.contentDocument.designMode = 'On'\"></iframe>");
    assert_eq!(browser.eval("reply.contentDocument.designMode"), "on");
    browser.click("Draft").ok();
    assert_eq!(browser.call("type", json!({"text": "See you"})).text("value"), "See you");
    assert_eq!(browser.eval("reply.contentDocument.body.textContent"), "See you");
}

#[test]
fn change_fires_once_when_an_edit_is_committed() {
    let env = TestEnv::default();
    let browser = env.show(r#"<input onchange="report(this.value)"><button>Away</button>"#);
    browser.call("type", json!({"selector": "input", "text": "left"})).ok();
    assert_eq!(env.site.reports(), [""; 0]);
    browser.click("Away").ok();
    browser.call("type", json!({"selector": "input", "text": "entered", "submit": true})).ok();
    browser.fill("input", "filled").ok();
    browser.click("Away").ok();
    assert_eq!(env.site.reports(), ["left", "entered", "filled"]);
}

#[test]
fn an_edit_in_rich_text_says_what_it_is() {
    let env = TestEnv::default();
    let browser = env.show(
        "<div contenteditable></div><script>const seen = [];
        addEventListener('beforeinput', (event) => seen.push([event.inputType, event.data]))</script>",
    );
    browser.call("type", json!({"selector": "div", "text": "a"})).ok();
    browser.call("press", json!({"key": "Backspace"})).ok();
    assert_eq!(
        browser.eval("document.execCommand('insertText', false, 'b'); seen"),
        json!([["insertText", "a"], ["deleteContentBackward", null]])
    );
}

#[test]
fn enter_in_a_field_presses_the_forms_default_button() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<body onsubmit="report('sent by ' + event.submitter?.name); event.preventDefault()">
        <form><input id=two><input><button type=button></button><button name=second></button></form><form><input
        id=off><button disabled></button></form>
        <form><input id=own onkeydown="event.key === 'Enter' && event.preventDefault()"><button></button></form>
        <form><input
            id=alone><button name=third></button></form>"#,
    );
    for field in ["#two", "#off", "#own", "#alone"] {
        browser.call("type", json!({"selector": field, "text": "a", "submit": true})).ok();
    }
    assert_eq!(env.site.reports(), ["sent by second", "sent by third"]);
}
