// Whether text stands out from what is behind it.

import { computedStyle, propertyOf, queryAll, tagOf } from "../core/dom.js";
import { box, css, memoized, memoizedByValue } from "../core/memo.js";
import { isWithin, parentOf } from "../core/tree.js";

/** @typedef {[number, number, number, number]} Rgba */

/** @type {Rgba} */
const PAGE_BACKGROUND = [255, 255, 255, 1];
/** Colours closer than this in every channel look the same. */
const SAME_COLOR = 12;
const PICTURES = new Set(["img", "video", "canvas", "svg", "picture", "iframe"]);

/** `null` for a colour in another space, which is then taken to be readable. */
const parse = memoizedByValue((/** @type {string} */ text) => {
  const parts = text.startsWith("rgb") ? text.match(/[\d.]+/g)?.map(Number) : null;
  return parts ? /** @type {Rgba} */ ([parts[0], parts[1], parts[2], parts[3] ?? 1]) : null;
});

/** @type {(top: Rgba, under: Rgba) => Rgba} */
const blend = (top, under) =>
  /** @type {Rgba} */ (under.map((channel, i) => (i < 3 ? top[i] * top[3] + channel * (1 - top[3]) : 1)));

/** @type {(element: Element) => Rgba | null} */
const backgroundOf = memoized((element) => {
  const own = parse(css(element, "background-color"));
  if (!own || own[3] === 1) return own;
  const parent = parentOf(element);
  const under = parent ? backgroundOf(parent) : PAGE_BACKGROUND;
  return under && own[3] > 0 ? blend(own, under) : under;
});

/** @param {CSSStyleDeclaration} style */
const paintsBackground = (style) =>
  propertyOf(style, "background-image") !== "none" || parse(propertyOf(style, "background-color"))?.[3] !== 0;

/** @type {(a: DOMRect, b: DOMRect) => boolean} */
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/**
 * White text on a white ancestor is readable when a picture or a positioned box lies between them.
 * @param {Element} element
 */
function hasSomethingBehind(element) {
  let neighbourhood = element;
  for (let at = /** @type {Element | null} */ (element), level = 0; at; at = parentOf(at), level++) {
    if (css(at, "background-image") !== "none") return true;
    for (const pseudo of ["::before", "::after"]) {
      const style = computedStyle(at, pseudo);
      if (propertyOf(style, "position") === "absolute" && paintsBackground(style)) return true;
    }
    if (level <= 6) neighbourhood = at;
    if (parse(css(at, "background-color"))?.[3] === 1) break;
  }
  const neighbours = queryAll(neighbourhood, "*").slice(0, 200);
  return neighbours.some(
    (other) =>
      overlap(box(other), box(element)) &&
      !isWithin(element, other) &&
      (PICTURES.has(tagOf(other)) || paintsBackground(computedStyle(other))),
  );
}

/** @param {Element} element */
export function hasLowContrast(element) {
  const color = parse(css(element, "color"));
  const background = color && backgroundOf(element);
  if (!color || !background) return false;
  const isSame = (/** @type {number} */ channel) =>
    Math.abs(color[channel] - background[channel]) * color[3] < SAME_COLOR;
  const same = isSame(0) && isSame(1) && isSame(2);
  return same && css(element, "text-shadow") === "none" && !hasSomethingBehind(element);
}
