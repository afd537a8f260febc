// The accessible name of an element, after the W3C's Accessible Name and Description Computation.

import {
  attribute,
  collapseWhitespace,
  computedStyle,
  hasAttributes,
  inputType,
  isElement,
  nodeType,
  parentNode,
  propertyOf,
  queryAll,
  rootOf,
  TEXT,
  tagOf,
  textContent,
} from "../core/dom.js";
import { css, displayOf, isVisibilityOn, memoized } from "../core/memo.js";
import { MASK } from "../core/secrets.js";
import { childrenOf, closestWhere } from "../core/tree.js";
import { NAMED_BY_CONTENT, referredTo, roleOf } from "./roles.js";
import { isSecretField } from "./secret-fields.js";
import { isRendered, isUndisplayed } from "./visibility.js";

/**
 * @typedef {object} Walk
 * @property {Element} root The element being named.
 * @property {Set<Element>} visited
 * @property {boolean} referred Inside the target of an `aria-labelledby`.
 * @property {boolean} withHidden The walk began at a hidden element, so hidden content counts.
 */

const LABELABLE = new Set(["button", "input", "meter", "output", "progress", "select", "textarea"]);
const CAPTIONS = new Map(Object.entries({ fieldset: "legend", table: "caption", figure: "figcaption", svg: "title" }));
const NO_CONTENT = new Set([
  "script",
  "style",
  "template",
  "noscript",
  "input",
  "img",
  "select",
  "textarea",
  "iframe",
  "title",
  "desc",
]);

/** The engine's `labels` walks the whole document for each control; this walks it once. */
const labelsByControl = memoized((/** @type {Document | ShadowRoot} */ root) => {
  /** @type {Map<Element, Element[]>} */
  const labels = new Map();
  for (const label of /** @type {HTMLLabelElement[]} */ (queryAll(root, "label"))) {
    const { control } = label;
    if (control) labels.set(control, [...(labels.get(control) ?? []), label]);
  }
  return labels;
});

/**
 * As `rootOf`, but from what is remembered of the ancestors.
 * @type {(node: Node) => Document | ShadowRoot}
 */
const treeOf = memoized((node) => {
  const parent = parentNode(node);
  return parent ? treeOf(parent) : rootOf(node);
});

/** @param {Element} element */
export const labelsOf = (element) =>
  LABELABLE.has(tagOf(element)) ? (labelsByControl(treeOf(element)).get(element) ?? []) : [];

/** @param {string | null | undefined} text */
const unlessBlank = (text) => (text && /[^ \t\r\n\f]/.test(text) ? text : null);

/**
 * An icon font draws its pictures for private-use characters, which say nothing.
 * @param {string} text
 */
export const withoutGlyphs = (text) => text.replace(/\p{Co}/gu, "");

/** @param {Element} element */
const isAriaHidden = (element) => attribute(element, "aria-hidden") === "true";

/** @param {Element} element */
const isHidden = (element) =>
  !isRendered(element) || !isVisibilityOn(element) || closestWhere(element, isAriaHidden) !== null;

/**
 * @param {Element} element
 * @param {"::before" | "::after"} pseudo
 */
function generatedText(element, pseudo) {
  if (HOST.factsOf(element)?.lacksGeneratedContent) return "";
  const style = computedStyle(element, pseudo);
  const content = propertyOf(style, "content");
  if (content === "none" || content === "normal" || content === "") return "";
  let text = "";
  for (const [token, quoted, name] of content.matchAll(
    /url\([^)]*\)|"((?:[^"\\]|\\.)*)"|attr\(\s*([^\s),]+)[^)]*\)|\//g,
  )) {
    // What follows a slash is the alternative text, and replaces what came before.
    if (token === "/") text = "";
    else if (name) text += attribute(element, name) ?? "";
    else
      text +=
        quoted?.replace(
          /\\([0-9a-f]{1,6}) ?|\\(.)/gi,
          (_, hex, plain) => plain ?? String.fromCodePoint(Number.parseInt(hex, 16)),
        ) ?? "";
  }
  const display = propertyOf(style, "display");
  // Tabs often hold a hidden bold copy of their text, to keep their width.
  if (display === "none" || propertyOf(style, "visibility") !== propertyOf(computedStyle(element), "visibility"))
    return "";
  return display === "inline" ? text : ` ${text} `;
}

const transformOf = memoized((/** @type {Element} */ element) => css(element, "text-transform"));

