// Reads and sets the controls that take a value.

import { commitEdit } from "../../shims/change-event.js";
import { describe, handleOf } from "../a11y/handles.js";
import { nameOf } from "../a11y/names.js";
import { customWidgetOf, isEditorInput } from "../a11y/outline.js";
import { FIELD_ROLES, isEditingHost, roleOf } from "../a11y/roles.js";
import { isSecretField, markCallerOwned } from "../a11y/secret-fields.js";
import { checkedState, fieldValue, isReadOnly, listOptions } from "../a11y/states.js";
import { isRendered } from "../a11y/visibility.js";
import {
  attribute,
  childNodesOf,
  collapseWhitespace,
  createElement,
  dispatch,
  inputType,
  isElement,
  listen,
  NativeEvent,
  nodeType,
  pathOf,
  queryAll,
  rootOf,
  TEXT,
  tagOf,
  textContent,
} from "../core/dom.js";
import { Failure, quote } from "../core/failure.js";
import { intercept, invoke, uncurry, withPageBuiltins } from "../core/realm.js";
import { closestWhere, focusedElement, isWithin, shadowRootOf } from "../core/tree.js";

/** Types that have no text to type into, and an example of what each takes. */
const FORMATS = new Map(
  Object.entries({
    date: "2027-03-09",
    time: "14:30",
    "datetime-local": "2027-03-09T14:30",
    month: "2027-03",
    week: "2027-W10",
    color: "#336699",
    range: "a number",
  }),
);
const FIELDS = "input:not([type=hidden]),textarea,select,[contenteditable]";

