// Lets the engine free a document once it has been left. Two things would keep it, with all of its memory.

import { listen, nextSibling, onTrusted, parentNode, queryAll } from "../core/dom.js";
import { intercept, invoke, withNativeBuiltins } from "../core/realm.js";
import { startTimer } from "../core/timers.js";
import { allRoots } from "../core/tree.js";

// The first is its earliest timer, until that is due. So a distant one is never let be the earliest.
const NEAR = 3000;
let isTicking = false;

function tick() {
  isTicking = true;
  startTimer(tick, NEAR);
}

for (const name of ["setTimeout", "setInterval"]) {
  intercept(window, name, (original, receiver, args) => {
    if (!isTicking && +args[1] > NEAR) tick();
    return invoke(original, receiver, args);
  });
}
listen(document, "DOMContentLoaded", () => {
  if (!isTicking && withNativeBuiltins(() => queryAll(document, "meta[http-equiv=refresh i]").length > 0)) tick();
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
  withNativeBuiltins(() => {
    removedFrames = allRoots()
      .flatMap(foreignFrames)
      .map((frame) => {
        const place = { frame, parent: parentNode(frame), before: nextSibling(frame) };
        frame.remove();
        return place;
      });
  });
});

onTrusted("pageshow", () =>
  withNativeBuiltins(() => {
    for (const { frame, parent, before } of removedFrames.splice(0).reverse()) {
      parent?.insertBefore(frame, before && parentNode(before) === parent ? before : null);
    }
  }),
);
