// Drives the browser at $ENDPOINT with Playwright. $FILES is a folder that it may use. tests/e2e/debugging.rs runs this.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { checkedEndpoint } from "./checked-endpoint.js";
import { startSite } from "./site.js";

const [endpoint, site] = [await checkedEndpoint(process.env.ENDPOINT), await startSite()];
const browser = await chromium.connectOverCDP(endpoint.url);
const { deepEqual, equal, match, ok, rejects } = assert;

after(async () => {
  await browser.close();
  for (const server of [endpoint, site]) server.close();
});

function inPage(name, check, options = {}) {
  test(name, async () => {
    const context = await browser.newContext(options);
    context.setDefaultTimeout(20_000);
    try {
      await check(await context.newPage(), context);
    } finally {
      await context.close();
    }
  });
}

inPage("navigations give their responses, and failures their names", async (page) => {
  const [first, second] = [site.page("<title>One</title>"), site.page("<title>Two</title>")];
  const response = await page.goto(site.route("/moved", 302, { location: first }), { referer: "https://from.test/" });
  deepEqual([response.url(), response.request().redirectedFrom().url()], [first, `${site.origin}/moved`]);
  equal(await page.evaluate("document.referrer"), "https://from.test/");
  equal((await page.goto(`${site.origin}/missing`)).status(), 404);
  await page.goto(second);
  equal(await page.goto(`${second}#part`), null);
  await page.goBack();
  equal((await page.goBack()).status(), 404);
  await page.goForward();
  equal((await page.reload()).status(), 200);
  equal(await page.title(), "Two");
  await Promise.all([page.waitForEvent("framenavigated"), page.evaluate("history.replaceState(0, '', location)")]);
  await rejects(page.goto(site.route("/empty", 204)), /ERR_ABORTED/);
  await rejects(page.goto("http://127.0.0.1:47/"), /ERR_CONNECTION_REFUSED/);
});

inPage("a page's navigation replaces one that hangs", async (page) => {
  const [hanging, next] = [site.route("/hangs", () => {}), site.page("next")];
  await page.goto(site.page("start"));
  await Promise.all([page.waitForRequest(hanging), page.evaluate((url) => location.assign(url), hanging)]);
  const failed = page.waitForEvent("requestfailed");
  await page.evaluate((url) => location.assign(url), next);
  await page.waitForURL(next);
  equal((await failed).url(), hanging);
});

inPage("input is trusted, and says which click and which key it is", async (page) => {
  await page.setContent(`<input><button>Go</button><script>seen = [];
    for (const type of ["click", "dblclick", "auxclick", "keydown"])
      addEventListener(type, (e) => seen.push([type, e.isTrusted, e.key ?? e.detail, e.location ?? e.button].join()))</script>`);
  for (const button of ["left", "left", "middle"]) await page.getByRole("button").click({ button });
  await page.locator("input").press("Alt+Numpad5");
  await page.keyboard.type("가b");
  equal(await page.inputValue("input"), "가b");
  deepEqual((await page.evaluate("seen")).slice(0, 5), [
    "click,true,1,0",
    "click,true,1,0",
    "auxclick,true,1,1",
    "keydown,true,Alt,1",
    "keydown,true,Clear,3",
  ]);
});

inPage("a click is a pointer event, on what holds the press and the release", async (page) => {
  await page.setContent(`<div id=both><p id=a>A</p><p id=b>B</p></div>
    <script>onclick = (e) => seen = [e.target.id, e.pointerType, e.button, e.isTrusted]</script>`);
  await page.hover("#a");
  await page.mouse.down();
  await page.hover("#b");
  await page.mouse.up();
  deepEqual(await page.evaluate("seen"), ["both", "mouse", 0, true]);
});

inPage("a text node and a shape can be clicked", async (page) => {
  await page.setContent(`<button>Go</button><svg><circle cx=50 cy=50 r=20 /></svg>
    <script>seen = []; onclick = (e) => seen.push(e.target.localName)</script>`);
  await (await page.evaluateHandle("document.querySelector('button').firstChild")).click();
  await page.click("circle");
  deepEqual(await page.evaluate("seen"), ["button", "circle"]);
});

