// Plain elements that act as controls: those with a click handler or a pointer cursor.

import { attribute, hasAttribute, hasAttributes, tagOf } from "./dom.js";
import { cursorOf } from "./memo.js";
import { intercept, invoke, pinned } from "./realm.js";
import { parentOf } from "./tree.js";

/** @type {WeakSet<object>} */
const listening = pinned(new WeakSet());
const PRESSES = pinned(new Set(["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"]));

intercept(EventTarget.prototype, "addEventListener", (original, target, args) => {
  const result = invoke(original, target, args);
  if (target && PRESSES.has(args[0])) listening.add(target);
  return result;
});

/**
 * Whether the pointer changes shape on entering the element, as an invitation to press.
 * @param {Element} element
 */
export function invitesPress(element) {
  const cursor = cursorOf(element);
  if (cursor !== "pointer" && cursor !== "grab" && cursor !== "move") return false;
  const parent = parentOf(element);
  return parent !== null && cursorOf(parent) !== cursor;
}

/** @param {Element} element */
export function handlesPress(element) {
  if (tagOf(element) === "body" || tagOf(element) === "html") return false;
  const declared =
    hasAttributes(element) &&
    (["onclick", "ondblclick", "onmousedown", "onmouseup", "ondrop"].some((name) => hasAttribute(element, name)) ||
      attribute(element, "draggable") === "true");
  return declared || listening.has(element) || typeof (/** @type {HTMLElement} */ (element).onclick) === "function";
}
