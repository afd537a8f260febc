//! What is asked before something is lost, and what is shown when a page does not come.

use hermes_tests::*;

use super::{BLUE, GREEN, RED, User, watching};

const GREEN_PAGE: &str = "<body style=background:#0f0>";

#[test]
fn beforeunload_is_honoured() {
    let mut user = User::at(
        "<input id=field class=box autocomplete=off><script>onbeforeunload = (event) => event.preventDefault()</script>",
        "field.value",
    );
    user.click(100, 30);
    user.write("draft");
    user.sees("draft");
    for keys in ["F5", "ctrl+w", "ctrl+q"] {
        user.keys(keys);
        user.desktop.await_primary_button();
        user.keys("Escape");
        user.desktop.await_no_primary_button();
    }
    user.click(200, 30);
    user.write("s");
    user.sees("drafts");
    user.keys("F5");
    user.desktop.press_primary_button();
    user.sees("");
    // A page that the user has not touched may not hold them.
    user.keys("ctrl+q");
    user.await_exit();
}

#[test]
fn quitting_asks_about_a_running_download() {
    let mut user = User::at("<a class=box href=/big>Get</a>", "''");
    let endless =
        Answer::new(200, vec![0; 4096]).header("content-disposition", "attachment").streamed(2, Ending::Never);
    user.env.site.route("/big", endless);
    user.click(100, 30);
    eventually("the download", || user.downloads().read_dir().ok()?.flatten().next());
    user.act("sleep 0.5 key ctrl+q");
    user.desktop.press_primary_button();
    user.await_exit();
}

#[test]
fn a_popup_needs_a_gesture_or_the_users_leave() {
    let mut user = User::default();
    let popup = user.env.site.page(GREEN_PAGE);
    let html = format!("<script>const opened = open('{popup}')</script>");
    user.start(&[&user.env.site.page(&watching(&html, "opened !== null"))]);
    user.sees("false");
    user.desktop.press_primary_button();
    user.desktop.await_no_primary_button();
    user.await_tabs(1);
    user.keys("F5");
    user.sees("true");
    user.await_tabs(2);
}

#[test]
fn only_the_user_accepts_a_bad_certificate_and_for_one_site() {
    let (mut user, [site, other]) = (User::default(), ["https://localhost", "https://127.0.0.1"].map(Site::start));
    let page = site.page(GREEN_PAGE);
    user.start(&[&page]);
    user.desktop.await_primary_button();
    assert!(site.requests().is_empty());
    let (x, y) = user.desktop.find(ACCENT, 200);
    user.desktop.click(x - 20, y + 38);
    eventually("the page", || {
        user.desktop.click(x, y + 125);
        site.requests().pop()
    });
    user.desktop.shows(GREEN);
    user.go(&other.page(GREEN_PAGE));
    user.desktop.await_primary_button();
    assert!(other.requests().is_empty());
}

#[test]
fn the_address_being_loaded_is_shown_and_an_empty_error_gets_a_page() {
    let user = User::at("<a class=box href=/slow>Slow</a>", "''");
    let slow = user.env.site.route("/slow", Answer::never());
    user.go(&slow);
    user.env.site.request_for("/slow");
    user.keys("ctrl+l ctrl+c");
    user.await_clipboard(&slow);
    user.go(&user.env.site.route("/broken", Answer::new(500, "")));
    user.desktop.await_primary_button();
    user.env.site.route("/broken", Answer::page(GREEN_PAGE));
    user.desktop.press_primary_button();
    user.desktop.shows(GREEN);
}

#[test]
fn tabs_that_open_at_the_start_all_finish_loading() {
    let mut user = User::default();
    let pages: Vec<_> = (0..10).map(|_| user.env.site.page(GREEN_PAGE)).collect();
    user.start(&pages.iter().map(String::as_str).collect::<Vec<_>>());
    user.await_tabs(10);
    for _ in 0..10 {
        user.desktop.shows(GREEN);
        user.keys("ctrl+Tab");
    }
    let strip = || image::imageops::crop_imm(&user.desktop.screenshot(), 0, 0, 1280, 40).to_image();
    eventually("the spinners to stop", || (strip() == strip()).then_some(()));
}

#[test]
fn a_crashed_tab_keeps_its_history() {
    let user = User::at("", "''");
    user.go(&user.env.site.page("<body style=background:#00f>"));
    user.desktop.shows(BLUE);
    user.env.kill(&user.env.content_processes());
    user.desktop.press_primary_button();
    user.desktop.shows(BLUE);
    user.keys("alt+Left");
    user.desktop.shows(RED);
    user.keys("alt+Right");
    user.desktop.shows(BLUE);
}
