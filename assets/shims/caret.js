// Selection.modify(), and with it the keys that move the caret in rich text.
// The engine does not tell where text wraps, so a line here ends only at a break or with its block.

import { defineMissing, lacks } from "../page/core/define.js";
import { childNodesOf, computedStyle, isElement, listen, nodeType, pathOf, TEXT, tagOf } from "../page/core/dom.js";

/** @typedef {[Node, number]} Position */
/** @typedef {{ text: string, positions: Position[] }} Line There is a position before each character, and one after the last. */

/**
 * Each key's direction, and its unit without and with Control.
 * @type {Record<string, string[]>}
 */
const KEYS = {
  ArrowLeft: ["backward", "character", "word"],
  ArrowRight: ["forward", "character", "word"],
  ArrowUp: ["backward", "line", "line"],
  ArrowDown: ["forward", "line", "line"],
  Home: ["backward", "lineboundary", "documentboundary"],
  End: ["forward", "lineboundary", "documentboundary"],
};

/** @param {Node} node */
function hostOf(node) {
  let host = /** @type {HTMLElement | null} */ (isElement(node) ? node : node.parentElement);
  if (!host?.isContentEditable) return null;
  while (host.parentElement?.isContentEditable) host = host.parentElement;
  return host;
}

/** @type {(root: Element) => Line[]} */
function linesIn(root) {
  /** @type {Line[]} */
  const lines = [];
  /** @type {Line | null} */
  let open = null;
  /** @type {(at: Position) => Line} */
  const lineAt = (at) => {
    if (!open) lines.push({ text: "", positions: [at] });
    open = lines[lines.length - 1];
    return open;
  };
  /** @param {Element} parent */
  function walk(parent) {
    const keepsSpace = computedStyle(parent).getPropertyValue("white-space-collapse") !== "collapse";
    childNodesOf(parent).forEach((child, place) => {
      if (nodeType(child) === TEXT) {
        const { data } = /** @type {Text} */ (child);
        for (let i = 0; i < data.length; i++) {
          const isSpace = /[ \t\r\n]/.test(data[i]);
          if (isSpace && !keepsSpace && (!open || open.text.endsWith(" "))) continue;
          const line = lineAt([child, i]);
          if (keepsSpace && data[i] === "\n") open = null;
          else {
            line.text += isSpace ? " " : data[i];
            line.positions.push([child, i + 1]);
          }
        }
      } else if (isElement(child) && tagOf(child) === "br") {
        lineAt([parent, place]);
        open = null;
      } else if (isElement(child) && computedStyle(child).display !== "none") {
        const isBlock = !/^(inline|contents)/.test(computedStyle(child).display);
        if (isBlock) open = null;
        walk(child);
        if (isBlock) open = null;
      }
    });
  }
  walk(root);
  return lines;
}

/** @type {(text: string, unit: "grapheme" | "word", forward: boolean) => number[]} */
function stopsIn(text, unit, forward) {
  const segments = Array.from(new Intl.Segmenter(undefined, { granularity: unit }).segment(text));
  const stops = segments.filter(({ isWordLike }) => unit !== "word" || isWordLike);
  return [0, ...stops.map(({ index, segment }) => index + (forward ? segment.length : 0)), text.length];
}

/** @type {(lines: Line[], from: Position, forward: boolean, unit: string) => Position} */
function step(lines, from, forward, unit) {
  const caret = document.createRange();
  caret.setStart(...from);
  const isReached = (/** @type {Position} */ position) => caret.comparePoint(...position) <= 0;
  const row = Math.max(
    0,
    lines.findLastIndex((line) => isReached(line.positions[0])),
  );
  const { text, positions } = lines[row];
  const column = Math.max(0, positions.findLastIndex(isReached));
  /** @type {(line: Line, last: boolean) => Position} */
  const endOf = (line, last) => line.positions[last ? line.text.length : 0];
  const next = lines[row + (forward ? 1 : -1)];

  if (unit === "documentboundary") return endOf(lines[forward ? lines.length - 1 : 0], forward);
  if (unit.endsWith("boundary")) return endOf(lines[row], forward);
  if (unit !== "character" && unit !== "word")
    return next ? next.positions[Math.min(column, next.text.length)] : endOf(lines[row], forward);
  const stops = stopsIn(text, unit === "word" ? unit : "grapheme", forward);
  const stop = forward ? stops.find((at) => at > column) : stops.findLast((at) => at < column);
  if (stop !== undefined) return positions[stop];
  return next ? endOf(next, !forward) : positions[column];
}

/** @type {(selection: Selection, alter: string, direction: string, unit: string) => void} */
function modify(selection, alter, direction, unit) {
  const { focusNode, focusOffset } = selection;
  if (!focusNode) return;
  const forward = direction === "forward" || direction === "right";
  if (alter !== "extend" && unit === "character" && !selection.isCollapsed) {
    selection[forward ? "collapseToEnd" : "collapseToStart"]();
    return;
  }
  const lines = linesIn(hostOf(focusNode) ?? document.documentElement);
  if (lines.length > 0)
    selection[alter === "extend" ? "extend" : "collapse"](...step(lines, [focusNode, focusOffset], forward, unit));
}

/** @param {KeyboardEvent} event */
function pressKey(event) {
  const target = /** @type {HTMLElement} */ (pathOf(event)[0]);
  if (!event.isTrusted || event.defaultPrevented || !target.isContentEditable || "selectionStart" in target) return;
  const selection = window.getSelection();
  const isCommand = event.ctrlKey || event.metaKey;
  if (selection && isCommand && event.key === "a") selection.selectAllChildren(hostOf(target) ?? target);
  else if (selection && Object.hasOwn(KEYS, event.key) && !event.altKey) {
    const [direction, ...units] = KEYS[event.key];
    modify(selection, event.shiftKey ? "extend" : "move", direction, units[Number(isCommand)]);
  } else return;
  event.preventDefault();
}

if (lacks(Selection.prototype, "modify")) {
  defineMissing(Selection.prototype, {
    modify(alter = "", direction = "", unit = "") {
      modify(this, alter.toLowerCase(), direction.toLowerCase(), unit.toLowerCase());
    },
  });
  listen(window, "keydown", pressKey);
}
