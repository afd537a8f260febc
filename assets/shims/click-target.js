// A click belongs to the element that holds both the press and the release. The engine gives it to whatever is under
// the release, so a menu that opens on the press would have its first item chosen.

import { dispatch, isConnected, onTrusted, pathOf } from "../page/core/dom.js";

const NativeMouseEvent = MouseEvent;

/** @type {EventTarget[]} */
let pressed = [];

onTrusted("mousedown", (event) => {
  pressed = pathOf(event);
});
// No property shows whether the engine gets this right. Where it does, no click is ever off the pressed path.
onTrusted("click", (event) => {
  const [path, before] = [pathOf(event), pressed];
  pressed = [];
  // A click by key has no count, and an element that was drawn anew under the pointer stands for the old one.
  if (event.detail === 0 || before.length === 0 || before.includes(path[0])) return;
  if (!isConnected(/** @type {Node} */ (before[0]))) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  const shared = path.find((target) => before.includes(target));
  if (shared) dispatch(shared, new NativeMouseEvent("click", event));
});
