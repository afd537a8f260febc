// Where the runs of an SVG `<text>` lie, worked out from font metrics. Each run is level and on one line.

import { attribute, childNodesOf, createElement, isElement, nodeType, TEXT, tagOf, textContent } from "../dom.js";
import { fontSizeOf, lengthIn, presented, svgParentOf } from "./space.js";

/** @typedef {{ owner: Element, x: number, y: number, width: number, height: number }} Run */

export const TEXT_TAGS = new Set(["text", "tspan", "textPath"]);

/** @type {CanvasRenderingContext2D | null} */
let ruler = null;

/** @type {(element: Element, text: string) => { width: number, ascent: number, descent: number }} */
export function measure(element, text) {
  ruler ??= /** @type {CanvasRenderingContext2D} */ (createElement("canvas").getContext("2d"));
  const size = fontSizeOf(element);
  const [style, weight, family] = ["style", "weight", "family"].map((name) => presented(element, `font-${name}`));
  // A font that the second line cannot parse leaves the first in force.
  ruler.font = `${size}px sans-serif`;
  ruler.font = `${style} ${weight} ${size}px ${family}`;
  const { width, fontBoundingBoxAscent, fontBoundingBoxDescent } = ruler.measureText(text);
  return { width, ascent: fontBoundingBoxAscent || size * 0.9, descent: fontBoundingBoxDescent || size * 0.25 };
}

/** @param {Element} element */
export const charactersOf = (element) => textContent(element).replace(/\s+/g, " ").trim();

/**
 * The runs of a `<text>`, or those of it that lie in one of its spans.
 * @type {(element: Element) => Run[]}
 */
export function runsOf(element) {
  let text = element;
  for (let at = svgParentOf(text); at && tagOf(text) !== "text"; at = svgParentOf(at)) text = at;
  /**
   * Each absolute `x` starts a chunk, which is anchored by itself.
   * @type {Run[][]}
   */
  const chunks = [[]];
  const pen = { x: 0, y: 0 };

  /** @param {Element} owner */
  function place(owner) {
    if (attribute(owner, "x") !== null) chunks.push([]);
    for (const axis of /** @type {const} */ (["x", "y"]))
      pen[axis] = (attribute(owner, axis) === null ? pen[axis] : lengthIn(owner, axis)) + lengthIn(owner, `d${axis}`);
    for (const child of childNodesOf(owner)) {
      if (isElement(child) && (TEXT_TAGS.has(tagOf(child)) || tagOf(child) === "a")) place(child);
      if (nodeType(child) !== TEXT || !textContent(child).trim()) continue;
      let characters = textContent(child).replace(/\s+/g, " ");
      if (child === text.firstChild) characters = characters.trimStart();
      if (child === text.lastChild) characters = characters.trimEnd();
      const { width, ascent, descent } = measure(owner, characters);
      const baseline = presented(owner, "dominant-baseline");
      const height = ascent + descent;
      const rise = /middle|central/.test(baseline) ? height / 2 : /hanging|before-edge/.test(baseline) ? 0 : ascent;
      chunks[chunks.length - 1].push({ owner, x: pen.x, y: pen.y - rise, width, height });
      pen.x += width;
    }
  }
  place(text);

  for (const chunk of chunks.filter((runs) => runs.length > 0)) {
    const share = { middle: 0.5, end: 1 }[presented(chunk[0].owner, "text-anchor")] ?? 0;
    const shift = share * chunk.reduce((sum, run) => sum + run.width, 0);
    for (const run of chunk) run.x -= shift;
  }
  return chunks.flat().filter((run) => element.contains(run.owner));
}
