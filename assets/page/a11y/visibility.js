// What a user could see, scrolling as they please.

import { hasAttribute, isElement, parentNode, tagOf } from "../core/dom.js";
import { box, css, displayOf, isVisibilityOn, memoized, overflowOf, positionOf } from "../core/memo.js";
import { childrenOf, closestWhere, parentOf } from "../core/tree.js";
import { hasLowContrast } from "./colors.js";

const NEVER_RENDERED = new Set([
  "head",
  "script",
  "style",
  "template",
  "noscript",
  "title",
  "meta",
  "link",
  "datalist",
  "desc",
  "defs",
  "symbol",
  "metadata",
]);
/** Their children are fallback or data, not content. */
const OPAQUE = new Set([
  "iframe",
  "video",
  "audio",
  "canvas",
  "select",
  "textarea",
  "input",
  "img",
  "progress",
  "meter",
]);
/** No layout puts content this far outside the page, except to hide it. */
const FAR = 5000;

/**
 * Whether the element makes no box, whatever its ancestors do.
 * @param {Element} element
 */
export const isUndisplayed = (element) => NEVER_RENDERED.has(tagOf(element)) || displayOf(element) === "none";

/**
 * The children that are laid out when `element` is.
 * @param {Element} element
 */
export function renderedChildren(element) {
  const tag = tagOf(element);
  if (OPAQUE.has(tag)) return [];
  const children = childrenOf(element);
  if (tag !== "details" || hasAttribute(element, "open")) return children;
  return children.filter((child) => isElement(child) && tagOf(child) === "summary").slice(0, 1);
}

/** @type {(element: Element) => boolean} */
export const isRendered = memoized((element) => {
  if (isUndisplayed(element)) return false;
  const parent = parentOf(element);
  if (!parent) return parentNode(element) === document;
  const folded = tagOf(parent) === "details" && !hasAttribute(parent, "open") && tagOf(element) !== "summary";
  return !folded && isRendered(parent);
});

/** @type {(element: Element) => boolean} */
export const isTransparent = memoized((element) => {
  const parent = parentOf(element);
  return (parent !== null && isTransparent(parent)) || Number.parseFloat(css(element, "opacity")) < 0.05;
});

/** @param {Element} element */
const isOutOfFlow = (element) => positionOf(element) === "absolute" || positionOf(element) === "fixed";

/** @param {Element} element */
function clipsToNothing(element) {
  if (isOutOfFlow(element)) {
    const edges = css(element, "clip")
      .match(/-?[\d.]+/g)
      ?.map(Number);
    if (edges?.length === 4 && (edges[1] - edges[3] <= 1 || edges[2] - edges[0] <= 1)) return true;
    if (/^(inset\((50|100)%|circle\(0(px|%))/.test(css(element, "clip-path"))) return true;
  }
  if (overflowOf(element) === "visible" || overflowOf(element) === "") return false;
  const exempt = ["html", "body"].includes(tagOf(element)) || ["inline", "contents"].includes(displayOf(element));
  return !exempt && (box(element).width <= 1 || box(element).height <= 1);
}

/** @type {(element: Element) => boolean} */
const isClippedAway = memoized((element) => {
  if (clipsToNothing(element)) return true;
  const position = positionOf(element);
  if (position === "fixed") return false;
  const parent = parentOf(element);
  const container = position === "absolute" ? closestWhere(parent, (at) => positionOf(at) !== "static") : parent;
  return container !== null && isClippedAway(container);
});

/** @type {(element: Element) => boolean} */
const mayBeScrolledAside = memoized((element) => {
  const parent = parentOf(element);
  if (!parent) return css(element, "direction") === "rtl";
  return (
    (overflowOf(element) !== "visible" && (element.scrollTop !== 0 || element.scrollLeft !== 0)) ||
    mayBeScrolledAside(parent)
  );
});

/** @param {Element} element */
function isOffPage(element) {
  const { left, top, width, height } = box(element);
  if (width === 0 && height === 0)
    return closestWhere(element, (at) => css(at, "transform").startsWith("matrix(0, 0, 0, 0")) !== null;
  if (left > FAR + window.innerWidth)
    return closestWhere(element, (at) => isOutOfFlow(at) && box(at).left > FAR) !== null;
  if (left >= 0 && top >= 0) return false;
  const beforeStart = left + width + window.scrollX <= 0 || top + height + window.scrollY <= 0;
  return beforeStart && (!mayBeScrolledAside(element) || (isOutOfFlow(element) && left < -FAR));
}

/**
 * Whether a rendered element's box can be seen.
 * @type {(element: Element) => boolean}
 */
export const isBoxVisible = memoized(
  (element) => isVisibilityOn(element) && !isTransparent(element) && !isClippedAway(element) && !isOffPage(element),
);

/**
 * Whether the text directly inside a rendered element can be read.
 * @type {(element: Element) => boolean}
 */
export const isTextVisible = memoized((element) => {
  if (!isBoxVisible(element) || Number.parseFloat(css(element, "font-size")) < 2) return false;
  return !(Number.parseFloat(css(element, "text-indent")) < -500) && !hasLowContrast(element);
});

/** @param {Element} element */
export const isVisible = (element) => isRendered(element) && isBoxVisible(element);

/**
 * Whether the element starts and ends a line.
 * @param {Element} element
 */
export function isBlock(element) {
  const display = displayOf(element);
  return (
    tagOf(element) === "br" ||
    !(display.startsWith("inline") || display === "contents" || display === "" || display.startsWith("ruby"))
  );
}

/**
 * A text node's characters as they are laid out, or only its spacing if it cannot be read.
 * @param {string} data
 * @param {Element} parent
 */
export function visibleText(data, parent) {
  if (!/[^ \t\r\n\f]/.test(data)) return data.includes("\n") && keepsLines(parent) ? data.replace(/ /g, "\u00a0") : " ";
  if (!isTextVisible(parent)) return " ";
  // Kept spaces become no-break ones until the line is finished, so that they are not squeezed.
  return /\n| {2}/.test(data) && keepsLines(parent) ? data.replace(/ /g, "\u00a0") : data.replace(/[ \t\r\n\f]+/g, " ");
}

const keepsLines = memoized((/** @type {Element} */ element) =>
  /^(preserve|break-spaces)/.test(css(element, "white-space-collapse")),
);

/**
 * Finishes a run of `visibleText`. Icon-font glyphs and characters of no width go.
 * @param {string} run
 */
export const finishText = (run) =>
  run
    .replace(/[\ue000-\uf8ff\u200b\u00ad\ufeff]|\udb40[\udc00-\udc7f]/g, "")
    .replace(/ {2,}/g, " ")
    .replace(/\u00a0/g, " ")
    .trim();
