// Watches the files of a picker reach the page, or drops them on it.

import { createElement, listen, pathOf } from "../core/dom.js";
import { hooks, onReport } from "../core/hooks.js";
import { box } from "../core/memo.js";

/**
 * The names of the files that a file input received since `expectFiles`. None means that a drop was refused.
 * @type {{ names: string[] | null }}
 */
const upload = { names: null };

/** @param {Event} event */
function recordFiles(event) {
  const { files } = /** @type {HTMLInputElement} */ (pathOf(event)[0]);
  if (files) upload.names = Array.from(files, (file) => file.name);
}

onReport("picker", (input) => listen(input, "input", recordFiles, true));

/** @param {Element | null} input To be opened now, since a file input is often hidden. */
export function expectFiles(input) {
  upload.names = null;
  listen(input ?? window, "input", recordFiles, true);
  /** @type {HTMLElement | null} */ (input)?.click();
}

export const receivedFiles = () => upload.names;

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
    if (!hooks.drop(zone, x + width / 2, y + height / 2, input)) upload.names = [];
  });
}
