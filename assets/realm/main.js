// The private realm. The engine runs this once in each content process, in the global that it keeps for a debugger.
// No page can reach that global, so the page script keeps its own built-ins whatever a page does to its.

import { FACTS } from "./read-cache.js";
import { MEMO, rawOf, Views } from "./views.js";

/** @typedef {import("../page/globals.d.ts").Host} Host */

/**
 * A page holds the entry point, and could catch an error from here by running out of stack. Neither may lead it to
 * anything that it can change, or to a function that compiles code.
 */
function freezeReachableBuiltins() {
  for (const sample of [() => {}, async () => {}])
    Object.defineProperty(Object.getPrototypeOf(sample), "constructor", { value: undefined });
  const reached = new Set([Error, TypeError, RangeError, SyntaxError, ReferenceError, InternalError]);
  for (const object of /** @type {Set<object>} */ (reached)) {
    const members = Reflect.ownKeys(object).map((key) => Object.getOwnPropertyDescriptor(object, key));
    const next = [Object.getPrototypeOf(object), ...members.flatMap((each) => [each?.value, each?.get, each?.set])];
    for (const value of next) if (Object(value) === value) reached.add(value);
    Object.freeze(object);
  }
}

/** @type {(global: DebuggerObject, source: string) => any} */
function runInPage(global, source) {
  const outcome = global.executeInGlobal(source, { url: "hermes-browser" });
  if (outcome?.return) return outcome.return.unsafeDereference();
  throw new Error(`${outcome?.throw?.unsafeDereference().message}`);
}

/** @type {(global: DebuggerObject, source: string) => { isThrown: boolean, value: unknown }} */
function runCallersScript(global, source) {
  const outcome = global.executeInGlobal(source, { url: "<anonymous>" }) ?? {};
  const isThrown = "throw" in outcome;
  const value = isThrown ? outcome.throw : outcome.return;
  return { isThrown, value: Object(value) === value ? value?.unsafeDereference() : value };
}

/** The patched engine compiles only the functions that are called, which the debugger's way does not allow. */
function runLazily(/** @type {object} */ document, /** @type {string} */ source) {
  try {
    return { isThrown: false, value: engine.runScript(document, source, "<anonymous>", false) };
  } catch (value) {
    return { isThrown: true, value };
  }
}

/**
 * See `hooks/worlds.js`. It is text because a module may not use `with`. All scripts run in one call of the generator,
 * so that each sees the declarations of those before it.
 */
const WORLD_SCOPE = [
  "(function () { with (this[0]) with (this[1]) return function* (eval) { for (;;)",
  "try { arguments[1].value = eval(yield); arguments[1].isThrown = false }",
  "catch (error) { arguments[1].value = error; arguments[1].isThrown = true } } })",
].join(" ");

/** The patched engine gives this global what an inspector needs. */
const engine = "postToEmbedder" in globalThis ? /** @type {any} */ (globalThis) : undefined;
/** @type {WeakMap<object, (kind: string, values: unknown[]) => boolean>} */
const engineListeners = new WeakMap();
/** @type {Host["nodeLenders"]} */
const nodeLenders = new Map();
/** @type {(kind: string, document: object, ...values: unknown[]) => unknown} */
const notifyInspector = (kind, document, ...values) => engineListeners.get(document)?.(kind, values);

/** @param {DebuggerObject} global */
function attachTo(global) {
  /** @type {import("./views.js").Natives} */
  const natives = runInPage(global, NATIVES_SOURCE);
  const classOf = (/** @type {object} */ raw) => global.makeDebuggeeValue(raw).class;
  const views = new Views(natives, classOf, engine);
  /** @type {(functions: any, names: string[]) => any} */
  const bridge = (functions, names) =>
    Object.fromEntries(
      names.map((name) => {
        const method = functions[name];
        return [name, (/** @type {unknown[]} */ ...args) => views.call(method, undefined, args)];
      }),
    );
  /** @type {any} */
  let rawHooks;
  /** @type {any} */
  let worldMaker;
  /** @type {Host} */
  const host = {
    ...bridge(natives, ["shadowRootsIn", "adoptShadowRoot"]),
    shadowRootOf: (element) => views.shadowRootOf(element),
    whileUnchanged: (read) => views.whileUnchanged(read),
    factsOf: (node) => /** @type {any} */ (node)[FACTS],
    memoKey: MEMO,
    natives,
    classOf,
    rawOf,
    view: (raw) => views.view(raw),
    signal: (message) => natives.debug(ENTRY_KEY + JSON.stringify(message)),
    isSignal: (message) => typeof message === "string" && message.startsWith(ENTRY_KEY),
    engine,
    nodeLenders,
    listenToEngine: (document, listener) => void engineListeners.set(rawOf(document), listener),
    runScript: (source) =>
      engine ? runLazily(rawOf(views.window.document), source) : runCallersScript(global, source),
    worldMaker() {
      worldMaker ??= runInPage(global, WORLD_SCOPE);
      return worldMaker;
    },
    installHooks() {
      const compile = () =>
        engine?.runScript(rawOf(views.window.document), HOOKS_SOURCE, "hermes-browser", true) ??
        runInPage(global, HOOKS_SOURCE);
      rawHooks ??= compile()(natives).hooks;
      return { raw: rawHooks, hooks: bridge(rawHooks, Object.keys(rawHooks)) };
    },
  };
  return { window: views.window, host };
}

/**
 * A frame's first, blank document, when the frame is about to load another. Shims would be wasted on it.
 * @param {Window} window
 */
const isPlaceholder = ({ document, frameElement }) =>
  document.URL === "about:blank" &&
  frameElement?.matches("[srcdoc], [src]:not([src=''], [src^='about:'], [src^='javascript:'])");

/** @param {DebuggerObject} global */
function entryPointFor(global) {
  /** @type {ReturnType<typeof attachTo> | undefined} */
  let attached;
  /** @type {{ document: Document, script: ReturnType<typeof startPageScript> } | undefined} */
  let running;
  /** @type {(key: unknown, name: string, args: string, code: unknown) => unknown} */
  const entry = (key, name, args, code) => {
    if (key !== ENTRY_KEY) return undefined;
    attached ??= attachTo(global);
    const { window, host } = attached;
    // A frame keeps its window when it goes from its blank document to one of the same origin.
    if (!running || running.document !== window.document) {
      if (["start", "isFirstRun", "configureInspector"].includes(name) && isPlaceholder(window)) return false;
      running = { document: window.document, script: startPageScript(window, host) };
    } else if (name === "start") running.script.restart();
    return name === "start" || running.script.run(name, JSON.parse(args), code);
  };
  return Object.freeze(Object.setPrototypeOf(entry, null));
}

freezeReachableBuiltins();
// A debuggee would run slower, so the debugger is given none.
const observer = new Debugger();
observer.onNewGlobalObject = (/** @type {DebuggerObject} */ global) => {
  if (global.class === "Window")
    global.defineProperty("__hermes", { value: global.makeDebuggeeValue(entryPointFor(global)) });
};
// The observer would be collected otherwise.
Object.assign(globalThis, { observer, notifyInspector });