inPage("a key that is held in one page is not held in another", async (page, context) => {
  const other = await context.newPage();
  await page.keyboard.down("Shift");
  for (const each of [other, page]) {
    await each.setContent("<button onclick='this.textContent = event.shiftKey'>Go</button>");
    await each.click("button");
    equal(await each.textContent("button"), String(each === page));
  }
});

inPage("typing goes to the editable element that was focused last", async (page) => {
  await page.setContent("<p contenteditable id=a></p><p contenteditable id=b></p>");
  for (const id of ["a", "b"]) await page.locator(`#${id}`).pressSequentially(id);
  deepEqual(await page.locator("p").allTextContents(), ["a", "b"]);
});

inPage("a drag carries its data", async (page) => {
  await page.setContent(`<p draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'cargo')">From</p>
    <div ondragover="event.preventDefault()" ondrop="this.textContent = event.dataTransfer.getData('text/plain')">To</div>`);
  await page.hover("p");
  await page.mouse.down();
  await page.hover("div");
  await page.keyboard.press("Escape");
  await page.mouse.up();
  equal(await page.textContent("div"), "To");
  await page.dragAndDrop("p", "div");
  equal(await page.textContent("div"), "cargo");
});

inPage("frames of other sites are clicked, also when scaled and scrolled away", async (page) => {
  const inner = site.crossSite(
    site.page(`<p style="height:400px"><button onclick="this.textContent = 'Done'">Go</button>`),
  );
  await page.goto(
    site.page(`<p style="height:2000px"></p><iframe name=f style="transform:scale(.7)" src=${inner}></iframe>`),
  );
  await page.frameLocator("iframe").getByRole("button").click();
  equal(await page.frame("f").textContent("button"), "Done");
  const detached = page.waitForEvent("framedetached");
  await page.locator("iframe").evaluate((frame) => frame.remove());
  equal((await detached).url(), inner);
});

inPage("a named world has its own globals, whatever the page has done to its", async (page, context) => {
  await page.goto(site.page("<p>Text<script>var secret = 1; delete Node; MutationObserver = null</script>"));
  equal(await page.getByText("Text").isVisible(), true);
  const session = await context.newCDPSession(page);
  const frameId = (await session.send("Page.getFrameTree")).frameTree.frame.id;
  const { executionContextId: contextId } = await session.send("Page.createIsolatedWorld", { frameId, worldName: "w" });
  const run = async (expression) =>
    (await session.send("Runtime.evaluate", { expression, contextId, returnByValue: true })).result.value;
  await run("var a = 1; b = 2; window.c = 3");
  deepEqual(await run("[a, b, c, typeof secret, Node.TEXT_NODE, document.body.innerText]"), [
    1,
    2,
    3,
    "undefined",
    3,
    "Text",
  ]);
  equal(await page.evaluate("typeof a + typeof b + typeof c"), "undefined".repeat(3));
});

inPage("code runs under a content security policy, and its errors come back", async (page) => {
  await page.goto(site.page("<p>", { "content-security-policy": "default-src 'none'" }));
  deepEqual(await page.evaluate(async (values) => values, [1n, Number.NaN, new Date(5), "\ud800"]), [
    1n,
    Number.NaN,
    new Date(5),
    "\ud800",
  ]);
  await rejects(page.evaluate("null.x"), /TypeError/);
  await rejects(page.evaluate("1 +"), /SyntaxError/);
  await rejects(page.addStyleTag({ content: "p { color: red }" }), /Content Security Policy/);
  await rejects(page.evaluate("new Promise(() => location.reload())"), /navigation/);
});

inPage("bindings and early scripts reach frames and popups", async (page, context) => {
  await context.exposeFunction("twice", (number) => number * 2);
  await context.addInitScript("window.early = 21");
  await page.goto(site.page(`<iframe src=${site.crossSite(site.page(""))}></iframe>`));
  equal(await page.frames()[1].evaluate("twice(early)"), 42);
  const [popup, early] = await Promise.all([page.waitForEvent("popup"), page.evaluate("open().early")]);
  deepEqual([early, await popup.evaluate("twice(early)"), await popup.opener()], [21, 42, page]);
});

