use super::*;

#[test]
fn has_follows_changes() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<style>#card:has(.on) { order: 1 } #card:has(:checked) { order: 2 } #card:has(> img[alt]) { order: 3 }
        #card:has(+ p.next) { order: 4 } #card:has([data-x=y]) + p { order: 5 }</style>
        <div id=card><p><b id=deep></b><input id=box type=checkbox></div><p id=after>",
    );
    for (change, order) in [
        ("deep.className = 'on'", "1"),
        ("box.checked = true", "2"),
        ("card.insertAdjacentHTML('beforeend', '<img alt>')", "3"),
        ("after.className = 'next'", "4"),
        ("after.className = ''; card.lastChild.remove()", "2"),
        ("box.checked = false; deep.className = ''", "0"),
    ] {
        assert_eq!(browser.eval(&format!("{change}; style(card, 'order')")), order, "{change}");
    }
    assert_eq!(browser.eval("deep.dataset.x = 'y'; style(after, 'order')"), "5");
}

#[test]
fn the_focus_is_within_ancestors_and_visible_after_a_key() {
    let env = TestEnv::default();
    let browser =
        show(&env, "<form id=form><button type=button>One</button><button>Two</button><input id=field></form>");
    let state = "[form.matches(':focus-within'), document.activeElement.matches(':focus-visible')]";
    browser.click("One").ok();
    assert_eq!(browser.eval(state), json!([true, false]));
    browser.call("press", json!({"key": "Tab"})).ok();
    assert_eq!(browser.eval(state), json!([true, true]));
    browser.call("click", json!({"selector": "#field"})).ok();
    assert_eq!(browser.eval(state), json!([true, true]));
    assert_eq!(browser.eval("field.remove(); form.matches(':focus-within')"), false);
}

#[test]
fn dir_matches_the_direction_of_an_element() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<style>b:dir(rtl) { order: 1 }</style><p id=stated dir=rtl><b id=first></b><p dir=auto><b id=second>שלום</b>",
    );
    let orders = "[first, second].map((b) => style(b, 'order'))";
    assert_eq!(browser.eval(orders), json!(["1", "1"]));
    assert_eq!(browser.eval(&format!("stated.dir = 'ltr'; second.textContent = 'Hi'; {orders}")), json!(["0", "0"]));
}

#[test]
fn a_field_is_required_or_optional() {
    let env = TestEnv::default();
    let browser =
        show(&env, "<input id=a required><input id=b><select id=c required></select><textarea id=d></textarea>");
    let ids =
        "[':required', ':optional'].map((name) => [...document.querySelectorAll(name)].map(({ id }) => id).join(''))";
    assert_eq!(browser.eval(ids), json!(["ac", "bd"]));
    assert_eq!(browser.eval(&format!("a.required = false; d.required = true; {ids}")), json!(["cd", "ab"]));
}

#[test]
fn media_queries_know_that_the_user_has_no_preference() {
    let env = TestEnv::default();
    let browser = show(&env, "");
    for (query, matches) in [
        ("prefers-reduced-motion: no-preference", true),
        ("prefers-reduced-motion: reduce", false),
        ("prefers-contrast: no-preference", true),
        ("forced-colors: none", true),
    ] {
        assert_eq!(browser.eval(&format!("matchMedia('({query})').matches")), matches, "{query}");
    }
}

#[test]
fn supports_denies_what_is_only_parsed() {
    let env = TestEnv::default();
    let browser = show(&env, "");
    for (condition, is_supported) in [
        ("column-count: 2", false),
        ("clip-path: url(#shape)", false),
        ("selector(:user-invalid)", false),
        ("container-type: inline-size", true),
        ("backdrop-filter: blur(1px)", true),
        ("selector(:has(a))", true),
    ] {
        assert_eq!(browser.eval(&format!("CSS.supports('{condition}')")), is_supported, "{condition}");
    }
}

#[test]
fn an_unknown_webkit_pseudo_element_is_valid() {
    let env = TestEnv::default();
    let browser = show(&env, "<style>p, ::-webkit-scrollbar-thumb:hover { order: 1 }</style><p id=line>");
    assert_values(
        &browser,
        &[("style(line, 'order')", json!("1")), ("CSS.supports('selector(::-webkit-scrollbar)')", json!(false))],
    );
}

#[test]
fn a_shadow_tree_follows_its_style_elements() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<div id=host></div><script>const root = host.attachShadow({ mode: 'open' }), sheet = \
         document.createElement('style');
        root.innerHTML = '<b>a</b>'; sheet.textContent = 'b { order: 1 }'</script>",
    );
    for (change, order) in
        [("root.append(sheet)", "1"), ("sheet.textContent = 'b { order: 2 }'", "2"), ("sheet.remove()", "0")]
    {
        assert_eq!(browser.eval(&format!("{change}; style(root.firstChild, 'order')")), order, "{change}");
    }
}
