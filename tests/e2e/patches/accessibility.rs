use super::*;

#[test]
fn the_tree_describes_a_form() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<form><label>Name <input id=n required></label><label for=p>Password</label><input id=p type=password value=x>
        <span id=l>Gift wrap</span><input type=checkbox aria-labelledby=l checked>
        <select aria-label=Size><option>S<option selected>M</select><textarea placeholder=Notes readonly></textarea>
        <div role=switch aria-checked=true aria-label=Dark></div><button disabled><img alt=Send></button></form>",
    );
    browser.fill("#n", "Kim").ok();
    assert_has(
        &browser.read("tree"),
        &[
            "textbox \"Name\" required focused value=\"Kim\"",
            "textbox \"Password\" type=password value=\"••••\"",
            "checkbox \"Gift wrap\" checked",
            "combobox \"Size\" value=\"M\"",
            "textbox \"Notes\" readonly",
            "switch \"Dark\" checked",
            "button \"Send\" disabled",
        ],
    );
}

#[test]
fn a_label_names_the_first_element_with_its_id() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<label for=a></label><label for=b></label><label for=''></label>
        <input id=a name=first><input id=a><p id=b></p><input id=b>",
    );
    let controls = "[...document.querySelectorAll('label')].map((label) => label.control?.name ?? null)";
    assert_eq!(browser.eval(controls), json!(["first", null, null]));
    let in_shadow_tree = "const root = document.body.attachShadow({ mode: 'open' });
        root.innerHTML = '<label for=a></label><input id=a name=inner>'; root.firstChild.control.name";
    assert_eq!(browser.eval(in_shadow_tree), "inner");
}
