//! A PDF in a tab, and printing to one.

use hermes_tests::*;

use super::{BLUE, RED, User, watching};
use crate::pdf::{sample, served, text_of};

#[test]
fn a_pdf_is_zoomed_searched_and_saved() {
    let mut user = User::default();
    user.start(&[&user.env.site.route("/report.pdf", served())]);
    let corner = user.desktop.find(BLUE, 2000);
    assert_eq!(user.downloads().read_dir().into_iter().flatten().count(), 0, "looking saves nothing");
    user.keys("ctrl+equal ctrl+equal");
    eventually("a larger page", || (user.desktop.find(BLUE, 2000).1 > corner.1 + 20).then_some(()));
    user.keys("ctrl+f");
    user.write("second");
    user.desktop.find(RED, 2000);
    user.keys("ctrl+s");
    assert_eq!(user.await_file("report.pdf"), sample());
}

#[test]
fn a_page_is_printed_by_its_key_and_by_its_own_button() {
    let mut user = User::default();
    let html = "<button class=box onclick=\"document.title = 'Receipt'; print()\">Total 42</button>";
    user.start(&[&user.env.site.page(&watching(html, "''"))]);
    user.desktop.shows(RED);
    user.keys("ctrl+p");
    user.desktop.press_primary_button();
    user.await_file("Test page.pdf");
    user.await_color(1200, 300, RED);
    user.click(100, 30);
    user.desktop.press_primary_button();
    user.await_file("Receipt.pdf");
    assert_has(&text_of(&user.downloads().join("Receipt.pdf")), &["Total 42"]);
}
