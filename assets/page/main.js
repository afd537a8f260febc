// The page script of one document. It runs in the private realm, where `window` and `document` are views.

import "./wait/settling.js";
import "./document/release-document.js";
import "./document/signals.js";
import { restoreListeners } from "./core/dom.js";
import { Failure } from "./core/failure.js";
import { hooks } from "./core/hooks.js";
import { clearCache } from "./core/memo.js";
import { collectEvidence, takeEvidence } from "./core/secrets.js";
import { operations, RAW_RESULTS } from "./rpc.js";

/** The operations that go over the whole page and change nothing. */
const ONLY_READ = new Set(["rows", "allText", "shownText", "find"]);

const documentId = Math.floor(Math.random() * 2 ** 48) + 1;

/** @param {unknown} error */
function asFailure(error) {
  if (error instanceof Failure) return error;
  if (/too much recursion/.test(`${error}`))
    return new Failure("too_large", "The page is nested too deeply to read. Read one part of it with a selector.");
  return new Failure(
    "script_error",
    `The browser's own script failed on this page (${error}). Try browser_read with mode "tree", or a screenshot.`,
  );
}

/**
 * JSON may hold half a surrogate pair, which the caller's strings cannot.
 * @param {{ value?: unknown, error?: unknown }} outcome
 */
function encode({ value, error }) {
  clearCache();
  const json = JSON.stringify({
    document: documentId,
    value: value ?? null,
    error: error === undefined ? undefined : asFailure(error),
    evidence: takeEvidence(),
  });
  return json.includes("\\ud")
    ? json.replace(/\\\\|\\ud[89a-f][0-9a-f]{2}/g, (found) => (found.length === 2 ? found : "\ufffd"))
    : json;
}

/** @param {Promise<unknown>} promise */
function encodeLater(promise) {
  const { promiseFor, expose } = HOST.natives;
  const encoded = promise.then((value) => encode({ value })).catch((error) => encode({ error }));
  return promiseFor(
    expose((/** @type {(json: string) => void} */ resolve) => void encoded.then((json) => resolve(json))),
  );
}

/** The engine starts a document's scripts again after `document.open()`. */
export function restart() {
  restoreListeners();
  hooks.restoreListeners();
}

/** @type {(name: string, args: any, code: unknown) => unknown} */
export function run(name, args, code) {
  try {
    if (args.document && args.document !== documentId)
      throw new Failure("document_replaced", "its page has been replaced");
    if (args.wantsEvidence) collectEvidence();
    const operation = /** @type {import("./protocol.d.ts").Operation<any, any>} */ (
      operations[/** @type {keyof operations} */ (name)]
    );
    clearCache();
    const value = ONLY_READ.has(name) ? HOST.whileUnchanged(() => operation(args, code)) : operation(args, code);
    if (!RAW_RESULTS.has(name)) return value instanceof Promise ? encodeLater(value) : encode({ value });
    return Array.isArray(value) ? HOST.natives.list(...value.map(HOST.rawOf)) : HOST.rawOf(value);
  } catch (error) {
    return encode({ error });
  }
}
