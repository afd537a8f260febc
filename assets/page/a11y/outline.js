// Builds the tree behind a snapshot: the elements that say something, and the text between them.

import { attribute, hasAttributes, inputType, isElement, nodeType, TEXT, tagOf, textContent } from "../core/dom.js";
import { box, displayOf, isVisibilityOn, overflowOf } from "../core/memo.js";
import { parentOf } from "../core/tree.js";
import { hasPointerCursor, hasPressHandler } from "./clickable.js";
import { customWidgetOf } from "./hidden-inputs.js";
import { isIconLigature } from "./hints.js";
import { areasOf } from "./image-maps.js";
import { authorNameOf, labelsOf, nameOf, withoutGlyphs } from "./names.js";
import { CONTROL_ROLES, isEditingHost, roleOf } from "./roles.js";
import {
  finishText,
  isBlock,
  isBoxVisible,
  isRendered,
  isTransparent,
  isUndisplayed,
  isVisible,
  renderedChildren,
  visibleText,
} from "./visibility.js";

/**
 * @typedef {object} Item
 * @property {string} role
 * @property {string} name
 * @property {Element} element
 * @property {boolean} actionable It gets a ref.
 * @property {boolean} scrollable
 * @property {Part[]} parts
 */
/** @typedef {Item | string} Part */

/** Containers that tell something even with no name. */
const STRUCTURAL_ROLES = new Set(
  "alert alertdialog article banner blockquote cell columnheader complementary contentinfo dialog feed grid gridcell heading list listitem log main menu menubar navigation radiogroup row rowheader search status table tablist tabpanel timer toolbar tooltip tree treegrid".split(
    " ",
  ),
);
/** Containers that tell something only through a name. */
const STRUCTURAL_IF_NAMED = new Set(["application", "figure", "form", "group", "note", "region"]);
const GAUGES = new Set(["progressbar", "meter"]);
const MEDIA = new Set(["canvas", "video", "audio"]);
/** A handler on anything wordier than this is taken to be listening for its children. */
const MAX_CLICKABLE_CHARS = 300;

/** Gathers the parts of one item, joining inline text into runs. */
class Parts {
  /** @type {Part[]} */
  list = [];
  run = "";

  endRun() {
    const text = this.run.length > 0 && this.run !== " " ? finishText(withoutGlyphs(this.run)) : "";
    if (text) this.list.push(text);
    this.run = "";
  }

  /** @param {Part} part */
  add(part) {
    this.endRun();
    this.list.push(part);
  }

  finish() {
    this.endRun();
    return this.list;
  }
}

/** @param {string} text */
const letters = (text) => text.replace(/\s+/g, "").toLowerCase();

/** @type {(part: Part) => boolean} */
const holdsAction = (part) => typeof part !== "string" && (part.actionable || part.parts.some(holdsAction));

/**
 * Leaves out what `name` already says.
 * @type {(parts: Part[], name: string) => Part[]}
 */
function withoutName(parts, name) {
  if (parts.length === 1 && parts[0] === name) return [];
  const said = letters(name);
  return parts.flatMap((part) => {
    if (typeof part === "string") return said.includes(letters(part)) ? [] : [part];
    return part.actionable || GAUGES.has(part.role) || !said.includes(letters(part.name))
      ? [part]
      : withoutName(part.parts, name);
  });
}

/** @type {(element: Element, role: string, name: string, parts: Part[], actionable?: boolean) => Item} */
function item(element, role, name, parts, actionable = false) {
  // A container's name repeats at most its legend or its caption; a control's may be all of its content.
  const rest =
    name && CONTROL_ROLES.has(role) && role !== "listbox"
      ? withoutName(parts, name)
      : parts.filter((part, i) => i > 0 || part !== name);
  return { role, name, element, actionable, scrollable: false, parts: rest };
}

/**
 * A native field is often made invisible and drawn by its label or its wrapper.
 * @param {Element} control
 */
export function isInteractable(control) {
  if (isBoxVisible(control)) return true;
  if (!["input", "select", "textarea"].includes(tagOf(control))) return false;
  const parent = parentOf(control);
  return (
    labelsOf(control).some(isVisible) ||
    customWidgetOf(control) !== null ||
    (isVisibilityOn(control) && isTransparent(control) && parent !== null && isBoxVisible(parent))
  );
}

/** @param {Element} element */
const scrollsItself = (element) =>
  ["auto", "scroll"].includes(overflowOf(element)) &&
  tagOf(element) !== "html" &&
  (element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1);

/** @type {(element: Element, into: Parts, inControl: boolean) => void} */
function addChildren(element, into, inControl) {
  for (const child of renderedChildren(element)) {
    if (nodeType(child) === TEXT) {
      const text = textContent(child);
      if (!isIconLigature(text, element)) into.run += visibleText(text, element);
    } else if (isElement(child) && !isUndisplayed(child)) addElement(child, into, inControl);
  }
}

