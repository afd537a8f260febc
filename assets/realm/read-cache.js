// Speeds up an operation that only reads. A call into the page's realm costs several times what the DOM itself does,
// and a snapshot would make some eighty for each element. So answers are remembered, and fetched several at a time.

import { describeSubtree } from "./node-descriptions.js";

/** @typedef {import("./views.js").Views} Views */
/** @typedef {typeof import("./natives.js")} Natives */

/** Facts are kept on the view, since a map of objects is several times slower. */
export const FACTS = Symbol("facts");

/** What is known of one node. A member is `undefined` until it has been read. */
export class Facts {
  /** @type {number | undefined} */ nodeType;
  /** @type {string | undefined} */ localName;
  /** @type {Node | null | undefined} */ parentNode;
  /** @type {Node | null | undefined} */ firstChild;
  /** @type {Node | null | undefined} */ nextSibling;
  /** @type {string | null | undefined} */ textContent;
  /** @type {ShadowRoot | null | undefined} */ shadowRoot;
  /** @type {string[] | undefined} */ attributeNames;
  /** @type {(string[] | undefined)[] | undefined} */ styleGroups;
  // Only the patched engine tells the rest. It leaves some attributes' values out, as null.
  /** @type {(string | null)[] | undefined} */ attributeValues;
  /** @type {Map<string, string | undefined> | undefined} */ style;
  /** @type {DOMRect | undefined} */ box;
  /** @type {boolean | undefined} */ lacksPressListener;
  /** @type {boolean | undefined} */ lacksGeneratedContent;

  /**
   * Whether the element is known to have no such attribute.
   * @param {string} name
   */
  lacks(name) {
    const names = this.attributeNames;
    if (!names) return false;
    // A loop is compiled, where `includes` would be called.
    for (let at = 0; at < names.length; at++)
      if (names[at].length === name.length && (names[at] === name || names[at] === name.toLowerCase())) return false;
    return true;
  }
}

/** Properties that are nearly always asked for together. */
const STYLE_GROUPS = [
  ["visibility", "opacity", "position", "overflow-y"],
  ["font-size", "text-indent", "color"],
];
const STYLE_PLACES = new Map(STYLE_GROUPS.flatMap((names, group) => names.map((name, at) => [name, { group, at }])));

export class ReadCache {
  /** @type {any[]} */
  #known = [];
  #views;
  #childrenOf;
  #styleValues;

  /**
   * @param {Views} views
   * @param {Natives} natives
   */
  constructor(views, natives) {
    this.#views = views;
    this.#childrenOf = natives.childrenOf;
    this.#styleValues = natives.styleValues;
  }

  /** @type {(node: any) => Facts} */
  factsOf(node) {
    if (!node[FACTS]) {
      node[FACTS] = new Facts();
      this.#known.push(node);
    }
    return node[FACTS];
  }

  clear() {
    for (const node of this.#known) node[FACTS] = undefined;
  }

  /** @type {(parent: any, raw: Node) => Node | null} */
  firstChildOf(parent, raw) {
    const known = this.factsOf(parent);
    if (known.firstChild !== undefined) return known.firstChild;
    if (this.#views.engine) {
      describeSubtree(this.#views.engine, this.#views, this, parent, raw);
      return this.factsOf(parent).firstChild ?? null;
    }
    const listed = this.#childrenOf(raw);
    const lines = listed ? /** @type {string} */ (listed[0]).split("\n") : [];
    let next = null;
    for (let at = lines.length - 1; at > 0; at--) {
      const [type, kind, hasShadow, ...attributeNames] = lines[at].split(" ");
      const child = this.#views.viewOfNode(listed?.[at], type, kind);
      const facts = this.factsOf(child);
      facts.nodeType = Number(type);
      facts.parentNode = parent;
      facts.nextSibling = next;
      if (kind) {
        facts.localName = kind.slice(1);
        facts.attributeNames = attributeNames;
        if (!hasShadow) facts.shadowRoot = null;
      }
      next = child;
    }
    known.firstChild = next;
    return next;
  }

  /** @type {(element: object, name: string) => string | null | undefined} */
  attribute(element, name) {
    const { attributeNames, attributeValues } = this.factsOf(element);
    return attributeValues?.[attributeNames?.indexOf(name) ?? -1] ?? undefined;
  }

  /** @type {(style: object, raw: CSSStyleDeclaration, name: string) => string | undefined} */
  styleValue(style, raw, name) {
    const place = STYLE_PLACES.get(name);
    if (!place) return this.#styleValues(raw, name);
    const facts = this.factsOf(style);
    facts.styleGroups ??= [undefined, undefined];
    const values = facts.styleGroups[place.group] ?? this.#styleValues(raw, ...STYLE_GROUPS[place.group]).split("\n");
    facts.styleGroups[place.group] = values;
    return values[place.at];
  }
}
