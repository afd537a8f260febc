// Finds the elements that a selector or a text names.

import {
  attribute,
  childNodesOf,
  documentElement,
  isElement,
  nodeType,
  queryAll,
  rootOf,
  squeeze,
  TEXT,
  tagOf,
  textContent,
} from "./dom.js";
import { Failure, quote } from "./failure.js";
import { captionOf, describe, handleOf } from "./handles.js";
import { labelsOf, nameOf } from "./names.js";
import { isOffered } from "./outline.js";
import { isSeenFrame } from "./readers.js";
import { CONTROL_ROLES, FIELD_ROLES, roleOf } from "./roles.js";
import { isRendered, isSeen } from "./seeing.js";
import { allRoots, climb, isWithin, parentOf, shadowRootOf } from "./tree.js";

/** @typedef {{ selector?: string, text?: string, role?: string, wantsField?: boolean, take: number }} Query */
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
 * @type {(text: string, wanted: string) => number | null}
 */
function likeness(text, wanted) {
  if (squeeze(text) === wanted) return 0;
  const [have, want] = [loose(text), loose(wanted)];
  if (have === want || have.replace(/\s*[:*]+$/, "") === want) return 10;
  return have.includes(want) ? 20 : null;
}

/**
 * Whether `wanted` can be in the element's name, judged without the cost of computing that.
 * @type {(element: Element, wanted: string) => boolean}
 */
function mightBeNamed(element, wanted) {
  if (tagOf(element) !== "a" || element.firstElementChild || attribute(element, "aria-labelledby")) return true;
  const text = loose(textContent(element));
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
    // A child that holds all of it but yields no holder has it only in a script or a style.
    if (loose(text).includes(wanted)) findHolders(child, wanted, found);
    else own += text;
  }
  if (found.length === before && parent !== document && loose(own).includes(wanted)) {
    found.push(isElement(parent) ? parent : /** @type {ShadowRoot} */ (parent).host);
  }
}

/** @type {(roots: (Document | ShadowRoot)[], text: string, query: Query) => Match[]} */
function byText(roots, text, { role, wantsField }) {
  const wanted = squeeze(text);
  /** @type {Map<Element, number>} */
  const ranks = new Map();
  /** @type {(element: Element, like: number | null, order: number) => void} */
  const consider = (element, like, order) => {
    if (like !== null) ranks.set(element, Math.min(like + order, ranks.get(element) ?? Infinity));
  };
  /** @param {Element} element */
  const orderOf = (element) => {
    if (!CONTROL_ROLES.has(roleOf(element))) return 3;
    // A field with the words in its name comes before the plain text that is its caption.
    return wantsField && FIELD_ROLES.has(roleOf(element)) ? -18 : 1;
  };

  for (const root of roots) {
    for (const element of queryAll(root, role ? "*" : MAY_HAVE_NAME)) {
      if ((role && roleOf(element) !== role) || !mightBeNamed(element, loose(wanted))) continue;
      consider(element, likeness(nameOf(element), wanted), orderOf(element));
      consider(element, likeness(attribute(element, "placeholder") ?? "", wanted), orderOf(element) + 1);
    }
    /** @type {Element[]} */
    const holders = [];
    findHolders(root, loose(wanted), holders);
    for (const holder of holders) {
      // Text inside a control, or inside its label, stands for the control.
      const owner = climb(holder, (at) =>
        role ? roleOf(at) === role : CONTROL_ROLES.has(roleOf(at)) || tagOf(at) === "label",
      );
      const element =
        (owner && tagOf(owner) === "label" ? /** @type {HTMLLabelElement} */ (owner).control : owner) ?? holder;
      consider(
        element,
        likeness(textContent(shadowRootOf(holder) ?? holder), wanted) ?? 20,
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
    climb(host, (at) => at.matches(steps.join(" "))) !== null ||
    steps.some((_, i) => i > 0 && host.matches(steps.slice(i).join(" ")) && hostsMatch(host, steps.slice(0, i)))
  );
}

/** @type {(roots: (Document | ShadowRoot)[], selector: string) => Element[]} */
function bySelector(roots, selector) {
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
const isFindable = (element) => (isRendered(element) && isOffered(element)) || labelsOf(element).some(isSeen);

/**
 * Some words from around the element, to tell it from others of the same name.
 * @param {Element} element
 */
export function surroundings(element) {
  const own = captionOf(element);
  const around = climb(parentOf(element), (at) => squeeze(textContent(at)).replaceAll(own, "").trim() !== "");
  return around && around !== documentElement() && tagOf(around) !== "body"
    ? ` in ${quote(squeeze(textContent(around)))}`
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
 */
export function find(query) {
  const { selector, text, role, take } = query;
  const roots = allRoots();
  const candidates =
    text === undefined
      ? bySelector(roots, selector ?? "*").map((element) => ({ element, rank: 0 }))
      : byText(roots, text, query);
  const ranked = candidates
    .filter(({ element }) => !role || roleOf(element) === role)
    .map(({ element, rank }) => ({ element, rank: isFindable(element) ? rank : rank + UNSEEN }));
  const rank = ranked.reduce((best, match) => Math.min(best, match.rank), 2 * UNSEEN);
  const tied = ranked.filter((match) => match.rank === rank).map(({ element }) => element);
  const best = text === undefined ? tied : innermostInOrder(tied);
  return {
    rank,
    total: best.length,
    matches: best.slice(0, take).map((element, i) => ({
      id: handleOf(element),
      label: describe(element),
      around: best.length > 1 && i < 10 ? surroundings(element) : "",
    })),
    frames: seenFrames(roots),
  };
}

/** @param {(Document | ShadowRoot)[]} roots */
export const renderedFrames = (roots) =>
  roots.flatMap((root) => queryAll(root, "iframe,frame")).filter((frame) => isRendered(frame));

/** @param {(Document | ShadowRoot)[]} roots */
export const seenFrames = (roots) =>
  renderedFrames(roots)
    .filter((frame) => isSeenFrame(frame))
    .map(handleOf);
