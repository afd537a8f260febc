//! PDF files as an agent reads them, and pages printed to one.

use std::path::Path;

use hermes_tests::*;
use serde_json::json;

/// Two pages of text. The first has a blue square and the second a red one.
pub fn sample() -> Vec<u8> {
    let page = |contents| {
        format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents {contents} 0 R/Resources<</Font<</F 7 0 R>>>>>>"
        )
    };
    let stream = |text, color| {
        let operators = format!("BT /F 18 Tf 72 760 Td ({text}) Tj ET {color} rg 72 640 100 100 re f");
        format!("<</Length {}>>\nstream\n{operators}\nendstream", operators.len())
    };
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        "<</Type/Pages/Kids[3 0 R 4 0 R]/Count 2>>".to_owned(),
        page(5),
        page(6),
        stream("First page: <b>total</b> 42", "0 0 1"),
        stream("Second page", "1 0 0"),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".to_owned(),
    ];
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), "xref\n0 8\n0000000000 65535 f \n".to_owned());
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{file}{table}trailer\n<</Size 8/Root 1 0 R>>\nstartxref\n{}\n%%EOF\n", file.len()).into_bytes()
}

pub fn served() -> Answer {
    Answer::new(200, sample()).header("content-type", "application/pdf")
}

/// As Poppler reads it. A form feed ends each page.
pub fn text_of(file: &Path) -> String {
    String::from_utf8(std::process::Command::new("pdftotext").arg(file).arg("-").output().unwrap().stdout).unwrap()
}

#[track_caller]
fn assert_shows_sample(browser: &Browser) {
    let text = eventually("the PDF", || Some(browser.read("text")).filter(|text| text.contains("Page 1")));
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_has(&words, &["Page 1 of 2 First page: <b>total</b> 42 Page 2 of 2 Second page"]);
}

#[test]
fn a_pdf_is_read_by_page() {
    let env = TestEnv::default();
    let browser = env.serve(&[]);
    let opened = browser.open(&env.site.route("/report.pdf", served())).ok();
    assert_eq!(std::fs::read(opened["downloads"][0]["path"].as_str().unwrap()).unwrap(), sample());
    assert_shows_sample(&browser);
    let picture = decode_png(&browser.call("screenshot", json!({})).text("data"));
    assert!(picture.pixels().filter(|pixel| pixel.0 == [0, 0, 255]).count() > 9000);
}

#[test]
fn a_pdfs_policy_says_who_may_frame_it_and_does_not_stop_the_viewer() {
    let env = TestEnv::default();
    let policy = "default-src 'none'; frame-ancestors 'none'";
    let pdf = env.site.route("/report.pdf", served().header("content-security-policy", policy));
    let browser = env.serve(&[]);
    browser.open(&pdf).ok();
    assert_shows_sample(&browser);
    browser.open(&env.other.page(&format!("<iframe src={pdf} onload=report('loaded')></iframe>"))).ok();
    env.other.await_report("loaded");
    assert_lacks(&browser.read("text"), &["First page"]);
}

#[test]
fn a_pdf_comes_from_a_post_a_blob_or_a_file() {
    let env = TestEnv::default();
    env.site.handle("/made", |request| if request.body == "n=1" { served() } else { Answer::new(405, "") });
    env.site.route("/report.pdf", served());
    let page = env.site.page(
        r#"<form method=post action=/made><button name=n value=1>Post</button></form><button onclick="fetch('/report.pdf')
        .then((answer) => answer.blob()).then((blob) => location = window.URL.createObjectURL(blob))">Blob</button>"#,
    );
    let browser = env.serve(&[]);
    for button in ["Post", "Blob"] {
        browser.open(&page).ok();
        browser.click(button).ok();
        assert_shows_sample(&browser);
    }
    browser.open(&page).ok();
    std::fs::write(env.files.join("own.pdf"), sample()).unwrap();
    browser.open(&format!("file://{}/own.pdf", env.files.display())).ok();
    assert_shows_sample(&browser);
}

#[test]
fn a_pdf_is_parsed_by_a_confined_process_and_a_damaged_one_says_so() {
    let env = TestEnv::default();
    let browser = env.serve(&[]);
    browser.open(&env.site.route("/report.pdf", served())).ok();
    let pid = browser.process.id().to_string();
    let found = std::process::Command::new("pgrep").args(["-P", &pid, "-f", "--", "--pdf-process"]).output().unwrap();
    let parser = format!("/proc/{}", String::from_utf8(found.stdout).unwrap().trim());
    assert_has(&std::fs::read_to_string(format!("{parser}/status")).unwrap(), &["Seccomp:\t2", "NoNewPrivs:\t1"]);
    assert_eq!(std::fs::read(format!("{parser}/environ")).unwrap_or_default(), b"");

    let damaged = Answer::new(200, "%PDF-1.4 and no more").header("content-type", "application/pdf");
    browser.open(&env.site.route("/damaged.pdf", damaged)).ok();
    assert_has(&browser.read("text"), &["damaged.pdf cannot be shown"]);
}

#[test]
fn a_page_is_printed_with_its_text() {
    let env = TestEnv::default();
    let lines: String = (1..=120).map(|number| format!("<p>Line {number} of the bill</p>")).collect();
    let browser = env.show(&format!(
        "<style>@media print {{ nav {{ display: none }} }} @media screen {{ h1 {{ display: none }} }}</style>
        <nav>Menu</nav><h1>청구서 Invoice</h1>{lines}"
    ));
    let (file, width) = (env.files.join("bill.pdf"), browser.eval("innerWidth"));
    browser.call("screenshot", json!({"path": file})).ok();
    let text = text_of(&file);
    assert!(text.matches('\x0c').count() > 2, "it has several pages");
    assert_has(&text, &["청구서 Invoice"]);
    assert_lacks(&text, &["Menu"]);
    for number in 1..=120 {
        assert_eq!(text.matches(&format!("Line {number} of the bill")).count(), 1, "line {number}");
    }
    assert_eq!(browser.eval("[innerWidth, matchMedia('print').matches]"), json!([width, false]));
}
