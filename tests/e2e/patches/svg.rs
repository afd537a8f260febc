use super::*;

#[test]
fn the_page_styles_an_inline_svg() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<style>body { display: flex; color: red; --paint: blue } svg { width: 40px; height: 40px } .tile { \
            fill: var(--paint) }</style>
        <svg fill=currentColor><rect width=40 height=40 /></svg>
        <svg><g><rect id=tile class=tile fill=black width=40 height=40 /></g></svg>
        <svg style=display:none><symbol id=half viewBox='0 0 2 2'><rect id=shape width=1 height=2 \
        fill=currentColor /></symbol></svg>
        <svg style=color:lime><use href=#half /></svg>
        <script>const made = document.createElementNS('http://www.w3.org/2000/svg', 'svg');
        made.setAttribute('xmlns', made.namespaceURI); made.innerHTML = '<rect width=40 height=40 />'; \
        document.body.append(made)</script>",
    );
    assert_colors(
        &browser,
        &[((20, 20), RED), ((60, 20), BLUE), ((90, 20), LIME), ((110, 20), WHITE), ((140, 20), BLACK)],
    );
    browser.eval("document.body.style.cssText = 'color: blue; --paint: red'; shape.setAttribute('x', 1)");
    assert_colors(&browser, &[((20, 20), BLUE), ((60, 20), RED), ((90, 20), WHITE), ((110, 20), LIME)]);
}

#[test]
fn an_svg_is_sharp_at_any_size() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<svg width=4 height=4 style='display:block;scale:32;transform-origin:0 0'><rect width=1.5 height=4 fill=red \
         /></svg>",
    );
    assert_colors(&browser, &[((44, 60), RED), ((52, 60), WHITE)]);
}

#[test]
fn svg_text_takes_the_font_of_the_page() {
    let env = TestEnv::default();
    let text = "<svg width=200 height=60 style=display:block><text y=45 fill=red>█</text></svg>";
    let browser =
        show(&env, &format!("<div style=font-size:50px>{text}<div style=\"font-family:'DejaVu Sans'\">{text}{text}"));
    assert_colors(&browser, &[((15, 30), RED), ((35, 30), WHITE), ((35, 90), RED), ((35, 150), RED)]);
}

#[test]
fn use_takes_a_symbol_from_a_sprite_file() {
    let env = TestEnv::default();
    let sprite = "<svg xmlns='http://www.w3.org/2000/svg'><symbol id='dot' viewBox='0 0 1 1'><rect width='1' \
                  height='1' fill='currentColor'/></symbol></svg>";
    env.site.route("/sprite.svg", Answer::new(200, sprite).header("content-type", "image/svg+xml"));
    let browser = show(&env, "<svg width=40 height=40 style=color:red><use href=/sprite.svg#dot /></svg>");
    eventually("the icon", || (picture(&browser)[(20, 20)].0 == RED).then_some(()));
}

#[test]
fn shapes_take_the_pointer_as_pointer_events_says() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<style>rect:hover { order: 1 }</style>
        <svg width=100 height=100><rect id=shape x=20 y=20 width=60 height=60 stroke-width=20 \
         onclick=report(event.isTrusted) /></svg>",
    );
    for (styles, takes_fill_and_stroke) in [
        ("", [true, false]),
        ("fill: none; stroke: red", [false, true]),
        ("visibility: hidden", [false, false]),
        ("pointer-events: none", [false, false]),
        ("pointer-events: all; fill: none; visibility: hidden", [true, true]),
        ("pointer-events: visible; fill: none", [true, true]),
        ("pointer-events: visibleFill; fill: none; stroke: red", [true, false]),
        ("pointer-events: visibleStroke", [false, true]),
        ("pointer-events: painted; visibility: hidden", [true, false]),
        ("pointer-events: stroke; visibility: hidden", [false, true]),
        ("pointer-events: fill; fill: none", [true, false]),
    ] {
        let code =
            format!("shape.style.cssText = '{styles}'; [50, 15].map((x) => document.elementFromPoint(x, 50) == shape)");
        assert_eq!(browser.eval(&code), json!(takes_fill_and_stroke), "{styles}");
    }
    browser.call("click", json!({"selector": "#shape"})).ok();
    env.site.await_report("true");
    assert_eq!(browser.eval("style(shape, 'order')"), "1");
}

#[test]
fn a_foreign_object_holds_html() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<svg width=200 height=200 viewBox='0 0 100 100'><g id=group transform='translate(10 0)'>
        <foreignObject x=5 y=10 width=40 height=20><div id=label style=height:100%;background:red \
         onclick=report('label')></div></foreignObject>
        <foreignObject><div id=measured \
         style=display:table-cell;white-space:nowrap>abcde</div></foreignObject></g></svg>",
    );
    assert_colors(&browser, &[((35, 25), RED), ((105, 55), RED), ((25, 25), WHITE), ((115, 25), WHITE)]);
    assert_eq!(browser.eval("size(measured)"), json!([60, 20]));
    assert_eq!(browser.eval("group.setAttribute('transform', 'translate(0 30)'); place(label)"), json!([10, 80]));
    browser.call("click", json!({"selector": "#label"})).ok();
    env.site.await_report("label");
}

fn serve_red_square(env: &TestEnv) {
    let square =
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 2 2'><rect width='2' height='2' fill='red'/></svg>";
    env.site.route("/square.svg", Answer::new(200, square).header("content-type", "image/svg+xml"));
}

#[test]
fn an_image_with_only_a_view_box_fits_its_box() {
    let env = TestEnv::default();
    serve_red_square(&env);
    let browser = show(
        &env,
        "<div style='width:100px;height:40px;background:url(/square.svg) no-repeat'></div>
        <img src=/square.svg style=display:block;width:100px;height:40px>",
    );
    eventually("the background", || (picture(&browser)[(35, 35)].0 == RED).then_some(()));
    eventually("the image", || (picture(&browser)[(50, 60)].0 == RED).then_some(()));
    assert_colors(&browser, &[((45, 20), WHITE), ((20, 60), WHITE), ((80, 60), WHITE)]);
}

#[test]
fn an_image_element_loads_its_file() {
    let env = TestEnv::default();
    serve_red_square(&env);
    let browser = show(
        &env,
        "<svg><image id=icon href=/square.svg width=40 height=40 /></svg>
        <button onclick=\"icon.setAttribute('href', '/missing.png')\">Break</button>
        <script>icon.addEventListener('error', () => report('error'))</script>",
    );
    eventually("the image", || (picture(&browser)[(20, 20)].0 == RED).then_some(()));
    browser.click("Break").ok();
    env.site.await_report("error");
    assert_eq!(env.site.reports(), ["error"]);
    assert_colors(&browser, &[((20, 20), WHITE)]);
}

#[test]
fn a_non_scaling_stroke_ignores_the_view_box() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<svg width=100 height=100 viewBox='0 0 10 10'><path d='M5 0v10' stroke=red stroke-width=4 \
         vector-effect=non-scaling-stroke /></svg>",
    );
    assert_colors(&browser, &[((50, 50), RED), ((55, 50), WHITE)]);
}