inPage("a page that has posted a form is freed once it has been left", async (page) => {
  site.route("/posted", 303, { location: site.page("") });
  await page.goto(site.page(""));
  const [popup] = await Promise.all([page.waitForEvent("popup"), page.evaluate("void (popup = open())")]);
  for (const html of ["", "<form method=post action=/posted><input name=a></form>"]) await popup.goto(site.page(html));
  await page.evaluate("void (posted = new WeakRef(popup.document))");
  await Promise.all([popup.waitForNavigation(), popup.evaluate("document.forms[0].submit()")]);
  await popup.goto(site.page(""));
  await page.waitForFunction("!posted.deref()", null, { polling: 100 });
});

inPage("the console, errors and dialogs are reported", async (page) => {
  const messages = [];
  page.on("console", (message) => messages.push(`${message.type()} ${message.text()}`));
  const error = page.waitForEvent("pageerror");
  await page.goto(
    site.page("<script>console.warn('a', {b: 1}); console.table([2]); throw new RangeError('late')</script>"),
  );
  deepEqual([(await error).name, messages], ["RangeError", ["warning a {b: 1}", "table [2]"]]);
  page.once("dialog", (dialog) => dialog.accept(`${dialog.message()}!`));
  equal(await page.evaluate("prompt('Sure')"), "Sure!");
});

inPage("requests are seen, changed, answered and failed", async (page) => {
  site.route("/api", 200, { "content-type": "application/json", "x-kind": ["real", "too"] }, "[1]");
  await page.goto(site.page(""));
  const post = () =>
    page.evaluate(() => fetch("/api", { method: "POST", body: "sent" }).then((got) => got.text(), String));
  const [response] = await Promise.all([page.waitForResponse("**/api"), post()]);
  const request = response.request();
  deepEqual([request.resourceType(), request.postData(), await response.json()], ["fetch", "sent", [1]]);
  equal(response.headers()["x-kind"], "real, too");
  equal((await response.serverAddr()).ipAddress, "127.0.0.1");
  const steps = [
    (route) => route.continue({ postData: "changed" }),
    (route) => route.fulfill({ body: "mocked" }),
    (route) => route.abort("timedout"),
  ];
  await page.route("**/api", (route) => steps.shift()(route));
  await post();
  equal(site.requestsFor("/api").at(-1).body, "changed");
  equal(await post(), "mocked");
  const [failed] = await Promise.all([page.waitForEvent("requestfailed"), post()]);
  equal(failed.failure().errorText, "net::ERR_TIMED_OUT");
});

inPage("a response from the cache has its body, and one that CORS refuses has failed", async (page) => {
  const script = site.route("/kept.js", 200, { "cache-control": "max-age=600" }, "1");
  await page.goto(site.page(`<script src=${script}></script>`));
  const [response] = await Promise.all([
    page.waitForResponse(script),
    page.goto(site.page(`<script src=${script}></script>`)),
  ]);
  deepEqual([await response.text(), site.requestsFor("/kept.js").length], ["1", 1]);
  await Promise.all([
    page.waitForEvent("requestfailed"),
    page.evaluate(`fetch("${site.other}/kept.js").catch(String)`),
  ]);
});

inPage(
  "a sign-in is answered",
  async (page) => {
    const url = site.route("/private", ({ headers }, response) =>
      response
        .writeHead(headers.authorization ? 200 : 401, { "www-authenticate": 'Basic realm="r"' })
        .end(headers.authorization),
    );
    equal(await (await page.goto(url)).text(), `Basic ${btoa("kim:pw")}`);
  },
  { httpCredentials: { username: "kim", password: "pw" } },
);

inPage("contexts share no cookies, storage or channels", async (page, context) => {
  const url = site.page("", { "set-cookie": "a=1" });
  await page.goto(url);
  await page.evaluate(
    `localStorage.k = 1; heard = []; new BroadcastChannel("c").onmessage = (e) => heard.push(e.data); 0`,
  );
  await page.evaluate(
    () => new Promise((resolve) => Object.assign(indexedDB.open("d"), { onsuccess: () => resolve() })),
  );
  const [stranger, sibling] = [await browser.newPage(), await context.newPage()];
  const look = async () => [document.cookie, localStorage.length, (await indexedDB.databases()).length];
  for (const [other, name, expected] of [
    [stranger, "stranger", ["", 0, 0]],
    [sibling, "sibling", ["a=1", 1, 1]],
  ]) {
    await other.goto(site.page(""));
    deepEqual(await other.evaluate(look), expected);
    await other.evaluate((text) => new BroadcastChannel("c").postMessage(text), name);
  }
  await page.waitForFunction("heard.length");
  deepEqual([await page.evaluate("heard"), (await context.cookies())[0].value], [["sibling"], "1"]);
  await stranger.close();
});

