// Runs in a window's own realm before any script of the page, and saves what the private realm will need from it.
//
// The functions here also run later, amid the page's code. So they use only what was saved at the start.

const { apply, construct, defineProperty, getOwnPropertyDescriptor, getPrototypeOf, setPrototypeOf } = Reflect;
const NativePromise = Promise;
const global = /** @type {any} */ (globalThis);

/** An object of any other interface is seen as the nearest of these. */
const INTERFACES = [
  "EventTarget Node CharacterData Text DocumentType Document DocumentFragment ShadowRoot Attr Element SVGElement",
  "SVGGraphicsElement HTMLElement HTMLAnchorElement HTMLButtonElement HTMLCanvasElement HTMLIFrameElement",
  "HTMLImageElement HTMLInputElement HTMLLabelElement HTMLLinkElement HTMLMediaElement HTMLMeterElement",
  "HTMLOptionElement HTMLProgressElement HTMLScriptElement HTMLSelectElement HTMLSlotElement HTMLSourceElement",
  "HTMLTextAreaElement HTMLFormElement NodeList HTMLCollection NamedNodeMap DOMRectList FileList DOMTokenList Blob",
  "File DOMRectReadOnly DOMRect DOMMatrixReadOnly DOMMatrix AbstractRange Range Selection Event ErrorEvent",
  "PromiseRejectionEvent TransitionEvent AnimationEvent MutationObserver MutationRecord Performance Navigator",
  "XMLSerializer CanvasRenderingContext2D TextMetrics",
].join(" ");
const WINDOW_MEMBERS = [
  "document location navigator performance top length name origin isSecureContext frameElement innerWidth",
  "innerHeight devicePixelRatio scrollX scrollY scrollTo scrollBy stop getSelection getComputedStyle setTimeout clearTimeout",
  "requestAnimationFrame webdriverShadowRoot",
].join(" ");

/** @type {(owner: object, names: string) => PropertyDescriptorMap} */
const someMembers = (owner, names) =>
  Object.fromEntries(names.split(" ").map((name) => [name, getOwnPropertyDescriptor(owner, name) ?? {}]));

/** @type {Record<string, { type?: Function, parent: string, members: PropertyDescriptorMap }>} */
export const interfaces = Object.create(null);
for (const name of INTERFACES.split(" ")) {
  const type = global[name];
  const parent = /** @type {Function} */ (getPrototypeOf(type)).name;
  interfaces[name] = { type, parent, members: Object.getOwnPropertyDescriptors(type.prototype) };
}
Object.assign(interfaces.Event.members, someMembers(new Event(""), "isTrusted"));
interfaces.Window = { parent: "", members: someMembers(global, WINDOW_MEMBERS) };
interfaces.Location = { parent: "", members: someMembers(global.location, "origin hostname pathname assign") };
// It has two accessors for each CSS property, which would be most of the work.
interfaces.CSSStyleDeclaration = {
  parent: "",
  members: someMembers(CSSStyleDeclaration.prototype, "getPropertyValue setProperty cssText"),
};

export const windowProxy = global;
/** The page's realm has no read cache. */
export const factsOf = () => undefined;
export const escapeCss = CSS.escape;
export const parseJson = JSON.parse;
const stackOf = /** @type {Function} */ (getOwnPropertyDescriptor(Error.prototype, "stack")?.get);
const NativeError = Error;
/** An error that is made in the private realm lists none of the page's frames. */
export const currentStack = () => apply(stackOf, new NativeError(), []);
export const debug = console.debug.bind(console);

/**
 * The engine takes a call's settings from the realm of its caller, which must be this one.
 * @type {(method: Function, receiver: unknown, ...args: unknown[]) => unknown}
 */
export const call = (method, receiver, ...args) => apply(method, receiver, args);
/** @type {(type: Function, ...args: unknown[]) => unknown} */
export const create = (type, ...args) => construct(type, args);
/** @type {(...items: unknown[]) => unknown[]} */
export const list = (...items) => items;

/**
 * A function of this realm that calls one of the private realm, and lets nothing be thrown out of it.
 * @type {(callback: Function) => (...args: unknown[]) => unknown}
 */
export const expose =
  (callback) =>
  (...args) => {
    try {
      return apply(callback, undefined, args);
    } catch {
      return undefined;
    }
  };

/**
 * With a `constructor` of its own, the engine awaits it without calling a `then` that the page has replaced.
 * @param {(resolve: (value: string) => void) => void} start
 */
export function promiseFor(start) {
  const promise = new NativePromise(start);
  defineProperty(promise, "constructor", /** @type {PropertyDescriptor} */ ({ __proto__: null, value: NativePromise }));
  return promise;
}

