// Writes an outline as the lines of a snapshot. The caller adds the refs and splices in the frames.

import { matches, queryAll } from "../core/dom.js";
import { box } from "../core/memo.js";
import { handleOf } from "./handles.js";
import { hintOf } from "./hints.js";
import { partsOnScreen, selectedText } from "./on-screen.js";
import { outline } from "./outline.js";
import { statesOf } from "./states.js";

/** @typedef {import("./outline.js").Item} Item */
/** @typedef {import("./outline.js").Part} Part */
/**
 * A line: its depth, its text, its element's handle or 0, and whether that element holds a frame.
 * @typedef {[number, string, number, boolean]} Row
 */

const CELLS = new Set(["cell", "gridcell", "columnheader", "rowheader"]);
const HINTED = new Set(["button", "link", "clickable", "menuitem", "option", "tab"]);
const WITH_STATE = new Set(["heading", "progressbar", "meter", "row"]);

/** @type {(part: Part) => string | null} */
function plainCellText(part) {
  if (typeof part === "string" || !CELLS.has(part.role) || part.actionable || part.name) return null;
  return part.parts.every((inner) => typeof inner === "string") ? part.parts.join(" ") : null;
}

/**
 * The item's name and children, with text that is all it holds standing as its name.
 * @type {(item: Item) => [string, Part[]]}
 */
function fold({ role, name, parts }) {
  if (name || parts.length === 0) return [name, parts];
  if (role === "row") {
    const cells = parts.map(plainCellText);
    if (!cells.includes(null)) return [cells.join(" | "), []];
  }
  const textOnly = parts.every((part) => typeof part === "string");
  return textOnly && (parts.length === 1 || role === "heading" || role === "clickable")
    ? [parts.join(" "), []]
    : ["", parts];
}

/**
 * A list item or a cell around one thing, or around nothing, adds nothing to it.
 * @param {Item} item
 */
const isPlainWrapper = ({ role, name, actionable, parts }) =>
  !name && !actionable && (role === "listitem" || CELLS.has(role)) && parts.length === 1;

/**
 * Older dialogs say that they are modal by hiding everything beside them from screen readers.
 * @param {Element} dialog
 */
function isModal(dialog) {
  if (matches(dialog, ":modal, [aria-modal=true]")) return true;
  const beside = queryAll(document, "body > :not(script, style, link, template, svg, [aria-live], :empty)").filter(
    (each) => !each.contains(dialog),
  );
  return beside.length > 0 && beside.every((each) => matches(each, "[aria-hidden=true], [inert]"));
}

/**
 * Takes the open modal dialogs out of the outline, to be written first. Nothing else can be used until they close.
 * @type {(parts: Part[]) => Part[]}
 */
function takeModals(parts) {
  /** @type {Part[]} */
  const modals = [];
  for (let at = 0; at < parts.length; at++) {
    const part = parts[at];
    if (typeof part === "string") continue;
    if (part.role.endsWith("dialog") && isModal(part.element)) modals.push(...parts.splice(at--, 1));
    if (part.parts.length > 0) modals.push(...takeModals(part.parts));
  }
  return modals;
}

/**
 * @param {Element} root
 * @param {{ interactive?: boolean, geometry?: boolean, onScreen?: boolean }} options
 * @returns {Row[]}
 */
export function snapshot(root, { interactive, geometry, onScreen }) {
  /** @type {Row[]} */
  const rows = [];

  /** @type {(part: Part, depth: number) => void} */
  function write(part, depth) {
    if (typeof part === "string") {
      if (!interactive) rows.push([depth, JSON.stringify(part), 0, false]);
      return;
    }
    const { role, element, actionable } = part;
    if (isPlainWrapper(part) || (interactive && !actionable)) {
      for (const inner of part.parts) write(inner, depth);
      return;
    }
    const [name, parts] = fold(part);
    let line = name ? `${role} ${JSON.stringify(name)}` : role;
    const hint = !name && parts.length === 0 && HINTED.has(role) ? hintOf(element) : "";
    if (hint) line += ` hint=${JSON.stringify(hint)}`;
    const states = actionable || WITH_STATE.has(role) ? statesOf(element, role, name) : "";
    if (states) line += ` ${states}`;
    if (part.scrollable) line += " scrollable";
    if (geometry) {
      const { x, y, width, height } = box(element);
      line += ` box=${[x, y, width, height].map(Math.round).join(",")}`;
    }
    rows.push([depth, line, actionable ? handleOf(element) : 0, role === "iframe"]);
    for (const inner of parts) write(inner, depth + 1);
  }

  const parts = onScreen ? partsOnScreen(outline(root), root) : outline(root);
  const selected = onScreen ? selectedText() : "";
  if (selected) rows.push([0, `selection ${JSON.stringify(selected)}`, 0, false]);
  for (const part of [...takeModals(parts).reverse(), ...parts]) write(part, 0);
  return rows;
}
