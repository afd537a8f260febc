// Redraws an `<svg>` when something deep in it changes. The engine notices only the picture's own attributes and
// children, so a chart that fills in its groups after the first frame would stay empty.

import { listen, queryAll, tagOf } from "../page/dom.js";
import { intercept, invoke } from "../page/realm.js";
import { partsAreUnplaced, pictureOf } from "./svg/space.js";

const NUDGE = "data-redraw";

/** @param {Element | null} picture */
export function redraw(picture) {
  picture?.setAttribute(NUDGE, "");
  picture?.removeAttribute(NUDGE);
}

const observer = new MutationObserver((records) => {
  const changed = records.map(({ target }) => (target instanceof Element ? target : target.parentElement));
  new Set(changed.map((part) => part && pictureOf(part))).forEach(redraw);
});

/** @param {Element} svg */
const watch = (svg) => observer.observe(svg, { subtree: true, attributes: true, childList: true, characterData: true });

if (partsAreUnplaced) {
  // Watching the whole document would tax every page, so a picture is watched from when it is parsed or made.
  listen(window, "DOMContentLoaded", () => queryAll(document, "svg").forEach(watch), true);
  intercept(Document.prototype, "createElementNS", (original, receiver, args) => {
    const element = invoke(original, receiver, args);
    if (tagOf(element) === "svg") watch(element);
    return element;
  });
}
