// The page's text for the two checks that need more than a snapshot: where it is drawn, and what is hidden.

import { isSecretField } from "../a11y/secret-fields.js";
import { fieldValue } from "../a11y/states.js";
import { isBlock, isUndisplayed, renderedChildren } from "../a11y/visibility.js";
import {
  attribute,
  boxOf,
  childNodesOf,
  documentElement,
  documentTitle,
  inputType,
  isElement,
  nodeType,
  TEXT,
  tagOf,
  textContent,
} from "../core/dom.js";
import { parentOf, shadowRootOf } from "../core/tree.js";

const COMMENT = 8;
const BUTTON_TYPES = ["button", "submit", "reset"];
const TEXT_ATTRIBUTES = ["alt", "title", "aria-label", "aria-description", "placeholder", "content", "value"];

/** @typedef {{ x: number, y: number, width: number, height: number }} Area */
/** @typedef {{ element: Element, parts: [string, Element][] }} Block */

/**
 * With whatever spills out of it. Text in an element with no box of its own is drawn in an ancestor's.
 * @type {(element: Element) => Area}
 */
function areaOf(element) {
  const { x, y, width, height } = boxOf(element);
  if (tagOf(element) === "input") return { x, y, width, height };
  const area = { x, y, width: Math.max(width, element.scrollWidth), height: Math.max(height, element.scrollHeight) };
  const parent = area.width && area.height ? null : parentOf(element);
  return parent ? areaOf(parent) : area;
}

/**
 * @param {Element} field
 * @returns {string}
 */
function textInField(field) {
  if (BUTTON_TYPES.includes(inputType(field))) return attribute(field, "value") ?? "";
  const value = fieldValue(field);
  if (!value) return attribute(field, "placeholder") ?? "";
  return inputType(field) === "password" ? "" : value;
}

/**
 * The blocks of text in the viewport.
 * @returns {import("../protocol.d.ts").TextBlock[]}
 */
export function shownText() {
  /** @type {Block[]} */
  const blocks = [];
  /** @type {(element: Element, around: Block | null) => void} */
  function visit(element, around) {
    const isField = ["input", "textarea", "select"].includes(tagOf(element));
    /** @type {Block} */
    const block = around && !isField && !isBlock(element) ? around : { element, parts: [] };
    if (block !== around) blocks.push(block);
    if (isField) block.parts.push([textInField(element), element]);
    for (const child of isField ? [] : renderedChildren(element)) {
      if (nodeType(child) === TEXT) block.parts.push([textContent(child), element]);
      else if (isElement(child) && !isUndisplayed(child)) visit(child, block);
    }
  }
  const root = documentElement();
  if (root) visit(root, null);

  const isInView = (/** @type {Area} */ area) => area.y < window.innerHeight && area.y + area.height > 0;
  return blocks
    .filter(({ element, parts }) => parts.some(([text]) => text.trim()) && isInView(areaOf(element)))
    .map(({ element, parts }) => ({
      area: areaOf(element),
      parts: parts.map(([text, owner]) => [text, areaOf(owner)]),
      secret: isSecretField(element),
    }));
}

/** Every word that a model could be given: hidden text, comments and labels too. */
export function allText() {
  const [pieces, asides] = [[documentTitle(), " | "], [""]];
  /** @param {Node} node */
  function visit(node) {
    if (nodeType(node) === TEXT) pieces.push(textContent(node));
    else if (nodeType(node) === COMMENT) asides.push(textContent(node));
    if (!isElement(node) || ["script", "style"].includes(tagOf(node))) return;
    for (const name of isSecretField(node) ? [] : TEXT_ATTRIBUTES) asides.push(attribute(node, name) ?? "");
    const gap = /^(a|b|i|u|s|em|strong|span|font|mark|small|wbr)$/.test(tagOf(node)) ? "" : " ";
    const shadow = shadowRootOf(node);
    pieces.push(gap);
    for (const child of [...(shadow ? childNodesOf(shadow) : []), ...childNodesOf(node)]) visit(child);
    pieces.push(gap);
  }
  const root = documentElement();
  if (root) visit(root);
  return `${pieces.join("")} | ${asides.filter(Boolean).join(" | ")}`;
}
