// What a caller has asked to be so of every page, where only a script can make it so.

import { dispatch, NativeEvent, queryAll } from "../core/dom.js";
import { withPageBuiltins } from "../core/realm.js";

const state = { offline: false, touch: false };
/** @type {CSSStyleSheet | null} */
let sheet = null;
let isInstalled = false;
/** @type {Set<string>} */
const ran = new Set();

/** @type {string[]} */
const injected = [];
/** @type {WeakSet<Window>} */
const reached = new WeakSet();

/**
 * A frame of this origin keeps the window of its first, blank document, which the engine gives no
 * script. So the code is run there from here, before the frame's own document comes.
 */
function injectIntoFrames() {
  for (const frame of queryAll(document, "iframe")) {
    const inner = /** @type {HTMLIFrameElement} */ (frame).contentDocument?.defaultView;
    if (!inner || reached.has(inner) || "__hermes" in inner) continue;
    reached.add(inner);
    for (const code of injected) {
      try {
        inner.eval(code);
      } catch (error) {
        console.error(`An injected script failed in a frame: ${error}`);
      }
    }
  }
}

/** @param {{ name: string, code?: string | null }} script */
export function isFirstRun({ name, code }) {
  if (ran.has(name)) return false;
  ran.add(name);
  if (code && injected.push(code) === 1)
    new MutationObserver(injectIntoFrames).observe(document, { childList: true, subtree: true });
  return true;
}

/** @param {{ offline?: boolean, touch?: boolean, css?: string }} overrides */
export function setOverrides({ offline = false, touch = false, css = "" }) {
  if (!isInstalled) {
    Object.defineProperties(Navigator.prototype, {
      onLine: { configurable: true, enumerable: true, get: () => !state.offline },
      maxTouchPoints: { configurable: true, enumerable: true, get: () => (state.touch ? 5 : 0) },
    });
    isInstalled = true;
  }
  const changesLine = offline !== state.offline;
  Object.assign(state, { offline, touch });

  // An adopted sheet comes after the page's own, and no content security policy bars it.
  const others = document.adoptedStyleSheets.filter((adopted) => adopted !== sheet);
  sheet = css ? new CSSStyleSheet() : null;
  sheet?.replaceSync(css);
  document.adoptedStyleSheets = sheet ? [...others, sheet] : others;
  if (changesLine) withPageBuiltins(() => dispatch(window, new NativeEvent(offline ? "offline" : "online")));
}
