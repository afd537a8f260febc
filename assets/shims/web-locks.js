// navigator.locks. A lock holds among the scripts of one document only.

import { defineMissing } from "../page/core/define.js";

/** @typedef {{ name: string, mode: LockMode, grant: () => void, reject: (reason: unknown) => void }} LockRequest */

/** @type {LockRequest[]} */
let held = [];
/** @type {LockRequest[]} */
let pending = [];

/** @type {(request: LockRequest, earlier: LockRequest[]) => boolean} */
const canGrant = ({ name, mode }, earlier) =>
  !earlier.some((other) => other.name === name) &&
  !held.some((other) => other.name === name && (mode === "exclusive" || other.mode === "exclusive"));

function grantWaiting() {
  const waiting = pending;
  pending = [];
  for (const request of waiting) {
    if (canGrant(request, pending)) request.grant();
    else pending.push(request);
  }
}

/** @param {LockRequest} request */
function drop(request) {
  held = held.filter((other) => other !== request);
  pending = pending.filter((other) => other !== request);
  grantWaiting();
}

/** @type {(name: string, options: LockOptions, callback: (lock: Lock | null) => unknown) => Promise<unknown>} */
const requestLock = (name, { mode = "exclusive", ifAvailable, steal, signal }, callback) =>
  new Promise((resolve, reject) => {
    if (name.startsWith("-") || (steal && (ifAvailable || mode !== "exclusive")) || (signal && (steal || ifAvailable)))
      throw new DOMException("The lock's name or options are not allowed.", "NotSupportedError");
    signal?.throwIfAborted();
    const run = (/** @type {Lock | null} */ lock) => Promise.resolve(lock).then(callback);
    /** @type {LockRequest} */
    const request = {
      name,
      mode,
      reject,
      grant() {
        held.push(request);
        run({ name, mode })
          .finally(() => drop(request))
          .then(resolve, reject);
      },
    };
    signal?.addEventListener("abort", () => {
      if (!pending.includes(request)) return;
      reject(signal.reason);
      drop(request);
    });

    if (steal) {
      for (const other of held)
        if (other.name === name) other.reject(new DOMException("The lock was stolen.", "AbortError"));
      held = held.filter((other) => other.name !== name);
    }
    if (steal || canGrant(request, pending)) request.grant();
    else if (ifAvailable) resolve(run(null));
    else pending.push(request);
  });

/** @param {LockRequest[]} requests */
const describe = (requests) => requests.map(({ name, mode }) => ({ name, mode, clientId: "document" }));

const locks = {
  /** @type {(name: string, options: any, callback?: any) => Promise<unknown>} */
  request: (name, options, callback) => requestLock(String(name), callback ? (options ?? {}) : {}, callback ?? options),
  query: async () => ({ held: describe(held), pending: describe(pending) }),
};

if (window.isSecureContext) {
  defineMissing(Navigator.prototype, {
    get locks() {
      return locks;
    },
  });
}
