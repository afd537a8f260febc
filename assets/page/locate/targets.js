// Finds the elements that a selector or a text names.

import { captionOf, describe, handleOf } from "../a11y/handles.js";
import { labelsOf, nameOf } from "../a11y/names.js";
import { isInteractable } from "../a11y/outline.js";
import { CONTROL_ROLES, FIELD_ROLES, roleOf, segmentsOf } from "../a11y/roles.js";
import { isRendered, isVisible } from "../a11y/visibility.js";
import {
  attribute,
  childNodesOf,
  collapseWhitespace,
  documentElement,
  isElement,
  nodeType,
  queryAll,
  rootOf,
  TEXT,
  tagOf,
  textContent,
} from "../core/dom.js";
import { Failure, quote } from "../core/failure.js";
import {
  conceal,
  holdsSecret,
  isCollectingEvidence,
  isPartOfSecret,
  submitMatches,
  submitText,
} from "../core/secrets.js";
import { allRoots, closestWhere, isWithin, parentOf, shadowRootOf } from "../core/tree.js";
import { isVisibleFrame } from "../read/readers.js";

/** @typedef {import("../protocol.d.ts").Query} Query */
/** @typedef {{ element: Element, rank: number }} Match A lower rank is a better match. */

const MAY_HAVE_NAME =
  "a,button,input,select,textarea,summary,img,svg,iframe,fieldset,table,[role],[aria-label],[aria-labelledby],[title],[contenteditable]";
const NO_TEXT = new Set(["head", "script", "style", "template", "noscript", "textarea", "select"]);
/** Added to the rank of what cannot be seen, so that it is chosen only if nothing else matches. */
const UNSEEN = 100;

/** @param {string} text */
const loose = (text) => text.replace(/\s+/g, " ").trim().toLowerCase();

/**
 * 0 for the same text, 10 for the same but for case, 20 for a part of it, else `null`.
 * @type {(shown: string, wanted: string) => number | null}
 */
function matchRank(shown, wanted) {
  const text = conceal(shown);
  const [have, want] = [loose(text), loose(wanted)];
  if (have.includes(want)) submitMatches(text, wanted);
  if (collapseWhitespace(text) === wanted) return 0;
  if (have === want || have.replace(/\s*[:*]+$/, "") === want) return 10;
  return have.includes(want) ? 20 : null;
}

/**
 * Whether `wanted` can be in the element's name, judged without the cost of computing that.
 * @type {(element: Element, wanted: string) => boolean}
 */
function mightBeNamed(element, wanted) {
  if (tagOf(element) !== "a" || element.firstElementChild || attribute(element, "aria-labelledby")) return true;
  const text = loose(conceal(textContent(element)));
  return text === "" || wanted.includes(text) || loose(`${text} ${attribute(element, "aria-label")}`).includes(wanted);
}

/**
 * The innermost elements under `parent` whose text holds `wanted`.
 * @type {(parent: Element | ShadowRoot | Document, wanted: string, found: Element[]) => void}
 */
function findHolders(parent, wanted, found) {
  const before = found.length;
  let own = "";
  for (const child of childNodesOf(parent)) {
    if (nodeType(child) === TEXT) own += textContent(child);
    if (!isElement(child) || NO_TEXT.has(tagOf(child))) continue;
    const text = textContent(child);
    // A secret may be spread over several elements.
    const mayMatch = !(isPartOfSecret(text) && holdsSecret(textContent(parent) ?? ""));
    // A child that holds all of it but yields no holder has it only in a script or a style.
    if (mayMatch && loose(conceal(text)).includes(wanted)) findHolders(child, wanted, found);
    else own += text;
  }
  if (found.length === before && parent !== document && loose(conceal(own)).includes(wanted)) {
    found.push(isElement(parent) ? parent : /** @type {ShadowRoot} */ (parent).host);
  }
}

/** @type {(roots: (Document | ShadowRoot)[], text: string, query: Query) => Match[]} */
function byText(roots, text, { role, prefersField }) {
  const wanted = collapseWhitespace(text);
  /** @type {Map<Element, number>} */
  const ranks = new Map();
  /** @type {(element: Element, like: number | null, order: number) => void} */
  const consider = (element, like, order) => {
    if (like !== null) ranks.set(element, Math.min(like + order, ranks.get(element) ?? Infinity));
  };
  /** @param {Element} element */
  const orderOf = (element) => {
    if (prefersField && segmentsOf(element).length > 0) return -19;
    if (!CONTROL_ROLES.has(roleOf(element))) return 3;
    // A field with the words in its name comes before the plain text that is its caption.
    return prefersField && FIELD_ROLES.has(roleOf(element)) ? -18 : 1;
  };

  for (const root of roots) {
    for (const element of queryAll(root, role ? "*" : MAY_HAVE_NAME)) {
      if ((role && roleOf(element) !== role) || !mightBeNamed(element, loose(wanted))) continue;
      consider(element, matchRank(nameOf(element), wanted), orderOf(element));
      consider(element, matchRank(attribute(element, "placeholder") ?? "", wanted), orderOf(element) + 1);
    }
    /** @type {Element[]} */
    const holders = [];
    findHolders(root, loose(wanted), holders);
    if (holders.length > 0 && isCollectingEvidence())
      submitMatches(textContent(root) ?? textContent(documentElement() ?? root), wanted);
    for (const holder of holders) {
      // Text inside a control, or inside its label, stands for the control.
      const owner = closestWhere(holder, (at) =>
        role ? roleOf(at) === role : CONTROL_ROLES.has(roleOf(at)) || tagOf(at) === "label",
      );
      const element =
        (owner && tagOf(owner) === "label" ? /** @type {HTMLLabelElement} */ (owner).control : owner) ?? holder;
      consider(
        element,
        matchRank(textContent(shadowRootOf(holder) ?? holder), wanted) ?? 20,
        element === holder ? 3 : 2,
      );
    }
  }
  return Array.from(ranks, ([element, rank]) => ({ element, rank }));
}

