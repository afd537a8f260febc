// Runs a caller's code as the page's own. The engine treats code that the private realm resumes as having no document.

import { invoke } from "../page/core/intercept.js";

/** @typedef {(isThrown: boolean, value: unknown) => void} Done */

/** @type {(code: Function, receiver: unknown, args: unknown[], awaits: boolean, done: Done) => Promise<void>} */
export async function runCode(code, receiver, args, awaits, done) {
  try {
    const value = invoke(code, receiver, args);
    done(false, awaits ? await value : value);
  } catch (error) {
    done(true, error);
  }
}

/**
 * Code that is itself a function is called too.
 * @type {(code: (element?: Element) => unknown, element?: Element) => Promise<unknown>}
 */
export async function evaluate(code, element) {
  const result = await code(element);
  return typeof result === "function" && !/\[native code\]|^class\b/.test(`${result}`) ? result(element) : result;
}

export const identity = (/** @type {unknown} */ value) => value;
