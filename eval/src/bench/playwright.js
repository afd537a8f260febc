// A small test suite, as people write them for Playwright. Its arguments are the counter's address and the articles'.
// It reads the browser's address from its input, and keeps its last page open until that input ends.

import assert from "node:assert/strict";
import process from "node:process";
import { chromium } from "playwright-core";

const [counter, ...articles] = process.argv.slice(2);
const lines = process.stdin[Symbol.asyncIterator]();
console.log("loaded");
const browser = await chromium.connectOverCDP(`${(await lines.next()).value}`.trim());

let context;
for (const article of articles) {
  await context?.close();
  context = await browser.newContext();
  const page = await context.newPage();
  await page.goto(counter);
  await page.getByLabel("Name").fill("Ann");
  await page.getByRole("button", { name: "Add" }).click();
  await page.getByText("Count 1").waitFor();
  assert.equal((await page.goto(article)).status(), 200);
  assert.ok((await page.locator("h2").allTextContents()).length > 0);
}
console.log("done");
await lines.next();
