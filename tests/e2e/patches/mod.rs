//! What the patches to Servo fix. Each patch's header names its test.

mod accessibility;
mod animations;
mod cookies;
mod editing;
mod events;
mod growth;
mod layout;
mod loading;
mod painting;
#[cfg(target_os = "linux")]
mod processes;
mod selectors;
mod series;
mod storage;
mod svg;
mod text;
mod top_layer;

use hermes_tests::*;
use serde_json::{Value, json};

type Color = [u8; 3];

const BLACK: Color = [0; 3];
const BLUE: Color = [0, 0, 255];
const LIME: Color = [0, 255, 0];
const RED: Color = [255, 0, 0];
const WHITE: Color = [255; 3];

/// A page in standards mode with no margin. Its scripts can call `size`, `place` and `style`.
fn show(env: &TestEnv, html: &str) -> Browser {
    env.show(&format!(
        "<!doctype html><meta charset=utf-8><style>body {{ margin: 0; font: 20px/20px 'DejaVu Sans Mono' \
         }}</style><script>
        const size = (element) => [element.offsetWidth, element.offsetHeight];
        const place = (element) => {{ const {{ x, y }} = element.getBoundingClientRect(); return [Math.round(x), \
         Math.round(y)] }};
        const style = (element, name) => getComputedStyle(element).getPropertyValue(name);
        </script><body>{html}"
    ))
}

fn picture(browser: &Browser) -> image::RgbImage {
    decode_png(&browser.call("screenshot", json!({})).text("data"))
}

/// The part of the picture at `[x, y, width, height]`.
fn part(picture: &image::RgbImage, [x, y, width, height]: [u32; 4]) -> image::RgbImage {
    image::imageops::crop_imm(picture, x, y, width, height).to_image()
}

fn count(picture: &image::RgbImage, color: Color) -> usize {
    picture.pixels().filter(|pixel| pixel.0 == color).count()
}

#[track_caller]
fn assert_colors(browser: &Browser, expected: &[((u32, u32), Color)]) {
    let picture = picture(browser);
    let seen: Vec<_> = expected.iter().map(|(at, _)| (*at, picture[*at].0)).collect();
    assert_eq!(seen, expected);
}

/// The top rows of the page, of this height each, are drawn in equal pairs, and none is blank.
#[track_caller]
fn assert_rows_match(browser: &Browser, pairs: u32, height: u32) {
    let picture = picture(browser);
    for pair in 0..pairs {
        let [actual, expected] = [0, 1].map(|row| part(&picture, [0, (pair * 2 + row) * height, 600, height]));
        assert!(expected.pixels().any(|pixel| pixel.0 != WHITE), "pair {pair} is blank");
        assert!(actual == expected, "pair {pair} differs");
    }
}

#[track_caller]
fn assert_values(browser: &Browser, expected: &[(&str, Value)]) {
    for (code, value) in expected {
        assert_eq!(browser.eval(code), *value, "{code}");
    }
}
