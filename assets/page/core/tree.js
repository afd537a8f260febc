// The flat tree: the DOM as it is rendered, through shadow roots and slots.

import {
  activeElementIn,
  childNodesOf,
  elementAtIn,
  isElement,
  nodeType,
  parentNode,
  queryAll,
  rootOf,
  tagOf,
} from "./dom.js";

/** It finds a closed root too. */
export const shadowRootOf = HOST.shadowRootOf;

/**
 * @param {Node} node
 * @returns {Node[]}
 */
export function childrenOf(node) {
  let parent = node;
  if (isElement(node)) {
    parent = shadowRootOf(node) ?? node;
    const assigned = tagOf(node) === "slot" && /** @type {HTMLSlotElement} */ (node).assignedNodes?.();
    if (assigned && assigned.length > 0) return assigned;
  }
  return childNodesOf(parent);
}

/**
 * @param {Node} node
 * @returns {Element | null}
 */
export function parentOf(node) {
  const parent = parentNode(node);
  if (!parent || nodeType(parent) === 9) return null;
  if (!isElement(parent)) return /** @type {ShadowRoot} */ (parent).host ?? null;
  const root = shadowRootOf(parent);
  const slots = /** @type {HTMLSlotElement[]} */ (root ? queryAll(root, "slot") : []);
  return slots.find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/**
 * The element itself or its nearest ancestor that passes `test`.
 * @param {Element | null} element
 * @param {(element: Element) => unknown} test
 */
export function closestWhere(element, test) {
  let at = element;
  while (at && !test(at)) at = parentOf(at);
  return at;
}

/** @type {(element: Element | null, ancestor: Element) => boolean} */
export const isWithin = (element, ancestor) => closestWhere(element, (at) => at === ancestor) !== null;

/**
 * The document and every shadow root in it.
 * @returns {(Document | ShadowRoot)[]}
 */
export function allRoots() {
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  for (const root of roots) for (const inner of HOST.shadowRootsIn(root)) roots.push(inner);
  return roots;
}

/**
 * Follows `pick` from the document into each shadow root that it lands on.
 * @param {(root: Document | ShadowRoot) => Element | null} pick
 */
function innermost(pick) {
  let element = pick(document);
  while (element) {
    const root = shadowRootOf(element);
    if (!root) break;
    const inner = pick(root);
    if (!inner || rootOf(inner) !== root) break;
    element = inner;
  }
  return element;
}

/** @type {(x: number, y: number) => Element | null} */
export const elementAt = (x, y) => innermost((root) => elementAtIn(root, x, y));

export const focusedElement = () => innermost(activeElementIn);

/**
 * What a listener on the window sees of `element`, from which closed roots hide their insides.
 * @param {Element} element
 */
export function seenFromWindow(element) {
  let seen = element;
  for (let root = rootOf(element); root !== document && "host" in root; root = rootOf(root.host)) {
    if (root.mode === "closed") seen = root.host;
  }
  return seen;
}
