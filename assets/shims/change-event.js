// `change` on text fields, when an edit is committed by leaving the field or pressing Enter.

import { dispatch, NativeEvent, onTrusted, pathOf, tagOf } from "../page/core/dom.js";
import { focusedElement } from "../page/core/tree.js";

/** @type {{ field: HTMLInputElement, committed: string, edited: boolean } | null} */
let edit = null;
/** No property shows whether the engine fires the event, so the shim stops when it sees one. */
let native = false;

/** @param {Element | null} element */
const isTextField = (element) =>
  element !== null &&
  (tagOf(element) === "textarea" ||
    (tagOf(element) === "input" &&
      /^(text|search|url|tel|email|password|number|date|time|month|week|datetime-local)$/.test(
        /** @type {HTMLInputElement} */ (element).type,
      )));

/** @param {Element} field */
export function commitEdit(field) {
  if (native || edit?.field !== field || !edit.edited) return;
  const changed = edit.field.value !== edit.committed;
  edit = null;
  if (changed) dispatch(field, new NativeEvent("change", { bubbles: true }));
}

/** Called before each thing that may edit, to learn the value that the edit starts from. */
function recordStart() {
  const field = /** @type {HTMLInputElement} */ (focusedElement());
  if (isTextField(field) && !(edit?.field === field && edit.edited))
    edit = { field, committed: field.value, edited: false };
}

for (const type of ["keydown", "paste", "cut", "compositionstart"]) onTrusted(type, recordStart);
onTrusted("input", () => {
  if (edit) edit.edited = true;
});
onTrusted("keypress", (event) => {
  if (event.key === "Enter" && edit && tagOf(edit.field) === "input") commitEdit(edit.field);
});
onTrusted("blur", (event) => {
  if (edit && event.target !== window) commitEdit(edit.field);
});
onTrusted("change", (event) => {
  native ||= isTextField(/** @type {Element} */ (pathOf(event)[0]));
});
