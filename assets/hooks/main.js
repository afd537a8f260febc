// What has to run in the page's own realm: the shims, and hooks on the functions that a page calls. It runs once for
// each window, and holds no key and no secret.

import { restoreListeners } from "../page/core/dom.js";
import { cancelDrag, draggedData, dragOutcome } from "../shims/drag-and-drop.js";
import { shimDocument } from "../shims/index.js";
import {
  beginAction,
  currentAction,
  endAction,
  forgetOpen,
  isActionRunning,
  isScriptBusy,
  limitBudget,
  openCount,
  openUrls,
  recordInput,
  wake,
  whenIdle,
} from "./activity.js";
import { evaluate, identity, runCode } from "./callers-code.js";
import { listenForDownloads } from "./downloads.js";
import { overridePosition } from "./geolocation.js";
import { hasPressListener } from "./listeners.js";
import { eachTool, runTool } from "./model-context.js";
import { overrideNavigator, setOverrides } from "./overrides.js";
import { reportTo } from "./signals.js";
import { textBoxes } from "./text-boxes.js";
import { keepTimerNear } from "./timer-horizon.js";
import { drop, paste } from "./transfers.js";
import { saveBuiltIns, worldNamed } from "./worlds.js";

export const hooks = {
  beginAction,
  cancelDrag,
  currentAction,
  draggedData,
  dragOutcome,
  drop,
  eachTool,
  endAction,
  evaluate,
  forgetOpen,
  hasPressListener,
  identity,
  isActionRunning,
  isScriptBusy,
  keepTimerNear,
  limitBudget,
  listenForDownloads,
  openCount,
  openUrls,
  overrideNavigator,
  overridePosition,
  paste,
  recordInput,
  restoreListeners,
  runCode,
  runTool,
  saveBuiltIns,
  setOverrides,
  textBoxes,
  wake,
  whenIdle,
  worldNamed,
  /** @param {import("./signals.js").Listener} listener */
  enterDocument(listener) {
    reportTo(listener);
    shimDocument();
  },
};
