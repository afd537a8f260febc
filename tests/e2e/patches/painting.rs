use super::*;

#[test]
fn a_mask_shows_a_box_through_its_layers() {
    let env = TestEnv::default();
    let icon = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 2 2'><rect width='1' height='2'/></svg>";
    let browser = show(
        &env,
        &format!(
            r#"<style>div {{ width: 40px; height: 40px; background: red }}</style>
            <div id=icon style="-webkit-mask: url(&quot;data:image/svg+xml,{icon}&quot;)
                center / contain no-repeat"></div>
            <div style="mask-image: linear-gradient(black 50%, transparent 50%)"></div>
            <div style="mask: linear-gradient(black 0 0) content-box exclude, linear-gradient(black 0 0);
            padding: 10px; box-sizing: border-box"></div>"#
        ),
    );
    eventually("the icon", || (picture(&browser)[(10, 20)].0 == RED).then_some(()));
    assert_colors(
        &browser,
        &[((30, 20), WHITE), ((20, 50), RED), ((20, 70), WHITE), ((5, 100), RED), ((20, 100), WHITE)],
    );
    browser.eval("icon.style.mask = 'none'");
    assert_colors(&browser, &[((30, 20), RED)]);
}

#[test]
fn a_background_is_clipped_to_text() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<div style='font-size:100px;line-height:100px;background:linear-gradient(red,red);background-clip:text;\
         -webkit-text-fill-color:transparent'>█ █</div>",
    );
    assert_colors(&browser, &[((30, 50), RED), ((90, 50), WHITE), ((150, 50), RED), ((400, 50), WHITE)]);
}

#[test]
fn a_backdrop_filter_changes_what_is_behind() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<div style=height:100px;background:blue></div>
        <div \
         style='position:absolute;top:0;width:100px;height:100px;border-radius:50%;backdrop-filter:invert(1)'></div>",
    );
    assert_colors(&browser, &[((50, 50), [255, 255, 0]), ((3, 3), BLUE), ((150, 50), BLUE)]);
}

#[test]
fn a_polygon_clips_paint_and_the_pointer() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<div id=corner style='width:100px;height:100px;background:red;clip-path:polygon(0 0,100% 0,0 100%)'></div>",
    );
    assert_colors(&browser, &[((20, 20), RED), ((80, 80), WHITE)]);
    assert_eq!(browser.eval("[20, 80].map((at) => document.elementFromPoint(at, at) == corner)"), json!([true, false]));
}

#[test]
fn appearance_none_takes_the_native_look_away() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<style>input, select { display: block; margin: 0; width: 40px; height: 40px; border: 0; background: lime; \
         color: black }</style>
        <input type=checkbox checked style=appearance:none><input type=radio checked style=appearance:none>
        <select style=appearance:none;border-radius:0></select><input type=checkbox><select></select>",
    );
    let picture = picture(&browser);
    assert_eq!(count(&part(&picture, [0, 0, 40, 120]), LIME), 40 * 120);
    assert_eq!(count(&part(&picture, [0, 120, 40, 40]), LIME), 0, "a native box ignores the page's background");
    assert_ne!(picture[(0, 140)].0, WHITE, "and keeps its border");
}

#[test]
fn a_canvas_that_began_empty_is_drawn() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<canvas id=canvas width=0 height=0></canvas><script>const pen = canvas.getContext('2d'); pen.clearRect(0, 0, \
         1, 1);
        const frame = () => new Promise(requestAnimationFrame)</script>",
    );
    browser.eval(
        "await frame(); await frame(); canvas.width = canvas.height = 40; pen.fillRect(0, 0, 40, 40); await frame(); \
         await frame()",
    );
    assert_colors(&browser, &[((20, 20), BLACK)]);
}

#[test]
fn controls_take_the_accent_color() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<style>body { accent-color: red } input, progress { display: block; box-sizing: border-box; margin: 0; \
         width: 40px; height: 40px }</style>
        <input type=checkbox checked><input type=radio checked><input type=range><progress value=1></progress>",
    );
    assert_colors(&browser, &[((6, 6), RED), ((20, 60), RED), ((20, 100), RED), ((20, 140), RED)]);
}

#[test]
fn a_meter_shows_its_value() {
    let env = TestEnv::default();
    let picture = picture(&show(&env, "<meter value=0.5 style=display:block;width:100px;height:20px></meter>"));
    let is_green = |x| picture[(x, 14)][1] > picture[(x, 14)][2] + 40;
    assert_eq!([is_green(25), is_green(75)], [true, false]);
}

