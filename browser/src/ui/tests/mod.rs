//! The window's widgets, found and used by their accessible labels. No page is involved.

mod window;

use std::sync::Arc;

use eframe::egui::{self, ImeEvent, Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;
use hermes_agent::engine::{
    Choice, Dialog, DialogKind, Download, DownloadState, Event, Failure, FailureKind, Prompt, PromptId, RequestId,
    Response,
};
use hermes_agent::policy::Mode;
use parking_lot::Mutex;
use serde_json::json;
use window::Window;

#[test]
fn the_address_bar_opens_searches_completes_and_tells_the_truth() {
    let mut window = Window::open();
    window.ui.event(egui::Event::Ime(ImeEvent::Commit("고양이".to_owned())));
    window.press(Modifiers::NONE, Key::Enter);
    window.has_notice("duckduckgo.com/html/?q=%EA%B3%A0%EC%96%91%EC%9D%B4");
    window.arrive("http://shop.example.com/", "Shop");
    window.shows("The connection is not secure");
    window.click("Bookmark this page");
    window.arrive("https://other.example/", "Other");
    window.shows("The connection is secure");
    window.press(Modifiers::COMMAND, Key::L);
    window.write("Search or enter address", "sho");
    window.click("Shop");
    window.has_notice(r#""url":"http://shop.example.com/""#);
}

#[test]
fn tabs_open_close_come_back_and_are_found_among_thirty() {
    let mut window = Window::open();
    for number in 1..=30 {
        window.arrive(&format!("https://site{number}.example/"), &format!("Page {number}."));
        window.click("Open a new tab");
    }
    window.click("List all tabs");
    window.write("Search tabs", "site7.");
    window.click("Page 7.");
    assert_eq!(window.user.view(Default::default()).active_tab().unwrap().title, "Page 7.");
    window.click("Close Page 7.");
    assert_eq!(window.titles()[6], "Page 8.");
    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::T);
    window.has_notice("site7.example");
    window.ui.get_by_label("Page 7.").click_button(egui::PointerButton::Middle);
    window.settle();
    assert_eq!(window.titles().len(), 30);
}

#[test]
fn a_tab_is_dragged_to_another_place() {
    let mut window = Window::open();
    window.arrive("https://a.example/", "First");
    window.click("Open a new tab");
    let [from, to] =
        ["First", "New tab"].map(|label| window.ui.get_by_role_and_label(Role::Tab, label).rect().center());
    window.ui.drag_at(from);
    for share in [0.3, 0.6, 1.0] {
        window.ui.hover_at(from.lerp(to, share));
        window.settle();
    }
    window.ui.drop_at(to);
    window.settle();
    assert_eq!(window.titles(), ["New tab", "First"]);
}

#[test]
fn a_pages_questions_name_its_origin_and_are_answered() {
    let mut window = Window::open();
    window.arrive("https://a.example/", "A");
    let dialog =
        |kind| Prompt::Dialog(Dialog { kind, message: "Sure?".to_owned(), origin: None, suggestion: String::new() });
    let anchor = euclid::rect(10, 10, 80, 20);
    let choices = ["Seoul", "北京"]
        .into_iter()
        .enumerate()
        .map(|(id, label)| Choice { id: Some(id), label: label.to_owned(), enabled: true, selected: id == 0 })
        .collect();
    for (number, (prompt, label, field, button, answer)) in (0..).zip([
        (dialog(DialogKind::Confirm), "https://a.example says", None, "Cancel", r#""Dismiss""#),
        (dialog(DialogKind::Prompt), "Sure?", Some("Your answer"), "OK", r#"{"Text":"typed"}"#),
        (
            dialog(DialogKind::Auth),
            "Sure?",
            Some("Password"),
            "Sign in",
            r#"{"SignIn":{"username":"","password":"typed"}}"#,
        ),
        (
            Prompt::Permission { feature: "notifications".to_owned() },
            "https://a.example asks",
            None,
            "Allow",
            r#""Accept""#,
        ),
        (
            Prompt::Files { multiple: false, extensions: Vec::new() },
            "Choose a file for https://a.example",
            None,
            "Cancel",
            r#""Dismiss""#,
        ),
        (Prompt::Select { anchor, multiple: false, choices }, "Seoul", None, "北京", r#"{"Choices":[1]}"#),
        (Prompt::Color { anchor, rgb: [1, 2, 3] }, "Choose", None, "Choose", r#"{"Color":[1,2,3]}"#),
    ]) {
        window.emit(Event::Prompt { id: PromptId(number), prompt });
        window.shows(label);
        if let Some(field) = field {
            window.write(field, "typed");
        }
        window.click(button);
        window.has_notice(&format!(r#""prompt":{number},"answer":{answer}"#));
    }
}

#[test]
fn composed_text_zoom_and_find_reach_the_page() {
    let mut window = Window::open();
    window.arrive("https://a.example/", "A");
    window
        .emit(Event::TextField(Some(hermes_agent::engine::TextField { area: euclid::rect(0, 0, 80, 20), time: None })));
    window.ui.event(egui::Event::Ime(ImeEvent::Commit("你好".to_owned())));
    window.settle();
    window.has_notice(r#"{"Composition":{"End":"你好"}}"#);
    window.press(Modifiers::COMMAND, Key::Plus);
    window.has_notice(r#""zoom":1.1"#);
    window.click("Reset zoom");
    window.press(Modifiers::COMMAND, Key::F);
    window.write("Find in page", "needle");
    window.has_notice("needle");
}

#[test]
fn a_failure_and_a_crash_say_what_happened_and_offer_another_try() {
    let mut window = Window::open();
    let failure = Failure {
        url: "https://a.example/".parse().unwrap(),
        kind: FailureKind::Certificate,
        cause: "its certificate has expired".to_owned(),
    };
    window.emit(Event::NavigationAnswered(Response::Failed(failure)));
    window.shows("a.example was not loaded: its certificate has expired.");
    window.click("Try again");
    window.has_notice(r#"{"Load":{"url":"https://a.example/""#);
    window.arrive("https://a.example/", "A");
    window.emit(Event::Crashed { reason: "its process ended".to_owned() });
    window.shows("This tab has crashed");
    window.click("Try again");
    window.has_notice("Reload");
}

#[test]
fn bookmarks_downloads_settings_workspaces_and_notes_are_managed() {
    let mut window = Window::open();
    window.arrive("https://a.example/", "A");
    let export = window.dir.path().join("export.html");
    std::fs::write(&export, r#"<DL><DT><H3>Work</H3><DL><DT><A HREF="https://wiki.example/">위키</A></DL></DL>"#)
        .unwrap();
    window.go_to("Bookmarks");
    window.click("Import…");
    window.write("The file's path", export.to_str().unwrap());
    window.click("Open");
    window.click("Remove 위키");
    window.shows("Press the star");

    window.emit(Event::Download(Download {
        id: RequestId(7),
        url: "https://a.example/f".parse().unwrap(),
        path: "f.zip".into(),
        bytes: 5000,
        total: Some(20_000),
        state: DownloadState::Running,
    }));
    window.click("Show downloads");
    window.shows("5 kB of 20 kB");
    window.click("Cancel f.zip");
    window.has_notice(r#"{"CancelDownload":7}"#);

    window.click("Settings");
    for choice in ["Dark", "Naver", "Assist"] {
        window.click(choice);
    }
    assert_eq!(
        window.file("settings.toml"),
        "version = 1\ntheme = \"dark\"\nsearch_engine = \"naver\"\nmode = \"assist\"\n"
    );
    assert_eq!(window.user.view(Default::default()).mode, Mode::Assist);

    window.click("Agent memory");
    window.write("What a new note is about", "size");
    window.click("Add");
    window.write("The note size", "42");
    window.click("Save size");
    assert_eq!(window.user.notes().all().unwrap()["size"], "42");
    window.click("Remove size");
    window.click("Remove size for good");
    assert!(window.user.notes().all().unwrap().is_empty());

    window.click("Workspaces");
    window.write("A name for the open tabs", "trip");
    window.click("Save tabs");
    window.click("Close A");
    window.click("Open trip");
    assert_eq!(window.titles(), ["New tab", "A"]);
}

#[test]
fn logins_are_added_shown_offered_for_filling_and_removed() {
    let mut window = Window::open();
    window.arrive("https://www.a.example.com/", "A");
    window.go_to("Passwords");
    window.click("Add…");
    window.write("Site, such as example.com", "a.example.com");
    window.write("User name", "kim");
    window.click("Save");
    window.shows("The password is empty.");
    window.write("Password", "low tide");
    window.click("Save");
    window.click("Show the password of kim on a.example.com");
    window.shows("low tide");
    window.shows("Fill in a saved login");
    window.click("Remove kim on a.example.com");
    window.click("Remove");
    window.shows("Sign in to a site and save its login");
}

#[test]
fn an_agent_is_named_asked_about_logged_and_stopped() {
    let mut window = Window::open();
    window.arrive("https://a.example/", "A");
    let client = window.gate.connect("Cursor");
    window.runtime.block_on(client.call("browser_console", json!({}))).unwrap();
    window.shows("A, driven by Cursor");

    let asker = client.clone();
    let asking = window.runtime.spawn(async move { asker.call("browser_set_mode", json!({"mode": "auto"})).await });
    window.shows("go up to auto mode");
    while !asking.is_finished() && !window.user.view(Default::default()).questions.is_empty() {
        window.ui.query_all_by_label("Deny").for_each(|deny| deny.click());
        window.settle();
    }
    assert!(window.runtime.block_on(asking).unwrap().unwrap_err().message.contains("said no"));
    window.go_to("Agent activity");
    window.shows("Cursor  browser_set_mode  -  declined  denied");

    window.click("Stop all agents");
    assert!(window.runtime.block_on(client.call("browser_tabs", json!({}))).is_err());
    window.click("Let them go on");
    assert!(window.runtime.block_on(client.call("browser_tabs", json!({}))).is_ok());
    window.click("The bridge is on port 8780");
    window.click("Copy MCP configuration");
    window.shows("Copied");
}

#[test]
fn the_sidebar_begins_with_a_set_up_card_that_tests_before_it_saves() {
    let mut window = Window::open();
    window.click("Show or hide the agent");
    window.write("Model name", "some-model");
    window.click("Test and save");
    window.shows("There is no API key for Anthropic");
    assert!(!window.dir.path().join("settings.toml").exists());
}

#[test]
fn set_up_lists_the_models_and_a_failed_answer_is_retried_and_copied() {
    use axum::http::StatusCode;
    use axum::routing::{get, post};

    let mut window = Window::open();
    let bodies = Arc::<Mutex<Vec<String>>>::default();
    let seen = bodies.clone();
    let answer = move |body: String| async move {
        seen.lock().push(body);
        let status = if seen.lock().len() == 2 { StatusCode::BAD_REQUEST } else { StatusCode::OK };
        (status, format!("data: {}\n\ndata: [DONE]\n\n", json!({"choices": [{"delta": {"content": "Hello there"}}]})))
    };
    let models = || async { json!({"data": [{"id": "small-1"}, {"id": "text-embedding-1"}]}).to_string() };
    let server = axum::Router::new().route("/v1/models", get(models)).route("/v1/chat/completions", post(answer));
    let listener = window.runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let address = format!("{}/v1", listener.local_addr().unwrap());
    window.runtime.spawn(async { axum::serve(listener, server).await });

    window.click("Show or hide the agent");
    window.click("OpenAI-compatible");
    window.write("Address, such as http://localhost:8080/v1", &address);
    window.click("List models");
    window.click("small-1");
    assert!(window.ui.query_by_label_contains("embedding").is_none());
    window.click("Test and save");
    window.write("Ask the agent", "Greet me");
    window.click("Send");
    window.click("Retry");
    window.shows("Hello there");
    window.click("Copy");
    window.shows("Copied");
    let bodies = bodies.lock();
    assert!(bodies[0].contains("browser_click") && bodies[0].contains("small-1"));
    assert_eq!(bodies[2].matches("Greet me").count(), 1);
}
