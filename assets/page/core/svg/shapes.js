// The outline of each part of a picture, and so its box.

import { attribute, childNodesOf, elementById, isConnected, isElement, rootOf, tagOf } from "../dom.js";
import { encloses, flatten, passesNear } from "./path.js";
import {
  fitting,
  lengthIn,
  mapped,
  outerSvgOf,
  partsAreUnplaced,
  styleOf,
  svgParentOf,
  TRANSFORMS,
  toHolder,
  toWindow,
} from "./space.js";
import { runsOf, TEXT_TAGS } from "./text.js";

/** @typedef {import("./path.js").Stroke} Stroke */
/** @typedef {import("./path.js").Vertex} Vertex */

export const Rectangle = DOMRect;
const GROUPS = new Set(["svg", "g", "a", "switch", "symbol"]);

/** @type {(x: number, y: number, width: number, height: number) => string} */
const rectangle = (x, y, width, height) => `M${x} ${y}h${width}v${height}h${-width}z`;
/** @type {(x: number, y: number, rx: number, ry: number) => string} */
const ellipse = (x, y, rx, ry) => `M${x + rx} ${y}a${rx} ${ry} 0 0 1 ${-2 * rx} 0a${rx} ${ry} 0 0 1 ${2 * rx} 0`;

/** @param {Element} element */
function pathDataOf(element) {
  const of = (/** @type {string} */ name) => lengthIn(element, name);
  switch (tagOf(element)) {
    case "path":
      return attribute(element, "d") ?? "";
    case "rect":
    case "image":
    case "foreignObject":
      return rectangle(of("x"), of("y"), of("width"), of("height"));
    case "circle":
      return ellipse(of("cx"), of("cy"), of("r"), of("r"));
    case "ellipse":
      return ellipse(of("cx"), of("cy"), of("rx"), of("ry"));
    case "line":
      return `M${of("x1")} ${of("y1")}L${of("x2")} ${of("y2")}`;
    case "polyline":
      return `M${attribute(element, "points") ?? ""}`;
    case "polygon":
      return `M${attribute(element, "points") ?? ""}z`;
    default:
      if (!TEXT_TAGS.has(tagOf(element))) return "";
      return runsOf(element).reduce((data, { x, y, width, height }) => data + rectangle(x, y, width, height), "");
  }
}

/** @type {WeakMap<Element, { data: string, strokes: Stroke[], bounds: DOMRect }>} */
const flattened = new WeakMap();

/**
 * A shape in its own user space.
 * @param {Element} shape
 */
export function outlineOf(shape) {
  const data = pathDataOf(shape);
  let known = flattened.get(shape);
  if (known?.data !== data) {
    const strokes = flatten(data);
    known = { data, strokes, bounds: boundsOf(strokes.flat()) };
    flattened.set(shape, known);
  }
  return known;
}

/** @type {(vertices: Vertex[], margin?: number) => DOMRect} */
function boundsOf(vertices, margin = 0) {
  if (vertices.length === 0) return new Rectangle();
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y] of vertices)
    [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
  // Single precision, as in other engines, hides the rounding errors of the trigonometry.
  const sides = [left - margin, top - margin, right - left + 2 * margin, bottom - top + 2 * margin];
  return new Rectangle(...sides.map((side) => Math.fround(Math.round(side * 1e9) / 1e9)));
}

/**
 * The engine styles every child of an `<svg>` as not displayed, so for those only their own word counts.
 * @param {Element} part
 */
function isDisplayed(part) {
  const statedDisplay = /** @type {SVGElement} */ (part).style?.getPropertyValue("display");
  if (attribute(part, "display") === "none" || statedDisplay === "none") return false;
  const holder = svgParentOf(part);
  return holder !== null && (tagOf(holder) === "svg" || styleOf(part, "display") !== "none");
}

/** @param {Element} group */
const partsOf = (group) =>
  childNodesOf(group)
    .filter(isElement)
    .filter((part) => svgParentOf(part) && tagOf(part) !== "symbol");

/**
 * Every vertex of the element, in its own user space.
 * @type {(element: Element, using?: Element[]) => Vertex[]}
 */
function verticesOf(element, using = []) {
  if (GROUPS.has(tagOf(element))) {
    const shown = partsOf(element).filter(isDisplayed);
    return shown.flatMap((part) => mapped(toHolder(part), verticesOf(part, using)));
  }
  if (tagOf(element) !== "use") return outlineOf(element).strokes.flat();
  const link = attribute(element, "href") ?? attribute(element, "xlink:href") ?? "";
  const used = link.startsWith("#") && isConnected(element) ? elementById(rootOf(element), link.slice(1)) : null;
  if (!used || !svgParentOf(used) || using.includes(used)) return [];
  const size = ["width", "height"].map(
    (side) => lengthIn(element, side) || lengthIn(outerSvgOf(element) ?? element, side),
  );
  const placed = TRANSFORMS.translate(lengthIn(element, "x"), lengthIn(element, "y"));
  const inner = tagOf(used) === "symbol" ? fitting(used, size) : toHolder(used);
  return mapped(placed.multiply(inner), verticesOf(used, [...using, used]));
}

/** @param {Element} element */
export const userBoxOf = (element) => boundsOf(verticesOf(element));

/** @param {Element} shape */
const strokeWidthOf = (shape) => Number.parseFloat(styleOf(shape, "stroke-width")) || 0;

/**
 * The box of a part of a picture in the window, or `null` for an element that the engine itself places.
 * @param {Element} element
 */
export function partBoxOf(element) {
  const picture = partsAreUnplaced ? outerSvgOf(element) : null;
  if (!picture) return null;
  let shown = picture.getClientRects().length > 0;
  for (let at = element; shown && at !== picture; at = svgParentOf(at) ?? picture)
    shown = isDisplayed(at) && (at === element || GROUPS.has(tagOf(at)) || TEXT_TAGS.has(tagOf(at)));
  if (!shown) return new Rectangle();
  const matrix = toWindow(element);
  const vertices = mapped(matrix, verticesOf(element));
  const box = boundsOf(vertices);
  // A level or upright line has no area but that of its stroke.
  const isLine = (box.width === 0) !== (box.height === 0) && styleOf(element, "stroke") !== "none";
  return isLine ? boundsOf(vertices, (strokeWidthOf(element) * Math.hypot(matrix.a, matrix.b)) / 2) : box;
}

/** @type {(shape: Element, point: Vertex) => boolean} */
export const fillHolds = (shape, point) =>
  encloses(outlineOf(shape).strokes, point, styleOf(shape, "fill-rule") === "evenodd");

/** @type {(shape: Element, point: Vertex) => boolean} */
export const strokeHolds = (shape, point) => passesNear(outlineOf(shape).strokes, point, strokeWidthOf(shape) / 2);

/**
 * A few points of the window on the element's outline, for a shape whose box is mostly not the shape.
 * @param {Element} element
 */
export function pointsOnOutline(element) {
  const vertices = mapped(toWindow(element), verticesOf(element));
  const edges = vertices.slice(1).map(([x, y], i) => ({ x: (x + vertices[i][0]) / 2, y: (y + vertices[i][1]) / 2 }));
  return edges.filter((_, i) => i % Math.ceil(edges.length / 12) === 0);
}
