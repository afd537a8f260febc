// The DevTools protocol's DOM and Accessibility domains.

import { handleOf } from "../a11y/handles.js";
import { nameOf } from "../a11y/names.js";
import { CONTROL_ROLES, roleOf } from "../a11y/roles.js";
import { checkedState, fieldValue, isDisabled } from "../a11y/states.js";
import { isUndisplayed, renderedChildren } from "../a11y/visibility.js";
import {
  boxOf,
  childNodesOf,
  collapseWhitespace,
  computedStyle,
  documentElement,
  isElement,
  lineBoxesOf,
  nodeType,
  TEXT,
  textContent,
} from "../core/dom.js";
import { Failure } from "../core/failure.js";
import { elementAt } from "../core/tree.js";
import { focus } from "../input/fields.js";
import { outerHtml } from "../read/markup.js";
import { asNode } from "./page-values.js";
import { objectOf, remote } from "./runtime.js";

/** @typedef {{ nodeId?: number, backendNodeId?: number, objectId?: string }} Named */

/** @type {Map<number, WeakRef<Node>>} */
const nodes = new Map();
/** @type {WeakMap<Node, number>} */
const ids = new WeakMap();
/** An id from an earlier document is unlikely to name anything in this one. */
let issued = Math.floor(Math.random() * 1000) * 100000;

/** @param {Node} node */
function idOf(node) {
  const id = ids.get(node) ?? ++issued;
  ids.set(node, id);
  nodes.set(id, new WeakRef(node));
  return id;
}

/** @type {(named: Named) => any} */
function nodeOf({ nodeId, backendNodeId, objectId }) {
  const node = objectId ? asNode(objectOf(objectId)) : nodes.get(nodeId ?? backendNodeId ?? 0)?.deref();
  if (node instanceof Node) return node;
  throw new Failure("not_found", "No node has that id in this document. Start again from DOM.getDocument.");
}

/** @type {(named: Named) => Element} */
function elementNamed(named) {
  const node = nodeOf(named);
  if (isElement(node)) return node;
  throw new Failure("invalid_args", "That node is not an element.");
}

/** @type {(params: any, name: string) => string} */
function text(params, name) {
  if (typeof params[name] === "string") return params[name];
  throw new Failure("invalid_args", `"params.${name}" must be a string.`);
}

/** @param {Element} element */
const attributesOf = (element) => Array.from(element.attributes).flatMap(({ name, value }) => [name, value]);

/** @type {(node: any, depth: number, parentId?: number) => object} */
function describeNode(node, depth, parentId) {
  const children = childNodesOf(node).filter((child) => nodeType(child) !== TEXT || textContent(child).trim());
  const isParent = isElement(node) || node === document;
  return {
    nodeId: idOf(node),
    parentId,
    backendNodeId: idOf(node),
    nodeType: nodeType(node),
    nodeName: node.nodeName,
    localName: node.localName ?? "",
    nodeValue: node.nodeValue ?? "",
    childNodeCount: isParent ? children.length : undefined,
    children: isParent && depth !== 0 ? children.map((child) => describeNode(child, depth - 1, idOf(node))) : undefined,
    attributes: isElement(node) ? attributesOf(node) : undefined,
    ...(node instanceof DocumentType && { publicId: node.publicId, systemId: node.systemId }),
    ...(node === document && {
      documentURL: document.URL,
      baseURL: document.baseURI,
      xmlVersion: "",
      compatibilityMode: document.compatMode === "BackCompat" ? "QuirksMode" : "NoQuirksMode",
    }),
  };
}

/** @type {(box: DOMRect, inset?: number[]) => number[]} */
function quadOf(box, [above, right, below, left] = [0, 0, 0, 0]) {
  const [x1, y1, x2, y2] = [box.left + left, box.top + above, box.right - right, box.bottom - below];
  return [x1, y1, x2, y1, x2, y2, x1, y2];
}

/** @param {Element} element */
function boxModel(element) {
  if (lineBoxesOf(element).length === 0) throw new Failure("not_actionable", "That node is not laid out.");
  const [box, style] = [boxOf(element), computedStyle(element)];
  const sides = (/** @type {string} */ property) =>
    ["top", "right", "bottom", "left"].map(
      (side) => Number.parseFloat(style.getPropertyValue(property.replace("*", side))) || 0,
    );
  const border = sides("border-*-width");
  return {
    content: quadOf(
      box,
      sides("padding-*").map((padding, i) => padding + border[i]),
    ),
    padding: quadOf(box, border),
    border: quadOf(box),
    margin: quadOf(
      box,
      sides("margin-*").map((margin) => -margin),
    ),
    width: Math.round(box.width),
    height: Math.round(box.height),
  };
}

/** @type {(params: any, all: boolean) => number[]} */
function select(params, all) {
  const [root, selector] = [nodeOf(params), text(params, "selector")];
  try {
    return Array.from(root.querySelectorAll(selector))
      .slice(0, all ? undefined : 1)
      .map(idOf);
  } catch {
    throw new Failure("invalid_args", '"params.selector" is not a CSS selector that this node can be searched by.');
  }
}

