// Reads what the patched engine tells of a whole subtree in one call. Its `node-descriptions` patch has the format.

/** @typedef {import("./read-cache.js").ReadCache} ReadCache */
/** @typedef {import("./views.js").Views} Views */

const OPTIONS = {
  properties: [
    "background-color clip clip-path color cursor direction display font-family font-size opacity overflow-y position",
    "text-indent text-transform visibility white-space-collapse",
  ].flatMap((names) => names.split(" ")),
  // These are long, and seldom read.
  unreadAttributes: ["class", "d", "href", "src", "srcset", "style"],
  events: ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"],
};
const HAS_SHADOW_ROOT = 1;
const HAS_LISTENER = 2;
const HAS_GENERATED_CONTENT = 4;
const OMITS_CHILDREN = 8;
const APP_UNITS_PER_PIXEL = 60;
const NAMESPACE_MARKS = ["h", "s", "?"];
const [ELEMENT, TEXT] = [1, 3];
const HAS_TEXT = new Set([TEXT, 4, 7, 8]);
/** @type {never[]} */
const NONE = [];

/** @type {(x: number, y: number, width: number, height: number) => DOMRect} */
export const plainRect = (x, y, width, height) =>
  /** @type {DOMRect} */ ({ x, y, width, height, left: x, top: y, right: x + width, bottom: y + height });

/**
 * Gives the cache the facts of `root` and of its descendants, except those inside an element that is not displayed.
 * @type {(engine: import("../page/globals.d.ts").InspectorEngine, views: Views, cache: ReadCache, root: object, raw: Node) => void}
 */
export function describeSubtree(engine, views, cache, root, raw) {
  const fields = JSON.parse(engine.describeNodes(raw, OPTIONS));
  const nodes = engine.describedNodes(raw);
  /** @type {Map<string, string | undefined>[]} */
  const styles = fields
    .pop()
    .map((/** @type {string[]} */ values) => new Map(OPTIONS.properties.map((name, at) => [name, values[at]])));
  /** @type {string[]} */
  const names = fields.pop();
  /** @type {any[]} The latest node at each depth. */
  const path = [];

  for (let at = 0, index = 0; at < fields.length; index++) {
    const depth = fields[at++];
    const type = fields[at++];
    const parent = depth > 0 ? cache.factsOf(path[depth - 1]) : null;
    /** @type {any} */
    let view = root;
    if (parent && type === ELEMENT)
      view = views.viewOfNode(nodes[index], "1", NAMESPACE_MARKS[fields[at]] + names[fields[at + 1]]);
    // A slot gives the children of a shadow host too, and they must be the same views then.
    else if (parent && type === TEXT && parent.shadowRoot === null) view = views.viewOfListedText(nodes, index);
    else if (parent) view = views.view(nodes[index]);

    const facts = cache.factsOf(view);
    facts.nodeType = type;
    facts.firstChild = null;
    if (parent) {
      facts.parentNode = path[depth - 1];
      facts.nextSibling = null;
      if (parent.firstChild) cache.factsOf(path[depth]).nextSibling = view;
      else parent.firstChild = view;
    }
    path[depth] = view;
    if (type !== ELEMENT) {
      if (HAS_TEXT.has(type)) facts.textContent = fields[at++];
      continue;
    }

    const flags = fields[at + 2];
    facts.localName = names[fields[at + 1]];
    if (!(flags & HAS_SHADOW_ROOT)) facts.shadowRoot = null;
    if (flags & OMITS_CHILDREN) facts.firstChild = undefined;
    facts.lacksPressListener = !(flags & HAS_LISTENER);
    facts.lacksGeneratedContent = !(flags & HAS_GENERATED_CONTENT);
    facts.style = fields[at + 3] < 0 ? undefined : styles[fields[at + 3]];
    facts.box = plainRect(
      fields[at + 4] / APP_UNITS_PER_PIXEL,
      fields[at + 5] / APP_UNITS_PER_PIXEL,
      fields[at + 6] / APP_UNITS_PER_PIXEL,
      fields[at + 7] / APP_UNITS_PER_PIXEL,
    );
    const count = fields[at + 8];
    at += 9;
    /** @type {string[]} */
    const attributeNames = count > 0 ? [] : NONE;
    /** @type {(string | null)[]} */
    const attributeValues = count > 0 ? [] : NONE;
    for (const end = at + count * 2; at < end; at += 2) {
      attributeNames.push(names[fields[at]]);
      attributeValues.push(fields[at + 1]);
    }
    facts.attributeNames = attributeNames;
    facts.attributeValues = attributeValues;
  }
}
