// Waits, without sleeping, for a load or an action to have had its effect.

import { describe } from "../a11y/handles.js";
import { body, documentElement, firstChild, listen, now, readyState } from "../core/dom.js";
import { quote } from "../core/failure.js";
import { hooks } from "../core/hooks.js";
import { clearCache } from "../core/memo.js";
import { MAX_MOTION_TIME, onNextFrame, startTimer, stopTimer } from "../core/timers.js";
import { listenForPresses } from "../input/press-guard.js";
import { awaitsFirstContent } from "./first-content.js";
import { listenForErrors, takeMessages, watchMessages } from "./messages.js";
import { isAnythingMoving, listenForMotion, mayStartMoving, watchChanges } from "./motion.js";
import {
  areSubresourcesLoading,
  hasLoaded,
  stopWatchingSubresources,
  watchSubresources,
  whenSubresourcesLoad,
} from "./subresources.js";

/** @typedef {import("../../hooks/activity.js").Action} Action */

const { beginAction, currentAction, endAction, openCount, whenIdle } = hooks;

/** Long enough for a debounced search; a toast that fades after seconds is not waited for. */
const AFTER_ACTION = { longestTimer: 500, budget: 1200 };
const AFTER_LOAD = { longestTimer: 30, budget: 330, timeout: 1000 };
/** Some scripts are never fetched, and never say so. One that takes longer than this is the proxy's to follow. */
const SUBRESOURCE_TIMEOUT = 300;
/** The engine keeps a document alive until its last timer is due, also a cancelled one, so waits are cut up. */
const TIMER_SLICE = 50;
const FIRST_CONTENT_TIMEOUT = 2500;
const SHORT_TIMERS_TIMEOUT = 100;

let leaving = false;
let trackingSince = 0;
/**
 * The first field that failed validation since the action began.
 * @type {HTMLInputElement | null}
 */
let invalid = null;
/** @type {(() => void) | null} */
let onProgress = null;
const load = beginAction(AFTER_LOAD.longestTimer, AFTER_LOAD.budget);

function recordLeaving() {
  leaving = true;
  hooks.wake();
  onProgress?.();
}

const recordInput = () => hooks.recordInput();

/** @param {Event} event */
function recordInvalid(event) {
  invalid ??= /** @type {HTMLInputElement} */ (event.target);
}

async function stopFollowingLoad() {
  await until(AFTER_LOAD.timeout);
  endAction(load);
}

let hasFiredLoad = false;
/** Between a response's head and its first bytes, Servo's document is empty and says that it is complete. */
export const isLoaded = () => readyState() === "complete" && (hasFiredLoad || documentElement() !== null);

function recordLoaded() {
  hasFiredLoad = true;
  onProgress?.();
  stopFollowingLoad();
}

/** Done first, to come before the page's listeners, and again later, since `document.open` drops them all. */
function listenToPage() {
  listenForPresses();
  listenForMotion();
  hooks.listenForDownloads();
  listenForErrors();
  listen(window, "beforeunload", recordLeaving, true);
  listen(window, "load", recordLoaded);
  listen(window, "invalid", recordInvalid, true);
  for (const type of ["pointerdown", "pointerup", "mousemove", "keydown", "keyup", "wheel"])
    listen(window, type, recordInput, { capture: true, passive: true });
}
listenToPage();

/**
 * Resolves when `subscribe` calls back, or after `timeout` milliseconds.
 * @type {(timeout: number, subscribe?: (done: () => void) => void) => Promise<void>}
 */
const until = (timeout, subscribe) =>
  new Promise((resolve) => {
    const deadline = now() + timeout;
    let timer = 0;
    /** @param {number} left */
    const wait = (left) => {
      timer = startTimer(
        () => {
          if (left > TIMER_SLICE) wait(deadline - now());
          else resolve();
        },
        Math.min(left, TIMER_SLICE),
      );
    };
    wait(timeout);
    subscribe?.(() => {
      stopTimer(timer);
      resolve();
    });
  });

/** A frame may never come, as in a document that still waits for its styles. */
export const nextFrame = () => until(100, (done) => onNextFrame(done));

