// Where text is: the rectangles of a range, and the caret position at a point. Editors draw their carets by these.
//
// The engine places elements but not the text in them. So text is laid out again here, from font metrics, starting
// at the nearest edge that the engine does know. Lines run from left to right.

import { defineMissing, lacks } from "../page/core/define.js";
import {
  boxOf,
  childNodesOf,
  computedStyle,
  createElement,
  elementAtIn,
  isConnected,
  isElement,
  lineBoxesOf,
  nodeType,
  TEXT,
  tagOf,
} from "../page/core/dom.js";
import { parentOf } from "../page/core/tree.js";

/** @typedef {{ x: number, y: number }} Pen The top left corner of the next character. */
/**
 * The part of a text node that is on one line.
 * @typedef {Pen & { start: number, end: number, height: number, widthTo: (offset: number) => number }} Fragment
 */

/** A point on a container with more text than this is on its background. */
const MAX_TEXTS = 500;
const CJK = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}";
const SPACED_WORDS = /[^ \t\r\n]+|\n/g;
/** Chinese, Japanese and Korean also break around each character, which keeps its punctuation with it. */
const CJK_WORDS = `[\\p{Ps}\\p{Pi}]*[${CJK}][\\p{Pe}\\p{Pf}\\p{Po}ー]*|[^ \\t\\r\\n${CJK}]+|\\n`;
/**
 * Made at its first use, since most documents never need it and its classes are slow to parse.
 * @type {RegExp | undefined}
 */
let cjkWords;
const Rectangle = DOMRect;
/** @type {CanvasRenderingContext2D | null} */
let ruler = null;

/** @param {Element} element */
const isInline = (element) => ["inline", "contents"].includes(computedStyle(element).display);

/** @param {Element} block */
function contentEdgesOf(block) {
  const [{ left, right, top }, style] = [boxOf(block), computedStyle(block)];
  const inset = (/** @type {string} */ side) =>
    Number.parseFloat(style.getPropertyValue(`border-${side}-width`)) +
    Number.parseFloat(style.getPropertyValue(`padding-${side}`));
  return {
    left: left + inset("left") - block.scrollLeft,
    right: right - inset("right") - block.scrollLeft,
    top: top + inset("top") - block.scrollTop,
  };
}

/**
 * How text is set in `parent`.
 * @param {Element} parent
 */
