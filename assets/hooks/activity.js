// Follows what an action sets off: its requests, its short timers, and theirs in turn. Work that
// was already running is told apart by descent, so a page that polls does not hold an action up.
//
// The hooks run amid the page's own code, so they use nothing that the page can have replaced.

import { listen, now } from "../page/core/dom.js";
import { intercept, invoke, uncurry, withSavedMethods } from "../page/core/intercept.js";
import { MAX_MOTION_TIME, startTimer } from "../page/core/timers.js";

/**
 * @typedef {object} Action
 * @property {Map<unknown, string>} open What it still waits for: a request's URL, or "" for a timer or for storage.
 * @property {number} longestTimer
 * @property {number} budget The most delay that one chain of callbacks may add up to.
 * @property {(() => void) | null} wake
 */
/** @typedef {{ action: Action, spent: number }} Cause */

/** What a step costs its chain at the least, so that no endless chain is followed for long. */
const COST = { timer: 20, request: 100, frame: 250 };
const SLOWEST_ANIMATION_STEP = 35;

const then = uncurry(Promise.prototype.then);
const newMap = withSavedMethods(Map);

/** @type {Action | null} */
let action = null;
/**
 * Why the running code runs: a cause, `null` for work older than the action, or `undefined` where
 * no hook has said, which counts as the action's own.
 * @type {Cause | null | undefined}
 */
let context;
let contextExpires = false;
let lastCallback = -Infinity;

/** @type {(longestTimer: number, budget: number) => Action} */
export function beginAction(longestTimer, budget) {
  action?.wake?.();
  action = { open: newMap(), longestTimer, budget, wake: null };
  context = undefined;
  return action;
}

/** @param {Action} ended */
export function endAction(ended) {
  if (action === ended) action = null;
}

export const currentAction = () => action;

/** @param {Action} of */
export const openCount = (of) => of.open.size;

/**
 * The URLs that the action still waits for, each on a line.
 * @param {Action} of
 */
export function openUrls(of) {
  let lines = "";
  of.open.forEach((url) => {
    lines += url && `${url}\n`;
  });
  return lines;
}

/** @param {Action} of */
export const forgetOpen = (of) => of.open.clear();

/** @type {(of: Action, wake: () => void) => void} */
export function whenIdle(of, wake) {
  of.wake = wake;
}

export const wake = () => action?.wake?.();

/** @param {number} budget */
export function limitBudget(budget) {
  if (action && action.budget > budget) action.budget = budget;
}

/** Whether the running code follows from the action, and not from older work. */
export const isActionRunning = () => descend(0) !== null;

/** Whether a timer or an animation callback has just run, and so something may be moving. */
export const isScriptBusy = () => now() - lastCallback < 100;

/**
 * The cause of something being started now, if it is to be followed.
 * @param {number} cost
 * @returns {Cause | null}
 */
function descend(cost) {
  if (!action || context === null) return null;
  const spent = (context?.spent ?? 0) + cost;
  return spent <= action.budget ? { action, spent } : null;
}

/**
 * Marks the running task, with the promise jobs after it, as following from `cause`.
 * @param {Cause | null} cause
 */
function enter(cause) {
  if (!action) return;
  context = cause?.action === action ? cause : null;
  if (contextExpires) return;
  contextExpires = true;
  startTimer(() => {
    contextExpires = false;
    context = undefined;
  }, 0);
}

/** @type {(owner: Action | null | undefined, key: unknown) => void} */
function close(owner, key) {
  if (owner?.open.delete(key) && owner.open.size === 0) owner.wake?.();
}

/** @type {(name: string, kind: string, costOf: (delay: number) => number) => void} */
function followCallbacks(name, kind, costOf) {
  intercept(window, name, (original, receiver, args) => {
    const callback = args[0];
    if (typeof callback !== "function") return invoke(original, receiver, args);
    const cause = descend(costOf(+args[1] || 0));
    /** @type {(this: unknown, ...given: unknown[]) => unknown} */
    args[0] = function followed(...given) {
      lastCallback = now();
      enter(cause);
      close(cause?.action, kind + id);
      return invoke(callback, this, given);
    };
    const id = invoke(original, receiver, args);
    cause?.action.open.set(kind + id, "");
    return id;
  });
}

