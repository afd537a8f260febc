// Prints the events of a few navigations, in the order that the browser at $ENDPOINT sends them. tests/e2e/debugging.rs
// compares that with chromium-events.txt, which is this script's output for Chromium.

import { once } from "node:events";
import process from "node:process";
import { WebSocket } from "ws";
import { startSite } from "./site.js";

/** Clients depend on the order of these. That between a response's end and its document's events varies in Chromium. */
const WATCHED =
  /^(Page.(frame(Attached|Detached|Navigated)|navigatedWithin|domContent|loadEvent|javascriptDialog)|Runtime.(console|exception|executionContextCreated)|Network.(requestWillBeSent|responseReceived|loadingFailed)$)/;

const site = await startSite();
const socket = new WebSocket((await (await fetch(`${process.env.ENDPOINT}/json/version`)).json()).webSocketDebuggerUrl);
await once(socket, "open");

let [sessionId, targetId, lastId, lines] = [undefined, undefined, 0, []];
const waiting = new Map();
socket.on("message", (text) => {
  const { id, method, params, result } = JSON.parse(text);
  waiting.get(id ?? (params.frameId && params.frameId !== targetId ? "" : method))?.(result);
  // Chromium asks for an icon on its own.
  if (!WATCHED.test(method) || params.request?.url.endsWith("favicon.ico") || params.type === "Other") return;
  const frame = params.frameId ?? params.frame?.id ?? params.context?.auxData.frameId;
  const where = frame && (frame === targetId ? "top" : "child");
  lines.push([method, where, params.type, params.redirectResponse?.status, params.errorText].filter(Boolean).join(" "));
});
const next = (key) => new Promise((resolve) => waiting.set(key, resolve));
function send(method, params = {}) {
  socket.send(JSON.stringify({ id: ++lastId, method, params, sessionId }));
  return next(lastId);
}
const evaluate = (expression) => send("Runtime.evaluate", { expression, awaitPromise: true });
const load = (url) => Promise.all([next("Page.frameStoppedLoading"), send("Page.navigate", { url })]);
async function step(name, work) {
  lines = [];
  await work();
  console.log([`# ${name}`, ...lines].join("\n"));
}

({ targetId } = await send("Target.createTarget", { url: "about:blank" }));
({ sessionId } = await send("Target.attachToTarget", { targetId, flatten: true }));
for (const domain of ["Page", "Runtime", "Network"]) await send(`${domain}.enable`);
await load(site.page(""));

const script = site.route("/script.js", 200, {}, "console.log(1); throw 2");
await step("a page with a script", () =>
  load(site.page(`<script>document.write("<script src=${script}></" + "script>")</script>`)),
);
await step("a redirect", () => load(site.route("/moved", 302, { location: site.page("") })));
await step("history.pushState", () =>
  Promise.all([next("Page.navigatedWithinDocument"), evaluate("history.pushState(0, '', '?a')")]),
);
await step("a frame comes and goes", async () => {
  const frame = `Object.assign(document.createElement("iframe"), {src: "${site.page("")}", onload})`;
  await evaluate(`new Promise((onload) => document.body.append(${frame})).then(() => 0)`);
  await evaluate("new Promise((resolve) => setTimeout(resolve, 100))");
  await evaluate("document.querySelector('iframe').remove()");
  // Chromium gives the frame's first, blank document a context only if something asks for it.
  lines = lines.filter((line) => !line.includes("executionContextCreated"));
});
await step("a dialog", async () => {
  const [opened, answered] = [next("Page.javascriptDialogOpening"), evaluate("confirm(); console.log(1)")];
  await opened;
  await send("Page.handleJavaScriptDialog", { accept: true });
  await answered;
});
await step("a refused fetch", async () => {
  await Promise.all([next("Network.loadingFailed"), evaluate("fetch('http://127.0.0.1:47/').catch(() => 0)")]);
});
socket.close();
site.close();
