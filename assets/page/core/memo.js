// Facts about elements that are costly to get, remembered for the length of one operation.

import { boxOf, computedStyle, isElement, matches, parentNode, propertyOf, tagOf } from "./dom.js";
import { partBoxOf } from "./svg/shapes.js";

const { memoKey: MEMO, factsOf } = HOST;

/** @type {Map<unknown, unknown>[]} */
const tables = [];
/** @type {any[]} */
let remembered = [];
let nodeFunctions = 0;

/**
 * The answers are kept on the node's view, since a map of objects is several times slower.
 * @template {Node} K
 * @template V
 * @param {(node: K) => V} compute
 * @returns {(node: K) => V}
 */
export function memoized(compute) {
  const at = nodeFunctions++;
  return (/** @type {any} */ node) => {
    let answers = node[MEMO];
    if (!answers) {
      answers = node[MEMO] = new Array(nodeFunctions);
      remembered.push(node);
    }
    if (answers[at] === undefined) answers[at] = compute(node);
    return answers[at];
  };
}

/**
 * @template K, V
 * @param {(key: K) => V} compute
 * @returns {(key: K) => V}
 */
export function memoizedByValue(compute) {
  /** @type {Map<K, V>} */
  const table = new Map();
  tables.push(table);
  return (key) => {
    if (!table.has(key)) table.set(key, compute(key));
    return /** @type {V} */ (table.get(key));
  };
}

/** To be called whenever the page may have changed. */
export function clearCache() {
  for (const table of tables) table.clear();
  for (const node of remembered) node[MEMO] = undefined;
  remembered = [];
}

const styleOf = memoized((/** @type {Element} */ element) => computedStyle(element));

/** @type {(element: Element, property: string) => string} */
export const css = (element, property) =>
  factsOf(element)?.style?.get(property) ?? propertyOf(styleOf(element), property);

export const displayOf = memoized((/** @type {Element} */ element) => {
  const display = css(element, "display");
  // The engine draws an `<svg>` as one picture, and styles its children as not displayed.
  const parent = display === "none" ? parentNode(element) : null;
  return parent && isElement(parent) && tagOf(parent) === "svg" && !matches(element, "[display=none],[style*=none]")
    ? "inline"
    : display;
});
export const positionOf = memoized((/** @type {Element} */ element) => css(element, "position"));
export const overflowOf = memoized((/** @type {Element} */ element) => css(element, "overflow-y"));
export const cursorOf = memoized((/** @type {Element} */ element) => css(element, "cursor"));
export const isVisibilityOn = memoized((/** @type {Element} */ element) => css(element, "visibility") === "visible");
export const box = memoized((/** @type {Element} */ element) => partBoxOf(element) ?? boxOf(element));