inPage(
  "a context's emulation holds from a page's first script",
  async (page, context) => {
    const look = `[innerWidth, devicePixelRatio, navigator.userAgent, navigator.language, (1.5).toLocaleString(),
      new Date(0).getHours(), matchMedia("(prefers-color-scheme: dark) and (prefers-reduced-motion)").matches]`;
    await page.goto(site.page(`<script>seen = ${look}</script>`));
    deepEqual(await page.evaluate("seen"), [400, 2, "Agent", "de-DE", "1,5", 9, true]);
    await page.emulateMedia({ media: "print", forcedColors: "active", contrast: "more" });
    ok(await page.evaluate("matchMedia('print and (forced-colors) and (prefers-contrast: more)').matches"));
    await context.setOffline(true);
    await rejects(page.goto(site.origin), /ERR_INTERNET_DISCONNECTED/);
  },
  {
    viewport: { width: 400, height: 300 },
    deviceScaleFactor: 2,
    userAgent: "Agent",
    locale: "de-DE",
    timezoneId: "Asia/Seoul",
    colorScheme: "dark",
    reducedMotion: "reduce",
  },
);

inPage(
  "scripts can be turned off",
  async (page) => {
    await page.goto(site.page("<p>off</p><script>document.querySelector('p').textContent = 'on'</script>"));
    equal(await page.textContent("p"), "off");
  },
  { javaScriptEnabled: false },
);

inPage(
  "a tap is a touch",
  async (page) => {
    await page.setContent(`<button>Go</button><script>seen = [];
      for (const type of ["touchstart", "click"]) addEventListener(type, (e) => seen.push(e.isTrusted && type))</script>`);
    await page.tap("button");
    deepEqual(await page.evaluate("[seen, 'ontouchstart' in window]"), [["touchstart", "click"], true]);
  },
  { hasTouch: true },
);

inPage(
  "a page gets the position that was set, once it is permitted",
  async (page, context) => {
    const locate = () =>
      new Promise((done) =>
        navigator.geolocation.getCurrentPosition(
          ({ coords }) => done([coords.latitude, coords.longitude]),
          ({ code }) => done(code),
        ),
      );
    await page.goto(site.page(""));
    equal(await page.evaluate(locate), 1);
    await context.grantPermissions(["geolocation"]);
    await page.reload();
    deepEqual(await page.evaluate(locate), [37.5, 127]);
  },
  { geolocation: { latitude: 37.5, longitude: 127 } },
);

inPage("files go up through a chooser, and come down", async (page) => {
  const report = site.route("/report", 200, { "content-disposition": "attachment; filename=r.txt" }, "down");
  await page.goto(site.page(`<input type=file><a href=${report}>Report</a>`));
  writeFileSync(join(process.env.FILES, "up.txt"), "up");
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.click("input")]);
  await chooser.setFiles(join(process.env.FILES, "up.txt"));
  equal(await page.locator("input").evaluate((input) => input.files[0].text()), "up");
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("a")]);
  deepEqual([download.suggestedFilename(), readFileSync(await download.path(), "utf8")], ["r.txt", "down"]);
});

inPage("screenshots, PDFs and traces have the page in them", async (page, context) => {
  await context.tracing.start({ screenshots: true, snapshots: true });
  await page.setViewportSize({ width: 300, height: 200 });
  await page.goto(site.page("<body style='margin:0'><p style='margin:0;height:700px'>Tall"));
  const sizeOf = (png) => [png.readUInt32BE(16), png.readUInt32BE(20)];
  deepEqual(sizeOf(await page.screenshot()), [300, 200]);
  deepEqual(sizeOf(await page.screenshot({ fullPage: true })), [300, 700]);
  match((await page.pdf({ format: "A5" })).toString("latin1"), /MediaBox \[0 0 419/);
  await context.tracing.stop({ path: join(process.env.FILES, "trace.zip") });
  match(readFileSync(join(process.env.FILES, "trace.zip"), "latin1"), /page@.*\.jpeg/);
});

test("every reply and event has had the protocol's shape", () => deepEqual([...endpoint.faults], []));
