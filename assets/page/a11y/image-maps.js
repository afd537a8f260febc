// The links of an image map, which have no box of their own.

import { attribute, closest, queryAll, rootOf } from "../core/dom.js";
import { box } from "../core/memo.js";
import { isRendered } from "./visibility.js";

/** @param {Element} image */
export function areasOf(image) {
  const name = attribute(image, "usemap")?.replace(/^.*#/, "");
  if (!name) return [];
  const map = queryAll(rootOf(image), "map").find(
    (each) => (attribute(each, "name") ?? attribute(each, "id")) === name,
  );
  return map ? queryAll(map, "area[href]") : [];
}

/** @param {Element} area */
export const imageOf = (area) =>
  closest(area, "map") &&
  queryAll(rootOf(area), "img[usemap]").find((image) => isRendered(image) && areasOf(image).includes(area));

/**
 * A point inside the polygon: the middle of the first stretch that a line across its middle has in it.
 * @param {number[]} coordinates
 */
function insidePolygon(coordinates) {
  const [xs, ys] = [0, 1].map((axis) => coordinates.filter((_, at) => at % 2 === axis));
  const y = (Math.min(...ys) + Math.max(...ys)) / 2;
  const crossings = ys.flatMap((from, at) => {
    const next = (at + 1) % ys.length;
    return from > y === ys[next] > y ? [] : [xs[at] + ((y - from) / (ys[next] - from)) * (xs[next] - xs[at])];
  });
  crossings.sort((a, b) => a - b);
  return [(crossings[0] + crossings[1]) / 2, y];
}

/**
 * Where in the viewport to press the area.
 * @type {(area: Element, image: Element) => { x: number, y: number }}
 */
export function pointIn(area, image) {
  const shape = attribute(area, "shape")?.toLowerCase() ?? "rect";
  const numbers = (attribute(area, "coords")?.match(/-?[\d.]+/g) ?? []).map(Number);
  let [x, y] = [(numbers[0] + numbers[2]) / 2, (numbers[1] + numbers[3]) / 2];
  if (shape.startsWith("circ")) [x, y] = numbers;
  else if (shape.startsWith("poly")) [x, y] = insidePolygon(numbers);
  return { x: box(image).x + (x || 1), y: box(image).y + (y || 1) };
}
