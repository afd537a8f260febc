//! Text fields, rich text and the other controls of a form.

use hermes_tests::*;

use super::{BLUE, RED, TOP, User, watching};

/// The top left corner of what is blue in the page.
fn blue_corner(user: &User) -> Option<(u32, u32)> {
    let screen = user.desktop.screenshot();
    screen.enumerate_pixels().find(|(_, y, pixel)| *y >= TOP && pixel.0 == BLUE).map(|(x, y, _)| (x, y - TOP))
}

#[test]
fn fields_scroll_to_the_caret() {
    let user = User::at(
        "<input id=line class=box style=caret-color:#00f><textarea id=lines class=box></textarea>",
        "[line.value.length, lines.scrollTop > 50]",
    );
    user.click(100, 30);
    user.write(&"wide ".repeat(20));
    user.sees("100,false");
    eventually("the caret at the right edge", || blue_corner(&user).filter(|(x, _)| (280..300).contains(x)));
    user.keys("Home");
    eventually("the caret at the left edge", || blue_corner(&user).filter(|(x, _)| *x < 10));
    user.write("\t1\n2\n3\n4\n5\n6\n7\n8\n9\n");
    user.sees("100,true");
}

#[test]
fn typing_is_undone_and_redone_everywhere() {
    let user = User::at(
        "<input class=box><textarea class=box></textarea><div class=box contenteditable></div>",
        "[...document.querySelectorAll('.box')].map((box) => box.value ?? box.textContent).join('')",
    );
    for y in [30, 90, 150] {
        user.click(100, y);
        user.write("kept");
        user.sees("kept");
        user.keys("ctrl+a BackSpace");
        for (keys, text) in [("ctrl+z", "kept"), ("ctrl+shift+z", ""), ("ctrl+z", "kept"), ("ctrl+y", "")] {
            user.keys(keys);
            user.sees(text);
        }
    }
    user.keys("ctrl+l BackSpace ctrl+z ctrl+a ctrl+c");
    user.await_clipboard(&format!("{}/page0", user.env.site.origin));
}

#[test]
fn the_caret_is_drawn_and_moves_by_lines() {
    let user = User::at(
        "<div id=rich contenteditable style='width:130px;outline:0;caret-color:#00f'>one two three four five six</div>",
        "rich.textContent.replaceAll('\\u00a0', ' ')",
    );
    user.click(38, 15);
    eventually("the caret after one", || blue_corner(&user).filter(|(x, y)| (34..39).contains(x) && *y < 30));
    user.keys("Down");
    eventually("the caret a line lower", || blue_corner(&user).filter(|(x, y)| (34..39).contains(x) && *y >= 30));
    user.keys("Home shift+ctrl+Right ctrl+c Down End ctrl+v");
    user.sees("one two three four five sixthree");
}

#[test]
fn dates_and_times_are_picked() {
    let user = User::at(
        "<input class=box type=date value=2026-03-04><input class=box type=time value=09:30>
        <script>let changed; onchange = (event) => changed = event.target.value</script>",
        "changed",
    );
    user.click(200, 30);
    user.await_covered(100, 280);
    // The second day of the third row.
    user.click(57, 195);
    user.sees("2026-03-10");
    user.await_color(100, 280, RED);
    user.click(200, 90);
    user.await_covered(100, 280);
    user.click(57, 227);
    user.sees("13:30");
    user.click(125, 310);
    user.sees("13:15");
}

#[test]
fn sliders_move() {
    let user = User::at(
        "<input id=slider class=box type=range max=10 value=0 onchange=changes++><script>let changes = 0</script>",
        "[slider.value, changes]",
    );
    user.drag((8, 30), (150, 200));
    user.sees("5,1");
    user.click(295, 30);
    user.sees("10,2");
    user.keys("Left");
    user.sees("9,3");
}

#[test]
fn a_failed_validation_shows_its_message() {
    let user = User::at(
        "<form><input id=a class=box required><button class=box>Send</button></form>",
        "document.activeElement.id",
    );
    user.click(100, 90);
    user.sees("a");
    let has_bubble = || user.desktop.screenshot()[(150, 70 + TOP)].0 == [255; 3];
    eventually("the message", || has_bubble().then_some(()));
    user.write("x");
    eventually("the message to go", || (!has_bubble()).then_some(()));
}

#[test]
fn lists_open_in_place() {
    let html = "<select id=list class=box style=margin:100px><option>One<option>Two</select>";
    for is_zoom in [false, true] {
        let mut user = User::default();
        user.env.set_variable("WINIT_X11_SCALE_FACTOR", if is_zoom { "1" } else { "2" });
        user.start(&[&user.env.site.page(&watching(html, "[devicePixelRatio, list.value]"))]);
        user.desktop.shows(RED);
        if is_zoom {
            user.keys(&["ctrl+equal"; 5].join(" "));
        }
        user.sees("2,One");
        // At twice the scale the toolbar is twice as high too.
        let below = if is_zoom { 320 } else { 320 + TOP };
        user.await_covered(700, below - 20);
        user.click(300, below - 40);
        user.await_covered(300, below + 30);
        user.keys("Down Return");
        user.sees("2,Two");
        user.point(700, 120);
        user.act("click 3");
        user.await_covered(900, 150);
        user.await_color(500, 150, RED);
    }
}

#[test]
fn autofocus_takes_the_keyboard_and_space_follows_no_link() {
    let user = User::at(
        "<input autofocus hidden><input id=field autofocus><a href=/next>Next</a><div style=height:3000px></div>",
        "[field.value, scrollY > 0]",
    );
    user.write("kim\t ");
    user.sees("kim,true");
}
