// Scrolls the page or a box in it, and holds the page still for a screenshot in several parts.

import { describe, handleOf } from "../a11y/handles.js";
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

/** @param {Element} element */
const areaOf = (element) => box(element).width * box(element).height;

/** @param {Element[]} elements */
const largestOf = (elements) => elements.sort((a, b) => areaOf(b) - areaOf(a))[0] ?? null;

/**
 * Whether the element takes up so much of the viewport that the page may be said to go on in it.
 * @param {Element} element
 */
function isMainPane(element) {
  const { top, bottom, width } = box(element);
  const shownHeight = Math.min(bottom, window.innerHeight) - Math.max(top, 0);
  return shownHeight * width > 0.3 * window.innerWidth * window.innerHeight;
}

/** @param {boolean} vertical */
const largestPane = (vertical) =>
  largestOf(queryAll(document, "body, body *").filter((each) => canScroll(each, vertical)));

const mainFrame = () =>
  largestOf(queryAll(document, "iframe").filter((frame) => isRendered(frame) && isMainPane(frame)));

/** @type {(scroller: Element | null, vertical: boolean, distance: number) => boolean} */
function isAtEnd(scroller, vertical, distance) {
  const { x, y, maxX, maxY } = positionIn(scroller);
  return distance < 0 ? (vertical ? y : x) <= 0 : (vertical ? maxY - y : maxX - x) <= 1;
}

/**
 * The box around `element` that scrolls. With no element, the page, or the pane in which it goes on.
 * @type {(element: Element | null, vertical: boolean, distance?: number) => Element | null}
 */
function scrollerFor(element, vertical, distance = 1) {
  const around = closestWhere(element, (at) => canScroll(at, vertical));
  if (around || element || !isAtEnd(null, vertical, distance)) return around;
  const pane = largestPane(vertical);
  if (!pane || !canScroll(null, vertical)) return pane;
  return isMainPane(pane) && !isAtEnd(pane, vertical, distance) ? pane : null;
}

/** @type {Element | null} */
let lastScroller = null;

/** @type {(element: Element | null, by: { dx: number, dy: number, inPages: boolean }) => import("../protocol.d.ts").Scrolled} */
export function scroll(element, { dx, dy, inPages }) {
  const vertical = Math.abs(dy) >= Math.abs(dx);
  const scroller = scrollerFor(element, vertical, vertical ? dy : dx);
  const before = positionIn(scroller);
  // A page's worth leaves a little overlap, so that no line is skipped.
  const unit = inPages
    ? 0.9 * (vertical ? (scroller?.clientHeight ?? window.innerHeight) : (scroller?.clientWidth ?? window.innerWidth))
    : 1;
  (scroller ?? window).scrollBy({ left: Math.round(dx * unit), top: Math.round(dy * unit), behavior: "instant" });
  lastScroller = scroller;
  const after = positionIn(scroller);
  const moved = after.x !== before.x || after.y !== before.y;
  const frame = moved || element ? null : mainFrame();
  return { scrolls: canScroll(scroller, vertical), moved, frame: frame && handleOf(frame) };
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

/** @type {(() => void)[]} */
const paneRestorers = [];

/** Gives whether the page goes on in a pane or a frame. Only a pane can be made to show all that it holds. */
export function unfoldPane() {
  if (positionIn(null).maxY > window.innerHeight / 4) return false;
  const pane = largestPane(true);
  if (!pane || !isMainPane(pane)) return !canScroll(null, true) && mainFrame() !== null;
  const { scrollTop } = pane;
  const growth = positionIn(pane).maxY;
  /** @type {[HTMLElement, number, string][]} */
  const boxes = [];
  for (let at = /** @type {HTMLElement | null} */ (pane); at; at = at.parentElement)
    boxes.push([at, box(at).height, positionOf(at)]);
  for (const [element, height, position] of boxes) {
    const style = element.getAttribute("style");
    paneRestorers.push(() => {
      if (style === null) element.removeAttribute("style");
      else element.style.cssText = style;
    });
    const unfolded = {
      "min-height": `${height + growth}px`,
      overflow: "visible",
      transition: "none",
      position: position === "fixed" ? "absolute" : position,
    };
    for (const [property, value] of Object.entries(unfolded)) element.style.setProperty(property, value, "important");
  }
  paneRestorers.push(() => pane.scrollTo({ top: scrollTop, behavior: "instant" }));
  return true;
}

export function foldPane() {
  for (const restore of paneRestorers.splice(0)) restore();
}
