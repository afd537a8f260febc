// Where nodes are, for the DevTools protocol. Every figure is in the viewport of the node's own frame, which the reply
// names. The browser carries it on through the frames above.

import { boxOf, childNodesOf, computedStyle, isElement, lineBoxesOf } from "../core/dom.js";
import { Failure } from "../core/failure.js";
import { hooks } from "../core/hooks.js";
import { partBoxOf } from "../core/svg/shapes.js";
import { allRoots, elementAt, parentOf } from "../core/tree.js";
import { frameIdOf, idOf, nodeOf } from "./node-ids.js";

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */

const SIDES = ["top", "right", "bottom", "left"];

/** @type {(box: Box, inset?: number[]) => number[]} */
function quadOf(box, [above, right, below, left] = [0, 0, 0, 0]) {
  const [x1, y1, x2, y2] = [box.left + left, box.top + above, box.right - right, box.bottom - below];
  return [x1, y1, x2, y1, x2, y2, x1, y2];
}

/** @type {(element: Element, property: string) => number[]} */
function sidesOf(element, property) {
  const style = computedStyle(element);
  return SIDES.map((side) => Number.parseFloat(style.getPropertyValue(property.replace("*", side))) || 0);
}

/** @type {(node: Node) => Box[]} */
export function boxesOf(node) {
  if (isElement(node)) {
    const inDrawing = partBoxOf(node);
    const boxes = inDrawing ? [inDrawing] : Array.from(lineBoxesOf(node));
    const hasNoBox = boxes.length === 0 && computedStyle(node).getPropertyValue("display") === "contents";
    return hasNoBox ? childNodesOf(node).flatMap(boxesOf) : boxes;
  }
  if (node instanceof Document) return node.documentElement ? boxesOf(node.documentElement) : [];
  return JSON.parse(hooks.textBoxes(node));
}

/** @type {(boxes: Box[]) => Box} */
export const unionOf = (boxes) =>
  boxes.reduce((all, box) => ({
    left: Math.min(all.left, box.left),
    top: Math.min(all.top, box.top),
    right: Math.max(all.right, box.right),
    bottom: Math.max(all.bottom, box.bottom),
  }));

/** @param {Node} node */
function laidOutBox(node) {
  if (!node.isConnected) throw new Failure("not_actionable", "Node is detached from document");
  const boxes = boxesOf(node);
  if (boxes.length === 0) throw new Failure("not_actionable", "Node does not have a layout object");
  return unionOf(boxes);
}

/** @param {Node} node */
function boxModel(node) {
  const box = laidOutBox(node);
  const sides = (/** @type {string} */ property) => (isElement(node) ? sidesOf(node, property) : [0, 0, 0, 0]);
  const border = sides("border-*-width");
  const [toContent, toMargin] = [sides("padding-*").map((side, i) => side + border[i]), sides("margin-*")];
  return {
    content: quadOf(box, toContent),
    padding: quadOf(box, border),
    border: quadOf(box),
    margin: quadOf(
      box,
      toMargin.map((side) => -side),
    ),
    width: Math.round(box.right - box.left),
    height: Math.round(box.bottom - box.top),
  };
}

/** @param {string} frameId */
export function frameElement(frameId) {
  const frames = allRoots().flatMap((root) => Array.from(root.querySelectorAll("iframe, frame")));
  const found = frames.find((frame) => frameIdOf(frame) === frameId);
  if (!found) throw new Failure("not_found", "Frame with the given id was not found.");
  return /** @type {HTMLElement} */ (found);
}

/** The matrix, as `[a, b, c, d, e, f]`, that takes a point in a frame's viewport to this document's. */
function frameTransform(/** @type {HTMLElement} */ frame) {
  let linear = new DOMMatrix();
  for (let element = /** @type {Element | null} */ (frame); element; element = parentOf(element))
    linear = new DOMMatrix(computedStyle(element).getPropertyValue("transform") || "none").multiply(linear);
  const { a, b, c, d } = linear;
  // Whatever the transforms do, they take the frame's centre to the centre of its bounding box.
  const [box, border, padding] = [boxOf(frame), sidesOf(frame, "border-*-width"), sidesOf(frame, "padding-*")];
  const x = border[3] + padding[3] - frame.offsetWidth / 2;
  const y = border[0] + padding[0] - frame.offsetHeight / 2;
  if (a === 1 && b === 0 && c === 0 && d === 1)
    return [a, b, c, d, box.left + border[3] + padding[3], box.top + border[0] + padding[0]];
  return [a, b, c, d, (box.left + box.right) / 2 + a * x + c * y, (box.top + box.bottom) / 2 + b * x + d * y];
}

