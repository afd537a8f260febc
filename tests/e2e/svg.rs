use hermes_tests::*;
use serde_json::json;

/// The picture is drawn at twice the size of its units, 10 pixels from the corner.
const PICTURE: &str = r#"<body style=margin:10px><svg id=art width=400 height=200 viewBox="0 0 200 100"
    style=display:block>
    <g id=group transform="translate(10 20)">
      <rect id=square width=30 height=40 />
      <circle id=ring cx=100 cy=30 r=20 fill=none stroke=red stroke-width=4 />
    </g>
    <path id=hook d="M150 10h30v40" fill=none stroke=blue stroke-width=2 />
    <path id=dome d="M0 0a10 10 0 0120 0" fill=none />
    <path id=wave d="M0 0Q10 20 20 0T40 0" fill=none />
    <text id=word x=100 y=95 font-size=10 text-anchor=middle>Tide</text></svg>
    <script>const sides = ({x, y, width,
    height}) => [x, y, width, height].map((side) => Math.round(side) + 0)</script>"#;

#[test]
fn shapes_have_boxes_lengths_and_matrices() {
    let env = TestEnv::default();
    let browser = env.show(PICTURE);
    for (code, value) in [
        ("sides(ring.getBBox())", json!([80, 10, 40, 40])),
        ("sides(group.getBBox())", json!([0, 0, 120, 50])),
        ("sides(dome.getBBox())", json!([0, -10, 20, 10])),
        ("sides(wave.getBBox())", json!([0, -10, 40, 20])),
        ("sides(square.getBoundingClientRect())", json!([30, 50, 60, 80])),
        (
            "[hook.getTotalLength(), hook.getPointAtLength(40).y, Math.round(ring.getTotalLength())]",
            json!([70, 20, 126]),
        ),
        ("[ring.isPointInFill({x: 100, y: 30}), ring.isPointInStroke({x: 100, y: 30})]", json!([true, false])),
        (
            "{ const at = art.createSVGPoint(); at.x = 30; at.y = 54; \
             at.matrixTransform(square.getScreenCTM().inverse()).y }",
            json!(2),
        ),
        (
            "{ const {x, width} = word.getBBox(); [Math.round(x + width / 2), width > 10 && width < 40] }",
            json!([100, true]),
        ),
        (
            "[[40, 60], [230, 110], [270, 110]].map((at) => document.elementFromPoint(...at).id)",
            json!(["square", "art", "ring"]),
        ),
        (
            "[square.ownerSVGElement.id, art.viewBox.baseVal.width, art.width.baseVal.value, ring.r.baseVal.value]",
            json!(["art", 200, 400, 20]),
        ),
        (
            "{ const zoom = art.createSVGTransform(); group.transform.baseVal.appendItem(zoom); zoom.setScale(2, 3); \
             [group.getAttribute('transform'), group.transform.baseVal.consolidate().matrix.d] }",
            json!(["translate(10 20) scale(2 3)", 3]),
        ),
    ] {
        assert_eq!(browser.eval(code), value, "{code}");
    }
}

#[test]
fn a_click_reaches_the_shape_under_it_once_and_trusted() {
    let env = TestEnv::default();
    let browser = env.show(&format!(
        r#"{PICTURE}<script>const seen = [];
        for (const at of [group, hook, document]) at.addEventListener('click', (event) => {{
          seen.push(`${{event.currentTarget.id ?? 'page'}} ${{event.target.id}} ${{event.isTrusted}}`);
          if (at === hook) event.stopPropagation();
        }});
        square.onmouseenter = () => seen.push('enter'); square.onmouseleave = () => seen.push('leave')</script>"#
    ));
    for shape in ["#square", "#ring", "#hook"] {
        browser.call("click", json!({"selector": shape})).ok();
    }
    assert_eq!(
        browser.eval("seen"),
        json!([
            "enter",
            "group square true",
            "page square true",
            "leave",
            "group ring true",
            "page ring true",
            "hook hook true"
        ])
    );
    assert_eq!(refs_in(&browser.read("ax")).len(), 2);
}

#[test]
fn a_covered_shape_is_not_reported_as_clicked() {
    let env = TestEnv::default();
    let browser = env.show("<svg><circle cx=20 cy=20 r=9 onclick=report(1) /><rect id=lid width=50 height=50 /></svg>");
    browser.call("click", json!({"selector": "circle", "timeoutMs": 100})).fails("not_actionable", "rect#lid");
    assert_eq!(env.site.reports(), [""; 0]);
}

#[test]
fn a_change_deep_in_a_picture_is_drawn() {
    let env = TestEnv::default();
    let browser = env.show("<svg width=50 height=50><g><rect id=tile width=50 height=50 fill=red /></g></svg>");
    let picture = || browser.call("screenshot", json!({})).text("data");
    let blank = {
        browser.eval("document.body.hidden = true");
        picture()
    };
    browser.eval("document.body.hidden = false");
    let red = eventually("the picture", || Some(picture()).filter(|now| *now != blank));
    browser.eval("tile.setAttribute('fill', 'blue')");
    eventually("the new colour", || Some(picture()).filter(|now| *now != red && *now != blank));
}

#[test]
fn a_picture_that_names_its_namespace_is_drawn() {
    let env = TestEnv::default();
    let icon = r##"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"
        width=50 height=50><rect width=50 height=50 fill="#f00"/></svg>"##;
    let browser = env.show(&format!(
        "<body style=margin:0;display:flex>{icon}<b id=later></b>
        <script>onload = () => {{ later.innerHTML = `{icon}`; later.insertAdjacentHTML('afterend', `{icon}`) \
         }}</script>"
    ));
    let picture = decode_png(&browser.call("screenshot", json!({})).text("data"));
    assert_eq!([25, 75, 125].map(|x| picture.get_pixel(x, 25).0), [[255, 0, 0]; 3]);
}
