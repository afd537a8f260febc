// The engine keeps a document that was left alive until its earliest timer is due. So a distant one is never let be
// the earliest.

import { intercept, invoke } from "../page/core/intercept.js";
import { startTimer } from "../page/core/timers.js";

const NEAR = 3000;
let isTicking = false;

function tick() {
  startTimer(tick, NEAR);
}

export function keepTimerNear() {
  if (!isTicking) tick();
  isTicking = true;
}

for (const name of ["setTimeout", "setInterval"]) {
  intercept(window, name, (original, receiver, args) => {
    if (+args[1] > NEAR) keepTimerNear();
    return invoke(original, receiver, args);
  });
}
