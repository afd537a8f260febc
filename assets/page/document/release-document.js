// Lets the engine free a document once it has been left. Two things would keep it, with all of its memory.

import { listen, nextSibling, onTrusted, parentNode, queryAll } from "../core/dom.js";
import { hooks } from "../core/hooks.js";
import { allRoots } from "../core/tree.js";

// The first is a distant timer, such as a refresh's.
listen(document, "DOMContentLoaded", () => {
  if (queryAll(document, "meta[http-equiv=refresh i]").length > 0) hooks.keepTimerNear();
});

// The second is a frame that another process shows, for good. So those are taken out, and put back on a return.
/** @type {{ frame: Node, parent: Node | null, before: Node | null }[]} */
let removedFrames = [];
let isLeaving = false;
const { origin } = window.location;

/** @type {(root: Document | ShadowRoot) => HTMLIFrameElement[]} */
const foreignFrames = (root) =>
  /** @type {HTMLIFrameElement[]} */ (queryAll(root, "iframe")).flatMap((frame) => {
    const isForeign = frame.src.startsWith("http") && !frame.src.startsWith(`${origin}/`);
    return frame.contentDocument && !isForeign ? foreignFrames(frame.contentDocument) : [frame];
  });

onTrusted("pagehide", () => {
  isLeaving = true;
});

// It follows `pagehide`, in which the page may still speak to its frames.
listen(document, "visibilitychange", () => {
  if (!isLeaving) return;
  isLeaving = false;
  removedFrames = allRoots()
    .flatMap(foreignFrames)
    .map((frame) => {
      const place = { frame, parent: parentNode(frame), before: nextSibling(frame) };
      frame.remove();
      return place;
    });
});

onTrusted("pageshow", () => {
  for (const { frame, parent, before } of removedFrames.splice(0).reverse()) {
    parent?.insertBefore(frame, before && parentNode(before) === parent ? before : null);
  }
});
