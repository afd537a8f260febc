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