/** How far to scroll along one axis: not at all if the span shows, else to the middle or the nearest edge. */
function distanceToShow(/** @type {number[]} */ [start, end], /** @type {number[]} */ [from, to]) {
  if ((start >= from && end <= to) || (start <= from && end >= to)) return 0;
  if (end <= from || start >= to) return (start + end - from - to) / 2;
  return Math.abs(start - from) < Math.abs(end - to) ? start - from : end - to;
}

/** Scrolls every pane around a node, and then its document, until the area that `locate` gives shows. */
function scrollToShow(/** @type {Node} */ node, /** @type {() => Box} */ locate) {
  const owner = node.ownerDocument ?? document;
  /** @type {(pane: Element, left: number, top: number) => void} */
  const scroll = (pane, left, top) => {
    const area = locate();
    const x = distanceToShow([area.left, area.right], [left, left + pane.clientWidth]);
    const y = distanceToShow([area.top, area.bottom], [top, top + pane.clientHeight]);
    if (x || y) pane.scrollBy({ left: x, top: y, behavior: "instant" });
  };
  const viewport = owner.scrollingElement ?? owner.documentElement;
  for (let pane = parentOf(node); pane && pane !== owner.documentElement; pane = parentOf(pane)) {
    if (pane === viewport || /^(visible|clip)$/.test(computedStyle(pane).getPropertyValue("overflow"))) continue;
    const box = boxOf(pane);
    scroll(pane, box.left + pane.clientLeft, box.top + pane.clientTop);
  }
  scroll(viewport, 0, 0);
  return quadOf(locate());
}

/** @type {(quad: number[], matrix: number[]) => Box} */
const transformed = (quad, [a, b, c, d, e, f]) =>
  unionOf(
    [0, 2, 4, 6].map((i) => {
      const [x, y] = [a * quad[i] + c * quad[i + 1] + e, b * quad[i] + d * quad[i + 1] + f];
      return { left: x, top: y, right: x, bottom: y };
    }),
  );

/** @param {Node} node */
const frameOf = (node) => frameIdOf(node.ownerDocument ?? node);

/** @type {Record<string, (params: any) => unknown>} */
export const geometry = {
  "DOM.getBoxModel": (params) => ({ frameId: frameOf(nodeOf(params)), model: boxModel(nodeOf(params)) }),
  "DOM.getContentQuads"(params) {
    const node = nodeOf(params);
    return { frameId: frameOf(node), quads: boxesOf(node).map((box) => quadOf(box)) };
  },
  "DOM.scrollIntoViewIfNeeded"(params) {
    const [node, { rect }] = [nodeOf(params), params];
    const quad = scrollToShow(node, () => {
      const box = laidOutBox(node);
      if (!rect) return box;
      const [left, top] = [box.left + rect.x, box.top + rect.y];
      return { left, top, right: left + Math.max(rect.width, 1), bottom: top + Math.max(rect.height, 1) };
    });
    return { frameId: frameOf(node), quad };
  },
  "DOM.getNodeForLocation"({ x, y }) {
    const element = Number.isFinite(x + y) && elementAt(x - window.scrollX, y - window.scrollY);
    if (!element) throw new Failure("not_found", "No node found at given location");
    return { backendNodeId: idOf(element), nodeId: idOf(element), frameId: frameOf(element) };
  },
  "DOM.getFrameOwner": ({ frameId }) => ({ backendNodeId: idOf(frameElement(frameId)) }),
  frameTransform: ({ frameId }) => frameTransform(frameElement(frameId)),
  scrollFrameIntoView({ frameId, quad }) {
    const frame = frameElement(frameId);
    return { quad: scrollToShow(frame, () => transformed(quad, frameTransform(frame))) };
  },
};
