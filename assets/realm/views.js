// The DOM as the private realm sees it. A view stands for one object of the page, and has the members that the
// object's interface had before the page's first script. Nothing that the page adds, replaces or hides shows in it.
//
// Lists are seen as arrays, and rectangles as plain objects. An object of no known interface has no members.

import { plainRect } from "./node-descriptions.js";
import { FACTS, ReadCache } from "./read-cache.js";

/** @typedef {typeof import("./natives.js")} Natives */
/** @typedef {{ type: string, name: string, part: "get" | "set" | "value" }} Slot */

const RAW = Symbol("raw");
const OWNER = Symbol("owner");
const LIST = Symbol("list");
const INDEX = Symbol("index");
/** Where the page script keeps what it has worked out about a node. */
export const MEMO = Symbol("memo");
/** Each list's class, and the interface that has its `length`. */
const LISTS = new Map(
  Object.entries({
    NodeList: "NodeList",
    HTMLCollection: "HTMLCollection",
    HTMLFormControlsCollection: "HTMLCollection",
    HTMLOptionsCollection: "HTMLCollection",
    NamedNodeMap: "NamedNodeMap",
    DOMRectList: "DOMRectList",
    FileList: "FileList",
  }),
);
/** @type {[RegExp, string][]} */
const NEAREST_INTERFACES = [
  [/^HTML(Audio|Video)Element$/, "HTMLMediaElement"],
  [/^HTML.*Element$/, "HTMLElement"],
  [/^SVG.*Element$/, "SVGElement"],
  [/Element$/, "Element"],
  [/^(HTML|XML)Document$/, "Document"],
  [/^(Comment|CDATASection|ProcessingInstruction)$/, "CharacterData"],
  [/^CSSStyleProperties$/, "CSSStyleDeclaration"],
  [/Event$/, "Event"],
];
/** Asking for an object's class costs more than these calls do. */
const RESULT_CLASSES = new Map(
  Object.entries({ getBoundingClientRect: "DOMRect", getComputedStyle: "CSSStyleDeclaration" }),
);

/**
 * Every window has the same members, so these are made once.
 * @type {Map<string, object>}
 */
const prototypes = new Map();
/** @type {Map<string, string>} */
const nodeClasses = new Map();
/** @type {object | undefined} */
let listedText;
/** @type {PropertyDescriptorMap & ThisType<any>} */
const LISTED_NODE = {
  [RAW]: {
    /** @this {any} */
    get() {
      return this[LIST][this[INDEX]];
    },
  },
};

/** @type {(type: string, name: string, part: Slot["part"]) => Slot} */
const newSlot = (type, name, part) => ({ type, name, part });
const RECT_SLOTS = ["x", "y", "width", "height"].map((name) => newSlot("DOMRectReadOnly", name, "get"));
const LENGTH_SLOTS = new Map(Array.from(LISTS, ([list, type]) => [list, newSlot(type, "length", "get")]));

let takenRect = {};
/** @type {(x: number, y: number, width: number, height: number) => void} */
const takeRect = (x, y, width, height) => {
  takenRect = plainRect(x, y, width, height);
};

/** @type {(value: unknown) => boolean} */
const isObject = (value) => (typeof value === "object" && value !== null) || typeof value === "function";

/** @type {(value: any) => any} */
export const rawOf = (value) => (isObject(value) && RAW in value ? value[RAW] : value);

/**
 * What the page's realm threw is the page's to shape, so only its own message is kept.
 * @param {any} thrown
 */
const privateError = (thrown) =>
  new Error((isObject(thrown) && Object.getOwnPropertyDescriptor(thrown, "message")?.value) || "a DOM call failed");

/** @typedef {(cache: ReadCache, view: any, args: any[]) => unknown} Shortcut */
/**
 * How a method is answered while the read cache is on. One that gives `undefined` leaves it to the DOM.
 * @type {Partial<Record<string, Shortcut>>}
 */
const SHORTCUTS = {
  "Element.getAttribute": (cache, view, args) => cache.attribute(view, args[0]),
  "Element.hasAttribute": (cache, view, args) => cache.factsOf(view).attributeNames?.includes(args[0]) || undefined,
  "Element.getBoundingClientRect": (cache, view) => cache.factsOf(view).box ?? view[OWNER].measure(view[RAW]),
  "CSSStyleDeclaration.getPropertyValue": (cache, view, args) => cache.styleValue(view, view[RAW], args[0]),
};
/** The getters whose answers the read cache keeps. */
const CACHED_GETTERS = new Set(["nodeType", "localName", "parentNode", "firstChild", "nextSibling", "textContent"]);