/** @type {(text: string, element: Element) => string} */
function transformed(text, element) {
  const transform = /\p{L}/u.test(text) ? transformOf(element) : "none";
  if (transform === "uppercase") return text.toUpperCase();
  if (transform === "lowercase") return text.toLowerCase();
  return transform === "capitalize"
    ? text.replace(/(?<![\p{L}\p{N}'’])\p{L}/gu, (letter) => letter.toUpperCase())
    : text;
}

/** @type {(element: Element, walk: Walk) => string} */
function fromContent(element, walk) {
  if (NO_CONTENT.has(tagOf(element))) return "";
  const shown = walk.withHidden || element === walk.root || isVisibilityOn(element);
  let text = "";
  for (const child of [...childrenOf(element), ...referredTo(element, "aria-owns")]) {
    if (nodeType(child) === TEXT) {
      if (shown) text += transformed(textContent(child), element);
    } else if (isElement(child)) {
      const part = textAlternative(child, walk);
      const inline = tagOf(child) !== "br" && ["inline", "contents", "none", ""].includes(displayOf(child));
      text += inline ? part : ` ${part} `;
    }
  }
  return withoutGlyphs(shown ? generatedText(element, "::before") + text + generatedText(element, "::after") : text);
}

/**
 * What a field adds to the name of a label that it sits in.
 * @type {(element: Element, role: string, walk: Walk) => string | null}
 */
function embeddedValue(element, role, walk) {
  const tag = tagOf(element);
  if (isSecretField(element)) return MASK;
  const native = tag === "input" || tag === "textarea" ? /** @type {HTMLInputElement} */ (element).value : null;
  if (inputType(element) === "password") return "";
  if (["slider", "spinbutton", "progressbar", "meter", "scrollbar"].includes(role)) {
    return (
      attribute(element, "aria-valuetext") ??
      attribute(element, "aria-valuenow") ??
      native ??
      attribute(element, "value") ??
      ""
    );
  }
  if (role === "textbox" || role === "searchbox") return native ?? textContent(element);
  if (role !== "combobox" && role !== "listbox") return null;
  if (tag === "select")
    return Array.from(/** @type {HTMLSelectElement} */ (element).selectedOptions, (option) => option.label).join(" ");
  const chosen = queryAll(element, "[role=option][aria-selected=true]");
  if (chosen.length > 0 || role === "listbox") return chosen.map((option) => textAlternative(option, walk)).join(" ");
  return native ?? fromContent(element, walk);
}

/**
 * The name that HTML or SVG markup gives.
 * @type {(element: Element, walk: Walk) => string | null}
 */
function fromMarkup(element, walk) {
  const tag = tagOf(element);
  const type = inputType(element);
  const labels = walk.referred ? [] : labelsOf(element);
  const labelled = unlessBlank(
    labels.map((label) => textAlternative(label, { ...walk, withHidden: isHidden(label) })).join(" "),
  );
  if (labelled) return labelled;
  if (type === "button" || type === "submit" || type === "reset") {
    return unlessBlank(attribute(element, "value")) ?? { button: null, submit: "Submit", reset: "Reset" }[type];
  }
  if (tag === "img" || tag === "area" || type === "image") return unlessBlank(attribute(element, "alt"));
  if (tag === "option" || tag === "optgroup") return unlessBlank(attribute(element, "label"));
  const captionTag = CAPTIONS.get(tag);
  const caption =
    captionTag &&
    /** @type {Element | undefined} */ (
      childrenOf(element).find((child) => isElement(child) && tagOf(child) === captionTag)
    );
  if (!caption) return null;
  return unlessBlank(tag === "svg" ? textContent(caption) : textAlternative(caption, walk));
}

/** @type {(element: Element, walk: Walk) => string} */
function textAlternative(element, walk) {
  if (walk.visited.has(element)) return "";
  const isRoot = element === walk.root && !walk.referred;
  if (!isRoot && !walk.withHidden) {
    if (isUndisplayed(element) || isAriaHidden(element)) return "";
    // A child may turn its visibility back on.
    if (!isVisibilityOn(element) && displayOf(element) !== "") return fromContent(element, walk);
  }
  const plain = !hasAttributes(element);

  if (!plain && !walk.referred) {
    const parts = referredTo(element, "aria-labelledby").map((label) => {
      const inner = { root: walk.root, visited: new Set(), referred: true, withHidden: isHidden(label) };
      const part = textAlternative(label, inner);
      if (label !== element) walk.visited.add(label);
      return part;
    });
    const referred = unlessBlank(parts.join(" "));
    if (referred) return referred;
  }
  walk.visited.add(element);

  const role = roleOf(element);
  const embedded = element === walk.root ? null : embeddedValue(element, role, walk);
  if (embedded !== null) return embedded;
  const label = plain || tagOf(element) === "slot" ? null : unlessBlank(attribute(element, "aria-label"));
  const given = label ?? (role === "none" ? null : fromMarkup(element, walk));
  if (given) return given;

  const content = !isRoot || NAMED_BY_CONTENT.has(role) ? fromContent(element, walk) : "";
  if (plain || unlessBlank(content)) return content;
  const tooltip = role === "none" ? null : unlessBlank(attribute(element, "title"));
  return (
    tooltip ??
    (isRoot ? (attribute(element, "placeholder") ?? attribute(element, "aria-placeholder")) : null) ??
    content
  );
}

/** A hidden element gets the name that it would have if shown. */
export const nameOf = memoized((/** @type {Element} */ element) => {
  const withHidden = !isVisibilityOn(element);
  return collapseWhitespace(
    textAlternative(element, { root: element, visited: new Set(), referred: false, withHidden }),
  );
});

/**
 * The name of a container, which only its author can give it.
 * @param {Element} element
 */
export function authorNameOf(element) {
  if (!NAMED_BY_CONTENT.has(roleOf(element))) return nameOf(element);
  return attribute(element, "aria-label") || attribute(element, "aria-labelledby") ? nameOf(element) : "";
}
