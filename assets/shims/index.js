// Web features that the engine lacks. Each shim installs itself only where its feature is absent.

import "./adopted-style-sheets.js";
import "./before-unload.js";
import "./cache-storage.js";
import "./caret.js";
import "./check-visibility.js";
import "./clipboard-items.js";
import "./dataset.js";
import "./drag-and-drop.js";
import "./font-check.js";
import "./html-document.js";
import "./idle-callback.js";
import "./inert.js";
import "./pointer-details.js";
import "./read-write.js";
import "./reflected-attributes.js";
import "./screen-orientation.js";
import "./stream-iteration.js";
import "./svg-attributes.js";
import "./svg-geometry.js";
import "./text-rects.js";
import "./wasm-streaming.js";
import "./web-locks.js";
import { loadFramesWhenParsed } from "./frameset.js";
import { correctHandlerScopes } from "./handler-scope.js";

/** The part that is done for each document of a window. */
export function shimDocument() {
  loadFramesWhenParsed();
  correctHandlerScopes();
}
