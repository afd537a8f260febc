import { conceal } from "./secrets.js";

/** An outcome that the caller reports under one of the catalog's error codes. */
export class Failure {
  /**
   * @param {import("../protocol.d.ts").FailureCode} code
   * @param {string} message
   */
  constructor(code, message) {
    this.code = code;
    this.message = message;
  }
}

/**
 * Secrets go first, since nothing could tell the start of one after the cut.
 * @type {(text: string, limit: number) => string}
 */
export function shorten(text, limit) {
  const concealed = conceal(text);
  return concealed.length > limit ? `${concealed.slice(0, limit)}…` : concealed;
}

/**
 * A page's words as one short quoted line.
 * @param {string} text
 */
export const quote = (text) => JSON.stringify(shorten(text, 80));
