// Tells an application that has yet to draw anything from a page that is there.

import { isUndisplayed, renderedChildren } from "../a11y/visibility.js";
import { body, isElement, nodeType, queryAll, TEXT, tagOf, textContent } from "../core/dom.js";
import { clearCache } from "../core/memo.js";

const CONTENT = new Set(["a", "button", "canvas", "iframe", "img", "input", "select", "textarea", "video"]);

/** What an application shows in place of itself. */
const IS_LOADING_NOTICE = /^(loading|please wait|starting|로딩 ?중|加载中|載入中)[^.!?…]{0,20}(…|\.\.\.)?$/i;

/** @type {(node: Node) => boolean} */
function hasContent(node) {
  if (nodeType(node) === TEXT) {
    const text = textContent(node).trim();
    return text !== "" && !IS_LOADING_NOTICE.test(text);
  }
  if (!isElement(node) || isUndisplayed(node)) return false;
  return CONTENT.has(tagOf(node)) || renderedChildren(node).some(hasContent);
}

/** Whether the page shows nothing, or only that it is loading, and has a script file that may yet fill it. */
export function awaitsFirstContent() {
  clearCache();
  const root = body();
  return root !== null && !hasContent(root) && queryAll(document, "script[src]").length > 0;
}
