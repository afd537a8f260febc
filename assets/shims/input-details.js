// What an edit in rich text is about. The engine's `beforeinput` does not say, and editors that make each change
// themselves go by nothing else.

import { onTrusted } from "../page/core/dom.js";
import { intercept, invoke } from "../page/core/realm.js";

/** @typedef {{ inputType: string, data: string | null }} Edit */

/** @type {Record<string, string>} */
const BY_KEY = { Enter: "insertParagraph", Backspace: "deleteContentBackward", Delete: "deleteContentForward" };

/** @type {Edit | null} */
let edit = null;
let commandsRunning = 0;

/** @param {KeyboardEvent} event */
function recordKey({ key, shiftKey }) {
  const inputType = key === "Enter" && shiftKey ? "insertLineBreak" : Object.hasOwn(BY_KEY, key) && BY_KEY[key];
  edit = inputType ? { inputType, data: null } : { inputType: "insertText", data: key };
}

/** @param {InputEvent} event */
function describe(event) {
  // No property shows whether the engine fills the event in, so each one is judged by itself.
  if (!edit || commandsRunning > 0 || !(/** @type {HTMLElement} */ (event.target).isContentEditable)) return;
  if (event.inputType && (event.data !== null || edit.data === null)) return;
  const selection = window.getSelection();
  const ranges = selection?.rangeCount ? [new StaticRange(selection.getRangeAt(0))] : [];
  // What a deletion at the caret would remove is left for the editor to work out.
  const isKnown = event.type === "beforeinput" && !(selection?.isCollapsed && edit.inputType.startsWith("delete"));
  for (const [name, value] of Object.entries({ ...edit, getTargetRanges: () => (isKnown ? ranges : []) }))
    Object.defineProperty(event, name, { value, configurable: true });
}

onTrusted("keydown", recordKey);
onTrusted("keyup", () => {
  edit = null;
});
onTrusted("input", describe);
onTrusted("beforeinput", (event) => {
  // In other engines a page's own command is not announced to it.
  if (commandsRunning > 0) event.stopImmediatePropagation();
  else describe(event);
});
intercept(Document.prototype, "execCommand", (original, receiver, args) => {
  commandsRunning++;
  try {
    return invoke(original, receiver, args);
  } finally {
    commandsRunning--;
  }
});
