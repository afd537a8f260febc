// The DevTools protocol's DOM domain, but for what `geometry.js` answers.

import { childNodesOf, isElement, listen, nodeType, TEXT, textContent } from "../core/dom.js";
import { Failure } from "../core/failure.js";
import { shadowRootOf } from "../core/tree.js";
import { focus } from "../input/fields.js";
import { outerHtml } from "../read/markup.js";
import { elementNamed, frameIdOf, idOf, nodeOf } from "./node-ids.js";
import { remote } from "./remote-objects.js";
import { textOf } from "./runtime.js";

/** @param {Element} element */
export const attributesOf = (element) => Array.from(element.attributes).flatMap(({ name, value }) => [name, value]);

/** @type {(element: Element) => Document | null} */
export const contentDocumentOf = (element) =>
  element.localName === "iframe" ? /** @type {HTMLIFrameElement} */ (element).contentDocument : null;

/** @type {(element: Element, depth: number, pierce: boolean) => object} */
function elementDetails(element, depth, pierce) {
  const [root, inner] = [shadowRootOf(element), contentDocumentOf(element)];
  const isRoot = element === element.ownerDocument.documentElement;
  const describeInner = (/** @type {Node} */ node) => describeNode(node, pierce ? depth : 0, pierce);
  return {
    attributes: attributesOf(element),
    frameId:
      element.localName === "iframe" ? frameIdOf(element) : isRoot ? frameIdOf(element.ownerDocument) : undefined,
    shadowRoots: root ? [{ ...describeInner(root), shadowRootType: root.mode }] : undefined,
    contentDocument: inner ? describeInner(inner) : undefined,
  };
}

/** @type {(node: any, depth: number, pierce?: boolean, parentId?: number) => object} */
function describeNode(node, depth, pierce = false, parentId = undefined) {
  const children = childNodesOf(node).filter((child) => nodeType(child) !== TEXT || textContent(child).trim());
  const isParent = isElement(node) || node instanceof Document || node instanceof DocumentFragment;
  const describeChild = (/** @type {Node} */ child) => describeNode(child, depth - 1, pierce, idOf(node));
  return {
    nodeId: idOf(node),
    parentId,
    backendNodeId: idOf(node),
    nodeType: nodeType(node),
    nodeName: node.nodeName,
    localName: node.localName ?? "",
    nodeValue: node.nodeValue ?? "",
    childNodeCount: isParent ? children.length : undefined,
    children: isParent && depth !== 0 ? children.map(describeChild) : undefined,
    ...(isElement(node) && elementDetails(node, depth, pierce)),
    ...(node instanceof DocumentType && { publicId: node.publicId, systemId: node.systemId }),
    ...(node instanceof Document && {
      documentURL: node.URL,
      baseURL: node.baseURI,
      xmlVersion: "",
      compatibilityMode: node.compatMode === "BackCompat" ? "QuirksMode" : "NoQuirksMode",
    }),
  };
}

/** @type {(params: any, all: boolean) => number[]} */
function select(params, all) {
  const [root, selector] = [nodeOf(params), textOf(params, "selector")];
  try {
    return Array.from(root.querySelectorAll(selector))
      .slice(0, all ? undefined : 1)
      .map(idOf);
  } catch {
    throw new Failure("invalid_args", '"params.selector" is not a CSS selector that this node can be searched by.');
  }
}

/** The browser has checked that the client may read these files. */
function setFiles(/** @type {HTMLInputElement} */ input, /** @type {string[]} */ files) {
  if (input.type !== "file") throw new Failure("invalid_args", "Node is not a file input element");
  if (!HOST.engine) throw new Failure("not_actionable", "This engine cannot set files by path. Use browser_fill.");
  if (files.length > 0) {
    HOST.engine.selectFiles(HOST.rawOf(input), files);
    return new Promise((resolve) => listen(input, "change", () => resolve({}), { once: true, capture: true }));
  }
  input.value = "";
  for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
}

/** @type {Record<string, (params: any) => unknown>} */
export const dom = {
  "DOM.getDocument": ({ depth = 2, pierce }) => ({ root: describeNode(document, depth, pierce) }),
  "DOM.describeNode": (params) => ({ node: describeNode(nodeOf(params), params.depth ?? 0, params.pierce) }),
  "DOM.querySelector": (params) => ({ nodeId: select(params, false)[0] ?? 0 }),
  "DOM.querySelectorAll": (params) => ({ nodeIds: select(params, true) }),
  "DOM.getOuterHTML"(params) {
    const node = nodeOf(params);
    const markup = (/** @type {Node} */ each) =>
      isElement(each) ? outerHtml(each) : new XMLSerializer().serializeToString(each);
    return { outerHTML: (node === document ? childNodesOf(node) : [node]).map(markup).join("") };
  },
  "DOM.getAttributes": (params) => ({ attributes: attributesOf(elementNamed(params)) }),
  "DOM.resolveNode": (params) => ({ object: remote(HOST.rawOf(nodeOf(params)), params) }),
  "DOM.requestNode": (params) => ({ nodeId: idOf(nodeOf(params)) }),
  // A node has one id, which serves as both.
  "DOM.pushNodesByBackendIdsToFrontend": ({ backendNodeIds }) => ({ nodeIds: backendNodeIds }),
  "DOM.focus"(params) {
    if (!focus(elementNamed(params))) throw new Failure("not_actionable", "Element is not focusable");
  },
  "DOM.setOuterHTML"(params) {
    elementNamed(params).outerHTML = textOf(params, "outerHTML");
  },
  "DOM.setAttributeValue": (params) =>
    elementNamed(params).setAttribute(textOf(params, "name"), textOf(params, "value")),
  "DOM.removeAttribute": (params) => elementNamed(params).removeAttribute(textOf(params, "name")),
  "DOM.removeNode": (params) => nodeOf(params).remove(),
  "DOM.setFileInputFiles": (params) => setFiles(/** @type {HTMLInputElement} */ (elementNamed(params)), params.files),
  "Page.setDocumentContent"(params) {
    document.open();
    document.write(textOf(params, "html"));
    document.close();
  },
};
