// Transitions and animations that move things or fade them in.

import { computedStyle, isConnected, isElement, listen, now, propertyOf } from "../core/dom.js";
import { onReport } from "../core/hooks.js";
import { css } from "../core/memo.js";
import { MAX_MOTION_TIME } from "../core/timers.js";

const COLOR_PROPERTIES = /color|background|shadow|border|outline|fill|stroke|filter|decoration/;
const MAX_CHANGED = 40;

/**
 * When each moving element set out.
 * @type {Map<EventTarget | null, number>}
 */
const moving = new Map();
/** @type {Set<Element>} */
const changed = new Set();
const observer = new MutationObserver(recordChanges);

/** @param {MutationRecord[]} records */
function recordChanges(records) {
  for (let i = 0; i < records.length && changed.size < MAX_CHANGED; i++) {
    const node = records[i].type === "attributes" ? records[i].target : records[i].addedNodes[0];
    if (node && isElement(node)) changed.add(node);
  }
}

/** @param {AnimationEvent} event */
const isEndless = ({ target, pseudoElement }) =>
  propertyOf(computedStyle(/** @type {Element} */ (target), pseudoElement), "animation-iteration-count") === "infinite";

/** @param {TransitionEvent & AnimationEvent} event */
function recordMotion(event) {
  if (event.propertyName && COLOR_PROPERTIES.test(event.propertyName)) return;
  // A blinking cursor or a spinner never ends.
  if (event.type === "animationstart" && isEndless(event)) return;
  if (event.type !== "transitionrun" && event.type !== "animationstart") moving.delete(event.target);
  else if (moving.size < MAX_CHANGED || !isAnythingMoving(0)) moving.set(event.target, now());
}

export function listenForMotion() {
  for (const type of [
    "transitionrun",
    "transitionend",
    "transitioncancel",
    "animationstart",
    "animationend",
    "animationcancel",
  ])
    listen(window, type, recordMotion, true);
}

onReport("moving", (element) => moving.size < MAX_CHANGED && moving.set(element, now()));
onReport("still", (element) => moving.delete(element));

/**
 * Whether a motion that began after `since` is still under way.
 * @param {number} since
 */
export function isAnythingMoving(since) {
  let found = false;
  moving.forEach((began, target) => {
    if (now() - began > MAX_MOTION_TIME || !isConnected(/** @type {Node} */ (target))) moving.delete(target);
    else found ||= began >= since;
  });
  return found;
}

export function watchChanges() {
  changed.clear();
  observer.observe(document, { subtree: true, childList: true, attributeFilter: ["class", "style", "open", "hidden"] });
}

/** Whether an element that changed since `watchChanges` is styled to move, which starts only at the next frame. */
export function mayStartMoving() {
  recordChanges(observer.takeRecords());
  observer.disconnect();
  const elements = Array.from(changed).flatMap((element) =>
    element.firstElementChild ? [element, element.firstElementChild] : [element],
  );
  changed.clear();
  return elements.some((element) => {
    if (!isConnected(element)) return false;
    const animates =
      css(element, "animation-name") !== "none" && css(element, "animation-iteration-count") !== "infinite";
    return (
      animates ||
      (/[1-9]/.test(css(element, "transition-duration")) &&
        css(element, "transition-property")
          .split(",")
          .some((property) => !COLOR_PROPERTIES.test(property)))
    );
  });
}
