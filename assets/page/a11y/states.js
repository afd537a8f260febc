// The state and value of a control, as the words that follow its name in a snapshot.

import { attribute, collapseWhitespace, hasAttribute, inputType, matches, tagOf, textContent } from "../core/dom.js";
import { shorten } from "../core/failure.js";
import { memoized, memoizedByValue } from "../core/memo.js";
import { MASK } from "../core/secrets.js";
import { focusedElement, parentOf } from "../core/tree.js";
import { isEditorInput, mirrorsItsEditor } from "./hidden-inputs.js";
import { isEditingHost } from "./roles.js";
import { isSecretField } from "./secret-fields.js";

const MAX_OPTIONS = 25;
const PLAIN_TYPES = new Set([
  "",
  "text",
  "search",
  "checkbox",
  "radio",
  "range",
  "number",
  "button",
  "submit",
  "reset",
  "image",
]);
const NO_VALUE = new Set(["checkbox", "radio", "button", "submit", "reset", "image"]);

const focused = memoizedByValue(focusedElement);

/** @type {(element: Element) => boolean} */
const isAriaDisabled = memoized((element) => {
  const parent = parentOf(element);
  return (
    attribute(element, "aria-disabled") === "true" ||
    hasAttribute(element, "inert") ||
    (parent !== null && isAriaDisabled(parent))
  );
});

/** @param {Element} element */
export const isDisabled = (element) =>
  (tagOf(element) !== "a" && matches(element, ":disabled")) || isAriaDisabled(element);

/** @param {Element} element */
export const isReadOnly = (element) =>
  (["input", "textarea"].includes(tagOf(element)) && hasAttribute(element, "readonly")) ||
  attribute(element, "aria-readonly") === "true";

/**
 * @param {Element} element
 * @returns {boolean | "mixed" | null} `null` if it cannot be checked.
 */
export function checkedState(element) {
  if (["checkbox", "radio"].includes(inputType(element))) {
    const { checked, indeterminate } = /** @type {HTMLInputElement} */ (element);
    return indeterminate ? "mixed" : checked;
  }
  const state = attribute(element, "aria-checked") ?? attribute(element, "aria-pressed");
  if (state === null) return null;
  return state === "mixed" ? state : state === "true";
}

/**
 * What a field holds, in the clear unless that is a password which the caller does not know.
 * @param {Element} element
 * @returns {string}
 */
export function fieldValue(element) {
  const tag = tagOf(element);
  if (isSecretField(element)) {
    const { value } = /** @type {HTMLInputElement} */ (element);
    return (value ?? textContent(element)) && MASK;
  }
  if (tag === "select")
    return Array.from(/** @type {HTMLSelectElement} */ (element).selectedOptions, (option) =>
      collapseWhitespace(option.label),
    ).join(", ");
  if (inputType(element) === "file")
    return Array.from(/** @type {HTMLInputElement} */ (element).files ?? [], (file) => file.name).join(", ");
  if (isEditorInput(element) && !mirrorsItsEditor(element)) return "";
  if (["input", "textarea", "progress", "meter"].includes(tag))
    return NO_VALUE.has(inputType(element)) ? "" : String(/** @type {HTMLInputElement} */ (element).value);
  if (isEditingHost(element))
    return /** @type {HTMLElement} */ (element).innerText
      .replace(/\u00a0/g, " ")
      .replace(/[\ufeff\u200b]/g, "")
      .replace(/\n+$/, "");
  return attribute(element, "aria-valuetext") ?? attribute(element, "aria-valuenow") ?? "";
}

/** @param {HTMLSelectElement} select */
export function listOptions(select) {
  const labels = Array.from(select.options, (option) => shorten(collapseWhitespace(option.label), 60));
  const more = labels.length > MAX_OPTIONS ? `+${labels.length - MAX_OPTIONS}` : "";
  return JSON.stringify(labels.slice(0, MAX_OPTIONS)) + more;
}

/** @type {(element: Element, role: string, name: string) => string[]} */
function valueWords(element, role, name) {
  const words = [];
  const type = inputType(element);
  if (!PLAIN_TYPES.has(type)) words.push(`type=${type}`);
  if (hasAttribute(element, "multiple")) words.push("multiple");
  if (role === "slider" || role === "spinbutton") {
    for (const end of ["min", "max"]) {
      const limit = Number.parseFloat(attribute(element, end) ?? attribute(element, `aria-value${end}`) ?? "");
      if (!Number.isNaN(limit)) words.push(`${end}=${limit}`);
    }
  }
  const value = fieldValue(element);
  const placeholder = collapseWhitespace(attribute(element, "placeholder") ?? "");
  if (value) words.push(`value=${JSON.stringify(type === "password" ? MASK : value)}`);
  else if (placeholder && placeholder !== name) words.push(`placeholder=${JSON.stringify(placeholder)}`);
  if (tagOf(element) === "select") words.push(`options=${listOptions(/** @type {HTMLSelectElement} */ (element))}`);
  return words;
}

/** @type {(element: Element, role: string, name: string) => string} */
export function statesOf(element, role, name) {
  if (role === "heading")
    return `level=${Number.parseInt(attribute(element, "aria-level") ?? "", 10) || Number(tagOf(element)[1]) || 2}`;
  const words = [];
  const isSet = (/** @type {string} */ state) => (attribute(element, `aria-${state}`) ?? "false") !== "false";
  const checked = role === "link" ? null : checkedState(element);
  if (checked === "mixed") words.push("mixed");
  else if (checked) words.push(role === "button" ? "pressed" : "checked");
  const details = tagOf(element) === "summary" ? parentOf(element) : null;
  const expanded = details ? String(hasAttribute(details, "open")) : attribute(element, "aria-expanded");
  if (expanded) words.push(expanded === "true" ? "expanded" : "collapsed");
  if (isSet("selected")) words.push("selected");
  if (isSet("current")) words.push("current");
  if (isDisabled(element)) words.push("disabled");
  if (role !== "link") {
    if (hasAttribute(element, "required") || isSet("required")) words.push("required");
    if (isReadOnly(element)) words.push("readonly");
    if (isSet("invalid")) words.push("invalid");
    words.push(...valueWords(element, role, name));
  }
  if (element === focused(null)) words.push("focused");
  return words.join(" ");
}
