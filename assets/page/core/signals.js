// Tells the engine of what it would not notice. The console is the only way out of a page, so a
// signal goes there under the secret key.

import { now } from "./dom.js";
import { intercept, invoke, withNativeBuiltins } from "./realm.js";

/** The engine looks at the cookies for longer than this after each signal. */
const COOKIE_PAUSE = 200;
const debug = console.debug.bind(console);

/** @param {object} message */
export const signal = (message) => withNativeBuiltins(() => debug(ENTRY_KEY + JSON.stringify(message)));

const cookie = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
let lastCookie = { path: "", time: -COOKIE_PAUSE };
intercept(cookie, "set", (original, receiver, args) => {
  invoke(original, receiver, args);
  const path = /;\s*path\s*=\s*(\/[^;]*)/i.exec(args[0])?.[1].trim() ?? window.location.pathname;
  if (path === lastCookie.path && now() - lastCookie.time < COOKIE_PAUSE) return;
  lastCookie = { path, time: now() };
  signal({ cookie: { origin: window.location.origin, path } });
});
if (cookie) Object.defineProperty(Document.prototype, "cookie", cookie);
