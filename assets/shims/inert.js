// `inert`: nothing inside takes the focus. engine.css keeps the pointer out.

import { defineMissing, lacks } from "../page/core/define.js";
import { hasAttribute, matches, onTrusted, pathOf, queryAll } from "../page/core/dom.js";
import { intercept, invoke } from "../page/core/intercept.js";
import { closestWhere } from "../page/core/tree.js";

const TABBABLE = "a[href],button,input,select,textarea,summary,iframe,[contenteditable],[tabindex]";

let tabbedBack = false;

/**
 * A modal dialog is never inert for being inside something that is.
 * @param {Element} element
 */
function isInert(element) {
  const boundary = closestWhere(element, (at) => hasAttribute(at, "inert") || matches(at, "dialog:modal"));
  return boundary !== null && hasAttribute(boundary, "inert");
}

/**
 * The Tab key has landed on something inert, so the focus goes on the same way.
 * @param {HTMLElement} landed
 */
function skipInert(landed) {
  const all = /** @type {HTMLElement[]} */ (queryAll(document, TABBABLE));
  const place = all.indexOf(landed);
  const onward = tabbedBack ? all.slice(0, Math.max(place, 0)).reverse() : all.slice(place + 1);
  const next = onward.find(
    (each) => each.tabIndex >= 0 && !isInert(each) && !matches(each, ":disabled") && each.getClientRects().length > 0,
  );
  if (next) next.focus();
  else landed.blur();
}

if (lacks(HTMLElement.prototype, "inert")) {
  defineMissing(HTMLElement.prototype, {
    get inert() {
      return this.hasAttribute("inert");
    },
    set inert(value) {
      this.toggleAttribute("inert", Boolean(value));
    },
  });
  intercept(HTMLElement.prototype, "focus", (original, element, args) =>
    element instanceof HTMLElement && isInert(element) ? undefined : invoke(original, element, args),
  );
  // The inside of a text field takes the pointer whatever a style sheet says.
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    onTrusted(type, (event) => {
      const [target] = pathOf(event);
      if (!(target instanceof HTMLInputElement && isInert(target))) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    });
  }
  onTrusted("keydown", (event) => {
    tabbedBack = event.key === "Tab" && event.shiftKey;
  });
  onTrusted("focus", (event) => {
    const [landed] = pathOf(event);
    if (landed instanceof HTMLElement && isInert(landed)) skipInert(landed);
  });
}
