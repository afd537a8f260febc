// Watches the files of a picker reach the page, or drops them on it.

import { body, createElement, dispatch, inputType, listen, pathOf } from "../core/dom.js";
import { box } from "../core/memo.js";
import { intercept, invoke, uncurry, withPageBuiltins } from "../core/realm.js";

const clickElement = uncurry(HTMLElement.prototype.click);

/**
 * The names of the files that a file input received since `expectFiles`. None means that a drop was refused.
 * @type {{ names: string[] | null }}
 */
const upload = { names: null };

/** @param {Event} event */
function recordFiles(event) {
  const { files } = /** @type {HTMLInputElement} */ (pathOf(event)[0]);
  if (!files) return;
  upload.names = [];
  for (let i = 0; i < files.length; i++) upload.names[i] = files[i].name;
}

// An input that a button makes and clicks may never be in the document, where its events could be heard.
intercept(HTMLElement.prototype, "click", (original, element, args) => {
  if (element && inputType(element) === "file") listen(element, "input", recordFiles, true);
  return invoke(original, element, args);
});

/** @param {Element | null} input To be opened now, since a file input is often hidden. */
export function expectFiles(input) {
  upload.names = null;
  listen(input ?? window, "input", recordFiles, true);
  if (input) withPageBuiltins(() => clickElement(input));
}

export const receivedFiles = () => upload.names;

/**
 * Whether the zone took the files. Many pages cancel every drop at the window, which does not count.
 * @type {(zone: Element, at: MouseEventInit, files: FileList) => boolean}
 */
function drop(zone, at, files) {
  const dataTransfer = new DataTransfer();
  for (const file of files) dataTransfer.items.add(file);
  let isTaken = false;
  const judge = (/** @type {Event} */ event) => {
    isTaken = event.defaultPrevented;
  };
  body()?.addEventListener("drop", judge);
  let event;
  for (const type of ["dragenter", "dragover", "drop"]) {
    event = new DragEvent(type, { ...at, bubbles: true, cancelable: true, composed: true, dataTransfer });
    // Unless the event reaches the body, the zone itself has stopped it.
    isTaken = true;
    dispatch(zone, event);
  }
  body()?.removeEventListener("drop", judge);
  return isTaken && Boolean(event?.defaultPrevented);
}

/**
 * Only a picker can turn paths into files, so one is opened on an input that the page never sees.
 * @param {Element} zone
 */
export function dropFiles(zone) {
  const { x, y, width, height } = box(zone);
  const input = /** @type {HTMLInputElement} */ (createElement("input"));
  input.type = "file";
  input.multiple = true;
  expectFiles(input);
  listen(input, "change", () => {
    if (!input.files || !drop(zone, { clientX: x + width / 2, clientY: y + height / 2 }, input.files))
      upload.names = [];
  });
}
