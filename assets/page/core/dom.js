// The DOM's accessors as they are at the start. In the page's realm, where the shims run, a page can patch prototypes,
// and a field named "children" or an image named "body" hides the real property.

import { uncurry } from "./intercept.js";

/** @type {(type: { prototype: object }, name: string) => any} */
const getter = (type, name) => uncurry(Object.getOwnPropertyDescriptor(type.prototype, name)?.get);

export const ELEMENT = 1;
export const TEXT = 3;

// A snapshot asks these millions of times. It finds most answers in the read cache, and a call costs more than they do.
const { factsOf } = HOST;
const nodeTypeOf = getter(Node, "nodeType");
const firstChildOf = getter(Node, "firstChild");
const nextSiblingOf = getter(Node, "nextSibling");
const parentNodeOf = getter(Node, "parentNode");
const textContentOf = getter(Node, "textContent");
const localNameOf = getter(Element, "localName");
const getAttribute = uncurry(Element.prototype.getAttribute);
const hasNamedAttribute = uncurry(Element.prototype.hasAttribute);
const hasAnyAttribute = uncurry(Element.prototype.hasAttributes);

/** @type {(node: Node) => number} */
export const nodeType = (node) => factsOf(node)?.nodeType ?? nodeTypeOf(node);
/** @type {(node: Node) => ChildNode | null} */
export function firstChild(node) {
  const known = /** @type {ChildNode | null | undefined} */ (factsOf(node)?.firstChild);
  return known === undefined ? firstChildOf(node) : known;
}
/** @type {(node: Node) => ChildNode | null} */
export function nextSibling(node) {
  const known = /** @type {ChildNode | null | undefined} */ (factsOf(node)?.nextSibling);
  return known === undefined ? nextSiblingOf(node) : known;
}
/** @type {(node: Node) => Node | null} */
export const parentNode = (node) => factsOf(node)?.parentNode ?? parentNodeOf(node);
/** @type {(node: Node) => string} */
export const textContent = (node) => factsOf(node)?.textContent ?? textContentOf(node);
/** @type {(node: Node) => boolean} */
export const isConnected = getter(Node, "isConnected");
/** @type {(node: Node) => Document | ShadowRoot} */
export const rootOf = uncurry(Node.prototype.getRootNode);

/** @type {(element: Element) => string} */
export const tagOf = (element) => factsOf(element)?.localName ?? localNameOf(element);
/** @type {(element: Element, name: string) => string | null} */
export const attribute = (element, name) => (factsOf(element)?.lacks(name) ? null : getAttribute(element, name));
/** @type {(element: Element, name: string) => boolean} */
export const hasAttribute = (element, name) => !factsOf(element)?.lacks(name) && hasNamedAttribute(element, name);
/** @type {(element: Element) => boolean} */
export function hasAttributes(element) {
  const names = factsOf(element)?.attributeNames;
  return names ? names.length > 0 : hasAnyAttribute(element);
}
/** @type {(element: Element, selector: string) => boolean} */
export const matches = uncurry(Element.prototype.matches);
/** @type {(element: Element, selector: string) => Element | null} */
export const closest = uncurry(Element.prototype.closest);
/** @type {(element: Element) => DOMRect} */
export const boxOf = uncurry(Element.prototype.getBoundingClientRect);
/** @type {(element: Element) => DOMRectList} */
export const lineBoxesOf = uncurry(Element.prototype.getClientRects);
/** @type {(element: Element, options: ScrollIntoViewOptions) => void} */
export const scrollIntoView = uncurry(Element.prototype.scrollIntoView);

