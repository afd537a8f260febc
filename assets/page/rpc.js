// Everything that the browser can ask of a document.
// The types in protocol.d.ts are generated from the Rust side.

import { describe, elementOf, handleOf, unchangedElementOf } from "./a11y/handles.js";
import { isEditorInput } from "./a11y/hidden-inputs.js";
import { nameOf } from "./a11y/names.js";
import { isEditingHost, roleOf } from "./a11y/roles.js";
import { checkSelection, isSecretField, markCallerOwned } from "./a11y/secret-fields.js";
import { snapshot } from "./a11y/snapshot.js";
import { isVisible } from "./a11y/visibility.js";
import { body, documentElement, documentTitle, hasFocus, queryAll } from "./core/dom.js";
import { Failure } from "./core/failure.js";
import { hooks } from "./core/hooks.js";
import { box, clearCache } from "./core/memo.js";
import { learnSecrets } from "./core/secrets.js";
import { onNextFrame } from "./core/timers.js";
import { allRoots, elementAt, focusedElement, shadowRootOf } from "./core/tree.js";
import { beginEvaluation, endEvaluation, evaluate, isFirstRun } from "./devtools/evaluation.js";
import { devtools, inspect } from "./devtools/index.js";
import { configureInspector } from "./devtools/inspector.js";
import { callPageTool, pageTools } from "./devtools/page-tools.js";
import { activatedByClick, activatedByKey } from "./input/activation.js";
import { focus, inspectField, inspectSlider, radioNamed, setOptions, setPicker } from "./input/fields.js";
import { frameViewport, hitTest, pointInParent, uncoveredBox } from "./input/hit-target.js";
import { endPressGuard, guardPress, isHovered } from "./input/press-guard.js";
import {
  foldPane,
  hideFixed,
  pageMetrics,
  restoreFixed,
  reveal,
  scroll,
  scrollPosition,
  unfoldPane,
} from "./input/scrolling.js";
import { commitField, focusedInPlaceOf, offerPaste, placeCaret } from "./input/text-entry.js";
import { dropFiles, expectFiles, receivedFiles } from "./input/uploads.js";
import { findByFingerprint, fingerprint } from "./locate/fingerprints.js";
import { find, renderedFrames, visibleFrames } from "./locate/targets.js";
import { fillLogin, loginFields, lostLogin, typedLogin } from "./login/logins.js";
import { assets } from "./read/assets.js";
import { findInPage } from "./read/find-in-page.js";
import { outerHtml, visibleHtml } from "./read/markup.js";
import { domRows, linkRows, textRows } from "./read/readers.js";
import { searchResults } from "./read/search-results.js";
import { allText, shownText } from "./read/shown-text.js";
import { isAnythingMoving } from "./wait/motion.js";
import { afterShortTimers, isLoaded, nextChange, nextFrame, ready, settle, startTracking } from "./wait/settling.js";

/** A code editor polls its hidden field for as long as that has the focus. */
const EDITOR_TIMER_BUDGET = 500;

const READERS = { ax: snapshot, text: textRows, links: linkRows, dom: (/** @type {Element} */ root) => domRows(root) };
const SHADOW_HOSTS = /^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$|-/;
/** @type {WeakSet<Element>} */
const probedHosts = new WeakSet();

/** Their result goes to the engine, or to the script around the call, as it is and not as JSON. */
export const RAW_RESULTS = new Set(["element", "possibleHosts", "isFirstRun"]);

/** @param {number | undefined} id */
function scopeOf(id) {
  const root = id ? elementOf(id) : documentElement();
  if (!root) throw new Failure("not_found", "The document is empty.");
  return root;
}

/** @param {Element} element */
const found = (element) => ({ id: handleOf(element), label: describe(element) });