/** @type {(type: string, name: string) => Function} */
const nativeOf = (type, name) => interfaces[type].members[name].get ?? interfaces[type].members[name].value;
const [openRootOf, nodeTypeOf, lengthOf, allInDocument, allInFragment] = [
  nativeOf("Element", "shadowRoot"),
  nativeOf("Node", "nodeType"),
  nativeOf("NodeList", "length"),
  nativeOf("Document", "querySelectorAll"),
  nativeOf("DocumentFragment", "querySelectorAll"),
];
const attachedRoots = new WeakMap();
const { get, set } = WeakMap.prototype;

/** @type {(host: Element, root: ShadowRoot) => void} */
export const adoptShadowRoot = (host, root) => void apply(set, attachedRoots, [host, root]);
/** @type {(element: Element) => ShadowRoot | null} */
export const shadowRootOf = (element) => apply(get, attachedRoots, [element]) ?? apply(openRootOf, element, []);

/** @type {(root: Document | ShadowRoot) => ShadowRoot[]} */
export function shadowRootsIn(root) {
  const elements = apply(apply(nodeTypeOf, root, []) === 9 ? allInDocument : allInFragment, root, ["*"]);
  /** @type {ShadowRoot[]} */
  const found = [];
  setPrototypeOf(found, null);
  for (let i = 0, length = apply(lengthOf, elements, []); i < length; i++) {
    const inner = shadowRootOf(elements[i]);
    if (inner) found[found.length] = inner;
  }
  return found;
}

const [firstChildOf, nextSiblingOf, localNameOf, namespaceOf, hasAttributes, attributeNamesOf, rectOf] = [
  nativeOf("Node", "firstChild"),
  nativeOf("Node", "nextSibling"),
  nativeOf("Element", "localName"),
  nativeOf("Element", "namespaceURI"),
  nativeOf("Element", "hasAttributes"),
  nativeOf("Element", "getAttributeNames"),
  nativeOf("Element", "getBoundingClientRect"),
];
const propertyOf = nativeOf("CSSStyleDeclaration", "getPropertyValue");
const [xOf, yOf, widthOf, heightOf] = ["x", "y", "width", "height"].map((name) => nativeOf("DOMRectReadOnly", name));
/** @type {Record<string, string>} */
const NAMESPACE_MARKS = Object.create(null);
NAMESPACE_MARKS["http://www.w3.org/1999/xhtml"] = "h";
NAMESPACE_MARKS["http://www.w3.org/2000/svg"] = "s";

/** @param {Element} element */
function describeElement(element) {
  const mark = NAMESPACE_MARKS[apply(namespaceOf, element, [])] ?? "?";
  let line = ` ${mark}${apply(localNameOf, element, [])} ${shadowRootOf(element) ? "host" : ""}`;
  if (!apply(hasAttributes, element, [])) return line;
  const names = apply(attributeNamesOf, element, []);
  for (let i = 0; i < names.length; i++) line += ` ${names[i]}`;
  return line;
}

/**
 * A text, and then the children, or null if there are none. The text has a line for each child, with its type. An
 * element's line goes on with its namespace's mark and local name, whether it has a shadow root, and its attributes'
 * names. None of those can hold white space.
 * @type {(parent: Node) => unknown[] | null}
 */
export function childrenOf(parent) {
  let child = apply(firstChildOf, parent, []);
  if (!child) return null;
  const listed = [""];
  setPrototypeOf(listed, null);
  for (; child; child = apply(nextSiblingOf, child, [])) {
    const type = apply(nodeTypeOf, child, []);
    listed[0] += `\n${type}${type === 1 ? describeElement(child) : ""}`;
    listed[listed.length] = child;
  }
  return listed;
}

/**
 * Each on a line.
 * @type {(style: CSSStyleDeclaration, ...names: string[]) => string}
 */
export function styleValues(style, ...names) {
  let values = apply(propertyOf, style, [names[0]]);
  for (let i = 1; i < names.length; i++) values += `\n${apply(propertyOf, style, [names[i]])}`;
  return values;
}

/**
 * Gives `take` the numbers, so that no rectangle has to cross into the private realm.
 * @type {(element: Element, take: (x: number, y: number, width: number, height: number) => void) => void}
 */
export function measure(element, take) {
  const rect = apply(rectOf, element, []);
  take(apply(xOf, rect, []), apply(yOf, rect, []), apply(widthOf, rect, []), apply(heightOf, rect, []));
}

/** @type {ProxyHandler<any>} */
const recordRoot = Object.create(null);
recordRoot.apply = (attachShadow, host, args) => {
  const root = /** @type {ShadowRoot} */ (apply(attachShadow, host, args));
  adoptShadowRoot(host, root);
  return root;
};
Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, recordRoot);
