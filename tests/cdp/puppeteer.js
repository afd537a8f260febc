// Drives the browser at $ENDPOINT with Puppeteer. $FILES is a folder that it may use. tests/e2e/debugging.rs runs this.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { after, test } from "node:test";
import puppeteer from "puppeteer-core";
import { checkedEndpoint } from "./checked-endpoint.js";
import { startSite } from "./site.js";

const [endpoint, site] = [await checkedEndpoint(process.env.ENDPOINT), await startSite()];
const browser = await puppeteer.connect({ browserWSEndpoint: endpoint.url });
const page = await browser.newPage();
const { deepEqual, equal, match, rejects } = assert;

after(async () => {
  await browser.disconnect();
  for (const server of [endpoint, site]) server.close();
});

test("a form is filled, found by its roles and sent", async () => {
  const form = `<form action=${site.page("<h1>Sent</h1>")}><input name=q aria-label=Query><button>Send</button></form>`;
  equal((await page.goto(site.page(form), { waitUntil: "networkidle0" })).status(), 200);
  await page.locator("::-p-aria(Query)").fill("tide");
  match(JSON.stringify(await page.accessibility.snapshot()), /RootWebArea.*"name":"Query","value":"tide".*"Send"/);
  await Promise.all([page.waitForNavigation(), page.click("button")]);
  deepEqual(
    [await page.$eval("h1", (heading) => heading.textContent), new URL(page.url()).search],
    ["Sent", "?q=tide"],
  );
});

test("files are read only from the allowed folders", async () => {
  await page.setContent("<input type=file>");
  const input = await page.$("input");
  writeFileSync(join(process.env.FILES, "a.txt"), "a");
  await input.uploadFile(join(process.env.FILES, "a.txt"));
  equal(await input.evaluate(({ files }) => files[0].name), "a.txt");
  await rejects(input.uploadFile(process.argv[1]), /--files/);
});

test("a response can be read and replaced before the page gets it", async () => {
  const session = await page.createCDPSession();
  await session.send("Fetch.enable", { patterns: [{ requestStage: "Response" }] });
  session.once("Fetch.requestPaused", async ({ requestId, responseHeaders }) => {
    const { body } = await session.send("Fetch.getResponseBody", { requestId });
    await session.send("Fetch.fulfillRequest", {
      requestId,
      responseCode: 200,
      responseHeaders,
      body: btoa(`${atob(body)} too`),
    });
  });
  await page.goto(site.page("this"));
  equal(await page.$eval("body", (body) => body.textContent), "this too");
  await session.detach();
});

test("a snapshot has each node's box", async () => {
  await page.setContent("<body style='margin:0'><div style='width:30px;height:20px'></div>");
  const session = await page.createCDPSession();
  const { documents, strings } = await session.send("DOMSnapshot.captureSnapshot", { computedStyles: ["display"] });
  const [{ nodes, layout }] = documents;
  const row = layout.nodeIndex.indexOf(nodes.nodeName.indexOf(strings.indexOf("DIV")));
  deepEqual([layout.bounds[row], strings[layout.styles[row][0]]], [[0, 0, 30, 20], "block"]);
});

test("a popup is a target", async () => {
  const [url, popup] = [site.page("<title>Popup</title>"), new Promise((resolve) => page.once("popup", resolve))];
  await page.evaluate((address) => void open(address), url);
  await (await popup).waitForFunction("document.title === 'Popup'");
  equal((await popup).url(), url);
});

test("every reply and event has had the protocol's shape", () => deepEqual([...endpoint.faults], []));
