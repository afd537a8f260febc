use hermes_tests::*;
use serde_json::json;

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const WHITE: [u8; 3] = [255; 3];

fn picture(browser: &Browser, arguments: serde_json::Value) -> image::RgbImage {
    decode_png(&browser.call("screenshot", arguments).text("data"))
}

#[test]
fn a_picture_shows_the_area_asked_for() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<body style=margin:0><div style="position:fixed;top:0;width:50px;height:50px;background:red"></div>
        <div style=height:100vh></div><div style=height:1000px></div><div id=end
        style="width:200px;height:80px;background:blue"></div>"#,
    );
    let full = picture(&browser, json!({"full": true}));
    assert_eq!(full.dimensions(), (1280, 1800));
    assert_eq!(
        [0, 730, 1100, 1719, 1720].map(|y| full[(5, y)].0),
        [RED, WHITE, WHITE, WHITE, BLUE],
        "a fixed bar shows once"
    );
    let clip = picture(&browser, json!({"clip": "40,40,20,30"}));
    assert_eq!(
        (clip.dimensions(), clip[(9, 9)].0, clip[(10, 10)].0),
        ((20, 30), RED, WHITE),
        "the page is put back as it was"
    );
    let element = picture(&browser, json!({"selector": "#end"}));
    assert!(element.dimensions() == (200, 80) && element.pixels().all(|pixel| pixel.0 == BLUE));
    assert_eq!(picture(&browser, json!({"maxSide": 640})).dimensions(), (640, 360));
    browser.call("screenshot", json!({"clip": "9000,0,5,5"})).fails("invalid_args", "outside");
    browser.call("screenshot", json!({"clip": "1,2,3"})).fails("invalid_args", "clip");
}

#[test]
fn each_tab_has_its_own_picture() {
    let env = TestEnv::default();
    let browser = env.show("<body style=background:red>");
    browser.call("navigate", json!({"url": env.site.page("<body style=background:blue>"), "newTab": true})).ok();
    assert_eq!([1, 2, 1].map(|tab| picture(&browser, json!({"tabId": tab}))[(600, 300)].0), [RED, BLUE, RED]);
}

#[test]
fn refs_are_drawn_on_the_picture_and_not_in_the_page() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<button style=margin:50px>Near</button><button
        style="display:block;margin-top:2000px">Far</button><script>new MutationObserver(() => window.touched = true)
            .observe(document, {subtree: true, childList: true, attributes: true})</script>"#,
    );
    browser.eval("touched = false");
    assert_ne!(picture(&browser, json!({"annotate": true})), picture(&browser, json!({})));
    assert_eq!(
        refs_in(&browser.call("screenshot", json!({"annotate": true})).text("content")),
        [browser.ref_of("Near")]
    );
    assert_eq!(browser.eval("touched"), false);
}
