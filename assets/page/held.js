// The fields that hold a password which the caller must not learn, whatever their type has become.

import { inputType, onTrusted, pathOf } from "./dom.js";
import { Failure } from "./failure.js";
import { pinned } from "./realm.js";

export const MASK = "••••";

/** @type {WeakSet<object>} */
const held = pinned(new WeakSet());
/**
 * Those that a caller has typed into, and so knows the value of.
 * @type {WeakSet<object>}
 */
const callers = pinned(new WeakSet());
let hasLogin = false;
let isScripted = false;

/** @param {Element} field */
export const isHeld = (field) => held.has(field);

/** @param {Element} field */
export function hold(field) {
  callers.delete(field);
  held.add(field);
}

/** @param {Element} field */
export function giveToCaller(field) {
  held.delete(field);
  callers.add(field);
}

// The browser keeps these two apart by tab as well. Only the document knows which one a script ran in.
export function noteLogin() {
  if (isScripted) throw new Failure("denied", "A caller has scripted this page, so it gets no login. Load it again.");
  hasLogin = true;
}

export function noteScripting() {
  if (hasLogin) throw new Failure("denied", "A saved login has been filled into this page, so no code may run in it.");
  isScripted = true;
}

/** @type {{ field: HTMLInputElement | null }} */
export const lastTyped = { field: null };

onTrusted("input", (event) => {
  const field = /** @type {HTMLInputElement} */ (pathOf(event)[0]);
  if (callers.has(field) || !(held.has(field) || inputType(field) === "password")) return;
  held.add(field);
  lastTyped.field = field;
});

for (const type of ["copy", "cut"]) onTrusted(type, (event) => held.has(pathOf(event)[0]) && event.preventDefault());
