// Draws an `<svg xmlns="…">` that came from HTML, as most icons do. The engine's parser gives that attribute an empty
// prefix; it is then written twice into the picture's source, which does not parse. So it is taken off.

import { listen, nodeType, queryAll } from "../page/dom.js";
import { intercept, invoke, pristine } from "../page/realm.js";
import { pictureOf } from "./svg/space.js";
import { redraw } from "./svg-repaint.js";

const XMLNS = "http://www.w3.org/2000/xmlns/";

/** @param {any} root */
function mend(root) {
  if (!root || ![1, 9, 11].includes(nodeType(root))) return;
  for (const element of queryAll(root instanceof HTMLTemplateElement ? root.content : root, "[*|xmlns]")) {
    if (element.getAttributeNodeNS(XMLNS, "xmlns")?.prefix !== "") continue;
    element.removeAttributeNS(XMLNS, "xmlns");
    redraw(pictureOf(element) ?? element);
  }
}

/**
 * Runs a native way of parsing markup, and mends the place where that went.
 * @param {(receiver: any, result: any) => unknown} placeOf
 * @returns {(original: Function, receiver: any, args: any[]) => unknown}
 */
const parsing = (placeOf) => (original, receiver, args) => {
  const result = invoke(original, receiver, args);
  const markup = args.length > 1 && receiver instanceof Element ? args[1] : args[0];
  // Anything but a string is a `TrustedHTML`, or too rare to matter.
  if (typeof markup !== "string" || markup.includes("xmlns=")) pristine(() => mend(placeOf(receiver, result)));
  return result;
};

listen(document, "DOMContentLoaded", () => pristine(() => mend(document)), true);
for (const { prototype } of [Element, ShadowRoot]) {
  const { set } = /** @type {{ set: Function }} */ (Object.getOwnPropertyDescriptor(prototype, "innerHTML"));
  const mending = /** @type {() => void} */ (new Proxy(set, { apply: parsing((receiver) => receiver) }));
  Object.defineProperty(prototype, "innerHTML", { set: mending });
}
intercept(
  Element.prototype,
  "insertAdjacentHTML",
  parsing((element) => element.parentNode ?? element),
);
const mendResult = parsing((_, made) => made);
intercept(Range.prototype, "createContextualFragment", mendResult);
intercept(DOMParser.prototype, "parseFromString", mendResult);