/** @type {(slot: Slot) => (this: any) => unknown} */
const cachedGetter = (slot) =>
  function () {
    const { cache } = this[OWNER];
    if (!cache) return this[OWNER].read(slot, this[RAW]);
    if (slot.name === "firstChild") return cache.firstChildOf(this, this[RAW]);
    const facts = cache.factsOf(this);
    if (facts[slot.name] === undefined) facts[slot.name] = this[OWNER].read(slot, this[RAW]);
    return facts[slot.name];
  };

/** @type {(slot: Slot) => (this: any) => unknown} */
const plainGetter = (slot) =>
  function () {
    return this[OWNER].read(slot, this[RAW]);
  };

/** @type {(type: string, name: string, native: PropertyDescriptor) => PropertyDescriptor & ThisType<any>} */
function memberFor(type, name, native) {
  const has = (/** @type {Slot["part"]} */ part) => Object.hasOwn(native, part) && typeof native[part] === "function";
  if (has("value")) {
    const [slot, resultClass] = [newSlot(type, name, "value"), RESULT_CLASSES.get(name)];
    const shortcut = SHORTCUTS[`${type}.${name}`];
    return {
      /** @param {unknown[]} args */
      value(...args) {
        const owner = this[OWNER];
        const known = shortcut && owner.cache ? shortcut(owner.cache, this, args) : undefined;
        return known === undefined ? owner.call(owner.native(slot), this[RAW], args, resultClass) : known;
      },
    };
  }
  if (!has("get")) return {};
  const [getSlot, setSlot] = [newSlot(type, name, "get"), newSlot(type, name, "set")];
  return {
    get: (CACHED_GETTERS.has(name) ? cachedGetter : plainGetter)(getSlot),
    set(value) {
      this[OWNER].call(this[OWNER].native(setSlot), this[RAW], [value]);
    },
  };
}

/** The views of one window. */
export class Views {
  /** @type {WeakMap<object, object>} */
  #views = new WeakMap();
  /** @type {WeakMap<Function, Function>} */
  #callbacks = new WeakMap();
  /** @type {Map<Slot, Function>} */
  #slots = new Map();
  /** @type {ReadCache | null} */
  cache = null;
  #natives;
  #call;
  /** Held here, or a collection could drop its entry from `#views`: the view of the window does not hold it. */
  #windowProxy;

  /**
   * @param {Natives} natives
   * @param {(raw: object) => string} classOf The engine's own name for an object's class.
   * @param {import("../page/globals.d.ts").InspectorEngine | undefined} engine
   */
  constructor(natives, classOf, engine) {
    this.engine = engine;
    this.#natives = natives;
    this.#call = natives.call;
    this.classOf = classOf;
    this.#windowProxy = natives.windowProxy;
    this.window = this.#viewOfWindow();
  }

