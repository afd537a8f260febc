// What the user can see without scrolling, and what they have selected.

import { collapseWhitespace } from "../core/dom.js";
import { shorten } from "../core/failure.js";
import { box } from "../core/memo.js";
import { isSecretAroundSelection } from "./secret-fields.js";

/** @typedef {import("./outline.js").Part} Part */

const MAX_SELECTION = 2000;

/** @param {Element} element */
function isOnScreen(element) {
  const { top, right, bottom, left } = box(element);
  return bottom > 0 && right > 0 && top < window.innerHeight && left < window.innerWidth;
}

/**
 * Text has no box of its own. It counts as on screen unless the items around it show that it is not.
 * @type {(parts: Part[], parent: Element) => Part[]}
 */
export function partsOnScreen(parts, parent) {
  const tops = parts.map((part) => (typeof part === "string" ? undefined : box(part.element).top));
  const first = tops.findLastIndex((top) => top !== undefined && top < 0);
  const end = tops.findIndex((top, at) => at > first && top !== undefined && top >= window.innerHeight);
  return parts.flatMap((part, at) => {
    if (typeof part === "string") return at > first && (end < 0 || at < end) && isOnScreen(parent) ? [part] : [];
    const inner = partsOnScreen(part.parts, part.element);
    return inner.length > 0 || isOnScreen(part.element) ? /** @type {Part[]} */ ([{ ...part, parts: inner }]) : [];
  });
}

export const selectedText = () =>
  isSecretAroundSelection() ? "" : shorten(collapseWhitespace(String(window.getSelection() ?? "")), MAX_SELECTION);
