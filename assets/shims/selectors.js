// Pseudo-classes that the engine parses but matches wrongly, rewritten in the selectors that scripts pass.

import { intercept, invoke } from "../page/core/intercept.js";

/** @type {[string, string][]} */
const rewrites = [];

/** @param {unknown} selector */
function rewritten(selector) {
  if (typeof selector !== "string" || !selector.includes(":")) return selector;
  // Quoted strings and escapes are matched first, to be passed over.
  return rewrites.reduce(
    (text, [name, meaning]) =>
      text.includes(name)
        ? text.replace(/"[^"]*"|'[^']*'|\\.|:+[\w-]+/g, (token) => (token === name ? meaning : token))
        : text,
    selector,
  );
}

/** @type {(name: string, meaning: string) => void} */
export function redefinePseudoClass(name, meaning) {
  if (rewrites.some(([known]) => known === name) || rewrites.push([name, meaning]) > 1) return;
  for (const { prototype } of [Element, Document, DocumentFragment]) {
    for (const method of ["matches", "closest", "querySelector", "querySelectorAll"]) {
      intercept(prototype, method, (original, receiver, args) => {
        if (args.length > 0) args[0] = rewritten(args[0]);
        return invoke(original, receiver, args);
      });
    }
  }
}
