// The page as plain text, as a list of links, and as an outline of its tags.

import { handleOf } from "../a11y/handles.js";
import { nameOf } from "../a11y/names.js";
import { roleOf } from "../a11y/roles.js";
import { fieldValue } from "../a11y/states.js";
import {
  finishText,
  isBlock,
  isBoxVisible,
  isRendered,
  isUndisplayed,
  renderedChildren,
  visibleText,
} from "../a11y/visibility.js";
import {
  attribute,
  collapseWhitespace,
  inputType,
  isElement,
  nodeType,
  TEXT,
  tagOf,
  textContent,
} from "../core/dom.js";
import { shorten } from "../core/failure.js";
import { box, displayOf } from "../core/memo.js";
import { childrenOf } from "../core/tree.js";

/** @typedef {import("../a11y/snapshot.js").Row} Row */

const NOT_STRUCTURE = new Set(["head", "script", "style", "template", "noscript", "link", "meta", "br"]);

/** @param {Element} element */
export const isVisibleFrame = (element) =>
  roleOf(element) === "iframe" && isBoxVisible(element) && box(element).width > 1 && box(element).height > 1;

/** @type {(element: Element, depth: number, text: string) => Row} */
const frameRow = (element, depth, text) => [depth, text, handleOf(element), true];

/**
 * The words that a native control shows.
 * @param {Element} element
 */
function controlText(element) {
  const type = inputType(element);
  if (!["input", "select", "textarea"].includes(tagOf(element)) || type === "password" || !isBoxVisible(element))
    return "";
  return ["button", "submit", "reset"].includes(type) ? nameOf(element) : fieldValue(element);
}

/** @type {(root: Element) => Row[]} */
export function textRows(root) {
  /** @type {Row[]} */
  const rows = [];
  let run = "";

  function endLine() {
    const text = finishText(run).replace(/ *\t */g, "\t");
    if (text) rows.push([0, text, 0, false]);
    run = "";
  }

  /** @param {Element} element */
  function visit(element) {
    const cell = displayOf(element) === "table-cell";
    const block = !cell && isBlock(element);
    const gap = displayOf(element).startsWith("inline-") ? " " : "";
    if (block || isVisibleFrame(element)) endLine();
    if (isVisibleFrame(element)) rows.push(frameRow(element, 0, ""));
    run += gap + controlText(element);
    for (const child of renderedChildren(element)) {
      if (nodeType(child) === TEXT) run += visibleText(textContent(child), element);
      else if (isElement(child) && !isUndisplayed(child)) visit(child);
    }
    run += cell ? "\t" : gap;
    if (block) endLine();
  }

  if (isRendered(root)) visit(root);
  endLine();
  return rows;
}

/**
 * Calls `visit` for each rendered element under `root`, in reading order.
 * @type {(root: Element, visit: (element: Element) => void) => void}
 */
export function eachRendered(root, visit) {
  visit(root);
  for (const child of renderedChildren(root)) {
    if (isElement(child) && !isUndisplayed(child)) eachRendered(child, visit);
  }
}

/** @type {(root: Element) => Row[]} */
export function linkRows(root) {
  /** @type {Row[]} */
  const rows = [];
  eachRendered(root, (element) => {
    const { href } = /** @type {HTMLAnchorElement} */ (element);
    if (isVisibleFrame(element)) rows.push(frameRow(element, 0, ""));
    else if (tagOf(element) === "a" && href && typeof href === "string" && isBoxVisible(element)) {
      rows.push([0, `${JSON.stringify(nameOf(element))} ${shorten(href, 2000)}`, handleOf(element), false]);
    }
  });
  return rows;
}

/** @param {Element} element */
function selectorOf(element) {
  const id = attribute(element, "id");
  const classes = collapseWhitespace(attribute(element, "class") ?? "")
    .split(" ")
    .filter(Boolean);
  const named = attribute(element, "name");
  return (
    tagOf(element) +
    (id ? `#${CSS.escape(id)}` : "") +
    classes
      .slice(0, 6)
      .map((name) => `.${CSS.escape(name)}`)
      .join("") +
    (named ? `[name=${JSON.stringify(named)}]` : "")
  );
}

/**
 * Siblings of one shape are written once, with their count.
 * @type {(element: Element, depth?: number) => Row[]}
 */
export function domRows(element, depth = 0) {
  const line = selectorOf(element);
  if (isRendered(element) && isVisibleFrame(element)) return [frameRow(element, depth, line)];
  /** @type {Row[]} */
  const rows = [[depth, line, 0, false]];
  let previous = { shape: "", head: rows[0], line: "", count: 0 };
  for (const child of tagOf(element) === "svg" ? [] : childrenOf(element)) {
    if (!isElement(child) || NOT_STRUCTURE.has(tagOf(child))) continue;
    const inner = domRows(child, depth + 1);
    const shape = inner.length <= 50 ? inner.join("\n") : "";
    if (shape && shape === previous.shape) {
      previous.head[1] = `${previous.line} ×${++previous.count}`;
      continue;
    }
    previous = { shape, head: inner[0], line: inner[0][1], count: 1 };
    for (const row of inner) rows.push(row);
  }
  return rows;
}
