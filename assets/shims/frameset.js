// <frameset> and <frame>, which the engine parses and does not load. Each frame gets an <iframe> inside it.

import { lacks } from "../page/core/define.js";
import { attribute, body, createElement, listen, queryAll, tagOf } from "../page/core/dom.js";

/**
 * A `rows` or `cols` attribute, such as `200,*,25%`, as the tracks of a grid.
 * @param {string | null} sizes
 */
function tracksOf(sizes) {
  const lengths = (sizes || "*").split(",").map((size) => size.trim());
  const hasFlexible = lengths.some((size) => size.endsWith("*"));
  const tracks = lengths.map((size) => {
    const number = Number.parseFloat(size);
    if (size.endsWith("*") || Number.isNaN(number)) return `minmax(0, ${number || 1}fr)`;
    if (!size.endsWith("%")) return `${number}px`;
    return hasFlexible ? `${number}%` : `minmax(0, ${number}fr)`;
  });
  return tracks.join(" ");
}

function loadFrames() {
  const root = body();
  if (!root || tagOf(root) !== "frameset" || !lacks(HTMLFrameElement.prototype, "contentWindow")) return;
  for (const set of /** @type {HTMLElement[]} */ (queryAll(document, "frameset"))) {
    set.style.display = "grid";
    set.style.gridTemplateRows = tracksOf(attribute(set, "rows"));
    set.style.gridTemplateColumns = tracksOf(attribute(set, "cols"));
    if (set === root) set.style.height = "100vh";
  }
  for (const frame of queryAll(document, "frame")) {
    const iframe = createElement("iframe");
    for (const name of ["name", "title", "src"]) {
      const value = attribute(frame, name);
      if (value !== null) iframe.setAttribute(name, value);
    }
    iframe.style.cssText = "display: block; width: 100%; height: 100%; border: 0";
    frame.append(iframe);
  }
}

export const loadFramesWhenParsed = () => listen(document, "DOMContentLoaded", loadFrames);
