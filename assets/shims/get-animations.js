// getAnimations(). The engine has no objects for its CSS animations, so none is ever listed, and
// code that waits for them to finish goes on at once.

import { defineMissing } from "../page/core/define.js";

for (const type of [Element, Document, ShadowRoot]) defineMissing(type.prototype, { getAnimations: () => [] });
