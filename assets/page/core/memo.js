// Facts about elements that are costly to get, remembered for the length of one operation.

import { boxOf, computedStyle, isElement, matches, parentNode, propertyOf, tagOf } from "./dom.js";
import { partBoxOf } from "./svg/shapes.js";

/** @type {Map<unknown, unknown>[]} */
const tables = [];

/**
 * @template K, V
 * @param {(key: K) => V} compute
 * @returns {(key: K) => V}
 */
export function memoized(compute) {
  /** @type {Map<K, V>} */
  const table = new Map();
  tables.push(table);
  return (key) => {
    let value = table.get(key);
    if (value === undefined) {
      value = compute(key);
      table.set(key, value);
    }
    return value;
  };
}

/** To be called whenever the page may have changed. */
export function clearCache() {
  for (const table of tables) table.clear();
}

const styleOf = memoized((/** @type {Element} */ element) => computedStyle(element));

/** @type {(element: Element, property: string) => string} */
export const css = (element, property) => propertyOf(styleOf(element), property);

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
