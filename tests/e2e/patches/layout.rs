use super::*;

#[test]
fn deep_flex_and_grid_boxes_are_laid_out() {
    let env = TestEnv::default();
    // If each level doubled the work, this page would never load.
    let nest = |id: &str, first: &str, second: &str| {
        let pair = format!("<div style='{first};padding:1px'><div style='{second};padding:1px'>");
        format!("<section id={id}>{}<p style=margin:0>Deep</p>{}</section>", pair.repeat(24), "</div>".repeat(48))
    };
    let flex = nest("flex", "display:flex", "display:flex;flex-direction:column");
    let browser = show(&env, &(flex + &nest("grid", "display:grid", "display:grid")));
    assert_eq!(browser.eval("[flex.offsetHeight, grid.offsetHeight]"), json!([116, 116]));
    browser.eval("for (const p of document.querySelectorAll('p')) p.style.height = '50px'");
    assert_eq!(browser.eval("[flex.offsetHeight, grid.offsetHeight]"), json!([146, 146]));
}

#[test]
fn a_ratio_sizes_any_box() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<style>section { width: 200px; position: relative } section > * { aspect-ratio: 2 }</style>
        <section><div id=block><div id=child style=height:50%></div></div>
        <div id=tall style=height:30px></div>
        <div id=capped style=max-height:40px></div>
        <div id=full><div style=height:150px></div></div>
        <div id=clipped style=overflow:hidden><div style=height:150px></div></div>
        <div id=padded style=padding:10px;box-sizing:border-box></div>
        <div id=centred style=display:flex;align-items:center><div id=icon style=height:20px;width:20px></div></div>
        <div id=placed style=position:absolute;inset:0></div>
        <div id=changed style=aspect-ratio:auto></div></section>
        <section style=display:flex;align-items:start><div id=item style=flex:1></div><div \
         style=flex:1></div></section>
        <section style=display:flex;flex-direction:column><div id=column></div></section>
        <section style='display:grid;grid-template-columns:1fr 1fr'><div id=cell></div></section>",
    );
    assert_values(
        &browser,
        &[
            ("[block, child, tall, capped].map(size)", json!([[200, 100], [200, 50], [60, 30], [80, 40]])),
            ("[full, clipped, padded, placed].map(size)", json!([[200, 150], [200, 100], [200, 100], [200, 100]])),
            ("place(icon)[1] - place(centred)[1]", json!(40)),
            ("[item, column, cell].map(size)", json!([[100, 50], [200, 100], [100, 50]])),
            ("changed.style.aspectRatio = 4; size(changed)", json!([200, 50])),
        ],
    );
}

#[test]
fn a_field_keeps_its_natural_size_under_a_percentage() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<style>input, textarea { font: inherit; padding: 0; border: 0 }</style>
        <input id=plain size=10><span style=display:inline-block><input id=wide size=10 style=width:100%></span>
        <div style=display:flex;width:50px><input id=squeezed style=width:100%><b style=flex:none;width:20px></b></div>
        <textarea id=area cols=10 rows=3>1\n2\n3\n4\n5</textarea>",
    );
    assert_values(
        &browser,
        &[
            ("[plain, wide, squeezed].map((field) => Math.round(field.offsetWidth / 10))", json!([12, 12, 3])),
            ("area.offsetHeight", json!(60)),
            ("plain.size = 5; area.rows = 4; [plain.offsetWidth, area.offsetHeight]", json!([60, 80])),
        ],
    );
}

#[test]
fn a_percentage_height_in_a_cell_is_of_the_row() {
    let env = TestEnv::default();
    let row = |id: &str, cell: &str| {
        format!("<td style={cell}><div id={id} style=height:50%></div><td><div style=height:80px></div></table>")
    };
    let browser = show(
        &env,
        &format!(
            "<style>td {{ padding: 0 }}</style><table>{}<table style=height:1px>{}<table>{}",
            row("byCell", "height:10px"),
            row("byTable", "color:red"),
            row("byNothing", "color:red")
        ),
    );
    assert_eq!(browser.eval("[byCell, byTable, byNothing].map((box) => box.offsetHeight)"), json!([40, 40, 0]));
}

