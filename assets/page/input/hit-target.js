// Finds a point at which the pointer reaches an element, or says what is in the way.

import { describe } from "../a11y/handles.js";
import { customWidgetOf } from "../a11y/hidden-inputs.js";
import { imageOf, pointIn } from "../a11y/image-maps.js";
import { authorNameOf, labelsOf, nameOf } from "../a11y/names.js";
import { roleOf } from "../a11y/roles.js";
import { isDisabled } from "../a11y/states.js";
import { isRendered, renderedChildren } from "../a11y/visibility.js";
import { body, lineBoxesOf, matches, scrollIntoView } from "../core/dom.js";
import { Failure } from "../core/failure.js";
import { box, clearCache, css, displayOf, isVisibilityOn, positionOf } from "../core/memo.js";
import { pointsOnOutline } from "../core/svg/shapes.js";
import { outerSvgOf } from "../core/svg/space.js";
import { closestWhere, elementAt, isWithin, parentOf } from "../core/tree.js";
import { controlAround } from "./activation.js";

/** @typedef {{ x: number, y: number }} Point */
/** @typedef {{ point: Point, hit: Element, surface: Element }} HitPoint */

/** Where in a box to try, the middle first. */
const SPOTS = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.03, 0.1],
  [0.97, 0.9],
];

/** @param {Element} element */
const hasArea = (element) =>
  isRendered(element) && isVisibilityOn(element) && box(element).width > 0 && box(element).height > 0;

/**
 * The elements on which a user would press to reach `element`.
 * @param {Element} element
 * @returns {Element[]}
 */
function surfacesOf(element) {
  const drawing = isRendered(element) && customWidgetOf(element);
  if (drawing) return [drawing];
  const labels = labelsOf(element).filter(hasArea);
  if (hasArea(element)) return box(element).width > 1 ? [element, ...labels] : [...labels, element];
  if (labels.length > 0 || !isRendered(element) || !isVisibilityOn(element)) return labels;
  // The engine lays out no box for a wrapper of floats.
  return renderedChildren(element).flatMap((child) =>
    child.nodeType === 1 ? surfacesOf(/** @type {Element} */ (child)) : [],
  );
}

/**
 * The points of `surface` to try, within the viewport.
 * @type {(surface: Element, avoid?: Point) => Point[]}
 */
function pointsOn(surface, avoid) {
  const lines = displayOf(surface) === "inline" ? Array.from(lineBoxesOf(surface)).slice(0, 4) : [];
  const inBoxes = [...lines, box(surface)].flatMap((area) => {
    const [left, top] = [Math.max(area.left, 0), Math.max(area.top, 0)];
    const [width, height] = [
      Math.min(area.right, window.innerWidth) - left,
      Math.min(area.bottom, window.innerHeight) - top,
    ];
    if (width <= 0 || height <= 0) return [];
    return SPOTS.map(([across, down]) => {
      const point = { x: left + width * across, y: top + height * down };
      // A second press on the same pixel would be taken for a double click.
      if (avoid && width > 8 && Math.hypot(point.x - avoid.x, point.y - avoid.y) < 2) point.x += across > 0.5 ? -3 : 3;
      return point;
    });
  });
  return outerSvgOf(surface) && inBoxes.length > 0 ? [...inBoxes, ...pointsOnOutline(surface)] : inBoxes;
}

/**
 * A tab or a menu item often holds a link of the same name, and only that reacts.
 * @type {(control: Element | null, intended: Element | null) => boolean}
 */
const isSameControl = (control, intended) =>
  control === intended ||
  (control !== null && intended !== null && roleOf(control) === "link" && nameOf(control) === nameOf(intended));

/**
 * @param {Element} element
 * @param {Element[]} surfaces
 * @param {Point} [avoid]
 * @returns {{ hitPoint?: HitPoint, cover?: Element }}
 */
function probe(element, surfaces, avoid) {
  const intended = controlAround(element);
  let cover;
  let onInnerControl;
  for (const surface of surfaces) {
    for (const point of pointsOn(surface, avoid)) {
      const hit = elementAt(point.x, point.y);
      const reached =
        hit &&
        (surfaces.find((each) => isWithin(hit, each)) ??
          (css(surface, "pointer-events") === "none" && intended !== element && isWithin(surface, hit) && hit !== body()
            ? hit
            : null));
      if (!hit || !reached) cover ??= hit ?? undefined;
      else if (isSameControl(controlAround(hit), intended)) return { hitPoint: { point, hit, surface: reached } };
      else onInnerControl ??= { point, hit, surface: reached };
    }
  }
  return { hitPoint: onInnerControl, cover };
}

/**
 * The whole of what covers `element`, of which `cover` is the part that was hit.
 * @type {(cover: Element, element: Element) => Element}
 */
function wholeCover(cover, element) {
  const apart = (/** @type {Element} */ at) => !isWithin(element, at);
  const named = closestWhere(
    cover,
    (at) => apart(at) && (roleOf(at).endsWith("dialog") || (controlAround(at) !== at && authorNameOf(at) !== "")),
  );
  return named ?? closestWhere(cover, (at) => apart(at) && ["fixed", "sticky"].includes(positionOf(at))) ?? cover;
}

