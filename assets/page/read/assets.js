// What a document has asked for besides itself.

import { computedStyle, documentElement, propertyOf, queryAll, tagOf } from "../core/dom.js";
import { allRoots } from "../core/tree.js";
import { eachRendered } from "./readers.js";

const KINDS = { script: "script", iframe: "frame", video: "media", audio: "media", source: "media" };

export function assets() {
  /** @type {{ url: string, kind: string, loaded: boolean | null }[]} */
  const found = [];
  const selector = "img,script[src],iframe[src],video[src],audio[src],source[src],link[href]";
  for (const element of allRoots().flatMap((root) => queryAll(root, selector))) {
    if (element instanceof HTMLImageElement) {
      found.push({
        url: element.currentSrc || element.src,
        kind: "image",
        loaded: element.complete && element.naturalWidth > 0,
      });
    } else if (element instanceof HTMLLinkElement) {
      const kind =
        ["stylesheet", "icon"].find((rel) => element.relList.contains(rel)) ??
        (element.getAttribute("as") === "font" && "font");
      if (kind) found.push({ url: element.href, kind, loaded: element.sheet ? true : null });
    } else {
      const tag = /** @type {keyof KINDS} */ (tagOf(element));
      const { src } = /** @type {HTMLScriptElement} */ (element);
      found.push({ url: src, kind: KINDS[tag], loaded: null });
    }
  }
  const root = documentElement();
  if (root) {
    eachRendered(root, (element) => {
      for (const [, url] of propertyOf(computedStyle(element), "background-image").matchAll(/url\("([^"]+)"\)/g))
        found.push({ url, kind: "background", loaded: null });
    });
  }
  return found.filter(({ url }) => url);
}
