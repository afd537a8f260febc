// Runs script.json on a real Chromium and writes the shapes of its replies to chromium.json, for
// tests/e2e/cdp.rs to compare with. Usage: node record.js [CHROMIUM]

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";

const here = (name) => new URL(name, import.meta.url);
const { page, steps } = JSON.parse(readFileSync(here("script.json"), "utf8"));
const server = createServer((_, response) =>
  response.setHeader("content-type", "text/html; charset=utf-8").end(`<!doctype html>${page}`),
);
await once(server.listen(0, "127.0.0.1"), "listening");

const profile = mkdtempSync(join(tmpdir(), "cdp-"));
const flags = [
  "--headless",
  "--remote-debugging-pipe",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  `--user-data-dir=${profile}`,
];
if (process.getuid?.() === 0) flags.push("--no-sandbox");
const chromium = spawn(process.argv[2] ?? "chromium", flags, { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });

const waiting = new Map();
let unread = "";
chromium.stdio[4].setEncoding("utf8").on("data", (text) => {
  const messages = (unread + text).split("\0");
  unread = messages.pop();
  for (const message of messages.map((each) => JSON.parse(each))) waiting.get(message.id)?.(message);
});
async function send(method, params, sessionId) {
  const id = waiting.size + 1;
  chromium.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
  const { result, error } = await new Promise((resolve) => waiting.set(id, resolve));
  if (error) throw new Error(`${method}: ${error.message}`);
  return result;
}

/** Every path in a value with its type, the items of a list and the nodes of a tree taken together. */
function shapeOf(value, path = "") {
  if (Array.isArray(value)) return [`${path}: list`, ...value.flatMap((item) => shapeOf(item, `${path}[]`))];
  if (value === null || typeof value !== "object") return [`${path}: ${value === null ? "null" : typeof value}`];
  return Object.entries(value).flatMap(([name, field]) => shapeOf(field, `${path}.${name}`));
}

const { targetId } = await send("Target.createTarget", { url: "about:blank" });
const { sessionId } = await send("Target.attachToTarget", { targetId, flatten: true });
const kept = { page: `http://127.0.0.1:${server.address().port}/page`, upload: here("script.json").pathname };
const replies = [];
for (const { method, params = {}, keep = {}, same } of steps) {
  const filled = JSON.parse(JSON.stringify(params).replace(/"\$(\w+)"/g, (_, name) => JSON.stringify(kept[name])));
  const reply = await send(method, filled, sessionId);
  for (const [name, pointer] of Object.entries(keep))
    kept[name] = pointer
      .split("/")
      .slice(1)
      .reduce((at, key) => at[key], reply);
  replies.push(same ? { method, reply } : { method, shape: [...new Set(shapeOf(reply))].sort() });
  // These answer before their page has loaded.
  if (/navigate|reload/.test(method)) await sleep(700);
}
const { product } = await send("Browser.getVersion");
writeFileSync(
  here("chromium.json"),
  `{"product": "${product}", "replies": [\n${replies.map((reply) => JSON.stringify(reply)).join(",\n")}\n]}\n`,
);

await send("Browser.close");
await once(chromium, "exit");
server.close();
rmSync(profile, { recursive: true, maxRetries: 5 });
