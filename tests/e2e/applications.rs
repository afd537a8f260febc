//! The ways in which real applications are built, and what they check the browser for.

use hermes_tests::*;
use serde_json::json;

const FILLS_THE_VIEWPORT: &str = "<style>html, body { height: 100%; margin: 0; overflow: hidden }</style>";

#[test]
fn a_snapshot_waits_for_the_first_content_or_says_that_there_is_none() {
    let env = TestEnv::default();
    let browser = env.serve(&[]);
    let boot = |path, code: &str| {
        env.site.route(path, Answer::new(200, code).header("content-type", "text/javascript"));
        browser.open(&env.site.page(&format!("<div id=root></div><script src={path}></script>")))
    };
    assert_has(&boot("/late.js", "setTimeout(() => root.append('Inbox'), 300)").text("content"), &["Inbox"]);
    let notice = "root.append('Loading…'); setTimeout(() => root.replaceChildren('Inbox'), 900)";
    assert_has(&boot("/notice.js", notice).text("content"), &["Inbox"]);
    assert_has(&boot("/never.js", "").text("warnings"), &["still blank"]);
}

#[test]
fn an_open_modal_comes_first_and_what_it_covers_has_not_changed() {
    let env = TestEnv::default();
    let browser = env.show(
        "<main id=rest><a href=#>Story</a><button onclick=native.showModal()>Compose</button></main>
        <dialog id=native><input aria-label=Subject></dialog>",
    );
    let changes = browser.click("Compose").text("changes");
    assert_has(&changes, &["Subject"]);
    assert_lacks(&changes, &["Story"]);
    assert!(browser.outline().starts_with("dialog"));

    browser
        .open(&env.site.page("<main aria-hidden=true><a href=#>Story</a></main><div><p role=dialog>Welcome</div>"))
        .ok();
    assert!(browser.outline().starts_with("dialog"));
}

#[test]
fn errors_and_passing_messages_are_in_the_actions_warnings() {
    let env = TestEnv::default();
    let browser = env.show(
        "<button onclick=cart.total()>Add up</button><button onclick=\"Promise.reject(new Error('No \
         stock'))\">Reserve</button>
        <button onclick=\"notice.append('That name is taken'); setTimeout(() => notice.textContent = '', \
         300)\">Rename</button>
        <button onclick=\"notice.append('Saved')\">Keep</button><p id=notice role=alert></p>",
    );
    assert_has(&browser.click("Add up").text("warnings"), &["cart is not defined"]);
    assert_has(&browser.click("Reserve").text("warnings"), &["No stock"]);
    assert_has(&browser.click("Rename").text("warnings"), &["That name is taken"]);
    assert_eq!(browser.click("Keep").ok().get("warnings"), None);
}

#[test]
fn of_several_hidden_matches_the_one_that_appears_is_taken() {
    let env = TestEnv::default();
    let browser = env.show("<button hidden>Close</button><button id=late hidden onclick=report(id)>Close</button>");
    browser.eval("void setTimeout(() => late.hidden = false, 300)");
    browser.click("Close").ok();
    assert_eq!(env.site.reports(), ["late"]);
}

