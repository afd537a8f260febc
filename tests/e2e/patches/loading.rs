use super::*;

#[test]
fn a_page_holds_itself_once() {
    let env = TestEnv::default();
    let browser = env.serve(&[]);
    browser.open(&env.site.route("/self", Answer::page("<iframe src=/self></iframe>"))).ok();
    let paths = "[frames[0], frames[0].frames[0]].map((frame) => frame.location.pathname)";
    assert_eq!(browser.eval(paths), json!(["/self", "blank"]));
}

#[test]
fn a_frame_that_gets_no_content_does_not_hold_up_its_page() {
    let env = TestEnv::default();
    env.site.route("/nothing", Answer::new(204, ""));
    let _browser = env.show("<body onload=report('page')><iframe src=/nothing onload=report('frame')></iframe>");
    env.site.await_report("page");
    assert_eq!(env.site.reports(), ["page"]);
}

#[test]
fn content_is_loaded_before_a_slow_style_sheet() {
    let env = TestEnv::default();
    env.site.route("/slow.css", Answer::new(200, "p { color: red }").header("content-type", "text/css").after(1000));
    let _browser = env.show(
        "<script>addEventListener('DOMContentLoaded', () => report(`${document.styleSheets.length} sheets`))</script>
        <link rel=stylesheet href=/slow.css><p>Text",
    );
    env.site.await_report("0 sheets");
}

#[test]
fn a_body_that_is_cut_short_fails_its_fetch() {
    let env = TestEnv::default();
    env.site.route("/cut", Answer::new(200, "part").streamed(1, Ending::Broken));
    let outcome = "fetch('/cut').then((answer) => answer.text()).catch((error) => error.name)";
    assert_eq!(env.show("").eval(outcome), "TypeError");
}

#[test]
fn a_frame_that_navigates_leaves_its_page_as_it_is() {
    let env = TestEnv::default();
    env.site.route("/first", Answer::page(""));
    env.site.route("/second", Answer::page("Second").status(404));
    let browser = env.show("<iframe src=/first></iframe>");
    let navigate = "new Promise((done) => {
      document.querySelector('iframe').onload = () => done(frames[0].location.pathname);
      frames[0].location.replace('/second');
    })";
    assert_eq!(browser.eval(navigate), "/second");
}

#[test]
fn a_multipart_body_is_read_with_its_files() {
    let env = TestEnv::default();
    let read = "(async () => {
      const body = new FormData();
      body.append('größe', '7');
      body.append('file', new File(['tides'], '조수.txt'));
      const read = await new Response(body).formData();
      return [read.get('größe'), read.get('file').name, await read.get('file').text()];
    })()";
    assert_eq!(env.show("").eval(read), json!(["7", "조수.txt", "tides"]));
}

#[test]
fn a_body_is_copied_without_a_call_for_each_byte() {
    let env = TestEnv::default();
    env.site.handle("/echo", |request| Answer::new(200, request.body.clone()));
    let read = "(async () => {
      let calls = 0;
      const { values } = Uint8Array.prototype;
      Uint8Array.prototype[Symbol.iterator] = function () { calls++; return values.call(this) };
      const echoed = await (await fetch('/echo', { method: 'POST', body: new Blob(['조수']) })).text();
      const chunks = [new Uint8Array(0), new TextEncoder().encode('riptides').subarray(3, 7)];
      const start = (stream) => { chunks.forEach((chunk) => stream.enqueue(chunk)); stream.close() };
      return [echoed, await new Response(new ReadableStream({ start })).text(), calls];
    })()";
    assert_eq!(env.show("").eval(read), json!(["조수", "tide", 0]));
}
