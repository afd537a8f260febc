// Web features that the engine lacks. Each shim installs itself only where its feature is absent.

import "./animate.js";
import "./before-unload.js";
import "./caret.js";
import "./change-event.js";
import "./check-visibility.js";
import "./click-target.js";
import "./dataset.js";
import "./drag-and-drop.js";
import "./get-animations.js";
import "./handler-scope.js";
import "./idle-callback.js";
import "./implicit-submit.js";
import "./inert.js";
import "./input-details.js";
import "./read-write.js";
import "./svg-attributes.js";
import "./svg-geometry.js";
import "./text-rects.js";
