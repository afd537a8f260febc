// The methods of the DevTools protocol that need a document. Those with no domain in their name are the browser's own.

import { Failure } from "../core/failure.js";
import { clearCache } from "../core/memo.js";
import { pageMetrics } from "../input/scrolling.js";
import { nextFrame } from "../wait/settling.js";
import { accessibility } from "./accessibility.js";
import { dom } from "./dom.js";
import { captureSnapshot } from "./dom-snapshot.js";
import { geometry } from "./geometry.js";
import { inspector, post } from "./inspector.js";
import { setPlace } from "./node-ids.js";
import { runtime } from "./runtime.js";

/** @typedef {import("../protocol.d.ts").ProtocolCall} ProtocolCall */

/** @type {Record<string, (params: any) => unknown>} */
const methods = {
  ...runtime,
  ...dom,
  ...geometry,
  ...accessibility,
  ...inspector,
  "DOMSnapshot.captureSnapshot": captureSnapshot,
  ping: () => {},
  pageMetrics,
  isKnownToIntl({ locale, timeZone }) {
    try {
      return !!new Intl.DateTimeFormat(locale || undefined, { timeZone: timeZone || undefined });
    } catch {
      return false;
    }
  },
  viewport: () => ({ width: window.innerWidth, height: window.innerHeight, scale: window.devicePixelRatio }),
  async nextFrame() {
    await nextFrame();
  },
};

/** @type {(given: { call: ProtocolCall }) => unknown} */
export function devtools({ call: { method, params, world, session, place } }) {
  setPlace(place);
  return methods[method]({ ...JSON.parse(params), world, session: session ?? undefined }) ?? {};
}

/** Answers in the order of the document's events, and not as the operation's result. */
export async function inspect(/** @type {{ number: number, call: ProtocolCall }} */ { number, call }) {
  try {
    const result = devtools({ call });
    post({ number, result: (result instanceof Promise ? await result : result) ?? {} });
  } catch (error) {
    const { code, message } = error instanceof Failure ? error : { code: "script_error", message: `${error}` };
    post({ number, error: { code, message: message.toWellFormed() } });
  }
  clearCache();
}
