// Runs a caller's code and turns its result into JSON.

import { describe } from "../a11y/handles.js";
import { markScripted } from "../a11y/secret-fields.js";
import { isElement, listen, textContent } from "../core/dom.js";
import { Failure, shorten } from "../core/failure.js";
import { withNativeBuiltins } from "../core/realm.js";

const MAX_DEPTH = 32;

/**
 * The engine reports an error in the caller's code to the page as well. While this is not `null`,
 * such a report is kept from the page and its message noted here.
 * @type {string | null}
 */
let caught = null;

/** @param {ErrorEvent} event */
function catchReport(event) {
  if (caught === null || event.filename || event.target !== window) return;
  caught ||= event.message;
  event.preventDefault();
  event.stopImmediatePropagation();
}
listen(window, "error", catchReport, true);

export function beginEvaluation() {
  markScripted();
  caught = "";
}

export function endEvaluation() {
  const message = caught;
  caught = null;
  return message;
}

/** @type {(value: any, above: unknown[]) => unknown} */
export function plain(value, above) {
  if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
  if (typeof value === "bigint" || typeof value === "symbol") return String(value);
  if (typeof value === "function") return `[function ${value.name}]`;
  if (typeof value !== "object" || value === null) return value ?? null;
  if (above.includes(value)) return "[circular]";
  if (above.length > MAX_DEPTH) return "[too deep]";
  if (value === window) return "[window]";
  if (value instanceof Node)
    return isElement(value) ? `[${describe(value)}]` : (textContent(value) ?? `[${value.nodeName}]`);
  if (value instanceof Error || value instanceof RegExp) return String(value);
  const inner = (/** @type {unknown} */ each) => plain(each, [...above, value]);
  if (typeof value.toJSON === "function" && !Array.isArray(value)) return inner(value.toJSON());
  if (value instanceof Map) return Object.fromEntries(Array.from(value, ([key, each]) => [String(key), inner(each)]));
  if (Symbol.iterator in value) return Array.from(value, inner);
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, inner(each)]));
}

/**
 * @param {(element: Element | undefined) => unknown} code
 * @param {Element | undefined} element
 */
export async function evaluate(code, element) {
  // Out of the operation first: the caller's code expects the page's built-ins.
  await null;
  try {
    const result = await code(element);
    const value =
      typeof result === "function" && !/\[native code\]|^class\b/.test(`${result}`) ? await result(element) : result;
    return withNativeBuiltins(() => plain(value, []));
  } catch (error) {
    throw new Failure("threw", shorten(`${error}`, 2000));
  }
}
