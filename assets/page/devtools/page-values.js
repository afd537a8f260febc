// The values that a caller's code or a page's tool gives. They are the page's own objects, and no views, so nothing
// here may hand them an object of this realm.

import { describe } from "../a11y/handles.js";
import { isElement, textContent } from "../core/dom.js";
import { rawHooks } from "../core/hooks.js";

const MAX_DEPTH = 32;
const NODE_CLASS = /(Element|Document|DocumentType|DocumentFragment)$|^(Text|Comment|ShadowRoot|Attr)$/;

/** @type {(value: unknown) => string} */
export const classOf = (value) => (typeof value === "object" && value !== null ? HOST.classOf(value) : "");
/** @type {(value: unknown) => Node | null} */
export const asNode = (value) => (NODE_CLASS.test(classOf(value)) ? HOST.view(value) : null);
/** @param {unknown} value */
export const isError = (value) => /Error$|^DOMException$/.test(classOf(value));
/** @type {(data: unknown) => any} */
export const copyToPage = (data) => (data === undefined ? data : HOST.natives.parseJson(JSON.stringify(data)));

/** @type {(value: any, above?: unknown[]) => unknown} */
export function plain(value, above = []) {
  if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
  if (typeof value === "bigint" || typeof value === "symbol") return String(value);
  if (typeof value === "function") return `[function ${value.name}]`;
  if (typeof value !== "object" || value === null) return value ?? null;
  if (above.includes(value)) return "[circular]";
  if (above.length > MAX_DEPTH) return "[too deep]";
  if (value === HOST.natives.windowProxy) return "[window]";
  const node = asNode(value);
  if (node) return isElement(node) ? `[${describe(node)}]` : (textContent(node) ?? `[${node.nodeName}]`);
  if (isError(value) || classOf(value) === "RegExp") return String(value);
  const inner = (/** @type {unknown} */ each) => plain(each, [...above, value]);
  if (Array.isArray(value)) return Array.from({ length: value.length }, (_, i) => inner(value[i]));
  if (typeof value.toJSON === "function") return inner(value.toJSON());
  if (classOf(value) === "Map")
    return Object.fromEntries(Array.from(value, (/** @type {any} */ pair) => [String(pair[0]), inner(pair[1])]));
  if (Symbol.iterator in value) return Array.from(value, inner);
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, inner(each)]));
}

/**
 * Calls a function of the page's realm, and gives what `describeOutcome` makes of its result or of what it threw.
 * @template T
 * @param {{ code: Function, receiver?: unknown, args?: unknown[], awaits?: boolean }} call
 * @param {(isThrown: boolean, value: unknown) => T} describeOutcome
 * @returns {Promise<T>}
 */
export const callInPage = ({ code, receiver, args = [], awaits = true }, describeOutcome) =>
  new Promise((resolve, reject) => {
    const { expose, list } = HOST.natives;
    const done = expose((/** @type {boolean} */ isThrown, /** @type {unknown} */ value) => {
      try {
        resolve(describeOutcome(isThrown, value));
      } catch (error) {
        reject(error);
      }
    });
    rawHooks.runCode(code, receiver, list(...args), awaits, done);
  });
