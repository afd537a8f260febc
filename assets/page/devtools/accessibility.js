// The DevTools protocol's Accessibility domain.

import { nameOf } from "../a11y/names.js";
import { CONTROL_ROLES, roleOf } from "../a11y/roles.js";
import { checkedState, fieldValue, isDisabled } from "../a11y/states.js";
import { isUndisplayed, renderedChildren } from "../a11y/visibility.js";
import { collapseWhitespace, documentElement, isElement, nodeType, TEXT, textContent } from "../core/dom.js";
import { focusedElement } from "../core/tree.js";
import { idOf, nodeOf, place } from "./node-ids.js";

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
      ...(element && element === focusedElement()
        ? [{ name: "focused", value: { type: "booleanOrUndefined", value: true } }]
        : []),
      ...(CONTROL_ROLES.has(role) || !parent
        ? [{ name: "focusable", value: { type: "booleanOrUndefined", value: true } }]
        : []),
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
      frameId: parent ? undefined : place.frameId,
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

/** @type {(entry: any, root: Node) => boolean} */
function isWithin(entry, root) {
  for (let node = nodeOf({ nodeId: entry.backendDOMNodeId }); node; node = node.parentNode ?? node.host)
    if (node === root) return true;
  return false;
}

const wholeTree = () => /** @type {any[]} */ (HOST.whileUnchanged(accessibilityTree));

/** @type {Record<string, (params: any) => unknown>} */
export const accessibility = {
  "Accessibility.getFullAXTree": () => ({ nodes: wholeTree() }),
  "Accessibility.queryAXTree"(params) {
    const [root, { accessibleName, role }] = [nodeOf(params), params];
    const isWanted = (/** @type {any} */ entry) =>
      (accessibleName ?? entry.name.value) === entry.name.value && (role ?? entry.role.value) === entry.role.value;
    return { nodes: wholeTree().filter((entry) => isWanted(entry) && isWithin(entry, root)) };
  },
};
