use hermes_tests::*;
use serde_json::json;

#[test]
fn every_mode_reads() {
    let env = TestEnv::default();
    let prose = format!("<p>{}", "Ferries leave the northern quay on the hour, weather allowing, all year. ".repeat(8));
    let browser = env.show(&format!(
        "<nav><a href=/home>Home page</a></nav><article id=story class='long \
         read'><h1>Ferries</h1>{prose}<h2>Fares</h2>{prose}<table><tr><th>Route<th>Fare<tr><td>Jeju<td>12</\
         table><ul><li>a<li>b<li>c</ul></article>"
    ));
    let markdown = browser.read("markdown");
    assert!(markdown.starts_with("# Ferries\n\nFerries leave"), "{markdown}");
    assert_has(&markdown, &["## Fares", "| Route | Fare |\n| --- | --- |\n| Jeju | 12 |"]);
    assert_lacks(&markdown, &["Home page"]);
    assert_has(&browser.read("text"), &["Home page\nFerries\n", "Jeju\t12"]);
    assert_has(&browser.read("links"), &[&format!("\"Home page\" {}/home [e", env.site.origin)]);
    assert_has(&browser.read("dom"), &["article#story.long.read\n", "li ×3"]);
    for _ in 0..2 {
        assert_has(&browser.read("tree"), &["navigation", "link \"Home page\"", "\"Jeju\""]);
    }
    assert_eq!(
        browser.call("read", json!({"mode": "html", "selector": "nav"})).text("content"),
        "<nav><a href=\"/home\">Home page</a></nav>"
    );
    let controls = browser.call("read", json!({"interactive": true, "geometry": true})).text("content");
    assert!(controls.starts_with("link \"Home page\" box=8,8,") && controls.lines().count() == 1, "{controls}");
}

#[test]
fn a_long_page_comes_in_parts_that_add_up_even_if_it_changes() {
    let env = TestEnv::default();
    let rows: String = (0..1500).map(|row| format!("<tr><td>Row {row} 🇰🇷<td><button>Open</button>")).collect();
    let browser = env.serve(&[]);
    let mut part = browser.open(&env.site.page(&format!("<table>{rows}</table>"))).ok();
    let whole = browser.call("read", json!({"maxChars": 1_000_000})).text("content");
    let found = browser.call("read", json!({"find": "row 1499"})).text("content");
    assert_eq!(found.lines().count(), 4, "the row comes with its table and its button:\n{found}");
    browser.call("read", json!({"path": env.files.join("out/page.txt")})).ok();
    assert_eq!(std::fs::read_to_string(env.files.join("out/page.txt")).unwrap(), whole);

    browser.eval("document.body.remove()");
    let mut joined = String::new();
    loop {
        assert!(part.to_string().chars().count() <= 20_000);
        joined += part["content"].as_str().unwrap();
        let Some(cursor) = part.get("next") else { break };
        part = browser.call("read", json!({"cursor": cursor})).ok();
    }
    assert_eq!(joined, whole);
}

#[test]
fn what_is_not_html_is_read_too() {
    let env = TestEnv::default();
    let browser = env.serve(&[]);
    let korean = [b"<meta charset=euc-kr><p>".as_slice(), &[0xb0, 0xa1, 0xb0, 0xdd]].concat();
    for (kind, body, expected) in [
        ("text/html", korean, "가격"),
        ("application/json", r#"{"city":"서울"}"#.into(), r#"{"city":"서울"}"#),
        ("text/markdown", "# Notes".into(), "# Notes"),
        ("application/xml", "<feed><entry>Headline</entry></feed>".into(), "Headline"),
        ("text/html", r"<body><script>document.write('half \ud83d pair')</script>".into(), "half \u{fffd} pair"),
    ] {
        browser.open(&env.site.route("/any", Answer::new(200, body).header("content-type", kind))).ok();
        assert_has(&browser.read("text"), &[expected]);
    }
}