  /** @param {Slot} slot */
  native(slot) {
    let native = this.#slots.get(slot);
    if (!native) {
      native = /** @type {Function} */ (this.#natives.interfaces[slot.type].members[slot.name][slot.part]);
      this.#slots.set(slot, native);
    }
    return native;
  }

  /**
   * Runs `read`, which must not change the DOM, with the read cache on.
   * @type {<T>(read: () => T) => T}
   */
  whileUnchanged(read) {
    const cache = new ReadCache(this, this.#natives);
    this.cache = cache;
    try {
      return read();
    } finally {
      cache.clear();
      this.cache = null;
    }
  }

  /** @param {any} element */
  shadowRootOf(element) {
    const known = this.cache?.factsOf(element).shadowRoot;
    return known === undefined ? this.call(this.#natives.shadowRootOf, undefined, [element]) : known;
  }

  /** @param {Element} raw */
  measure(raw) {
    this.#natives.measure(raw, takeRect);
    return takenRect;
  }

  /**
   * Nodes of one type and name have one class, which is costly to ask for.
   * @type {(raw: any, type: string, kind: string | undefined) => any}
   */
  viewOfNode(raw, type, kind) {
    if (kind?.startsWith("?")) return this.view(raw);
    let view = this.#views.get(raw);
    if (view) return view;
    // The names of custom elements are endless.
    const key = kind?.includes("-") ? `${kind[0]}-` : (kind ?? type);
    if (!nodeClasses.has(key)) nodeClasses.set(key, this.classOf(raw));
    view = /** @type {object} */ (this.#newView(/** @type {string} */ (nodeClasses.get(key)), raw));
    this.#views.set(raw, view);
    return view;
  }

  /**
   * Getting a node from the page's realm is costly, and for text it is seldom needed. So this view gets it only when
   * asked, and is not the view that the DOM's members give for the same node.
   * @type {(list: NodeList, index: number) => any}
   */
  viewOfListedText(list, index) {
    listedText ??= Object.create(this.#prototypeFor("Text"), LISTED_NODE);
    const view = Object.create(listedText ?? null);
    view[LIST] = list;
    view[INDEX] = index;
    view[OWNER] = this;
    view[FACTS] = undefined;
    return view;
  }

  /** @type {(slot: Slot, receiver: unknown) => any} */
  read(slot, receiver) {
    try {
      return this.view(Reflect.apply(this.native(slot), receiver, []));
    } catch (thrown) {
      throw privateError(thrown);
    }
  }

  /**
   * Calls a function of the page's realm. A plain object among `args` stays a private one, so only the engine's own
   * functions may be given one.
   * @type {(method: Function, receiver: unknown, args: unknown[], resultClass?: string) => any}
   */
  call(method, receiver, args, resultClass) {
    for (let i = 0; i < args.length; i++) args[i] = this.#forPage(args[i]);
    try {
      return this.view(this.#call(method, receiver, ...args), resultClass);
    } catch (thrown) {
      throw privateError(thrown);
    }
  }

  /** @type {(raw: any, knownClass?: string) => any} */
  view(raw, knownClass) {
    if (!isObject(raw)) return raw;
    const known = knownClass ? undefined : this.#views.get(raw);
    if (known) return known;
    const className = knownClass ?? this.classOf(raw);
    if (className === "DOMRect") return this.#copyOfRect(raw);
    const lengthSlot = LENGTH_SLOTS.get(className);
    if (lengthSlot || className === "Array") {
      const items = [];
      for (let i = 0, length = lengthSlot ? this.read(lengthSlot, raw) : raw.length; i < length; i++)
        items.push(this.view(raw[i]));
      return items;
    }
    const view = this.#newView(className, raw);
    if (!knownClass) this.#views.set(raw, view);
    return view;
  }

  /** @type {(className: string, raw: unknown) => any} */
  #newView(className, raw) {
    const view = Object.create(this.#prototypeFor(className));
    view[RAW] = raw;
    view[OWNER] = this;
    view[FACTS] = undefined;
    view[MEMO] = undefined;
    return view;
  }

  /** @param {object} raw */
  #copyOfRect(raw) {
    const [x, y, width, height] = RECT_SLOTS.map((slot) => this.read(slot, raw));
    return plainRect(x, y, width, height);
  }

  /** @type {(className: string) => object} */
  #prototypeFor(className) {
    const known = prototypes.get(className);
    if (known) return known;
    const saved = className === "Window" ? undefined : this.#natives.interfaces[className];
    const parent = saved ? saved.parent : NEAREST_INTERFACES.find(([pattern]) => pattern.test(className))?.[1];
    const inherited = parent ? this.#prototypeFor(parent) : Object.create(null);
    const prototype = saved ? Object.create(inherited) : inherited;
    for (const [name, native] of Object.entries(saved?.members ?? {}))
      if (name !== "constructor") Object.defineProperty(prototype, name, memberFor(className, name, native));
    prototypes.set(className, prototype);
    return prototype;
  }

  /** @type {(value: any) => unknown} */
  #forPage(value) {
    if (typeof value !== "function") return rawOf(value);
    // The same function gives the same callback, so that a listener is added only once.
    const callback =
      this.#callbacks.get(value) ??
      this.#natives.expose((/** @type {unknown[]} */ ...args) => void value(...args.map((arg) => this.view(arg))));
    this.#callbacks.set(value, callback);
    return callback;
  }

  /** Its members get no receiver. As a document unloads, `window` already stands for the next one. */
  #viewOfWindow() {
    const { interfaces, escapeCss, create } = this.#natives;
    const window = this.#newView("EventTarget", undefined);
    for (const [name, native] of Object.entries(interfaces.Window.members)) {
      const key = `Window.${name}`;
      if (!prototypes.has(key)) prototypes.set(key, memberFor("Window", name, native));
      const member = /** @type {PropertyDescriptor} */ (prototypes.get(key));
      Object.defineProperty(window, name, member.value ? { value: member.value.bind(window) } : member);
    }
    for (const name of Object.keys(interfaces).filter((each) => !["Window", "Location"].includes(each))) {
      Object.defineProperty(window, name, {
        get: () => {
          const views = this;
          /** @param {unknown[]} args */
          function Interface(...args) {
            return views.call(create, undefined, [views.#opaque(interfaces[name].type), ...args]);
          }
          Interface.prototype = this.#prototypeFor(name);
          return Interface;
        },
      });
    }
    window.CSS = { escape: (/** @type {string} */ text) => this.call(escapeCss, undefined, [text]) };
    this.#views.set(this.#windowProxy, window);
    return window;
  }

  /** @param {unknown} raw */
  #opaque(raw) {
    return this.#newView("Object", raw);
  }
}
