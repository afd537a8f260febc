// requestIdleCallback(), on a timer.

import { defineMissing } from "../page/core/define.js";
import { now } from "../page/core/dom.js";

const IDLE_PERIOD = 50;
const { setTimeout: start, clearTimeout: stop } = window;

defineMissing(window, {
  /** @param {IdleRequestCallback} callback */
  requestIdleCallback(callback) {
    if (typeof callback !== "function") throw new TypeError("requestIdleCallback needs a function");
    return start(() => {
      const end = now() + IDLE_PERIOD;
      callback({ didTimeout: false, timeRemaining: () => Math.max(0, end - now()) });
    }, 1);
  },
  /** @param {number} id */
  cancelIdleCallback(id) {
    stop(id);
  },
});
