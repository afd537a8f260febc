// Web features that the engine lacks. Each shim installs itself only where its feature is absent.

import "./change-event.js";
import "./check-visibility.js";
import "./dataset.js";
import "./drag-and-drop.js";
import "./get-animations.js";
import "./idle-callback.js";
import "./implicit-submit.js";