followCallbacks("setTimeout", "timer", (delay) =>
  delay > (action?.longestTimer ?? 0) ? Infinity : delay + COST.timer,
);
followCallbacks("requestAnimationFrame", "frame", () => COST.frame);

// A fast interval is a scripted animation, such as jQuery's. It is followed until it is cleared, or proves endless.
intercept(window, "setInterval", (original, receiver, args) => {
  const callback = args[0];
  if (typeof callback !== "function") return invoke(original, receiver, args);
  const isFast = (+args[1] || 0) <= SLOWEST_ANIMATION_STEP;
  let cause = descend(isFast ? MAX_MOTION_TIME : Infinity);
  const began = now();
  /** @type {(this: unknown, ...given: unknown[]) => unknown} */
  args[0] = function followed(...given) {
    lastCallback = now();
    if (cause && lastCallback - began > MAX_MOTION_TIME) {
      close(cause.action, `timer${id}`);
      cause = null;
    }
    enter(cause);
    return invoke(callback, this, given);
  };
  const id = invoke(original, receiver, args);
  cause?.action.open.set(`timer${id}`, "");
  return id;
});
for (const [name, kind] of [
  ["clearTimeout", "timer"],
  ["clearInterval", "timer"],
  ["cancelAnimationFrame", "frame"],
]) {
  intercept(window, name, (original, receiver, args) => {
    if (typeof args[0] === "number") close(action, kind + args[0]);
    return invoke(original, receiver, args);
  });
}

/** @type {(owner: object, name: string, cost: number, urlOf: (receiver: any, args: any[]) => unknown) => void} */
function followPromises(owner, name, cost, urlOf) {
  intercept(owner, name, (original, receiver, args) => {
    const promise = invoke(original, receiver, args);
    const cause = descend(cost);
    const url = cause && urlOf(receiver, args);
    cause?.action.open.set(promise, typeof url === "string" && url ? url : "a request");
    const arrive = () => {
      enter(cause);
      close(cause?.action, promise);
    };
    return then(
      promise,
      (/** @type {unknown} */ value) => {
        arrive();
        return value;
      },
      (/** @type {unknown} */ error) => {
        arrive();
        throw error;
      },
    );
  });
}

followPromises(window, "fetch", COST.request, (_, args) => args[0]?.url ?? args[0]?.href ?? args[0]);
for (const name of ["arrayBuffer", "blob", "bytes", "formData", "json", "text"])
  followPromises(Response.prototype, name, 0, (response) => response.url);
for (const name of ["arrayBuffer", "text"]) followPromises(Blob.prototype, name, 0, () => "a file");

/** @type {WeakMap<XMLHttpRequest, { url: string, cause: Cause | null }>} */
const xhrs = withSavedMethods(WeakMap)();

intercept(XMLHttpRequest.prototype, "open", (original, xhr, args) => {
  if (!xhrs.has(xhr)) {
    listen(xhr, "readystatechange", () => xhr.readyState > 1 && enter(xhrs.get(xhr)?.cause ?? null), true);
    listen(xhr, "loadend", () => close(xhrs.get(xhr)?.cause?.action, xhr));
  }
  close(action, xhr);
  xhrs.set(xhr, { url: `${args[1]}`, cause: null });
  return invoke(original, xhr, args);
});

intercept(XMLHttpRequest.prototype, "send", (original, xhr, args) => {
  const request = xhrs.get(xhr);
  if (request) request.cause = descend(COST.request);
  const result = invoke(original, xhr, args);
  if (xhr.readyState !== 4) request?.cause?.action.open.set(xhr, request.url);
  return result;
});

/** @type {(owner: object, name: string, endings: string[]) => void} */
function followUntilEvent(owner, name, endings) {
  intercept(owner, name, (original, receiver, args) => {
    const target = invoke(original, receiver, args);
    const cause = descend(COST.timer);
    cause?.action.open.set(target, "");
    const end = () => {
      enter(cause);
      close(cause?.action, target);
    };
    for (let i = 0; i < endings.length; i++) listen(target, endings[i], end);
    return target;
  });
}

// An application that keeps its data in the browser shows a change once it is stored.
followUntilEvent(IDBFactory.prototype, "open", ["success", "error", "blocked"]);
followUntilEvent(IDBDatabase.prototype, "transaction", ["complete", "abort"]);

/** Input belongs to the action, whatever ran just before it. */
export function recordInput() {
  context = undefined;
}