/** @type {(action: Action, deadline: number) => Promise<void>} */
async function drain(action, deadline) {
  for (;;) {
    // Two turns of the event loop let a framework's scheduler render and run its effects.
    await until(0);
    await until(0);
    if (leaving || openCount(action) === 0 || now() >= deadline || currentAction() !== action) return;
    await until(deadline - now(), (done) => whenIdle(action, done));
  }
}

/** @type {(action: Action, deadline: number) => Promise<void>} */
async function drainSubresources(action, deadline) {
  const loadedBy = now() + SUBRESOURCE_TIMEOUT;
  while (!leaving && areSubresourcesLoading() && now() < loadedBy && now() < deadline) {
    await until(loadedBy - now(), (done) => {
      whenIdle(action, done);
      whenSubresourcesLoad(done);
    });
    await drain(action, deadline);
  }
}

/** @param {Action} action */
function conclude(action) {
  endAction(action);
  return { leaving, pending: leaving ? [] : hooks.openUrls(action).split("\n").filter(Boolean).slice(0, 5) };
}

/** Starts following what the next input causes, or with `resumes`, what the last one has yet to. */
export function startTracking({ resumes = false } = {}) {
  listenToPage();
  leaving = false;
  invalid = null;
  trackingSince = now();
  beginAction(AFTER_ACTION.longestTimer, AFTER_ACTION.budget);
  watchChanges();
  watchMessages();
  watchSubresources(resumes);
}

/**
 * @param {number} timeout
 * @param {boolean} needsFrame The change was not made by input, so no frame has shown it to the page's observers.
 * @param {string | null} fetched A subresource that the proxy has passed on, and that may still be on its way here.
 */
export async function settle(timeout, needsFrame, fetched) {
  const deadline = now() + timeout;
  const action = currentAction() ?? beginAction(0, 0);
  const arrivedBy = now() + SUBRESOURCE_TIMEOUT;
  while (fetched && !leaving && !hasLoaded(fetched) && now() < arrivedBy && now() < deadline) await nextFrame();
  if (needsFrame) await nextFrame();
  await drain(action, deadline);
  await drainSubresources(action, deadline);
  stopWatchingSubresources();
  clearCache();
  const mayMove = mayStartMoving();
  if (!leaving && (mayMove || isAnythingMoving(trackingSince))) {
    const stillBy = now() + MAX_MOTION_TIME;
    await nextFrame();
    do await nextFrame();
    while (!leaving && now() < stillBy && now() < deadline && isAnythingMoving(trackingSince));
    await drain(action, deadline);
  }
  clearCache();
  const refusal = invalid && `${describe(invalid)} is not valid: ${quote(invalid.validationMessage ?? "")}`;
  invalid = null;
  return { ...conclude(action), ...takeMessages(), refusal };
}

/**
 * Waits for the document to load, and then briefly for the requests that loading set off.
 * @param {number} timeout
 */
export async function ready(timeout) {
  if (currentAction() !== load && isLoaded()) leaving = false;
  if (!isLoaded() && !leaving) {
    await until(timeout, (done) => {
      onProgress = done;
    });
  }
  const loaded = isLoaded();
  const root = body() ?? (readyState() === "loading" ? null : documentElement());
  const readable = loaded || (root !== null && firstChild(root) !== null);
  if (!loaded) return { leaving, pending: [], loaded, readable, blank: false };
  await drain(load, now() + AFTER_LOAD.timeout);
  const outcome = conclude(load);
  hooks.forgetOpen(load);
  const contentBy = now() + Math.min(timeout, FIRST_CONTENT_TIMEOUT);
  let blank = awaitsFirstContent();
  while (blank && !leaving && now() < contentBy) {
    await nextChange(TIMER_SLICE);
    blank = awaitsFirstContent();
  }
  return { ...outcome, leaving, loaded, readable, blank };
}

/** Waits for the short timers that a handler has set: to move the selection on focus, or to throttle a drag. */
export async function afterShortTimers() {
  const action = currentAction();
  if (action) await drain(action, now() + SHORT_TIMERS_TIMEOUT);
}

/**
 * Resolves at the frame after the next change to the DOM. Styles and shadow roots change unseen,
 * so `timeout` is short.
 * @param {number} timeout
 */
export async function nextChange(timeout) {
  /** @type {MutationObserver[]} */
  const observers = [];
  await until(timeout, (done) => {
    observers[0] = new MutationObserver(done);
    observers[0].observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  });
  observers[0].disconnect();
  await nextFrame();
}
