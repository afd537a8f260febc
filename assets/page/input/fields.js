// Reads and sets the controls that take a value.

import { describe, handleOf } from "../a11y/handles.js";
import { customWidgetOf, isEditorInput } from "../a11y/hidden-inputs.js";
import { nameOf } from "../a11y/names.js";
import { FIELD_ROLES, isEditingHost, roleOf, segmentsOf } from "../a11y/roles.js";
import { isSecretField } from "../a11y/secret-fields.js";
import { checkedState, fieldValue, isReadOnly, listOptions } from "../a11y/states.js";
import { isRendered } from "../a11y/visibility.js";
import {
  attribute,
  closest,
  collapseWhitespace,
  createElement,
  dispatch,
  inputType,
  NativeEvent,
  queryAll,
  rootOf,
  tagOf,
} from "../core/dom.js";
import { Failure, quote } from "../core/failure.js";
import { closestWhere, focusedElement, isWithin, shadowRootOf } from "../core/tree.js";

import { segmentedValue, segmentGroupFor } from "./segments.js";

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
const MAX_CODE_BOX_LENGTH = 4;
const FIELDS = "input:not([type=hidden]),textarea,select,[contenteditable]";

/** @type {(element: Element) => import("../protocol.d.ts").FieldKind} */
export function kindOf(element) {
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
  const group = segmentGroupFor(element);
  if (group) return group;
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

/**
 * The values of this field and of those beside it, as far as the one that has the focus.
 * @param {Element} field
 */
function runOnValue(field) {
  const group = closestWhere(field, (at) => queryAll(at, "input").length > 1);
  const boxes = (group ? queryAll(group, "input") : []).filter((box) => inputType(box) === inputType(field));
  const last = boxes.indexOf(focusedElement() ?? document.documentElement);
  const run = boxes.slice(boxes.indexOf(field), last < 0 ? undefined : last + 1);
  return run.length > 1 ? run.map(fieldValue).join("") : null;
}

/** @param {Element} element */
export function inspectField(element) {
  const field = fieldFor(element);
  const segments = segmentsOf(field);
  const kind = kindOf(field);
  const value = segments.length > 0 ? segmentedValue(segments) : fieldValue(field);
  const { maxLength } = /** @type {HTMLInputElement} */ (field);
  const editor = kind === "text" ? /** @type {HTMLElement | null} */ (customWidgetOf(field)) : null;
  // In a terminal these keys move the cursor, and in a segment of a date Backspace leaves it.
  const selectsByKey = isEditorInput(field)
    ? !closest(field, ".xterm")
    : kind === "rich" && value.trim() !== "" && roleOf(field) !== "spinbutton";
  return {
    id: handleOf(field),
    label: describe(field),
    kind,
    multiline: tagOf(field) !== "input",
    secret: inputType(field) === "password" || isSecretField(field),
    selectsByKey,
    checked: checkedState(field) === true,
    value,
    drawnText: editor?.innerText,
    isCodeBox: tagOf(field) === "input" && maxLength > 0 && maxLength <= MAX_CODE_BOX_LENGTH,
    runOnValue: tagOf(field) === "input" && field !== focusedElement() ? runOnValue(field) : null,
    listsOptions: roleOf(field) === "combobox" && attribute(field, "aria-expanded") === "true",
    segments: segments.map((segment) => ({ id: handleOf(segment), max: Number(attribute(segment, "aria-valuemax")) })),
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

/** @param {Element} element */
export function focus(element) {
  if (element instanceof HTMLElement) element.focus({ preventScroll: true });
  return isWithin(focusedElement(), element);
}

/** @param {Element} field */
function announceChange(field) {
  dispatch(field, new NativeEvent("input", { bubbles: true, composed: true }));
  dispatch(field, new NativeEvent("change", { bubbles: true }));
}

/** @type {(field: Element, text: string) => void} */
export function setText(field, text) {
  focus(field);
  /** @type {HTMLInputElement} */ (field).value = text;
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
  spare.value = wanted;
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
  /** @type {HTMLInputElement} */ (field).value = spare.value;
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
  const [byLabel, byValue] = [0, 1].map((word) => choices.find((choice) => wordsOf(choice)[word] === wanted));
  if (byLabel && byValue && wordsOf(byLabel)[1] !== wanted && wordsOf(byValue)[0] !== wanted) {
    const advice = `Give ${quote(`label=${wanted}`)} or ${quote(`value=${wanted}`)}`;
    const other = quote(wordsOf(byValue)[0]);
    throw new Failure(
      "ambiguous",
      `${quote(wanted)} is one option's label, and the value of the option ${other}. ${advice}. The options are ${listing()}.`,
    );
  }
  /** @type {((label: string, value: string) => boolean)[]} */
  const tests = [
    (label) => label === collapseWhitespace(wanted),
    (_, value) => value === wanted,
    (label, value) => wanted === `label=${label}` || wanted === `value=${value}`,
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
