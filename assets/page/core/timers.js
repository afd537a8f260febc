// The timers as they were before anything intercepted them, for the page script's own waits.

// Not bound to `window`. While this document unloads, that already stands for the next one, whose
// timers have the same ids.
export const startTimer = window.setTimeout.bind(undefined);
export const stopTimer = window.clearTimeout.bind(undefined);
export const onNextFrame = window.requestAnimationFrame.bind(undefined);

/** A motion is waited for no longer than this. */
export const MAX_MOTION_TIME = 700;
