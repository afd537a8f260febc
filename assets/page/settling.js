// Waits, without sleeping, for a load or an action to have had its effect.

import { beginAction, currentAction, endAction, noteInput, onNextFrame, startTimer, stopTimer } from "./activity.js";
import { body, documentElement, firstChild, listen, now, readyState } from "./dom.js";
import { listenForDownloads } from "./downloads.js";
import { quote } from "./failure.js";
import { describe } from "./handles.js";
import { forget } from "./memo.js";
import { isAnythingMoving, LONGEST_MOTION, listenForMotion, mayStartMoving, watchChanges } from "./motion.js";
import { arePartsLoading, hasArrived, stopWatchingParts, watchParts, whenPartsHaveLoaded } from "./parts.js";
import { listenForPresses } from "./press-guard.js";
import { pristine } from "./realm.js";

/** @typedef {import("./activity.js").Action} Action */

/** Long enough for a debounced search; a toast that fades after seconds is not waited for. */
const AFTER_ACTION = { longestTimer: 500, budget: 1200 };
const AFTER_LOAD = { longestTimer: 30, budget: 330, patience: 1000 };
/** Some scripts are never fetched, and never say so. One that takes longer than this is the relay's to follow. */
const PART_PATIENCE = 300;
/** The engine keeps a document alive until its last timer is due, also a cancelled one, so waits are cut up. */
const TIMER_SLICE = 50;

let leaving = false;
let armedAt = 0;
/**
 * The first field that failed validation since the action began.
 * @type {HTMLInputElement | null}
 */
let invalid = null;
/** @type {(() => void) | null} */
let onProgress = null;
const load = beginAction(AFTER_LOAD.longestTimer, AFTER_LOAD.budget);

function noteLeaving() {
  leaving = true;
  currentAction()?.wake?.();
  onProgress?.();
}

/** @param {Event} event */
function noteInvalid(event) {
  invalid ??= /** @type {HTMLInputElement} */ (event.target);
}

async function stopFollowingLoad() {
  await until(AFTER_LOAD.patience);
  endAction(load);
}

function noteLoaded() {
  onProgress?.();
  stopFollowingLoad();
}

/** Done first, to come before the page's listeners, and again later, since `document.open` drops them all. */
function listenToPage() {
  listenForPresses();
  listenForMotion();
  listenForDownloads();
  listen(window, "beforeunload", noteLeaving, true);
  listen(window, "load", noteLoaded);
  listen(window, "invalid", noteInvalid, true);
  for (const type of ["pointerdown", "pointerup", "mousemove", "keydown", "keyup", "wheel"])
    listen(window, type, noteInput, { capture: true, passive: true });
}
listenToPage();

/**
 * Resolves when `subscribe` calls back, or after `patience` milliseconds.
 * @type {(patience: number, subscribe?: (done: () => void) => void) => Promise<void>}
 */
const until = (patience, subscribe) =>
  new Promise((resolve) => {
    const deadline = now() + patience;
    let timer = 0;
    /** @param {number} left */
    const wait = (left) => {
      timer = left > TIMER_SLICE ? startTimer(() => wait(deadline - now()), TIMER_SLICE) : startTimer(resolve, left);
    };
    wait(patience);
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
    if (leaving || action.open.size === 0 || now() >= deadline || currentAction() !== action) return;
    await until(deadline - now(), (done) => {
      action.wake = done;
    });
  }
}

/** @type {(action: Action, deadline: number) => Promise<void>} */
async function drainParts(action, deadline) {
  const loadedBy = now() + PART_PATIENCE;
  while (!leaving && arePartsLoading() && now() < loadedBy && now() < deadline) {
    await until(loadedBy - now(), (done) => {
      action.wake = done;
      whenPartsHaveLoaded(done);
    });
    await drain(action, deadline);
  }
}

/** @param {Action} action */
function conclude(action) {
  endAction(action);
  return pristine(() => ({
    leaving,
    pending: leaving ? [] : Array.from(action.open.values()).filter(Boolean).slice(0, 5),
  }));
}

/** Starts following what the next input causes, or with `resumes`, what the last one has yet to. */
export function arm({ resumes = false } = {}) {
  listenToPage();
  leaving = false;
  invalid = null;
  armedAt = now();
  beginAction(AFTER_ACTION.longestTimer, AFTER_ACTION.budget);
  watchChanges();
  watchParts(resumes);
}

/**
 * @param {number} patience
 * @param {boolean} needsFrame The change was not made by input, so no frame has shown it to the page's observers.
 * @param {string | null} fetched A part that the relay has passed on, and that may still be on its way here.
 */
export async function settle(patience, needsFrame, fetched) {
  const deadline = now() + patience;
  const action = currentAction() ?? beginAction(0, 0);
  const arrivedBy = now() + PART_PATIENCE;
  while (fetched && !leaving && !hasArrived(fetched) && now() < arrivedBy && now() < deadline) await nextFrame();
  if (needsFrame) await nextFrame();
  await drain(action, deadline);
  await drainParts(action, deadline);
  const mayMove = pristine(() => {
    stopWatchingParts();
    forget();
    return mayStartMoving();
  });
  if (!leaving && (mayMove || isAnythingMoving(armedAt))) {
    const stillBy = now() + LONGEST_MOTION;
    await nextFrame();
    do await nextFrame();
    while (!leaving && now() < stillBy && now() < deadline && isAnythingMoving(armedAt));
    await drain(action, deadline);
  }
  const refusal = pristine(
    () => invalid && `${describe(invalid)} is not valid: ${quote(invalid.validationMessage ?? "")}`,
  );
  invalid = null;
  return { ...conclude(action), refusal };
}

/**
 * Waits for the document to load, and then briefly for the requests that loading set off.
 * @param {number} patience
 */
export async function ready(patience) {
  if (currentAction() !== load && readyState() === "complete") leaving = false;
  if (readyState() !== "complete" && !leaving) {
    await until(patience, (done) => {
      onProgress = done;
    });
  }
  const loaded = readyState() === "complete";
  const root = body() ?? (readyState() === "loading" ? null : documentElement());
  const readable = loaded || (root !== null && firstChild(root) !== null);
  if (!loaded) return { leaving, pending: [], loaded, readable };
  await drain(load, now() + AFTER_LOAD.patience);
  const outcome = conclude(load);
  load.open.clear();
  return { ...outcome, loaded, readable };
}

const NativeObserver = MutationObserver;

/**
 * Resolves at the frame after the next change to the DOM. Styles and shadow roots change unseen,
 * so `patience` is short.
 * @param {number} patience
 */
export async function nextChange(patience) {
  /** @type {MutationObserver[]} */
  const observers = [];
  await until(patience, (done) => {
    observers[0] = new NativeObserver(done);
    observers[0].observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  });
  observers[0].disconnect();
  await nextFrame();
}
