// The boxes, matrices and lengths of SVG elements, worked out from their attributes.

import { defineMissing } from "../page/core/define.js";
import { invoke } from "../page/core/intercept.js";
import { between, edgesOf, lengthOf } from "../page/core/svg/path.js";
import { fillHolds, outlineOf, partBoxOf, Rectangle, strokeHolds, userBoxOf } from "../page/core/svg/shapes.js";
import { Matrix, partsAreUnplaced, toViewport, toWindow, viewportOf } from "../page/core/svg/space.js";
import { charactersOf, measure, runsOf } from "../page/core/svg/text.js";

const Point = DOMPoint;

if (partsAreUnplaced) {
  defineMissing(SVGElement.prototype, {
    get ownerSVGElement() {
      return viewportOf(this);
    },
    get viewportElement() {
      return viewportOf(this);
    },
  });
  // On the base class, as the engine has no interface for some of the elements that are drawn.
  defineMissing(SVGElement.prototype, {
    getBBox() {
      return this.isConnected ? userBoxOf(this) : new Rectangle();
    },
    getCTM() {
      return toViewport(this, viewportOf(this));
    },
    getScreenCTM() {
      return toWindow(this);
    },
  });
  defineMissing(SVGGeometryElement.prototype, {
    getTotalLength() {
      return edgesOf(outlineOf(this).strokes).reduce((sum, edge) => sum + lengthOf(edge), 0);
    },
    /** @param {number} distance */
    getPointAtLength(distance) {
      const { strokes } = outlineOf(this);
      let left = Math.max(0, distance);
      for (const edge of edgesOf(strokes)) {
        if (left < lengthOf(edge)) return new Point(...between(...edge, left / lengthOf(edge)));
        left -= lengthOf(edge);
      }
      return new Point(...(strokes.at(-1)?.at(-1) ?? []));
    },
    isPointInFill({ x = 0, y = 0 } = {}) {
      return fillHolds(this, [x, y]);
    },
    isPointInStroke({ x = 0, y = 0 } = {}) {
      return strokeHolds(this, [x, y]);
    },
  });
  defineMissing(SVGTextContentElement.prototype, {
    getComputedTextLength() {
      return runsOf(this).reduce((sum, run) => sum + run.width, 0);
    },
    getNumberOfChars() {
      return charactersOf(this).length;
    },
    /** @type {(this: Element, start: number, count: number) => number} */
    getSubStringLength(start, count) {
      return measure(this, charactersOf(this).slice(start, start + count)).width;
    },
  });
  defineMissing(SVGSVGElement.prototype, {
    createSVGPoint: () => new Point(),
    createSVGMatrix: () => new Matrix(),
    createSVGRect: () => new Rectangle(),
  });

  const { getBoundingClientRect } = Element.prototype;
  Object.assign(SVGElement.prototype, {
    /** @this {Element} */
    getBoundingClientRect() {
      return partBoxOf(this) ?? invoke(getBoundingClientRect, this, []);
    },
  });
}
