// Checks that a press lands on the element it was aimed at, and stops it if the page has moved
// something else under the pointer in the meantime.

import { listen, pathOf } from "../core/dom.js";
import { startTimer, stopTimer } from "../core/timers.js";
import { seenFromWindow } from "../core/tree.js";

/** @typedef {"hit" | "missed" | "unseen"} Verdict */

/** A caller that went away must not leave a user's clicks guarded. */
const LIFETIME = 3000;

/** @type {{ surface: Element, verdict: Verdict, hovered: boolean, expiry: number } | null} */
let guard = null;

/** @param {MouseEvent} event */
function inspect(event) {
  if (!guard || !event.isTrusted) return;
  const path = pathOf(event);
  let onTarget = false;
  for (let i = 0; i < path.length; i++) onTarget ||= path[i] === guard.surface;
  if (event.type === "mousemove") {
    guard.hovered = onTarget;
    return;
  }
  if (guard.verdict === "unseen") guard.verdict = onTarget ? "hit" : "missed";
  if (guard.verdict === "missed") {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

/** @param {Element} surface */
export function guardPress(surface) {
  endPressGuard();
  guard = {
    surface: seenFromWindow(surface),
    verdict: "unseen",
    hovered: false,
    expiry: startTimer(() => guard?.verdict === "hit" || endPressGuard(), LIFETIME),
  };
}

export const isHovered = () => guard?.hovered ?? false;

/** @returns {Verdict | null} */
export function endPressGuard() {
  const verdict = guard?.verdict ?? null;
  if (guard) stopTimer(guard.expiry);
  guard = null;
  return verdict;
}

export function listenForPresses() {
  for (const type of [
    "mousemove",
    "pointerdown",
    "mousedown",
    "pointerup",
    "mouseup",
    "click",
    "dblclick",
    "contextmenu",
  ])
    listen(window, type, inspect, true);
}
