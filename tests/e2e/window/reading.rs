//! Scrolling, selecting, finding and saving.

use std::os::unix::fs::PermissionsExt;

use hermes_tests::*;

use super::{BLUE, RED, TOP, User, watching};

#[test]
fn scrollbars_are_drawn_and_dragged() {
    let user = User::at(
        "<div id=pane style='width:300px;height:200px;overflow:auto'><div style='width:900px;height:800px'></div></div>
        <div style=height:3000px></div>",
        "[scrollY > 800, pane.scrollTop > 300, pane.scrollLeft > 200]",
    );
    for (x, y) in [(1274, 60), (294, 25), (40, 194)] {
        user.await_covered(x, y);
    }
    user.drag((294, 25), (294, 125));
    user.sees("false,true,false");
    user.await_color(294, 25, RED);
    user.await_covered(294, 125);
    user.drag((40, 194), (140, 194));
    user.sees("false,true,true");
    user.drag((1274, 60), (1200, 300));
    user.sees("true,true,true");
    user.await_covered(1274, 300);
}

#[test]
fn scroll_and_forms_come_back() {
    let user = User::at(
        "<input id=field class=box><input id=tick type=checkbox class=box><input id=secret type=password class=box>
        <div style=height:3000px></div>",
        "[field.value, tick.checked, secret.value, scrollY > 2000, performance.getEntriesByType('navigation').length]",
    );
    user.click(100, 30);
    user.write("draft\t \tlow tide");
    user.click(800, 400);
    user.keys("End");
    user.sees("draft,true,low tide,true,1");
    user.keys("F5");
    user.sees("draft,true,,true,1");

    // Far enough for the engine to drop the document.
    for step in 0..4 {
        user.go(&user.env.site.page(&watching("", &step.to_string())));
        user.sees(&step.to_string());
    }
    for step in ["2", "1", "0", "draft,true,,true,1"] {
        user.keys("alt+Left");
        user.sees(step);
    }
}

#[test]
fn the_mouse_selects_and_a_copy_keeps_paragraphs() {
    let user = User::at("<p>alpha beta gamma</p><p>delta<br>epsilon</p>", "String(getSelection()).trim()");
    user.point(90, 15);
    user.act("click --repeat 2 --delay 60 1");
    user.sees("beta");
    user.point(20, 15);
    user.act("sleep 0.6 click --repeat 3 --delay 60 1");
    user.sees("alpha beta gamma");
    user.click(800, 400);
    user.sees("");
    user.drag((133, 15), (200, 75));
    user.sees("gamma\n\ndelta\nepsilon");
    user.keys("ctrl+c");
    user.await_clipboard("gamma\n\ndelta\nepsilon");
}

#[test]
fn find_marks_every_match() {
    let user = User::at(
        "<p id=a>a cat</p><p id=b>a Cat</p><p id=c>a c<b>at</b></p><p>a dog</p>",
        "getSelection().anchorNode?.parentElement.closest('p')?.id",
    );
    user.keys("ctrl+f");
    user.await_covered(1100, 25);
    user.write("cat");
    user.sees("a");
    for y in [5, 35, 65] {
        user.await_covered(50, y);
    }
    user.await_color(50, 95, RED);
    for (keys, found) in [("F3", "b"), ("F3", "c"), ("shift+F3", "b")] {
        user.keys(keys);
        user.sees(found);
    }
    user.keys("Escape");
    user.await_color(50, 5, RED);
}

#[test]
fn a_page_may_take_the_keys_for_find_and_save() {
    let user = User::at(
        "<script>let taken = ''; onkeydown = (event) => { if (event.key == 's') event.preventDefault(), taken = 's' }</script>",
        "taken",
    );
    user.keys("ctrl+s ctrl+f");
    user.sees("s");
    user.await_covered(1100, 25);
    user.desktop.await_no_primary_button();
}

#[test]
fn a_title_is_a_tooltip() {
    let user = User::at("<div class=box title='What this box is for'><b>Box</b></div>", "''");
    user.point(20, 15);
    user.await_covered(60, 50);
    user.point(600, 400);
    user.await_color(60, 50, RED);
}

#[test]
fn images_and_links_are_saved_and_copied() {
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(60, 60, BLUE.into()).write_to(&mut png, image::ImageFormat::Png).unwrap();
    let mut user = User::default();
    user.env.site.route("/blue.png", Answer::new(200, png.get_ref().clone()).header("content-type", "image/png"));
    user.env.site.route("/notes.txt", Answer::new(200, "notes").header("content-type", "text/plain"));
    user.start(&[&user
        .env
        .site
        .page(&watching("<img class=box src=/blue.png><a class=box href=/notes.txt>Notes</a>", "''"))]);
    user.await_color(20, 20, BLUE);
    let choose = |y, row: &str| {
        user.await_color(400, y + 30, RED);
        user.point(290, y);
        user.act("click 3");
        user.await_covered(400, y + 30);
        user.write(&format!("{row}\n"));
    };
    choose(30, "copy image");
    let copied = eventually("a picture on the clipboard", || {
        image::load_from_memory(&user.desktop.output("xclip", &["-selection", "clipboard", "-t", "image/png", "-o"]))
            .ok()
    });
    assert_eq!(copied.into_rgb8()[(59, 59)].0, BLUE);
    choose(30, "save image");
    assert_eq!(user.await_file("blue.png"), *png.get_ref());
    choose(90, "save link");
    assert_eq!(user.await_file("notes.txt"), b"notes");
    assert_eq!(user.desktop.screenshot()[(20, 20 + TOP)].0, BLUE, "the page stays");
}

#[test]
fn a_mail_link_goes_to_the_mail_program_only_when_it_is_clicked() {
    let mut user = User::default();
    let opener = user.env.dir.join("xdg-open");
    std::fs::write(&opener, "#!/bin/sh\nmkdir -p profile/downloads; echo \"$1\" >> profile/downloads/mail").unwrap();
    std::fs::set_permissions(&opener, std::fs::Permissions::from_mode(0o755)).unwrap();
    user.env.set_variable("PATH", &format!("{}:/usr/bin:/bin", user.env.dir.display()));
    let html = "<a class=box href='mailto:kim@example.com?subject=Hi'>Write</a>
        <body onload=\"location = 'mailto:unasked@example.com'\">";
    user.start(&[&user.env.site.page(&watching(html, "document.readyState"))]);
    user.sees("complete");
    user.desktop.shows(RED);
    user.click(100, 30);
    assert_eq!(user.await_file("mail"), b"mailto:kim@example.com?subject=Hi\n");
}
