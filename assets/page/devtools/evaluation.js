// Runs a caller's code and turns its result into JSON.

import { markScripted } from "../a11y/secret-fields.js";
import { listen } from "../core/dom.js";
import { Failure, shorten } from "../core/failure.js";
import { rawHooks } from "../core/hooks.js";
import { callInPage, plain } from "./page-values.js";

/**
 * The engine reports an error in the caller's code to the page as well. While this is not `null`,
 * such a report is kept from the page and its message noted here.
 * @type {string | null}
 */
let caught = null;

/** @param {ErrorEvent} event */
function catchReport(event) {
  if (caught === null || event.filename || event.target !== window) return;
  caught ||= event.message;
  event.preventDefault();
  event.stopImmediatePropagation();
}
listen(window, "error", catchReport, true);

export function beginEvaluation() {
  markScripted();
  caught = "";
}

export function endEvaluation() {
  const message = caught;
  caught = null;
  return message;
}

/** @type {(code: Function, element: Element | undefined) => Promise<unknown>} */
export const evaluate = (code, element) =>
  callInPage({ code: rawHooks.evaluate, args: [code, HOST.rawOf(element)] }, (isThrown, value) => {
    if (isThrown) throw new Failure("threw", shorten(String(value), 2000));
    return plain(value);
  });

/** @type {Set<string>} */
const injected = new Set();

/**
 * The engine runs an injected script again whenever the document parses another `<head>`.
 * @param {{ name: string }} script
 */
export const isFirstRun = ({ name }) => !injected.has(name) && injected.add(name).size > 0;
