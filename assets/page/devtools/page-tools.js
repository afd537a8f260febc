// Lists and calls the tools that a page offers through WebMCP.

import { Failure, quote, shorten } from "../core/failure.js";
import { rawHooks } from "../core/hooks.js";
import { callInPage, copyToPage, plain } from "./page-values.js";

/** @typedef {import("../../hooks/model-context.js").Tool} Tool */

export function pageTools() {
  /** @type {Record<string, unknown>[]} */
  const tools = [];
  const add = (/** @type {Tool} */ { name, description, inputSchema, annotations }) => {
    const fields = Object.entries({ name, description, inputSchema, ...(annotations && { annotations }) });
    tools.push(Object.fromEntries(fields.map(([key, value]) => [key, plain(value)])));
  };
  rawHooks.eachTool(HOST.natives.expose(add));
  return tools;
}

/** @param {{ name: string, input: object }} call */
export function callPageTool({ name, input }) {
  const names = pageTools().map((tool) => tool.name);
  if (!names.includes(name))
    throw new Failure("not_found", `The page has no tool ${quote(name)}. It has: ${JSON.stringify(names)}.`);
  return callInPage({ code: rawHooks.runTool, args: [name, copyToPage(input)] }, (isThrown, value) => {
    if (isThrown) throw new Failure("threw", `The page's tool failed: ${quote(shorten(String(value), 500))}`);
    return plain(value);
  });
}
