// Everything that the browser can ask of a document. Each runs with the language's own built-ins.

import { cancelDrag, dragOutcome } from "../shims/drag-and-drop.js";
import { activatedByClick, activatedByKey } from "./activation.js";
import { isScriptBusy, onNextFrame } from "./activity.js";
import { aim, frameViewport, liftPoint, uncoveredBox } from "./aiming.js";
import { assets } from "./assets.js";
import { isFirstRun, setConditions } from "./conditions.js";
import { devtools } from "./devtools/index.js";
import { body, documentElement, documentTitle, hasFocus, queryAll, readyState } from "./dom.js";
import { beginEvaluation, endEvaluation, evaluate } from "./evaluating.js";
import { Failure } from "./failure.js";
import {
  commitField,
  expectFiles,
  focus,
  focusField,
  inspectField,
  inspectSlider,
  radioNamed,
  receivedFiles,
  setOptions,
  setPicker,
} from "./fields.js";
import { findInPage } from "./finding.js";
import { describe, elementOf, handleOf, unchangedElementOf } from "./handles.js";
import { giveToCaller, isHeld } from "./held.js";
import { fillLogin, loginFields, lostLogin, typedLogin } from "./logins.js";
import { outerHtml, seenHtml } from "./markup.js";
import { box, forget } from "./memo.js";
import { isAnythingMoving } from "./motion.js";
import { nameOf } from "./names.js";
import { callPageTool, pageTools } from "./page-tools.js";
import { portray, portrayed } from "./portraits.js";
import { guardPress, isHovered, liftGuard } from "./press-guard.js";
import { domRows, linkRows, textRows } from "./readers.js";
import { pristine } from "./realm.js";
import { searchResults } from "./results.js";
import { isEditingHost, roleOf } from "./roles.js";
import { pageMetrics, repin, reveal, scroll, scrollPosition, unpin } from "./scrolling.js";
import { isSeen } from "./seeing.js";
import { arm, nextChange, nextFrame, ready, settle } from "./settling.js";
import { allText, shownText } from "./shown-text.js";
import { snapshot } from "./snapshot.js";
import { find, renderedFrames, seenFrames } from "./targets.js";
import { adoptShadowRoot, allRoots, elementAt, focusedElement, shadowRootOf } from "./tree.js";

/** @typedef {import("./aiming.js").Point} Point */
/** @typedef {{ id: number }} On */

const READERS = { ax: snapshot, text: textRows, links: linkRows, dom: (/** @type {Element} */ root) => domRows(root) };
const SHADOW_HOSTS = /^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$|-/;
const shadowRootById = window.webdriverShadowRoot.bind(window);

/** @param {number | undefined} id */
function scopeOf(id) {
  const root = id ? elementOf(id) : documentElement();
  if (!root) throw new Failure("not_found", "The document is empty.");
  return root;
}

/** @param {Element} element */
const found = (element) => ({ id: handleOf(element), label: describe(element) });