function settingOf(parent) {
  ruler ??= /** @type {CanvasRenderingContext2D} */ (createElement("canvas").getContext("2d"));
  const [context, style] = [ruler, computedStyle(parent)];
  const font = `${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  const keepsSpace = style.getPropertyValue("white-space-collapse") !== "collapse";
  /** @param {string} text */
  const measure = (text) => {
    context.font = font;
    return context.measureText(keepsSpace ? text : text.replace(/[ \t\r\n]+/g, " "));
  };
  const { fontBoundingBoxAscent, fontBoundingBoxDescent } = measure("");
  const height = fontBoundingBoxAscent + fontBoundingBoxDescent || Number.parseFloat(style.fontSize) * 1.2;
  let block = parent;
  for (let at = parentOf(block); at && isInline(block); at = parentOf(at)) block = at;
  cjkWords ??= new RegExp(CJK_WORDS, "gu");
  return {
    ...contentEdgesOf(block),
    widthOf: (/** @type {string} */ text) => measure(text).width,
    height,
    pitch: Number.parseFloat(style.lineHeight) || height,
    keepsSpace,
    wraps: style.getPropertyValue("text-wrap-mode") !== "nowrap",
    words: style.wordBreak === "keep-all" ? SPACED_WORDS : cjkWords,
    alignment: /center/.test(style.textAlign) ? 0.5 : /right|end/.test(style.textAlign) ? 1 : 0,
  };
}

/**
 * Where a text node begins, and whether that is the start of a line.
 * @type {(text: Text, parent: Element, setting: ReturnType<typeof settingOf>) => Pen & { isFresh: boolean }}
 */
function startOf(text, parent, { left, top, pitch, height }) {
  const leading = (pitch - height) / 2;
  for (let before = text.previousSibling; before; before = before.previousSibling) {
    const fragment = nodeType(before) === TEXT ? fragmentsOf(/** @type {Text} */ (before)).at(-1) : null;
    if (fragment) return { x: fragment.x + fragment.widthTo(fragment.end), y: fragment.y, isFresh: false };
    if (!isElement(before) || /absolute|fixed/.test(computedStyle(before).position)) continue;
    const last = Array.from(lineBoxesOf(before)).at(-1);
    if (!last) continue;
    if (tagOf(before) === "br") return { x: left, y: last.top + pitch, isFresh: true };
    if (!computedStyle(before).display.startsWith("inline"))
      return { x: left, y: last.bottom + leading, isFresh: true };
    return { x: last.right, y: last.bottom - height, isFresh: false };
  }
  const first = isInline(parent) ? lineBoxesOf(parent)[0] : null;
  return first ? { x: first.left, y: first.top, isFresh: false } : { x: left, y: top + leading, isFresh: true };
}

/** @type {(text: Text) => Fragment[]} */
function fragmentsOf(text) {
  const parent = parentOf(text);
  if (!parent || lineBoxesOf(parent).length === 0) return [];
  const setting = settingOf(parent);
  const { left, right, height, pitch, widthOf, keepsSpace, wraps, words, alignment } = setting;
  const { data } = text;
  let { x, y, isFresh } = startOf(text, parent, setting);
  /** @type {Fragment[]} */
  const fragments = [];
  /** @type {(start: number, end: number) => void} */
  function addLine(start, end) {
    const shown = isFresh && !keepsSpace ? start + data.slice(start, end).search(/[^ \t\r\n]|$/) : start;
    const widthTo = (/** @type {number} */ offset) => widthOf(data.slice(shown, Math.max(shown, offset)));
    const shift = isFresh ? alignment * (right - left - widthOf(data.slice(shown, end).trimEnd())) : 0;
    if (shown < end || keepsSpace || data === "") fragments.push({ start, end, x: x + shift, y, height, widthTo });
    [x, y, isFresh] = [left, y + pitch, true];
  }

  let start = 0;
  for (const { 0: word, index } of data.matchAll(words)) {
    if (word === "\n") {
      if (!keepsSpace) continue;
      addLine(start, index);
      start = index + 1;
    } else if (wraps && index > start && x + widthOf(data.slice(start, index + word.length)) > right + 0.5) {
      addLine(start, index);
      start = index;
    }
  }
  addLine(start, data.length);
  return fragments;
}

/** @type {(range: Range, node: Node) => DOMRect[]} */
function rectsIn(range, node) {
  if (nodeType(node) === TEXT) {
    const from = node === range.startContainer ? range.startOffset : 0;
    const to = node === range.endContainer ? range.endOffset : Infinity;
    const touched = fragmentsOf(/** @type {Text} */ (node)).filter(({ start, end }) =>
      from === to ? start <= from && from <= end : start < to && from < end,
    );
    return (from === to ? touched.slice(-1) : touched).map(({ x, y, height, end, widthTo }) => {
      const [near, far] = [widthTo(from), widthTo(Math.min(to, end))];
      return new Rectangle(x + near, y, far - near, height);
    });
  }
  const isWhole = !node.contains(range.startContainer) && !node.contains(range.endContainer);
  if (isWhole) return isElement(node) ? Array.from(lineBoxesOf(node)) : [];
  return childNodesOf(node).flatMap((child) => (range.intersectsNode(child) ? rectsIn(range, child) : []));
}

/** @param {Range} range */
const rectsOf = (range) => (isConnected(range.startContainer) ? rectsIn(range, range.commonAncestorContainer) : []);

/** @type {(one: DOMRect, other: DOMRect) => DOMRect} */
function union(one, other) {
  const [x, y] = [Math.min(one.left, other.left), Math.min(one.top, other.top)];
  return new Rectangle(x, y, Math.max(one.right, other.right) - x, Math.max(one.bottom, other.bottom) - y);
}

/** @type {(x: number, y: number) => [Node, number] | null} */
function positionAt(x, y) {
  const element = elementAtIn(document, x, y);
  if (!element) return null;
  /** @type {{ text: Text, fragment: Fragment, distance: number } | null} */
  let nearest = null;
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let seen = 0; seen < MAX_TEXTS && texts.nextNode(); seen++) {
    const text = /** @type {Text} */ (texts.currentNode);
    for (const fragment of fragmentsOf(text)) {
      const across = Math.max(fragment.x - x, x - fragment.x - fragment.widthTo(fragment.end), 0);
      const down = Math.max(fragment.y - y, y - fragment.y - fragment.height, 0);
      // The right line matters more than any distance along it.
      const distance = down * 10000 + across;
      if (!nearest || distance < nearest.distance) nearest = { text, fragment, distance };
    }
  }
  if (!nearest) return [element, 0];
  const { text, fragment } = nearest;
  let offset = fragment.start;
  for (const character of text.data.slice(fragment.start, fragment.end)) {
    if (x < fragment.x + (fragment.widthTo(offset) + fragment.widthTo(offset + character.length)) / 2) break;
    offset += character.length;
  }
  return [text, offset];
}

/** @type {(x: number, y: number) => Range | null} */
function caretRangeFromPoint(x, y) {
  const [position, range] = [positionAt(x, y), document.createRange()];
  if (position) range.setStart(...position);
  return position && range;
}

// An engine that can find the caret at a point knows where its text is.
if (lacks(Document.prototype, "caretPositionFromPoint")) {
  defineMissing(Document.prototype, {
    caretRangeFromPoint,
    /** @type {(x: number, y: number) => object | null} */
    caretPositionFromPoint(x, y) {
      const range = caretRangeFromPoint(x, y);
      const getClientRect = () => range?.getBoundingClientRect();
      return range && { offsetNode: range.startContainer, offset: range.startOffset, getClientRect };
    },
  });
  Object.assign(Range.prototype, {
    /** @this {Range} */
    getClientRects() {
      const rects = rectsOf(this);
      return Object.defineProperty(rects, "item", { value: (/** @type {number} */ at) => rects[at] ?? null });
    },
    /** @this {Range} */
    getBoundingClientRect() {
      const [first = new Rectangle(), ...rest] = rectsOf(this);
      return rest.reduce(union, first);
    },
  });
}
