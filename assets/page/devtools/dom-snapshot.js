// `DOMSnapshot.captureSnapshot`: the nodes and boxes of this document, and of its frames of the same origin, as columns.

import { childNodesOf, computedStyle, isElement, nodeType, TEXT } from "../core/dom.js";
import { hooks } from "../core/hooks.js";
import { shadowRootOf } from "../core/tree.js";
import { attributesOf, contentDocumentOf } from "./dom.js";
import { boxesOf, unionOf } from "./geometry.js";
import { frameIdOf, idOf } from "./node-ids.js";

/** @typedef {{ computedStyles?: string[], includeDOMRects?: boolean }} Wanted */
/** @typedef {Wanted & { documents: object[], stringOf(text: string | null | undefined): number }} Snapshot */

const CLICKABLE = "a[href], button, input, select, textarea, summary, label";

/** @type {(columns: Record<string, any[]>, row: Record<string, unknown>) => void} */
function addRow(columns, row) {
  for (const [name, value] of Object.entries(row)) columns[name].push(value);
}

/** @type {(names: string) => Record<string, any[]>} */
const newColumns = (names) => Object.fromEntries(names.split(" ").map((name) => [name, []]));

/** @type {(element: HTMLElement | null) => Record<string, number[]>} */
const rectsOf = (element) => ({
  offsetRects:
    element?.offsetLeft === undefined
      ? []
      : [element.offsetLeft, element.offsetTop, element.offsetWidth, element.offsetHeight],
  scrollRects: element ? [element.scrollLeft, element.scrollTop, element.scrollWidth, element.scrollHeight] : [],
  clientRects: element ? [element.clientLeft, element.clientTop, element.clientWidth, element.clientHeight] : [],
});

/** @type {(owner: Document, snapshot: Snapshot) => number} */
function addDocument(owner, snapshot) {
  const { documents, stringOf, computedStyles = [], includeDOMRects } = snapshot;
  const place = documents.push({}) - 1;
  const nodes = newColumns("parentIndex nodeType nodeName nodeValue backendNodeId attributes");
  const layout = newColumns(
    `nodeIndex styles bounds text${includeDOMRects ? " offsetRects scrollRects clientRects" : ""}`,
  );
  const [isClickable, inputChecked] = [newColumns("index"), newColumns("index")];
  const [inputValue, contentDocumentIndex] = [newColumns("index value"), newColumns("index value")];
  const { scrollLeft = 0, scrollTop = 0, scrollWidth = 0, scrollHeight = 0 } = owner.scrollingElement ?? {};

  /** @type {(node: any, nodeIndex: number) => void} */
  function addLayout(node, nodeIndex) {
    const element = isElement(node) ? /** @type {HTMLElement} */ (node) : null;
    const styled = element ?? node.parentElement;
    const boxes = element || (nodeType(node) === TEXT && node.nodeValue.trim()) ? boxesOf(node) : [];
    if (boxes.length === 0 || !styled) return;
    const [box, style] = [unionOf(boxes), computedStyle(styled)];
    addRow(layout, {
      nodeIndex,
      styles: computedStyles.map((name) => stringOf(style.getPropertyValue(name))),
      bounds: [box.left + scrollLeft, box.top + scrollTop, box.right - box.left, box.bottom - box.top],
      text: stringOf(node.nodeValue),
      ...(includeDOMRects && rectsOf(element)),
    });
  }

  /** @type {(node: any, parentIndex: number) => void} */
  function addNode(node, parentIndex) {
    const index = nodes.parentIndex.length;
    addRow(nodes, {
      parentIndex,
      nodeType: nodeType(node),
      nodeName: stringOf(node.nodeName),
      nodeValue: stringOf(node.nodeValue),
      backendNodeId: idOf(node),
      attributes: isElement(node) ? attributesOf(node).map(stringOf) : [],
    });
    addLayout(node, index);
    const root = isElement(node) && shadowRootOf(node);
    if (isElement(node)) {
      const [input, inner] = [/** @type {HTMLInputElement} */ (node), contentDocumentOf(node)];
      if (node.matches(CLICKABLE) || hooks.hasPressListener(node)) addRow(isClickable, { index });
      if (node.localName === "input" && input.checked) addRow(inputChecked, { index });
      if (node.localName === "input" && input.type !== "password")
        addRow(inputValue, { index, value: stringOf(input.value) });
      if (inner) addRow(contentDocumentIndex, { index, value: addDocument(inner, snapshot) });
    }
    for (const child of [...(root ? childNodesOf(root) : []), ...childNodesOf(node)]) addNode(child, index);
  }

  addNode(owner, -1);
  documents[place] = {
    documentURL: stringOf(owner.URL),
    title: stringOf(owner.title),
    baseURL: stringOf(owner.baseURI),
    contentLanguage: -1,
    encodingName: stringOf(owner.characterSet),
    publicId: stringOf(owner.doctype?.publicId),
    systemId: stringOf(owner.doctype?.systemId),
    frameId: stringOf(frameIdOf(owner)),
    nodes: { ...nodes, isClickable, inputChecked, inputValue, contentDocumentIndex },
    layout: { ...layout, stackingContexts: { index: [] } },
    textBoxes: newColumns("layoutIndex bounds start length"),
    scrollOffsetX: scrollLeft,
    scrollOffsetY: scrollTop,
    contentWidth: scrollWidth,
    contentHeight: scrollHeight,
  };
  return place;
}

/** @param {Wanted} wanted */
export function captureSnapshot(wanted) {
  /** @type {Map<string, number>} */
  const strings = new Map();
  /** @type {Snapshot["stringOf"]} */
  function stringOf(text) {
    if (typeof text !== "string") return -1;
    if (!strings.has(text)) strings.set(text, strings.size);
    return strings.get(text) ?? -1;
  }
  /** @type {object[]} */
  const documents = [];
  addDocument(document, { ...wanted, documents, stringOf });
  return { documents, strings: Array.from(strings.keys()) };
}
