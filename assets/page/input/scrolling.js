// Scrolls the page or a box in it, and holds the page still for a screenshot in several parts.

import { describe } from "../a11y/handles.js";
import { isRendered } from "../a11y/visibility.js";
import { body, documentElement, queryAll, scrollIntoView } from "../core/dom.js";
import { Failure } from "../core/failure.js";
import { box, clearCache, css, positionOf } from "../core/memo.js";
import { closestWhere } from "../core/tree.js";

/** @typedef {{ x: number, y: number, maxX: number, maxY: number }} Position */

/**
 * @param {Element | null} scroller `null` is the page.
 * @returns {Position}
 */
function positionIn(scroller) {
  if (scroller) {
    const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } = scroller;
    return {
      x: Math.round(scrollLeft),
      y: Math.round(scrollTop),
      maxX: scrollWidth - clientWidth,
      maxY: scrollHeight - clientHeight,
    };
  }
  const { pageWidth, pageHeight, width, height, x, y } = pageMetrics();
  return { x: Math.round(x), y: Math.round(y), maxX: pageWidth - width, maxY: pageHeight - height };
}

export function pageMetrics() {
  const roots = [document.scrollingElement, documentElement()];
  const { innerWidth: width, innerHeight: height, scrollX: x, scrollY: y } = window;
  return {
    x,
    y,
    width,
    height,
    pageWidth: Math.max(width, ...roots.map((root) => root?.scrollWidth ?? 0)),
    pageHeight: Math.max(height, ...roots.map((root) => root?.scrollHeight ?? 0)),
  };
}

/** @type {(scroller: Element | null, vertical: boolean) => boolean} */
function canScroll(scroller, vertical) {
  if (
    scroller &&
    (scroller === documentElement() ||
      !["auto", "scroll"].includes(css(scroller, vertical ? "overflow-y" : "overflow-x")))
  )
    return false;
  if (scroller === body() && scroller && css(documentElement() ?? scroller, "overflow-y") === "visible") return false;
  return positionIn(scroller)[vertical ? "maxY" : "maxX"] > 0;
}

/**
 * The box around `element` that scrolls, else the page, else the page's largest box that does.
 * @type {(element: Element | null, vertical: boolean) => Element | null}
 */
function scrollerFor(element, vertical) {
  const around = closestWhere(element, (at) => canScroll(at, vertical));
  if (around || element || canScroll(null, vertical)) return around;
  const area = (/** @type {Element} */ each) => box(each).width * box(each).height;
  const boxes = queryAll(document, "body, body *").filter((each) => canScroll(each, vertical));
  return boxes.sort((a, b) => area(b) - area(a))[0] ?? null;
}

/** @type {Element | null} */
let lastScroller = null;

/** @type {(element: Element | null, by: { dx: number, dy: number, inPages: boolean }) => { scrolls: boolean, moved: boolean }} */
export function scroll(element, { dx, dy, inPages }) {
  const vertical = Math.abs(dy) >= Math.abs(dx);
  const scroller = scrollerFor(element, vertical);
  const before = positionIn(scroller);
  // A page's worth leaves a little overlap, so that no line is skipped.
  const unit = inPages
    ? 0.9 * (vertical ? (scroller?.clientHeight ?? window.innerHeight) : (scroller?.clientWidth ?? window.innerWidth))
    : 1;
  (scroller ?? window).scrollBy({ left: Math.round(dx * unit), top: Math.round(dy * unit), behavior: "instant" });
  lastScroller = scroller;
  const after = positionIn(scroller);
  return { scrolls: canScroll(scroller, vertical), moved: after.x !== before.x || after.y !== before.y };
}

export const scrollPosition = () => positionIn(lastScroller);

/**
 * Scrolls no further than it takes to show the element, and gives its box.
 * @param {Element} element
 */
export function reveal(element) {
  if (!isRendered(element) || box(element).width === 0 || box(element).height === 0)
    throw new Failure("not_actionable", `${describe(element)} is not visible`);
  scrollIntoView(element, { block: "nearest", inline: "nearest", behavior: "instant" });
  lastScroller = scrollerFor(element, true);
  clearCache();
  const { x, y, width, height } = box(element);
  return { x, y, width, height };
}

/**
 * The inline styles that `hideFixed` replaced.
 * @type {Map<HTMLElement, string | null>}
 */
const hiddenFixed = new Map();

/** Keeps bars that follow the viewport from showing again in every part of a screenshot. */
export function hideFixed() {
  for (const element of /** @type {HTMLElement[]} */ (queryAll(document, "body *"))) {
    const position = positionOf(element);
    if ((position !== "fixed" && position !== "sticky") || hiddenFixed.has(element)) continue;
    hiddenFixed.set(element, element.getAttribute("style"));
    element.style.setProperty(
      position === "fixed" ? "opacity" : "position",
      position === "fixed" ? "0" : "static",
      "important",
    );
    element.style.setProperty("transition", "none", "important");
  }
}

export function restoreFixed() {
  for (const [element, style] of hiddenFixed) {
    if (style === null) element.removeAttribute("style");
    else element.style.cssText = style;
  }
  hiddenFixed.clear();
}
