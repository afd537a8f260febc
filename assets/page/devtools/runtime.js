// The DevTools protocol's Runtime domain: values described, and objects kept under an id.

import { Failure, shorten } from "../core/failure.js";
import { asNode, callInPage, copyToPage, isError, plain } from "./page-values.js";

/** @typedef {{ returnByValue?: boolean, awaitPromise?: boolean, objectGroup?: string }} Wanted */

const MAX_OBJECTS = 10000;
/** @type {Map<string, { value: any, group?: string }>} */
const objects = new Map();
/** An id from an earlier document must name nothing in this one. */
const prefix = Math.floor(Math.random() * 2 ** 32);
let made = 0;

/** @param {string} id */
export function objectOf(id) {
  const kept = objects.get(id);
  if (!kept) throw new Failure("not_found", "No object has that objectId in this document. Evaluate it again.");
  return kept.value;
}

/** @param {any} value */
function subtypeOf(value) {
  const tag = Object.prototype.toString.call(value).slice(8, -1).toLowerCase();
  if (asNode(value)) return "node";
  if (isError(value)) return "error";
  if (["array", "nodelist", "htmlcollection"].includes(tag)) return "array";
  return ["regexp", "date", "map", "set", "weakmap", "weakset", "promise"].includes(tag) ? tag : undefined;
}

/** @type {(value: any, wanted: Wanted) => object} */
export function remote(value, { returnByValue, objectGroup }) {
  const type = typeof value;
  if (value === null) return { type, subtype: "null", value };
  if (type === "bigint") return { type, unserializableValue: `${value}n`, description: `${value}n` };
  if (type === "number") {
    const description = Object.is(value, -0) ? "-0" : String(value);
    return Number.isFinite(value) && description !== "-0"
      ? { type, value, description }
      : { type, unserializableValue: description, description };
  }
  if (["undefined", "string", "boolean"].includes(type)) return { type, value };
  if (returnByValue) return { type, value: plain(value) };

  const [subtype, objectId] = [subtypeOf(value), `${prefix}.${++made}`];
  objects.set(objectId, { value, group: objectGroup });
  if (objects.size > MAX_OBJECTS) objects.delete(objects.keys().next().value ?? "");
  const className = type === "symbol" ? undefined : String(value.constructor?.name ?? "Object");
  let description =
    type !== "object" || ["error", "regexp", "date"].includes(subtype ?? "") ? String(value) : className;
  if (subtype === "array") description = `${className}(${value.length})`;
  if (subtype === "node") description = (value.localName ?? value.nodeName) + (value.id ? `#${value.id}` : "");
  return { type, subtype, className, description: shorten(description ?? "", 2000), objectId };
}

/** @type {(call: Parameters<typeof callInPage>[0], wanted: Wanted) => Promise<object>} */
const outcomeOf = (call, wanted) =>
  callInPage({ ...call, awaits: Boolean(wanted.awaitPromise) }, (isThrown, value) => {
    if (!isThrown) return { result: remote(value, wanted) };
    const exception = remote(value, { objectGroup: wanted.objectGroup });
    const exceptionDetails = { exceptionId: ++made, text: "Uncaught", lineNumber: 0, columnNumber: 0, exception };
    return { result: exception, exceptionDetails };
  });

/** @param {{ value?: unknown, objectId?: string, unserializableValue?: string }} given */
function argumentOf({ value, objectId, unserializableValue: text }) {
  if (text) return text.endsWith("n") ? BigInt(text.slice(0, -1)) : Number(text);
  return objectId ? objectOf(objectId) : copyToPage(value);
}

/** @type {Record<string, (params: any, code: () => any) => unknown>} */
export const runtime = {
  "Runtime.evaluate": (params, code) => outcomeOf({ code }, params),
  "Runtime.callFunctionOn"(params, code) {
    const receiver = params.objectId ? objectOf(params.objectId) : HOST.natives.windowProxy;
    const given = (params.arguments ?? []).map(argumentOf);
    return outcomeOf({ code: code(), receiver, args: given }, params);
  },
  "Runtime.getProperties"({ objectId }) {
    const described = Object.entries(Object.getOwnPropertyDescriptors(objectOf(objectId)));
    const result = described.map(([name, { value, get, set, ...flags }]) => ({
      name,
      ...(get || set ? { get: remote(get, {}), set: remote(set, {}) } : { value: remote(value, {}) }),
      ...flags,
      isOwn: true,
    }));
    return { result };
  },
  "Runtime.releaseObject"({ objectId }) {
    objects.delete(objectId);
  },
  "Runtime.releaseObjectGroup"({ objectGroup }) {
    for (const [id, { group }] of objects) if (group === objectGroup) objects.delete(id);
  },
};
