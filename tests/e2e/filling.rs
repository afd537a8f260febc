use hermes_tests::*;
use serde_json::json;

#[test]
fn typing_sends_real_keys_for_any_script() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<form onsubmit="report(name.value ?? field.value); return false"><label>Name <input
        id=field value=old onkeydown="keys.push(event.isTrusted && event.key)"></label></form><a
        href=#>Name</a><script>const keys = []</script>"#,
    );
    let text = "Aa 한글 猫 🐈 \"'</script>${x}\\";
    assert_eq!(browser.call("type", json!({"label": "Name", "text": text})).text("value"), text);
    assert_eq!(browser.eval("keys.join('')"), text);
    browser.call("type", json!({"text": "!", "clear": false, "submit": true})).ok();
    assert_eq!(env.site.reports(), [format!("{text}!")]);
    assert_eq!(browser.fill("input", "").text("value"), "");
}

#[test]
fn every_kind_of_control_reaches_the_server() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<form method=post action=/sent><textarea name=a>old</textarea><input
            name=b type=number step=any><select name=c><option value=1>One<option value=2>Two</select>
        <select name=d multiple><option selected>x<option>y<option>z</select><input name=e
        type=checkbox checked><label><input name=f type=checkbox hidden>Styled</label>
        <label><input name=g type=radio value=s>Small</label><label><input name=g type=radio value=l>Large</label>
        <input name=h type=date><input name=i type=color><input name=j type=range max=10><input name=k type=email
        value=a@b.c><button>Save</button></form>"#,
    );
    let long = "w".repeat(300);
    let values = json!({
        "a": format!("{long}\nEnter"),
        "b": 1.5,
        "c": "two",
        "d": ["y", "z"],
        "e": false,
        "f": true,
        "h": "2027-03-09",
        "i": "#F00",
        "j": 7,
        "k": "x@y.z",
    });
    let fields = values
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, value)| json!({"selector": format!("[name={name}]"), "value": value}));
    browser
        .call("fill", json!({"fields": fields.chain([json!({"text": "Small", "value": "Large"})]).collect::<Vec<_>>()}))
        .ok();
    browser.click("Save").ok();
    assert_eq!(
        env.site.request_for("/sent").body,
        format!("a={long}%0D%0AEnter&b=1.5&c=2&d=y&d=z&f=on&g=l&h=2027-03-09&i=%23ff0000&j=7&k=x%40y.z")
    );
}

#[test]
fn a_value_that_does_not_stay_is_an_error_and_a_bad_one_costs_nothing() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<input id=reset oninput="setTimeout(() => this.value = '', 50)"><input id=short maxlength=3><input
            id=fixed readonly><input id=day type=date value=2020-01-01>
        <input id=level type=range max=10><select id=size><option>Small<option disabled>Large</select><input id=stuck
        type=checkbox onclick="return false">
        <input id=upper oninput="this.value = this.value.toUpperCase()"><button>Go</button>"#,
    );
    for (selector, value, why) in [
        ("#reset", json!("abc"), "holds \"\""),
        ("#short", json!("abcdef"), "holds \"abc\""),
        ("#short", json!("a\nb"), "one line"),
        ("#day", json!("tomorrow"), "2027-03-09"),
        ("#level", json!(11), "0 to 10"),
        ("#size", json!("Medium"), "[\"Small\",\"Large\"]"),
        ("#size", json!("Large"), "disabled"),
        ("#stuck", json!(true), "unchecked"),
    ] {
        browser.fill(selector, value).fails("value_rejected", why);
    }
    assert_eq!(browser.eval("day.value"), "2020-01-01");
    browser.fill("#fixed", "x").fails("not_actionable", "read-only");
    browser.fill("button", "x").fails("not_actionable", "takes no value");
    assert_has(&browser.fill("#upper", "abc").text("warnings"), &["ABC"]);
}

#[test]
fn a_password_is_never_echoed() {
    let env = TestEnv::default();
    let browser = env.show("<label>Secret <input type=password></label>");
    let said = [browser.fill("input", "hunter2").ok().to_string(), browser.read("ax"), browser.read("text")].concat();
    assert_lacks(&said, &["hunter2"]);
    assert_eq!(browser.eval("document.querySelector('input').value"), "hunter2");
}

#[test]
fn rich_text_is_replaced_or_added_to() {
    let env = TestEnv::default();
    let browser = env.show("<div contenteditable aria-label=Body><p>Old <b>draft</b></div>");
    assert_eq!(browser.fill("div", "New text").text("value").trim(), "New text");
    assert_eq!(
        browser.call("type", json!({"label": "Body", "text": " too", "clear": false})).text("value").trim(),
        "New text too"
    );
}

#[test]
fn files_go_through_an_input_or_whatever_opens_a_picker() {
    let env = TestEnv::default();
    let [first, second] = ["a 한.txt", "b.txt"].map(|name| env.files.join(name));
    std::fs::write(&first, "one").unwrap();
    std::fs::write(&second, "two").unwrap();
    let browser = env.show(
        r#"<script>const listFiles = async ({target}) => report(await Promise.all(
            [...target.files].map(async (file) => `${file.name}=${await file.text()}`)))</script>
        <input id=many type=file multiple hidden onchange=listFiles(event)><input id=one type=file><button
        id=inert>Nothing</button>
        <button onclick="Object.assign(document.createElement('input'),
        {type: 'file', onchange: listFiles}).click()">Attach</button>"#,
    );
    assert_eq!(browser.fill("#many", json!([first, second])).ok()["value"], json!(["a 한.txt", "b.txt"]));
    browser.call("fill", json!({"text": "Attach", "value": [second]})).ok();
    env.site.await_report("a 한.txt=one,b.txt=two");
    env.site.await_report("b.txt=two");
    browser.fill("#one", json!([first, second])).fails("value_rejected", "one file");
    browser.fill("#one", json!([env.files.join("absent")])).fails("not_found", "no file");
    browser.fill("#inert", json!([first])).fails("not_actionable", "no file picker");
    assert_has(&browser.click("Attach").text("warnings"), &["browser_fill"]);
}

#[test]
fn a_form_that_fails_validation_is_not_taken_for_sent() {
    let env = TestEnv::default();
    let browser = env.show("<form><label>Email <input required></label><button>Save</button></form>");
    assert_has(&browser.click("Save").text("warnings"), &["not sent", "Email"]);
}
