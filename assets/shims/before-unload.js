// `beforeunload` when it is the browser, not the page, that leaves. Pages save their drafts in it.
// It comes just before `pagehide`, and so too late to keep the page.

import { dispatch, NativeEvent, onTrusted } from "../page/core/dom.js";

/** No property shows whether the engine fires the event, so the shim stops when it has. */
let announced = false;

onTrusted("beforeunload", () => {
  announced = true;
});
// Any of these means that the page stayed after all, or is back.
for (const type of ["pageshow", "pointerdown", "keydown"]) {
  onTrusted(type, () => {
    announced = false;
  });
}
onTrusted("pagehide", () => {
  // By now `window` may stand for the next page, so the event goes by way of the document.
  if (!announced) dispatch(document, new NativeEvent("beforeunload", { bubbles: true }));
});
