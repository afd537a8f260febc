// Plain elements that act as controls: those with a click handler or a pointer cursor.

import { attribute, hasAttribute, hasAttributes, tagOf } from "../core/dom.js";
import { hooks } from "../core/hooks.js";
import { cursorOf } from "../core/memo.js";
import { parentOf } from "../core/tree.js";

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
  if (declared || HOST.factsOf(element)?.lacksPressListener) return declared;
  return hooks.hasPressListener(element) || Boolean(/** @type {HTMLElement} */ (element).onclick);
}
