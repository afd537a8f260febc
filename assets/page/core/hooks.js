// The page script's line to `assets/hooks`, which run in the page's realm. What they say is only a hint: a page
// that got at them could end a wait early, but not change what is read or judged.

const installed = HOST.installHooks();

export const hooks = installed.hooks;
/** They take and give the page's own objects, and no views. */
export const rawHooks = installed.raw;

/** @type {Map<string, (...args: any[]) => void>} */
const handlers = new Map();

/** @type {(kind: import("../../hooks/signals.js").ReportKind, handle: (...args: any[]) => void) => void} */
export const onReport = (kind, handle) => void handlers.set(kind, handle);

hooks.enterDocument((kind, ...args) => handlers.get(kind)?.(...args));
