// The fields that hold a password which the caller must not learn, whatever their type has become.

import { inputType, onTrusted, pathOf } from "../core/dom.js";
import { Failure } from "../core/failure.js";
import { bindNativeMethods } from "../core/realm.js";

export const MASK = "••••";

/** @type {WeakSet<object>} */
const secretFields = bindNativeMethods(new WeakSet());
/**
 * Those that a caller has typed into, and so knows the value of.
 * @type {WeakSet<object>}
 */
const callerOwned = bindNativeMethods(new WeakSet());
let hasLogin = false;
let isScripted = false;

/** @param {Element} field */
export const isSecretField = (field) => secretFields.has(field);

/** @param {Element} field */
export function markSecret(field) {
  callerOwned.delete(field);
  secretFields.add(field);
}

/** @param {Element} field */
export function markCallerOwned(field) {
  secretFields.delete(field);
  callerOwned.add(field);
}

// The browser keeps these two apart by tab as well. Only the document knows which one a script ran in.
export function markLoginFilled() {
  if (isScripted) throw new Failure("denied", "A caller has scripted this page, so it gets no login. Load it again.");
  hasLogin = true;
}

export function markScripted() {
  if (hasLogin) throw new Failure("denied", "A saved login has been filled into this page, so no code may run in it.");
  isScripted = true;
}

/** @type {{ field: HTMLInputElement | null }} */
export const lastTyped = { field: null };

onTrusted("input", (event) => {
  const field = /** @type {HTMLInputElement} */ (pathOf(event)[0]);
  if (callerOwned.has(field) || !(secretFields.has(field) || inputType(field) === "password")) return;
  secretFields.add(field);
  lastTyped.field = field;
});

for (const type of ["copy", "cut"])
  onTrusted(type, (event) => secretFields.has(pathOf(event)[0]) && event.preventDefault());