/** @type {(element: Element, cover: Element | undefined) => Failure} */
function coveredBy(element, cover) {
  if (!cover) return new Failure("not_actionable", `${describe(element)} cannot be scrolled into view`);
  if (isWithin(element, cover))
    return new Failure(
      "not_actionable",
      `${describe(element)} is clipped or takes no pointer events: a click there reaches ${describe(cover)}`,
    );
  return new Failure("not_actionable", `${describe(element)} is covered by ${describe(wholeCover(cover, element))}`);
}

/**
 * Code editors and styled fields lay their own drawing over the real field.
 * @type {(cover: Element | undefined, field: Element) => boolean}
 */
function isOwnDecoration(cover, field) {
  const wrapper = parentOf(field);
  const widget = customWidgetOf(field) ?? (wrapper && box(field).width <= 20 ? parentOf(wrapper) : wrapper);
  return Boolean(
    cover &&
      widget &&
      widget !== body() &&
      isWithin(cover, widget) &&
      positionOf(wholeCover(cover, field)) !== "fixed" &&
      !matches(wholeCover(cover, field), "dialog,[role$=dialog]"),
  );
}

/** @type {(area: Element, image: Element) => ReturnType<typeof hitTest>} */
function hitTestArea(area, image) {
  const isInView = () => elementAt(pointIn(area, image).x, pointIn(area, image).y) !== null;
  const scrolled = !isInView();
  if (scrolled) {
    window.scrollBy({ top: pointIn(area, image).y - window.innerHeight / 2, behavior: "instant" });
    clearCache();
  }
  const point = pointIn(area, image);
  const hit = elementAt(point.x, point.y);
  if (hit !== image && hit !== area) throw coveredBy(area, hit ?? undefined);
  return { point, hit, surface: hit, scrolled };
}

/**
 * Scrolls to the element if need be, and finds where to press it.
 * @param {Element} element
 * @param {{ enabled?: boolean, forKeys?: boolean, avoid?: Point }} needs
 * @returns {HitPoint & { scrolled: boolean }}
 */
export function hitTest(element, { enabled, forKeys, avoid }) {
  const image = element.localName === "area" && imageOf(element);
  if (image) return hitTestArea(element, image);
  const surfaces = surfacesOf(element);
  if (surfaces.length === 0) throw new Failure("not_actionable", `${describe(element)} is not visible`);
  const control = controlAround(element) ?? element;
  if (enabled && isDisabled(control)) throw new Failure("not_actionable", `${describe(control)} is disabled`);

  let { hitPoint, cover } = probe(element, surfaces, avoid);
  let scrolled = false;
  // A sticky bar covers one part of the viewport, so another alignment may get clear of it.
  for (const block of /** @type {const} */ (["center", "end", "start"])) {
    if (hitPoint || (scrolled && (!cover || box(wholeCover(cover, element)).height > window.innerHeight * 0.7))) break;
    scrollIntoView(outerSvgOf(surfaces[0]) ?? surfaces[0], { block, inline: "nearest", behavior: "instant" });
    clearCache();
    scrolled = true;
    ({ hitPoint, cover } = probe(element, surfaces, avoid));
  }
  if (!hitPoint && cover && forKeys && isOwnDecoration(cover, element))
    hitPoint = { point: pointsOn(surfaces[0])[0], hit: element, surface: cover };
  if (!hitPoint) throw coveredBy(element, cover);
  return { ...hitPoint, scrolled };
}

/**
 * The box in which a user sees the element, or `null` if it is in view but under something else.
 * @param {Element} element
 */
export function uncoveredBox(element) {
  const surfaces = surfacesOf(element);
  const { hitPoint, cover } = probe(element, surfaces);
  if (surfaces.length === 0 || (cover && !hitPoint)) return null;
  const { x, y, width, height } = box(hitPoint?.surface ?? surfaces[0]);
  return { x, y, width, height };
}

/**
 * Where a frame's viewport lies in this one.
 * @param {Element} frame
 */
export function frameViewport(frame) {
  const { left, top, width } = box(frame);
  const { offsetWidth } = /** @type {HTMLElement} */ (frame);
  const scale = offsetWidth > 0 ? width / offsetWidth : 1;
  const inset = (/** @type {string} */ side) =>
    (Number.parseFloat(css(frame, `border-${side}-width`)) + Number.parseFloat(css(frame, `padding-${side}`))) * scale;
  return { x: left + inset("left"), y: top + inset("top"), scale };
}

/**
 * Carries a point in a frame out into this document, scrolling it into view.
 * @type {(frame: Element, inner: Point) => Point}
 */
export function pointInParent(frame, inner) {
  const locate = () => {
    clearCache();
    const { x, y, scale } = frameViewport(frame);
    return { x: x + inner.x * scale, y: y + inner.y * scale };
  };
  let point = locate();
  if (elementAt(point.x, point.y) === frame) return point;
  scrollIntoView(frame, { block: "center", inline: "nearest", behavior: "instant" });
  point = locate();
  if (elementAt(point.x, point.y) === frame) return point;
  window.scrollBy({
    left: point.x - window.innerWidth / 2,
    top: point.y - window.innerHeight / 2,
    behavior: "instant",
  });
  point = locate();
  const hit = elementAt(point.x, point.y);
  if (hit !== frame) throw coveredBy(frame, hit ?? undefined);
  return point;
}
