// The one entry point that the browser calls in a document. It is frozen in place before the
// page's first script, and answers only to a key that the page never sees.

import "./wait/settling.js";
import "./document/release-document.js";
import "../shims/index.js";
import { Failure } from "./core/failure.js";
import { clearCache } from "./core/memo.js";
import { withNativeBuiltins } from "./core/realm.js";
import { operations, RAW_RESULTS } from "./rpc.js";

const documentId = Math.floor(Math.random() * 2 ** 48) + 1;

/** @param {unknown} error */
function asFailure(error) {
  if (error instanceof Failure) return error;
  if (/too much recursion/.test(`${error}`))
    return new Failure("too_large", "The page is nested too deeply to read. Read one part of it with a selector.");
  return new Failure(
    "script_error",
    `The page broke the browser's own script (${error}). Try browser_read with mode "tree", or a screenshot.`,
  );
}

/**
 * JSON may hold half a surrogate pair, which the caller's strings cannot.
 * @param {{ value?: unknown, error?: unknown }} outcome
 */
const encode = ({ value, error }) =>
  withNativeBuiltins(() => {
    clearCache();
    const json = JSON.stringify({
      document: documentId,
      value: value ?? null,
      error: error === undefined ? undefined : asFailure(error),
    });
    return json.includes("\\ud")
      ? json.replace(/\\\\|\\ud[89a-f][0-9a-f]{2}/g, (found) => (found.length === 2 ? found : "\ufffd"))
      : json;
  });

/** @param {Promise<unknown>} promise */
async function encodeLater(promise) {
  try {
    return encode({ value: await promise });
  } catch (error) {
    return encode({ error });
  }
}

/** @type {(key: string, name: keyof operations, args: any, code?: any) => unknown} */
function entry(key, name, args, code) {
  if (key !== ENTRY_KEY) return undefined;
  try {
    if (args.document && args.document !== documentId)
      throw new Failure("document_replaced", "its page has been replaced");
    const operation = /** @type {import("./protocol.d.ts").Operation<any, unknown>} */ (operations[name]);
    const value = withNativeBuiltins(() => operation(args, code));
    if (RAW_RESULTS.has(name)) return value;
    return value instanceof Promise ? encodeLater(value) : encode({ value });
  } catch (error) {
    return encode({ error });
  }
}

Object.defineProperty(window, "__hermes", { value: Object.freeze(entry) });
