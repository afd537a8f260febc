// The numbers by which the caller names elements. A number stands for one element under one role
// and name, so a row that a list recycles for other content does not inherit it.

import { attribute, collapseWhitespace, isConnected, tagOf, textContent } from "../core/dom.js";
import { Failure, quote } from "../core/failure.js";
import { authorNameOf, nameOf } from "./names.js";
import { CONTROL_ROLES, roleOf } from "./roles.js";

/** @typedef {{ id: number, element: Element, identity: string }} Handle */

/** @type {Map<number, Handle>} */
const handles = new Map();
/** @type {WeakMap<Element, Handle>} */
const latest = new WeakMap();
let issued = 0;
let pruneAt = 2000;

/**
 * What an element is called: its name, or for a plain one that has none, its own short text.
 * @param {Element} element
 */
export function captionOf(element) {
  const role = roleOf(element);
  if (CONTROL_ROLES.has(role)) return nameOf(element);
  const text = textContent(element);
  return authorNameOf(element) || (text.length <= 200 && role !== "iframe" ? collapseWhitespace(text) : "");
}

/**
 * The element in a few words, for a message.
 * @param {Element} element
 */
export function describe(element) {
  const role = roleOf(element);
  const caption = captionOf(element);
  if (role !== "generic" && role !== "none") return caption ? `${role} ${quote(caption)}` : role;
  const id = attribute(element, "id");
  const hint = id ? `#${id}` : `.${attribute(element, "class")?.trim().split(/\s+/)[0] ?? ""}`;
  return `<${tagOf(element)}${/^.[\w-]{1,40}$/.test(hint) ? hint : ""}>${caption ? ` ${quote(caption)}` : ""}`;
}

/** @param {Element} element */
const identityOf = (element) => `${roleOf(element)} ${captionOf(element)}`;

/** @param {Element} element */
export function handleOf(element) {
  const identity = identityOf(element);
  let handle = latest.get(element);
  if (handle?.identity !== identity) {
    handle = { id: ++issued, element, identity };
    latest.set(element, handle);
  }
  handles.set(handle.id, handle);
  if (handles.size > pruneAt) prune();
  return handle.id;
}

function prune() {
  for (const handle of handles.values()) {
    if (!isConnected(handle.element) || latest.get(handle.element) !== handle) handles.delete(handle.id);
  }
  pruneAt = handles.size * 2 + 2000;
}

/** @param {number} id */
export function elementOf(id) {
  const element = handles.get(id)?.element;
  if (!element || !isConnected(element)) throw new Failure("stale_element", "its element has left the page");
  return element;
}

/**
 * As `elementOf`, for a number that the caller has kept since an earlier look at the page.
 * @param {number} id
 */
export function unchangedElementOf(id) {
  const element = elementOf(id);
  if (handles.get(id)?.identity !== identityOf(element))
    throw new Failure("stale_element", `its element is now ${describe(element)}`);
  return element;
}
