// What a page says in passing during an action: uncaught errors, and alerts that are gone by its end.

import { isRendered } from "../a11y/visibility.js";
import { closest, isConnected, isElement, listen, queryAll } from "../core/dom.js";
import { shorten } from "../core/failure.js";
import { hooks } from "../core/hooks.js";
import { clearCache } from "../core/memo.js";
import { startTimer } from "../core/timers.js";
import { textRows } from "../read/readers.js";

const REGIONS =
  "[role=alert],[role=status]:not([aria-live=off]),[aria-live=assertive],[aria-live=polite],.toast,.snackbar";
const IS_PROGRESS = /(…|\.\.\.)$/;
const MAX_EACH = 5;
const MAX_CHARS = 300;
const MAX_RECORDS = 100;
/** A toast fades in, so it is read again until it can be seen. */
const READ_EVERY = 50;

let isWatching = false;
/** @type {string[]} */
let errors = [];
/**
 * The regions that have changed, each with the texts that it has shown.
 * @type {Map<Element, Set<string>>}
 */
const regions = new Map();
const observer = new MutationObserver(findRegions);

/** @param {Element} region */
const shownText = (region) =>
  isConnected(region) && isRendered(region)
    ? textRows(region)
        .map(([, text]) => text)
        .join(" ")
    : "";

function readRegions() {
  clearCache();
  for (const [region, texts] of regions) if (texts.size < MAX_EACH) texts.add(shownText(region));
}

function keepReading() {
  if (!isWatching || regions.size === 0) return;
  readRegions();
  startTimer(keepReading, READ_EVERY);
}

/** @param {MutationRecord[]} records */
function findRegions(records) {
  const isReading = regions.size > 0;
  for (const { target, addedNodes } of records.slice(0, MAX_RECORDS)) {
    const added = addedNodes[0] && isElement(addedNodes[0]) ? addedNodes[0] : null;
    const changed = added ?? (isElement(target) ? target : target.parentElement);
    const region = changed && (closest(changed, REGIONS) ?? (added && queryAll(added, REGIONS)[0]));
    if (region && regions.size < MAX_EACH && !regions.has(region)) regions.set(region, new Set());
  }
  if (!isReading) keepReading();
}

/** @param {unknown} message */
function recordError(message) {
  if (isWatching && typeof message === "string" && errors.length < MAX_EACH && hooks.isActionRunning())
    errors.push(message);
}

export function listenForErrors() {
  listen(window, "error", recordUncaught);
  listen(window, "unhandledrejection", recordRejection);
}

/** @param {ErrorEvent} event */
const recordUncaught = (event) => recordError(event.message);
/** @param {PromiseRejectionEvent} event */
const recordRejection = (event) => recordError(HOST.rawOf(event.reason)?.message ?? event.reason);

export function watchMessages() {
  isWatching = true;
  errors = [];
  regions.clear();
  observer.observe(document, { subtree: true, childList: true, characterData: true });
}

export function takeMessages() {
  isWatching = false;
  observer.disconnect();
  clearCache();
  const gone = Array.from(regions).flatMap(([region, texts]) => {
    const now = shownText(region);
    return Array.from(texts).filter((text) => !now.includes(text) && !IS_PROGRESS.test(text));
  });
  const taken = {
    errors: errors.map((error) => shorten(error, MAX_CHARS)),
    messages: gone.slice(-MAX_EACH).map((text) => shorten(text, MAX_CHARS)),
  };
  regions.clear();
  errors = [];
  return taken;
}
