// SpiderMonkey's stack traces in the forms that clients of the DevTools protocol parse.

/** The address that the browser's own scripts run under. */
const OWN_SCRIPTS = ["", "hermes-browser"];

/** @param {unknown} stack */
export function callFramesOf(stack) {
  const frames = typeof stack === "string" ? stack.matchAll(/^(?:.*\*)?(.*?)@(.*):(\d+):(\d+)$/gm) : [];
  return Array.from(frames, ([, functionName, source, line, column]) => ({
    functionName,
    scriptId: "0",
    // Code that was given to `eval` has no address of its own.
    url: / line \d+ > /.test(source) ? "<anonymous>" : source,
    lineNumber: Number(line) - 1,
    columnNumber: Number(column) - 1,
  })).filter(({ url }) => !OWN_SCRIPTS.includes(url));
}

/** The lines that V8 writes under an error's message. */
export const v8Stack = (/** @type {unknown} */ stack) =>
  callFramesOf(stack)
    .map(({ functionName, url, lineNumber, columnNumber }) => {
      const source = `${url}:${lineNumber + 1}:${columnNumber + 1}`;
      return `\n    at ${functionName ? `${functionName} (${source})` : source}`;
    })
    .join("");
