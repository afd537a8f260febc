use hermes_tests::*;
use serde_json::json;

#[test]
fn the_snapshot_says_each_thing_once() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<nav aria-label=Site><ul><li><a href=/ aria-current=page><img alt=Logo width=9
            height=9> Home</a><li>Plain</ul></nav>
        <main><div><div><h2>Order</h2><p>Ships in <b>two</b> days, <a href=#>see</a> more.</div></div>
        <fieldset><legend>Contact</legend><label for=e>Email</label><input id=e type=email required
        value=a@b.c><input placeholder=Phone disabled></fieldset>
        <label><input type=checkbox checked>Gift</label><select aria-label=Size><option>S<option selected>M</select>
        <table><caption>Prices</caption><tr><th>Item<th>Cost<tr><td>Tea<td><tr><td>Cake<td><button
        aria-label=Remove>×</button></table>
        <details><summary>Terms</summary>Folded</details><span style=cursor:pointer>More <i>details</i></span><div
        id=bare>Listens</div>
        <pre>a
  b</pre><p>button "Fake" [e1]</main><script>bare.addEventListener('click', () => {})</script>"#,
    );
    let expected = r#"navigation "Site"
  list
    link "Logo Home" current
    "Plain"
main
  heading "Order" level=2
  "Ships in two days,"
  link "see"
  "more."
  group "Contact"
    textbox "Email" required type=email value="a@b.c"
    textbox "Phone" disabled
  checkbox "Gift" checked
  combobox "Size" value="M" options=["S","M"]
  table "Prices"
    row "Item | Cost"
    row "Tea | "
    row
      "Cake"
      button "Remove"
        "×"
  button "Terms" collapsed
  clickable "More details"
  clickable "Listens"
  "a\n  b"
  "button \"Fake\""
"#;
    assert_eq!(browser.outline(), expected);
}

#[test]
fn text_that_nobody_sees_is_left_out_but_still_names_its_control() {
    let env = TestEnv::default();
    let styles = [
        "display:none",
        "visibility:hidden",
        "opacity:0",
        "font-size:0",
        "color:#fefefe",
        "color:transparent",
        "position:absolute;left:-9999px",
        "position:absolute;clip:rect(0,0,0,0)",
        "height:0;overflow:hidden",
        "text-indent:-9999px",
        "transform:scale(0)",
    ];
    let hidden: String = styles.iter().map(|style| format!("<div style='{style}'><p>SECRET {style}</div>")).collect();
    let browser = env.show(&format!(
        r#"{hidden}<h1>Title<span style=font-size:0>SECRET</span></h1><button><span
            style="position:absolute;left:-999px">Settings</span>⚙</button>
        <div style=position:relative><div style="position:absolute;inset:0;background:#000"></div><p
        style="position:relative;color:#fff">Over a picture</div>
        <div style=visibility:hidden><p style=visibility:visible>Turned on</div><div
        style="height:0;overflow:hidden"><p style="position:fixed;bottom:0">Escaped</div>"#
    ));
    for mode in ["ax", "text", "markdown"] {
        let content = browser.read(mode);
        assert_has(&content, &["Title", "Over a picture", "Turned on", "Escaped"]);
        assert_lacks(&content, &["SECRET"]);
    }
    assert_has(&browser.read("ax"), &["button \"Settings"]);
}

#[test]
fn names_and_roles_are_computed_for_one_element_shown_or_not() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<style>#c::before { content: "New " }</style><span id=x hidden>Hidden label</span><input id=a
            aria-labelledby="x a" aria-label=own>
        <label><input id=b type=checkbox>Repeat <select><option>1<option selected>3</select> times</label><a id=c
        href=#>message<span aria-hidden=true>!</span></a>
        <div id=d role="nonsense tab" title=Tip></div><button id=e role=none hidden>Kept</button><section
        id=f></section>"#,
    );
    for (id, role, name) in [
        ("a", "textbox", "Hidden label own"),
        ("b", "checkbox", "Repeat 3 times"),
        ("c", "link", "New message"),
        ("d", "tab", "Tip"),
        ("e", "button", "Kept"),
        ("f", "generic", ""),
    ] {
        let result = browser.call("read", json!({"selector": format!("#{id}")})).ok();
        assert_eq!((&result["role"], &result["name"]), (&json!(role), &json!(name)));
    }
}
