// The scripts, style sheets and frames that an action adds. The proxy sees them too, but may hear of a
// fetch only after the page has gone quiet, and of its end before the page has run what came.

import { body, documentElement, head, isElement, listen, matches, queryAll } from "../core/dom.js";
import { hooks } from "../core/hooks.js";

const SUBRESOURCE = "script[src], link[rel~=stylesheet i][href]";

/** @type {Set<Element>} */
const unloaded = new Set();
/** @type {WeakSet<object>} */
const loaded = new WeakSet();
listen(document, "load", (event) => event.target && loaded.add(event.target), true);
/** @type {(() => void) | null} */
let onAllLoaded = null;
const observer = new MutationObserver((records) => {
  if (!hooks.isActionRunning()) return;
  for (let i = 0; i < records.length; i++) {
    const added = records[i].addedNodes;
    for (let k = 0; k < added.length; k++) {
      const node = added[k];
      if (isElement(node) && matches(node, SUBRESOURCE)) follow(node);
    }
  }
});

/** @param {Element} element */
function follow(element) {
  const finish = () => unloaded.delete(element) && unloaded.size === 0 && onAllLoaded?.();
  unloaded.add(element);
  listen(element, "load", finish);
  listen(element, "error", finish);
}

/**
 * Looks only where loaders put them, so that a large render costs nothing more.
 * @param {boolean} resumes The action goes on, and still wants those that it added before, and any new frame.
 */
export function watchSubresources(resumes) {
  if (!resumes) unloaded.clear();
  else for (const frame of queryAll(document, "iframe[src]")) if (!loaded.has(frame)) follow(frame);
  for (const parent of [documentElement(), head(), body()]) if (parent) observer.observe(parent, { childList: true });
}

export const stopWatchingSubresources = () => observer.disconnect();

const timingsOf = performance.getEntriesByName.bind(performance);

/**
 * An imported module has no element and no event, so only its timing shows that the page has it.
 * @param {string} url
 */
export const hasLoaded = (url) => timingsOf(url).length > 0;

export const areSubresourcesLoading = () => unloaded.size > 0;

/** @param {() => void} done */
export function whenSubresourcesLoad(done) {
  onAllLoaded = done;
}