/**
 * Whether the element matches a selector whose descendant steps may cross into shadow roots.
 * @type {(element: Element, steps: string[]) => boolean}
 */
function hostsMatch(element, steps) {
  const root = rootOf(element);
  if (root === document) return false;
  const { host } = /** @type {ShadowRoot} */ (root);
  return (
    closestWhere(host, (at) => at.matches(steps.join(" "))) !== null ||
    steps.some((_, i) => i > 0 && host.matches(steps.slice(i).join(" ")) && hostsMatch(host, steps.slice(0, i)))
  );
}

/**
 * Many pages copy a field's value into an attribute, where a selector could match it letter by letter.
 * @type {(roots: (Document | ShadowRoot)[], selector: string) => void}
 */
function checkSelector(roots, selector) {
  if (!/[~|^$*]=/.test(selector) || !isCollectingEvidence()) return;
  const elements = roots.flatMap((root) => queryAll(root, "*"));
  const values = elements.flatMap((element) =>
    element.getAttributeNames().map((name) => attribute(element, name) ?? ""),
  );
  if (values.some(holdsSecret))
    throw new Failure(
      "denied",
      "This page holds a saved password, so a selector may not match part of an attribute. Use a ref or a text.",
    );
  values.forEach(submitText);
}

/** @type {(roots: (Document | ShadowRoot)[], selector: string) => Element[]} */
function bySelector(roots, selector) {
  checkSelector(roots, selector);
  let found;
  try {
    found = roots.flatMap((root) => queryAll(root, selector));
  } catch {
    throw new Failure(
      "invalid_args",
      `"selector" is not valid CSS: ${quote(selector)}. To find an element by its words, use "text".`,
    );
  }
  const steps = selector.match(/(?:\[[^\]]*\]|\([^)]*\)|\s*[>+~]\s*|[^\s[(])+/g) ?? [];
  if (found.length > 0 || selector.includes(",")) return found;
  const crossing = steps
    .slice(1)
    .flatMap((_, i) =>
      roots
        .slice(1)
        .flatMap((root) =>
          queryAll(root, steps.slice(i + 1).join(" ")).filter((element) => hostsMatch(element, steps.slice(0, i + 1))),
        ),
    );
  return [...new Set(crossing)];
}

/** @param {Element} element */
const isFindable = (element) => (isRendered(element) && isInteractable(element)) || labelsOf(element).some(isVisible);

/**
 * Some words from around the element, to tell it from others of the same name.
 * @param {Element} element
 */
export function surroundings(element) {
  const own = captionOf(element);
  const around = closestWhere(
    parentOf(element),
    (at) => collapseWhitespace(textContent(at)).replaceAll(own, "").trim() !== "",
  );
  return around && around !== documentElement() && tagOf(around) !== "body"
    ? ` in ${quote(collapseWhitespace(textContent(around)))}`
    : "";
}

/**
 * An element and another inside it that go by the same words are one match.
 * @param {Element[]} elements
 */
function innermostInOrder(elements) {
  const ordered = elements.toSorted((a, b) => (a.compareDocumentPosition(b) & 2 ? 1 : -1));
  return ordered.filter((element, i) => !isWithin(ordered[i + 1] ?? null, element));
}

/**
 * The best matches in this document, and the frames in which there may be more.
 * @param {Query} query
 * @param {number} take How many of them to describe.
 */
export function find(query, take) {
  const { selector, text, role } = query;
  const roots = allRoots();
  const candidates = text
    ? byText(roots, text, query)
    : bySelector(roots, selector ?? "*").map((element) => ({ element, rank: 0 }));
  const ranked = candidates
    .filter(({ element }) => !role || roleOf(element) === role)
    .map(({ element, rank }) => ({ element, rank: isFindable(element) ? rank : rank + UNSEEN }));
  const rank = ranked.reduce((best, match) => Math.min(best, match.rank), 2 * UNSEEN);
  const tied = ranked.filter((match) => match.rank === rank).map(({ element }) => element);
  const best = text ? innermostInOrder(tied) : tied;
  return {
    rank,
    total: best.length,
    matches: best.slice(0, take).map((element, i) => ({
      id: handleOf(element),
      label: describe(element),
      around: best.length > 1 && i < 10 ? surroundings(element) : "",
    })),
    frames: visibleFrames(roots),
  };
}

/** @param {(Document | ShadowRoot)[]} roots */
export const renderedFrames = (roots) =>
  roots.flatMap((root) => queryAll(root, "iframe")).filter((frame) => isRendered(frame));

/** @param {(Document | ShadowRoot)[]} roots */
export const visibleFrames = (roots) =>
  renderedFrames(roots)
    .filter((frame) => isVisibleFrame(frame))
    .map(handleOf);