const addListener = uncurry(EventTarget.prototype.addEventListener);
/** @type {[EventTarget, string, (event: any) => void, any][]} */
const lasting = [];
/** @type {(target: EventTarget, type: string, listener: (event: any) => void, options?: boolean | AddEventListenerOptions) => void} */
export const listen = (target, type, handle, options) => {
  if (target === window || target === document) lasting.push([target, type, handle, options]);
  addListener(target, type, handle, options);
};
/** `document.open()` removes every listener of the window and the document. */
export function restoreListeners() {
  for (const listener of lasting) addListener(...listener);
}
/** @type {(type: string, handle: (event: any) => void) => void} */
export const onTrusted = (type, handle) => listen(window, type, (event) => event.isTrusted && handle(event), true);
/** @type {(target: EventTarget, event: Event) => boolean} */
export const dispatch = uncurry(EventTarget.prototype.dispatchEvent);
/** @type {(event: Event) => EventTarget[]} */
export const pathOf = uncurry(Event.prototype.composedPath);

/** @type {(element: Element, pseudo?: string) => CSSStyleDeclaration} */
export const computedStyle = window.getComputedStyle.bind(window);
/** @type {(style: CSSStyleDeclaration, property: string) => string} */
export const propertyOf = uncurry(CSSStyleDeclaration.prototype.getPropertyValue);

/** @type {(member: Function) => (...args: any[]) => any} */
const ofDocument = (member) => (argument) => member(document, argument);

/** @type {() => HTMLElement | null} */
export const documentElement = ofDocument(getter(Document, "documentElement"));
/** @type {() => HTMLElement | null} */
export const head = ofDocument(getter(Document, "head"));
/** @type {() => HTMLElement | null} */
export const body = ofDocument(getter(Document, "body"));
/** @type {() => string} */
export const documentTitle = ofDocument(getter(Document, "title"));
/** @type {() => DocumentReadyState} */
export const readyState = ofDocument(getter(Document, "readyState"));
/** @type {() => boolean} */
export const hasFocus = ofDocument(uncurry(Document.prototype.hasFocus));
/** @type {Document["createElement"]} */
export const createElement = ofDocument(uncurry(Document.prototype.createElement));

export const now = performance.now.bind(performance);
export const NativeEvent = Event;

const byKindOfRoot = {
  document: {
    all: uncurry(Document.prototype.querySelectorAll),
    byId: uncurry(Document.prototype.getElementById),
    at: uncurry(Document.prototype.elementFromPoint),
    active: getter(Document, "activeElement"),
  },
  shadow: {
    all: uncurry(DocumentFragment.prototype.querySelectorAll),
    byId: uncurry(DocumentFragment.prototype.getElementById),
    at: uncurry(ShadowRoot.prototype.elementFromPoint),
    active: getter(ShadowRoot, "activeElement"),
  },
};
const allInElement = uncurry(Element.prototype.querySelectorAll);

/** @param {Node} root */
const methodsFor = (root) => (nodeType(root) === 9 ? byKindOfRoot.document : byKindOfRoot.shadow);

/** @type {(root: Document | ShadowRoot | Element, selector: string) => Element[]} */
export const queryAll = (root, selector) =>
  Array.from((nodeType(root) === ELEMENT ? allInElement : methodsFor(root).all)(root, selector));
/** @type {(root: Document | ShadowRoot, id: string) => Element | null} */
export const elementById = (root, id) => methodsFor(root).byId(root, id);
/** @type {(root: Document | ShadowRoot, x: number, y: number) => Element | null} */
export const elementAtIn = (root, x, y) => methodsFor(root).at(root, x, y);
/** @type {(root: Document | ShadowRoot) => Element | null} */
export const activeElementIn = (root) => methodsFor(root).active(root);

/**
 * @param {Node} node
 * @returns {node is Element}
 */
export const isElement = (node) => nodeType(node) === ELEMENT;

/** @param {Node} parent */
export function childNodesOf(parent) {
  const children = [];
  for (let child = firstChild(parent); child; child = nextSibling(child)) children.push(child);
  return children;
}

/**
 * The `type` of an `<input>`, or "" for any other element.
 * @param {Element} element
 */
export function inputType(element) {
  return tagOf(element) === "input" ? /** @type {HTMLInputElement} */ (element).type : "";
}

/** @param {string} text */
export const collapseWhitespace = (text) => text.replace(/[ \t\r\n\f]+/g, " ").replace(/^ | $/g, "");