/** @type {import("./protocol.d.ts").Operations} */
export const operations = {
  rows: (options) => ({
    rows: options.id || documentElement() ? READERS[options.mode](scopeOf(options.id), options) : [],
    title: documentTitle(),
    origin: window.location.origin,
  }),
  html: ({ id }) => outerHtml(scopeOf(id)),
  visibleHtml: ({ id }) => visibleHtml(scopeOf(id)),
  identify({ id }) {
    const element = elementOf(id);
    return { role: roleOf(element), name: nameOf(element), visible: isVisible(element) };
  },
  frames: () => visibleFrames(allRoots()),
  allText,
  shownText,
  searchResults,
  assets,
  pageTools,
  pageMetrics,
  boxes: ({ ids }) => ids.map((id) => uncoveredBox(elementOf(id))),

  find: ({ query, take }) => find(query, take),
  recall: ({ id }) => found(unchangedElementOf(id)),
  elementAt({ point: { x, y } }) {
    const element = elementAt(x, y);
    const viewport = `${window.innerWidth}×${window.innerHeight}`;
    if (!element) throw new Failure("not_found", `Nothing is at (${x}, ${y}): the viewport is ${viewport}`);
    return { ...found(element), frame: roleOf(element) === "iframe" ? frameViewport(element) : null };
  },
  fingerprint,
  findByFingerprint,
  frameViewport: ({ id }) => frameViewport(elementOf(id)),
  adoptShadowRoots({ roots }) {
    for (const id of roots) {
      const root = window.webdriverShadowRoot(id);
      if (root) HOST.adoptShadowRoot(root.host, root);
    }
  },

  hitTest({ id, needs, exactly, avoid }) {
    const element = elementOf(id);
    const { point, hit, surface, scrolled } = exactly
      ? { point: exactly, hit: element, surface: element, scrolled: false }
      : hitTest(element, { ...needs, avoid: avoid ?? undefined });
    if (needs.startsTracking) startTracking();
    if (needs.guardsPress) guardPress(surface);
    return {
      point,
      activates: needs.isJudged ? activatedByClick(element.localName === "area" ? element : hit) : null,
      sceneIsStale: scrolled && window.length > 0,
      mayBeMoving: hooks.isScriptBusy() || isAnythingMoving(0),
    };
  },
  async isStill({ id }) {
    const element = elementOf(id);
    const before = box(element);
    await nextFrame();
    await nextFrame();
    clearCache();
    const after = box(element);
    // Only the middle counts, so that a button that pulses in place can be pressed.
    const moved = (/** @type {"x" | "y"} */ start, /** @type {"width" | "height"} */ size) =>
      before[start] + before[size] / 2 - after[start] - after[size] / 2;
    return moved("x", "width") ** 2 + moved("y", "height") ** 2 < 0.01;
  },
  pointInParent: ({ id, point }) => pointInParent(elementOf(id), point),
  isHovered,
  endPressGuard,
  dragOutcome: () => hooks.dragOutcome(),
  cancelDrag: () => hooks.cancelDrag(),

  focused({ key }) {
    checkSelection();
    const element = focusedElement();
    if (!element || element === documentElement() || (element === body() && !isEditingHost(element)))
      return { label: "", isFrame: false, holdsSecret: false, frames: renderedFrames(allRoots()).map(handleOf) };
    if (!isSecretField(element)) markCallerOwned(element);
    return {
      ...found(element),
      isFrame: roleOf(element) === "iframe",
      holdsSecret: isSecretField(element),
      activates: activatedByKey(element, key),
      frames: [],
    };
  },
  hasFocus,
  afterShortTimers,
  focus: ({ id }) => focus(elementOf(id)),
  async focusField({ id }) {
    const field = elementOf(id);
    if (isEditorInput(field)) hooks.limitBudget(EDITOR_TIMER_BUDGET);
    if (focusedElement() !== field) {
      focus(field);
      await afterShortTimers();
    }
    clearCache();
    return focusedInPlaceOf(field);
  },
  placeCaret: ({ id, caret }) => placeCaret(elementOf(id), caret),
  offerPaste: ({ id, text }) => offerPaste(elementOf(id), text),
  inspectField: ({ id }) => inspectField(elementOf(id)),
  inspectSlider: ({ id }) => inspectSlider(elementOf(id)),
  commitField: ({ id }) => commitField(elementOf(id)),
  setPicker: ({ id, value }) => setPicker(elementOf(id), value),
  setOptions: ({ id, values }) => setOptions(elementOf(id), values),
  radioNamed: ({ id, value }) => inspectField(radioNamed(elementOf(id), value)),
  expectFiles: ({ id }) => expectFiles(id ? elementOf(id) : null),
  dropFiles: ({ id }) => dropFiles(elementOf(id)),
  receivedFiles,

  scroll: (by) => scroll(by.id ? elementOf(by.id) : null, by),
  scrollPosition,
  reveal: ({ id }) => reveal(elementOf(id)),
  unfoldPane,
  foldPane,
  scrollPageTo({ x, y, showsFixed }) {
    if (showsFixed) restoreFixed();
    else hideFixed();
    window.scrollTo({ left: x, top: y, behavior: "instant" });
    return pageMetrics();
  },

  startTracking,
  requestFrame: () => void onNextFrame(() => {}),
  settle: ({ timeout, needsFrame, fetched }) => settle(timeout, needsFrame, fetched ?? null),
  ready: ({ timeout }) => ready(timeout),
  nextChange: ({ timeout }) => nextChange(timeout),
  isLoaded,
  goToFragment({ url }) {
    startTracking();
    window.location.assign(url);
  },
  stopLoading: () => window.stop(),

  loginFields,
  fillLogin,
  lostLogin,
  typedLogin,
  learnSecrets,

  beginEvaluation,
  endEvaluation,
  evaluate: ({ id }, code) => evaluate(code, id ? elementOf(id) : undefined),
  callPageTool,
  devtools,
  inspect: (given) => void inspect(given),
  configureInspector,
  setOverrides: ({ offline, touch, css }) => hooks.setOverrides(offline, touch, css),

  findInPage,
  leaveFullscreen: () => void document.exitFullscreen(),

  element: ({ id }) => elementOf(id),
  possibleHosts() {
    const isUnknownHost = (/** @type {Element} */ element) =>
      SHADOW_HOSTS.test(element.localName) && !shadowRootOf(element) && !probedHosts.has(element);
    const batch = allRoots()
      .flatMap((root) => queryAll(root, "*"))
      .filter(isUnknownHost)
      .slice(0, 2000);
    for (const host of batch) probedHosts.add(host);
    return batch;
  },
  isFirstRun,
};
