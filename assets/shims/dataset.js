// `dataset` on SVG and MathML elements. The engine has no interface for the latter, so it goes on `Element`.

import { defineMissing } from "../page/core/define.js";

/** @param {string | symbol} key */
const attributeFor = (key) => `data-${String(key).replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;

/** @param {string} attribute */
const keyFor = (attribute) => attribute.slice("data-".length).replace(/-([a-z])/g, (_, letter) => letter.toUpperCase());

defineMissing("dataset" in SVGElement.prototype ? {} : Element.prototype, {
  get dataset() {
    const element = /** @type {Element} */ (/** @type {unknown} */ (this));
    /** @param {string | symbol} key */
    const read = (key) =>
      typeof key === "string" ? (element.getAttribute(attributeFor(key)) ?? undefined) : undefined;
    return new Proxy(
      {},
      {
        get: (_, key) => read(key),
        has: (_, key) => read(key) !== undefined,
        set(_, key, value) {
          element.setAttribute(attributeFor(key), String(value));
          return true;
        },
        deleteProperty(_, key) {
          element.removeAttribute(attributeFor(key));
          return true;
        },
        ownKeys: () =>
          element
            .getAttributeNames()
            .filter((name) => name.startsWith("data-"))
            .map(keyFor),
        getOwnPropertyDescriptor: (_, key) =>
          read(key) === undefined
            ? undefined
            : { value: read(key), writable: true, enumerable: true, configurable: true },
      },
    );
  },
});
