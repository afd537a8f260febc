// The coordinate systems inside an `<svg>`, which the engine lays out as one picture with no parts.

import { attribute, boxOf, computedStyle, parentNode, propertyOf, tagOf } from "../dom.js";
import { numbersIn } from "./path.js";

/** @typedef {import("./path.js").Vertex} Vertex */

export const Matrix = DOMMatrix;
const SvgElement = SVGElement;
/** @type {Record<string, number>} */
const PIXELS_PER = { in: 96, cm: 96 / 2.54, mm: 96 / 25.4, pt: 4 / 3, pc: 16 };

/** Whether the engine knows nothing of where a picture's parts are. */
export const partsAreUnplaced = !("getBBox" in SVGGraphicsElement.prototype);

/** @type {(element: Element, property: string) => string} */
export const styleOf = (element, property) => propertyOf(computedStyle(element), property);

/**
 * The element's parent, if both are parts of one picture.
 * @param {Element} element
 */
export function svgParentOf(element) {
  const parent = element instanceof SvgElement ? parentNode(element) : null;
  return parent instanceof SvgElement && tagOf(parent) !== "foreignObject" ? parent : null;
}

/**
 * The outermost `<svg>` around a part of a picture, or `null` for any other element.
 * @param {Element} element
 */
export function outerSvgOf(element) {
  let top = svgParentOf(element);
  for (let at = top; at; at = svgParentOf(at)) top = at;
  return top && tagOf(top) === "svg" ? top : null;
}

/**
 * The nearest `<svg>` around the element.
 * @param {Element} element
 */
export function viewportOf(element) {
  let at = svgParentOf(element);
  while (at && tagOf(at) !== "svg") at = svgParentOf(at);
  return at;
}

/**
 * An inherited property that the engine's styles do not take from its attribute.
 * @type {(element: Element, property: string) => string}
 */
export function presented(element, property) {
  for (let at = /** @type {Element | null} */ (element); at; at = svgParentOf(at)) {
    const stated = propertyOf(/** @type {SVGElement} */ (at).style, property) || attribute(at, property);
    if (stated && stated !== "inherit") return stated;
  }
  return styleOf(element, property);
}

/** @param {Element} element */
export function fontSizeOf(element) {
  const inherited = Number.parseFloat(styleOf(element, "font-size")) || 16;
  return (
    toPixels(
      presented(element, "font-size"),
      () => inherited,
      () => inherited,
    ) || inherited
  );
}

/** @type {(text: string, whole: () => number, em: () => number) => number} */
function toPixels(text, whole, em) {
  const unit = /^\s*[-+\d.]+(?:e[-+]?\d+)?([a-z%]*)/i.exec(text)?.[1] ?? "";
  const size = unit === "%" ? whole() / 100 : unit.endsWith("em") ? em() : (PIXELS_PER[unit] ?? 1);
  return (Number.parseFloat(text) || 0) * size;
}

/**
 * An attribute such as `x` or `r`, in user units.
 * @type {(element: Element, name: string) => number}
 */
export function lengthIn(element, name) {
  const isSize = tagOf(element) === "svg" && (name === "width" || name === "height");
  if (isSize && !svgParentOf(element)) return contentBoxOf(element)[name];
  const whole = () => {
    const viewport = viewportOf(element);
    if (!viewport) return 0;
    const [width, height] = viewBoxOf(viewport)?.slice(2) ?? sizeOf(viewport);
    if (name === "r") return Math.hypot(width, height) / Math.SQRT2;
    return /x|width/.test(name) ? width : height;
  };
  return toPixels(attribute(element, name) ?? (isSize ? "100%" : "0"), whole, () => fontSizeOf(element));
}

/** @param {Element} svg */
const sizeOf = (svg) => [lengthIn(svg, "width"), lengthIn(svg, "height")];

/** @param {Element} svg */
export function viewBoxOf(svg) {
  const numbers = numbersIn(attribute(svg, "viewBox"));
  return numbers.length === 4 && numbers[2] > 0 && numbers[3] > 0 ? numbers : null;
}

/**
 * Where a picture is drawn in the viewport, its size before any CSS transform, and that transform's scale.
 * @param {Element} picture
 */
