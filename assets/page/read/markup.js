// The page as HTML: as it is, or only what can be seen of it, for finding its main content.

import { isBoxVisible, isRendered, isTextVisible, isUndisplayed, renderedChildren } from "../a11y/visibility.js";
import { attribute, documentTitle, isElement, nodeType, TEXT, tagOf, textContent } from "../core/dom.js";

const VOID = new Set(["area", "br", "col", "embed", "hr", "img", "input", "source", "track", "wbr"]);
const NOT_PROSE = new Set(["svg", "iframe", "select", "textarea", "input", "video", "audio", "canvas"]);
/** What the search for the main content, and the Markdown after it, look at. */
const KEPT_ATTRIBUTES = [
  "id",
  "class",
  "role",
  "alt",
  "colspan",
  "start",
  "rel",
  "itemprop",
  "aria-hidden",
  "aria-modal",
];

/** @type {(element: Element) => string} */
export const outerHtml = (element) => element.outerHTML;

/** @param {string} text */
const escapeHtml = (text) => text.replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`);

/** @type {(element: Element, out: string[]) => void} */
function writeVisible(element, out) {
  const name = tagOf(element);
  if (NOT_PROSE.has(name) || (name === "img" && !isBoxVisible(element))) return;
  const tag = name === "html" || name === "body" || !/^[a-z][\w-]*$/.test(name) ? "div" : name;
  out.push(`<${tag}`);
  for (const kept of KEPT_ATTRIBUTES) {
    const value = name === tag ? attribute(element, kept) : null;
    if (value !== null) out.push(` ${kept}="${escapeHtml(value)}"`);
  }
  const { href, src } = /** @type {HTMLAnchorElement & HTMLImageElement} */ (element);
  if (tag === "a" && href) out.push(` href="${escapeHtml(href)}"`);
  if (tag === "img" && src && !src.startsWith("data:")) out.push(` src="${escapeHtml(src)}"`);
  out.push(">");
  for (const child of renderedChildren(element)) {
    if (nodeType(child) === TEXT) {
      const text = textContent(child);
      out.push(text.trim() === "" || isTextVisible(element) ? escapeHtml(text) : " ");
    } else if (isElement(child) && !isUndisplayed(child)) writeVisible(child, out);
  }
  if (!VOID.has(tag)) out.push(`</${tag}>`);
}

/** @param {Element} root */
export function visibleHtml(root) {
  const out = [`<!doctype html><title>${escapeHtml(documentTitle())}</title><body>`];
  if (isRendered(root)) writeVisible(root, out);
  return out.join("");
}
