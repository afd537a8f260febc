use std::path::{Path, PathBuf};

use hermes_tests::*;
use serde_json::json;

fn attachment(body: impl Into<Vec<u8>>) -> Answer {
    Answer::new(200, body).header("content-disposition", "attachment; filename=r.bin")
}

fn names_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn every_kind_of_download_arrives_whole_and_once() {
    TestEnv::over_http_and_https(|env, site, browser| {
        site.handle("/file", |request| attachment(format!("file{}", request.body)));
        site.route("/hop", Answer::redirect("/file"));
        site.route("/shown", Answer::new(200, "text").header("content-type", "text/plain"));
        let page = Answer::page(
            r#"<a href=/hop>Redirect</a><form action=/file method=post><button name=n value=1>Post</button></form><a
                href=/shown download=named.txt>Named</a>
            <a href="data:text/csv,a%2Cb" download=d.csv>Data</a><button onclick="const a = document.createElement('a');
            a.href = window.URL.createObjectURL(new Blob(['x'.repeat(1e6)])); a.download = '../b.txt'; a.click();
            window.URL.revokeObjectURL(a.href)">Blob</button>"#,
        );
        let url = site.route("/", page.header("content-security-policy", "connect-src 'none'"));
        browser.open(&url).ok();
        let big = "x".repeat(1_000_000);
        for (text, name, content) in [
            ("Redirect", "r.bin", "file"),
            ("Post", "r (1).bin", "filen=1"),
            ("Named", "named.txt", "text"),
            ("Data", "d.csv", "a,b"),
            ("Blob", "b.txt", &big),
        ] {
            let result = browser.click(text).ok();
            let path = env.profile.join("downloads").join(name);
            assert_eq!(
                (&result["downloads"], &result["url"]),
                (&json!([{"path": path, "bytes": content.len()}]), &json!(url)),
                "{text}"
            );
            assert!(std::fs::read_to_string(path).unwrap() == content, "{text}");
        }
        assert_eq!(site.requests().iter().filter(|request| request.path == "/file").count(), 2);

        browser.call("policy", json!({"action": "downloads.set", "downloadPath": env.dir})).fails("denied", "--files");
        browser.call("policy", json!({"action": "downloads.set", "downloadPath": env.files.join("new")})).ok();
        browser.click("Data").ok();
        assert_eq!(names_in(&env.files.join("new")), ["d.csv"]);
    });
}

#[test]
fn a_broken_transfer_is_reported_and_leaves_no_file() {
    TestEnv::over_http_and_https(|env, site, browser| {
        site.route("/file", attachment("part").streamed(3, Ending::Broken));
        browser.open(&site.page("<a href=/file>Get</a>")).ok();
        let result = browser.click("Get").ok();
        assert!(result["downloads"].is_null());
        assert_has(&result["warnings"].to_string(), &["failed and left no file"]);
        assert_eq!(names_in(&env.profile.join("downloads")), [""; 0]);
    });
}

#[test]
fn a_large_download_goes_to_disk_as_it_comes() {
    let env = TestEnv::default();
    let browser = env.show("<a href=/file>Get</a>");
    env.site.route("/file", attachment(vec![7; 1 << 20]).streamed(32, Ending::Never));
    assert_has(&browser.call("click", json!({"text": "Get", "timeoutMs": 500})).text("warnings"), &["still running"]);
    let partial: PathBuf = eventually("all that was sent to be on disk", || {
        env.profile
            .join("downloads")
            .read_dir()
            .unwrap()
            .flatten()
            .find(|file| file.metadata().unwrap().len() == 32 << 20)
            .map(|file| file.path())
    });
    assert_eq!(partial.extension().unwrap(), "part");
}