function contentBoxOf(picture) {
  const outer = boxOf(picture);
  const [left, top, right, bottom] = ["left", "top", "right", "bottom"].map(
    (side) => Number.parseFloat(styleOf(picture, `padding-${side}`)) || 0,
  );
  const { clientLeft, clientTop, clientWidth, clientHeight } = picture;
  const [width, height] = [clientWidth || outer.width - 2 * clientLeft, clientHeight || outer.height - 2 * clientTop];
  // The client size is rounded, so a difference of under a pixel is no transform.
  const scale = Math.abs(outer.width - width - 2 * clientLeft) < 1 ? 1 : outer.width / (width + 2 * clientLeft);
  return {
    x: outer.x + (clientLeft + left) * scale,
    y: outer.y + (clientTop + top) * scale,
    width: width - left - right,
    height: height - top - bottom,
    scale,
  };
}

/**
 * Fits the element's `viewBox` into a viewport of this size.
 * @type {(element: Element, size: number[]) => DOMMatrix}
 */
export function fitting(element, [width, height]) {
  const viewBox = viewBoxOf(element);
  if (!viewBox) return new Matrix();
  const rule = attribute(element, "preserveAspectRatio") ?? "";
  let scales = [width / viewBox[2], height / viewBox[3]];
  if (!rule.includes("none")) scales = scales.map(() => (rule.includes("slice") ? Math.max : Math.min)(...scales));
  const shifts = [width, height].map((room, i) => {
    const axis = "xY"[i];
    const share = rule.includes(`${axis}Min`) ? 0 : rule.includes(`${axis}Max`) ? 1 : 0.5;
    return (room - viewBox[2 + i] * scales[i]) * share - viewBox[i] * scales[i];
  });
  return new Matrix([scales[0], 0, 0, scales[1], ...shifts]);
}

/** @type {Record<string, (...numbers: number[]) => DOMMatrix>} */
export const TRANSFORMS = {
  matrix: (a = 1, b = 0, c = 0, d = 1, e = 0, f = 0) => new Matrix([a, b, c, d, e, f]),
  translate: (x = 0, y = 0) => new Matrix([1, 0, 0, 1, x, y]),
  scale: (x = 1, y = x) => new Matrix([x, 0, 0, y, 0, 0]),
  rotate: (degrees = 0, x = 0, y = 0) => new Matrix().translate(x, y).rotate(0, 0, degrees).translate(-x, -y),
  skewX: (degrees = 0) => new Matrix().skewX(degrees),
  skewY: (degrees = 0) => new Matrix().skewY(degrees),
};

/**
 * The steps of a `transform` attribute, each as its name and its numbers.
 * @type {(element: Element) => [string, number[]][]}
 */
export const transformsOf = (element) =>
  Array.from(
    (attribute(element, "transform") ?? "").matchAll(/(matrix|translate|scale|rotate|skewX|skewY)\s*\(([^)]*)\)/g),
    ([, name, numbers]) => [name, numbersIn(numbers)],
  );

/**
 * From the element's user space to its parent's, or for a picture to its own viewport.
 * @param {Element} element
 */
export function toHolder(element) {
  if (tagOf(element) === "svg") {
    const [x, y] = svgParentOf(element) ? [lengthIn(element, "x"), lengthIn(element, "y")] : [0, 0];
    return TRANSFORMS.translate(x, y).multiply(viewBoxOf(element) ? fitting(element, sizeOf(element)) : new Matrix());
  }
  const inline = propertyOf(/** @type {SVGElement} */ (element).style, "transform");
  // A matrix cannot be made of relative lengths.
  if (inline && !/%|em\b|var\(/.test(inline)) return new Matrix(inline);
  return transformsOf(element).reduce(
    (sum, [name, numbers]) => sum.multiply(TRANSFORMS[name](...numbers)),
    new Matrix(),
  );
}

/**
 * From the element's user space to the viewport of `outermost`, by default of its picture.
 * @type {(element: Element, outermost?: Element | null) => DOMMatrix}
 */
export function toViewport(element, outermost) {
  const holder = element === outermost ? null : svgParentOf(element);
  return holder ? toViewport(holder, outermost).multiply(toHolder(element)) : toHolder(element);
}

/**
 * From the element's user space to the window's.
 * @param {Element} element
 */
export function toWindow(element) {
  const { x, y, scale } = contentBoxOf(outerSvgOf(element) ?? element);
  return new Matrix([scale, 0, 0, scale, x, y]).multiply(toViewport(element));
}

/** @type {(matrix: DOMMatrix, vertices: Vertex[]) => Vertex[]} */
export const mapped = ({ a, b, c, d, e, f }, vertices) =>
  vertices.map(([x, y]) => [a * x + c * y + e, b * x + d * y + f]);
