// Find in page, for the user at the window. The match is shown as the page's own selection.

import { isBlock, isTextVisible, isUndisplayed, renderedChildren } from "../a11y/visibility.js";
import { documentElement, isElement, nodeType, scrollIntoView, TEXT, textContent } from "../core/dom.js";
import { box } from "../core/memo.js";
import { parentOf } from "../core/tree.js";

/** @typedef {{ node: Node, start: number }} Piece Where a text node begins in the text of the whole page. */

const MAX_MATCHES = 1000;

let searched = "";
let current = 0;

/** The text that can be seen, with a NUL, which no search holds, between blocks. */
function gather() {
  /** @type {Piece[]} */
  const pieces = [];
  let text = "";
  /** @param {Element} element */
  function visit(element) {
    const edge = isBlock(element) ? "\0" : "";
    text += edge;
    for (const child of renderedChildren(element)) {
      if (isElement(child) && !isUndisplayed(child)) visit(child);
      if (nodeType(child) !== TEXT || (textContent(child).trim() && !isTextVisible(element))) continue;
      pieces.push({ node: child, start: text.length });
      text += textContent(child);
    }
    text += edge;
  }
  const root = documentElement();
  if (root) visit(root);
  return { pieces, text };
}

/** @param {{ text: string, step: number }} search */
export function findInPage({ text: wanted, step }) {
  const selection = window.getSelection();
  const { pieces, text } = wanted.trim() ? gather() : { pieces: [], text: "" };
  const pattern = new RegExp(wanted.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&").replace(/\s+/g, "\\s+"), "giu");
  const matches = [];
  for (let match = text && pattern.exec(text); match && matches.length < MAX_MATCHES; match = pattern.exec(text))
    matches.push(match);

  current = wanted === searched && matches.length > 0 ? (current + step + matches.length) % matches.length : 0;
  searched = wanted;
  const match = matches[current];
  const end = match ? match.index + match[0].length : 0;
  const [first, last] = [match?.index, end - 1].map((offset) => pieces.findLast((piece) => piece.start <= offset));
  if (!first || !last) {
    selection?.removeAllRanges();
    return { current: 0, total: 0 };
  }
  selection?.setBaseAndExtent(first.node, match.index - first.start, last.node, end - last.start);
  const holder = parentOf(first.node);
  if (holder && (box(holder).top < 0 || box(holder).bottom > window.innerHeight)) {
    scrollIntoView(holder, { block: "center", inline: "nearest", behavior: "instant" });
    // In a block taller than the window, the match's share of the text tells how far down it is.
    const share = (match.index - first.start) / textContent(first.node).length - 0.5;
    if (box(holder).height > window.innerHeight)
      window.scrollBy({ top: share * box(holder).height, behavior: "instant" });
  }
  return { current: current + 1, total: matches.length };
}
