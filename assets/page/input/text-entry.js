// Readies a field for typing, and does the parts of an edit that no key does.

import { describe } from "../a11y/handles.js";
import { isEditorInput } from "../a11y/hidden-inputs.js";
import { isEditingHost } from "../a11y/roles.js";
import { isSecretField, markCallerOwned } from "../a11y/secret-fields.js";
import { fieldValue, isReadOnly } from "../a11y/states.js";
import { isRendered } from "../a11y/visibility.js";
import {
  childNodesOf,
  dispatch,
  isConnected,
  isElement,
  NativeEvent,
  nodeType,
  onTrusted,
  pathOf,
  TEXT,
  tagOf,
  textContent,
} from "../core/dom.js";
import { Failure } from "../core/failure.js";
import { hooks } from "../core/hooks.js";
import { focusedElement, isWithin } from "../core/tree.js";
import { focus, inspectField, kindOf, setText } from "./fields.js";

/**
 * The field that has the focus that `field` was given: itself, or the one that the page has put in its place.
 * @param {Element} field
 */
export function focusedInPlaceOf(field) {
  const focused = focusedElement();
  if (isWithin(focused, field)) return inspectField(field);
  const isSwapped = !isConnected(field) || !isRendered(field);
  return focused && isSwapped && ["text", "rich"].includes(kindOf(focused)) ? inspectField(focused) : null;
}

/**
 * Its last text, or the `<br>` that holds its last line open.
 * @type {(node: Node) => Node | undefined}
 */
function lastLeafIn(node) {
  if (isElement(node)) return tagOf(node) === "br" ? node : childNodesOf(node).map(lastLeafIn).findLast(Boolean);
  return nodeType(node) === TEXT && textContent(node).trim() ? node : undefined;
}

/** @type {(field: Element, caret: import("../protocol.d.ts").Caret) => boolean} */
export function placeCaret(field, caret) {
  if (isReadOnly(field)) throw new Failure("not_actionable", `${describe(field)} is read-only`);
  if (isSecretField(field) && caret !== "overAll" && fieldValue(field))
    throw new Failure("denied", `${describe(field)} holds a password, which can be replaced but not added to.`);
  if (!isWithin(focusedElement(), field) && !focus(field)) return false;
  if (isSecretField(field)) setText(field, "");
  markCallerOwned(field);
  if (caret === "unmoved") return true;
  if (isEditingHost(field)) {
    const selection = window.getSelection();
    // The end of the field itself lies after its last paragraph, where typing would start a new one.
    const last = textContent(field).trim() ? lastLeafIn(field) : undefined;
    if (last && caret === "overAll" && !inspectField(field).selectsByKey) selection?.selectAllChildren(field);
    else if (last?.parentNode && isElement(last))
      selection?.collapse(last.parentNode, childNodesOf(last.parentNode).indexOf(last));
    else if (last) selection?.collapse(last, textContent(last).length);
    else if (!field.contains(selection?.anchorNode ?? null)) selection?.collapse(field, 0);
  } else if (caret === "overAll" && !isEditorInput(field)) /** @type {HTMLInputElement} */ (field).select();
  return true;
}

/** @type {(field: Element, text: string) => boolean} */
export function offerPaste(field, text) {
  const outcome = hooks.paste(field, text);
  // A terminal takes the text and only stops the event.
  return outcome === "cancelled" || (outcome === "read" && isEditorInput(field));
}

/**
 * The field that the user's keys have edited, and the value for which it has had a `change` event since.
 * @type {{ field: HTMLInputElement, committed: string | null } | null}
 */
let edit = null;

onTrusted("input", (event) => {
  edit = { field: /** @type {HTMLInputElement} */ (pathOf(event)[0]), committed: null };
});
// Leaving the field would announce the same value a second time.
onTrusted("change", (event) => {
  if (edit && pathOf(event)[0] === edit.field && edit.field.value === edit.committed) event.stopImmediatePropagation();
  edit = null;
});

/**
 * Sends the `change` event now, so that a filled field need not be left.
 * @param {Element} field
 */
export function commitField(field) {
  if (edit?.field !== field || edit.committed !== null || !["input", "textarea"].includes(tagOf(field))) return;
  const committing = edit;
  dispatch(field, new NativeEvent("change", { bubbles: true }));
  committing.committed = committing.field.value;
}
