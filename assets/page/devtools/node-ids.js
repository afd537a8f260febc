// The ids by which the DevTools protocol names nodes.

import { isElement } from "../core/dom.js";
import { Failure } from "../core/failure.js";
import { asNode } from "./page-values.js";
import { objectOf } from "./remote-objects.js";

/** @typedef {{ nodeId?: number, backendNodeId?: number, objectId?: string }} NodeName */

/** Where the document stands among its tab's. Its nodes' ids count on from `firstNodeId`. */
export const place = { firstNodeId: 0, frameId: "", topFrameId: "" };

/** @type {Map<number, WeakRef<Node>>} */
const nodes = new Map();
/** @type {WeakMap<Node, number>} */
const ids = new WeakMap();
/** Another document of this origin may be asked for a node that this one has named. */
const lender = { nodes, origin: window.origin };

/** @param {typeof place} given */
export function setPlace(given) {
  if (!place.firstNodeId) HOST.nodeLenders.set(given.firstNodeId, new WeakRef(lender));
  Object.assign(place, given, { firstNodeId: place.firstNodeId || given.firstNodeId });
}

/** @param {Node} node */
export function idOf(node) {
  if (!ids.has(node)) {
    ids.set(node, place.firstNodeId + nodes.size);
    nodes.set(place.firstNodeId + nodes.size, new WeakRef(node));
  }
  return /** @type {number} */ (ids.get(node));
}

/** @param {number} id */
function borrow(id) {
  for (const [first, reference] of HOST.nodeLenders) {
    const other = reference.deref();
    if (!other) HOST.nodeLenders.delete(first);
    const node = other?.origin === window.origin && other.nodes.get(id)?.deref();
    if (node) return HOST.view(HOST.rawOf(node));
  }
}

/** @type {(named: NodeName) => any} */
export function nodeOf({ nodeId, backendNodeId, objectId }) {
  const id = nodeId || backendNodeId || 0;
  const node = objectId ? asNode(objectOf(objectId).value) : (nodes.get(id)?.deref() ?? borrow(id));
  if (node instanceof Node) return node;
  if (objectId) throw new Failure("invalid_args", "Object id doesn't reference a Node");
  throw new Failure("not_found", "No node with given id found. Start again from DOM.getDocument.");
}

/** @type {(named: NodeName) => HTMLElement} */
export function elementNamed(named) {
  const node = nodeOf(named);
  if (isElement(node)) return /** @type {HTMLElement} */ (node);
  throw new Failure("invalid_args", "Node is not an Element");
}

/** The frame that shows a document, or that an `<iframe>` holds. */
export function frameIdOf(/** @type {Node} */ node) {
  if (node === document) return place.frameId;
  const isTop = node instanceof Document && HOST.rawOf(node.defaultView) === HOST.rawOf(window.top);
  return isTop ? place.topFrameId : (HOST.engine?.frameId(HOST.rawOf(node)) ?? undefined);
}
