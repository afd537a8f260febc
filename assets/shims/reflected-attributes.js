// Properties that only mirror an attribute. Editors set them on their fields, and libraries test for them.

import { defineMissing } from "../page/core/define.js";
import { attribute, hasAttribute } from "../page/core/dom.js";

/** @type {[{ prototype: Element }, string[]][]} */
const TEXTS = [
  [HTMLElement, ["autocapitalize", "enterKeyHint", "inputMode"]],
  [HTMLIFrameElement, ["allow", "scrolling"]],
  [HTMLImageElement, ["decoding", "fetchPriority"]],
];

for (const [{ prototype }, names] of TEXTS) {
  for (const name of names) {
    defineMissing(prototype, {
      get [name]() {
        return attribute(/** @type {any} */ (this), name.toLowerCase()) ?? "";
      },
      set [name](/** @type {string} */ value) {
        this.setAttribute(name.toLowerCase(), value);
      },
    });
  }
}

defineMissing(HTMLElement.prototype, {
  get spellcheck() {
    const stated = /** @type {Element} */ (/** @type {unknown} */ (this)).closest("[spellcheck]");
    return !stated || attribute(stated, "spellcheck") !== "false";
  },
  set spellcheck(value) {
    this.setAttribute("spellcheck", String(Boolean(value)));
  },
});

defineMissing(HTMLVideoElement.prototype, {
  get playsInline() {
    return hasAttribute(/** @type {any} */ (this), "playsinline");
  },
  set playsInline(value) {
    this.toggleAttribute("playsinline", Boolean(value));
  },
});
