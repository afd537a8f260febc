// Describes a page's values as the DevTools protocol does, and keeps objects under an id.

import { Failure, shorten } from "../core/failure.js";
import { asNode, classOf, isError } from "./page-values.js";
import { v8Stack } from "./stacks.js";

/** @typedef {{ world?: string, session?: number, objectGroup?: string }} Owner */
/** @typedef {Owner & { returnByValue?: boolean, generatePreview?: boolean }} Wanted */

const MAX_OBJECTS = 100000;
const MAX_DEPTH = 300;
const [PREVIEWED_ITEMS, PREVIEWED_PROPERTIES] = [100, 5];
const SUBTYPES = /^(regexp|date|map|set|weakmap|weakset|promise|proxy|arraybuffer|dataview|generator)$/;

/** @type {Map<string, Owner & { value: any }>} */
const objects = new Map();
/** An id says which document has the object, and names nothing in a later one. */
const prefix = HOST.engine?.documentId(HOST.rawOf(document)) ?? Math.floor(Math.random() * 2 ** 32);
let made = 0;

/** @param {string} id */
export function objectOf(id) {
  const kept = objects.get(id);
  if (!kept) throw new Failure("not_found", "Could not find object with given id. Evaluate it again.");
  return kept;
}

/** @param {string} id */
export const release = (id) => void objects.delete(id);

/** @param {(owner: Owner) => boolean} isChosen */
export function releaseWhere(isChosen) {
  for (const [id, owner] of objects) if (isChosen(owner)) objects.delete(id);
}

/** @param {any} value */
function subtypeOf(value) {
  const kind = classOf(value).toLowerCase();
  if (asNode(value)) return "node";
  if (isError(value)) return "error";
  if (["array", "arguments", "nodelist", "htmlcollection"].includes(kind)) return "array";
  if (/\d(clamped)?array$/.test(kind)) return "typedarray";
  return SUBTYPES.test(kind) ? kind : undefined;
}

/** Reads no property, since that could run the page's code. */
function classNameOf(/** @type {any} */ value) {
  const kind = typeof value === "function" ? "Function" : classOf(value);
  if (kind !== "Object" && !isError(value)) return kind;
  const type = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(value) ?? {}, "constructor")?.value;
  const name = typeof type === "function" && Object.getOwnPropertyDescriptor(type, "name")?.value;
  return typeof name === "string" && name ? name : kind;
}

/** @type {(value: any, subtype: string | undefined, className: string) => string} */
function descriptionOf(value, subtype, className) {
  if (typeof value === "function") return Function.prototype.toString.call(value);
  switch (subtype) {
    case "error":
      return `${Error.prototype.toString.call(value)}${v8Stack(value.stack)}`;
    case "regexp":
      return RegExp.prototype.toString.call(value);
    case "date":
      return Date.prototype.toString.call(value);
    case "array":
    case "typedarray":
      return `${className}(${value.length})`;
    case "map":
    case "set":
      return `${className}(${value.size})`;
    case "node": {
      const node = /** @type {Element} */ (asNode(value));
      const classes =
        node
          .getAttribute?.("class")
          ?.trim()
          .replace(/^(?=.)|\s+/g, ".") ?? "";
      return (node.localName ?? node.nodeName) + (node.id ? `#${node.id}` : "") + classes;
    }
    default:
      return className;
  }
}

/** @type {(value: any) => { type: string, subtype?: string, className?: string, description: string }} */
function summaryOf(value) {
  const type = typeof value;
  if (value === null) return { type, subtype: "null", description: "null" };
  if (type === "bigint") return { type, description: `${value}n` };
  if (type !== "object" && type !== "function")
    return { type, description: Object.is(value, -0) ? "-0" : String(value) };
  try {
    const [subtype, className] = [subtypeOf(value), classNameOf(value)];
    return { type, subtype, className, description: descriptionOf(value, subtype, className) };
  } catch {
    // A window of another origin shows nothing of itself.
    return { type, className: "Object", description: "Object" };
  }
}

/** @type {(value: any, summary: ReturnType<typeof summaryOf>) => object | undefined} */
function previewOf(value, { type, subtype, description }) {
  if (type !== "object" || subtype === "proxy") return undefined;
  const limit = subtype?.endsWith("array") ? PREVIEWED_ITEMS : PREVIEWED_PROPERTIES;
  try {
    const names = Object.keys(value);
    const properties = names.slice(0, limit).map((name) => {
      const member = Object.getOwnPropertyDescriptor(value, name);
      if (member?.get) return { name, type: "accessor" };
      const inner = summaryOf(member?.value);
      const text = inner.type === "function" ? "" : shorten(inner.description, 100);
      return { name, type: inner.type, subtype: inner.subtype, value: text };
    });
    return { type, subtype, description, overflow: names.length > limit, properties };
  } catch {
    return undefined;
  }
}

/** As Chromium copies a value: its own enumerable properties, with no `toJSON`. */
function copyOf(/** @type {any} */ value, depth = 0) {
  if (typeof value === "symbol" || typeof value === "bigint")
    throw new Failure("value_rejected", "Object couldn't be returned by value");
  if (Object(value) !== value) return value;
  if (depth > MAX_DEPTH) throw new Failure("too_large", "Object reference chain is too long");
  /** @type {any} */
  const copy = Array.isArray(value) ? new Array(value.length) : Object.create(null);
  for (const name of Object.keys(value)) copy[name] = copyOf(value[name], depth + 1);
  return copy;
}

/** @type {(value: any, wanted: Wanted) => object} */
export function remote(value, { returnByValue, generatePreview, world, session, objectGroup }) {
  const type = typeof value;
  if (value === null) return { type, subtype: "null", value };
  if (type === "undefined" || type === "string" || type === "boolean") return { type, value };
  if (type === "number" || type === "bigint") {
    const { description } = summaryOf(value);
    const isPlain = Number.isFinite(value) && description !== "-0";
    return isPlain ? { type, value, description } : { type, unserializableValue: description, description };
  }
  if (returnByValue) return { type, value: copyOf(value) };

  const [summary, objectId] = [summaryOf(value), `${prefix}/${++made}`];
  objects.set(objectId, { value, world, session, objectGroup });
  if (objects.size > MAX_OBJECTS) objects.delete(objects.keys().next().value ?? "");
  return { ...summary, objectId, preview: generatePreview ? previewOf(value, summary) : undefined };
}
