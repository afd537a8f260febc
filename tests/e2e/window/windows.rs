//! More windows, pinned tabs, bookmarks, languages, and what is kept across restarts.

use hermes_tests::*;

use super::{BLUE, GREEN, RED, User, watching};

#[test]
fn a_second_window_shares_cookies_and_a_private_one_does_not() {
    let user = User::at("<script>document.cookie = 'who=kim; max-age=999'</script>", "''");
    let page = user
        .env
        .site
        .page(&watching("<script>document.title = 'Second'</script>", "location.search + document.cookie"));
    user.keys("ctrl+n");
    user.desktop.focus("New tab");
    user.go(&format!("{page}?shared"));
    user.sees("?sharedwho=kim");
    assert_eq!(user.desktop.windows("Hermes Browser").len(), 2);
    user.keys("ctrl+shift+w");
    user.await_tabs(1);

    user.desktop.focus("Test page");
    user.keys("ctrl+shift+p");
    user.desktop.focus("private");
    user.go(&format!("{page}?unrecorded"));
    user.sees("?unrecorded");
    user.await_tabs(1);
    user.keys("ctrl+q");
    eventually("its end", || user.env.processes().iter().all(|(_, words)| !words.contains("--private")).then_some(()));
    assert_eq!(user.env.files_holding("unrecorded"), [""; 0]);
}

#[test]
fn size_zoom_pinned_tabs_and_downloads_are_kept() {
    let mut user = User::at("<a class=box download=a.txt href=data:,a>Get</a>", "[innerWidth, devicePixelRatio]");
    user.click(100, 30);
    user.await_file("a.txt");
    user.act(&format!("windowsize {} 1000 700", user.desktop.focus("Hermes Browser")));
    user.keys("ctrl+equal ctrl+equal");
    user.sees("800,1.25");
    user.act("mousemove 100 22 sleep 0.2 click 3");
    user.await_covered(200, 30);
    user.desktop.click(160, 78);
    user.await_color(200, 30, RED);
    user.keys("ctrl+w ctrl+t");
    user.go(&user.env.other.page(&watching("<body style=background:#0f0>", "devicePixelRatio")));
    user.env.other.await_report("1");
    user.keys("ctrl+q");
    user.await_exit();

    std::fs::write(user.env.profile.join("settings.toml"), "restore_tabs = false").unwrap();
    let reported = user.env.site.reports().len();
    user.start(&[]);
    user.keys("ctrl+1");
    user.desktop.shows(RED);
    eventually("a new report", || (user.env.site.reports().len() > reported).then_some(()));
    user.sees("800,1.25");
    // The new zoom makes it write the file again, from what it has read.
    user.keys("ctrl+0");
    user.sees("1000,1");
    user.keys("ctrl+q");
    user.await_exit();
    assert_has(&std::fs::read_to_string(user.env.profile.join("window.json")).unwrap(), &["a.txt"]);
}

#[test]
fn a_bookmark_goes_to_the_bar_where_it_is_edited_and_opened() {
    let user = User::at("", "''");
    let blue = user.env.site.page("<body style=background:#00f>");
    user.keys("ctrl+d");
    user.await_covered(600, 15);
    user.point(50, 15);
    user.act("click 3");
    user.await_covered(150, 60);
    user.click(110, 38);
    user.desktop.await_primary_button();
    user.keys("Tab ctrl+a");
    user.write(&format!("{blue}\n"));
    user.desktop.await_no_primary_button();
    user.click(50, 15);
    user.desktop.shows(BLUE);
    user.keys("ctrl+shift+b");
    user.await_color(600, 15, BLUE);
}

#[test]
fn the_last_row_of_the_menu_is_reached_in_a_small_window() {
    let mut user = User::at("", "innerWidth");
    user.act(&format!("windowsize {} 640 400", user.desktop.focus("Hermes Browser")));
    user.sees("640");
    user.desktop.click(616, 62);
    user.await_covered(500, 200);
    user.point(500, 200);
    user.act("click --repeat 20 --delay 20 5 sleep 1");
    user.desktop.click(500, 368);
    user.await_exit();
}

#[test]
fn the_language_is_the_systems_or_the_settings() {
    let mut user = User::default();
    user.env.set_variable("LANGUAGE", "ko_KR");
    for (settings, title) in [("", "새 탭"), ("language = 'zh'", "新标签页")] {
        std::fs::create_dir_all(&user.env.profile).unwrap();
        std::fs::write(user.env.profile.join("settings.toml"), settings).unwrap();
        user.start(&[]);
        let window = user.desktop.focus("Hermes Browser");
        eventually(title, || {
            user.desktop.output("xdotool", &["getwindowname", &window]).starts_with(title.as_bytes()).then_some(())
        });
        user.go(&user.env.site.page("<body style=background:#0f0>"));
        user.desktop.shows(GREEN);
        user.keys("ctrl+w ctrl+q");
        user.await_exit();
    }
}
