// What a caller has asked to be so of every page, where only a script can make it so.

import { dispatch, NativeEvent } from "../page/core/dom.js";

const state = { offline: false, touch: false };
/** @type {CSSStyleSheet | null} */
let sheet = null;
let isInstalled = false;

/** @type {(offline: boolean, touch: boolean, css: string) => void} */
export function setOverrides(offline, touch, css) {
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
  if (changesLine) dispatch(window, new NativeEvent(offline ? "offline" : "online"));
}

/** @type {Record<string, unknown>} */
let navigatorValues = {};
/** @type {Set<string>} */
const overridden = new Set();

/** Has `navigator` give these values, and its own for a property that is left out. */
export function overrideNavigator(/** @type {Record<string, unknown>} */ values) {
  const wasOnline = navigator.onLine;
  navigatorValues = values;
  for (const name of Object.keys(values).filter((each) => !overridden.has(each))) {
    const own = Object.getOwnPropertyDescriptor(Navigator.prototype, name)?.get;
    const get = () => navigatorValues[name] ?? own?.call(navigator);
    Object.defineProperty(Navigator.prototype, name, { configurable: true, enumerable: true, get });
    overridden.add(name);
  }
  // Pages take this for the sign of a touch screen.
  if (values.maxTouchPoints && !("ontouchstart" in window)) Object.assign(window, { ontouchstart: null });
  if (navigator.onLine !== wasOnline) dispatch(window, new NativeEvent(wasOnline ? "offline" : "online"));
}
