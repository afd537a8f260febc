// The fields that hold a password which the caller must not learn, whatever their type has become.

import { inputType, onTrusted, pathOf, queryAll, tagOf, textContent } from "../core/dom.js";
import { Failure } from "../core/failure.js";
import { holdsSecret, submitText, submitValue } from "../core/secrets.js";
import { allRoots, parentOf } from "../core/tree.js";
import { isEditingHost } from "./roles.js";

const WITHOUT_TEXT = new Set(["checkbox", "radio", "button", "submit", "reset", "image", "file", "hidden"]);

/** @type {WeakSet<object>} */
const secretFields = new WeakSet();
/**
 * Those that a caller has typed into, and so knows the value of.
 * @type {WeakSet<object>}
 */
const callerOwned = new WeakSet();
let hasLogin = false;
let isScripted = false;

/** @param {Element} element */
function editableText(element) {
  if (isEditingHost(element)) return textContent(element);
  const isTextField =
    tagOf(element) === "textarea" || (tagOf(element) === "input" && !WITHOUT_TEXT.has(inputType(element)));
  return isTextField ? /** @type {HTMLInputElement} */ (element).value : "";
}

/** @param {Element} field */
export const isSecretField = (field) => secretFields.has(field) || hasKnownSecret(field);

/** @param {Element} field */
function hasKnownSecret(field) {
  const value = editableText(field);
  if (!value) return false;
  if (holdsSecret(value)) return true;
  // Only a whole secret counts in what the caller has typed, or it could try out halves of one.
  (callerOwned.has(field) || isEditingHost(field) ? submitText : submitValue)(value);
  return false;
}

/** The text around the selection. A part of it could be copied and pasted, and no redaction knows a part. */
function textAroundSelection() {
  const selection = window.getSelection();
  if (!selection || selection.isCollapsed) return [];
  const ends = [selection.anchorNode, selection.focusNode];
  return ends.flatMap((node) => (node ? textContent(parentOf(node) ?? node) : []));
}

export const checkSelection = () => textAroundSelection().forEach(submitText);

export function isSecretAroundSelection() {
  checkSelection();
  return textAroundSelection().some(holdsSecret);
}

/** @param {Element} field */
export function markSecret(field) {
  callerOwned.delete(field);
  secretFields.add(field);
}

/** @param {Element} field */
export function markCallerOwned(field) {
  secretFields.delete(field);
  callerOwned.add(field);
}

// The browser keeps these two apart by tab as well. Only the document knows which one a script ran in.
export function markLoginFilled() {
  if (isScripted) throw new Failure("denied", "A caller has scripted this page, so it gets no login. Load it again.");
  hasLogin = true;
}

export function markScripted() {
  if (hasLogin) throw new Failure("denied", "A saved login has been filled into this page, so no code may run in it.");
  const fields = allRoots().flatMap((root) => queryAll(root, "input, textarea"));
  if (fields.some(hasKnownSecret))
    throw new Failure("denied", "A field of this page holds a saved password, so no code may run in it.");
  isScripted = true;
}

/** @type {{ field: HTMLInputElement | null }} */
export const lastTyped = { field: null };

onTrusted("input", (event) => {
  const field = /** @type {HTMLInputElement} */ (pathOf(event)[0]);
  if (callerOwned.has(field) || !(secretFields.has(field) || inputType(field) === "password")) return;
  secretFields.add(field);
  lastTyped.field = field;
});

for (const type of ["copy", "cut"]) {
  onTrusted(type, (event) => {
    const [target] = pathOf(event);
    const isFromField = target instanceof Element && isSecretField(target);
    if (isFromField || textAroundSelection().some(holdsSecret)) event.preventDefault();
  });
}