export const operations = {
  /** @param {{ mode: keyof READERS, id?: number, interactive?: boolean, geometry?: boolean }} options */
  rows: (options) => ({
    rows: options.id || documentElement() ? READERS[options.mode](scopeOf(options.id), options) : [],
    title: documentTitle(),
    origin: window.location.origin,
  }),
  /** @param {Partial<On>} on */
  html: ({ id }) => outerHtml(scopeOf(id)),
  /** @param {Partial<On>} on */
  seenHtml: ({ id }) => seenHtml(scopeOf(id)),
  /** @param {On} on */
  identify: ({ id }) => ({ role: roleOf(elementOf(id)), name: nameOf(elementOf(id)), seen: isSeen(elementOf(id)) }),

  frames: () => seenFrames(allRoots()),
  allText,
  shownText,

  find,
  /** @param {On} on */
  recall: ({ id }) => found(unchangedElementOf(id)),
  /** @param {Point} point */
  elementAt({ x, y }) {
    const element = elementAt(x, y);
    if (!element)
      throw new Failure(
        "not_found",
        `Nothing is at (${x}, ${y}): the viewport is ${window.innerWidth}×${window.innerHeight}`,
      );
    return { ...found(element), frame: roleOf(element) === "iframe" ? frameViewport(element) : null };
  },
  /** @param {{ key: string }} press */
  focused({ key }) {
    const element = focusedElement();
    if (!element || element === documentElement() || (element === body() && !isEditingHost(element)))
      return { label: "", isFrame: false, frames: renderedFrames(allRoots()).map(handleOf) };
    if (!isHeld(element)) giveToCaller(element);
    return {
      ...found(element),
      isFrame: roleOf(element) === "iframe",
      holdsSecret: isHeld(element),
      activates: activatedByKey(element, key),
    };
  },

  /** @param {On & { enabled?: boolean, forKeys?: boolean, avoid?: Point, exactly?: Point, guard?: boolean, arms?: boolean }} needs */
  aim(needs) {
    const element = elementOf(needs.id);
    const { point, surface, scrolled, activates } = needs.exactly
      ? { point: needs.exactly, surface: element, scrolled: false, activates: activatedByClick(element) }
      : aim(element, needs);
    if (needs.arms) arm();
    if (needs.guard) guardPress(surface);
    return {
      point,
      activates,
      sceneIsStale: scrolled && window.length > 0,
      mayBeMoving: isScriptBusy() || isAnythingMoving(0),
    };
  },
  /** @param {On} on */
  async isStill({ id }) {
    const element = elementOf(id);
    const before = box(element);
    await nextFrame();
    await nextFrame();
    const after = pristine(() => {
      forget();
      return box(element);
    });
    // Only the middle counts, so that a button that pulses in place can be pressed.
    const moved = (/** @type {"x" | "y"} */ start, /** @type {"width" | "height"} */ size) =>
      before[start] + before[size] / 2 - after[start] - after[size] / 2;
    return moved("x", "width") ** 2 + moved("y", "height") ** 2 < 0.01;
  },
  /** @param {On & { point: Point }} inner */
  liftPoint: ({ id, point }) => liftPoint(elementOf(id), point),
  /** @param {On} on */
  frameViewport: ({ id }) => frameViewport(elementOf(id)),
  isHovered,
  liftGuard,
  dragOutcome,
  cancelDrag,

  arm,
  hasten: () => void onNextFrame(() => {}),
  /** @param {{ patience: number, needsFrame: boolean, fetched: string | null }} wait */
  settle: ({ patience, needsFrame, fetched }) => settle(patience, needsFrame, fetched),
  /** @param {{ patience: number }} wait */
  ready: ({ patience }) => ready(patience),
  /** @param {{ patience: number }} wait */
  nextChange: ({ patience }) => nextChange(patience),
  document: () => ({ title: documentTitle(), loaded: readyState() === "complete" }),
  /** @param {{ url: string }} place */
  goToFragment({ url }) {
    arm();
    window.location.assign(url);
  },

  /** @param {On} on */
  field: ({ id }) => inspectField(elementOf(id)),
  /** @param {On} on */
  slider: ({ id }) => inspectSlider(elementOf(id)),
  /** @param {On} on */
  focus: ({ id }) => focus(elementOf(id)),
  hasFocus,
  /** @param {On & { selectAll: boolean }} on */
  focusField: ({ id, selectAll }) => focusField(elementOf(id), selectAll),
  /** @param {On} on */
  commitField: ({ id }) => commitField(elementOf(id)),
  /** @param {On & { value: string }} on */
  setPicker: ({ id, value }) => setPicker(elementOf(id), value),
  /** @param {On & { values: string[] }} on */
  setOptions: ({ id, values }) => setOptions(elementOf(id), values),
  /** @param {On & { value: string }} on */
  radioNamed: ({ id, value }) => inspectField(radioNamed(elementOf(id), value)),
  /** @param {Partial<On>} on */
  expectFiles: ({ id }) => expectFiles(id ? elementOf(id) : null),
  receivedFiles,
  loginFields,
  fillLogin,
  lostLogin,
  typedLogin,

  /** @param {Partial<On> & { dx: number, dy: number, inPages: boolean }} by */
  scroll: (by) => scroll(by.id ? elementOf(by.id) : null, by),
  scrollPosition,
  /** @param {On} on */
  reveal: ({ id }) => reveal(elementOf(id)),
  /** @param {{ ids: number[] }} elements */
  boxes: ({ ids }) => ids.map((id) => uncoveredBox(elementOf(id))),
  pageMetrics,
  /** @param {Point & { pinned: boolean }} place */
  scrollPageTo({ x, y, pinned }) {
    if (pinned) repin();
    else unpin();
    window.scrollTo({ left: x, top: y, behavior: "instant" });
    return pageMetrics();
  },

  portray,
  portrayed,
  searchResults,
  assets,
  pageTools,
  callPageTool,
  setConditions,
  devtools,

  findInPage,
  stopLoading: () => window.stop(),
  leaveFullscreen: () => void document.exitFullscreen(),

  beginEvaluation,
  endEvaluation,
  /** @type {(on: Partial<On>, code: (element: Element | undefined) => unknown) => Promise<unknown>} */
  evaluate: ({ id }, code) => evaluate(code, id ? elementOf(id) : undefined),

  /** @param {{ roots: string[] }} found */
  adoptShadowRoots({ roots }) {
    for (const id of roots) {
      const root = shadowRootById(id);
      if (root) adoptShadowRoot(root);
    }
  },
};

/** @type {WeakSet<Element>} */
const probed = new WeakSet();

/** Operations whose result is not JSON: elements for the engine, or a value for the script around the call. */
export const bareOperations = {
  isFirstRun,
  /** @param {On} on */
  element: ({ id }) => elementOf(id),
  possibleHosts() {
    const hosts = allRoots()
      .flatMap((root) => queryAll(root, "*"))
      .filter((element) => SHADOW_HOSTS.test(element.localName) && !shadowRootOf(element) && !probed.has(element));
    const batch = hosts.slice(0, 2000);
    for (const host of batch) probed.add(host);
    return batch;
  },
};
