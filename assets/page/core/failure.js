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

/** @type {(text: string, limit: number) => string} */
export const shorten = (text, limit) => (text.length > limit ? `${text.slice(0, limit)}…` : text);

/**
 * A page's words as one short quoted line.
 * @param {string} text
 */
export const quote = (text) => JSON.stringify(shorten(text, 80));
