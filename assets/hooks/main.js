// What has to run in the page's own realm: the shims, and hooks on the functions that a page calls. It runs once for
// each window, and holds no key and no secret.

import { cancelDrag, dragOutcome } from "../shims/drag-and-drop.js";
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
import { evaluate, runCode } from "./callers-code.js";
import { listenForDownloads } from "./downloads.js";
import { hasPressListener } from "./listeners.js";
import { eachTool, runTool } from "./model-context.js";
import { setOverrides } from "./overrides.js";
import { reportTo } from "./signals.js";
import { keepTimerNear } from "./timer-horizon.js";
import { drop, paste } from "./transfers.js";

export const hooks = {
  beginAction,
  cancelDrag,
  currentAction,
  dragOutcome,
  drop,
  eachTool,
  endAction,
  evaluate,
  forgetOpen,
  hasPressListener,
  isActionRunning,
  isScriptBusy,
  keepTimerNear,
  limitBudget,
  listenForDownloads,
  openCount,
  openUrls,
  paste,
  recordInput,
  runCode,
  runTool,
  setOverrides,
  wake,
  whenIdle,
  /** @param {import("./signals.js").Listener} listener */
  enterDocument(listener) {
    reportTo(listener);
    shimDocument();
  },
};