/** @type {(element: Element, inControl: boolean) => Part[]} */
function partsOf(element, inControl) {
  const parts = new Parts();
  addChildren(element, parts, inControl);
  return parts.finish();
}

/**
 * A label's text is shown as its control's name. A control that is not displayed stands where its label does.
 * @type {(label: Element, control: Element, into: Parts) => void}
 */
function addLabel(label, control, into) {
  const standsIn =
    !isRendered(control) && ["checkbox", "radio", "file"].includes(inputType(control)) && isBoxVisible(label);
  if (standsIn) into.add(item(control, roleOf(control), nameOf(control), [], true));
  const named = standsIn || (isRendered(control) && isInteractable(control));
  const parts = partsOf(label, true);
  for (const part of named ? withoutName(parts, nameOf(control)) : parts) into.add(part);
}

/**
 * A plain element that can be pressed or scrolled, or `null` if it turns out to offer neither.
 * @type {(element: Element, role: string, parts: Part[], pressable: boolean) => Item | null}
 */
function plainAction(element, role, parts, pressable) {
  const shown = role === "generic" || role === "none" || role === "paragraph" ? "" : role;
  if (scrollsItself(element))
    return { ...item(element, shown || "group", authorNameOf(element), parts, true), scrollable: true };
  if (!pressable || !isBoxVisible(element) || (box(element).width === 0 && parts.length === 0)) return null;
  const onlyWraps = parts.length === 1 && holdsAction(parts[0]);
  const delegates =
    !hasPointerCursor(element) && (textContent(element).length > MAX_CLICKABLE_CHARS || parts.some(holdsAction));
  return onlyWraps || delegates
    ? null
    : item(
        element,
        STRUCTURAL_ROLES.has(role) || role === "img" ? role : "clickable",
        authorNameOf(element),
        parts,
        true,
      );
}

/** @type {(element: Element, into: Parts, inControl: boolean) => void} */
function addElement(element, into, inControl) {
  const role = roleOf(element);
  const tag = tagOf(element);
  if (CONTROL_ROLES.has(role)) {
    const parts = isEditingHost(element) ? [] : partsOf(element, role !== "listbox" && role !== "treeitem");
    if (parts.length > 0 || isInteractable(element)) into.add(item(element, role, nameOf(element), parts, true));
    return;
  }
  if (role === "iframe" || GAUGES.has(role)) {
    if (isBoxVisible(element) && box(element).width > 1 && box(element).height > 1)
      into.add(item(element, role, nameOf(element), [], role === "iframe"));
    return;
  }
  if (tag === "img" && isBoxVisible(element))
    for (const area of areasOf(element)) into.add(item(area, "link", nameOf(area), [], true));
  if (MEDIA.has(tag) && !inControl) {
    if (isBoxVisible(element) && box(element).width > 1) into.add(item(element, tag, nameOf(element), [], true));
    return;
  }
  const control = tag === "label" ? /** @type {HTMLLabelElement} */ (element).control : null;
  if (control) {
    addLabel(element, control, into);
    return;
  }

  const pressable = !inControl && (hasPointerCursor(element) || hasPressHandler(element));
  const name =
    (role === "img" || STRUCTURAL_ROLES.has(role) || STRUCTURAL_IF_NAMED.has(role)) &&
    (hasAttributes(element) || ["fieldset", "svg", "table"].includes(tag)) &&
    isBoxVisible(element)
      ? authorNameOf(element)
      : "";
  const isStructural = STRUCTURAL_ROLES.has(role) || (name !== "" && attribute(element, "aria-hidden") !== "true");
  if (isStructural || pressable || (displayOf(element) !== "inline" && scrollsItself(element))) {
    const parts = partsOf(element, inControl);
    const action = plainAction(element, role, parts, pressable);
    if (action) into.add(action);
    else if (isStructural && (parts.length > 0 || name || role.endsWith("cell") || role.endsWith("header")))
      into.add(item(element, role, name, parts));
    else for (const part of parts) into.add(part);
    return;
  }

  const block = isBlock(element);
  const spaced = !block && (displayOf(element).startsWith("inline-") || tag === "text");
  if (block) into.endRun();
  else if (spaced) into.run += " ";
  addChildren(element, into, inControl);
  if (block) into.endRun();
  else if (spaced) into.run += " ";
}

/**
 * @param {Element} element
 * @returns {Part[]}
 */
export function outline(element) {
  const parts = new Parts();
  if (isRendered(element)) addElement(element, parts, false);
  return parts.finish();
}
