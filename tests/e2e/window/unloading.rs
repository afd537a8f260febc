//! Idle tabs give up their pages, unless something would be lost.

use hermes_tests::*;
use serde_json::json;

use super::{BLUE, GREEN, RED, User, watching};
use crate::media::serve_clip;

/// Every tab that may be unloaded is, after two seconds in the background.
fn eager_user() -> User {
    let user = User::default();
    std::fs::create_dir(&user.env.profile).unwrap();
    std::fs::write(user.env.profile.join("settings.toml"), "loaded_tabs = 1\nidle_tab_seconds = 2").unwrap();
    user
}

impl User {
    fn open_tab(&self, url: &str) {
        self.keys("ctrl+t");
        self.go(url);
    }

    /// A page that keeps reporting that it is there.
    fn page_named(&self, name: &str, html: &str) -> String {
        let script =
            format!("<script>setInterval(() => report('{name} runs'), 1000); report('{name} loaded')</script>");
        let style = "<style>body { margin: 0; background: #f00 } .box { width: 300px; height: 60px }</style>";
        self.env.site.route(&format!("/{name}"), Answer::page(&format!("{style}<body>{html}{script}")))
    }

    /// The tab that has been idle longest goes first, so the others have had their turn by then.
    fn await_unloading_of_a_newer_tab(&self) {
        let others = self.env.content_processes();
        self.open_tab(&self.env.other.page("<body style=background:#00f>"));
        self.desktop.shows(BLUE);
        let idle = self.env.content_processes().into_iter().find(|process| !others.contains(process)).unwrap();
        self.keys("ctrl+t");
        eventually("the idle page's end", || (!self.env.content_processes().contains(&idle)).then_some(()));
    }

    fn loads_of(&self, path: &str) -> usize {
        self.env.site.requests().iter().filter(|request| request.path == path).count()
    }
}

#[test]
fn an_idle_tab_is_unloaded_and_comes_back_as_it_was() {
    let mut user = eager_user();
    let first = user.env.site.page("<body style=background:#0f0>");
    let html = "<div style=height:5000px></div><script>sessionStorage.visits = 1 + Number(sessionStorage.visits ?? 0)\
                </script>";
    let second = user.env.site.page(&watching(html, "[sessionStorage.visits, scrollY > 4000]"));
    user.start(&[&first]);
    user.desktop.shows(GREEN);
    user.go(&second);
    user.sees("1,false");
    user.click(600, 300);
    user.keys("End");
    user.sees("1,true");

    let processes = user.env.content_processes();
    user.open_tab(&user.env.other.page("<body style=background:#00f>"));
    user.desktop.shows(BLUE);
    eventually("the page's process to end", || {
        let left = user.env.content_processes();
        processes.iter().any(|process| !left.contains(process)).then_some(())
    });
    assert_eq!(user.browser().tabs()[0]["url"], second);

    user.keys("ctrl+1");
    user.sees("2,true");
    user.keys("alt+Left");
    user.desktop.shows(GREEN);
}

#[test]
fn a_tab_stays_loaded_if_something_would_be_lost() {
    let mut user = eager_user();
    serve_clip(&user.env);
    let site = &user.env.site;
    site.route("/frame", Answer::page("<body style=margin:0><input id=a style=width:300px;height:60px>"));
    user.page_named("posted", "");
    let objects = "<script>onbeforeunload = (event) => event.preventDefault()</script>";
    let plays = "<audio id=a src=/clip.webm></audio><div class=box onclick=a.play()></div>\
                 <script>a.ontimeupdate = () => a.currentTime && report('played')</script>";
    let pages = [
        ("typed", user.page_named("typed", "<iframe src=/frame></iframe>")),
        ("filled", user.page_named("filled", "<input id=a><script>a.value = 'restored draft'</script>")),
        ("objects", user.page_named("objects", objects)),
        ("plays", user.page_named("plays", plays)),
        ("posted", user.page_named("form", "<form method=post action=/posted><button class=box></button></form>")),
    ];
    user.start(&[]);
    for (name, url) in &pages {
        user.open_tab(url);
        user.env.site.await_report(&format!("{} loaded", url.rsplit('/').next().unwrap()));
        user.desktop.shows(RED);
        user.click(100, 30);
        match *name {
            "typed" => user.write("draft"),
            "plays" => user.env.site.await_report("played"),
            "posted" => user.env.site.await_report("posted loaded"),
            _ => {}
        }
    }
    user.page_named("popup", "");
    user.open_tab(&user.page_named("opener", "<div class=box onclick=window.open('/popup')></div>"));
    user.env.site.await_report("opener loaded");
    user.desktop.shows(RED);
    user.click(100, 30);
    user.env.site.await_report("popup loaded");
    user.browser().call("tabs", json!({"action": "open", "url": user.page_named("driven", "")})).ok();

    user.await_unloading_of_a_newer_tab();
    let earlier = user.env.site.reports().len();
    for name in pages.iter().map(|(name, _)| *name).chain(["opener", "popup", "driven"]) {
        eventually(name, || user.env.site.reports()[earlier..].contains(&format!("{name} runs")).then_some(()));
        assert_eq!(user.loads_of(&format!("/{name}")), 1, "{name}");
    }
}

#[test]
fn an_opener_stays_loaded_while_its_popup_is_on_its_way() {
    let mut user = eager_user();
    user.env.site.route("/slow", Answer::never());
    user.start(&[&user.page_named("opener", "<div class=box onclick=window.open('/slow')></div>")]);
    user.desktop.shows(RED);
    user.click(100, 30);
    user.env.site.request_for("/slow");

    user.await_unloading_of_a_newer_tab();
    let earlier = user.env.site.reports().len();
    eventually("the opener", || user.env.site.reports()[earlier..].contains(&"opener runs".to_owned()).then_some(()));
    assert_eq!(user.loads_of("/opener"), 1);
}
