// Applies what a tab's debugging sessions have asked for to this document, and reports its events to them.

import { onTrusted } from "../core/dom.js";
import { Failure } from "../core/failure.js";
import { hooks, rawHooks } from "../core/hooks.js";
import { idOf, place, setPlace } from "./node-ids.js";
import { copyToPage } from "./page-values.js";
import { release, releaseWhere, remote } from "./remote-objects.js";
import { exceptionDetailsOf, runScript, worldNamed } from "./runtime.js";
import { callFramesOf } from "./stacks.js";

/** @typedef {import("../protocol.d.ts").DocumentSettings} Settings */

/** As in Chromium, the arguments of older console messages are let go. */
const MAX_CONSOLE_OBJECTS = 1000;
const CONSOLE = { objectGroup: "console", generatePreview: true };

/** @type {Settings | undefined} */
let settings;
let hasRunScripts = false;
/** @type {Set<string>} */
const installedBindings = new Set();
/** @type {string[]} */
const consoleObjects = [];

/** @param {object} message */
export const post = (message) => HOST.engine?.postToEmbedder(HOST.rawOf(document), JSON.stringify(message));
/** @type {(method: string, params: object, world?: string) => void} */
const emit = (method, params, world) => post({ method, params, world });

/** @param {any} described */
function keepForConsole(described) {
  if (described.objectId) consoleObjects.push(described.objectId);
  if (consoleObjects.length > MAX_CONSOLE_OBJECTS) release(consoleObjects.shift() ?? "");
  return described;
}

/** @type {(value: unknown, text?: string, source?: object) => void} */
function reportException(value, text, source) {
  const exceptionDetails = { ...exceptionDetailsOf(value, CONSOLE, text), ...source };
  keepForConsole(exceptionDetails.exception);
  emit("Runtime.exceptionThrown", { timestamp: Date.now(), exceptionDetails });
}

/** @type {(type: string, values: unknown[]) => void} */
function reportConsole(type, values) {
  if (HOST.isSignal(values[0])) return;
  const isText = ["count", "timeEnd", "timeLog"].includes(type);
  emit("Runtime.consoleAPICalled", {
    type: type === "timeLog" ? "log" : type,
    args: (isText ? values.slice(0, 1) : values).map((value) => keepForConsole(remote(value, CONSOLE))),
    timestamp: Date.now(),
    stackTrace: { callFrames: callFramesOf(HOST.natives.currentStack()) },
  });
}

/** Called by the engine. For a file chooser, `true` keeps it from opening. */
function notify(/** @type {string} */ kind, /** @type {any[]} */ values) {
  if (kind === "fileChooser") {
    if (!settings?.interceptsFileChoosers) return false;
    const input = HOST.view(values[0]);
    const mode = input.multiple ? "selectMultiple" : "selectSingle";
    emit("Page.fileChooserOpened", { frameId: place.frameId, mode, backendNodeId: idOf(input) });
    return true;
  }
  if (kind === "exception") {
    const [, line, column, url, message] = /^(\d+):(\d+):(\S*) (.*)/s.exec(values[0]) ?? [];
    const source = { url, lineNumber: Math.max(Number(line) - 1, 0), columnNumber: Math.max(Number(column) - 1, 0) };
    reportException(values[1] === undefined ? message : values[1], "Uncaught", source);
  } else if (kind === "rejection") reportException(values[0], "Uncaught (in promise)");
  else reportConsole(kind, values);
  return false;
}

/** @param {Event} event */
function reportViolation(event) {
  const { blockedURI, effectiveDirective, disposition } = /** @type {any} */ (HOST.rawOf(event));
  if (disposition !== "enforce" || !settings?.sessions.length) return;
  const text = `Refused "${blockedURI}" because it violates the Content Security Policy directive ${effectiveDirective}.`;
  emit("Log.entryAdded", { entry: { source: "security", level: "error", text, timestamp: Date.now() } });
}

/** @type {(name: string, world: string) => void} */
function installBinding(name, world) {
  if (installedBindings.has(`${name} ${world}`)) return;
  installedBindings.add(`${name} ${world}`);
  const global = world ? worldNamed(world).global : HOST.natives.windowProxy;
  global[name] = HOST.natives.expose((/** @type {unknown} */ payload) => {
    if (typeof payload === "string") emit("Runtime.bindingCalled", { name, payload }, world);
  });
}

/** @param {{ source: string, world: string }} script */
function runEarlyScript({ source, world }) {
  const { isThrown, value } = runScript(source, world);
  if (isThrown) reportException(value);
}

/** @param {{ settings: Settings, place?: typeof place | null }} given */
export function configureInspector(given) {
  if (!settings) onTrusted("securitypolicyviolation", reportViolation);
  settings = given.settings;
  const { sessions, bindings, scripts, navigator, position, engine } = settings;
  if (given.place) setPlace(given.place);
  const isInspected = sessions.length > 0;
  HOST.listenToEngine(document, notify);
  HOST.engine?.inspect(HOST.rawOf(document), { ...engine, notifies: isInspected });
  releaseWhere(({ session }) => !isInspected || (session !== undefined && !sessions.includes(session)));
  rawHooks.saveBuiltIns();
  rawHooks.overrideNavigator(copyToPage(navigator));
  rawHooks.overridePosition(copyToPage(position));
  for (const { name, world } of bindings) installBinding(name, world);
  // `document.open()` has the engine run the start of a document again.
  if (hasRunScripts || !scripts) return;
  hasRunScripts = true;
  scripts.forEach(runEarlyScript);
}

/** @type {Record<string, (params: any) => unknown>} */
export const inspector = {
  "HeapProfiler.collectGarbage": () => HOST.engine?.collectGarbage(),
  navigate({ url, referrer }) {
    if (!HOST.engine) throw new Failure("not_actionable", "This engine cannot navigate a frame.");
    HOST.engine.navigateDocument(HOST.rawOf(document), url, referrer);
  },
  runEarlyScript: ({ source, name }) => runEarlyScript({ source, world: name }),
  installBinding: ({ name, world }) => installBinding(name, world),
  cancelDrag: () => hooks.cancelDrag(),
  draggedData() {
    const [allowed, items] = JSON.parse(hooks.draggedData() || "[]");
    if (!items) return {};
    const allows = (/** @type {string} */ effect) => new RegExp(`${effect}|all|uninitialized`, "i").test(allowed);
    const data = {
      items: items.map((/** @type {string[]} */ [mimeType, text]) => ({ mimeType, data: text })),
      dragOperationsMask: Number(allows("copy")) + 2 * Number(allows("link")) + 16 * Number(allows("move")),
    };
    return { data };
  },
};
