// Tells an application that has yet to draw anything from a page that is there.

import { isUndisplayed, renderedChildren } from "../a11y/visibility.js";
import { body, isElement, nodeType, queryAll, TEXT, tagOf, textContent } from "../core/dom.js";
import { clearCache } from "../core/memo.js";

const CONTENT = new Set(["a", "button", "canvas", "iframe", "img", "input", "select", "textarea", "video"]);

/** @type {(node: Node) => boolean} */
function hasContent(node) {
  if (nodeType(node) === TEXT) return textContent(node).trim() !== "";
  if (!isElement(node) || isUndisplayed(node)) return false;
  return CONTENT.has(tagOf(node)) || renderedChildren(node).some(hasContent);
}

/** Whether the page shows nothing, and has a script file that may yet fill it. */
export function awaitsFirstContent() {
  clearCache();
  const root = body();
  return root !== null && !hasContent(root) && queryAll(document, "script[src]").length > 0;
}
