// SVG attributes as objects with a `baseVal`: lengths, `viewBox`, `href` and the list of transforms.

import { defineMissing } from "../page/core/define.js";
import { attribute } from "../page/core/dom.js";
import { Rectangle } from "../page/core/svg/shapes.js";
import { lengthIn, Matrix, TRANSFORMS, transformsOf, viewBoxOf } from "../page/core/svg/space.js";

/** In the order of their `type`, which counts from 1. */
const KINDS = ["matrix", "translate", "scale", "rotate", "skewX", "skewY"];

class SVGTransform {
  #kind = "matrix";
  #numbers = [1, 0, 0, 1, 0, 0];
  /** @type {(() => void) | null} */
  #onChange = null;

  /** @type {(kind: string, numbers: number[]) => SVGTransform} */
  static of(kind, numbers) {
    return new SVGTransform().#set(kind, numbers);
  }

  /**
   * Makes `transforms` the element's own, so that a change to one of them is written back too.
   * @type {(element: Element, transforms: SVGTransform[]) => () => void}
   */
  static bind(element, transforms) {
    const write = () => {
      element.setAttribute(
        "transform",
        transforms.map((each) => `${each.#kind}(${each.#numbers.join(" ")})`).join(" "),
      );
    };
    for (const each of transforms) each.#onChange = write;
    return write;
  }

  /** @type {(kind: string, numbers: number[]) => SVGTransform} */
  #set(kind, numbers) {
    this.#kind = kind;
    this.#numbers = numbers;
    this.#onChange?.();
    return this;
  }

  get type() {
    return KINDS.indexOf(this.#kind) + 1;
  }
  get matrix() {
    return TRANSFORMS[this.#kind](...this.#numbers);
  }
  get angle() {
    return this.type > 3 ? this.#numbers[0] : 0;
  }
  setMatrix({ a = 1, b = 0, c = 0, d = 1, e = 0, f = 0 } = {}) {
    this.#set("matrix", [a, b, c, d, e, f]);
  }
  setTranslate(x = 0, y = 0) {
    this.#set("translate", [x, y]);
  }
  setScale(x = 1, y = 1) {
    this.#set("scale", [x, y]);
  }
  setRotate(degrees = 0, x = 0, y = 0) {
    this.#set("rotate", [degrees, x, y]);
  }
}

/** @param {DOMMatrix2DInit} [matrix] */
function createSVGTransformFromMatrix(matrix) {
  const transform = new SVGTransform();
  transform.setMatrix(matrix);
  return transform;
}

/** @param {Element} element */
function transformListOf(element) {
  function read() {
    const items = transformsOf(element).map(([kind, numbers]) => SVGTransform.of(kind, numbers));
    SVGTransform.bind(element, items);
    return items;
  }
  /** @type {(start: number, count: number, ...added: SVGTransform[]) => SVGTransform} */
  function splice(start, count, ...added) {
    const items = read();
    const [removed] = items.splice(start, count, ...added);
    SVGTransform.bind(element, items)();
    return added[0] ?? removed;
  }
  return {
    get numberOfItems() {
      return read().length;
    },
    get length() {
      return read().length;
    },
    [Symbol.iterator]: () => read().values(),
    getItem: (/** @type {number} */ at) => read()[at],
    clear: () => void splice(0, Infinity),
    initialize: (/** @type {SVGTransform} */ item) => splice(0, Infinity, item),
    appendItem: (/** @type {SVGTransform} */ item) => splice(Infinity, 0, item),
    insertItemBefore: (/** @type {SVGTransform} */ item, /** @type {number} */ at) => splice(at, 0, item),
    replaceItem: (/** @type {SVGTransform} */ item, /** @type {number} */ at) => splice(at, 1, item),
    removeItem: (/** @type {number} */ at) => splice(at, 1),
    createSVGTransformFromMatrix,
    consolidate() {
      if (read().length === 0) return null;
      const product = read().reduce((sum, item) => sum.multiply(item.matrix), new Matrix());
      return splice(0, Infinity, createSVGTransformFromMatrix(product));
    },
  };
}

/** @type {(element: Element, name: string) => object} */
const lengthOf = (element, name) => ({
  get value() {
    return lengthIn(element, name);
  },
  set value(units) {
    element.setAttribute(name, String(units));
  },
  get valueInSpecifiedUnits() {
    return Number.parseFloat(attribute(element, name) ?? "") || 0;
  },
  get valueAsString() {
    return attribute(element, name) ?? "0";
  },
  set valueAsString(text) {
    element.setAttribute(name, text);
  },
});

/** @type {(type: { prototype: Element }, names: string, read: (element: Element, name: string) => unknown) => void} */
function reflect({ prototype }, names, read) {
  for (const name of names.split(" ").filter((each) => !(each in prototype))) {
    Object.defineProperty(prototype, name, {
      configurable: true,
      get() {
        const [element, value] = [this, () => read(this, name)];
        return {
          get baseVal() {
            return value();
          },
          set baseVal(text) {
            if (name === "href") element.setAttribute(name, text);
          },
          get animVal() {
            return value();
          },
        };
      },
    });
  }
}

for (const type of [SVGSVGElement, SVGRectElement, SVGImageElement, SVGUseElement])
  reflect(type, "x y width height", lengthOf);
reflect(SVGCircleElement, "cx cy r", lengthOf);
reflect(SVGEllipseElement, "cx cy rx ry", lengthOf);
reflect(SVGLineElement, "x1 y1 x2 y2", lengthOf);
reflect(SVGSVGElement, "viewBox", (svg) => new Rectangle(...(viewBoxOf(svg) ?? [])));
reflect(SVGGraphicsElement, "transform", transformListOf);
for (const type of [SVGAElement, SVGImageElement, SVGUseElement])
  reflect(type, "href", (element) => attribute(element, "href") ?? attribute(element, "xlink:href") ?? "");

defineMissing(window, { SVGTransform });
defineMissing(SVGSVGElement.prototype, { createSVGTransform: () => new SVGTransform(), createSVGTransformFromMatrix });
