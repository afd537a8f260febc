use hermes_tests::*;
use serde_json::{Value, json};

fn skill(browser: &Browser, action: &str, inputs: Value) -> Reply {
    browser.call("skill", json!({"action": action, "name": "book", "inputs": inputs}))
}

#[test]
fn a_skill_survives_a_new_layout_and_stops_where_it_no_longer_fits() {
    let env = TestEnv::default();
    let row = |city: &str| {
        format!(r#"<li>{city} <button onclick="report('booked {city} for ' + who.value + size.value)">Pick</button>"#)
    };
    let form = "<label>Name <input id=who></label><label>Size <select id=size><option>S<option>L</select></label>";
    let page = |html: String| env.site.route("/", Answer::page(&html));
    let url = page(format!("{form}<ul>{}{}</ul>", row("Seoul"), row("Busan")));
    let browser = env.serve(&[]);
    skill(&browser, "save", json!({})).fails("not_found", "record");
    skill(&browser, "record", json!({})).ok();
    browser.open(&url).ok();
    browser
        .call(
            "fill",
            json!({"fields": [{"ref": browser.ref_of("Name"), "value": "Kim"}, {"selector": "select", "value": "L"}]}),
        )
        .ok();
    browser.call("click", json!({"text": "Absent", "timeoutMs": 0})).fails("not_found", "");
    browser.call("batch", json!({"steps": [{"name": "browser_click", "args": {"text": "Pick", "index": 0}}]})).ok();
    skill(&browser, "save", json!({"who": "Lee"})).fails("invalid_args", "\"Kim\"");
    assert_eq!(
        skill(&browser, "save", json!({"who": "Kim", "city": "Seoul"})).ok()["steps"].as_array().unwrap().len(),
        3
    );
    drop(browser);

    let browser = env.serve(&["--mode", "agent"]);
    page(format!(
        "<button>Pick now</button><ol>{}</ol><div>{form}</div>",
        ["Jeju", "Busan", "Seoul"].map(row).concat()
    ));
    skill(&browser, "run", json!({"town": "Busan"})).fails("invalid_args", "\"city\"");
    skill(&browser, "run", json!({"who": "\"{{city}}", "city": "Busan"})).ok();
    let run = || browser.call("skill", json!({"action": "run", "name": "book", "timeoutMs": 1500}));
    page(format!("{form}<ul>{}</ul>", row("Jeju")));
    run().fails("ambiguous", "Step 3 of 3");
    page(format!(r#"{form}<button onclick="report('near')">Pick and pay</button>"#));
    run().fails("not_found", "The page has no button \"Pick\"");
    assert_eq!(env.site.reports(), ["booked Seoul for KimL", "booked Busan for \"{{city}}L"]);
    assert_eq!(skill(&browser, "remove", json!({})).text("skills"), "[]");
}

#[test]
fn a_login_is_recorded_without_its_password_and_replayed_through_the_gate() {
    let env = TestEnv::default();
    let popup = env.site.page(r#"<button onclick="report('deleted')">Delete</button>"#);
    env.site.route("/in", Answer::page(&format!("<a href={popup} target=_blank>More</a>")));
    let browser = env.serve(&[]);
    skill(&browser, "record", json!({})).ok();
    browser
        .open(&env.site.page(
            "<form method=post action=/in><input name=user><input name=p type=password><button>In</button></form>",
        ))
        .ok();
    browser.fill("[name=user]", "kim").ok();
    browser.call("type", json!({"selector": "[name=p]", "text": "low tide", "submit": true})).ok();
    browser.call("tabs", json!({"action": "activate", "tabId": browser.click("More").ok()["opened"][0]})).ok();
    browser.click("Delete").ok();
    assert_has(&skill(&browser, "save", json!({})).text("warnings"), &["credential_fill"]);
    assert_eq!(env.files_holding("tide"), [""; 0]);

    browser
        .call("credential_save", json!({"domain": env.site.origin, "username": "kim", "password": "high water"}))
        .ok();
    browser.call("tabs", json!({"action": "open"})).ok();
    skill(&browser, "run", json!({})).ok();
    assert_eq!((env.site.request_for("/in").body, env.site.reports().len()), ("user=kim&p=high+water".to_owned(), 2));
    browser.call("set_mode", json!({"mode": "agent"})).ok();
    skill(&browser, "run", json!({})).fails("needs_approval", "Step 3 of 6");
}

#[test]
fn a_workspace_adds_its_tabs_within_the_limits() {
    let env = TestEnv::default();
    let pages = [env.site.page("One"), env.other.page("Two"), env.site.page("Three")];
    let workspace = |browser: &Browser, action: &str, name: &str| {
        browser.call("workspace", json!({"action": action, "name": name}))
    };
    let browser = env.serve(&[]);
    workspace(&browser, "save", "여행").fails("not_found", "nothing to save");
    for page in &pages {
        browser.call("navigate", json!({"url": page, "newTab": true})).ok();
    }
    assert_eq!(workspace(&browser, "save", "여행").ok()["workspaces"], json!([{"name": "여행", "tabs": 3}]));
    drop(browser);

    let browser = env.serve(&["--allow-origin", &env.site.origin]);
    browser.open(&pages[0]).ok();
    workspace(&browser, "open", "trip").fails("not_found", "여행");
    assert_has(&workspace(&browser, "open", "여행").text("warnings"), &["left out", &env.other.origin]);
    assert_eq!((browser.read("text"), browser.tabs().len()), ("Three\n".to_owned(), 2));

    std::fs::write(env.profile.join("workspaces.json"), r#"{"version": 2}"#).unwrap();
    workspace(&browser, "save", "a").fails("unsupported", "newer");
    assert_eq!(env.files_holding(r#"{"version": 2}"#).len(), 1);
}
