// Which control a click or a key would really activate, in that control's own words.

import { hasPointerCursor, hasPressHandler } from "../a11y/clickable.js";
import { describe } from "../a11y/handles.js";
import { nameOf } from "../a11y/names.js";
import { CONTROL_ROLES, roleOf } from "../a11y/roles.js";
import {
  attribute,
  collapseWhitespace,
  inputType,
  matches,
  queryAll,
  rootOf,
  tagOf,
  textContent,
} from "../core/dom.js";
import { closestWhere } from "../core/tree.js";

/** @typedef {{ label: string, words: string[] }} Activation */

const ACTIVATABLE = new Set(["button", "link", "menuitem"]);
const SUBMITS = "button:not([type=button]):not([type=reset]),input[type=submit],input[type=image]";
/** Longer text than this is content, not a caption. */
const MAX_CAPTION = 80;

/**
 * The control that a press on `element` reaches.
 * @param {Element} element
 */
export function controlAround(element) {
  const owner = closestWhere(element, (at) => CONTROL_ROLES.has(roleOf(at)) || tagOf(at) === "label");
  return owner && tagOf(owner) === "label" ? /** @type {HTMLLabelElement} */ (owner).control : owner;
}

/** @type {(element: Element) => Activation} */
function activationOf(element) {
  const text = collapseWhitespace(textContent(element));
  const words = [
    nameOf(element),
    text.length <= MAX_CAPTION ? text : "",
    attribute(element, "title") ?? "",
    inputType(element) ? (attribute(element, "value") ?? "") : "",
    ...queryAll(element, "img[alt]").slice(0, 3).map(nameOf),
  ];
  return { label: describe(element), words: words.filter(Boolean) };
}

/**
 * @param {Element} hit
 * @returns {Activation | null}
 */
export function activatedByClick(hit) {
  const control = controlAround(hit);
  if (control) return ACTIVATABLE.has(roleOf(control)) || matches(control, SUBMITS) ? activationOf(control) : null;
  // A handler may be anywhere above, so plain text is judged too.
  const pressable = closestWhere(hit, (at) => hasPointerCursor(at) || hasPressHandler(at));
  return activationOf(pressable && textContent(pressable).length <= MAX_CAPTION ? pressable : hit);
}

/**
 * @param {Element | null} focused
 * @param {string} key
 * @returns {Activation | null}
 */
export function activatedByKey(focused, key) {
  if (!focused || (key !== "Enter" && key !== " ") || tagOf(focused) === "body") return null;
  const { isContentEditable, form: owner } = /** @type {HTMLInputElement} */ (focused);
  // A chat box of rich text has no form of its own, yet its script sends the one around it.
  const form = isContentEditable ? closestWhere(focused, (at) => tagOf(at) === "form") : owner;
  const isInput = inputType(focused) !== "" && roleOf(focused) !== "button";
  const isField = isContentEditable || tagOf(focused) === "textarea" || isInput;
  if (!isField) return activatedByClick(focused);
  if (key !== "Enter" || !form) return null;
  const submitter = queryAll(rootOf(focused), SUBMITS).find(
    (button) => /** @type {HTMLButtonElement} */ (button).form === form,
  );
  return submitter ? activationOf(submitter) : null;
}
