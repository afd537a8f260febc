// Enter in a field presses its form's default button. The engine knows only `<input type=submit>` as one:
// with a `<button>` it sends a form of one field without pressing it, and any other form not at all.

import { inputType, listen, onTrusted, pathOf, queryAll, rootOf } from "../page/core/dom.js";

const SUBMITS = "button:not([type=button]):not([type=reset]),input[type=submit],input[type=image]";
const NOT_FIELDS = ["", "button", "submit", "reset", "image", "file", "color"];

/**
 * The press of Enter that is being handled: its key events, and whether the engine has pressed the button.
 * @type {{ button: HTMLElement, keys: Event[], isPressed: boolean } | null}
 */
let enter = null;

onTrusted("keydown", (event) => {
  const field = /** @type {HTMLInputElement} */ (pathOf(event)[0]);
  const { form } = field;
  if (event.key !== "Enter" || event.isComposing || !form || NOT_FIELDS.includes(inputType(field))) return;
  const buttons = /** @type {HTMLButtonElement[]} */ (queryAll(rootOf(field), SUBMITS));
  const button = buttons.find((each) => each.form === form);
  if (!button || inputType(button) === "submit") return;

  const pressing = { button, keys: [event], isPressed: false };
  enter = pressing;
  // A submit event does not leave its shadow root.
  for (const type of ["submit", "click"]) listen(rootOf(field), type, suppressSubmit, true);
  setTimeout(() => {
    if (enter === pressing) enter = null;
    if (!pressing.isPressed && !pressing.keys.some((key) => key.defaultPrevented)) button.click();
  });
});

onTrusted("keypress", (event) => enter?.keys.push(event));

/** @param {Event} event */
function suppressSubmit(event) {
  if (!enter || enter.isPressed) return;
  const isThePages = enter.keys.some((key) => key.eventPhase !== Event.NONE);
  if (event.type === "click" ? event.target === enter.button : isThePages) enter.isPressed = true;
  else if (event.type === "submit") {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}
