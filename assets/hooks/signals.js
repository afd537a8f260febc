// Reports to the page script what only the page's own realm can notice.

import { now } from "../page/core/dom.js";
import { intercept, invoke } from "../page/core/intercept.js";

/** @typedef {"cookie" | "dialog" | "link" | "file" | "chunk" | "moving" | "still" | "picker"} ReportKind */
/** @typedef {(kind: ReportKind, ...args: any[]) => void} Listener */

/** @type {Listener | undefined} */
let listener;

/** @type {Listener} */
export const report = (...args) => listener && invoke(listener, undefined, args);

/** @param {Listener} next */
export function reportTo(next) {
  listener = next;
}

/** The engine looks at the cookies for longer than this after each signal. */
const COOKIE_PAUSE = 200;

const cookie = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
let lastCookie = { path: "", time: -COOKIE_PAUSE };
intercept(cookie, "set", (original, receiver, args) => {
  invoke(original, receiver, args);
  const path = /;\s*path\s*=\s*(\/[^;]*)/i.exec(args[0])?.[1].trim() ?? window.location.pathname;
  if (path === lastCookie.path && now() - lastCookie.time < COOKIE_PAUSE) return;
  lastCookie = { path, time: now() };
  report("cookie", path);
});
if (cookie) Object.defineProperty(Document.prototype, "cookie", cookie);

// The engine does not say which frame a dialog comes from.
for (const name of ["alert", "confirm", "prompt"]) {
  intercept(window, name, (original, _, args) => {
    // First, since turning a message into text could open a dialog in another frame.
    for (let i = 0; i < args.length; i++) if (args[i] !== undefined) args[i] = `${args[i]}`;
    report("dialog");
    return invoke(original, undefined, args);
  });
}
