// Transitions and animations that move things or fade them in.

import { isConnected, isElement, listen, now } from "../core/dom.js";
import { css } from "../core/memo.js";
import { bindNativeMethods, intercept, invoke } from "../core/realm.js";

/** A motion is waited for no longer than this. */
export const MAX_MOTION_TIME = 700;
const COLOR_PROPERTIES = /color|background|shadow|border|outline|fill|stroke|filter|decoration/;
const MAX_CHANGED = 40;

const readStyle = window.getComputedStyle.bind(window);

/**
 * When each moving element set out.
 * @type {Map<EventTarget | null, number>}
 */
const moving = bindNativeMethods(new Map());
/** @type {Set<Element>} */
const changed = bindNativeMethods(new Set());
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
  readStyle(/** @type {Element} */ (target), pseudoElement).animationIterationCount === "infinite";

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
  intercept(Element.prototype, "animate", (original, element, args) => {
    const animation = invoke(original, element, args);
    if (moving.size >= MAX_CHANGED || animation.effect.getComputedTiming().endTime === Infinity) return animation;
    moving.set(element, now());
    // Frameworks start the next animation as one ends.
    const isRunning = (/** @type {Animation} */ each) => each.playState === "running";
    const end = () => element.getAnimations().some(isRunning) || moving.delete(element);
    for (const type of ["finish", "cancel"]) listen(animation, type, end);
    return animation;
  });
}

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