#[test]
fn header_cells_stick_for_the_length_of_their_table() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<div id=pane style=height:100px;overflow:auto><table style=border-spacing:0>
        <thead><tr><th id=head style='position:sticky;top:0;width:50px;height:20px;padding:0;background:red'></thead>
        <tr><td style='height:300px;padding:0;background:blue'></table><div style=height:500px></div></div>",
    );
    assert_eq!(browser.eval("pane.scrollTop = 150; place(head)"), json!([0, 0]));
    assert_colors(&browser, &[((10, 10), RED), ((10, 30), BLUE)]);
    assert_eq!(browser.eval("pane.scrollTop = 310; place(head)"), json!([0, -10]));
}

#[test]
fn a_block_aligns_its_contents() {
    let env = TestEnv::default();
    let block = |alignment: &str, height: u32| {
        format!("<div style='height:100px;align-content:{alignment}'><p style=margin:0;height:{height}px></div>")
    };
    let blocks = [("center", 20), ("end", 20), ("start", 20), ("center", 120), ("unsafe center", 120)];
    let browser = show(&env, &blocks.map(|(alignment, height)| block(alignment, height)).concat());
    assert_eq!(
        browser.eval("[...document.querySelectorAll('p')].map((p) => place(p)[1] - place(p.parentNode)[1])"),
        json!([40, 80, 0, 0, -10])
    );
}

#[test]
fn containment_isolates_size_layout_and_paint() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<div style='contain:paint;width:20px;height:20px'><div \
         style=width:90px;height:20px;background:red></div></div>
        <div style=contain:layout;height:20px;margin-left:30px><b id=fixed style=position:fixed;top:0;left:0></b></div>
        <div id=sized style='contain:size;contain-intrinsic-size:70px 30px;width:fit-content'>Some long text</div>
        <div id=narrow style=contain:inline-size;width:fit-content>Text</div>
        <div id=skipped style=content-visibility:hidden>Unseen</div>",
    );
    assert_colors(&browser, &[((10, 10), RED), ((30, 10), WHITE)]);
    assert_values(
        &browser,
        &[
            ("place(fixed)", json!([30, 20])),
            ("[size(sized), size(narrow), skipped.offsetHeight]", json!([[70, 30], [0, 20], 0])),
            ("skipped.style.contentVisibility = 'auto'; skipped.offsetHeight", json!(20)),
        ],
    );
}

#[test]
fn container_queries_and_their_units_follow_the_container() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<style>#outer { container: card / inline-size; width: 400px } #inner { container-type: size; width: 50cqw; \
         height: 60px }
        #leaf { width: 10cqw; height: 50cqh; order: 0 }
        @container card (width > 300px) { #leaf { order: 1 } }
        @container (max-width: 150px) { #leaf { z-index: 2 } }</style>
        <div id=outer><div id=inner><div id=leaf></div></div></div>",
    );
    let state = "[size(leaf), style(leaf, 'order'), style(leaf, 'z-index')]";
    assert_eq!(browser.eval(state), json!([[20, 30], "1", "auto"]));
    assert_eq!(browser.eval(&format!("outer.style.width = '200px'; {state}")), json!([[10, 30], "0", "2"]));
    assert_eq!(browser.eval("document.styleSheets[1].cssRules[3].conditionText"), "card (width > 300px)");
}

#[test]
fn scrolling_into_view_leaves_the_margin_and_the_padding() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<div id=pane style=height:200px;overflow:auto;scroll-padding-top:15px><div style=height:500px></div>
        <div id=target style='height:20px;scroll-margin:30px 0 10px'></div><div style=height:500px></div></div>",
    );
    assert_eq!(browser.eval("target.scrollIntoView(); place(target)[1]"), 45);
    assert_eq!(browser.eval("target.scrollIntoView(false); place(target)[1]"), 170);
}