/** Frameworks watch the element's own `value` property, and would miss a change made through it. */
const setNativeValue = uncurry(Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value")?.set);
const focusElement = uncurry(HTMLElement.prototype.focus);
const clickElement = uncurry(HTMLElement.prototype.click);

/** @type {(element: Element) => import("../protocol.d.ts").FieldKind} */
function kindOf(element) {
  const [tag, type, role] = [tagOf(element), inputType(element), roleOf(element)];
  if (tag === "select") return "select";
  if (type === "file") return "file";
  if (role === "slider" && (type !== "range" || customWidgetOf(element))) return "slider";
  if (FORMATS.has(type)) return "picker";
  if (role === "radio" || role === "menuitemradio" || role === "radiogroup") return "radio";
  if (checkedState(element) !== null || role === "checkbox" || role === "switch") return "toggle";
  if (tag === "textarea" || (tag === "input" && role !== "button")) return "text";
  return isEditingHost(element) ? "rich" : "other";
}

/**
 * The field that `element` is, labels, lies in, or is the wrapper of.
 * @param {Element} element
 */
function fieldFor(element) {
  if (kindOf(element) !== "other") return element;
  const owner = closestWhere(element, (at) => tagOf(at) === "label" || isEditingHost(at));
  const field = owner && (isEditingHost(owner) ? owner : /** @type {HTMLLabelElement} */ (owner).control);
  const inside = queryAll(shadowRootOf(element) ?? element, FIELDS).filter(
    (inner) => isRendered(inner) || inputType(inner) === "file",
  );
  const wraps =
    inside.length === 1 &&
    tagOf(element) !== "body" &&
    (roleOf(element) !== "button" || FIELD_ROLES.has(roleOf(inside[0])) || inputType(inside[0]) === "file");
  return field ?? (wraps ? inside[0] : element);
}

/** @param {Element} element */
export function inspectField(element) {
  const field = fieldFor(element);
  return {
    id: handleOf(field),
    label: describe(field),
    kind: kindOf(field),
    multiline: tagOf(field) !== "input",
    secret: inputType(field) === "password" || isSecretField(field),
    selectsByKey: isEditorInput(field),
    checked: checkedState(field) === true,
    value: fieldValue(field),
  };
}

/**
 * Where a slider stands and how far it goes, each `null` if it does not say.
 * @param {Element} slider
 */
export function inspectSlider(slider) {
  const isNative = inputType(slider) === "range";
  const read = (/** @type {string} */ name) =>
    Number.parseFloat(attribute(slider, isNative ? name : `aria-value${name}`) ?? "");
  const now = isNative ? Number(/** @type {HTMLInputElement} */ (slider).value) : read("now");
  return { now, min: read("min"), max: read("max"), isNative };
}

/** @type {(node: Node) => Node | undefined} */
function lastTextIn(node) {
  if (isElement(node)) return childNodesOf(node).map(lastTextIn).findLast(Boolean);
  return nodeType(node) === TEXT && textContent(node).trim() ? node : undefined;
}

/**
 * Focuses a field for typing, with its content selected or the caret at its end.
 * @type {(field: Element, selectAll: boolean) => boolean}
 */
export function focusField(field, selectAll) {
  if (isReadOnly(field)) throw new Failure("not_actionable", `${describe(field)} is read-only`);
  if (isSecretField(field) && !selectAll && fieldValue(field))
    throw new Failure("denied", `${describe(field)} holds a password, which can be replaced but not added to.`);
  if (!focus(field)) return false;
  if (isSecretField(field)) setText(field, "");
  markCallerOwned(field);
  if (isEditingHost(field)) {
    const selection = window.getSelection();
    // The end of the field itself lies after its last paragraph, where typing would start a new one.
    const last = selectAll ? undefined : lastTextIn(field);
    if (last) selection?.collapse(last, textContent(last).length);
    else selection?.selectAllChildren(field);
  } else if (selectAll && !isEditorInput(field)) /** @type {HTMLInputElement} */ (field).select();
  return true;
}

/** @param {Element} element */
export function focus(element) {
  if (element instanceof HTMLElement) withPageBuiltins(() => focusElement(element, { preventScroll: true }));
  return isWithin(focusedElement(), element);
}

/** @param {Element} field */
function announceChange(field) {
  withPageBuiltins(() => {
    dispatch(field, new NativeEvent("input", { bubbles: true, composed: true }));
    dispatch(field, new NativeEvent("change", { bubbles: true }));
  });
}

/** @type {(field: Element, text: string) => void} */
export function setText(field, text) {
  focus(field);
  setNativeValue(field, text);
  announceChange(field);
}

/** @type {(field: Element, value: string) => string} */
export function setPicker(field, value) {
  const type = inputType(field);
  if (isReadOnly(field)) throw new Failure("not_actionable", `${describe(field)} is read-only`);
  // Tried on a spare first, so that a bad value does not cost the field the one it has.
  const spare = createElement("input");
  for (const name of ["type", "min", "max", "step"]) {
    const given = attribute(field, name);
    if (given !== null) spare.setAttribute(name, given);
  }
  const wanted = type === "color" ? value.toLowerCase().replace(/^#(\w)(\w)(\w)$/, "#$1$1$2$2$3$3") : value.trim();
  setNativeValue(spare, wanted);
  if (type === "range" && !(wanted !== "" && Number(spare.value) === Number(wanted))) {
    const [min, max, step] = [
      attribute(field, "min") ?? "0",
      attribute(field, "max") ?? "100",
      attribute(field, "step") ?? "1",
    ].map(Number);
    throw new Failure(
      "value_rejected",
      `${describe(field)} takes a number from ${min} to ${max} in steps of ${step}, not ${quote(value)}.`,
    );
  }
  if (type === "color" ? !/^#[0-9a-f]{6}$/.test(wanted) : spare.value === "" && wanted !== "") {
    throw new Failure(
      "value_rejected",
      `${describe(field)} cannot take ${quote(value)}. Write it like ${FORMATS.get(type)}.`,
    );
  }
  focus(field);
  setNativeValue(field, spare.value);
  announceChange(field);
  return spare.value;
}

/**
 * The one choice that `wanted` names, by label or value, exactly before loosely.
 * @template T
 * @param {T[]} choices
 * @param {string} wanted
 * @param {(choice: T) => [string, string]} wordsOf Its label and its value.
 * @param {() => string} listing
 * @returns {T}
 */
function pick(choices, wanted, wordsOf, listing) {
  const lower = collapseWhitespace(wanted).toLowerCase();
  /** @type {((label: string, value: string) => boolean)[]} */
  const tests = [
    (label) => label === collapseWhitespace(wanted),
    (_, value) => value === wanted,
    (label) => label.toLowerCase() === lower,
    (label) => lower !== "" && label.toLowerCase().startsWith(`${lower} `),
  ];
  const found =
    tests.map((test) => choices.filter((choice) => test(...wordsOf(choice)))).find((fitting) => fitting.length > 0) ??
    [];
  const values = new Set(found.map((choice) => wordsOf(choice)[1]));
  if (values.size === 1) return found[0];
  const problem =
    found.length > 0
      ? `matches several options; give one of their values, ${JSON.stringify([...values].slice(0, 10))}`
      : "is not an option";
  throw new Failure("value_rejected", `${quote(wanted)} ${problem}. The options are ${listing()}.`);
}

/** @type {(element: Element, wanted: string[]) => string} */
export function setOptions(element, wanted) {
  const select = /** @type {HTMLSelectElement} */ (element);
  if (!select.multiple && wanted.length !== 1)
    throw new Failure("value_rejected", `${describe(select)} takes exactly one option, of ${listOptions(select)}.`);
  const options = Array.from(select.options);
  const chosen = wanted.map((each) =>
    pick(
      options,
      each,
      (option) => [collapseWhitespace(option.label), option.value],
      () => listOptions(select),
    ),
  );
  const disabled = chosen.find((option) => option.matches(":disabled"));
  if (disabled)
    throw new Failure(
      "value_rejected",
      `The option ${quote(disabled.label)} is disabled. The options are ${listOptions(select)}.`,
    );
  focus(select);
  if (select.multiple) for (const option of options) option.selected = chosen.includes(option);
  else select.selectedIndex = options.indexOf(chosen[0]);
  const value = fieldValue(select);
  announceChange(select);
  return value;
}

/**
 * The button named `wanted` in the group that `element` is, or belongs to.
 * @type {(element: Element, wanted: string) => Element}
 */
export function radioNamed(element, wanted) {
  const { name, form } = /** @type {HTMLInputElement} */ (element);
  const group = closestWhere(element, (at) => roleOf(at) === "radiogroup");
  const siblings = () =>
    /** @type {HTMLInputElement[]} */ (queryAll(rootOf(element), "input[type=radio]")).filter(
      (radio) => radio.name === name && radio.form === form,
    );
  const radios = group ? queryAll(group, "input[type=radio],[role=radio]") : siblings();
  return pick(
    radios,
    wanted,
    (radio) => [nameOf(radio), attribute(radio, "value") ?? nameOf(radio)],
    () => JSON.stringify(radios.slice(0, 25).map((radio) => nameOf(radio) || attribute(radio, "value"))),
  );
}

/** @param {Element} field */
export function commitField(field) {
  withPageBuiltins(() => commitEdit(field));
}

/**
 * The names of the files that a file input received since `expectFiles`.
 * @type {{ names: string[] | null }}
 */
const upload = { names: null };

/** @param {Event} event */
function recordFiles(event) {
  const { files } = /** @type {HTMLInputElement} */ (pathOf(event)[0]);
  if (!files) return;
  upload.names = [];
  for (let i = 0; i < files.length; i++) upload.names[i] = files[i].name;
}

// An input that a button makes and clicks may never be in the document, where its events could be heard.
intercept(HTMLElement.prototype, "click", (original, element, args) => {
  if (element && inputType(element) === "file") listen(element, "input", recordFiles, true);
  return invoke(original, element, args);
});

/** @param {Element | null} input To be opened now, since a file input is often hidden. */
export function expectFiles(input) {
  upload.names = null;
  listen(input ?? window, "input", recordFiles, true);
  if (input) withPageBuiltins(() => clickElement(input));
}

export const receivedFiles = () => upload.names;
