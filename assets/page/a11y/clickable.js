// Plain elements that act as controls: those with a click handler or a pointer cursor.

import { attribute, hasAttribute, hasAttributes, tagOf } from "../core/dom.js";
import { cursorOf } from "../core/memo.js";
import { bindNativeMethods, intercept, invoke } from "../core/realm.js";
import { parentOf } from "../core/tree.js";

/** @type {WeakSet<object>} */
const listening = bindNativeMethods(new WeakSet());
const PRESSES = bindNativeMethods(new Set(["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"]));

intercept(EventTarget.prototype, "addEventListener", (original, target, args) => {
  const result = invoke(original, target, args);
  if (target && PRESSES.has(args[0])) listening.add(target);
  return result;
});

/**
 * Whether the pointer changes shape on entering the element, as an invitation to press.
 * @param {Element} element
 */
export function hasPointerCursor(element) {
  const cursor = cursorOf(element);
  if (cursor !== "pointer" && cursor !== "grab" && cursor !== "move") return false;
  const parent = parentOf(element);
  return parent !== null && cursorOf(parent) !== cursor;
}

/** @param {Element} element */
export function hasPressHandler(element) {
  if (tagOf(element) === "body" || tagOf(element) === "html") return false;
  const declared =
    hasAttributes(element) &&
    (["onclick", "ondblclick", "onmousedown", "onmouseup", "ondrop"].some((name) => hasAttribute(element, name)) ||
      attribute(element, "draggable") === "true");
  return declared || listening.has(element) || typeof (/** @type {HTMLElement} */ (element).onclick) === "function";
}