#[test]
fn an_editable_block_is_a_textbox_whatever_it_calls_itself() {
    let env = TestEnv::default();
    let browser = env.show("<p contenteditable role=document aria-label=Paragraph>Tide</p>");
    assert_has(&browser.outline(), &[r#"textbox "Paragraph" value="Tide""#]);
}

#[test]
fn an_icon_is_no_name_but_gives_a_hint() {
    let env = TestEnv::default();
    let browser = env.show(
        r##"<style>.gear::before { content: "\f013" }</style><a href=# class=gear title=Options></a>
        <button><i class="fa-solid fa-trash">&#xf1f8;</i></button>
        <button><svg width=9 height=9><use href="#icon-undo"/></svg></button>
        <button><i aria-hidden=true style="font-family: Material Icons">arrow_back</i></button>"##,
    );
    assert_eq!(
        browser.outline(),
        "link \"Options\"\nbutton hint=\"trash\"\nbutton hint=\"icon-undo\"\nbutton hint=\"arrow_back\"\n"
    );
}

#[test]
fn framesets_and_image_maps_are_used() {
    let env = TestEnv::default();
    let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" width="300" height="100"/>"#;
    env.site.route("/plan.svg", Answer::new(200, svg).header("content-type", "image/svg+xml"));
    let (rooms, welcome) = (env.site.page("East wing rooms"), env.site.page("Welcome"));
    let menu = env.site.page(&format!(
        "<img src=/plan.svg usemap=#plan alt=Plan><map name=plan><area alt=West coords=0,0,100,100 href=/west>
        <area alt=East shape=poly coords=200,0,300,0,300,100 href={rooms} target=main></map>"
    ));
    let browser =
        env.show(&format!("<frameset cols=400,*><frame src={menu}><frame name=main src={welcome}></frameset>"));
    assert_has(&browser.outline(), &["Welcome"]);
    browser.call("click", json!({"ref": browser.ref_of("East")})).ok();
    browser.call("wait", json!({"text": "East wing rooms"})).ok();
    assert_has(&browser.outline(), &["West"]);
}

#[test]
fn a_page_that_goes_on_in_a_frame_is_scrolled_there() {
    let env = TestEnv::default();
    let inner = env.site.page("<div style=height:5000px>Rows</div>");
    let browser = env.show(&format!(
        "{FILLS_THE_VIEWPORT}<iframe src={inner} style=display:block;border:0;width:100%;height:100%></iframe>"
    ));
    let scrolled = browser.call("scroll", json!({"amount": 300})).ok();
    assert_eq!((&scrolled["y"], &scrolled["atEnd"]), (&json!(300), &json!(false)));
    assert_has(&browser.call("screenshot", json!({"full": true})).text("warnings"), &["lacks the rest"]);
}

#[test]
fn a_full_screenshot_covers_the_pane_that_scrolls() {
    let env = TestEnv::default();
    let browser = env.show(&format!(
        "{FILLS_THE_VIEWPORT}<main id=pane style=height:100%;overflow:auto><div style=height:1200px></div>
        <div style=height:200px;background:blue></div></main><script>pane.scrollTop = 40</script>"
    ));
    let picture = decode_png(&browser.call("screenshot", json!({"full": true})).text("data"));
    assert_eq!(picture[(9, picture.height() - 9)].0, [0, 0, 255]);
    assert_eq!(browser.eval("[pane.scrollTop, pane.offsetHeight === innerHeight]"), json!([40, true]));
}

#[test]
fn an_open_event_stream_is_not_a_busy_network() {
    let env = TestEnv::default();
    let stream = Answer::new(200, "data: online\n\n").header("content-type", "text/event-stream");
    env.site.route("/events", stream.streamed(1, Ending::Never));
    let browser = env.show(
        "<p id=out>?</p><script>new EventSource('/events').onmessage = (event) => out.append(event.data)</script>",
    );
    browser.call("wait", json!({"text": "online", "idle": true})).ok();
}

#[test]
fn a_download_in_a_new_tab_is_the_clicks_and_leaves_no_tab() {
    let env = TestEnv::default();
    env.site.route("/mail", Answer::new(200, "From: a").header("content-disposition", "attachment; filename=mail.eml"));
    let browser = env.show("<a target=_blank href=/mail>Raw message</a>");
    let result = browser.click("Raw message").ok();
    assert_has(&result["downloads"].to_string(), &["mail.eml"]);
    assert_eq!((result.get("opened"), browser.tabs().len()), (None, 1));
}

#[test]
fn unused_arguments_may_be_blank() {
    let env = TestEnv::default();
    let browser = env.show("<button onclick=\"report('pressed')\">Go</button><input value=old>");
    let read = browser.call("read", json!({"ref": "", "selector": "", "find": "", "cursor": "", "path": ""}));
    assert_has(&read.text("content"), &["Go"]);
    browser.call("click", json!({"text": "Go", "ref": "", "role": "", "index": 0, "x": 0, "y": 0, "button": ""})).ok();
    assert_eq!(env.site.reports(), ["pressed"]);
    assert_eq!(browser.fill("input", "").text("value"), "");
}

#[test]
fn eval_gives_the_last_value_after_an_await() {
    let env = TestEnv::default();
    let browser = env.show("");
    for (code, value) in [
        ("await 1; 5", json!(5)),
        ("const text = await 'a;b'\ntext\n  .split(';')", json!(["a", "b"])),
        ("window.sum = 0\nfor (const step of [1, 2])\n  sum += await step", json!(null)),
        ("await 0; sum; // the total; at last", json!(3)),
    ] {
        assert_eq!(browser.eval(code), value, "{code}");
    }
}

#[test]
fn what_sites_check_for_is_there() {
    let env = TestEnv::default();
    env.set_variable("LC_ALL", "C.UTF-8");
    let browser = env.show("<p id=text>Text</p>");
    let agent = browser.eval("navigator.userAgent");
    assert_has(agent.as_str().unwrap(), &[") Gecko/20100101 Firefox/"]);
    assert_eq!(env.site.requests()[0].headers["user-agent"], agent.as_str().unwrap());
    for check in [
        "[document, new DOMParser().parseFromString('', 'text/html')].every((each) => each instanceof HTMLDocument)",
        "new Intl.Locale(navigator.language).language.length >= 2",
        "screen.width >= innerWidth && screen.availHeight >= innerHeight",
        "document.fonts.add(new FontFace('Late', 'url(/late)'));
        document.fonts.check('9px serif') && !document.fonts.check('bold 9px Late')",
        "const sheet = new CSSStyleSheet(); sheet.replaceSync('p { width: 7px }');
        document.adoptedStyleSheets.push(sheet);
        const width = text.offsetWidth;
        document.adoptedStyleSheets.pop();
        width === 7 && text.offsetWidth > 7",
        "(await Array.fromAsync(new Response('tide').body.pipeThrough(new TextDecoderStream()))).join('') === 'tide'",
    ] {
        assert_eq!(browser.eval(check), true, "{check}");
    }
}

#[test]
fn a_lock_is_held_until_its_callback_ends() {
    let env = TestEnv::default();
    let seen = env.show("").eval(
        "const seen = [], { locks } = navigator, { promise, resolve } = Promise.withResolvers();
        const first = locks.request('a', () => promise.then(() => seen.push('first')));
        const second = locks.request('a', { mode: 'shared' }, (lock) => seen.push(lock.mode));
        seen.push(await locks.request('a', { ifAvailable: true }, (lock) => lock));
        seen.push((await locks.query()).pending.length);
        resolve();
        await Promise.all([first, second]);
        return seen",
    );
    assert_eq!(seen, json!([null, 1, "first", "shared"]));
}

#[test]
fn an_action_waits_for_what_it_stores_and_names_a_gap_that_follows() {
    let env = TestEnv::default();
    let browser = env.show(
        r#"<button onclick="caches.open('notes').then(() => navigator.serviceWorker.register('/worker'))">Keep</button>"#,
    );
    assert_has(&browser.click("Keep").text("warnings"), &["service workers"]);
}

#[test]
fn a_cache_outlasts_its_page() {
    let env = TestEnv::default();
    env.site.route("/data", Answer::new(201, "tide").header("x-kind", "table"));
    let browser = env.show("");
    browser.eval("(await caches.open('v1')).add('/data?day=1')");
    browser.call("history", json!({"action": "reload"})).ok();
    let seen = browser.eval(
        "const found = await caches.match('/data', { ignoreSearch: true });
        return [found.status, found.headers.get('x-kind'), await found.text(), await caches.match('/data'),
          await caches.keys(), await caches.delete('v1'), await caches.has('v1')]",
    );
    assert_eq!(seen, json!([201, "table", "tide", null, ["v1"], true, false]));
}