#[test]
fn a_mouse_offset_counts_from_the_target() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<div id=pad style='margin:50px;width:40px;height:20px;border:5px solid' onclick='seen = [event.offsetX, \
         event.offsetY]'></div>",
    );
    browser.call("click", json!({"selector": "#pad"})).ok();
    assert_eq!(browser.eval("seen"), json!([20, 10]));
}

#[test]
fn a_field_can_take_the_size_of_its_text() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<textarea id=memo \
         style='field-sizing:content;width:200px;font:inherit;line-height:30px;padding:0;border:0'>one</textarea>",
    );
    assert_eq!(browser.eval("size(memo)"), json!([200, 30]));
    assert_eq!(browser.eval("memo.value = 'one\\ntwo\\nthree\\nfour'; size(memo)"), json!([200, 120]));
}

#[test]
fn text_beside_an_icon_wraps() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<div style=width:150px><div id=row style=display:inline-flex><b style=width:30px;flex:none></b>one two three \
         four</div></div>",
    );
    assert_eq!(browser.eval("size(row)"), json!([150, 40]));
}

#[test]
fn a_legend_sits_in_the_border() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<fieldset id=box style='margin:0;width:200px;padding:10px;border:4px solid red'>
        <legend id=caption style=padding:0><div style=width:60px;height:20px></div></legend><div \
         id=inside>a</div></fieldset>",
    );
    assert_values(
        &browser,
        &[
            ("[place(caption), size(caption)]", json!([[14, 0], [60, 20]])),
            ("place(inside)", json!([14, 30])),
            ("size(box)", json!([228, 64])),
        ],
    );
    assert_colors(&browser, &[((8, 10), RED), ((40, 10), WHITE), ((100, 10), RED), ((100, 2), WHITE), ((40, 62), RED)]);
}

#[test]
fn a_box_grows_through_display_contents() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<div id=bar style=display:inline-flex><div style=display:contents><div><div id=item \
         style=width:10px></div></div></div></div>",
    );
    assert_values(
        &browser,
        &[("bar.offsetWidth", json!(10)), ("item.style.width = '50px'; bar.offsetWidth", json!(50))],
    );
}

#[test]
fn a_fields_text_is_on_the_baseline() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<style>input, span { font: 20px monospace; border: 0; padding: 9px; display: inline-block }</style>
        <span>Name</span><input value=x><input placeholder=x><input>",
    );
    assert_eq!(
        browser.eval("[...document.querySelectorAll('span, input')].map((box) => place(box)[1])"),
        json!([0, 0, 0, 0])
    );
}

#[test]
fn what_reaches_out_of_its_line_takes_the_pointer() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<div style=margin-top:100px><b><i id=padded style=padding:60px>a</i></b></div>
        <div style=margin-top:200px><b><span style=display:inline-block><div style=height:20px>
        <div id=raised style=float:left;margin-top:-60px;width:50px;height:20px></div></div></span></b></div>
        <div style=margin-top:100px;line-height:0;font-size:80px><b id=tall>a</b></div>",
    );
    let code = "[[20, 50], [20, 170], [20, place(raised)[1] + 10], [20, place(tall)[1] + 10]]
        .map(([x, y]) => document.elementFromPoint(x, y).id)";
    assert_eq!(browser.eval(code), json!(["padded", "padded", "raised", "tall"]));
}

#[test]
fn a_box_between_pixels_is_hit_where_it_is_drawn() {
    let env = TestEnv::default();
    let browser = show(&env, "<p id=dot style='position: absolute; margin: 20.3px; width: 1px; height: 1px'>");
    assert_eq!(browser.eval("[19, 20].map((at) => document.elementFromPoint(at, at).id)"), json!(["", "dot"]));
}