#[test]
fn a_box_blends_with_the_page_background() {
    let env = TestEnv::default();
    // The fault shows only on a page that also has a scroll container.
    let browser = show(
        &env,
        "<style>body { background: white }</style><div \
         style=height:40px;background:yellow;mix-blend-mode:difference></div>
        <p style=overflow:hidden;height:9px>a</p>",
    );
    assert_colors(&browser, &[((20, 20), BLUE)]);
}

#[test]
fn a_slider_with_no_appearance_takes_the_styles_of_its_parts() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<style>input { appearance: none; display: block; margin: 0; width: 200px; height: 20px; background: blue }
        input::-moz-range-thumb { width: 20px; height: 20px; background: red }</style><input type=range>",
    );
    assert_colors(&browser, &[((40, 10), BLUE), ((100, 10), RED), ((160, 10), BLUE)]);
}

#[test]
fn a_mask_layer_has_the_rounded_corners_of_its_box() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<div style='width:80px;height:80px;padding:10px;border-radius:50%;background:red;
        mask:linear-gradient(#000 0 0) content-box exclude, linear-gradient(#000 0 0)'></div>",
    );
    assert_colors(&browser, &[((50, 5), RED), ((18, 18), RED), ((50, 50), WHITE)]);
}

#[test]
fn image_data_replaces_the_pixels_where_it_is_put() {
    let env = TestEnv::default();
    let browser = show(&env, "<canvas id=board width=5 height=2></canvas>");
    let code = "const pen = board.getContext('2d');
        pen.fillStyle = 'lime';
        pen.fillRect(0, 0, 5, 2);
        const pixels = [9, 9, 9, 255, 255, 0, 0, 255, 0, 0, 0, 0, 0, 0, 255, 255];
        pen.putImageData(new ImageData(Uint8ClampedArray.from(pixels), 4), 0, 1, 1, 0, 3, 1);
        return [...pen.getImageData(0, 1, 5, 1).data].join()";
    assert_eq!(browser.eval(code), "0,255,0,255,255,0,0,255,0,0,0,0,0,0,255,255,0,255,0,255");
}

#[test]
fn an_offscreen_canvas_measures_text_in_its_font() {
    let env = TestEnv::default();
    let browser = show(&env, "<canvas id=board></canvas>");
    let code = "[board, new OffscreenCanvas(9, 9)].map((canvas) =>
        Math.round(Object.assign(canvas.getContext('2d'), { font: '50px DejaVu Sans Mono' }).measureText('W').width))";
    assert_eq!(browser.eval(code), json!([30, 30]));
}

#[test]
fn text_metrics_tell_the_font_from_its_letters() {
    let env = TestEnv::default();
    let browser = show(&env, "<canvas id=board></canvas>");
    let code = "const pen = Object.assign(board.getContext('2d'), { font: '100px DejaVu Sans Mono' });
        const [dot, tall] = ['.', 'W'].map((text) => pen.measureText(text));
        [dot.fontBoundingBoxAscent === tall.fontBoundingBoxAscent, dot.actualBoundingBoxAscent < 30, tall.fontBoundingBoxDescent > 20]";
    assert_eq!(browser.eval(code), json!([true, true, true]));
}

#[test]
fn layers_that_scroll_apart_are_put_together() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<body style=background:red><div style=height:600px></div><div style=height:3000px;background:blue></div>
        <div style='position:fixed;top:0;width:100px;height:300px;background:rgb(0 255 0/.2)'></div>
        <div id=pane style='position:fixed;top:0;left:200px;width:200px;height:200px;overflow:auto;border-radius:50px'>
        <div style=height:600px;background:black></div><div id=end style=height:600px;background:lime></div></div>",
    );
    assert_colors(&browser, &[((50, 150), [204, 51, 0]), ((300, 150), BLACK), ((203, 3), RED), ((1100, 650), BLUE)]);
    browser.eval("scrollTo(0, 500); pane.scrollTop = 500");
    assert_colors(
        &browser,
        &[
            ((50, 150), [0, 51, 204]),
            ((1100, 99), RED),
            ((1100, 100), BLUE),
            ((300, 99), BLACK),
            ((300, 100), LIME),
            ((203, 196), BLUE),
            ((230, 170), LIME),
        ],
    );
    browser.eval("end.innerHTML = '<div style=width:110px;height:20px;background:white></div>'");
    assert_colors(&browser, &[((300, 110), WHITE), ((320, 110), LIME), ((300, 99), BLACK)]);
}
