use super::*;

#[test]
fn list_items_are_numbered() {
    let env = TestEnv::default();
    let lists = [
        ("<ol><li><li></ol>", "1.|2."),
        ("<ol start=9 type=a><li><li value=27></ol>", "i.|aa."),
        ("<ol reversed type=I><li><li><li><li></ol>", "IV.|III.|II.|I."),
        ("<ol><li><ol><li><li></ol><li></ol>", "1.|1.|2.|2."),
        ("<ol id=changing style=list-style-type:decimal-leading-zero><li><li></ol>", "05.|06.|07."),
    ];
    let rows = lists.map(|(list, expected)| {
        let items: String =
            expected.split('|').map(|marker| format!(r#"<li style='list-style-type:"{marker} "'>"#)).collect();
        format!("<div>{list}</div><div><ol>{items}</ol></div>")
    });
    let browser = show(
        &env,
        &format!(
            "<style>div {{ height: 30px }} ol {{ display: inline-flex; margin: 0; padding: 0; vertical-align: top; \
             list-style-position: inside; white-space: pre }}</style>{}",
            rows.concat()
        ),
    );
    browser.eval("changing.start = 5; changing.prepend(document.createElement('li'))");
    assert_rows_match(&browser, 5, 30);
}

#[test]
fn counters_are_scoped_and_follow_changes() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        r#"<style>div { height: 30px } b { counter-reset: n; font: inherit } i { counter-increment: n; font: inherit }
        i::before { content: counters(n, ".") "_" } u { text-decoration: none } u::before {
        content: counter(n, lower-roman) }</style>
        <div><b><i></i><i><b><i></i><i
        style="counter-set: n 7"></i></b></i><i></i><u></u></b></div><div>1_2_2.1_2.7_3_iii</div>
        <div><b><i id=first></i><i style=display:none></i><i></i><u></u></b></div><div>1_i</div>"#,
    );
    browser.eval("first.remove()");
    assert_rows_match(&browser, 2, 30);
}

#[test]
fn overflowing_text_ends_in_an_ellipsis() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<style>div { width: 80px; height: 30px; overflow: hidden; white-space: nowrap; text-overflow: ellipsis \
         }</style>
        <div id=long>abcdefghijk</div><div>abcde…</div>
        <div>ab<span>cdefg</span>hijk</div><div>abcde…</div>
        <div id=widened>abcdefghijk</div><div style=width:auto>abcdefghijk</div>",
    );
    browser.eval("widened.style.width = '300px'");
    assert_rows_match(&browser, 3, 30);
    assert_eq!(browser.eval("long.scrollWidth > long.clientWidth"), true);
}

#[test]
fn lines_are_clamped() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<style>div { width: 80px; height: 60px } p { margin: 0 }
        section { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; overflow: hidden }</style>
        <div><section id=clamped>one two three four</section></div><div>one<br>two…</div>
        <div><section><p>one<p>two<p>three</section></div><div>one<br>two…</div>
        <div><section>one two</section></div><div>one<br>two</div>",
    );
    assert_rows_match(&browser, 3, 60);
    assert_eq!(browser.eval("[clamped.offsetHeight, clamped.scrollHeight >= 80]"), json!([40, true]));
    assert_eq!(browser.eval("clamped.style.webkitLineClamp = 'none'; clamped.offsetHeight"), 80);
}

#[test]
fn cjk_punctuation_falls_back_to_a_cjk_font() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<span id=fallback>。、「」</span><br><span id=named style=\"font-family:'Noto Sans CJK SC'\">。、「」</span>",
    );
    assert_eq!(browser.eval("[fallback.offsetWidth, named.offsetWidth]"), json!([80, 80]));
}

#[test]
fn a_font_without_italics_is_slanted() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<style>div { font: 40px/60px 'Noto Sans CJK SC' }</style><div>中</div><div style=font-style:italic>中</div>",
    );
    let picture = picture(&browser);
    assert!(part(&picture, [0, 0, 60, 60]) != part(&picture, [0, 60, 60, 60]));
}

#[test]
fn an_underline_is_drawn_at_its_offset() {
    let env = TestEnv::default();
    let browser = show(&env, "<u style='text-decoration:underline 4px red;text-underline-offset:1em'>text</u>");
    // The baseline is 17 pixels down.
    assert_colors(&browser, &[((20, 20), WHITE), ((20, 39), RED)]);
}

#[test]
fn text_is_stroked() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<div style='margin:20px;font-size:100px;line-height:100px;color:transparent;-webkit-text-stroke:8px \
         red'>█</div>",
    );
    assert_colors(&browser, &[((20, 70), RED), ((50, 70), WHITE), ((80, 70), RED)]);
}

#[test]
fn lines_are_balanced_or_not_wrapped() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<style>div { width: 300px; height: 40px; text-align: center }</style>
        <div style=text-wrap:balance>aaa ccc eee mmm nnn ooo rrr sss</div><div>aaa ccc eee mmm<br>nnn ooo rrr sss</div>
        <div style=text-wrap:nowrap>aaa ccc eee mmm nnn ooo rrr</div><div style=white-space:pre>aaa ccc eee mmm nnn \
         ooo rrr</div>",
    );
    assert_rows_match(&browser, 2, 40);
}

#[test]
fn a_formula_has_its_parts_in_their_places() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<math><semantics><mrow><mfrac><mn id=above>1</mn><mn id=below>2</mn></mfrac><msup><mn id=base>3</mn><mn \
         id=power>4</mn></msup></mrow>
        <annotation id=source>TeX</annotation></semantics></math><script>const box = (id) => \
         document.getElementById(id).getBoundingClientRect()</script>",
    );
    assert_values(
        &browser,
        &[
            ("box('above').x == box('below').x && box('above').bottom <= box('below').top", json!(true)),
            ("box('power').bottom < box('base').bottom && box('power').height < box('base').height", json!(true)),
            ("box('source').width", json!(0)),
        ],
    );
}

#[test]
fn common_families_have_substitutes() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<style>div { height: 40px; line-height: 40px }</style>
        <div style=font-family:Helvetica>Hamburg</div><div style=\"font-family:'Liberation Sans'\">Hamburg</div>
        <div style=font-family:Courier>Hamburg</div><div style=\"font-family:'Liberation Mono'\">Hamburg</div>",
    );
    assert_rows_match(&browser, 2, 40);
}

#[test]
fn a_field_that_is_not_focused_ends_with_an_ellipsis() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<style>input { display: block; width: 100px; height: 40px; font: inherit; border: 0; padding: 0 }</style>
        <input style=text-overflow:ellipsis value=abcdefhiklmno><input value=abcdefh…>",
    );
    assert_rows_match(&browser, 1, 40);
}
