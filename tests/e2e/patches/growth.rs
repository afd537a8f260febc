//! These patches take shorter ways, so that large pages stay quick. The tests show that the answers are the same.

use super::*;

#[test]
fn a_snapshot_reads_styles_attributes_and_listeners() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<style>.next::after { content: ' page' }</style>
        <p>Shown <!-- note --><b style=visibility:hidden>hidden</b><i style=display:none><a href=/>gone</a></i>
        <p style='position: absolute; left: -9999px'>away</p>
        <a class=next href=/ style=text-transform:uppercase>next</a>
        <span id=pressed>Press</span> <span id=freed>Plain</span>
        <button aria-labelledby=name></button><div id=name hidden>Named <b>from afar</b></div>
        <div id=host>Slotted</div>
        <script>
        const listener = () => {};
        for (const element of [pressed, freed]) element.addEventListener('click', listener);
        freed.removeEventListener('click', listener);
        host.attachShadow({ mode: 'closed' }).innerHTML = '<h2>Inside <slot></slot></h2>';
        </script>",
    );
    let expected = [
        "\"Shown\"",
        "link \"NEXT page\" [e1]",
        "clickable \"Press\" [e2]",
        "\"Plain\"",
        "button \"Named from afar\" [e3]",
        "heading \"Inside Slotted\" level=2",
    ];
    assert_eq!(browser.read("ax").lines().collect::<Vec<_>>(), expected);
}

#[test]
fn an_attribute_reads_the_same_with_and_without_its_node() {
    let env = TestEnv::default();
    let browser = show(&env, "<p id=p class=' a  b' data-X=1 style=color:red></p><svg id=s viewBox='0 0 1 1'></svg>");
    browser.eval("p.style.width = '1px'");
    let read = "[...['class', 'DATA-x', 'style', 'no'].map((name) => p.getAttribute(name)), s.getAttribute('viewBox'), \
                s.getAttribute('viewbox')]";
    let expected = json!([" a  b", "1", "color: red; width: 1px;", null, "0 0 1 1", null]);
    assert_eq!(browser.eval(read), expected);
    browser.eval("[...p.attributes, ...s.attributes].length");
    assert_eq!(browser.eval(read), expected);
}

#[test]
fn a_form_is_invalid_while_one_of_its_controls_is() {
    let env = TestEnv::default();
    let browser = show(&env, "<form id=f><fieldset id=outer><fieldset><input id=a><input id=b></form>");
    let after = |change: &str| format!("{change}, [f, outer].map((each) => each.matches(':invalid'))");
    assert_values(
        &browser,
        &[
            (&after("0"), json!([false, false])),
            (&after("a.required = b.required = true"), json!([true, true])),
            (&after("a.value = 'x'"), json!([true, true])),
            (&after("b.value = 'x'"), json!([false, false])),
            (&after("a.insertAdjacentHTML('afterend', '<input id=c required>')"), json!([true, true])),
            ("[...f.elements].map((each) => each.id)", json!(["outer", "", "a", "c", "b"])),
            ("c.remove(), f.matches(':valid')", json!(true)),
        ],
    );
}

#[test]
fn a_radio_group_follows_its_members() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<input type=radio name=g id=a required><input type=radio name=g id=b><input type=radio name=h id=c checked>
        <form><input type=radio name=g id=d checked></form>",
    );
    let after = |change: &str| format!("{change}, [a, b].flatMap((each) => [each.checked, each.validity.valid])");
    assert_values(
        &browser,
        &[
            (&after("0"), json!([false, false, false, false])),
            (&after("b.checked = true"), json!([false, true, true, true])),
            (&after("c.name = 'g'"), json!([false, true, false, true])),
            (&after("c.remove()"), json!([false, false, false, false])),
            (&after("a.click()"), json!([true, true, false, true])),
            ("d.checked", json!(true)),
        ],
    );
}

#[test]
fn a_select_keeps_one_option_selected() {
    let env = TestEnv::default();
    let browser = show(&env, "<select id=s><option disabled>a<option>b<option>c</select>");
    let after = |change: &str| format!("{change}, [...s.selectedOptions].map((option) => option.text)");
    assert_values(
        &browser,
        &[
            (&after("0"), json!(["b"])),
            (&after("s.prepend(new Option('d'))"), json!(["b"])),
            (&after("s.append(new Option('e', 'e', true, true))"), json!(["e"])),
            (&after("s.lastChild.remove()"), json!(["d"])),
        ],
    );
}

#[test]
fn an_old_preload_is_dropped_and_fetched_again() {
    let env = TestEnv::default();
    env.site.handle_others(|_| {
        Answer::new(200, "").header("content-type", "text/javascript").header("cache-control", "no-store")
    });
    let browser = show(&env, "");
    browser.eval(
        "(async () => {
            const add = (tag, members) => new Promise((onload) =>
                document.head.append(Object.assign(document.createElement(tag), members, { onload })));
            for (let at = 0; at < 130; at++) await add('link', { rel: 'preload', as: 'script', href: `/${at}.js` });
            for (const src of ['/0.js', '/129.js']) await add('script', { src });
        })()",
    );
    let fetches = |path| env.site.requests().iter().filter(|request| request.path == path).count();
    assert_eq!([fetches("/0.js"), fetches("/129.js")], [2, 1]);
}

#[test]
fn a_page_of_a_thousand_nested_boxes_is_laid_out() {
    let env = TestEnv::default();
    let browser = env.show(&"<div><p>Comment <a href=#>Reply</a></p>".repeat(1000));
    assert_eq!(browser.eval("document.body.offsetHeight > 20000"), true);
}