function accessibilityTree() {
  /** @type {object[]} */
  const all = [];
  /** @type {(node: Node, role: string, name: string, parent: Node | null) => string} */
  function add(node, role, name, parent) {
    const element = isElement(node) ? node : null;
    const [checked, value] = element ? [checkedState(element), fieldValue(element)] : [null, ""];
    const level = role === "heading" && (Number(element?.getAttribute("aria-level") ?? element?.localName[1]) || 2);
    const properties = [
      ...(level ? [{ name: "level", value: { type: "integer", value: level } }] : []),
      ...(CONTROL_ROLES.has(role) ? [{ name: "focusable", value: { type: "booleanOrUndefined", value: true } }] : []),
      ...(element instanceof HTMLAnchorElement || (!element && !parent)
        ? [{ name: "url", value: { type: "string", value: element?.href ?? document.URL } }]
        : []),
      ...(checked === null ? [] : [{ name: "checked", value: { type: "tristate", value: String(checked) } }]),
      ...(element && isDisabled(element) ? [{ name: "disabled", value: { type: "boolean", value: true } }] : []),
    ];
    const shown = /** @type {HTMLInputElement | null} */ (element)?.type === "password" ? "••••" : value;
    const entry = {
      nodeId: String(idOf(node)),
      ignored: false,
      role: { type: /^[A-Z]/.test(role) ? "internalRole" : "role", value: role },
      name: { type: "computedString", value: name },
      value: value ? { type: "string", value: shown } : undefined,
      properties,
      parentId: parent ? String(idOf(parent)) : undefined,
      childIds: [""],
      backendDOMNodeId: idOf(node),
    };
    all.push(entry);
    const inside = element ?? (parent ? null : documentElement());
    entry.childIds = inside ? childrenIn(inside, node) : [];
    return entry.nodeId;
  }
  /** @type {(element: Element, owner: Node) => string[]} */
  const childrenIn = (element, owner) =>
    renderedChildren(element).flatMap((child) => {
      const words = nodeType(child) === TEXT ? collapseWhitespace(textContent(child)) : "";
      if (!isElement(child) || isUndisplayed(child)) return words ? [add(child, "StaticText", words, owner)] : [];
      const role = roleOf(child);
      return ["generic", "none"].includes(role) ? childrenIn(child, owner) : [add(child, role, nameOf(child), owner)];
    });
  add(document, "RootWebArea", document.title, null);
  return all;
}

/** @type {Record<string, (params: any) => unknown>} */
export const dom = {
  "DOM.getDocument": ({ depth = 2 }) => ({ root: describeNode(document, depth) }),
  "DOM.describeNode": (params) => ({ node: describeNode(nodeOf(params), params.depth ?? 0) }),
  "DOM.querySelector": (params) => ({ nodeId: select(params, false)[0] ?? 0 }),
  "DOM.querySelectorAll": (params) => ({ nodeIds: select(params, true) }),
  "DOM.getOuterHTML"(params) {
    const node = nodeOf(params);
    const markup = (/** @type {Node} */ each) =>
      isElement(each) ? outerHtml(each) : new XMLSerializer().serializeToString(each);
    return { outerHTML: (node === document ? childNodesOf(node) : [node]).map(markup).join("") };
  },
  "DOM.getAttributes": (params) => ({ attributes: attributesOf(elementNamed(params)) }),
  "DOM.getBoxModel": (params) => ({ model: boxModel(elementNamed(params)) }),
  "DOM.getContentQuads": (params) => ({ quads: Array.from(lineBoxesOf(elementNamed(params)), (box) => quadOf(box)) }),
  "DOM.getNodeForLocation"({ x, y }) {
    const element = Number.isFinite(x + y) && elementAt(x - window.scrollX, y - window.scrollY);
    if (!element) throw new Failure("not_found", "No node is in the viewport at that x and y.");
    return { backendNodeId: idOf(element), nodeId: idOf(element) };
  },
  "DOM.resolveNode": (params) => ({ object: remote(HOST.rawOf(nodeOf(params)), params) }),
  "DOM.requestNode": (params) => ({ nodeId: idOf(nodeOf(params)) }),
  "DOM.focus"(params) {
    if (!focus(elementNamed(params))) throw new Failure("not_actionable", "That element cannot take the focus.");
  },
  "DOM.scrollIntoViewIfNeeded": (params) =>
    elementNamed(params).scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" }),
  "DOM.setOuterHTML"(params) {
    elementNamed(params).outerHTML = text(params, "outerHTML");
  },
  "DOM.setAttributeValue": (params) => elementNamed(params).setAttribute(text(params, "name"), text(params, "value")),
  "DOM.removeAttribute": (params) => elementNamed(params).removeAttribute(text(params, "name")),
  "DOM.removeNode": (params) => nodeOf(params).remove(),
  "DOM.setFileInputFiles": (params) => ({ handle: handleOf(elementNamed(params)) }),
  "Accessibility.getFullAXTree": () => ({ nodes: accessibilityTree() }),
};
