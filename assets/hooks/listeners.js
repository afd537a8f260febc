// Notices the press listeners, script animations and file pickers that the DOM does not show.

import { inputType, listen } from "../page/core/dom.js";
import { intercept, invoke, withSavedMethods } from "../page/core/intercept.js";
import { report } from "./signals.js";

/** @type {WeakSet<object>} */
const listening = withSavedMethods(WeakSet)();
/** @type {Set<string>} */
const presses = withSavedMethods(Set)();
for (const type of ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"]) presses.add(type);

intercept(EventTarget.prototype, "addEventListener", (original, target, args) => {
  const result = invoke(original, target, args);
  if (target && presses.has(args[0])) listening.add(target);
  return result;
});

/** @param {Element} element */
export const hasPressListener = (element) => listening.has(element);

intercept(Element.prototype, "animate", (original, element, args) => {
  const animation = invoke(original, element, args);
  if (animation.effect.getComputedTiming().endTime === Infinity) return animation;
  report("moving", element);
  // Frameworks start the next animation as one ends.
  const isRunning = (/** @type {Animation} */ each) => each.playState === "running";
  const end = () => element.getAnimations().some(isRunning) || report("still", element);
  listen(animation, "finish", end);
  listen(animation, "cancel", end);
  return animation;
});

// An input that a button makes and clicks may never be in the document, where its events could be heard.
intercept(HTMLElement.prototype, "click", (original, element, args) => {
  if (element && inputType(element) === "file") report("picker", element);
  return invoke(original, element, args);
});
