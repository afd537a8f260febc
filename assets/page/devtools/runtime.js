// The DevTools protocol's Runtime domain.

import { Failure } from "../core/failure.js";
import { rawHooks } from "../core/hooks.js";
import { callInPage, copyToPage, isError } from "./page-values.js";
import { objectOf, release, releaseWhere, remote } from "./remote-objects.js";
import { callFramesOf } from "./stacks.js";

/** @typedef {import("./remote-objects.js").Wanted & { awaitPromise?: boolean, userGesture?: boolean }} Wanted */

let exceptions = 0;
let evaluations = 0;

/** Lets a client's code call `eval` whatever the page's content security policy says. */
export function allowEval(/** @type {boolean} */ isAllowed) {
  evaluations += isAllowed ? 1 : -1;
  HOST.engine?.allowEval(evaluations > 0);
}

/** @type {<T>(work: () => T) => T} */
function withEval(work) {
  allowEval(true);
  try {
    return work();
  } finally {
    allowEval(false);
  }
}

/** @param {string} name */
export const worldNamed = (name) => rawHooks.worldNamed(name, HOST.worldMaker(), HOST.natives.expose(allowEval));

/** @type {(source: string, world?: string) => { isThrown: boolean, value: any }} */
export const runScript = (source, world) =>
  withEval(() => (world ? worldNamed(world).run(source) : HOST.runScript(source)));

/** @type {(value: any, owner: import("./remote-objects.js").Owner, text?: string) => any} */
export function exceptionDetailsOf(value, { world, session, objectGroup }, text = "Uncaught") {
  const callFrames = isError(value) ? callFramesOf(value.stack) : [];
  const { lineNumber = 0, columnNumber = 0 } = callFrames[0] ?? {};
  return {
    exceptionId: ++exceptions,
    text,
    lineNumber,
    columnNumber,
    stackTrace: callFrames.length > 0 ? { callFrames } : undefined,
    exception: remote(value, { world, session, objectGroup }),
  };
}

/** @type {(isThrown: boolean, value: unknown, wanted: Wanted) => object} */
function replyFor(isThrown, value, wanted) {
  if (!isThrown) return { result: remote(value, wanted) };
  const exceptionDetails = exceptionDetailsOf(value, wanted);
  return { result: exceptionDetails.exception, exceptionDetails };
}

/** @type {(call: Parameters<typeof callInPage>[0], wanted: Wanted) => Promise<object>} */
const outcomeOf = (call, wanted) =>
  withEval(() =>
    callInPage({ ...call, awaits: Boolean(wanted.awaitPromise) }, (isThrown, value) =>
      replyFor(isThrown, value, wanted),
    ),
  );

/** @type {(value: unknown, wanted: Wanted) => Promise<object>} */
const settled = (value, wanted) => outcomeOf({ code: rawHooks.identity, args: [value] }, wanted);

/** @param {{ value?: unknown, objectId?: string, unserializableValue?: string }} given */
function argumentOf({ value, objectId, unserializableValue: text }) {
  if (text) return text.endsWith("n") ? BigInt(text.slice(0, -1)) : Number(text);
  return objectId ? objectOf(objectId).value : copyToPage(value);
}

/** @type {(params: any, name: string) => string} */
export function textOf(params, name) {
  if (typeof params[name] === "string") return params[name];
  throw new Failure("invalid_args", `"params.${name}" must be a string.`);
}

/** @param {Wanted} wanted */
function activateIfAsked({ userGesture }) {
  if (userGesture) HOST.engine?.activateDocument(HOST.rawOf(document));
}

/** @type {Record<string, (params: any) => unknown>} */
export const runtime = {
  "Runtime.evaluate"(params) {
    activateIfAsked(params);
    const { isThrown, value } = runScript(textOf(params, "expression"), params.world);
    return isThrown || !params.awaitPromise ? replyFor(isThrown, value, params) : settled(value, params);
  },
  "Runtime.callFunctionOn"(params) {
    const target = params.objectId ? objectOf(params.objectId) : undefined;
    const world = target ? target.world : params.world;
    const wanted = { objectGroup: target?.objectGroup, ...params, world };
    const args = (params.arguments ?? []).map(argumentOf);
    const { isThrown, value: code } = runScript(`(${textOf(params, "functionDeclaration")}\n)`, world);
    if (isThrown) return replyFor(true, code, wanted);
    if (typeof code !== "function")
      throw new Failure("invalid_args", "Given expression does not evaluate to a function");
    activateIfAsked(params);
    const receiver = target ? target.value : world ? worldNamed(world).global : HOST.natives.windowProxy;
    return outcomeOf({ code, receiver, args }, wanted);
  },
  "Runtime.awaitPromise"(params) {
    const { value, world } = objectOf(params.promiseObjectId);
    return settled(value, { ...params, world, awaitPromise: true });
  },
  "Runtime.getProperties"({ objectId, session, generatePreview, accessorPropertiesOnly }) {
    const { value: object, world, objectGroup } = objectOf(objectId);
    const describe = (/** @type {unknown} */ value) => remote(value, { world, session, objectGroup, generatePreview });
    const members = Object.entries(Object.getOwnPropertyDescriptors(object));
    const result = members
      .filter(([, { get, set }]) => get || set || !accessorPropertiesOnly)
      .map(([name, { value, get, set, ...flags }]) => ({
        name,
        ...(get || set ? { get: describe(get), set: describe(set) } : { value: describe(value) }),
        ...flags,
        isOwn: true,
      }));
    return { result };
  },
  "Runtime.releaseObject": ({ objectId }) => release(objectId),
  "Runtime.releaseObjectGroup": ({ objectGroup, session }) =>
    releaseWhere((owner) => owner.objectGroup === objectGroup && (owner.session ?? session) === session),
};
