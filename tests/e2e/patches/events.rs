use super::*;

#[test]
fn the_first_move_enters_every_ancestor() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<script>const seen = []</script>
        <div onmouseenter=seen.push('outer')><button onmouseenter=seen.push('inner')>Go</button></div>",
    );
    browser.click("Go").ok();
    assert_eq!(browser.eval("seen"), json!(["outer", "inner"]));
}

#[test]
fn timers_that_are_due_together_stay_alive_and_can_be_cleared() {
    let env = TestEnv::default();
    // The loop makes all the timers due at once, and the first one's garbage causes a collection.
    let browser = show(
        &env,
        "<script>const seen = [];
        setTimeout(() => {
          clearTimeout(cleared);
          for (let round = 0; round < 40; round++) window.junk = Array.from({ length: 1e5 }, () => ({ round }));
        });
        const cleared = setTimeout(() => seen.push('cleared'));
        for (const word of ['one', 'two']) setTimeout(() => seen.push(word));
        for (const start = Date.now(); Date.now() < start + 20; );</script>",
    );
    eventually("the last timer", || (browser.eval("seen.includes('two')") == true).then_some(()));
    assert_eq!(browser.eval("seen"), json!(["one", "two"]));
}

#[test]
fn a_form_posts_into_a_fresh_frame() {
    let env = TestEnv::default();
    env.site.route("/send", Answer::new(200, "sent").header("content-type", "text/html"));
    let _browser = env.show(
        "<form method=post action=/send target=sink></form><script>
        const frame = Object.assign(document.createElement('iframe'), { name: 'sink', src: 'javascript:false' });
        document.body.append(frame);
        frame.onload = () => report(frame.contentDocument.body.textContent);
        document.forms[0].submit()</script>",
    );
    env.site.await_report("sent");
    assert_eq!(env.site.reports(), ["sent"]);
}

#[test]
fn a_module_may_await_at_its_top_level() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<script>const errors = []; onerror = (message) => errors.push(message)</script>
        <script type=module>await new Promise((done) => setTimeout(done)); report('done')</script>",
    );
    env.site.await_report("done");
    assert_eq!(browser.eval("errors"), json!([]));
}

#[test]
fn a_timer_outlives_no_document() {
    let env = TestEnv::default();
    let browser = show(&env, "<iframe></iframe>");
    let next = env.site.page("<script>for (let count = 0; count < 50; count++) setInterval(() => {}, 0)</script>");
    browser.eval(&format!(
        "const frame = document.querySelector('iframe'); let loads = 0;
        frame.onload = () => ++loads < 20 ? frame.contentWindow.location.replace('{next}?' + loads) : report('done');
        frame.src = '{next}'"
    ));
    env.site.await_report("done");
}

#[test]
fn a_click_selects_no_image() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<canvas id=blue></canvas><script>const pen = blue.getContext('2d'); pen.fillStyle = '#00f'; pen.fillRect(0, 0, 99, 99)</script>",
    );
    browser.call("click", json!({"x": 50, "y": 50})).ok();
    assert_eq!(super::picture(&browser)[(20, 20)].0, [0, 0, 255]);
}

#[test]
fn a_click_goes_to_what_holds_the_press_and_the_release() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<script>const seen = []; onclick = (event) => seen.push(`${event.target.id} ${event.isTrusted}`)</script>
        <div id=holder><button onmousedown='menu.hidden = false'>Open</button>
        <p id=menu hidden style='position: absolute; inset: 0 0 auto; height: 30px; margin: 0'>First item</div>
        <div style=margin-top:50px><button onmousedown=\"outerHTML = '<button id=anew>Again</button>'\">Again</button></div>",
    );
    browser.click("Open").ok();
    browser.click("Again").ok();
    assert_eq!(browser.eval("seen"), json!(["holder true", "anew true"]));
}
